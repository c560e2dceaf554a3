/* A pipeline's kernels as bytes, and the two caches that keep them. */
#pragma once

#include "intel/compiler/gen_compile.h"
#include "intel/vulkan/core/device.h"

struct tvk_job;
struct tvk_disk_cache;

TVK_HANDLE(pipeline_cache, VkPipelineCache)

/* ---- Binaries ---- */

/* A hash of the build, the GPU and every input of a compile. */
struct tvk_key {
   uint64_t low, high;
};

static inline bool
tvk_key_equal(struct tvk_key a, struct tvk_key b)
{
   return a.low == b.low && a.high == b.high;
}

/* The request must have its stages, and not yet the pointers that only the
 * compiler needs.
 */
struct tvk_key tvk_job_key(const struct tvk_job *job);

/* Each kernel follows, and after each the arrays that it points to. */
struct tvk_binary {
   uint64_t checksum; /* Of all that comes after it. */
   uint64_t size;     /* With this header. */
   struct tvk_key key;
};

const struct tvk_binary *tvk_binary_pack(struct tvk_key key,
                                         const struct gen_kernel *kernels,
                                         uint32_t count, arena *a);

/* Whether these bytes, of any alignment, start with a whole and unchanged
 * binary. If so, *header is its header.
 */
bool tvk_binary_check(const void *data, size_t size, struct tvk_binary *header);

/* The kernels will point into the binary. */
bool tvk_binary_unpack(const struct tvk_binary *binary,
                       struct gen_kernel *kernels, uint32_t count);

/* The size of the arrays that a kernel points to. */
size_t tvk_kernel_array_bytes(const struct gen_kernel *kernel);

/* Copies them to `to`, which is aligned to 8 bytes, and returns their end. */
char *tvk_kernel_move_arrays(struct gen_kernel *kernel, char *to);

/* ---- VkPipelineCache ---- */

/* NULL, or a binary that lasts as long as the cache. */
const struct tvk_binary *
tvk_pipeline_cache_find(struct tvk_pipeline_cache *cache, struct tvk_key key);

/* Keeps a copy, if there is memory for it. */
void tvk_pipeline_cache_add(struct tvk_pipeline_cache *cache,
                            const struct tvk_binary *binary);

/* ---- The disk ---- */

/* *cache is NULL if the environment switches it off or gives it no place. */
VkResult tvk_disk_cache_open(struct tvk_device *device,
                             struct tvk_disk_cache **cache);
void tvk_disk_cache_close(struct tvk_device *device,
                          struct tvk_disk_cache *cache);

/* Whatever goes wrong on the disk is a miss, or an entry that is not kept. */
const struct tvk_binary *tvk_disk_cache_read(struct tvk_disk_cache *cache,
                                             struct tvk_key key, arena *a);
void tvk_disk_cache_write(struct tvk_disk_cache *cache,
                          const struct tvk_binary *binary, arena *a);
