/* Text as editors save it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline const char *
skip_byte_order_mark(const char *text)
{
   static const char mark[] = "\xef\xbb\xbf";
   return strncmp(text, mark, strlen(mark)) ? text : text + strlen(mark);
}

/* 0 if there is no character of UTF-8 there. glibc's decoders allocate, and
 * accept numbers past the end of Unicode.
 */
static inline unsigned
utf8_character_size(const char *text)
{
   static const uint32_t least[] = {[2] = 0x80, 0x800, 0x10000};
   const unsigned char *c = (const unsigned char *)text;
   if (*c < 0x80)
      return 1;
   if (*c < 0xc0 || *c >= 0xf8)
      return 0;

   unsigned size = 2 + (*c >= 0xe0) + (*c >= 0xf0);
   uint32_t code = *c & 0x7f >> size;
   for (unsigned i = 1; i < size; i++) {
      if ((c[i] & 0xc0) != 0x80)
         return 0;
      code = code << 6 | (c[i] & 0x3f);
   }

   bool is_surrogate = code >= 0xd800 && code < 0xe000;
   return code >= least[size] && code <= 0x10ffff && !is_surrogate ? size : 0;
}
