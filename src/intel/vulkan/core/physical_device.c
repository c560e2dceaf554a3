/* Picks the GPU that the environment asks for, and answers questions on it. */
#include <errno.h>
#include <i915_drm.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "intel/compiler/gen_compile.h"
#include "intel/vulkan/check/check.h"
#include "intel/vulkan/core/instance.h"
#include "intel/vulkan/sweep/sweep.h"

#define MAX_HEAP_BYTES (6144 * TVK_MIB)

static const char *
setting(const char *name)
{
   const char *value = secure_getenv(name);
   return value && *value ? value : NULL;
}

static bool
read_settings(struct tvk_physical_device *physical, struct error *error)
{
   const char *platform = setting("TARN_PLATFORM");
   const char *simd = setting("TARN_SIMD");

   physical->kernel.node = setting("TARN_RENDER_NODE");
   physical->kernel.gpu = gen_device_by_name(platform ? platform : "tgl");
   if (!physical->kernel.gpu)
      return error_set(error, ERROR_INVALID, ERROR_NO_PLACE,
                       "TARN_PLATFORM must be skl or tgl");

   if (simd && strcmp(simd, "8") && strcmp(simd, "16") && strcmp(simd, "32"))
      return error_set(error, ERROR_INVALID, ERROR_NO_PLACE,
                       "TARN_SIMD must be 8, 16 or 32");
   physical->forced_simd = simd ? strtoul(simd, NULL, 10) : 0;

   const char *unknown = NULL;
   physical->debug = gen_parse_debug_flags(getenv("TARN_DEBUG"), &unknown);
   if (unknown)
      return error_set(error, ERROR_INVALID, ERROR_NO_PLACE,
                       "TARN_DEBUG has no flag '%.*s'",
                       (int)strcspn(unknown, GEN_DEBUG_SEPARATORS), unknown);

   if (!tvk_check_is_wanted(&physical->checks, error))
      return false;
   if (physical->checks && physical->kernel.node)
      return error_set(error, ERROR_UNSUPPORTED, ERROR_NO_PLACE,
                       "checking needs the simulator, not TARN_RENDER_NODE");
   return tvk_sweep_read_setting(physical, error) &&
          i915_read_environment(&physical->kernel.sim, error);
}

static bool
identify(struct tvk_physical_device *physical, const struct tvk_kernel *kernel,
         struct error *error)
{
   const char *node = physical->kernel.node;
   int pci_id = tvk_kernel_parameter(kernel, I915_PARAM_CHIPSET_ID);
   int hz = tvk_kernel_parameter(kernel, I915_PARAM_CS_TIMESTAMP_FREQUENCY);

   if (pci_id < 0 || hz <= 0 ||
       tvk_kernel_parameter(kernel, I915_PARAM_HAS_EXEC_TIMELINE_FENCES) <= 0)
      return error_set(error, ERROR_UNSUPPORTED, ERROR_NO_PLACE,
                       "%s is not an i915 node of Linux 5.10 or later", node);

   physical->timestamp_hz = hz;
   physical->kernel.gpu = gen_device_by_pci_id(pci_id);
   return physical->kernel.gpu ||
          error_set(error, ERROR_UNSUPPORTED, ERROR_NO_PLACE,
                    "%s has the PCI id 0x%04x, which Tarn does not know", node,
                    pci_id);
}

static bool
probe(struct tvk_physical_device *physical, struct error *error)
{
   const char *node = physical->kernel.node;
   struct tvk_kernel kernel;

   int failure = tvk_kernel_open(&kernel, &physical->kernel);
   if (failure)
      return error_set(error, failure == -ENOMEM ? ERROR_MEMORY : ERROR_INVALID,
                       ERROR_NO_PLACE, "%s: %s", node ? node : "the simulator",
                       strerror(-failure));

   bool is_known = identify(physical, &kernel, error);
   tvk_kernel_close(&kernel);
   return is_known;
}

VkResult
tvk_physical_device_init(struct tvk_physical_device *physical,
                         struct tvk_instance *instance)
{
   struct error error;

   if (!read_settings(physical, &error) || !probe(physical, &error)) {
      if (error.kind == ERROR_MEMORY)
         return VK_ERROR_OUT_OF_HOST_MEMORY;
      /* The user set the variable, so the user hears of it. */
      fprintf(stderr, "tarn: %s\n", error.message);
      return VK_ERROR_INITIALIZATION_FAILED;
   }
   if (physical->kernel.node)
      fprintf(stderr,
              "tarn: warning: using %s. Tarn is untested on silicon, and may "
              "hang the GPU.\n",
              physical->kernel.node);

   uint64_t host_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
   physical->heap_size =
      MIN2(host_bytes / 4 * 3 / TVK_MIB * TVK_MIB, MAX_HEAP_BYTES);
   physical->instance = instance;
   set_loader_magic_value(physical);
   gen_supported_capabilities(physical->kernel.gpu, &physical->capabilities);
   tvk_choose_features(physical);
   tvk_choose_properties(physical);
   return VK_SUCCESS;
}

static void
fill_chain(void *chain, const struct tvk_member *members, const void *flat)
{
   for (VkBaseOutStructure *next = chain; next; next = next->pNext) {
      for (const struct tvk_member *m = members; m->name; m++) {
         if (m->type == next->sType)
            memcpy((char *)next + m->offset,
                   (const char *)flat + m->flat_offset, m->size);
      }
   }
}

void
tvk_GetPhysicalDeviceFeatures(VkPhysicalDevice physical,
                              VkPhysicalDeviceFeatures *features)
{
   *features = tvk_physical_device(physical)->features.core;
}

void
tvk_GetPhysicalDeviceFeatures2(VkPhysicalDevice physical,
                               VkPhysicalDeviceFeatures2 *features)
{
   fill_chain(features, tvk_feature_members,
              &tvk_physical_device(physical)->features);
}

void
tvk_GetPhysicalDeviceProperties(VkPhysicalDevice physical,
                                VkPhysicalDeviceProperties *properties)
{
   *properties = tvk_physical_device(physical)->properties.core;
}

void
tvk_GetPhysicalDeviceProperties2(VkPhysicalDevice physical,
                                 VkPhysicalDeviceProperties2 *properties)
{
   fill_chain(properties, tvk_property_members,
              &tvk_physical_device(physical)->properties);
}

VkResult
tvk_EnumerateDeviceExtensionProperties(VkPhysicalDevice physical,
                                       const char *layer, uint32_t *count,
                                       VkExtensionProperties *list)
{
   return tvk_list_extensions(tvk_physical_device(physical)->extensions, layer,
                              count, list);
}

VkResult
tvk_EnumerateDeviceLayerProperties(UNUSED VkPhysicalDevice physical,
                                   uint32_t *count, VkLayerProperties *list)
{
   return tvk_enumerate(count, list, 0);
}

VkResult
tvk_GetPhysicalDeviceToolProperties(UNUSED VkPhysicalDevice physical,
                                    uint32_t *count,
                                    VkPhysicalDeviceToolProperties *list)
{
   return tvk_enumerate(count, list, 0);
}

void
tvk_GetPhysicalDeviceQueueFamilyProperties(UNUSED VkPhysicalDevice physical,
                                           uint32_t *count,
                                           VkQueueFamilyProperties *list)
{
   tvk_enumerate(count, list, 1);
   if (list && *count) {
      *list = (VkQueueFamilyProperties){
         .queueFlags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT |
                       VK_QUEUE_TRANSFER_BIT,
         .queueCount = 1,
         .timestampValidBits = TVK_TIMESTAMP_BITS,
         .minImageTransferGranularity = {1, 1, 1},
      };
   }
}

void
tvk_GetPhysicalDeviceQueueFamilyProperties2(VkPhysicalDevice physical,
                                            uint32_t *count,
                                            VkQueueFamilyProperties2 *list)
{
   tvk_GetPhysicalDeviceQueueFamilyProperties(
      physical, count, list ? &list->queueFamilyProperties : NULL);
}

void
tvk_GetPhysicalDeviceMemoryProperties(VkPhysicalDevice physical,
                                      VkPhysicalDeviceMemoryProperties *memory)
{
   *memory = (VkPhysicalDeviceMemoryProperties){
      .memoryTypeCount = 1,
      .memoryTypes[0].propertyFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT |
                                      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                      VK_MEMORY_PROPERTY_HOST_COHERENT_BIT |
                                      VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
      .memoryHeapCount = 1,
      .memoryHeaps[0] = {tvk_physical_device(physical)->heap_size,
                         VK_MEMORY_HEAP_DEVICE_LOCAL_BIT},
   };
}

void
tvk_GetPhysicalDeviceMemoryProperties2(
   VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties2 *memory)
{
   tvk_GetPhysicalDeviceMemoryProperties(physical, &memory->memoryProperties);
}

void
tvk_GetPhysicalDeviceMultisamplePropertiesEXT(
   VkPhysicalDevice physical, VkSampleCountFlagBits samples,
   VkMultisamplePropertiesEXT *multisample)
{
   const struct tvk_properties *p = &tvk_physical_device(physical)->properties;
   multisample->maxSampleLocationGridSize =
      p->sampleLocationSampleCounts & samples ? p->maxSampleLocationGridSize
                                              : (VkExtent2D){0};
}

/* Nothing can be imported or exported. */

void
tvk_GetPhysicalDeviceExternalBufferProperties(
   UNUSED VkPhysicalDevice physical,
   const VkPhysicalDeviceExternalBufferInfo *info,
   VkExternalBufferProperties *properties)
{
   properties->externalMemoryProperties =
      (VkExternalMemoryProperties){.compatibleHandleTypes = info->handleType};
}

void
tvk_GetPhysicalDeviceExternalFenceProperties(
   UNUSED VkPhysicalDevice physical,
   UNUSED const VkPhysicalDeviceExternalFenceInfo *info,
   VkExternalFenceProperties *properties)
{
   *properties = (VkExternalFenceProperties){.sType = properties->sType,
                                             .pNext = properties->pNext};
}

void
tvk_GetPhysicalDeviceExternalSemaphoreProperties(
   UNUSED VkPhysicalDevice physical,
   UNUSED const VkPhysicalDeviceExternalSemaphoreInfo *info,
   VkExternalSemaphoreProperties *properties)
{
   *properties = (VkExternalSemaphoreProperties){.sType = properties->sType,
                                                 .pNext = properties->pNext};
}
