/* A draw from hand-built packets, whose state a test can change. A vertex has a
 * position in clip space and a colour, which the pixel shader interpolates.
 */
#pragma once

#include "intel/genxml/gen_3d.h"
#include "intel/isl/isl.h"
#include "intel/sim/tests/batch_rig.h"

#define SCENE_SIZE 16

/* Offsets in the GPU's buffer, which is every base address. */
enum {
   SCENE_VERTEX_KERNEL = 0x2000,
   SCENE_PIXEL_KERNELS = 0x2400,
   SCENE_STATE = 0x5000,
   SCENE_VERTICES = 0x6000,
   SCENE_SPARE = 0x7000, /* For indices, constants and stream output. */
   SCENE_DEPTH = 0x8000,
   SCENE_STENCIL = 0x9000,
   SCENE_TARGET = 0xa000,
};

struct vertex {
   float position[4], color[4];
};

struct scene {
   struct gpu *gpu;
   struct isl_surface target;
   struct gen_vf_topology vf_topology;
   struct gen_vs vs;
   struct gen_clip clip;
   struct gen_sf sf;
   struct gen_raster raster;
   struct gen_sbe sbe;
   struct gen_wm wm;
   struct gen_ps ps;
   struct gen_ps_extra ps_extra;
   struct gen_wm_depth_stencil wm_depth_stencil;
   struct gen_scissor scissor;
   struct gen_blend blend;
   struct gen_blend_entry blend_entry;
};

/* Emits what never changes. The vertex stage starts off, and the images zero.
 */
struct scene scene_begin(struct gpu *gpu);

/* It adds the first push constant to x. */
void scene_use_vertex_shader(struct scene *scene);

/* Adds a dispatch width. With `kills`, pixels with under half red are killed.
 */
void scene_add_pixel_shader(struct scene *scene, unsigned simd, bool kills);

void scene_use_four_samples(struct scene *scene);

/* Emits the scene's state, for a 3DPRIMITIVE to follow. */
void scene_emit(struct scene *scene, const struct vertex *vertices,
                unsigned count);

/* That, a plain draw, and the submission. */
void scene_draw(struct scene *scene, const struct vertex *vertices,
                unsigned count);

/* Draws one triangle over the whole target. */
void scene_fill(struct scene *scene, float depth, const float color[4]);

/* Red is the lowest byte. */
uint32_t *scene_sample(const struct scene *scene, unsigned x, unsigned y,
                       unsigned sample);

static inline uint32_t
scene_pixel(const struct scene *scene, unsigned x, unsigned y)
{
   return *scene_sample(scene, x, y, 0);
}

unsigned scene_count_drawn(const struct scene *scene);
uint32_t scene_register(struct scene *scene, uint32_t offset);
