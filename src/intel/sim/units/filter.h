/* Texture filtering, as Vulkan defines it and in full float precision. */
#pragma once

#include "intel/sim/units/message.h"
#include "intel/sim/units/surface.h"

/* One channel's look-up. */
struct lookup {
   const struct message *message;
   const struct sim_surface *surface;
   const struct sim_sampler *sampler;
   float coordinates[3]; /* Normalised, except for an array's layer. */
   int32_t offsets[3];
   bool compares;
   float reference;
};

/* Zeros out of bounds. */
struct texel filter_fetch(const struct lookup *lookup, uint32_t level,
                          const uint32_t position[3]);

/* The level of detail before biases, from the coordinates' derivatives. */
float filter_lod(const struct lookup *lookup, const float dx[3],
                 const float dy[3]);

/* `lod` limited by the sampler and to the levels that exist. */
float filter_clamp_lod(const struct lookup *lookup, float lod);

struct texel filter_sample(const struct lookup *lookup, float lod);
struct texel filter_gather(const struct lookup *lookup, unsigned channel);
