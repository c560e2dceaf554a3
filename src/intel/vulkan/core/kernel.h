/* The driver's one way to a GPU: i915 ioctls, which the simulator answers in
 * this process unless a render node was named.
 */
#pragma once

#include "intel/sim/i915/i915.h"

struct tvk_kernel_choice {
   const struct gen_device *gpu;
   const char *node; /* NULL for the simulator. */
   struct sim_options sim;
};

struct tvk_kernel {
   struct i915 *simulator; /* NULL for a render node. */
   int fd;
};

/* These return 0 or a negated errno value. */
int tvk_kernel_open(struct tvk_kernel *kernel,
                    const struct tvk_kernel_choice *choice);
int tvk_ioctl(const struct tvk_kernel *kernel, unsigned long request,
              void *argument);

/* Maps a whole buffer, or returns NULL. Unmap it before closing its handle. */
void *tvk_kernel_map(const struct tvk_kernel *kernel, uint32_t handle,
                     uint64_t size);
void tvk_kernel_unmap(const struct tvk_kernel *kernel, void *map,
                      uint64_t size);

/* Returns the value of an I915_PARAM_*, or a negated errno value. */
int tvk_kernel_parameter(const struct tvk_kernel *kernel, int name);

void tvk_kernel_close(struct tvk_kernel *kernel);
