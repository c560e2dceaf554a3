#include "intel/vulkan/tests/fixture.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static void *
count_alloc(void *data, size_t size, UNUSED size_t alignment,
            UNUSED VkSystemAllocationScope scope)
{
   struct fixture *f = data;
   void *memory = f->blocks_allowed-- > 0 ? malloc(size) : NULL;

   f->live_blocks += memory != NULL;
   return memory;
}

static void *
count_realloc(void *data, void *memory, size_t size, size_t alignment,
              VkSystemAllocationScope scope)
{
   return memory ? realloc(memory, size)
                 : count_alloc(data, size, alignment, scope);
}

static void
count_free(void *data, void *memory)
{
   struct fixture *f = data;
   f->live_blocks -= memory != NULL;
   free(memory);
}

static VkBool32
keep_message(UNUSED VkDebugUtilsMessageSeverityFlagBitsEXT severity,
             UNUSED VkDebugUtilsMessageTypeFlagsEXT types,
             const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
   struct fixture *f = user;
   if (data->pMessageIdName && !strcmp(data->pMessageIdName, "Tarn"))
      snprintf(f->message, sizeof(f->message), "%s", data->pMessage);
   return false;
}

void
fixture_open_instance(struct fixture *f, uint32_t api_version)
{
   *f = (struct fixture){
      .callbacks = {f, count_alloc, count_realloc, count_free, NULL, NULL},
      .blocks_allowed = LONG_MAX,
   };

   static const char *const extensions[] = {
      "VK_EXT_debug_utils", "VK_KHR_surface", "VK_KHR_xcb_surface",
      "VK_EXT_headless_surface"};
   VkInstanceCreateInfo info = {
      TYPE(INSTANCE_CREATE_INFO),
      .pApplicationInfo = &(VkApplicationInfo){TYPE(APPLICATION_INFO),
                                               .apiVersion = api_version},
      .enabledExtensionCount = ARRAY_SIZE(extensions),
      .ppEnabledExtensionNames = extensions,
   };
   VkDebugUtilsMessengerCreateInfoEXT messenger = {
      TYPE(DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT),
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT,
      .pfnUserCallback = keep_message,
      .pUserData = f,
   };
   assert_vk(vkCreateInstance(&info, NULL, &f->instance));
   assert_vk(FUNCTION(f, vkCreateDebugUtilsMessengerEXT)(
      f->instance, &messenger, NULL, &f->messenger));
   vkEnumeratePhysicalDevices(f->instance, &(uint32_t){1}, &f->gpu);
}

void
fixture_close_instance(struct fixture *f)
{
   PFN_vkDestroyDebugUtilsMessengerEXT destroy =
      FUNCTION(f, vkDestroyDebugUtilsMessengerEXT);
   destroy(f->instance, f->messenger, NULL);
   vkDestroyInstance(f->instance, NULL);
}

VkResult
fixture_open_device(struct fixture *f, const void *features,
                    const char *extension)
{
   VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO),
                                    .queueCount = 1,
                                    .pQueuePriorities = &(float){1}};
   VkDeviceCreateInfo info = {
      TYPE(DEVICE_CREATE_INFO),
      .pNext = features,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .enabledExtensionCount = extension != NULL,
      .ppEnabledExtensionNames = &extension,
   };

   VkResult result = vkCreateDevice(f->gpu, &info, &f->callbacks, &f->device);
   if (result == VK_SUCCESS)
      vkGetDeviceQueue(f->device, 0, 0, &f->queue);
   else
      f->device = NULL;
   return result;
}

void
fixture_close_device(struct fixture *f)
{
   vkDestroyDevice(f->device, &f->callbacks);
   f->device = NULL;
   assert_int_equal(f->live_blocks, 0);
}

int
fixture_create(void **state)
{
   struct fixture *f = *state = malloc(sizeof(*f));
   VkPhysicalDeviceVulkan13Features v13 = {
      TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
      .privateData = true,
      .synchronization2 = true,
   };
   VkPhysicalDeviceVulkan12Features v12 = {
      TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
      .pNext = &v13,
      .timelineSemaphore = true,
      .bufferDeviceAddress = true,
      .bufferDeviceAddressCaptureReplay = true,
   };

   fixture_open_instance(f, VK_API_VERSION_1_3);
   return fixture_open_device(f, &v12, NULL);
}

int
fixture_destroy(void **state)
{
   fixture_close_device(*state);
   fixture_close_instance(*state);
   free(*state);
   return 0;
}

struct mapped_buffer
fixture_create_buffer(const struct fixture *f, uint64_t size)
{
   VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), .size = size,
                              .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                       VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                       VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                                       VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
   VkMemoryRequirements needs;
   struct mapped_buffer b;

   assert_vk(vkCreateBuffer(f->device, &info, NULL, &b.buffer));
   vkGetBufferMemoryRequirements(f->device, b.buffer, &needs);
   VkMemoryAllocateInfo memory = {TYPE(MEMORY_ALLOCATE_INFO),
                                  .allocationSize = needs.size};
   assert_vk(vkAllocateMemory(f->device, &memory, NULL, &b.memory));
   assert_vk(vkBindBufferMemory(f->device, b.buffer, b.memory, 0));
   assert_vk(vkMapMemory(f->device, b.memory, 0, size, 0, (void **)&b.words));
   return b;
}

void
fixture_destroy_buffer(const struct fixture *f, struct mapped_buffer buffer)
{
   vkDestroyBuffer(f->device, buffer.buffer, NULL);
   vkFreeMemory(f->device, buffer.memory, NULL);
}
