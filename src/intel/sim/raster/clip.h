/* Clipping in homogeneous coordinates. Attributes are not clipped: each new
 * vertex remembers its weights in the primitive that it came from.
 */
#pragma once

#include "util/macros.h"

#define CLIP_USER_PLANES 8
#define CLIP_PLANES (7 + CLIP_USER_PLANES)
#define CLIP_MAX_VERTICES (3 + CLIP_PLANES)

struct clip_vertex {
   double position[4];
   double weights[2]; /* Of the primitive's vertices 1 and 2. */
   double distances[CLIP_USER_PLANES];
   bool is_new;
};

/* A point, a line, or a convex polygon. */
struct clip_polygon {
   unsigned count;
   struct clip_vertex vertices[CLIP_MAX_VERTICES];
};

struct clip_volume {
   float low[2], high[2]; /* Of x / w and y / w. */
   bool near, far;
   bool near_is_minus_w;
   bool reject_outside_viewport;
   uint8_t clip_distances, cull_distances;
};

/* Returns false if nothing is left. */
bool clip_polygon(const struct clip_volume *volume,
                  struct clip_polygon *polygon);
