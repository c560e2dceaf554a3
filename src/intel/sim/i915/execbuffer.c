/* Turns a submission into a job. Everything that can fail comes first, so a
 * refused submission changes nothing.
 */
#include "intel/sim/i915/i915_private.h"

#define KNOWN_FLAGS                                                            \
   (I915_EXEC_RING_MASK | I915_EXEC_NO_RELOC | I915_EXEC_HANDLE_LUT |          \
    I915_EXEC_BATCH_FIRST | I915_EXEC_FENCE_ARRAY | I915_EXEC_USE_EXTENSIONS)

#define BATCH_ALIGNMENT 8

struct submission {
   struct i915 *i915;
   const struct drm_i915_gem_execbuffer2 *request;
   const struct drm_i915_gem_exec_object2 *objects;
   const struct drm_i915_gem_exec_fence *fences;
   const uint64_t *points; /* NULL if every fence is binary. */
   uint64_t fence_count;
   struct i915_job *job;
};

/* A driver shows no more than a lost device, so say why. */
static int
refuse(const struct submission *s, int error, const char *why)
{
   i915_report(s->i915, "a batch was refused: %s", why);
   return -error;
}

/* The fields that once held clip rectangles have one new use at a time. */
static bool
misuses_cliprects(const struct drm_i915_gem_execbuffer2 *request)
{
   bool has_extensions = request->flags & I915_EXEC_USE_EXTENSIONS;

   if (request->flags & I915_EXEC_FENCE_ARRAY)
      return has_extensions;
   return request->num_cliprects || (request->cliprects_ptr && !has_extensions);
}

static int
find_fences(struct submission *s)
{
   const struct drm_i915_gem_execbuffer2 *request = s->request;

   if (misuses_cliprects(request))
      return refuse(s, EINVAL, "its clip rectangles do not fit its flags");
   if (request->flags & I915_EXEC_FENCE_ARRAY) {
      s->fences = user_pointer(request->cliprects_ptr);
      s->fence_count = request->num_cliprects;
   }
   if ((request->flags & I915_EXEC_USE_EXTENSIONS) && request->cliprects_ptr) {
      const struct drm_i915_gem_execbuffer_ext_timeline_fences *timeline =
         user_pointer(request->cliprects_ptr);
      if (timeline->base.flags || timeline->base.next_extension ||
          timeline->base.name != DRM_I915_GEM_EXECBUFFER_EXT_TIMELINE_FENCES)
         return refuse(s, EINVAL, "it has an unknown extension");
      s->fences = user_pointer(timeline->handles_ptr);
      s->points = user_pointer(timeline->values_ptr);
      s->fence_count = timeline->fence_count;
   }
   return s->fence_count && !s->fences ? -EFAULT : 0;
}

static uint64_t
point_of(const struct submission *s, uint64_t fence)
{
   return s->points ? s->points[fence] : 0;
}

static int
prepare_fence(struct submission *s, const struct drm_i915_gem_exec_fence *fence,
              uint64_t point)
{
   bool waits = fence->flags & I915_EXEC_FENCE_WAIT;
   bool signals = fence->flags & I915_EXEC_FENCE_SIGNAL;
   int result = 0;

   if (fence->flags & __I915_EXEC_FENCE_UNKNOWN_FLAGS)
      return refuse(s, EINVAL, "a fence has an unknown flag");
   if (waits && signals && point)
      return refuse(s, EINVAL, "it waits for the point that it signals");

   if (waits)
      result = syncobj_collect(s->i915, fence->handle, point, &s->job->waits);
   /* One that is signalled too may be empty as yet. */
   if (signals && (!result || result == -EINVAL))
      result = syncobj_reserve(s->i915, fence->handle, s->fence_count);
   if (result == -ENOENT || result == -EINVAL)
      return refuse(s, -result, "a sync object is unknown or has no fence");
   return result;
}

static int
prepare_fences(struct submission *s)
{
   int result = find_fences(s);

   for (uint64_t i = 0; !result && i < s->fence_count; i++)
      result = prepare_fence(s, &s->fences[i], point_of(s, i));
   return result;
}

static int
prepare_object(struct submission *s, unsigned index)
{
   const struct drm_i915_gem_exec_object2 *entry = &s->objects[index];
   struct i915_object *object = handle_get(&s->i915->objects, entry->handle);
   uint64_t address = entry->offset & bit_mask(SIM_ADDRESS_BITS);
   unsigned reach =
      entry->flags & EXEC_OBJECT_SUPPORTS_48B_ADDRESS ? SIM_ADDRESS_BITS : 32;

   if (!object)
      return refuse(s, ENOENT, "it lists an unknown buffer");
   if (entry->flags & __EXEC_OBJECT_UNKNOWN_FLAGS)
      return refuse(s, EINVAL, "a buffer has an unknown flag");
   if (!(entry->flags & EXEC_OBJECT_PINNED) || entry->relocation_count)
      return refuse(s, EINVAL, "relocations are not modelled");
   if (address % I915_PAGE_BYTES ||
       entry->offset != (uint64_t)sign_extend(address, SIM_ADDRESS_BITS) ||
       address + object->size > (uint64_t)1 << reach)
      return refuse(s, EINVAL, "a buffer cannot be pinned at its address");

   s->job->objects[index] = object;
   s->job->mappings[index] = (struct sim_mapping){
      .address = address, .size = object->size, .host = object->host};

   i915_fence earlier =
      entry->flags & EXEC_OBJECT_WRITE ? object->last_use : object->last_write;
   if (!(entry->flags & EXEC_OBJECT_ASYNC) && object->jobs &&
       !fence_list_add(&s->job->waits, earlier))
      return -ENOMEM;
   return 0;
}

static int
compare_mappings(const void *first, const void *second)
{
   const struct sim_mapping *a = first, *b = second;
   return (a->address > b->address) - (a->address < b->address);
}

static int
prepare_memory(struct submission *s)
{
   const struct drm_i915_gem_execbuffer2 *request = s->request;
   struct i915_job *job = s->job;
   unsigned count = job->object_count = request->buffer_count;

   job->objects = calloc(count, sizeof(struct i915_object *));
   job->mappings = calloc(count, sizeof(*job->mappings));
   if (!job->objects || !job->mappings)
      return -ENOMEM;
   for (unsigned i = 0; i < count; i++) {
      int result = prepare_object(s, i);
      if (result)
         return result;
   }

   const struct sim_mapping *batch =
      &job->mappings[request->flags & I915_EXEC_BATCH_FIRST ? 0 : count - 1];
   uint64_t start = request->batch_start_offset;
   if ((start | request->batch_len) % BATCH_ALIGNMENT || start >= batch->size ||
       start + request->batch_len > batch->size)
      return refuse(s, EINVAL, "it is misaligned or outside its buffer");
   job->address = batch->address + start;

   qsort(job->mappings, count, sizeof(*job->mappings), compare_mappings);
   for (const struct sim_mapping *m = job->mappings + 1;
        m < job->mappings + count; m++) {
      if (m[-1].address + m[-1].size > m->address)
         return refuse(s, EINVAL, "two of its buffers overlap");
   }
   return 0;
}

static int
prepare_engine(struct submission *s)
{
   struct i915_context *context =
      context_find(s->i915, i915_execbuffer2_get_context_id(*s->request));
   unsigned index = s->request->flags & I915_EXEC_RING_MASK;

   if (!context)
      return refuse(s, ENOENT, "its context is unknown");
   if (context->banned)
      return -EIO;
   if (!context->engine_count && index == I915_EXEC_RENDER)
      index = I915_EXEC_DEFAULT;
   if (index >= MAX2(context->engine_count, 1))
      return refuse(s, EINVAL, "its context has no such engine");

   if (!context->engines[index])
      context->engines[index] = engine_start(s->i915, context);
   s->job->engine = context->engines[index];
   return s->job->engine ? 0 : -ENOMEM;
}

static void
commit(const struct submission *s)
{
   struct i915 *i915 = s->i915;
   struct i915_job *job = s->job;

   job->serial = ++i915->last_serial;
   for (unsigned i = 0; i < job->object_count; i++) {
      struct i915_object *object = job->objects[i];
      object->references++;
      object->jobs++;
      object->last_use = job->serial;
      if (s->objects[i].flags & EXEC_OBJECT_WRITE)
         object->last_write = job->serial;
   }

   struct i915_job **link = &i915->jobs;
   while (*link)
      link = &(*link)->next;
   *link = job;

   struct fence_entry entry = {.fence = job->serial};
   const struct fence_list done = {&entry, 1, 1};
   for (uint64_t i = 0; i < s->fence_count; i++) {
      if (s->fences[i].flags & I915_EXEC_FENCE_SIGNAL)
         syncobj_attach(i915, s->fences[i].handle, point_of(s, i), &done);
   }
   pthread_cond_broadcast(&i915->changed);
}

int
i915_execbuffer(struct i915 *i915, void *argument)
{
   const struct drm_i915_gem_execbuffer2 *request = argument;
   struct submission s = {
      .i915 = i915,
      .request = request,
      .objects = user_pointer(request->buffers_ptr),
   };

   if (request->flags & ~(uint64_t)KNOWN_FLAGS)
      return refuse(&s, EINVAL, "one of its flags is not modelled");
   if (!request->buffer_count || !s.objects)
      return refuse(&s, EINVAL, "it lists no buffer");
   s.job = calloc(1, sizeof(*s.job));
   if (!s.job)
      return -ENOMEM;

   int result = prepare_engine(&s);
   if (!result)
      result = prepare_memory(&s);
   if (!result)
      result = prepare_fences(&s);

   if (result)
      job_free(s.job);
   else
      commit(&s);
   return result;
}
