#include "intel/tools/json_text.h"

#include <stdlib.h>

#include "intel/tools/cli.h"

#define LONGEST_UTF8_SEQUENCE 4
#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

/* The size of the character at `text`, or 0 if jansson accepts none there. */
static size_t
character_size(const char *text)
{
   for (size_t size = 1; size <= strnlen(text, LONGEST_UTF8_SEQUENCE); size++) {
      json_t *character = json_stringn(text, size);
      if (character) {
         json_decref(character);
         return size;
      }
   }
   return 0;
}

json_t *
json_text(const char *text)
{
   json_t *string = json_string(text);
   if (string)
      return string;

   char *clean =
      checked_memory(calloc(strlen(text) + 1, strlen(REPLACEMENT_CHARACTER)));
   for (char *end = clean; *text;) {
      size_t size = character_size(text);
      end =
         size ? mempcpy(end, text, size) : stpcpy(end, REPLACEMENT_CHARACTER);
      text += MAX2(size, 1);
   }
   string = checked_memory(json_string(clean));
   free(clean);
   return string;
}
