/* Finds entry points by name, for the loader and for applications. */
#include <stdlib.h>

#include "intel/vulkan/core/instance.h"

#define EXPORT __attribute__((visibility("default")))

/* From this version on, the loader leaves the API version to the driver. */
#define LOADER_INTERFACE_VERSION 5

#define LEVEL(name) (1u << TVK_LEVEL_##name)

struct asker {
   unsigned levels;
   uint32_t version;
   /* Those that are enabled, and those that a device could enable. */
   const bool *enabled, *possible;
};

static int
compare_name(const void *name, const void *entry)
{
   return strcmp(name, ((const struct tvk_entrypoint *)entry)->name);
}

static bool
is_available(const struct tvk_entrypoint *entry, const struct asker *asker)
{
   for (unsigned i = 0; i < ARRAY_SIZE(entry->extensions); i++) {
      enum tvk_extension needed = entry->extensions[i];
      if (needed && !(asker->enabled && asker->enabled[needed]) &&
          !(asker->possible && asker->possible[needed]))
         return false;
   }
   return asker->levels >> entry->level & 1 && entry->version <= asker->version;
}

static PFN_vkVoidFunction
find(const char *name, const struct asker *asker)
{
   const struct tvk_entrypoint *end =
      tvk_entrypoints + ARRAY_SIZE(tvk_entrypoints);
   const struct tvk_entrypoint *entry =
      bsearch(name, tvk_entrypoints, ARRAY_SIZE(tvk_entrypoints),
              sizeof(*entry), compare_name);
   if (!entry)
      return NULL;

   while (entry > tvk_entrypoints && !compare_name(name, entry - 1))
      entry--;
   for (; entry < end && !compare_name(name, entry); entry++) {
      if (is_available(entry, asker))
         return entry->function;
   }
   return NULL;
}

static PFN_vkVoidFunction
find_for_instance(const char *name, const struct tvk_instance *instance,
                  unsigned levels)
{
   return find(name, &(struct asker){levels, instance->api_version,
                                     instance->extensions,
                                     instance->physical.extensions});
}

PFN_vkVoidFunction
tvk_GetInstanceProcAddr(VkInstance handle, const char *name)
{
   const struct tvk_instance *instance = tvk_instance(handle);

   if (!strcmp(name, "vkGetInstanceProcAddr"))
      return (PFN_vkVoidFunction)tvk_GetInstanceProcAddr;
   if (!instance)
      return find(name, &(struct asker){.levels = LEVEL(GLOBAL),
                                        .version = TVK_API_VERSION});
   return find_for_instance(name, instance, ~LEVEL(GLOBAL));
}

PFN_vkVoidFunction
tvk_GetDeviceProcAddr(VkDevice handle, const char *name)
{
   const struct tvk_device *device = tvk_device(handle);
   return find(
      name, &(struct asker){.levels = LEVEL(DEVICE),
                            .version = device->physical->instance->api_version,
                            .enabled = device->extensions});
}

EXPORT VkResult
vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *pVersion)
{
   *pVersion = MIN2(*pVersion, LOADER_INTERFACE_VERSION);
   return VK_SUCCESS;
}

EXPORT PFN_vkVoidFunction
vk_icdGetInstanceProcAddr(VkInstance instance, const char *pName)
{
   return tvk_GetInstanceProcAddr(instance, pName);
}

/* The header misspells the first parameter. */
EXPORT PFN_vkVoidFunction
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char *pName)
{
   return find_for_instance(pName, tvk_instance(instance),
                            LEVEL(PHYSICAL_DEVICE));
}
