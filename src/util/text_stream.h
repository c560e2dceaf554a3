/* A stream that gathers text in memory. When memory runs out, glibc's
 * open_memstream() drops text and reports no error.
 */
#pragma once

#include <stdio.h>

#include "util/macros.h"

/* It must not move while it is open. */
struct text_stream {
   FILE *file;
   char *text;
   size_t length, capacity;
};

/* Returns the file to print to, or NULL if memory runs out. */
FILE *text_stream_open(struct text_stream *stream);

/* Returns the whole text, which the caller frees, or NULL if memory ran out
 * at any time, opening included.
 */
char *text_stream_close(struct text_stream *stream);
