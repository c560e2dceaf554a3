/* Text as editors save it. */
#pragma once

#include <string.h>

static inline const char *
skip_byte_order_mark(const char *text)
{
   static const char mark[] = "\xef\xbb\xbf";
   return strncmp(text, mark, strlen(mark)) ? text : text + strlen(mark);
}
