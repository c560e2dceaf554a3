/* Shares out buffer objects in pieces whose sizes are powers of two. A freed
 * piece waits, in a list that runs through the pieces themselves, for the next
 * request of its size.
 */
#include "intel/vulkan/core/space.h"

#define LOG2_LEAST_BYTES 6
#define LOG2_MOST_BYTES 31
#define CHUNK_BYTES TVK_MIB

struct free_piece {
   struct free_piece *next;
   uint64_t address;
};

struct pool {
   struct free_piece *free[LOG2_MOST_BYTES + 1]; /* By the log of the size. */
   const struct tvk_bo *chunk;
   uint64_t chunk_used;
};

struct tvk_state_pools {
   pthread_mutex_t lock;
   struct pool of_zone[TVK_ZONE_COUNT];
};

VkResult
tvk_state_pools_init(struct tvk_device *device)
{
   device->state_pools = tvk_alloc(device, NULL, sizeof(*device->state_pools),
                                   VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
   if (!device->state_pools)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   pthread_mutex_init(&device->state_pools->lock, NULL);
   return VK_SUCCESS;
}

/* The buffer objects go with the address space. */
void
tvk_state_pools_finish(struct tvk_device *device)
{
   pthread_mutex_destroy(&device->state_pools->lock);
   tvk_free(device, NULL, device->state_pools);
}

static unsigned
size_class(uint32_t size)
{
   return MAX2(last_bit(MAX2(size, 1) - 1), LOG2_LEAST_BYTES);
}

static void
add_piece(struct pool *pool, unsigned class, void *map, uint64_t address)
{
   struct free_piece *piece = map;
   *piece = (struct free_piece){pool->free[class], address};
   pool->free[class] = piece;
}

/* The lowest piece is taken first. */
static void
add_pieces(struct pool *pool, unsigned class, const struct tvk_bo *bo,
           uint64_t start, uint64_t bytes)
{
   for (uint64_t at = start + bytes; at > start;) {
      at -= (uint64_t)1 << class;
      add_piece(pool, class, (char *)bo->map + at, bo->address + at);
   }
}

static VkResult
refill(struct tvk_device *device, enum tvk_zone zone, unsigned class)
{
   struct pool *pool = &device->state_pools->of_zone[zone];
   uint64_t bytes = MAX2((uint64_t)1 << class, TVK_PAGE_BYTES);

   if (!pool->chunk || pool->chunk_used + bytes > pool->chunk->size) {
      bool is_large = bytes > CHUNK_BYTES / 4;
      struct tvk_bo *bo;
      VkResult result =
         tvk_bo_create(device, zone, is_large ? bytes : CHUNK_BYTES, &bo);
      if (result != VK_SUCCESS)
         return result;
      if (is_large) {
         add_pieces(pool, class, bo, 0, bytes);
         return VK_SUCCESS;
      }
      pool->chunk = bo;
      pool->chunk_used = 0;
   }
   add_pieces(pool, class, pool->chunk, pool->chunk_used, bytes);
   pool->chunk_used += bytes;
   return VK_SUCCESS;
}

VkResult
tvk_state_alloc(struct tvk_device *device, enum tvk_zone zone, uint32_t size,
                struct tvk_state *state)
{
   struct tvk_state_pools *pools = device->state_pools;
   unsigned class = size_class(size);

   *state = (struct tvk_state){0};
   if (class > LOG2_MOST_BYTES)
      return VK_ERROR_OUT_OF_DEVICE_MEMORY;

   struct free_piece **list = &pools->of_zone[zone].free[class];
   pthread_mutex_lock(&pools->lock);
   VkResult result = *list ? VK_SUCCESS : refill(device, zone, class);
   if (*list) {
      *state = (struct tvk_state){(*list)->address, *list, size};
      *list = (*list)->next;
   }
   pthread_mutex_unlock(&pools->lock);
   return result;
}

void
tvk_state_free(struct tvk_device *device, enum tvk_zone zone,
               struct tvk_state *state)
{
   struct tvk_state_pools *pools = device->state_pools;
   if (!state->map)
      return;

   /* The piece may hold `state` itself. */
   struct tvk_state freed = *state;
   *state = (struct tvk_state){0};
   pthread_mutex_lock(&pools->lock);
   add_piece(&pools->of_zone[zone], size_class(freed.size), freed.map,
             freed.address);
   pthread_mutex_unlock(&pools->lock);
}
