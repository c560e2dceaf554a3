/* Surfaces: an X window, or nothing at all. */
#pragma once

#include "intel/vulkan/core/device.h"

TVK_HANDLE(surface, VkSurfaceKHR)
TVK_HANDLE(swapchain, VkSwapchainKHR)

#define TVK_PRESENT_PIXEL_BYTES 4

struct tvk_window {
   xcb_connection_t *connection; /* NULL if the surface is headless. */
   xcb_window_t id;
};

struct tvk_surface {
   struct tvk_object object;
   struct tvk_window window;
};

/* What VkBindImageMemorySwapchainInfoKHR binds, at offset 0. */
VkDeviceMemory tvk_swapchain_memory(VkSwapchainKHR swapchain, uint32_t index);

/* ---- X11 ---- */

struct tvk_window_shape {
   VkExtent2D size;
   uint8_t depth; /* 32 if the window has alpha. */
};

/* Whether pixels of that visual are bytes of blue, green, red and one more. */
bool tvk_x11_takes_visual(xcb_connection_t *connection, xcb_visualid_t visual);

/* These wait for the server, and return VK_ERROR_SURFACE_LOST_KHR if it or the
 * window is gone.
 */
VkResult tvk_x11_takes_window(struct tvk_window window, VkBool32 *takes);
VkResult tvk_x11_shape(struct tvk_window window,
                       struct tvk_window_shape *shape);

/* Sends whole rows, starting at row `y`. */
void tvk_x11_put_rows(struct tvk_window window, struct tvk_window_shape shape,
                      uint32_t y, uint32_t rows, const void *pixels);

/* The most rows of that width that one call takes. It may be 0. */
uint32_t tvk_x11_most_rows(struct tvk_window window, uint32_t width);
