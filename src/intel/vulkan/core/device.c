/* Makes, loses and destroys logical devices. */
#include <errno.h>

#include "intel/vulkan/check/check.h"
#include "intel/vulkan/core/instance.h"
#include "intel/vulkan/core/queue.h"
#include "intel/vulkan/core/space.h"
#include "intel/vulkan/meta/meta.h"
#include "intel/vulkan/sweep/sweep.h"

static VkResult
refusal(int error)
{
   return error == -ENOMEM ? VK_ERROR_OUT_OF_HOST_MEMORY
                           : VK_ERROR_INITIALIZATION_FAILED;
}

static VkResult
open_kernel(struct tvk_device *device)
{
   struct tvk_kernel_choice choice = device->physical->kernel;

   tvk_checker_observe(device, &choice.sim);
   choice.sim.bell = tvk_sweep_bell(device);
   int error = tvk_kernel_open(&device->kernel, &choice);
   if (error)
      return tvk_error(device, refusal(error), "the GPU cannot be opened: %s",
                       strerror(-error));

   /* After a hang, the kernel must not run later batches on broken state. */
   struct drm_i915_gem_context_create_ext_setparam unrecoverable = {
      .base.name = I915_CONTEXT_CREATE_EXT_SETPARAM,
      .param = {.param = I915_CONTEXT_PARAM_RECOVERABLE, .value = false},
   };
   struct drm_i915_gem_context_create_ext create = {
      .flags = I915_CONTEXT_CREATE_FLAGS_USE_EXTENSIONS,
      .extensions = (uintptr_t)&unrecoverable,
   };
   error = tvk_ioctl(&device->kernel, DRM_IOCTL_I915_GEM_CONTEXT_CREATE_EXT,
                     &create);
   if (error) {
      tvk_kernel_close(&device->kernel);
      return tvk_error(device, refusal(error),
                       "the kernel refused a context: %s", strerror(-error));
   }
   device->context = create.ctx_id;
   return VK_SUCCESS;
}

static void
close_kernel(struct tvk_device *device)
{
   tvk_ioctl(&device->kernel, DRM_IOCTL_I915_GEM_CONTEXT_DESTROY,
             &(struct drm_i915_gem_context_destroy){.ctx_id = device->context});
   tvk_kernel_close(&device->kernel);
}

static VkResult
make_shared_state(struct tvk_device *device)
{
   VkResult result = tvk_state_alloc(device, TVK_ZONE_STREAM,
                                     TVK_OVERREAD_BYTES, &device->zeros);
   if (result != VK_SUCCESS)
      return result;

   memset(device->zeros.map, 0, device->zeros.size);
   return tvk_state_alloc(device, TVK_ZONE_STREAM, sizeof(uint64_t),
                          &device->sink);
}

/* Each may use those above it. One that fails leaves nothing to finish. */
static const struct part {
   VkResult (*init)(struct tvk_device *device);
   void (*finish)(struct tvk_device *device);
} parts[] = {
   {tvk_checker_init, tvk_checker_finish},
   {tvk_sweep_init, tvk_sweep_finish},
   {open_kernel, close_kernel},
   {tvk_space_init, tvk_space_finish},
   {tvk_state_pools_init, tvk_state_pools_finish},
   {make_shared_state, NULL},
   {tvk_checker_connect, NULL},
   {tvk_surfaces_init, NULL},
   {tvk_queue_init, tvk_queue_finish},
   {tvk_scratch_init, tvk_scratch_finish},
   {tvk_compiler_init, tvk_compiler_finish},
   {tvk_meta_init, tvk_meta_finish},
};

static void
destroy(struct tvk_device *device, unsigned ready_parts)
{
   while (ready_parts--) {
      if (parts[ready_parts].finish)
         parts[ready_parts].finish(device);
   }
   pthread_mutex_destroy(&device->private_data_lock);
   tvk_object_destroy(device, NULL, device);
}

/* Returns the name of a feature that the device lacks, or NULL. */
static const char *
enable_features(struct tvk_device *device, const void *chain)
{
   const char *supported = (const char *)&device->physical->features;

   for (const VkBaseInStructure *next = chain; next; next = next->pNext) {
      for (const struct tvk_member *m = tvk_feature_members; m->name; m++) {
         if (m->type != next->sType ||
             !*(const VkBool32 *)((const char *)next + m->offset))
            continue;
         if (!*(const VkBool32 *)(supported + m->flat_offset))
            return m->name;
         *(VkBool32 *)((char *)&device->features + m->flat_offset) = true;
      }
   }
   return NULL;
}

static VkResult
enable(struct tvk_device *device, const VkDeviceCreateInfo *info)
{
   const struct tvk_physical_device *physical = device->physical;

   memcpy(device->extensions, physical->instance->extensions,
          sizeof(device->extensions));
   const char *lacking = tvk_enable_extensions(
      device->extensions, physical->extensions, info->ppEnabledExtensionNames,
      info->enabledExtensionCount);
   if (lacking)
      return tvk_error(device, VK_ERROR_EXTENSION_NOT_PRESENT,
                       "%s is not supported", lacking);

   VkPhysicalDeviceFeatures2 features = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
      .pNext = (void *)info->pNext,
   };
   if (info->pEnabledFeatures)
      features.features = *info->pEnabledFeatures;
   lacking = enable_features(device, &features);
   if (lacking)
      return tvk_error(device, VK_ERROR_FEATURE_NOT_PRESENT,
                       "%s is not supported", lacking);

   device->robust_buffers = device->features.core.robustBufferAccess ||
                            device->features.robustBufferAccess2 ||
                            device->features.nullDescriptor;
   return VK_SUCCESS;
}

VkResult
tvk_CreateDevice(VkPhysicalDevice physical_handle,
                 const VkDeviceCreateInfo *info,
                 const VkAllocationCallbacks *callbacks, VkDevice *handle)
{
   struct tvk_physical_device *physical = tvk_physical_device(physical_handle);
   if (!callbacks)
      callbacks = &physical->instance->callbacks;

   struct tvk_device *device = tvk_alloc(NULL, callbacks, sizeof(*device),
                                         VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
   if (!device)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   set_loader_magic_value(device);
   device->physical = physical;
   device->gpu = physical->kernel.gpu;
   device->ver = device->gpu->ver;
   device->callbacks = *callbacks;
   device->forced_simd = physical->forced_simd;
   device->debug = physical->debug;
   pthread_mutex_init(&device->private_data_lock, NULL);

   VkResult result = enable(device, info);
   unsigned ready = 0;
   while (result == VK_SUCCESS && ready < ARRAY_SIZE(parts)) {
      result = parts[ready].init(device);
      ready += result == VK_SUCCESS;
   }

   if (result == VK_SUCCESS)
      *handle = tvk_device_handle(device);
   else
      destroy(device, ready);
   return result;
}

void
tvk_DestroyDevice(VkDevice device,
                  UNUSED const VkAllocationCallbacks *callbacks)
{
   if (device)
      destroy(tvk_device(device), ARRAY_SIZE(parts));
}

VkResult
tvk_device_lose(struct tvk_device *device, const char *request, int error)
{
   if (!atomic_exchange(&device->lost, true))
      tvk_error(device, VK_ERROR_DEVICE_LOST,
                "the device is lost, because %s failed: %s", request,
                strerror(-error));
   return VK_ERROR_DEVICE_LOST;
}

VkResult
tvk_device_status(struct tvk_device *device)
{
   struct drm_i915_reset_stats stats = {.ctx_id = device->context};
   int error =
      tvk_ioctl(&device->kernel, DRM_IOCTL_I915_GET_RESET_STATS, &stats);

   if (error)
      return tvk_device_lose(device, "asking for its state", error);
   if ((stats.batch_active || stats.batch_pending) &&
       !atomic_exchange(&device->lost, true))
      tvk_error(device, VK_ERROR_DEVICE_LOST,
                "the device is lost, because the GPU faulted or hung");
   return atomic_load(&device->lost) ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
}
