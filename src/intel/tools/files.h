/* Whole files in and out. Errors name the cause, and leave naming the file to
 * the caller.
 */
#pragma once

#include "util/error.h"

#define MAX_INPUT_MIB 256

/* Bytes from malloc(), followed by a NUL that `size` does not count. */
struct bytes {
   char *data;
   size_t size;
};

bool read_descriptor(int fd, struct bytes *bytes, struct error *error);

/* "-" is standard input. */
bool read_file(const char *path, struct bytes *bytes, struct error *error);
bool read_file_within(const char *path, unsigned max_mib, struct bytes *bytes,
                      struct error *error);

/* What follows any byte order mark, or NULL if the file is blank or no text. */
const char *checked_text(const struct bytes *file, struct error *error);

/* Returns false with errno set. */
bool write_descriptor(int fd, const void *data, size_t size);

/* A regular file is replaced whole or not at all. Devices, pipes and standard
 * output, which "-" also names, are written as they are.
 */
bool write_file(const char *path, const void *data, size_t size,
                struct error *error);

bool is_same_regular_file(const char *path, const char *other);
