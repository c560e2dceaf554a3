/* A device's address space, as the rest of core/ sees it. */
#pragma once

#include <i915_drm.h>

#include "intel/vulkan/core/device.h"

#define TVK_PAGE_BYTES 4096u

VkResult tvk_space_init(struct tvk_device *device);

/* Also destroys the buffer objects that are left. */
void tvk_space_finish(struct tvk_device *device);

/* In TVK_ZONE_REPLAY, at an address that an earlier one had. */
VkResult tvk_bo_create_at(struct tvk_device *device, uint64_t address,
                          uint64_t size, struct tvk_bo **bo);

/* Completes `request` with every buffer object and with the batch at that
 * address, and submits it. Returns 0 or a negated errno value.
 */
int tvk_space_execute(struct tvk_device *device, uint64_t batch_address,
                      struct drm_i915_gem_execbuffer2 *request);

VkResult tvk_state_pools_init(struct tvk_device *device);
void tvk_state_pools_finish(struct tvk_device *device);
