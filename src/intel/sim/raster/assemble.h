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
};

struct assembled {
   uint32_t indices[3]; /* Ordered so that a strip keeps its winding. */
   uint8_t provoking;
   bool continues_strip, is_swapped;
   uint32_t instance, id;
};

struct assembler {
   enum topology topology;
   uint8_t provoking; /* In the order in which the vertices arrive. */
   uint32_t seen;     /* Since the last restart, which sets it to 0. */
   uint32_t first, latest[8];
};

/* 1, 2 or 3; 0 if the topology is not modelled. */
unsigned topology_vertices(unsigned topology);

/* Returns whether this vertex completes a primitive. */
bool assemble_vertex(struct assembler *a, uint32_t index,
                     struct assembled *primitive);
