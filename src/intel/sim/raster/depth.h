/* The depth bounds, stencil and depth tests. */
#pragma once

#include "intel/sim/raster/attachment.h"
#include "intel/sim/raster/context.h"

struct stencil_face {
   uint8_t compare, reference, mask, write_mask;
   uint8_t ops[3]; /* On passing, on failing depth, on failing stencil. */
};

struct depth_stencil {
   struct attachment depth, stencil; /* Without memory unless they are used. */
   unsigned depth_bits;              /* 0 for floats. */
   uint8_t depth_compare;
   bool writes_depth, writes_stencil;
   struct gen_depth_bounds bounds;
   struct stencil_face faces[2]; /* Front, then back. */
};

struct depth_sample {
   float depth;
   bool back_facing;
   bool has_reference; /* Which the shader has computed. */
   uint8_t reference;
};

void depth_stencil_init(struct depth_stencil *tests, struct streamer *s,
                        unsigned log2_samples);

/* Returns whether the sample passes. Without `update`, it only looks. */
bool depth_stencil_test(const struct depth_stencil *tests, struct location at,
                        struct depth_sample sample, bool update);

/* The handler of 3DSTATE_WM_HZ_OP. */
void depth_stencil_clear(struct streamer *s, const uint32_t *dw,
                         unsigned length);
