/* Primitive assembly: turns a stream of vertex indices into primitives. */
#pragma once

#include "util/macros.h"

/* The hardware's numbers. */
enum topology {
   TOPOLOGY_POINTS = 1,
   TOPOLOGY_LINES,
   TOPOLOGY_LINE_STRIP,
   TOPOLOGY_TRIANGLES,
   TOPOLOGY_TRIANGLE_STRIP,
   TOPOLOGY_TRIANGLE_FAN,
   TOPOLOGY_LINES_ADJACENT = 9,
   TOPOLOGY_LINE_STRIP_ADJACENT,
   TOPOLOGY_TRIANGLES_ADJACENT,
   TOPOLOGY_TRIANGLE_STRIP_ADJACENT,
   TOPOLOGY_RECTANGLES = 15,
   TOPOLOGY_PATCHES = 32, /* Of one control point, and so on up to 32. */
};

struct assembled {
   /* Ordered so that a strip keeps its winding. With adjacency, each corner of
    * a triangle is followed by the vertex beyond its edge to the next.
    */
   uint32_t indices[6];
   uint8_t provoking, stream;
   bool continues_strip, is_swapped;
   uint32_t instance, id;
};

struct assembler {
   enum topology topology;
   uint8_t provoking; /* In the order in which the vertices arrive. */
   uint32_t seen;     /* Since the last restart, which sets it to 0. */
   bool keeps_adjacency;
   uint32_t first, latest[16];
};

/* 1, 2 or 3; 0 if the topology is not modelled. */
unsigned topology_vertices(unsigned topology);

/* How many indices each of its primitives has. */
unsigned assembler_vertices(const struct assembler *a);

/* These return whether a primitive is complete. The second is for a restart,
 * and for the end.
 */
bool assemble_vertex(struct assembler *a, uint32_t index,
                     struct assembled *primitive);
bool assemble_end(struct assembler *a, struct assembled *primitive);

/* Which corner starts the primitive where its order shows. With `trailing` the
 * newest vertex comes last, and otherwise the oldest of the strip comes first.
 */
static inline unsigned
assembled_first_corner(const struct assembled *primitive,
                       enum topology topology, bool trailing)
{
   if (trailing)
      return primitive->is_swapped ? 2 : 0;
   return topology == TOPOLOGY_TRIANGLE_FAN;
}
