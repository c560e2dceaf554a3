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

unsigned
assembler_vertices(const struct assembler *a)
{
   const struct window *window = &windows[a->topology];
   return a->keeps_adjacency ? window->length : window->vertices;
}

static uint32_t
vertex_at(const struct assembler *a, uint32_t position)
{
   return a->latest[position % ARRAY_SIZE(a->latest)];
}

/* In such a strip, a triangle's neighbours depend on whether another follows.
 */
static bool
looks_ahead(const struct assembler *a)
{
   return a->keeps_adjacency && a->topology == TOPOLOGY_TRIANGLE_STRIP_ADJACENT;
}

static struct assembled
adjacent_strip_triangle(const struct assembler *a, uint32_t start, bool is_last)
{
   uint32_t before = vertex_at(a, start ? start - 2 : 1);
   uint32_t after = vertex_at(a, start + (is_last ? 5 : 6));
   uint32_t beside = vertex_at(a, start + 3);
   uint32_t corners[3] = {vertex_at(a, start), vertex_at(a, start + 2),
                          vertex_at(a, start + 4)};

   if (start / 2 % 2) {
      return (struct assembled){
         .indices = {corners[0], beside, corners[2], after, corners[1], before},
         .is_swapped = true};
   }
   return (struct assembled){
      .indices = {corners[0], before, corners[1], after, corners[2], beside}};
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

   unsigned length = window->length + (looks_ahead(a) ? window->step : 0);
   uint32_t start = a->seen - length;
   if (a->seen < length || start % window->step)
      return false;
   if (looks_ahead(a)) {
      *primitive = adjacent_strip_triangle(a, start, false);
      return true;
   }

   *primitive = (struct assembled){
      .provoking = MIN2(a->provoking, window->vertices - 1),
      .continues_strip = start && window->step < window->length,
   };
   for (unsigned i = 0; i < assembler_vertices(a); i++) {
      primitive->indices[i] =
         vertex_at(a, start + (a->keeps_adjacency ? i : window->picks[i]));
   }

   if (a->topology == TOPOLOGY_TRIANGLE_FAN)
      primitive->indices[0] = a->first;
   else if (window->vertices == 3 && primitive->continues_strip &&
            start / window->step % 2)
      swap_last_two(primitive);
   return true;
}

bool
assemble_end(struct assembler *a, struct assembled *primitive)
{
   unsigned length = windows[TOPOLOGY_TRIANGLE_STRIP_ADJACENT].length;
   bool has_last = looks_ahead(a) && a->seen >= length;

   if (has_last)
      *primitive = adjacent_strip_triangle(a, (a->seen - length) & ~1u, true);
   a->seen = 0;
   return has_last;
}
