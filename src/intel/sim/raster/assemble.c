/* Every topology is a window that slides along the vertices. Without a geometry
 * shader, the adjacent vertices in it are dropped.
 */
#include "intel/sim/raster/assemble.h"

static const struct window {
   uint8_t vertices, length, step, picks[3];
} windows[] = {
   [TOPOLOGY_POINTS] = {1, 1, 1, {0}},
   [TOPOLOGY_LINES] = {2, 2, 2, {0, 1}},
   [TOPOLOGY_LINE_STRIP] = {2, 2, 1, {0, 1}},
   [TOPOLOGY_TRIANGLES] = {3, 3, 3, {0, 1, 2}},
   [TOPOLOGY_TRIANGLE_STRIP] = {3, 3, 1, {0, 1, 2}},
   [TOPOLOGY_TRIANGLE_FAN] = {3, 3, 1, {0, 1, 2}},
   [TOPOLOGY_LINES_ADJACENT] = {2, 4, 4, {1, 2}},
   [TOPOLOGY_LINE_STRIP_ADJACENT] = {2, 4, 1, {1, 2}},
   [TOPOLOGY_TRIANGLES_ADJACENT] = {3, 6, 6, {0, 2, 4}},
   [TOPOLOGY_TRIANGLE_STRIP_ADJACENT] = {3, 6, 2, {0, 2, 4}},
   [TOPOLOGY_RECTANGLES] = {3, 3, 3, {0, 1, 2}},
};

unsigned
topology_vertices(unsigned topology)
{
   return topology < ARRAY_SIZE(windows) ? windows[topology].vertices : 0;
}

static void
swap_last_two(struct assembled *primitive)
{
   uint32_t second = primitive->indices[1];

   primitive->indices[1] = primitive->indices[2];
   primitive->indices[2] = second;
   primitive->is_swapped = true;
   if (primitive->provoking)
      primitive->provoking = 3 - primitive->provoking;
}

bool
assemble_vertex(struct assembler *a, uint32_t index,
                struct assembled *primitive)
{
   const struct window *window = &windows[a->topology];

   if (!a->seen)
      a->first = index;
   a->latest[a->seen++ % ARRAY_SIZE(a->latest)] = index;

   uint32_t start = a->seen - window->length;
   if (a->seen < window->length || start % window->step)
      return false;

   *primitive = (struct assembled){
      .provoking = MIN2(a->provoking, window->vertices - 1),
      .continues_strip = start && window->step < window->length,
   };
   for (unsigned i = 0; i < window->vertices; i++) {
      primitive->indices[i] =
         a->latest[(start + window->picks[i]) % ARRAY_SIZE(a->latest)];
   }

   if (a->topology == TOPOLOGY_TRIANGLE_FAN)
      primitive->indices[0] = a->first;
   else if (window->vertices == 3 && primitive->continues_strip &&
            start / window->step % 2)
      swap_last_two(primitive);
   return true;
}
