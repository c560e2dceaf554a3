/* The clipper, after Sutherland and Hodgman. */
#include "intel/sim/raster/clip.h"

#include <math.h>

/* Keeps the perspective division finite where no near plane does. */
#define SMALLEST_W 1e-30

enum plane {
   PLANE_NEAR,
   PLANE_FAR,
   PLANE_LEFT,
   PLANE_TOP,
   PLANE_RIGHT,
   PLANE_BOTTOM,
   PLANE_EYE,
   PLANE_USER,
};

/* Negative outside the plane. */
static double
distance(const struct clip_volume *volume, const struct clip_vertex *vertex,
         unsigned plane)
{
   const double *p = vertex->position;

   switch (plane) {
   case PLANE_NEAR: return volume->near_is_minus_w ? p[2] + p[3] : p[2];
   case PLANE_FAR: return p[3] - p[2];
   case PLANE_LEFT: return p[0] - volume->low[0] * p[3];
   case PLANE_TOP: return p[1] - volume->low[1] * p[3];
   case PLANE_RIGHT: return volume->high[0] * p[3] - p[0];
   case PLANE_BOTTOM: return volume->high[1] * p[3] - p[1];
   case PLANE_EYE: return p[3] - SMALLEST_W;
   default: return vertex->distances[plane - PLANE_USER];
   }
}

/* Always from the inside out, so that neighbours agree on a shared edge. */
static struct clip_vertex
cross(const struct clip_volume *volume, const struct clip_vertex *inside,
      const struct clip_vertex *outside, unsigned plane)
{
   double from = distance(volume, inside, plane);
   double t = from / (from - distance(volume, outside, plane));
   struct clip_vertex v = *inside;

   for (unsigned i = 0; i < 4; i++)
      v.position[i] += t * (outside->position[i] - v.position[i]);
   for (unsigned i = 0; i < 2; i++)
      v.weights[i] += t * (outside->weights[i] - v.weights[i]);
   for (unsigned i = 0; i < CLIP_USER_PLANES; i++)
      v.distances[i] += t * (outside->distances[i] - v.distances[i]);
   if (plane == PLANE_EYE)
      v.position[3] = SMALLEST_W;
   v.is_new = true;
   return v;
}

/* Rounding can make a sliver cross a plane more than twice. */
static void
append(struct clip_polygon *polygon, struct clip_vertex vertex)
{
   if (polygon->count < CLIP_MAX_VERTICES)
      polygon->vertices[polygon->count++] = vertex;
}

static void
cut(const struct clip_volume *volume, struct clip_polygon *polygon,
    unsigned plane)
{
   struct clip_polygon old = *polygon;

   polygon->count = 0;
   for (unsigned i = 0; i < old.count; i++) {
      const struct clip_vertex *a = &old.vertices[i];
      const struct clip_vertex *b = &old.vertices[(i + 1) % old.count];
      bool a_inside = distance(volume, a, plane) >= 0;
      bool b_inside = distance(volume, b, plane) >= 0;
      bool has_edge = old.count > 2 || i == 0;

      if (a_inside)
         append(polygon, *a);
      if (has_edge && a_inside != b_inside)
         append(polygon,
                cross(volume, a_inside ? a : b, a_inside ? b : a, plane));
   }
}

/* The planes that a vertex is outside of. */
static uint32_t
outcode(const struct clip_volume *volume, const struct clip_vertex *vertex,
        uint32_t planes)
{
   uint32_t code = 0;
   foreach_bit(plane, planes)
      code |= (uint32_t) !(distance(volume, vertex, plane) >= 0) << plane;
   return code;
}

static bool
is_finite(const struct clip_vertex *vertex)
{
   const double *p = vertex->position;
   return isfinite(p[0] + p[1] + p[2] + p[3]);
}

bool
clip_polygon(const struct clip_volume *volume, struct clip_polygon *polygon)
{
   static const struct clip_volume viewport = {.low = {-1, -1}, .high = {1, 1}};
   const uint32_t sides = 0xfu << PLANE_LEFT;
   uint32_t planes = sides | 1u << PLANE_EYE | volume->near << PLANE_NEAR |
                     volume->far << PLANE_FAR |
                     volume->clip_distances << PLANE_USER;
   uint32_t crossed = 0;
   uint32_t all_outside = planes | volume->cull_distances << PLANE_USER;
   uint32_t off_viewport = volume->reject_outside_viewport ? sides : 0;

   for (unsigned i = 0; i < polygon->count; i++) {
      const struct clip_vertex *vertex = &polygon->vertices[i];
      if (!is_finite(vertex))
         return false;

      uint32_t code = outcode(volume, vertex, planes | all_outside);
      crossed |= code & planes;
      all_outside &= code;
      off_viewport = outcode(&viewport, vertex, off_viewport);
   }
   if (all_outside || off_viewport)
      return false;

   foreach_bit(plane, crossed)
      cut(volume, polygon, plane);
   for (unsigned i = 0; i < polygon->count; i++) {
      if (!is_finite(&polygon->vertices[i]))
         return false;
   }
   return polygon->count;
}
