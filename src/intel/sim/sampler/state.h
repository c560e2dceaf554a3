/* Sampler state, whether it is in GPU memory or was bound through sim.h. */
#pragma once

#include "intel/isl/isl.h"
#include "intel/sim/units/message.h"

/* The values of these enums are the hardware's. */
enum sampler_filter {
   FILTER_NEAREST,
   FILTER_LINEAR,
   FILTER_ANISOTROPIC
};

enum sampler_mip {
   MIP_NONE,
   MIP_NEAREST,
   MIP_LINEAR = 3
};

enum sampler_wrap {
   WRAP_REPEAT,
   WRAP_MIRROR,
   WRAP_CLAMP,
   WRAP_CUBE,
   WRAP_BORDER,
   WRAP_MIRROR_ONCE,
   WRAP_HALF_BORDER,
};

enum sampler_reduction {
   REDUCE_AVERAGE,
   REDUCE_MINIMUM = 2,
   REDUCE_MAXIMUM
};

struct sampler {
   enum sampler_filter mag_filter, min_filter;
   enum sampler_mip mip_filter;
   enum sampler_wrap wrap[3];
   enum sampler_reduction reduction;
   enum sim_compare compare;
   float lod_bias, min_lod, max_lod, max_anisotropy;
   bool clamp_lod_first; /* The limits also decide which filter applies. */
   bool seamless, unnormalized;
   uint32_t border; /* Its colour's offset from the dynamic state base. */
};

/* The state that the message names, or a fault. */
struct sampler sampler_state(const struct message *m);

union isl_color sampler_border(const struct message *m,
                               const struct sampler *sampler);
