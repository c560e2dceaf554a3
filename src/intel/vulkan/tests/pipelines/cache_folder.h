/* A temporary folder for the disk cache. */
#pragma once

/* For cmocka. The first makes it the working folder and names it in TARN_CACHE.
 */
int cache_folder_create(void **state);
int cache_folder_remove(void **state);
