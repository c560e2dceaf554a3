#include "util/text_stream.h"

#include <stdlib.h>

static ssize_t
append(void *cookie, const char *data, size_t size)
{
   struct text_stream *stream = cookie;

   if (stream->length + size >= stream->capacity) {
      size_t capacity = MAX2(2 * stream->capacity, stream->length + size + 1);
      char *grown = realloc(stream->text, capacity);
      if (!grown)
         return 0;
      stream->text = grown;
      stream->capacity = capacity;
   }
   memcpy(stream->text + stream->length, data, size);
   stream->length += size;
   stream->text[stream->length] = '\0';
   return (ssize_t)size;
}

FILE *
text_stream_open(struct text_stream *stream)
{
   *stream = (struct text_stream){0};
   stream->file =
      fopencookie(stream, "w", (cookie_io_functions_t){.write = append});
   return stream->file;
}

char *
text_stream_close(struct text_stream *stream)
{
   if (!stream->file)
      return NULL;

   bool is_whole = !ferror(stream->file);
   if (fclose(stream->file) == 0 && is_whole)
      return stream->text ?: strdup("");
   free(stream->text);
   return NULL;
}
