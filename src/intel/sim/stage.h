/* What the fixed functions remember about the threads that they started. A
 * kernel may overwrite its payload, so nothing is read back from registers.
 */
#pragma once

#include "intel/sim/eu/eu.h"

struct sim_workgroup {
   struct eu_thread **threads;
   unsigned thread_count;
   bool has_barrier;
   unsigned arrivals; /* At the barrier. */
   struct sim_tracked shared;
};

struct sim_vertices {
   struct sim_urb_entry *entries;
   unsigned count, slots;
};

struct sim_fragments {
   const struct sim_fragment_state *state;
   const struct sim_primitive *primitive;
   const struct sim_quad *quads;
   unsigned quad_count;
   uint32_t lit; /* The channels that cover a sample. */
   struct sim_pixel *pixels;
};

/* The samples that a channel shades. */
static inline uint16_t
sim_shaded_samples(const struct sim_fragments *f, unsigned channel)
{
   const struct sim_quad *quad = &f->quads[channel / 4];
   uint16_t coverage = quad->coverage[channel % 4];
   return f->state->per_sample ? coverage & (1u << quad->sample) : coverage;
}

/* A quad's position, as the payload and a render-target header hold it. */
static inline uint32_t
sim_quad_position(const struct sim_quad *quad)
{
   return (uint32_t)quad->y << 16 | quad->x;
}
