/* The fixed-function tessellator: from a patch's factors to points of its
 * domain, and primitives between them.
 */
#pragma once

#include "util/macros.h"

#define TESS_MAX_FACTOR 64
#define TESS_MAX_POINTS ((TESS_MAX_FACTOR + 1) * (TESS_MAX_FACTOR + 1))
#define TESS_MAX_INDICES (6 * TESS_MAX_FACTOR * TESS_MAX_FACTOR)

/* Coordinates are multiples of its inverse, so 1 - u - v is an exact float. */
#define TESS_ONE 65536

/* These three have the hardware's numbers. */
enum tess_domain {
   TESS_QUADS,
   TESS_TRIANGLES,
   TESS_ISOLINES,
};

enum tess_partitioning {
   TESS_INTEGER,
   TESS_FRACTIONAL_ODD,
   TESS_FRACTIONAL_EVEN,
};

/* Windings are as seen with u to the right and v downwards. */
enum tess_output {
   TESS_POINTS,
   TESS_LINES,
   TESS_CLOCKWISE,
   TESS_COUNTER_CLOCKWISE,
};

struct tess_mode {
   enum tess_domain domain;
   enum tess_partitioning partitioning;
   enum tess_output output;
   float max_odd_factor, max_factor; /* From 2 to 63, and from 2 to 64. */
};

/* In Vulkan's order. */
struct tess_factors {
   float outer[4], inner[2];
};

struct tess_point {
   uint32_t u, v;
};

struct tess_mesh {
   unsigned point_count, index_count;
   struct tess_point points[TESS_MAX_POINTS];
   uint16_t indices[TESS_MAX_INDICES]; /* A list of the mode's primitives. */
};

/* The mesh of a patch that its factors discard is empty. */
void tessellate(const struct tess_mode *mode,
                const struct tess_factors *factors, struct tess_mesh *mesh);
