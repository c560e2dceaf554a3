/* The buffers that are bound to memory: what a device address may point into,
 * and the names for reports.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "intel/vulkan/check/checker.h"

/* An address that is further past a buffer has nothing to do with it. */
#define NEAR_BYTES (64 * TVK_MIB)

VkResult
tvk_check_bind_buffer(struct tvk_device *device,
                      const struct tvk_buffer *buffer,
                      const struct tvk_memory *memory)
{
   struct tvk_checker *c = device->checker;
   if (!c)
      return VK_SUCCESS;

   pthread_mutex_lock(&c->buffers_lock);
   if (c->num_buffers == c->buffers_capacity) {
      size_t capacity = 2 * c->buffers_capacity + 16;
      void *buffers = reallocarray(c->buffers, capacity, sizeof(*c->buffers));
      if (buffers) {
         c->buffers = buffers;
         c->buffers_capacity = capacity;
      }
   }

   bool fits = c->num_buffers < c->buffers_capacity;
   if (fits)
      c->buffers[c->num_buffers++] = (struct check_buffer){buffer, memory};
   pthread_mutex_unlock(&c->buffers_lock);
   return fits ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

void
tvk_check_forget(struct tvk_device *device, const void *object)
{
   struct tvk_checker *c = device->checker;
   if (!c)
      return;

   pthread_mutex_lock(&c->buffers_lock);
   for (size_t i = c->num_buffers; i-- > 0;) {
      if (c->buffers[i].buffer == object || c->buffers[i].memory == object)
         c->buffers[i] = c->buffers[--c->num_buffers];
   }
   pthread_mutex_unlock(&c->buffers_lock);
}

static bool
holds(struct tvk_range range, uint64_t address, uint32_t size)
{
   return range.size >= size && address - range.address <= range.size - size;
}

struct tvk_range
check_find_buffer(const struct check_event *e, uint64_t address, uint32_t size)
{
   struct tvk_checker *c = e->checker;
   struct check_worker *worker = e->worker;
   struct tvk_range found = {0};

   for (unsigned i = 0; i < CHECK_CACHED_BUFFERS; i++) {
      if (holds(worker->buffers[i], address, size))
         return worker->buffers[i];
   }

   pthread_mutex_lock(&c->buffers_lock);
   for (size_t i = 0; i < c->num_buffers && !found.size; i++) {
      const struct tvk_buffer *buffer = c->buffers[i].buffer;
      struct tvk_range range = {buffer->address, buffer->size};
      if (buffer->usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT &&
          holds(range, address, size))
         found = range;
   }
   pthread_mutex_unlock(&c->buffers_lock);

   if (found.size)
      worker->buffers[worker->next_buffer++ % CHECK_CACHED_BUFFERS] = found;
   return found;
}

struct text
name_buffer(struct tvk_checker *c, uint64_t address, bool or_nearest)
{
   const struct tvk_buffer *best = NULL;
   struct text name = {""};

   pthread_mutex_lock(&c->buffers_lock);
   for (size_t i = 0; i < c->num_buffers; i++) {
      const struct tvk_buffer *buffer = c->buffers[i].buffer;
      if (address - buffer->address <
             buffer->size + (or_nearest ? NEAR_BYTES : 0) &&
          (!best || buffer->address > best->address))
         best = buffer;
   }

   if (best) {
      name = text("buffer %s",
                  name_or(best->object.name, text("%p", (void *)best).s).s);
   }
   if (best && or_nearest) {
      bool has_address =
         best->usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
      name = text("offset %" PRIu64 " of %s, size %" PRIu64 "%s",
                  address - best->address, name.s, best->size,
                  has_address ? "" : ", which has no device address");
   }
   pthread_mutex_unlock(&c->buffers_lock);
   return name;
}
