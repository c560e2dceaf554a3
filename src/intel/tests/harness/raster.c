/* A rasteriser for small targets: every sample is tested against the three
 * edges. Triangles must lie in front of the eye, as nothing clips them.
 */
#include "intel/tests/harness/raster.h"

#include <math.h>

struct point {
   float x, y;
};

static struct point
sample_point(const struct scene *scene, const struct sim_quad *quad,
             unsigned pixel, unsigned sample)
{
   static const struct point of_four[] = {
      {0.375f, 0.125f}, {0.875f, 0.375f}, {0.125f, 0.625f}, {0.625f, 0.875f}};
   struct point p =
      scene->samples == 4 ? of_four[sample] : (struct point){0.5f, 0.5f};
   unsigned x = quad->x + pixel % 2, y = quad->y + pixel / 2;
   return (struct point){p.x + (float)x, p.y + (float)y};
}

static uint32_t
first_sample(const struct scene *scene, const struct sim_quad *quad,
             unsigned pixel)
{
   return ((quad->y + pixel / 2) * scene->width + quad->x + pixel % 2) *
          scene->samples;
}

static struct point
corner(const struct sim_primitive *primitive, unsigned vertex)
{
   return (struct point){primitive->vertices[vertex % 3].x,
                         primitive->vertices[vertex % 3].y};
}

/* Positive if the three turn clockwise on the screen. */
static double
turn(struct point a, struct point b, struct point p)
{
   return (double)(b.x - a.x) * (p.y - a.y) - (double)(b.y - a.y) * (p.x - a.x);
}

static float
to_window(float coordinate, float w)
{
   const float subpixels = 256;
   return roundf((coordinate / w + 1) * SCENE_VIEWPORT / 2 * subpixels) /
          subpixels;
}

void
raster_setup(struct triangle *triangle, const float positions[3][4])
{
   struct sim_primitive *p = &triangle->primitive;
   for (unsigned v = 0; v < 3; v++) {
      float w = positions[v][3];
      p->vertices[v].x = to_window(positions[v][0], w);
      p->vertices[v].y = to_window(positions[v][1], w);
      p->vertices[v].z = positions[v][2] / w;
      p->vertices[v].w = w;
   }
   p->back_facing = turn(corner(p, 0), corner(p, 1), corner(p, 2)) > 0;
}

struct triangle
raster_default_triangle(void)
{
   static const float positions[3][4] = {
      {-1, -1, 0.5f, 1}, {1, -1, 0.5f, 1}, {-1, 1, 0.5f, 1}};
   struct triangle triangle = {0};
   raster_setup(&triangle, positions);
   return triangle;
}

static bool
is_inside_edges(const struct sim_primitive *primitive, struct point p)
{
   for (unsigned edge = 0; edge < 3; edge++) {
      struct point from = corner(primitive, edge + !primitive->back_facing);
      struct point to = corner(primitive, edge + primitive->back_facing);
      bool top_or_left = to.y < from.y || (to.y == from.y && to.x > from.x);
      double side = turn(from, to, p);
      if (!(side > 0 || (side == 0 && top_or_left)))
         return false;
   }
   return true;
}

static bool
is_clipped(const struct triangle *triangle, struct point p)
{
   struct sim_point at = sim_interpolate(&triangle->primitive, p.x, p.y);
   for (unsigned i = 0; i < triangle->num_clip_distances; i++) {
      float origin = triangle->clip_distances[0][i];
      float d1 = triangle->clip_distances[1][i] - origin;
      float d2 = triangle->clip_distances[2][i] - origin;
      if (origin + at.perspective[0] * d1 + at.perspective[1] * d2 < 0)
         return true;
   }
   return false;
}

/* Returns whether any of the given samples is covered. */
static bool
cover(const struct scene *scene, const struct triangle *triangle,
      struct sim_quad *quad, unsigned samples)
{
   bool any = false;
   for (unsigned pixel = 0; pixel < 4; pixel++) {
      if (quad->x + pixel % 2 >= scene->width ||
          quad->y + pixel / 2 >= scene->height)
         continue;
      foreach_bit(sample, samples) {
         struct point p = sample_point(scene, quad, pixel, sample);
         if (is_inside_edges(&triangle->primitive, p) &&
             !is_clipped(triangle, p)) {
            quad->coverage[pixel] |= 1u << sample;
            any = true;
         }
      }
   }
   return any;
}

struct quad_list
raster_quads(const struct scene *scene, const struct triangle *triangle,
             bool per_sample, arena *a)
{
   struct quad_list list = {0};
   for (unsigned y = 0; y < scene->height; y += 2) {
      for (unsigned x = 0; x < scene->width; x += 2) {
         for (unsigned s = 0; s < (per_sample ? scene->samples : 1); s++) {
            struct sim_quad quad = {.x = x, .y = y, .sample = s};
            if (cover(scene, triangle, &quad,
                      per_sample ? 1u << s : bit_mask(scene->samples)))
               vec_push(a, &list.quads, quad);
         }
      }
   }
   return list;
}

unsigned
raster_test_depth(const struct scene *scene, struct contents contents,
                  const struct triangle *triangle, const struct sim_quad *quad,
                  unsigned pixel, unsigned samples, const float *depth)
{
   const struct resource *target = scene_find(scene, RESOURCE_DEPTH, 0);
   foreach_bit(sample, target ? samples : 0) {
      struct point p = sample_point(scene, quad, pixel, sample);
      float z =
         depth ? *depth : sim_interpolate(&triangle->primitive, p.x, p.y).depth;
      uint32_t *stored = contents.words[resource_number(scene, target)] +
                         first_sample(scene, quad, pixel) + sample;
      if (z < bits_to_float(*stored))
         *stored = float_to_bits(z);
      else
         samples &= ~(1u << sample);
   }

   const struct resource *query = scene_find(scene, RESOURCE_SAMPLES, 0);
   if (query)
      *contents.words[resource_number(scene, query)] += bit_count(samples);
   return samples;
}

void
raster_write_colour(const struct scene *scene, struct contents contents,
                    const struct resource *target, const struct sim_quad *quad,
                    unsigned pixel, unsigned samples, const uint32_t value[4],
                    const uint32_t second[4])
{
   size_t words = format_words(target->shape.format);
   uint32_t blended[4];
   for (unsigned c = 0; scene->blends && c < 4; c++)
      blended[c] = float_to_bits(bits_to_float(value[c]) *
                                 (1 - bits_to_float(second[c])));

   foreach_bit(sample, samples) {
      memcpy(contents.words[resource_number(scene, target)] +
                (first_sample(scene, quad, pixel) + sample) * words,
             scene->blends ? blended : value, words * sizeof(uint32_t));
   }
}
