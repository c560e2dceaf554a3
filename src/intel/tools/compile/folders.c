#include "intel/tools/compile/folders.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "intel/tools/cli.h"
#include "intel/tools/compile/source.h"

bool
is_folder(const char *path)
{
   struct stat file;
   return strcmp(path, "-") && !stat(path, &file) && S_ISDIR(file.st_mode);
}

bool
is_spirv_file(const char *path)
{
   struct stat status;
   FILE *file = !stat(path, &status) && S_ISREG(status.st_mode)
                   ? fopen(path, "re")
                   : NULL;
   if (!file)
      return false;

   char magic[sizeof(uint32_t)];
   struct bytes start = {magic, fread(magic, 1, sizeof(magic), file)};
   fclose(file);
   return has_spirv_magic(&start);
}

static struct found_file *
add(struct found_files *found, const char *path)
{
   found->files = checked_memory(
      reallocarray(found->files, found->count + 1, sizeof(*found->files)));
   found->files[found->count] =
      (struct found_file){.path = checked_memory(strdup(path))};
   return &found->files[found->count++];
}

static int
compare_names(const FTSENT **a, const FTSENT **b)
{
   return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* A link that leads back up the tree is FTS_DC, and so is passed over. */
static void
visit(struct found_files *found, FTS *tree, FTSENT *entry)
{
   const char *path = entry->fts_path;
   int kind = entry->fts_info;

   if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.') {
      fts_set(tree, entry, FTS_SKIP);
   } else if (kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS) {
      add(found, path)->failure = entry->fts_errno;
   } else if ((kind == FTS_F || kind == FTS_SLNONE) &&
              (has_shader_name(path) || is_spirv_file(path))) {
      add(found, path);
   }
}

static void
search(struct found_files *found, char *folder)
{
   uint32_t before = found->count;
   FTS *tree = fts_open((char *[]){folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR,
                        compare_names);
   if (!tree) {
      add(found, folder)->failure = errno;
      return;
   }

   for (FTSENT *entry; (entry = fts_read(tree));)
      visit(found, tree, entry);
   fts_close(tree);
   if (found->count == before)
      add(found, folder)->is_empty = true;
}

struct found_files
find_shaders(char *const *arguments, uint32_t count)
{
   struct found_files found = {0};

   for (uint32_t i = 0; i < count; i++) {
      if (is_folder(arguments[i]))
         search(&found, arguments[i]);
      else
         add(&found, arguments[i]);
   }
   return found;
}

void
free_found(struct found_files *found)
{
   for (uint32_t i = 0; i < found->count; i++)
      free(found->files[i].path);
   free(found->files);
}

bool
check_found(const struct found_file *file, struct error *error)
{
   if (file->failure) {
      return error_set(error, ERROR_INVALID, ERROR_NO_PLACE, "cannot read: %s",
                       strerror(file->failure));
   }
   return !file->is_empty ||
          error_set(error, ERROR_INVALID, ERROR_NO_PLACE,
                    "the folder has no shaders; GLSL and HLSL count only with "
                    "a stage in their names, as in NAME.frag.hlsl");
}
