#include "intel/tools/json_text.h"

#include <stdlib.h>
#include <unistr.h>

#include "intel/tools/cli.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

json_t *
json_text(const char *text)
{
   json_t *string = json_string(text);
   if (string)
      return string;

   char *clean =
      checked_memory(calloc(strlen(text) + 1, strlen(REPLACEMENT_CHARACTER)));
   for (char *end = clean; *text;) {
      int size = u8_strmblen((const uint8_t *)text);
      end = size > 0 ? mempcpy(end, text, size)
                     : stpcpy(end, REPLACEMENT_CHARACTER);
      text += MAX2(size, 1);
   }
   string = checked_memory(json_string(clean));
   free(clean);
   return string;
}
