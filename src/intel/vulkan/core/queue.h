/* A device's one queue. */
#pragma once

#include "intel/vulkan/core/device.h"

VkResult tvk_queue_init(struct tvk_device *device);
void tvk_queue_finish(struct tvk_device *device);

/* Hands on the work that was held back for a signal from the host. */
void tvk_queue_resume(struct tvk_queue *queue);

/* Waits for all work but that which is held back. */
VkResult tvk_queue_wait_for_running(const struct tvk_queue *queue);

struct tvk_device *tvk_queue_device(VkQueue queue);
