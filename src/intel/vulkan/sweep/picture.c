/* Turns a layer of an image that differs into colours for the eye. */
#include <math.h>

#include "intel/vulkan/sweep/sweep_private.h"

#define DISPLAY_GAMMA 2.2

struct painter {
   const struct isl_format_info *format;
   double black, white;
};

static bool
is_grey(const struct isl_format_info *format)
{
   return format->channels[1].type == ISL_ABSENT;
}

static void
read_colour(const struct isl_format_info *format, const uint8_t *texel,
            double rgb[3])
{
   union isl_color color = isl_unpack(format, texel);

   for (unsigned i = 0; i < 3; i++) {
      unsigned c = is_grey(format) ? 0 : i;
      rgb[i] = format->type == ISL_UINT   ? (double)color.u[c]
               : format->type == ISL_SINT ? (double)color.i[c]
                                          : (double)color.f[c];
   }
}

/* Integers, depths and the like are stretched over the reference's range. */
static struct painter
choose_range(const struct isl_format_info *format, const uint8_t *texels,
             size_t count)
{
   struct painter p = {format, INFINITY, -INFINITY};

   for (size_t i = 0; i < count && (is_grey(format) || isl_is_integer(format));
        i++) {
      double rgb[3];
      read_colour(format, texels + i * format->bytes, rgb);
      for (unsigned c = 0; c < 3; c++) {
         p.black = isfinite(rgb[c]) ? fmin(p.black, rgb[c]) : p.black;
         p.white = isfinite(rgb[c]) ? fmax(p.white, rgb[c]) : p.white;
      }
   }
   return p.black < p.white ? p : (struct painter){format, 0, 1};
}

static void
paint(const struct painter *p, const uint8_t *texel, uint8_t out[3])
{
   double rgb[3];

   read_colour(p->format, texel, rgb);
   for (unsigned c = 0; c < 3; c++) {
      double level =
         fmin(fmax((rgb[c] - p->black) / (p->white - p->black), 0), 1);
      if (p->format->type == ISL_SRGB)
         level = pow(level, 1 / DISPLAY_GAMMA);
      out[c] = (uint8_t)lround(UINT8_MAX * level);
   }
}

/* It shows the layer and the sample that have that byte. */
void
sweep_draw_picture(struct tvk_sweep *sweep, const struct sweep_output *output,
                   uint64_t offset)
{
   const struct sweep_region *r = &output->region;
   size_t count = (size_t)r->width * r->height, bytes = r->format->bytes;
   uint64_t start = offset - offset % (count * bytes);
   const uint8_t *expected = output->expected + start;
   const uint8_t *found = output->found + start;
   struct painter painter = choose_range(r->format, expected, count);
   struct sweep_pixel *pixels =
      arena_alloc(&sweep->memory, struct sweep_pixel, count);

   for (size_t i = 0; i < count; i++) {
      paint(&painter, expected + i * bytes, pixels[i].expected);
      paint(&painter, found + i * bytes, pixels[i].found);
      pixels[i].differs =
         memcmp(expected + i * bytes, found + i * bytes, bytes);
   }
   sweep_save_picture(sweep, pixels, count * sizeof(*pixels));
   sweep->result->picture_width = r->width;
   sweep->result->picture_height = r->height;
}
