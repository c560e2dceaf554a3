/* The pixel stage: from shapes to the attachments. */
#pragma once

#include <stdatomic.h>

#include "intel/sim/raster/blend.h"
#include "intel/sim/raster/depth.h"
#include "intel/sim/raster/setup.h"

#define PIXEL_WIDTHS 3

enum test_order {
   TEST_EARLY,          /* Before the shader, which cannot undo them. */
   TEST_LATE,           /* After it. */
   TEST_LATE_WITH_PEEK, /* After it, but what would fail is not shaded. */
};

struct pixel_stage {
   struct sample_pattern pattern;
   uint16_t sample_mask;
   struct depth_stencil tests;
   enum test_order order;

   /* The widths that are enabled, narrowest first. None: no shader runs. */
   struct sim_fragment_state shaders[PIXEL_WIDTHS];
   unsigned shader_count;
   bool alpha_to_coverage, clears_fast;
   struct blender blender;

   _Atomic uint64_t invocations, samples_passed;
};

/* pixel_state.c */
void pixel_stage_init(struct pixel_stage *stage, struct streamer *s);

/* pixel.c. Draws the shapes that setup holds. */
void pixel_stage_run(struct pixel_stage *stage, struct streamer *s,
                     const struct setup *setup);

/* fast_clear.c. In place of that, with clears_fast. */
void pixel_stage_clear_fast(const struct pixel_stage *stage, struct streamer *s,
                            const struct setup *setup);
