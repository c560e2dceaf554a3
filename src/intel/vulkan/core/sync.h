/* Fences and semaphores. Each is one of the kernel's sync objects. */
#pragma once

#include "intel/vulkan/core/device.h"

struct tvk_sync {
   struct tvk_object object;
   uint32_t handle;
   bool is_timeline;
};

/* Signals them at once. Either may be null; the semaphore is a binary one. */
VkResult tvk_signal_now(struct tvk_device *device, VkSemaphore semaphore,
                        VkFence fence);

/* Blocks until all these binary semaphores have been signalled. */
VkResult tvk_wait_for_semaphores(struct tvk_device *device, uint32_t count,
                                 const VkSemaphore *semaphores);

/* ---- For the queue. A point of 0 means that the object is binary. ---- */

VkResult tvk_sync_init(struct tvk_device *device, struct tvk_sync *sync);
void tvk_sync_finish(struct tvk_device *device, struct tvk_sync *sync);
VkResult tvk_sync_signal(struct tvk_device *device, uint32_t handle,
                         uint64_t point);
VkResult tvk_sync_wait(struct tvk_device *device, uint32_t handle,
                       uint64_t point);

/* Whether the kernel knows what will signal that point of a timeline. */
bool tvk_sync_is_promised(struct tvk_device *device, uint32_t handle,
                          uint64_t point);
