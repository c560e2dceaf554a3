/* A temporary folder for the disk cache. */
#pragma once

#include <stddef.h>

/* For cmocka. The first makes it the working folder and names it in TARN_CACHE.
 */
int cache_folder_create(void **state);
int cache_folder_remove(void **state);

#define IN_FOLDER(test)                                                        \
   cmocka_unit_test_setup_teardown(test, cache_folder_create,                  \
                                   cache_folder_remove)

/* In the current folder. */
size_t count_files(const char *pattern);
