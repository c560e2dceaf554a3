/* A fast clear marks blocks of a multisample control surface as holding the
 * clear colour. No control surface is kept here, so the samples get the colour.
 * Drivers do this to new images even when they are told not to clear fast.
 */
#include "intel/genxml/gen_surface.h"
#include "intel/sim/raster/pixel.h"
#include "intel/sim/units/surface.h"

#define BLOCK_HEIGHT 2

static union isl_color
read_clear_color(struct streamer *s, const struct surface *surface)
{
   struct gen_surface_state state =
      gen_unpack_surface_state(streamer_ver(s), surface->state);
   const void *value = state.clear_color;
   union isl_color color;

   if (state.clear_in_memory)
      value = streamer_memory(s, state.clear_address, sizeof(color),
                              "the clear colour");
   memcpy(&color, value, sizeof(color));
   return color;
}

void
pixel_stage_clear_fast(const struct pixel_stage *stage, struct streamer *s,
                       const struct setup *setup)
{
   /* The block that a drawn pixel stands for, by the number of samples. */
   static const uint8_t block_widths[] = {0, 8, 8, 2, 1};
   const struct blender *blender = &stage->blender;
   uint32_t width = block_widths[blender->log2_samples];
   struct color_target target;
   struct surface surface;
   struct error error;

   if (!color_target_init(&target, streamer_sim(s), blender, 0, 0, &error))
      streamer_forward(s, &error);
   refuse_if(s,
             surface_from_table(streamer_sim(s), blender->binding_table, 0,
                                true, &surface) ||
                !surface.control || !width,
             "a fast clear without a multisample control surface");

   const struct attachment *image = &target.image;
   uint8_t texel[sizeof(union isl_color)];
   isl_pack(image->format, read_clear_color(s, &surface), 0xf, texel);

   vec_foreach(&setup->shapes, shape) {
      const struct pixel_box *box = &shape->outline.box;
      uint32_t right = MIN2(box->high[0] * width, image->level.width);
      uint32_t bottom =
         MIN2((uint32_t)box->high[1] * BLOCK_HEIGHT, image->level.height);
      struct location at = {.layer = shape->primitive.layer};

      for (at.sample = 0; at.sample < stage->pattern.count; at.sample++) {
         for (at.y = box->low[1] * BLOCK_HEIGHT; at.y < bottom; at.y++) {
            for (at.x = box->low[0] * width; at.x < right; at.x++) {
               uint8_t *stored = attachment_texel(image, at);
               memcpy(stored, texel, image->format->bytes);
               attachment_note_write(image, CACHE_RENDER, stored);
            }
         }
      }
   }
}
