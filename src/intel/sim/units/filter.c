/* Texture filtering, as Vulkan defines it and in full float precision. */
#include "intel/sim/units/filter.h"

#include <math.h>

/* Keeps conversions to integers defined, also for NaN. */
#define COORDINATE_LIMIT 0x1p30f

/* The two texels that an axis lies between, and the weight of the second. */
struct neighbours {
   uint32_t index[2];
   float weight;
};

static float
clamp(float value, float low, float high)
{
   return value > low ? MIN2(value, high) : low;
}

struct texel
filter_fetch(const struct lookup *lookup, uint32_t level,
             const uint32_t position[3])
{
   const struct sim_surface *surface = lookup->surface;
   uint64_t address;

   if (!surface_locate(surface, level, position, &address))
      return (struct texel){{0}};
   return surface_unpack(surface, message_memory(lookup->message, address,
                                                 surface_texel_bytes(surface)));
}

static uint32_t
wrap(int64_t index, int64_t size, enum sim_wrap mode)
{
   if (mode == SIM_WRAP_CLAMP)
      return index < 0 ? 0 : MIN2(index, size - 1);
   return (index % size + size) % size;
}

static void
find_neighbours(const struct lookup *lookup, unsigned level, bool linear,
                struct neighbours axes[3])
{
   struct extent extent = surface_extent(lookup->surface, level);
   unsigned dimensions = surface_dimensions(lookup->surface);

   for (unsigned a = 0; a < 3; a++) {
      float size = (float)extent.size[a];
      if (a >= dimensions) {
         uint32_t layer =
            (uint32_t)clamp(rintf(lookup->coordinates[a]), 0, size - 1);
         axes[a] = (struct neighbours){{layer, layer}, 0};
         continue;
      }

      float place = clamp(lookup->coordinates[a] * size - (linear ? 0.5f : 0),
                          -COORDINATE_LIMIT, COORDINATE_LIMIT);
      int64_t first = (int64_t)floorf(place) + lookup->offsets[a];
      for (unsigned i = 0; i < 2; i++) {
         axes[a].index[i] =
            wrap(first + i, extent.size[a], lookup->sampler->wrap[a]);
      }
      axes[a].weight = linear ? place - floorf(place) : 0;
   }
}

static bool
passes(enum sim_compare compare, float reference, float depth)
{
   if (isunordered(reference, depth))
      return compare == SIM_COMPARE_NOT_EQUAL || compare == SIM_COMPARE_ALWAYS;

   /* Each operation is the union of the outcomes that its bits stand for. */
   return compare & (reference < depth    ? SIM_COMPARE_LESS
                     : reference == depth ? SIM_COMPARE_EQUAL
                                          : SIM_COMPARE_GREATER);
}

/* Bit n of `corner` picks the neighbour on axis n. */
static struct texel
fetch_corner(const struct lookup *lookup, unsigned level,
             const struct neighbours axes[3], unsigned corner)
{
   uint32_t position[3];
   for (unsigned a = 0; a < 3; a++)
      position[a] = axes[a].index[sim_bit(corner, a)];

   struct texel texel = filter_fetch(lookup, level, position);
   if (lookup->compares) {
      bool pass = passes(lookup->sampler->compare, lookup->reference,
                         bits_to_float(texel.channels[0]));
      for (unsigned i = 0; i < 4; i++)
         texel.channels[i] = float_to_bits(pass ? 1 : 0);
   }
   return texel;
}

static struct texel
blend(const struct lookup *lookup, struct texel a, struct texel b, float weight)
{
   if (weight == 0)
      return a;
   if (surface_is_integer(lookup->surface))
      eu_fault(lookup->message->thread, "an integer format cannot be filtered");

   for (unsigned i = 0; i < 4; i++) {
      a.channels[i] =
         float_to_bits(bits_to_float(a.channels[i]) * (1 - weight) +
                       bits_to_float(b.channels[i]) * weight);
   }
   return a;
}

static struct texel
sample_level(const struct lookup *lookup, unsigned level, bool linear)
{
   unsigned dimensions = linear ? surface_dimensions(lookup->surface) : 0;
   struct neighbours axes[3];
   struct texel corners[8] = {{{0}}};

   find_neighbours(lookup, level, linear, axes);
   for (unsigned i = 0; i < 1u << dimensions; i++)
      corners[i] = fetch_corner(lookup, level, axes, i);

   for (unsigned a = 0; a < dimensions; a++) {
      for (size_t i = 0; i < 1u << (dimensions - a - 1); i++) {
         corners[i] =
            blend(lookup, corners[2 * i], corners[2 * i + 1], axes[a].weight);
      }
   }
   return corners[0];
}

float
filter_lod(const struct lookup *lookup, const float dx[3], const float dy[3])
{
   struct extent extent = surface_extent(lookup->surface, 0);
   float across = 0, down = 0;

   for (unsigned a = 0; a < surface_dimensions(lookup->surface); a++) {
      across = hypotf(across, dx[a] * (float)extent.size[a]);
      down = hypotf(down, dy[a] * (float)extent.size[a]);
   }
   return log2f(fmaxf(across, down));
}

static float
sampler_lod(const struct lookup *lookup, float lod)
{
   return clamp(lod, lookup->sampler->min_lod, lookup->sampler->max_lod);
}

float
filter_clamp_lod(const struct lookup *lookup, float lod)
{
   return clamp(sampler_lod(lookup, lod), 0,
                (float)(MAX2(lookup->surface->levels, 1) - 1));
}

struct texel
filter_sample(const struct lookup *lookup, float lod)
{
   const struct sim_sampler *sampler = lookup->sampler;
   bool linear =
      (sampler_lod(lookup, lod) > 0 ? sampler->min_filter
                                    : sampler->mag_filter) == SIM_FILTER_LINEAR;
   float level = filter_clamp_lod(lookup, lod);

   if (sampler->mip_filter == SIM_FILTER_NEAREST)
      return sample_level(lookup, (unsigned)ceilf(level + 0.5f) - 1, linear);

   return blend(lookup, sample_level(lookup, (unsigned)level, linear),
                sample_level(lookup, (unsigned)ceilf(level), linear),
                level - floorf(level));
}

struct texel
filter_gather(const struct lookup *lookup, unsigned channel)
{
   static const unsigned corners[] = {2, 3, 1, 0};
   struct neighbours axes[3];
   struct texel gathered;

   find_neighbours(lookup, 0, true, axes);
   for (unsigned i = 0; i < 4; i++) {
      gathered.channels[i] =
         fetch_corner(lookup, 0, axes, corners[i]).channels[channel];
   }
   return gathered;
}
