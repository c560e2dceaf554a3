/* Turns the files and folders of a command line into a list of files. */
#pragma once

#include "util/error.h"

struct found_file {
   char *path;
   int failure;   /* An errno value, if it could not be searched. */
   bool is_empty; /* It is a folder without shaders. */
};

struct found_files {
   struct found_file *files;
   uint32_t count;
};

bool is_folder(const char *path);

/* Whether it is a regular file that starts as SPIR-V does. */
bool is_spirv_file(const char *path);

/* Each argument gives at least one entry. A folder's are in the order of their
 * names' bytes, so the list is the same on any machine.
 */
struct found_files find_shaders(char *const *arguments, uint32_t count);
void free_found(struct found_files *found);

/* Returns false for an entry that stands for a failure. */
bool check_found(const struct found_file *file, struct error *error);
