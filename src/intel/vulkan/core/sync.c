#include "intel/vulkan/core/sync.h"

#include <drm.h>
#include <errno.h>

#include "intel/vulkan/core/clock.h"
#include "intel/vulkan/core/queue.h"

#define FOREVER UINT64_MAX
#define STATUS_PERIOD_NANOSECONDS 100000000

static VkResult
request(struct tvk_device *device, unsigned long number, void *argument)
{
   int error = tvk_ioctl(&device->kernel, number, argument);

   switch (-error) {
   case 0: return VK_SUCCESS;
   case ETIME: return VK_TIMEOUT;
   case ENOMEM: return VK_ERROR_OUT_OF_HOST_MEMORY;
   default: return tvk_device_lose(device, "a request on a sync object", error);
   }
}

VkResult
tvk_sync_init(struct tvk_device *device, struct tvk_sync *sync)
{
   struct drm_syncobj_create create = {0};
   VkResult result = request(device, DRM_IOCTL_SYNCOBJ_CREATE, &create);
   sync->handle = create.handle;
   return result;
}

void
tvk_sync_finish(struct tvk_device *device, struct tvk_sync *sync)
{
   request(device, DRM_IOCTL_SYNCOBJ_DESTROY,
           &(struct drm_syncobj_destroy){.handle = sync->handle});
}

VkResult
tvk_sync_signal(struct tvk_device *device, uint32_t handle, uint64_t point)
{
   if (!point) {
      return request(device, DRM_IOCTL_SYNCOBJ_SIGNAL,
                     &(struct drm_syncobj_array){.handles = (uintptr_t)&handle,
                                                 .count_handles = 1});
   }
   return request(
      device, DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL,
      &(struct drm_syncobj_timeline_array){.handles = (uintptr_t)&handle,
                                           .points = (uintptr_t)&point,
                                           .count_handles = 1});
}

struct wait {
   uint32_t count, *handles;
   uint64_t *points;
   uint32_t flags;
   uint64_t timeout;
};

static VkResult
wait_in_kernel(struct tvk_device *device, const struct wait *wait)
{
   uint64_t deadline =
      wait->timeout ? tvk_host_time(CLOCK_MONOTONIC) + wait->timeout : 0;

   return request(
      device, DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT,
      &(struct drm_syncobj_timeline_wait){
         .handles = (uintptr_t)wait->handles,
         .points = (uintptr_t)wait->points,
         .count_handles = wait->count,
         .timeout_nsec = (int64_t)deadline,
         .flags = wait->flags | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT,
      });
}

/* A batch that faults still signals, so the device is asked afterwards too. It
 * is also asked meanwhile, since a fault must end a wait for work that will now
 * never be submitted.
 */
static VkResult
wait_for_gpu(struct tvk_device *device, const struct wait *wait)
{
   if (atomic_load(&device->lost))
      return VK_ERROR_DEVICE_LOST;

   struct wait part = *wait;
   for (uint64_t left = wait->timeout;; left -= part.timeout) {
      part.timeout = MIN2(left, STATUS_PERIOD_NANOSECONDS);
      VkResult result = part.count ? wait_in_kernel(device, &part) : VK_SUCCESS;
      if (tvk_device_status(device))
         return VK_ERROR_DEVICE_LOST;
      if (result != VK_TIMEOUT || part.timeout == left)
         return result;
   }
}

VkResult
tvk_sync_wait(struct tvk_device *device, uint32_t handle, uint64_t point)
{
   return wait_for_gpu(device, &(struct wait){1, &handle, &point, 0, FOREVER});
}

bool
tvk_sync_is_promised(struct tvk_device *device, uint32_t handle, uint64_t point)
{
   struct wait wait = {1, &handle, &point,
                       DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE, 0};
   return wait_in_kernel(device, &wait) != VK_TIMEOUT;
}

/* Takes either fences, or timeline semaphores and their values. */
static VkResult
wait_for_many(struct tvk_device *device, uint32_t count, const void *handles,
              const uint64_t *values, bool all, uint64_t timeout)
{
   struct wait wait = {
      .points =
         tvk_alloc(device, NULL, count * (sizeof(uint64_t) + sizeof(uint32_t)),
                   VK_SYSTEM_ALLOCATION_SCOPE_COMMAND),
      .flags = all ? DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL : 0,
      .timeout = timeout,
   };
   if (!wait.points)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   /* A timeline has always reached 0, which the kernel reads as "binary". */
   wait.handles = (uint32_t *)(wait.points + count);
   for (uint32_t i = 0; i < count; i++) {
      const struct tvk_sync *sync =
         values ? (void *)((const VkSemaphore *)handles)[i]
                : (void *)((const VkFence *)handles)[i];
      wait.handles[wait.count] = sync->handle;
      wait.points[wait.count] = values ? values[i] : 0;
      wait.count += !values || values[i];
   }
   if (!all && wait.count < count)
      wait.count = 0;

   VkResult result = wait_for_gpu(device, &wait);
   tvk_free(device, NULL, wait.points);
   return result;
}

static void
destroy(struct tvk_device *device, const VkAllocationCallbacks *callbacks,
        struct tvk_sync *sync)
{
   if (sync && sync->handle)
      tvk_sync_finish(device, sync);
   tvk_object_destroy(device, callbacks, sync);
}

/* Returns NULL when out of memory. */
static struct tvk_sync *
create(struct tvk_device *device, const VkAllocationCallbacks *callbacks,
       bool is_timeline, uint64_t value)
{
   struct tvk_sync *sync = tvk_object_create(device, callbacks, sizeof(*sync));

   if (!sync || tvk_sync_init(device, sync) ||
       (value &&
        tvk_sync_signal(device, sync->handle, is_timeline ? value : 0))) {
      destroy(device, callbacks, sync);
      return NULL;
   }
   sync->is_timeline = is_timeline;
   return sync;
}

static uint32_t
handle_of(const void *fence_or_semaphore)
{
   return ((const struct tvk_sync *)fence_or_semaphore)->handle;
}

VkResult
tvk_CreateFence(VkDevice device, const VkFenceCreateInfo *info,
                const VkAllocationCallbacks *callbacks, VkFence *fence)
{
   *fence = (VkFence)create(tvk_device(device), callbacks, false,
                            info->flags & VK_FENCE_CREATE_SIGNALED_BIT);
   return *fence ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

void
tvk_DestroyFence(VkDevice device, VkFence fence,
                 const VkAllocationCallbacks *callbacks)
{
   destroy(tvk_device(device), callbacks, (struct tvk_sync *)fence);
}

VkResult
tvk_ResetFences(VkDevice device, uint32_t count, const VkFence *fences)
{
   VkResult result = VK_SUCCESS;

   for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++) {
      uint32_t handle = handle_of(fences[i]);
      result = request(tvk_device(device), DRM_IOCTL_SYNCOBJ_RESET,
                       &(struct drm_syncobj_array){
                          .handles = (uintptr_t)&handle, .count_handles = 1});
   }
   return result;
}

VkResult
tvk_GetFenceStatus(VkDevice device, VkFence fence)
{
   struct wait wait = {.count = 1,
                       .handles = &(uint32_t){handle_of(fence)},
                       .points = &(uint64_t){0}};
   VkResult result = wait_for_gpu(tvk_device(device), &wait);
   return result == VK_TIMEOUT ? VK_NOT_READY : result;
}

VkResult
tvk_WaitForFences(VkDevice device, uint32_t count, const VkFence *fences,
                  VkBool32 all, uint64_t timeout)
{
   return wait_for_many(tvk_device(device), count, fences, NULL, all, timeout);
}

VkResult
tvk_CreateSemaphore(VkDevice device, const VkSemaphoreCreateInfo *info,
                    const VkAllocationCallbacks *callbacks,
                    VkSemaphore *semaphore)
{
   const VkSemaphoreTypeCreateInfo *type =
      tvk_find(info->pNext, SEMAPHORE_TYPE_CREATE_INFO);
   bool is_timeline = type && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE;

   *semaphore = (VkSemaphore)create(tvk_device(device), callbacks, is_timeline,
                                    is_timeline ? type->initialValue : 0);
   return *semaphore ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

void
tvk_DestroySemaphore(VkDevice device, VkSemaphore semaphore,
                     const VkAllocationCallbacks *callbacks)
{
   destroy(tvk_device(device), callbacks, (struct tvk_sync *)semaphore);
}

VkResult
tvk_GetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore,
                             uint64_t *value)
{
   uint32_t handle = handle_of(semaphore);
   VkResult result = request(
      tvk_device(device), DRM_IOCTL_SYNCOBJ_QUERY,
      &(struct drm_syncobj_timeline_array){.handles = (uintptr_t)&handle,
                                           .points = (uintptr_t)value,
                                           .count_handles = 1});
   return result ? result : tvk_device_status(tvk_device(device));
}

VkResult
tvk_WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info,
                   uint64_t timeout)
{
   return wait_for_many(tvk_device(device), info->semaphoreCount,
                        info->pSemaphores, info->pValues,
                        !(info->flags & VK_SEMAPHORE_WAIT_ANY_BIT), timeout);
}

VkResult
tvk_SignalSemaphore(VkDevice handle, const VkSemaphoreSignalInfo *info)
{
   struct tvk_device *device = tvk_device(handle);
   VkResult result =
      tvk_sync_signal(device, handle_of(info->semaphore), info->value);

   tvk_queue_resume(device->queue);
   return result;
}

VkResult
tvk_signal_now(struct tvk_device *device, VkSemaphore semaphore, VkFence fence)
{
   VkResult result = VK_SUCCESS;

   if (semaphore)
      result = tvk_sync_signal(device, handle_of(semaphore), 0);
   if (fence && result == VK_SUCCESS)
      result = tvk_sync_signal(device, handle_of(fence), 0);
   return result;
}

VkResult
tvk_wait_for_semaphores(struct tvk_device *device, uint32_t count,
                        const VkSemaphore *semaphores)
{
   VkResult result = VK_SUCCESS;

   for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)
      result = tvk_sync_wait(device, handle_of(semaphores[i]), 0);
   return result;
}
