/* Sync objects. A binary one is a timeline whose only point is 0. Each keeps
 * the fences that have not signalled yet, in the order of their points.
 */
#include "intel/sim/i915/i915_private.h"

struct i915_syncobj {
   bool has_fence;
   uint64_t last_point;
   struct fence_list pending;
};

#define BINARY_WAIT_FLAGS                                                      \
   (DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT)
#define WAIT_FLAGS (BINARY_WAIT_FLAGS | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE)

static const struct fence_list no_fences;

static bool
fence_list_reserve(struct fence_list *list, uint32_t extra)
{
   if (list->count + extra <= list->capacity)
      return true;

   uint32_t capacity = 2 * (list->count + extra);
   void *entries =
      reallocarray(list->entries, capacity, sizeof(*list->entries));
   if (!entries)
      return false;
   list->entries = entries;
   list->capacity = capacity;
   return true;
}

bool
fence_list_add(struct fence_list *list, i915_fence fence)
{
   if (!fence_list_reserve(list, 1))
      return false;
   list->entries[list->count++] = (struct fence_entry){.fence = fence};
   return true;
}

static bool
is_pending(const struct i915 *i915, i915_fence fence)
{
   const struct i915_job *job = i915->jobs;
   while (job && job->serial < fence)
      job = job->next;
   return job && job->serial == fence;
}

bool
fence_list_pending(const struct i915 *i915, struct fence_list *list)
{
   uint32_t kept = 0;

   for (uint32_t i = 0; i < list->count; i++) {
      if (is_pending(i915, list->entries[i].fence))
         list->entries[kept++] = list->entries[i];
   }
   list->count = kept;
   return kept;
}

int
syncobj_collect(struct i915 *i915, uint32_t handle, uint64_t point,
                struct fence_list *list)
{
   const struct i915_syncobj *syncobj = handle_get(&i915->syncobjs, handle);

   if (!syncobj)
      return -ENOENT;
   if (!syncobj->has_fence || point > syncobj->last_point)
      return -EINVAL;

   for (uint32_t i = 0; i < syncobj->pending.count; i++) {
      const struct fence_entry *entry = &syncobj->pending.entries[i];
      if ((!point || entry->after < point) &&
          !fence_list_add(list, entry->fence))
         return -ENOMEM;
   }
   return 0;
}

int
syncobj_reserve(struct i915 *i915, uint32_t handle, unsigned fences)
{
   struct i915_syncobj *syncobj = handle_get(&i915->syncobjs, handle);

   if (!syncobj)
      return -ENOENT;
   fence_list_pending(i915, &syncobj->pending);
   return fence_list_reserve(&syncobj->pending, fences) ? 0 : -ENOMEM;
}

void
syncobj_attach(struct i915 *i915, uint32_t handle, uint64_t point,
               const struct fence_list *fences)
{
   struct i915_syncobj *syncobj = handle_get(&i915->syncobjs, handle);
   struct fence_list *pending = &syncobj->pending;

   if (!point)
      pending->count = syncobj->last_point = 0;
   for (uint32_t i = 0; i < fences->count; i++) {
      pending->entries[pending->count++] =
         (struct fence_entry){fences->entries[i].fence, syncobj->last_point};
   }
   syncobj->last_point = MAX2(syncobj->last_point, point);
   syncobj->has_fence = true;
   pthread_cond_broadcast(&i915->changed);
}

int
syncobj_create(struct i915 *i915, void *argument)
{
   struct drm_syncobj_create *create = argument;
   if (create->flags & ~DRM_SYNCOBJ_CREATE_SIGNALED)
      return -EINVAL;

   struct i915_syncobj *syncobj = calloc(1, sizeof(*syncobj));
   if (!syncobj)
      return -ENOMEM;
   syncobj->has_fence = create->flags & DRM_SYNCOBJ_CREATE_SIGNALED;

   int result = handle_add(&i915->syncobjs, syncobj, &create->handle);
   if (result)
      free(syncobj);
   return result;
}

int
syncobj_destroy(struct i915 *i915, void *argument)
{
   const struct drm_syncobj_destroy *destroy = argument;
   struct i915_syncobj *syncobj = handle_take(&i915->syncobjs, destroy->handle);

   if (!syncobj)
      return -EINVAL;
   free(syncobj->pending.entries);
   free(syncobj);
   return 0;
}

static int
check_handles(const struct i915 *i915, const uint32_t *handles, uint32_t count)
{
   if (!count || !handles)
      return -EINVAL;
   for (uint32_t i = 0; i < count; i++) {
      if (!handle_get(&i915->syncobjs, handles[i]))
         return -ENOENT;
   }
   return 0;
}

int
syncobj_reset(struct i915 *i915, void *argument)
{
   const struct drm_syncobj_array *array = argument;
   const uint32_t *handles = user_pointer(array->handles);
   int result = check_handles(i915, handles, array->count_handles);

   for (uint32_t i = 0; !result && i < array->count_handles; i++) {
      struct i915_syncobj *syncobj = handle_get(&i915->syncobjs, handles[i]);
      syncobj->has_fence = false;
      syncobj->pending.count = syncobj->last_point = 0;
   }
   return result;
}

int
syncobj_timeline_signal(struct i915 *i915, void *argument)
{
   const struct drm_syncobj_timeline_array *array = argument;
   const uint32_t *handles = user_pointer(array->handles);
   const uint64_t *points = user_pointer(array->points);
   int result = check_handles(i915, handles, array->count_handles);

   for (uint32_t i = 0; !result && i < array->count_handles; i++)
      syncobj_attach(i915, handles[i], points ? points[i] : 0, &no_fences);
   return result;
}

int
syncobj_signal(struct i915 *i915, void *argument)
{
   const struct drm_syncobj_array *array = argument;
   struct drm_syncobj_timeline_array timeline = {
      .handles = array->handles,
      .count_handles = array->count_handles,
   };
   return syncobj_timeline_signal(i915, &timeline);
}

int
syncobj_query(struct i915 *i915, void *argument)
{
   const struct drm_syncobj_timeline_array *array = argument;
   const uint32_t *handles = user_pointer(array->handles);
   uint64_t *points = user_pointer(array->points);
   int result =
      points ? check_handles(i915, handles, array->count_handles) : -EFAULT;

   for (uint32_t i = 0; !result && i < array->count_handles; i++) {
      struct i915_syncobj *syncobj = handle_get(&i915->syncobjs, handles[i]);
      bool behind = !(array->flags & DRM_SYNCOBJ_QUERY_FLAGS_LAST_SUBMITTED) &&
                    fence_list_pending(i915, &syncobj->pending);
      points[i] =
         behind ? syncobj->pending.entries[0].after : syncobj->last_point;
   }
   return result;
}

/* A wait holds on to the first fences that it finds, whatever becomes of the
 * sync object.
 */
struct waiter {
   bool found;
   struct fence_list fences;
};

/* Returns -ETIME while the wait is not over. */
static int
poll_waiters(struct i915 *i915, struct drm_syncobj_timeline_wait *wait,
             struct waiter *waiters)
{
   const uint32_t *handles = user_pointer(wait->handles);
   const uint64_t *points = user_pointer(wait->points);
   bool only_submission = wait->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE;
   bool patient =
      only_submission || (wait->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT);
   uint32_t done = 0;

   for (uint32_t i = wait->count_handles; i-- > 0;) {
      struct waiter *waiter = &waiters[i];
      if (!waiter->found) {
         int result = syncobj_collect(i915, handles[i], points ? points[i] : 0,
                                      &waiter->fences);
         if (result && (result != -EINVAL || !patient))
            return result;
         waiter->found = !result;
      }
      if (waiter->found &&
          (only_submission || !fence_list_pending(i915, &waiter->fences))) {
         wait->first_signaled = i;
         done++;
      }
   }

   bool all = wait->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL;
   return done >= (all ? wait->count_handles : 1) ? 0 : -ETIME;
}

int
syncobj_timeline_wait(struct i915 *i915, void *argument)
{
   struct drm_syncobj_timeline_wait *wait = argument;
   if (wait->flags & ~WAIT_FLAGS)
      return -EINVAL;

   int result =
      check_handles(i915, user_pointer(wait->handles), wait->count_handles);
   if (result)
      return result;

   struct waiter *waiters = calloc(wait->count_handles, sizeof(*waiters));
   if (!waiters)
      return -ENOMEM;
   do
      result = poll_waiters(i915, wait, waiters);
   while (result == -ETIME && i915_sleep(i915, wait->timeout_nsec));

   for (uint32_t i = 0; i < wait->count_handles; i++)
      free(waiters[i].fences.entries);
   free(waiters);
   return result;
}

int
syncobj_wait(struct i915 *i915, void *argument)
{
   struct drm_syncobj_wait *wait = argument;
   struct drm_syncobj_timeline_wait timeline = {
      .handles = wait->handles,
      .timeout_nsec = wait->timeout_nsec,
      .count_handles = wait->count_handles,
      .flags = wait->flags,
   };

   if (wait->flags & ~BINARY_WAIT_FLAGS)
      return -EINVAL;

   int result = syncobj_timeline_wait(i915, &timeline);
   wait->first_signaled = timeline.first_signaled;
   return result;
}

int
syncobj_transfer(struct i915 *i915, void *argument)
{
   const struct drm_syncobj_transfer *transfer = argument;
   struct fence_list fences = {0};

   int result =
      syncobj_collect(i915, transfer->src_handle, transfer->src_point, &fences);
   if (!result)
      result = syncobj_reserve(i915, transfer->dst_handle, fences.count);
   if (!result)
      syncobj_attach(i915, transfer->dst_handle, transfer->dst_point, &fences);
   free(fences.entries);
   return result;
}
