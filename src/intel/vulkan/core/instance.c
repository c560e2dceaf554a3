/* Instances, and the lists that an application reads before it has a device. */
#include "intel/vulkan/core/instance.h"

#include <stdio.h>

static void
find_instance_extensions(bool available[TVK_EXTENSION_COUNT])
{
   for (unsigned i = 0; i < TVK_EXTENSION_COUNT; i++)
      available[i] = tvk_extensions[i].of_instance;
}

const char *
tvk_enable_extensions(bool *enabled, const bool *available,
                      const char *const *names, uint32_t count)
{
   for (uint32_t n = 0; n < count; n++) {
      unsigned i = 0;
      while (i < TVK_EXTENSION_COUNT &&
             !(available[i] && !strcmp(tvk_extensions[i].name, names[n])))
         i++;
      if (i == TVK_EXTENSION_COUNT)
         return names[n];
      enabled[i] = true;
   }
   return NULL;
}

VkResult
tvk_list_extensions(const bool *available, const char *layer, uint32_t *count,
                    VkExtensionProperties *list)
{
   if (layer)
      return VK_ERROR_LAYER_NOT_PRESENT;

   uint32_t found = 0;
   for (unsigned i = 0; i < TVK_EXTENSION_COUNT; i++) {
      if (available[i] && list && found < *count) {
         list[found].specVersion = tvk_extensions[i].version;
         snprintf(list[found].extensionName, VK_MAX_EXTENSION_NAME_SIZE, "%s",
                  tvk_extensions[i].name);
      }
      found += available[i];
   }
   return tvk_enumerate(count, list, found);
}

VkResult
tvk_EnumerateInstanceExtensionProperties(const char *layer, uint32_t *count,
                                         VkExtensionProperties *list)
{
   bool available[TVK_EXTENSION_COUNT];
   find_instance_extensions(available);
   return tvk_list_extensions(available, layer, count, list);
}

VkResult
tvk_EnumerateInstanceLayerProperties(uint32_t *count, VkLayerProperties *list)
{
   return tvk_enumerate(count, list, 0);
}

VkResult
tvk_EnumerateInstanceVersion(uint32_t *version)
{
   *version = TVK_API_VERSION;
   return VK_SUCCESS;
}

VkResult
tvk_CreateInstance(const VkInstanceCreateInfo *info,
                   const VkAllocationCallbacks *callbacks, VkInstance *handle)
{
   if (!callbacks)
      callbacks = &tvk_default_callbacks;

   struct tvk_instance *instance = tvk_alloc(
      NULL, callbacks, sizeof(*instance), VK_SYSTEM_ALLOCATION_SCOPE_INSTANCE);
   if (!instance)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   bool available[TVK_EXTENSION_COUNT];
   find_instance_extensions(available);
   if (tvk_enable_extensions(instance->extensions, available,
                             info->ppEnabledExtensionNames,
                             info->enabledExtensionCount)) {
      tvk_free(NULL, callbacks, instance);
      return VK_ERROR_EXTENSION_NOT_PRESENT;
   }

   const VkApplicationInfo *application = info->pApplicationInfo;
   set_loader_magic_value(instance);
   instance->callbacks = *callbacks;
   instance->api_version =
      MAX2(application ? application->apiVersion : 0, VK_API_VERSION_1_0);
   pthread_mutex_init(&instance->messenger_lock, NULL);

   VkResult result = tvk_physical_device_init(&instance->physical, instance);
   if (result == VK_ERROR_OUT_OF_HOST_MEMORY) {
      tvk_DestroyInstance(tvk_instance_handle(instance), callbacks);
      return result;
   }
   instance->has_gpu = result == VK_SUCCESS;
   *handle = tvk_instance_handle(instance);
   return VK_SUCCESS;
}

void
tvk_DestroyInstance(VkInstance handle,
                    UNUSED const VkAllocationCallbacks *callbacks)
{
   struct tvk_instance *instance = tvk_instance(handle);
   if (!instance)
      return;

   pthread_mutex_destroy(&instance->messenger_lock);
   tvk_free(NULL, &instance->callbacks, instance);
}

VkResult
tvk_EnumeratePhysicalDevices(VkInstance handle, uint32_t *count,
                             VkPhysicalDevice *list)
{
   struct tvk_instance *instance = tvk_instance(handle);
   VkResult result = tvk_enumerate(count, list, instance->has_gpu);

   if (list && *count)
      *list = tvk_physical_device_handle(&instance->physical);
   return result;
}

VkResult
tvk_EnumeratePhysicalDeviceGroups(VkInstance handle, uint32_t *count,
                                  VkPhysicalDeviceGroupProperties *list)
{
   struct tvk_instance *instance = tvk_instance(handle);
   VkResult result = tvk_enumerate(count, list, instance->has_gpu);

   if (list && *count) {
      *list = (VkPhysicalDeviceGroupProperties){
         .sType = list->sType,
         .pNext = list->pNext,
         .physicalDeviceCount = 1,
         .physicalDevices = {tvk_physical_device_handle(&instance->physical)},
      };
   }
   return result;
}
