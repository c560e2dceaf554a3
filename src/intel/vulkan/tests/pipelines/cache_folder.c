#include "intel/vulkan/tests/pipelines/cache_folder.h"

#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/macros.h"

int
cache_folder_create(void **state)
{
   char *path = *state = strdup(P_tmpdir "/tarn-cache-XXXXXX");

   unsetenv("MESA_SHADER_CACHE_DISABLE");
   unsetenv("TARN_CACHE_SIZE");
   return !mkdtemp(path) || chdir(path) || setenv("TARN_CACHE", path, true);
}

static int
remove_one(const char *path, UNUSED const struct stat *status, UNUSED int kind,
           UNUSED struct FTW *place)
{
   return remove(path);
}

int
cache_folder_remove(void **state)
{
   int failed = chdir("/") || nftw(*state, remove_one, 8, FTW_DEPTH | FTW_PHYS);
   free(*state);
   return failed;
}

size_t
count_files(const char *pattern)
{
   glob_t found = {0};
   glob(pattern, 0, NULL, &found);
   size_t count = found.gl_pathc;
   globfree(&found);
   return count;
}
