/* Swapchains. Their images are ordinary ones. Presenting waits for the GPU,
 * and then does a display engine's part: it reads the tiles out in rows.
 */
#include <errno.h>
#include <time.h>

#include "intel/vulkan/core/queue.h"
#include "intel/vulkan/core/sync.h"
#include "intel/vulkan/resources/image.h"
#include "intel/vulkan/wsi/wsi.h"

/* A row is contiguous for this many pixels in every tiling. */
#define SPAN_PIXELS 4

struct swapchain_image {
   VkImage image;
   VkDeviceMemory memory;
   bool is_acquired;
};

struct tvk_swapchain {
   struct tvk_object object;
   struct tvk_device *device;
   struct tvk_window window;
   struct tvk_window_shape shape;
   VkResult status; /* An error stays. */

   char *pixels; /* What one request sends to the X server. */
   uint32_t rows_per_request;

   uint32_t count, next;
   struct swapchain_image images[];
};

static VkResult
create_image(VkDevice device, const VkSwapchainCreateInfoKHR *info,
             const VkAllocationCallbacks *callbacks,
             struct swapchain_image *image)
{
   bool is_mutable = info->flags & VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR;
   VkImageCreateInfo image_info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .flags = is_mutable ? VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT |
                               VK_IMAGE_CREATE_EXTENDED_USAGE_BIT
                          : 0,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = info->imageFormat,
      .extent = {info->imageExtent.width, info->imageExtent.height, 1},
      .mipLevels = 1,
      .arrayLayers = info->imageArrayLayers,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .tiling = VK_IMAGE_TILING_OPTIMAL,
      .usage = info->imageUsage,
   };
   VkResult result =
      tvk_CreateImage(device, &image_info, callbacks, &image->image);
   if (result != VK_SUCCESS)
      return result;

   VkMemoryAllocateInfo memory_info = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .allocationSize = tvk_image(image->image)->size,
   };
   result = tvk_AllocateMemory(device, &memory_info, callbacks, &image->memory);
   return result == VK_SUCCESS
             ? tvk_BindImageMemory(device, image->image, image->memory, 0)
             : result;
}

static VkResult
prepare_window(struct tvk_swapchain *chain, VkExtent2D size,
               const VkAllocationCallbacks *callbacks)
{
   VkResult result = tvk_x11_shape(chain->window, &chain->shape);
   if (result != VK_SUCCESS)
      return result;

   chain->shape.size = size;
   chain->rows_per_request =
      MIN2(tvk_x11_most_rows(chain->window, size.width), size.height);
   if (!chain->rows_per_request)
      return VK_ERROR_SURFACE_LOST_KHR;

   chain->pixels = tvk_alloc(chain->device, callbacks,
                             (size_t)chain->rows_per_request * size.width *
                                TVK_PRESENT_PIXEL_BYTES,
                             VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
   return chain->pixels ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

VkResult
tvk_CreateSwapchainKHR(VkDevice device, const VkSwapchainCreateInfoKHR *info,
                       const VkAllocationCallbacks *callbacks,
                       VkSwapchainKHR *handle)
{
   struct tvk_swapchain *chain = tvk_object_create(
      tvk_device(device), callbacks,
      sizeof(*chain) + info->minImageCount * sizeof(chain->images[0]));
   if (!chain)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   chain->device = tvk_device(device);
   chain->window = tvk_surface(info->surface)->window;
   chain->count = info->minImageCount;

   VkResult result = tvk_device_status(chain->device);
   if (result == VK_SUCCESS && chain->window.connection)
      result = prepare_window(chain, info->imageExtent, callbacks);
   for (uint32_t i = 0; result == VK_SUCCESS && i < chain->count; i++)
      result = create_image(device, info, callbacks, &chain->images[i]);

   if (result == VK_SUCCESS)
      *handle = tvk_swapchain_handle(chain);
   else
      tvk_DestroySwapchainKHR(device, tvk_swapchain_handle(chain), callbacks);
   return result;
}

void
tvk_DestroySwapchainKHR(VkDevice device, VkSwapchainKHR handle,
                        const VkAllocationCallbacks *callbacks)
{
   struct tvk_swapchain *chain = tvk_swapchain(handle);
   if (!chain)
      return;

   for (uint32_t i = 0; i < chain->count; i++) {
      tvk_DestroyImage(device, chain->images[i].image, callbacks);
      tvk_FreeMemory(device, chain->images[i].memory, callbacks);
   }
   tvk_free(chain->device, callbacks, chain->pixels);
   tvk_object_destroy(chain->device, callbacks, chain);
}

VkResult
tvk_GetSwapchainImagesKHR(UNUSED VkDevice device, VkSwapchainKHR handle,
                          uint32_t *count, VkImage *images)
{
   const struct tvk_swapchain *chain = tvk_swapchain(handle);

   VkResult result = tvk_enumerate(count, images, chain->count);
   for (uint32_t i = 0; images && i < *count; i++)
      images[i] = chain->images[i].image;
   return result;
}

VkDeviceMemory
tvk_swapchain_memory(VkSwapchainKHR swapchain, uint32_t index)
{
   return tvk_swapchain(swapchain)->images[index].memory;
}

/* Only a present gives an image back, and none can come during this call. */
static VkResult
time_out(uint64_t nanoseconds)
{
   struct timespec time = {nanoseconds / 1000000000, nanoseconds % 1000000000};

   while (nanoseconds != UINT64_MAX && nanosleep(&time, &time) &&
          errno == EINTR)
      continue;
   return nanoseconds ? VK_TIMEOUT : VK_NOT_READY;
}

VkResult
tvk_AcquireNextImageKHR(UNUSED VkDevice device, VkSwapchainKHR handle,
                        uint64_t timeout, VkSemaphore semaphore, VkFence fence,
                        uint32_t *index)
{
   struct tvk_swapchain *chain = tvk_swapchain(handle);
   if (chain->status != VK_SUCCESS)
      return chain->status;

   for (uint32_t tried = 0; tried < chain->count; tried++) {
      uint32_t i = chain->next;
      chain->next = (i + 1) % chain->count;
      if (chain->images[i].is_acquired)
         continue;

      VkResult result = tvk_signal_now(chain->device, semaphore, fence);
      chain->images[i].is_acquired = result == VK_SUCCESS;
      *index = i;
      return result;
   }
   return time_out(timeout);
}

VkResult
tvk_AcquireNextImage2KHR(VkDevice device, const VkAcquireNextImageInfoKHR *info,
                         uint32_t *index)
{
   return tvk_AcquireNextImageKHR(device, info->swapchain, info->timeout,
                                  info->semaphore, info->fence, index);
}

static void
read_rows(char *to, const struct swapchain_image *image, uint32_t first,
          uint32_t rows)
{
   const char *tiles = tvk_memory(image->memory)->bo->map;
   struct isl_level level = isl_level(&tvk_image(image->image)->planes[0], 0);

   for (uint32_t y = first; y < first + rows; y++) {
      for (uint32_t x = 0; x < level.width; x += SPAN_PIXELS) {
         size_t size =
            MIN2(level.width - x, SPAN_PIXELS) * TVK_PRESENT_PIXEL_BYTES;
         to = mempcpy(to, tiles + isl_offset(&level, x, y, 0, 0), size);
      }
   }
}

static VkResult
show(const struct tvk_swapchain *chain, const struct swapchain_image *image)
{
   VkExtent2D size = chain->shape.size;

   for (uint32_t y = 0; y < size.height; y += chain->rows_per_request) {
      uint32_t rows = MIN2(size.height - y, chain->rows_per_request);
      read_rows(chain->pixels, image, y, rows);
      tvk_x11_put_rows(chain->window, chain->shape, y, rows, chain->pixels);
   }

   /* The answer also means that the server has drawn the picture. */
   struct tvk_window_shape now;
   VkResult result = tvk_x11_shape(chain->window, &now);
   if (result == VK_SUCCESS &&
       (now.size.width != size.width || now.size.height != size.height))
      return VK_ERROR_OUT_OF_DATE_KHR;
   return result;
}

/* Held work may wait for a signal that the caller gives only afterwards. */
static VkResult
wait_until_drawn(VkQueue queue, const VkPresentInfoKHR *info)
{
   if (!info->waitSemaphoreCount)
      return tvk_queue_wait_for_running(tvk_queue(queue));
   return tvk_wait_for_semaphores(
      tvk_queue_device(queue), info->waitSemaphoreCount, info->pWaitSemaphores);
}

VkResult
tvk_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
   VkResult drawn = wait_until_drawn(queue, info), overall = drawn;

   for (uint32_t i = 0; i < info->swapchainCount; i++) {
      struct tvk_swapchain *chain = tvk_swapchain(info->pSwapchains[i]);
      struct swapchain_image *image = &chain->images[info->pImageIndices[i]];
      VkResult result = drawn;

      if (drawn == VK_SUCCESS) {
         if (chain->status == VK_SUCCESS && chain->window.connection)
            chain->status = show(chain, image);
         image->is_acquired = false;
         result = chain->status;
      }
      if (info->pResults)
         info->pResults[i] = result;
      if (overall == VK_SUCCESS || result == VK_ERROR_SURFACE_LOST_KHR)
         overall = result;
   }
   return overall;
}
