/* The tessellator and the domain stage: from patches' entries to primitives. */
#pragma once

#include "intel/sim/raster/hull.h"
#include "intel/sim/raster/tessellator.h"

/* Up to eight points of one patch. */
struct domain_thread {
   uint32_t patch, first_point, count;
};

struct domain_stage {
   struct gen_ds ds;
   struct urb_shader shader;
   struct tess_mode mode;
   unsigned header; /* The layout of a patch's factors. */
   struct tess_mesh *mesh;
   struct assembler assembler;
   const struct hull_stage *hull;
   struct stage_output output;

   /* What has been tessellated and not yet shaded. */
   VEC(struct tess_point) points;
   VEC(struct domain_thread) threads;
   VEC(struct assembled) primitives;
   struct urb_outputs outputs;

   uint64_t invocations;
};

void domain_stage_init(struct domain_stage *stage, struct streamer *s,
                       const struct hull_stage *hull);

/* The run is the one that the hull stage has just shaded. */
void domain_stage_run(struct domain_stage *stage, struct streamer *s,
                      const struct patch_run *run, struct next_stage next);
