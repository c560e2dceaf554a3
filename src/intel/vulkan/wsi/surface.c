/* Surfaces, and what a swapchain for one may be. */
#include <X11/Xlib-xcb.h>

#include "intel/vulkan/core/instance.h"
#include "intel/vulkan/wsi/wsi.h"

#define ANY_EXTENT ((VkExtent2D){UINT32_MAX, UINT32_MAX})

/* A window takes only the first two. */
static const VkSurfaceFormatKHR formats[] = {
   {VK_FORMAT_B8G8R8A8_SRGB, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
   {VK_FORMAT_B8G8R8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
   {VK_FORMAT_R8G8B8A8_SRGB, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
   {VK_FORMAT_R8G8B8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
};

/* An image is shown before vkQueuePresentKHR returns, so none ever waits for
 * its turn and these are all alike.
 */
static const VkPresentModeKHR present_modes[] = {
   VK_PRESENT_MODE_IMMEDIATE_KHR,
   VK_PRESENT_MODE_MAILBOX_KHR,
   VK_PRESENT_MODE_FIFO_KHR,
};

static VkResult
create_surface(VkInstance instance, const VkAllocationCallbacks *callbacks,
               struct tvk_window window, VkSurfaceKHR *handle)
{
   struct tvk_surface *surface = tvk_object_create(
      NULL, callbacks ? callbacks : &tvk_instance(instance)->callbacks,
      sizeof(*surface));
   if (!surface)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   surface->window = window;
   *handle = tvk_surface_handle(surface);
   return VK_SUCCESS;
}

VkResult
tvk_CreateXcbSurfaceKHR(VkInstance instance,
                        const VkXcbSurfaceCreateInfoKHR *info,
                        const VkAllocationCallbacks *callbacks,
                        VkSurfaceKHR *handle)
{
   struct tvk_window window = {info->connection, info->window};
   return create_surface(instance, callbacks, window, handle);
}

VkResult
tvk_CreateXlibSurfaceKHR(VkInstance instance,
                         const VkXlibSurfaceCreateInfoKHR *info,
                         const VkAllocationCallbacks *callbacks,
                         VkSurfaceKHR *handle)
{
   struct tvk_window window = {XGetXCBConnection(info->dpy), info->window};
   return create_surface(instance, callbacks, window, handle);
}

VkResult
tvk_CreateHeadlessSurfaceEXT(VkInstance instance,
                             UNUSED const VkHeadlessSurfaceCreateInfoEXT *info,
                             const VkAllocationCallbacks *callbacks,
                             VkSurfaceKHR *handle)
{
   return create_surface(instance, callbacks, (struct tvk_window){0}, handle);
}

void
tvk_DestroySurfaceKHR(VkInstance instance, VkSurfaceKHR handle,
                      const VkAllocationCallbacks *callbacks)
{
   tvk_free(NULL, callbacks ? callbacks : &tvk_instance(instance)->callbacks,
            tvk_surface(handle));
}

VkBool32
tvk_GetPhysicalDeviceXcbPresentationSupportKHR(UNUSED VkPhysicalDevice physical,
                                               UNUSED uint32_t queue_family,
                                               xcb_connection_t *connection,
                                               xcb_visualid_t visual)
{
   return tvk_x11_takes_visual(connection, visual);
}

VkBool32
tvk_GetPhysicalDeviceXlibPresentationSupportKHR(
   UNUSED VkPhysicalDevice physical, UNUSED uint32_t queue_family,
   Display *display, VisualID visual)
{
   return tvk_x11_takes_visual(XGetXCBConnection(display), visual);
}

VkResult
tvk_GetPhysicalDeviceSurfaceSupportKHR(UNUSED VkPhysicalDevice physical,
                                       UNUSED uint32_t queue_family,
                                       VkSurfaceKHR surface,
                                       VkBool32 *supported)
{
   /* For a window system that only another driver offers, the loader passes a
    * VkIcdSurfaceBase of its own.
    */
   *supported = valid_loader_magic_value(surface);
   if (!*supported)
      return VK_SUCCESS;

   struct tvk_window window = tvk_surface(surface)->window;
   return window.connection ? tvk_x11_takes_window(window, supported)
                            : VK_SUCCESS;
}

VkResult
tvk_GetPhysicalDeviceSurfaceCapabilitiesKHR(
   VkPhysicalDevice physical, VkSurfaceKHR surface,
   VkSurfaceCapabilitiesKHR *capabilities)
{
   struct tvk_window window = tvk_surface(surface)->window;
   struct tvk_window_shape shape = {ANY_EXTENT, .depth = 24};
   if (window.connection && tvk_x11_shape(window, &shape) != VK_SUCCESS)
      return VK_ERROR_SURFACE_LOST_KHR;

   uint32_t most =
      tvk_physical_device(physical)->properties.core.limits.maxImageDimension2D;

   *capabilities = (VkSurfaceCapabilitiesKHR){
      .minImageCount = 2,
      .currentExtent = shape.size,
      .minImageExtent = window.connection ? shape.size : (VkExtent2D){1, 1},
      .maxImageExtent =
         window.connection ? shape.size : (VkExtent2D){most, most},
      .maxImageArrayLayers = 1,
      .supportedTransforms = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
      .currentTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
      .supportedCompositeAlpha =
         VK_COMPOSITE_ALPHA_INHERIT_BIT_KHR |
         (shape.depth == 32 ? VK_COMPOSITE_ALPHA_PRE_MULTIPLIED_BIT_KHR
                            : VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR),
      .supportedUsageFlags =
         VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
         VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT |
         VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
         VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT,
   };
   return VK_SUCCESS;
}

VkResult
tvk_GetPhysicalDeviceSurfaceCapabilities2KHR(
   VkPhysicalDevice physical, const VkPhysicalDeviceSurfaceInfo2KHR *info,
   VkSurfaceCapabilities2KHR *capabilities)
{
   return tvk_GetPhysicalDeviceSurfaceCapabilitiesKHR(
      physical, info->surface, &capabilities->surfaceCapabilities);
}

static uint32_t
format_count(VkSurfaceKHR surface)
{
   return tvk_surface(surface)->window.connection ? 2 : ARRAY_SIZE(formats);
}

VkResult
tvk_GetPhysicalDeviceSurfaceFormatsKHR(UNUSED VkPhysicalDevice physical,
                                       VkSurfaceKHR surface, uint32_t *count,
                                       VkSurfaceFormatKHR *list)
{
   VkResult result = tvk_enumerate(count, list, format_count(surface));
   for (uint32_t i = 0; list && i < *count; i++)
      list[i] = formats[i];
   return result;
}

VkResult
tvk_GetPhysicalDeviceSurfaceFormats2KHR(
   UNUSED VkPhysicalDevice physical,
   const VkPhysicalDeviceSurfaceInfo2KHR *info, uint32_t *count,
   VkSurfaceFormat2KHR *list)
{
   VkResult result = tvk_enumerate(count, list, format_count(info->surface));
   for (uint32_t i = 0; list && i < *count; i++)
      list[i].surfaceFormat = formats[i];
   return result;
}

VkResult
tvk_GetPhysicalDeviceSurfacePresentModesKHR(UNUSED VkPhysicalDevice physical,
                                            UNUSED VkSurfaceKHR surface,
                                            uint32_t *count,
                                            VkPresentModeKHR *list)
{
   VkResult result = tvk_enumerate(count, list, ARRAY_SIZE(present_modes));
   for (uint32_t i = 0; list && i < *count; i++)
      list[i] = present_modes[i];
   return result;
}

VkResult
tvk_GetPhysicalDevicePresentRectanglesKHR(VkPhysicalDevice physical,
                                          VkSurfaceKHR surface, uint32_t *count,
                                          VkRect2D *list)
{
   VkSurfaceCapabilitiesKHR capabilities = {0};
   bool exists = tvk_GetPhysicalDeviceSurfaceCapabilitiesKHR(
                    physical, surface, &capabilities) == VK_SUCCESS;

   VkResult result = tvk_enumerate(count, list, exists);
   if (list && *count)
      *list = (VkRect2D){.extent = capabilities.maxImageExtent};
   return result;
}

VkResult
tvk_GetDeviceGroupPresentCapabilitiesKHR(
   UNUSED VkDevice device, VkDeviceGroupPresentCapabilitiesKHR *capabilities)
{
   memset(capabilities->presentMask, 0, sizeof(capabilities->presentMask));
   capabilities->presentMask[0] = 1;
   capabilities->modes = VK_DEVICE_GROUP_PRESENT_MODE_LOCAL_BIT_KHR;
   return VK_SUCCESS;
}

VkResult
tvk_GetDeviceGroupSurfacePresentModesKHR(
   UNUSED VkDevice device, UNUSED VkSurfaceKHR surface,
   VkDeviceGroupPresentModeFlagsKHR *modes)
{
   *modes = VK_DEVICE_GROUP_PRESENT_MODE_LOCAL_BIT_KHR;
   return VK_SUCCESS;
}
