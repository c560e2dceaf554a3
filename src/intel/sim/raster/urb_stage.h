/* What the stages between vertex fetch and setup have in common: primitives
 * whose vertices are URB entries, and threads that read and write such entries.
 */
#pragma once

#include "intel/sim/raster/assemble.h"
#include "intel/sim/raster/context.h"
#include "intel/sim/stage.h"

#define SLOTS_IN_LINE 4

/* A slot of a URB entry. */
union slot {
   uint32_t u[4];
   float f[4];
};

/* What the primitives that leave a stage are like. */
struct stage_output {
   enum topology topology;
   unsigned slots; /* Of each vertex. */
   uint8_t clip_distances, cull_distances;
};

struct primitive_run {
   const struct assembled *primitives; /* Their indices count entries. */
   uint32_t count;
   const union slot *entries;
};

/* Where a stage sends its primitives. They last until the call returns. */
struct next_stage {
   void (*take)(void *data, const struct primitive_run *run);
   void *data;
};

struct urb_shader {
   const struct sim_kernel *kernel;
   unsigned grf_start;
   struct sim_constants push;
   uint32_t scratch_bytes;
   struct sim_bindings bindings;
   unsigned slots; /* Of each entry that it writes. */
};

/* The entries that a stage's threads write. */
struct urb_outputs {
   VEC(union slot) data, poison;
};

/* The fields that the packets of these stages share. */
#define URB_SHADER(s, stage, packet, grf_start)                                \
   urb_shader_init(                                                            \
      s, stage, (packet)->kernel, grf_start,                                   \
      streamer_scratch(s, (packet)->scratch, (packet)->scratch_size),          \
      (packet)->alternate_float)

/* Also checks the stage's part of the URB. */
struct urb_shader urb_shader_init(struct streamer *s, enum stage stage,
                                  uint64_t kernel, unsigned grf_start,
                                  uint32_t scratch_bytes, bool alternate_float);

/* Faults unless an entry of `slots` has these pairs of slots. */
void urb_check_read(struct streamer *s, enum stage stage, unsigned offset,
                    unsigned length, unsigned slots);

/* An assembler for that topology, with setup's provoking vertex. */
struct assembler urb_assembler(struct streamer *s, enum topology topology);

void urb_reserve(struct streamer *s, struct urb_outputs *outputs,
                 const struct urb_shader *shader, uint32_t entries);

/* These give a thread an entry, and return its handle. An output is undefined.
 */
uint32_t urb_add_input(struct sim_vertices *vertices, const union slot *entries,
                       uint32_t index, unsigned slots);
uint32_t urb_add_output(struct sim_vertices *vertices,
                        const struct urb_outputs *outputs, uint32_t index,
                        unsigned slots);

/* A thread in sim->run whose first `channels` are on, with only r0 defined.
 * `group` is NULL unless it shares a barrier.
 */
struct eu_thread *urb_start_thread(struct sim *sim,
                                   const struct urb_shader *shader,
                                   struct sim_vertices *vertices,
                                   struct sim_workgroup *group,
                                   unsigned channels);

/* Adds the push constants to a payload whose fixed part ends before
 * `first_free`. Returns the register at which pushed inputs start.
 */
unsigned urb_push_constants(struct eu_thread *t,
                            const struct urb_shader *shader,
                            unsigned first_free);
