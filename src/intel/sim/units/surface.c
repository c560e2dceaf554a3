/* Texel formats and the layout of images. */
#include "intel/sim/units/surface.h"

#include <math.h>

#define MAX_IMAGE_SIZE 16384
#define MAX_LEVELS 15

enum encoding {
   ENCODING_INTEGER,
   ENCODING_FLOAT,
   ENCODING_UNORM8, /* From here on, a channel is one byte. */
   ENCODING_UINT8,
};

static const struct {
   uint8_t channels, bytes, encoding;
} formats[SIM_FORMAT_COUNT] = {
   [SIM_FORMAT_RAW] = {0, 1, ENCODING_INTEGER},
   [SIM_FORMAT_R32_UINT] = {1, 4, ENCODING_INTEGER},
   [SIM_FORMAT_R32_SINT] = {1, 4, ENCODING_INTEGER},
   [SIM_FORMAT_R32_FLOAT] = {1, 4, ENCODING_FLOAT},
   [SIM_FORMAT_RGBA32_UINT] = {4, 16, ENCODING_INTEGER},
   [SIM_FORMAT_RGBA32_SINT] = {4, 16, ENCODING_INTEGER},
   [SIM_FORMAT_RGBA32_FLOAT] = {4, 16, ENCODING_FLOAT},
   [SIM_FORMAT_RGBA8_UNORM] = {4, 4, ENCODING_UNORM8},
   [SIM_FORMAT_RGBA8_UINT] = {4, 4, ENCODING_UINT8},
};

const char *
surface_problem(const struct sim_surface *surface)
{
   if (surface->type > SIM_SURFACE_RENDER_TARGET ||
       surface->format >= SIM_FORMAT_COUNT)
      return "its type or format is unknown";
   if (surface->target >= SIM_MAX_RENDER_TARGETS)
      return "there is no such render target";
   if (surface->array && surface->type != SIM_SURFACE_1D &&
       surface->type != SIM_SURFACE_2D)
      return "only 1D and 2D images can be arrays";
   if (surface->type < SIM_SURFACE_1D || surface->type > SIM_SURFACE_3D)
      return NULL;

   if (surface->format == SIM_FORMAT_RAW)
      return "an image needs a format";
   if (!surface->width || surface->levels > MAX_LEVELS ||
       MAX2(surface->width, MAX2(surface->height, surface->depth)) >
          MAX_IMAGE_SIZE)
      return "its size is out of range";
   return NULL;
}

unsigned
surface_texel_bytes(const struct sim_surface *surface)
{
   return formats[surface->format].bytes;
}

bool
surface_is_integer(const struct sim_surface *surface)
{
   return formats[surface->format].encoding == ENCODING_INTEGER ||
          formats[surface->format].encoding == ENCODING_UINT8;
}

unsigned
surface_dimensions(const struct sim_surface *surface)
{
   switch (surface->type) {
   case SIM_SURFACE_2D: return 2;
   case SIM_SURFACE_3D: return 3;
   default: return 1;
   }
}

unsigned
surface_coordinates(const struct sim_surface *surface)
{
   return surface_dimensions(surface) + surface->array;
}

struct extent
surface_extent(const struct sim_surface *surface, unsigned level)
{
   const uint32_t sizes[] = {surface->width, surface->height, surface->depth};
   unsigned dimensions = surface_dimensions(surface);
   struct extent extent = {{surface->width, 1, 1}};

   if (surface->type == SIM_SURFACE_BUFFER)
      return extent;
   for (unsigned axis = 0; axis < dimensions; axis++)
      extent.size[axis] = MAX2(sizes[axis] >> MIN2(level, 31), 1);
   if (surface->array)
      extent.size[dimensions] = MAX2(surface->depth, 1);
   return extent;
}

size_t
sim_level_offset(const struct sim_surface *surface, unsigned level)
{
   size_t texels = 0;
   for (unsigned i = 0; i < level; i++) {
      struct extent extent = surface_extent(surface, i);
      texels += (size_t)extent.size[0] * extent.size[1] * extent.size[2];
   }
   return texels * surface_texel_bytes(surface);
}

bool
surface_locate(const struct sim_surface *surface, uint32_t level,
               const uint32_t position[3], uint64_t *address)
{
   if (surface->type == SIM_SURFACE_NULL || level >= MAX2(surface->levels, 1))
      return false;

   struct extent extent = surface_extent(surface, level);
   uint64_t index = 0;
   for (unsigned axis = surface_coordinates(surface); axis-- > 0;) {
      if (position[axis] >= extent.size[axis])
         return false;
      index = index * extent.size[axis] + position[axis];
   }
   *address = surface->address + sim_level_offset(surface, level) +
              index * surface_texel_bytes(surface);
   return true;
}

struct texel
surface_unpack(const struct sim_surface *surface, const uint8_t *bytes)
{
   uint32_t one = surface_is_integer(surface) ? 1 : float_to_bits(1);
   struct texel texel = {{0, 0, 0, one}};

   if (formats[surface->format].encoding < ENCODING_UNORM8) {
      memcpy(texel.channels, bytes, surface_texel_bytes(surface));
      return texel;
   }
   for (unsigned i = 0; i < formats[surface->format].channels; i++)
      texel.channels[i] = surface_is_integer(surface)
                             ? bytes[i]
                             : float_to_bits((float)bytes[i] / 255);
   return texel;
}

void
surface_pack(const struct sim_surface *surface, struct texel texel,
             uint8_t *bytes)
{
   if (formats[surface->format].encoding < ENCODING_UNORM8) {
      memcpy(bytes, texel.channels, surface_texel_bytes(surface));
      return;
   }
   for (unsigned i = 0; i < formats[surface->format].channels; i++) {
      float value = bits_to_float(texel.channels[i]);
      if (surface_is_integer(surface))
         bytes[i] = MIN2(texel.channels[i], 255);
      else
         bytes[i] = value > 0 ? (uint8_t)rintf(MIN2(value, 1) * 255) : 0;
   }
}
