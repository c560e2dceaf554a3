/* What the ioctls share. One lock guards everything here; it is released only
 * to wait and to run a batch.
 */
#pragma once

#include <errno.h>
#include <i915_drm.h>
#include <pthread.h>
#include <stdlib.h>

#include "intel/sim/i915/i915.h"
#include "intel/sim/streamer/context.h"

#define I915_PAGE_BYTES 4096u
#define I915_MEMORY_BYTES ((uint64_t)8 << 30)
#define I915_MAX_ENGINES (I915_EXEC_RING_MASK + 1)
#define I915_FOREVER INT64_MAX

/* Handle n is slot n - 1. */
struct handle_table {
   void **slots;
   uint32_t capacity, first_free;
};

/* A fence is the serial number of a job, and has signalled once no such job is
 * pending. 0 has always signalled.
 */
typedef uint64_t i915_fence;

struct fence_list {
   struct fence_entry {
      i915_fence fence;
      uint64_t after; /* On a timeline, the point before the one it signals. */
   } * entries;
   uint32_t count, capacity;
};

struct i915_object {
   uint8_t *host;
   size_t size;
   bool is_user_memory;
   unsigned references; /* Its handle, and the jobs that use it. */
   unsigned jobs;
   i915_fence last_use, last_write;
   uint32_t tiling;
};

struct i915_job {
   struct i915_job *next;
   struct i915_engine *engine;
   i915_fence serial;
   struct fence_list waits;
   uint64_t address;
   unsigned object_count;
   struct i915_object **objects;
   struct sim_mapping *mappings;
};

struct i915_engine {
   struct i915 *i915;
   struct i915_context *context;
   struct streamer *streamer;
   pthread_t thread;
};

struct i915_context {
   atomic_bool closing;
   bool banned;
   unsigned engine_count;                         /* 0 without an engine map. */
   struct i915_engine *engines[I915_MAX_ENGINES]; /* Started on first use. */
};

struct i915 {
   const struct gen_device *device;
   struct i915_options options;
   pthread_mutex_t lock;
   pthread_cond_t changed; /* A job came or went, or a sync object changed. */

   struct handle_table objects, contexts, syncobjs;
   struct i915_context default_context;
   uint32_t last_address_space;
   struct i915_job *jobs; /* The pending ones, oldest first. */
   i915_fence last_serial;
};

static inline void *
user_pointer(uint64_t value)
{
   return (void *)(uintptr_t)value;
}

/* i915.c */
int handle_add(struct handle_table *table, void *item, uint32_t *handle);
void *handle_get(const struct handle_table *table, uint32_t handle);
void *handle_take(struct handle_table *table, uint32_t handle);

void i915_report(const struct i915 *i915, const char *format, ...)
   PRINTFLIKE(2, 3);

int64_t i915_now(void);

/* Sleeps until something changes. Returns false once `deadline` has passed. */
bool i915_sleep(struct i915 *i915, int64_t deadline);

/* Each ioctl takes its struct from i915_drm.h or drm.h. */
typedef int i915_request(struct i915 *i915, void *argument);

/* query.c */
i915_request drm_version, drm_get_cap, i915_get_param, i915_query,
   i915_get_aperture, i915_read_register;

/* object.c */
i915_request object_create, object_create_ext, object_from_user, object_close,
   object_map, object_wait, object_busy, object_set_domain, object_set_caching,
   object_set_tiling, object_get_tiling;
void object_release(struct i915_object *object);

/* context.c */
i915_request context_create, context_destroy, context_get_param,
   context_set_param, context_reset_stats, address_space_create,
   address_space_destroy;
struct i915_context *context_find(struct i915 *i915, uint32_t id);
void context_close(struct i915 *i915, struct i915_context *context);

/* engine.c */
struct i915_engine *engine_start(struct i915 *i915,
                                 struct i915_context *context);
void engine_join(struct i915_engine *engine);
void job_free(struct i915_job *job);

/* execbuffer.c */
i915_request i915_execbuffer;

/* syncobj.c */
i915_request syncobj_create, syncobj_destroy, syncobj_reset, syncobj_signal,
   syncobj_wait, syncobj_timeline_signal, syncobj_timeline_wait, syncobj_query,
   syncobj_transfer;

bool fence_list_add(struct fence_list *list, i915_fence fence);

/* Drops the fences that have signalled, and says if any is left. */
bool fence_list_pending(const struct i915 *i915, struct fence_list *list);

/* Adds the fences that a point depends on. Point 0 is the whole object. */
int syncobj_collect(struct i915 *i915, uint32_t handle, uint64_t point,
                    struct fence_list *list);

/* After the first, the second cannot fail. */
int syncobj_reserve(struct i915 *i915, uint32_t handle, unsigned fences);
void syncobj_attach(struct i915 *i915, uint32_t handle, uint64_t point,
                    const struct fence_list *fences);
