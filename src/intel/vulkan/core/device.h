/* A logical device: its GPU, its address space and the memory in it. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "intel/dev/gen_device.h"
#include "intel/vulkan/core/kernel.h"
#include "intel/vulkan/core/object.h"
#include "intel/vulkan/core/tables.h"

/* Every buffer is pinned, in the zone that lets the hardware reach it. */
enum tvk_zone {
   TVK_ZONE_SCRATCH,  /* Below 4 GiB: the general state base is 0. */
   TVK_ZONE_TABLES,   /* Binding tables, below all that their entries name. */
   TVK_ZONE_SAMPLERS, /* Gen9 finds border colours within 16 MiB. */
   TVK_ZONE_SURFACES, /* A bindless handle has 20 bits. */
   TVK_ZONE_STREAM,   /* State that command buffers write. */
   TVK_ZONE_SHADERS,
   TVK_ZONE_GENERAL,
   TVK_ZONE_REPLAY, /* Memory whose address may be asked for again. */
   TVK_ZONE_COUNT,
};

#define TVK_MIB ((uint64_t)1 << 20)
#define TVK_SCRATCH_START (2 * TVK_MIB)
#define TVK_SCRATCH_END (4095 * TVK_MIB)
#define TVK_TABLES_START (4096 * TVK_MIB)
#define TVK_SAMPLERS_START (TVK_TABLES_START + 1024 * TVK_MIB)
#define TVK_SURFACES_START (TVK_SAMPLERS_START + 16 * TVK_MIB)
#define TVK_STREAM_START (TVK_SURFACES_START + 64 * TVK_MIB)
#define TVK_SHADERS_START (8192 * TVK_MIB)
#define TVK_GENERAL_START (TVK_SHADERS_START + 2048 * TVK_MIB)
#define TVK_REPLAY_START ((uint64_t)1 << 46)
#define TVK_REPLAY_END ((uint64_t)1 << 47)

/* The bases of STATE_BASE_ADDRESS that never move. Gen12's bindless sampler
 * base is the dynamic one.
 */
#define TVK_DYNAMIC_BASE TVK_SAMPLERS_START
#define TVK_BINDLESS_BASE TVK_SURFACES_START
#define TVK_INSTRUCTION_BASE TVK_SHADERS_START

/* The entry of the kernel's table that is write-back in every cache. */
#define TVK_MOCS (2 << 1)

/* Push ranges are read whole, so this much is mapped past the end of every
 * VkDeviceMemory, and tvk_device::zeros is as long.
 */
#define TVK_OVERREAD_BYTES 4096

/* A kernel buffer object: zeroed, mapped, and seen by every batch. */
struct tvk_bo {
   uint64_t address, size;
   void *map;
   uint32_t handle;
};

VkResult tvk_bo_create(struct tvk_device *device, enum tvk_zone zone,
                       uint64_t size, struct tvk_bo **bo);
void tvk_bo_destroy(struct tvk_device *device, struct tvk_bo *bo);

/* A piece of a buffer object that the device shares out. */
struct tvk_state {
   uint64_t address;
   void *map; /* NULL if it is not allocated. */
   uint32_t size;
};

/* Not zeroed. It is aligned to its size rounded up to a power of two, within 64
 * to 4,096 bytes, and stays mapped until the device goes. Thread-safe.
 */
VkResult tvk_state_alloc(struct tvk_device *device, enum tvk_zone zone,
                         uint32_t size, struct tvk_state *state);

/* Does nothing if it is not allocated. */
void tvk_state_free(struct tvk_device *device, enum tvk_zone zone,
                    struct tvk_state *state);

struct tvk_device {
   struct tvk_object object;
   struct tvk_physical_device *physical;
   const struct gen_device *gpu;
   unsigned ver; /* The GPU's: 9 or 12. */
   VkAllocationCallbacks callbacks;

   /* Also set if buffers may be null, which needs the same checks. */
   bool robust_buffers;
   uint32_t forced_simd; /* TARN_SIMD, or 0. */
   uint32_t debug;       /* TARN_DEBUG, as enum gen_debug_flags. */

   /* What the application has enabled. The extensions include the instance's.
    */
   struct tvk_features features;
   bool extensions[TVK_EXTENSION_COUNT];

   struct tvk_kernel kernel;
   uint32_t context;
   atomic_bool lost;
   struct tvk_space *space;
   struct tvk_state_pools *state_pools;
   struct tvk_queue *queue;

   pthread_mutex_t private_data_lock;
   atomic_uint_fast64_t private_data_slots; /* How many were ever made. */

   struct tvk_state zeros; /* In TVK_ZONE_STREAM. */
   struct tvk_state sink;  /* Takes the writes that errata ask for. */

   /* Each is made and freed by the code that defines it. */
   struct tvk_scratch *scratch;
   struct tvk_compiler *compiler;
   struct tvk_meta *meta;
   struct tvk_checker *checker; /* NULL unless TARN_CHECK is set. */
   struct tvk_sweep *sweep;     /* NULL unless it runs under `tarn sweep`. */
};

/* Tells the application's debug messengers. `name` is a message's id. */
void tvk_tell(struct tvk_device *device,
              VkDebugUtilsMessageSeverityFlagBitsEXT severity,
              VkDebugUtilsMessageTypeFlagsEXT type, const char *name,
              int32_t number, const char *message);

/* Tells the application's debug messengers, and standard error if
 * TARN_DEBUG asks for it, and returns `result`.
 */
VkResult tvk_error(struct tvk_device *device, VkResult result,
                   const char *format, ...) PRINTFLIKE(3, 4);

/* VK_ERROR_DEVICE_LOST once the GPU has faulted. A wait that polls asks this.
 */
VkResult tvk_device_status(struct tvk_device *device);

/* Gives up on the device after a request to the kernel failed with `error`. */
VkResult tvk_device_lose(struct tvk_device *device, const char *request,
                         int error);

/* There is one type of memory: local, cached and coherent. */
#define TVK_MEMORY_TYPE_BITS 1u

struct tvk_memory {
   struct tvk_object object;
   struct tvk_bo *bo;
   uint64_t size;
};

/* No resource needs or prefers memory of its own. */
void tvk_fill_requirements(VkMemoryRequirements2 *requirements, uint64_t size,
                           uint64_t alignment);

struct tvk_buffer {
   struct tvk_object object;
   uint64_t address, size;
   VkBufferUsageFlags usage;
};

/* `range` may be VK_WHOLE_SIZE. */
static inline uint64_t
tvk_buffer_range(const struct tvk_buffer *buffer, uint64_t offset,
                 uint64_t range)
{
   return range == VK_WHOLE_SIZE ? buffer->size - offset : range;
}
