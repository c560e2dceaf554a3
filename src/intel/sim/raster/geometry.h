/* The geometry stage: from primitives to other primitives, in four streams. */
#pragma once

#include "intel/sim/raster/urb_stage.h"

struct geometry_stage {
   struct gen_gs gs;
   struct urb_shader shader;
   struct stage_output input, output;
   struct assembler assembler;
   unsigned control_slot, first_vertex_slot; /* In an output entry. */

   struct urb_outputs outputs; /* An entry for each invocation. */
   VEC(union slot) vertices;   /* Gathered from those. */
   VEC(struct assembled) primitives;

   uint64_t invocations, primitives_emitted;
};

/* Each primitive comes with `input_vertices`, adjacent ones included. */
void geometry_stage_init(struct geometry_stage *stage, struct streamer *s,
                         const struct stage_output *input,
                         unsigned input_vertices);
void geometry_stage_run(struct geometry_stage *stage, struct streamer *s,
                        const struct primitive_run *run,
                        struct next_stage next);
