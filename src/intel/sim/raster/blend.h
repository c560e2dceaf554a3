/* The colour calculator: blending, logic operations and write masks. */
#pragma once

#include "intel/isl/isl_quad.h"
#include "intel/sim/raster/attachment.h"
#include "intel/sim/raster/context.h"

/* What all the targets of a draw share. */
struct blender {
   struct gen_blend state;
   uint32_t state_offset, binding_table;
   unsigned log2_samples;
   float constant[4];
};

struct color_target {
   struct attachment image;
   struct gen_blend_entry entry;
   uint8_t channels[4]; /* The image's channel for each of the shader's. */
   bool swizzled;
   uint8_t mask; /* The image's channels that are written. */
   bool blends, has_logic;
   float low, high; /* What blending clamps its inputs to. */

   /* A write that ignores what is stored can reuse the one before it. */
   bool replaces, has_latest;
   union isl_quad latest;
   uint8_t latest_texels[4][sizeof(union isl_color)];
};

/* The colours of a quad, whose top left pixel is `at`. */
struct color_write {
   struct location at;
   uint16_t samples[4];
   union isl_quad color;
   union isl_quad second; /* For dual-source factors, if the target blends. */
};

void blender_init(struct blender *blender, struct streamer *s,
                  uint32_t binding_table, unsigned log2_samples);

/* Only a render-target write says which state belongs to a target. */
bool color_target_init(struct color_target *target, const struct sim *sim,
                       const struct blender *blender, unsigned table_index,
                       unsigned blend_index, struct error *error);

void color_target_write(struct color_target *target,
                        const struct blender *blender,
                        struct color_write *write);
