/* Messages to the application: VK_EXT_debug_utils and VK_EXT_debug_report. */
#include <stdarg.h>
#include <stdio.h>

#include "intel/compiler/gen_compile.h"
#include "intel/vulkan/core/instance.h"

#define MESSAGE_BYTES 1024
#define SENDER "Tarn"

/* One of the two has a callback; the other is zero, and so wants nothing. */
struct tvk_messenger {
   struct tvk_messenger *next;
   VkDebugUtilsMessengerCreateInfoEXT utils;
   VkDebugReportCallbackCreateInfoEXT report;
};

/* Returns NULL when out of memory. */
static struct tvk_messenger *
add_messenger(struct tvk_instance *instance,
              const VkAllocationCallbacks *callbacks,
              struct tvk_messenger wanted)
{
   struct tvk_messenger *messenger =
      tvk_alloc(NULL, callbacks ? callbacks : &instance->callbacks,
                sizeof(*messenger), VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
   if (!messenger)
      return NULL;

   pthread_mutex_lock(&instance->messenger_lock);
   *messenger = wanted;
   messenger->next = instance->messengers;
   instance->messengers = messenger;
   pthread_mutex_unlock(&instance->messenger_lock);
   return messenger;
}

static void
remove_messenger(struct tvk_instance *instance,
                 const VkAllocationCallbacks *callbacks,
                 struct tvk_messenger *messenger)
{
   if (!messenger)
      return;

   pthread_mutex_lock(&instance->messenger_lock);
   struct tvk_messenger **link = &instance->messengers;
   while (*link != messenger)
      link = &(*link)->next;
   *link = messenger->next;
   pthread_mutex_unlock(&instance->messenger_lock);
   tvk_free(NULL, callbacks ? callbacks : &instance->callbacks, messenger);
}

VkResult
tvk_CreateDebugUtilsMessengerEXT(VkInstance instance,
                                 const VkDebugUtilsMessengerCreateInfoEXT *info,
                                 const VkAllocationCallbacks *callbacks,
                                 VkDebugUtilsMessengerEXT *handle)
{
   *handle = (VkDebugUtilsMessengerEXT)add_messenger(
      tvk_instance(instance), callbacks,
      (struct tvk_messenger){.utils = *info});
   return *handle ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

VkResult
tvk_CreateDebugReportCallbackEXT(VkInstance instance,
                                 const VkDebugReportCallbackCreateInfoEXT *info,
                                 const VkAllocationCallbacks *callbacks,
                                 VkDebugReportCallbackEXT *handle)
{
   *handle = (VkDebugReportCallbackEXT)add_messenger(
      tvk_instance(instance), callbacks,
      (struct tvk_messenger){.report = *info});
   return *handle ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

void
tvk_DestroyDebugUtilsMessengerEXT(VkInstance instance,
                                  VkDebugUtilsMessengerEXT handle,
                                  const VkAllocationCallbacks *callbacks)
{
   remove_messenger(tvk_instance(instance), callbacks, (void *)handle);
}

void
tvk_DestroyDebugReportCallbackEXT(VkInstance instance,
                                  VkDebugReportCallbackEXT handle,
                                  const VkAllocationCallbacks *callbacks)
{
   remove_messenger(tvk_instance(instance), callbacks, (void *)handle);
}

void
tvk_SubmitDebugUtilsMessageEXT(VkInstance handle,
                               VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                               VkDebugUtilsMessageTypeFlagsEXT types,
                               const VkDebugUtilsMessengerCallbackDataEXT *data)
{
   struct tvk_instance *instance = tvk_instance(handle);

   pthread_mutex_lock(&instance->messenger_lock);
   for (struct tvk_messenger *m = instance->messengers; m; m = m->next) {
      if (m->utils.messageSeverity & severity && m->utils.messageType & types)
         m->utils.pfnUserCallback(severity, types, data, m->utils.pUserData);
   }
   pthread_mutex_unlock(&instance->messenger_lock);
}

void
tvk_DebugReportMessageEXT(VkInstance handle, VkDebugReportFlagsEXT flags,
                          VkDebugReportObjectTypeEXT type, uint64_t object,
                          size_t location, int32_t code, const char *sender,
                          const char *message)
{
   struct tvk_instance *instance = tvk_instance(handle);

   pthread_mutex_lock(&instance->messenger_lock);
   for (struct tvk_messenger *m = instance->messengers; m; m = m->next) {
      if (m->report.flags & flags)
         m->report.pfnCallback(flags, type, object, location, code, sender,
                               message, m->report.pUserData);
   }
   pthread_mutex_unlock(&instance->messenger_lock);
}

static VkDebugReportFlagsEXT
report_flags(VkDebugUtilsMessageSeverityFlagBitsEXT severity)
{
   return severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT
             ? VK_DEBUG_REPORT_ERROR_BIT_EXT
          : severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT
             ? VK_DEBUG_REPORT_WARNING_BIT_EXT
             : VK_DEBUG_REPORT_INFORMATION_BIT_EXT;
}

void
tvk_tell(struct tvk_device *device,
         VkDebugUtilsMessageSeverityFlagBitsEXT severity,
         VkDebugUtilsMessageTypeFlagsEXT type, const char *name, int32_t number,
         const char *message)
{
   VkInstance instance = tvk_instance_handle(device->physical->instance);
   const VkDebugUtilsObjectNameInfoEXT object = {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
      .objectType = VK_OBJECT_TYPE_DEVICE,
      .objectHandle = (uintptr_t)device,
      .pObjectName = device->object.name,
   };
   const VkDebugUtilsMessengerCallbackDataEXT data = {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CALLBACK_DATA_EXT,
      .pMessageIdName = name,
      .messageIdNumber = number,
      .pMessage = message,
      .objectCount = 1,
      .pObjects = &object,
   };
   tvk_SubmitDebugUtilsMessageEXT(instance, severity, type, &data);
   tvk_DebugReportMessageEXT(instance, report_flags(severity),
                             VK_DEBUG_REPORT_OBJECT_TYPE_DEVICE_EXT,
                             object.objectHandle, 0, number, SENDER, message);
}

VkResult
tvk_error(struct tvk_device *device, VkResult result, const char *format, ...)
{
   char message[MESSAGE_BYTES];
   va_list arguments;

   va_start(arguments, format);
   vsnprintf(message, sizeof(message), format, arguments);
   va_end(arguments);

   tvk_tell(device, VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
            VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT, SENDER, result,
            message);
   if (device->debug & GEN_DEBUG_PRINT_ERRORS)
      fprintf(stderr, "tarn: %s\n", message);
   return result;
}

/* Tags and these labels are for layers and debuggers. */

VkResult
tvk_SetDebugUtilsObjectTagEXT(UNUSED VkDevice device,
                              UNUSED const VkDebugUtilsObjectTagInfoEXT *info)
{
   return VK_SUCCESS;
}

void
tvk_QueueBeginDebugUtilsLabelEXT(UNUSED VkQueue queue,
                                 UNUSED const VkDebugUtilsLabelEXT *label)
{
}

void
tvk_QueueInsertDebugUtilsLabelEXT(UNUSED VkQueue queue,
                                  UNUSED const VkDebugUtilsLabelEXT *label)
{
}

void
tvk_QueueEndDebugUtilsLabelEXT(UNUSED VkQueue queue)
{
}

void
tvk_CmdInsertDebugUtilsLabelEXT(UNUSED VkCommandBuffer cmd,
                                UNUSED const VkDebugUtilsLabelEXT *label)
{
}
