/* Contexts. A batch sees exactly the objects that it lists, so an address
 * space has no state, and is only a number.
 */
#include "intel/sim/i915/i915_private.h"

struct i915_context *
context_find(struct i915 *i915, uint32_t id)
{
   return id ? handle_get(&i915->contexts, id) : &i915->default_context;
}

static int
set_engines(struct i915_context *context,
            const struct drm_i915_gem_context_param *param)
{
   const struct i915_context_param_engines *map = user_pointer(param->value);

   if (!param->size) {
      context->engine_count = 0;
      return 0;
   }
   if (param->size < sizeof(*map) || !map || map->extensions)
      return -EINVAL;

   size_t count = (param->size - sizeof(*map)) / sizeof(map->engines[0]);
   if (count > I915_MAX_ENGINES)
      return -EINVAL;
   for (size_t i = 0; i < count; i++) {
      if (map->engines[i].engine_class != I915_ENGINE_CLASS_RENDER ||
          map->engines[i].engine_instance)
         return -ENOENT;
   }
   context->engine_count = count;
   return 0;
}

static int
set_param(struct i915_context *context,
          const struct drm_i915_gem_context_param *param)
{
   switch (param->param) {
   case I915_CONTEXT_PARAM_ENGINES: return set_engines(context, param);
   /* Contexts never compete, and a fault always bans one. */
   case I915_CONTEXT_PARAM_PRIORITY:
   case I915_CONTEXT_PARAM_RECOVERABLE:
   case I915_CONTEXT_PARAM_VM: return 0;
   case I915_CONTEXT_PARAM_PROTECTED_CONTENT: return param->value ? -ENODEV : 0;
   default: return -EINVAL;
   }
}

static int
apply_extensions(struct i915_context *context, uint64_t first)
{
   for (const struct drm_i915_gem_context_create_ext_setparam *e =
           user_pointer(first);
        e; e = user_pointer(e->base.next_extension)) {
      int result = e->base.name == I915_CONTEXT_CREATE_EXT_SETPARAM
                      ? set_param(context, &e->param)
                      : -EINVAL;
      if (result)
         return result;
   }
   return 0;
}

int
context_create(struct i915 *i915, void *argument)
{
   struct drm_i915_gem_context_create_ext *create = argument;
   if (create->flags & I915_CONTEXT_CREATE_FLAGS_UNKNOWN)
      return -EINVAL;

   struct i915_context *context = calloc(1, sizeof(*context));
   int result = context ? 0 : -ENOMEM;

   if (!result && (create->flags & I915_CONTEXT_CREATE_FLAGS_USE_EXTENSIONS))
      result = apply_extensions(context, create->extensions);
   if (!result)
      result = handle_add(&i915->contexts, context, &create->ctx_id);
   if (result)
      free(context);
   return result;
}

/* Its pending batches are abandoned, because one may be waiting for ever. */
void
context_close(struct i915 *i915, struct i915_context *context)
{
   atomic_store(&context->closing, true);
   pthread_cond_broadcast(&i915->changed);

   pthread_mutex_unlock(&i915->lock);
   for (unsigned i = 0; i < I915_MAX_ENGINES; i++) {
      if (context->engines[i])
         engine_join(context->engines[i]);
   }
   pthread_mutex_lock(&i915->lock);
}

int
context_destroy(struct i915 *i915, void *argument)
{
   const struct drm_i915_gem_context_destroy *destroy = argument;
   struct i915_context *context = handle_take(&i915->contexts, destroy->ctx_id);

   if (!context)
      return -ENOENT;
   context_close(i915, context);
   free(context);
   return 0;
}

int
context_set_param(struct i915 *i915, void *argument)
{
   const struct drm_i915_gem_context_param *param = argument;
   struct i915_context *context = context_find(i915, param->ctx_id);
   return context ? set_param(context, param) : -ENOENT;
}

int
context_get_param(struct i915 *i915, void *argument)
{
   struct drm_i915_gem_context_param *param = argument;

   if (!context_find(i915, param->ctx_id))
      return -ENOENT;
   if (param->param != I915_CONTEXT_PARAM_GTT_SIZE)
      return -EINVAL;
   param->size = 0;
   param->value = (uint64_t)1 << SIM_ADDRESS_BITS;
   return 0;
}

int
context_reset_stats(struct i915 *i915, void *argument)
{
   struct drm_i915_reset_stats *stats = argument;
   const struct i915_context *context = context_find(i915, stats->ctx_id);

   if (!context)
      return -ENOENT;
   stats->reset_count = stats->batch_pending = 0;
   stats->batch_active = context->banned;
   return 0;
}

int
address_space_create(struct i915 *i915, void *argument)
{
   struct drm_i915_gem_vm_control *control = argument;

   if (control->flags || control->extensions)
      return -EINVAL;
   control->vm_id = ++i915->last_address_space;
   return 0;
}

int
address_space_destroy(struct i915 *i915, void *argument)
{
   const struct drm_i915_gem_vm_control *control = argument;
   return control->vm_id && control->vm_id <= i915->last_address_space
             ? 0
             : -ENOENT;
}
