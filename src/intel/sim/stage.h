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
   uint32_t marked_writes[EU_MEMORY_COUNT]; /* See units/fences.c. */
};

/* Not zero, so that a kernel has to copy it from r0.2. */
#define SIM_BARRIER_ID 5u

/* Runs a group's threads, which have been started, to their end. */
void sim_run_together(struct sim *sim, struct sim_workgroup *group);

/* A URB entry: an earlier stage's, or else one that the thread may write. */
struct sim_urb_span {
   const uint32_t *input;
   uint32_t *output, *poison;
   unsigned slots;
};

/* The entries that a thread has handles of: at most those of eight patches. */
struct sim_vertices {
   unsigned count;
   struct sim_urb_span entries[SIM_VERTEX_SIMD * (1 + 32)];
};

/* Adds an entry, and returns its handle. */
uint32_t sim_urb_handle(struct sim_vertices *vertices,
                        struct sim_urb_span entry);

/* A value that is linear on the screen. */
struct sim_gradient {
   double origin, dx, dy;
};

struct sim_gradients {
   double x, y; /* Of the origin. */
   struct sim_gradient depth, inverse_w;
   struct sim_gradient linear[2], over_w[2]; /* Of b1 and b2. */
};

struct sim_gradients sim_find_gradients(const struct sim_primitive *primitive);

/* x and y count from the origin, and may be vectors. */
#define SIM_GRADIENT_AT(g, x, y) ((g)->origin + (g)->dx * (x) + (g)->dy * (y))

struct sim_colors {
   uint32_t value[4][EU_CHANNELS], poison[4][EU_CHANNELS];
};

struct sim_target {
   uint32_t channels;
   uint8_t blend_index, table_index;
   struct sim_colors colors;
};

/* What a thread's render-target writes left: struct sim_pixel, by channel. */
struct sim_outputs {
   uint32_t written, has_second_color, has_source0_alpha;
   uint8_t has_target;
   float coverage_alpha[EU_CHANNELS];
   /* The rest holds only for the channels that wrote it. */
   uint16_t coverage[EU_CHANNELS];
   uint8_t stencil[EU_CHANNELS];
   uint32_t source0_alpha[EU_CHANNELS];
   float depth[EU_CHANNELS];
   struct sim_target targets[SIM_MAX_RENDER_TARGETS];
   struct sim_colors second_color;
};

struct sim_fragments {
   const struct sim_fragment_state *state;
   const struct sim_primitive *primitive;
   const struct sim_quad *quads;
   unsigned quad_count;
   const struct sim_gradients *gradients;
   struct sim_outputs *outputs;
   uint32_t lit; /* The channels that cover a sample. */
   /* With state in memory, the surface that each colour of a pixel is for. */
   uint8_t table_indices[SIM_MAX_RENDER_TARGETS];
   unsigned target_count;
};

/* Runs one thread. The caller fills in all before `lit`, and catches faults. */
void sim_shade(struct sim *sim, struct sim_fragments f);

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
