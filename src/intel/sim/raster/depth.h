/* The depth bounds, stencil and depth tests. */
#pragma once

#include "intel/isl/isl_quad.h"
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

/* One sample of each pixel of a quad. */
struct depth_quad {
   struct location at;
   quad_f depths;
   const uint8_t *references; /* If the shader has computed them. */
   bool back_facing;
};

void depth_stencil_init(struct depth_stencil *tests, struct streamer *s,
                        unsigned log2_samples);

/* Returns those of `pixels` that pass. Without `update`, it only looks. */
unsigned depth_stencil_test(const struct depth_stencil *tests,
                            const struct depth_quad *quad, unsigned pixels,
                            bool update);

/* The handler of 3DSTATE_WM_HZ_OP. */
void depth_stencil_clear(struct streamer *s, const uint32_t *dw,
                         unsigned length);
