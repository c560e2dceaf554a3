/* Texture filtering, as Vulkan defines it and in full float precision. */
#pragma once

#include "intel/isl/isl_quad.h"
#include "intel/sim/sampler/state.h"

/* Keeps conversions to integers defined, also for NaN. */
#define COORDINATE_LIMIT 0x1p30f

/* What all the channels of a message share. */
struct texture {
   const struct message *message;
   struct open_surface *open;
   const struct surface *surface;
   struct sampler sampler;
   unsigned dimensions;
   bool compares;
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

/* What is read at a level of detail. */
struct mip_choice {
   bool linear;
   unsigned level;
   float next_share; /* Of the level after it. */
};

struct mip_choice filter_choose(const struct texture *texture, float lod);

/* Outside the level, it gives -1 or `size` where there is no texel. */
int32_t filter_wrap(int32_t index, int32_t size, enum sampler_wrap mode);

/* The mode that counts on an axis. */
static inline enum sampler_wrap
filter_wrap_mode(const struct texture *texture, unsigned axis, bool linear)
{
   enum sampler_wrap mode = texture->sampler.wrap[axis];

   if (texture->surface->cube && texture->sampler.seamless)
      return linear ? WRAP_CUBE : WRAP_CLAMP;
   return mode == WRAP_CUBE || (mode == WRAP_HALF_BORDER && !linear)
             ? WRAP_CLAMP
             : mode;
}

/* Where a tap lies on the footprint's line. */
static inline float
filter_tap_distance(const struct footprint *footprint, unsigned tap)
{
   return ((float)tap + 0.5f) / (float)footprint->taps - 0.5f;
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

/* Four look-ups on two axes. A cube's face is part of the layer. */
struct quad_lookup {
   quad_f place[2];
   quad_u layer;
   int32_t offsets[2];
};

/* filter_quad.c. Whether the texture and its state suit the next function. */
bool filter_takes_quads(const struct texture *texture);

/* Gives filter_sample()'s results, or false at a border or a cube's edge. */
bool filter_sample_quad(const struct texture *texture,
                        const struct quad_lookup *lookup,
                        const struct footprint *footprint,
                        union isl_quad *colors);

/* Gives filter_fetch()'s results for a buffer, or for one level of a 2D image
 * that is no array. Returns false for others, or out of bounds.
 */
bool filter_fetch_quad(const struct texture *texture, uint32_t index, quad_u x,
                       quad_u y, union isl_quad *colors);

/* NaN gives `low`. */
static inline float
filter_clamp(float value, float low, float high)
{
   return value > low ? MIN2(value, high) : low;
}
