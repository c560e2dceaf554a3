/* The i915 kernel driver's interface to the simulated GPU. A driver in the
 * same process calls it directly, and any other through the preload library.
 *
 * Buffers must be pinned at addresses that the caller chooses, and are mapped
 * with DRM_IOCTL_I915_GEM_MMAP. Each context runs its batches on a thread of
 * its own. A fault bans the context, as a hang does: its fences signal, its
 * reset statistics show the guilt, and later batches fail with EIO.
 */
#pragma once

#include "intel/sim/sim.h"

struct i915_options {
   struct sim_options sim;
   /* Told why a context was banned or a batch refused, and the counts if
    * they were asked for, on any thread. May be NULL.
    */
   void (*report)(void *data, const char *message);
   void *report_data;
};

/* What every driver passes as `sim`: all cores, and the flags in TARN_SIM. */
bool i915_read_environment(struct sim_options *options, struct error *error);

struct i915;

/* Returns NULL when out of memory. */
struct i915 *i915_create(const struct gen_device *device,
                         const struct i915_options *options);

/* Abandons the batches that have not finished. */
void i915_destroy(struct i915 *i915);

/* Returns 0 or a negated errno value. Any thread may call it. */
int i915_ioctl(struct i915 *i915, unsigned long request, void *argument);

/* A buffer's own memory, which lasts until its handle is closed, or NULL.
 * Unlike the second mapping that the ioctl makes, it is there under Valgrind
 * too.
 */
void *i915_object_memory(struct i915 *i915, uint32_t handle);

/* The stepping that the device reports. */
unsigned i915_revision(const struct gen_device *device);
