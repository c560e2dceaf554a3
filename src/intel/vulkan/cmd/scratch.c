/* Scratch space. A thread finds its part by its number within its stage, so
 * each stage has a buffer for each size, with room for all its threads.
 */
#include "intel/vulkan/cmd/emit.h"

#define SMALLEST_BYTES 1024
#define SIZES 12

struct tvk_scratch {
   pthread_mutex_t lock;
   struct tvk_bo *buffers[TVK_STAGE_COUNT][SIZES];
};

/* For pixels, the limit of one dispatcher. */
unsigned
tvk_max_threads(const struct tvk_device *device, enum tvk_stage stage)
{
   static const uint16_t limits[2][TVK_STAGE_COUNT] = {
      {336, 336, 336, 336, 64, 168},
      {546, 336, 546, 336, 64, 672},
   };
   return limits[device->ver == 12][stage];
}

/* Pixel and compute threads are numbered with gaps. */
static unsigned
thread_numbers(const struct tvk_device *device, enum tvk_stage stage)
{
   if (stage < TVK_FRAGMENT)
      return tvk_max_threads(device, stage);
   return device->ver == 12 ? 1024 : 256;
}

VkResult
tvk_scratch_init(struct tvk_device *device)
{
   device->scratch = tvk_alloc(device, NULL, sizeof(*device->scratch),
                               VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
   if (!device->scratch)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   pthread_mutex_init(&device->scratch->lock, NULL);
   return VK_SUCCESS;
}

void
tvk_scratch_finish(struct tvk_device *device)
{
   struct tvk_scratch *scratch = device->scratch;

   for (unsigned stage = 0; stage < TVK_STAGE_COUNT; stage++) {
      for (unsigned size = 0; size < SIZES; size++)
         tvk_bo_destroy(device, scratch->buffers[stage][size]);
   }
   pthread_mutex_destroy(&scratch->lock);
   tvk_free(device, NULL, scratch);
}

struct tvk_scratch_space
tvk_cmd_scratch(struct tvk_cmd *cmd, enum tvk_stage stage,
                const struct gen_kernel *kernel)
{
   struct tvk_device *device = cmd->device;
   if (!kernel->scratch_bytes)
      return (struct tvk_scratch_space){0};

   struct tvk_scratch_space space = {
      .size = last_bit(kernel->scratch_bytes / SMALLEST_BYTES) - 1};
   struct tvk_bo **buffer = &device->scratch->buffers[stage][space.size];
   uint64_t bytes =
      (uint64_t)kernel->scratch_bytes * thread_numbers(device, stage);

   pthread_mutex_lock(&device->scratch->lock);
   if (!*buffer)
      tvk_cmd_fail(cmd, tvk_bo_create(device, TVK_ZONE_SCRATCH, bytes, buffer));
   space.address = *buffer ? (*buffer)->address : 0;
   pthread_mutex_unlock(&device->scratch->lock);
   return space;
}
