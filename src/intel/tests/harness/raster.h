/* The fixed function around a fragment shader: triangles become quads, and
 * shaded pixels meet the depth test and the targets.
 */
#pragma once

#include "intel/tests/harness/scene.h"

#define RASTER_MAX_CLIP_DISTANCES 8

struct triangle {
   struct sim_primitive primitive;
   float clip_distances[3][RASTER_MAX_CLIP_DISTANCES];
   unsigned num_clip_distances;
};

struct quad_list {
   VEC(struct sim_quad) quads;
};

/* Fills the window coordinates and the facing from three clip positions. */
void raster_setup(struct triangle *triangle, const float positions[3][4]);

/* What a scene without a vertex shader draws. */
struct triangle raster_default_triangle(void);

/* With `per_sample`, a quad comes once for each sample. */
struct quad_list raster_quads(const struct scene *scene,
                              const struct triangle *triangle, bool per_sample,
                              arena *a);

/* Tests, writes and counts the given samples of one pixel of a quad, and
 * returns those that pass. A NULL `depth` is the triangle's own.
 */
unsigned raster_test_depth(const struct scene *scene, struct contents contents,
                           const struct triangle *triangle,
                           const struct sim_quad *quad, unsigned pixel,
                           unsigned samples, const float *depth);

/* `second` is read only if the scene blends. */
void raster_write_colour(const struct scene *scene, struct contents contents,
                         const struct resource *target,
                         const struct sim_quad *quad, unsigned pixel,
                         unsigned samples, const uint32_t value[4],
                         const uint32_t second[4]);
