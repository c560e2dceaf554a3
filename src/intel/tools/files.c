/* Whole files in and out. */
#include "intel/tools/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/utf8.h"

#define FIRST_READ_BYTES ((size_t)64 << 10)

static bool
system_error(struct error *error, const char *action)
{
   return error_set(error, ERROR_INVALID, ERROR_NO_PLACE, "cannot %s: %s",
                    action, strerror(errno));
}

static bool
read_to_end(int fd, unsigned max_mib, struct bytes *bytes, struct error *error)
{
   size_t capacity = 0, limit = (size_t)max_mib << 20;
   while (bytes->size <= limit) {
      if (bytes->size == capacity) {
         capacity = MIN2(2 * capacity + FIRST_READ_BYTES, limit + 1);
         char *grown = realloc(bytes->data, capacity);
         if (!grown)
            return system_error(error, "read");
         bytes->data = grown;
      }

      ssize_t got = read(fd, bytes->data + bytes->size, capacity - bytes->size);
      if (got < 0)
         return system_error(error, "read");
      if (got == 0) {
         bytes->data[bytes->size] = '\0';
         return true;
      }
      bytes->size += got;
   }
   return error_set(error, ERROR_LIMIT, ERROR_NO_PLACE,
                    "it is larger than the limit of %u MiB", max_mib);
}

static bool
read_within(int fd, unsigned max_mib, struct bytes *bytes, struct error *error)
{
   *bytes = (struct bytes){0};
   if (read_to_end(fd, max_mib, bytes, error))
      return true;

   free(bytes->data);
   *bytes = (struct bytes){0};
   return false;
}

bool
read_descriptor(int fd, struct bytes *bytes, struct error *error)
{
   return read_within(fd, MAX_INPUT_MIB, bytes, error);
}

bool
read_file(const char *path, struct bytes *bytes, struct error *error)
{
   return read_file_within(path, MAX_INPUT_MIB, bytes, error);
}

bool
read_file_within(const char *path, unsigned max_mib, struct bytes *bytes,
                 struct error *error)
{
   *bytes = (struct bytes){0};
   if (!strcmp(path, "-"))
      return read_within(STDIN_FILENO, max_mib, bytes, error);

   int fd = open(path, O_RDONLY | O_CLOEXEC);
   if (fd < 0)
      return system_error(error, "read");

   bool ok = read_within(fd, max_mib, bytes, error);
   close(fd);
   return ok;
}

const char *
checked_text(const struct bytes *file, struct error *error)
{
   const char *text = skip_byte_order_mark(file->data);

   if (strlen(file->data) != file->size) {
      error_set(error, ERROR_INVALID, ERROR_NO_PLACE,
                "it has NUL bytes, as UTF-16 does; save it as UTF-8");
   } else if (!text[strspn(text, " \t\r\n")]) {
      error_set(error, ERROR_INVALID, ERROR_NO_PLACE, "it is empty");
   } else {
      return text;
   }
   return NULL;
}

bool
write_descriptor(int fd, const void *data, size_t size)
{
   for (size_t done = 0; done < size;) {
      ssize_t written = write(fd, (const char *)data + done, size - done);
      if (written < 0)
         return false;
      done += written;
   }
   return true;
}

static bool
write_and_close(int fd, const void *data, size_t size)
{
   bool written = write_descriptor(fd, data, size);
   return close(fd) == 0 && written;
}

/* The temporary file is a neighbour, as rename() stays on one file system. */
static bool
replace_file(const char *path, mode_t mode, const void *data, size_t size,
             struct error *error)
{
   const char *slash = strrchr(path, '/');
   int folder_length = slash ? (int)(slash + 1 - path) : 0;
   char *temporary;
   if (asprintf(&temporary, "%.*s.tarn-XXXXXX", folder_length, path) < 0)
      return system_error(error, "write");

   int fd = mkstemp(temporary);
   bool ok = fd >= 0 && write_and_close(fd, data, size) &&
             chmod(temporary, mode) == 0 && rename(temporary, path) == 0;
   if (!ok)
      system_error(error, "write");
   if (!ok && fd >= 0)
      unlink(temporary);
   free(temporary);
   return ok;
}

static mode_t
new_file_mode(void)
{
   mode_t mask = umask(0);
   umask(mask);
   return DEFFILEMODE & ~mask;
}

static bool
is_same_inode(const struct stat *a, const struct stat *b)
{
   return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Standard output may be a regular file, which the shell holds open. */
static bool
is_standard_output(const char *path)
{
   struct stat file, output;
   return !strcmp(path, "-") ||
          (stat(path, &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
           is_same_inode(&file, &output));
}

bool
write_file(const char *path, const void *data, size_t size, struct error *error)
{
   if (is_standard_output(path)) {
      return (fflush(stdout) == 0 &&
              write_descriptor(STDOUT_FILENO, data, size)) ||
             system_error(error, "write");
   }

   struct stat file;
   if (stat(path, &file) != 0)
      return replace_file(path, new_file_mode(), data, size, error);

   /* Replace what a symbolic link points to, and not the link. */
   char target[PATH_MAX];
   if (S_ISREG(file.st_mode) && realpath(path, target)) {
      return replace_file(target, file.st_mode & ACCESSPERMS, data, size,
                          error);
   }

   int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
   return (fd >= 0 && write_and_close(fd, data, size)) ||
          system_error(error, "write");
}

bool
is_same_regular_file(const char *path, const char *other)
{
   struct stat a, b;
   return stat(path, &a) == 0 && S_ISREG(a.st_mode) && stat(other, &b) == 0 &&
          is_same_inode(&a, &b);
}
