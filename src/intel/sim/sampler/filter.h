/* Texture filtering, as Vulkan defines it and in full float precision. */
#pragma once

#include "intel/sim/sampler/state.h"
#include "intel/sim/units/surface.h"

/* What all the channels of a message share. */
struct texture {
   const struct message *message;
   struct surface surface;
   struct sampler sampler;
   unsigned dimensions;
   bool compares;
   uint32_t ready; /* A bit for each level that has been laid out. */
   struct isl_level levels[SURFACE_MAX_LEVELS];
};

/* One channel's look-up. */
struct lookup {
   float place[3]; /* On each filtered axis. */
   uint32_t layer; /* Of a cube, the first of its six. */
   uint32_t face;
   int32_t offsets[3];
   float reference;
};

/* How much of the texture a pixel covers. */
struct footprint {
   float lod;     /* Before any limit. */
   unsigned taps; /* More than one make the filter anisotropic. */
   float line[3]; /* Along which they are spread. */
};

static inline const struct isl_level *
filter_level(struct texture *texture, unsigned index)
{
   if (unlikely(!sim_bit(texture->ready, index))) {
      texture->levels[index] = surface_level(&texture->surface, index);
      texture->ready |= 1u << index;
   }
   return &texture->levels[index];
}

/* Checks the bounds. A buffer has only the first coordinate. */
union isl_color filter_fetch(struct texture *texture, uint32_t index,
                             const uint32_t coordinates[3], uint32_t sample);

/* From the derivatives of the place. The caller adds the biases. */
struct footprint filter_footprint(struct texture *texture, const float dx[3],
                                  const float dy[3]);

/* The level that is read at `lod`. A fraction is the share of the next one. */
float filter_mip(const struct texture *texture, float lod);

/* Whether the footprint can change what filter_sample() gives. */
bool filter_needs_footprint(const struct texture *texture);

/* Neither applies the swizzle. */
union isl_color filter_sample(struct texture *texture,
                              const struct lookup *lookup,
                              const struct footprint *footprint);
union isl_color filter_gather(struct texture *texture,
                              const struct lookup *lookup, unsigned channel);

/* NaN gives `low`. */
static inline float
filter_clamp(float value, float low, float high)
{
   return value > low ? MIN2(value, high) : low;
}
