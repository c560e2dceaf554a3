/* All that is said to an X server, in the core protocol. Requests are checked,
 * so that their errors never reach the application's event queue.
 */
#include <stdlib.h>

#include "intel/vulkan/wsi/wsi.h"

static bool
is_bgra(const xcb_visualtype_t *visual, uint8_t depth)
{
   return (depth == 24 || depth == 32) && visual->red_mask == 0xff0000 &&
          visual->green_mask == 0xff00 && visual->blue_mask == 0xff;
}

bool
tvk_x11_takes_visual(xcb_connection_t *connection, xcb_visualid_t visual)
{
   const xcb_setup_t *setup = xcb_get_setup(connection);
   if (!setup || setup->image_byte_order != XCB_IMAGE_ORDER_LSB_FIRST)
      return false;

   for (xcb_screen_iterator_t s = xcb_setup_roots_iterator(setup); s.rem;
        xcb_screen_next(&s)) {
      for (xcb_depth_iterator_t d = xcb_screen_allowed_depths_iterator(s.data);
           d.rem; xcb_depth_next(&d)) {
         const xcb_visualtype_t *visuals = xcb_depth_visuals(d.data);
         for (unsigned i = 0; i < d.data->visuals_len; i++) {
            if (visuals[i].visual_id == visual)
               return is_bgra(&visuals[i], d.data->depth);
         }
      }
   }
   return false;
}

VkResult
tvk_x11_takes_window(struct tvk_window window, VkBool32 *takes)
{
   xcb_connection_t *c = window.connection;
   xcb_get_window_attributes_reply_t *reply = xcb_get_window_attributes_reply(
      c, xcb_get_window_attributes(c, window.id), NULL);
   if (!reply)
      return VK_ERROR_SURFACE_LOST_KHR;

   *takes = tvk_x11_takes_visual(c, reply->visual);
   free(reply);
   return VK_SUCCESS;
}

VkResult
tvk_x11_shape(struct tvk_window window, struct tvk_window_shape *shape)
{
   xcb_connection_t *c = window.connection;
   xcb_get_geometry_reply_t *reply =
      xcb_get_geometry_reply(c, xcb_get_geometry(c, window.id), NULL);
   if (!reply)
      return VK_ERROR_SURFACE_LOST_KHR;

   *shape =
      (struct tvk_window_shape){{reply->width, reply->height}, reply->depth};
   free(reply);
   return VK_SUCCESS;
}

uint32_t
tvk_x11_most_rows(struct tvk_window window, uint32_t width)
{
   /* Lengths are in words, as pixels are. A long request has one more. */
   uint32_t most = xcb_get_maximum_request_length(window.connection);
   uint32_t header = sizeof(xcb_put_image_request_t) / sizeof(uint32_t) + 1;
   return most > header ? (most - header) / width : 0;
}

static void
ignore_error(xcb_connection_t *connection, xcb_void_cookie_t request)
{
   xcb_discard_reply(connection, request.sequence);
}

void
tvk_x11_put_rows(struct tvk_window window, struct tvk_window_shape shape,
                 uint32_t y, uint32_t rows, const void *pixels)
{
   xcb_connection_t *c = window.connection;
   xcb_gcontext_t context = xcb_generate_id(c);
   uint32_t width = shape.size.width;

   ignore_error(c, xcb_create_gc_checked(c, context, window.id, 0, NULL));
   ignore_error(
      c, xcb_put_image_checked(c, XCB_IMAGE_FORMAT_Z_PIXMAP, window.id, context,
                               width, rows, 0, y, 0, shape.depth,
                               width * rows * TVK_PRESENT_PIXEL_BYTES, pixels));
   ignore_error(c, xcb_free_gc_checked(c, context));
}
