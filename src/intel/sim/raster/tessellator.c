/* Follows the chapter "Tessellation" of the Vulkan specification, and keeps its
 * rules of invariance by computing in fixed point.
 *
 * A quad is a grid and a triangle is a set of concentric rings. Either is
 * joined to each outer edge by a strip, which depends on no other outer edge.
 * Where the specification leaves a choice, ours need not be the hardware's:
 * the two short segments of a fractional edge are those nearest its middle.
 */
#include "intel/sim/raster/tessellator.h"

#include <math.h>

/* Keeps the points of a vanishing segment or ring apart after rounding. */
#define SHORTEST_SEGMENT 8

/* How an edge is cut. */
struct division {
   unsigned segments;
   uint32_t at[TESS_MAX_FACTOR + 1];
};

/* Points in a row, in the clockwise direction of the ring they belong to. */
struct side {
   unsigned segments;
   const uint32_t *at; /* How far along the outer edge each point is. */
   uint16_t points[TESS_MAX_FACTOR + 1];
};

struct builder {
   const struct tess_mode *mode;
   struct tess_mesh *mesh;
};

static float
clamp_factor(const struct tess_mode *mode, enum tess_partitioning partitioning,
             float factor)
{
   if (partitioning == TESS_FRACTIONAL_ODD)
      return fminf(fmaxf(factor, 1), mode->max_odd_factor);
   if (partitioning == TESS_FRACTIONAL_EVEN)
      return fminf(fmaxf(factor, 2), mode->max_factor);
   return ceilf(fminf(fmaxf(factor, 1), mode->max_factor));
}

static struct division
divide(const struct tess_mode *mode, enum tess_partitioning partitioning,
       float factor)
{
   double length = clamp_factor(mode, partitioning, factor);
   struct division d = {.segments = (unsigned)ceil(length)};

   if (partitioning != TESS_INTEGER)
      d.segments += d.segments % 2 != (partitioning == TESS_FRACTIONAL_ODD);

   unsigned half = d.segments / 2;
   for (unsigned i = 0; i < half; i++)
      d.at[i] = lround(TESS_ONE * i / length);

   if (d.segments % 2 == 0) {
      d.at[half] = TESS_ONE / 2;
      d.at[half - 1] = MIN2(d.at[half - 1], d.at[half] - SHORTEST_SEGMENT);
   } else if (half) {
      d.at[half] = lround(TESS_ONE * (length - 1) / (2 * length));
      d.at[half] = MAX2(d.at[half], d.at[half - 1] + SHORTEST_SEGMENT);
   }

   for (unsigned i = 0; i <= half; i++)
      d.at[d.segments - i] = TESS_ONE - d.at[i];
   return d;
}

static struct division
divide_outer(const struct builder *b, float factor)
{
   return divide(b->mode, b->mode->partitioning, factor);
}

/* There has to be an inside for the outer edges to be joined to. If no inner
 * factor asks for one, and it is not just the centre, it shares the domain's
 * corners: no outer factor may bring about a triangle away from the edges.
 */
static struct division
divide_inner(const struct builder *b, float factor, bool is_wanted)
{
   if (!is_wanted && b->mode->partitioning == TESS_FRACTIONAL_ODD)
      return (struct division){3, {0, 0, TESS_ONE, TESS_ONE}};
   return divide_outer(b, fmaxf(factor, nextafterf(1, 2)));
}

static uint16_t
add_point(const struct builder *b, uint32_t u, uint32_t v)
{
   struct tess_mesh *mesh = b->mesh;

   assert(mesh->point_count < TESS_MAX_POINTS);
   mesh->points[mesh->point_count] = (struct tess_point){u, v};
   return mesh->point_count++;
}

static void
add_index(const struct builder *b, uint16_t point)
{
   assert(b->mesh->index_count < TESS_MAX_INDICES);
   b->mesh->indices[b->mesh->index_count++] = point;
}

/* The corners are given clockwise. */
static void
add_triangle(const struct builder *b, uint16_t first, uint16_t second,
             uint16_t third)
{
   bool reversed = b->mode->output == TESS_COUNTER_CLOCKWISE;

   add_index(b, first);
   add_index(b, reversed ? third : second);
   add_index(b, reversed ? second : third);
}

/* Each segment of either side gets a triangle, in the order of their middles.
 */
static void
join(const struct builder *b, const struct side *outer,
     const struct side *inner)
{
   unsigned o = 0, i = 0;

   while (o < outer->segments || i < inner->segments) {
      bool along_outer =
         i == inner->segments ||
         (o < outer->segments &&
          outer->at[o] + outer->at[o + 1] <= inner->at[i] + inner->at[i + 1]);
      uint16_t from = outer->points[o], to = inner->points[i];

      add_triangle(b, from,
                   along_outer ? outer->points[++o] : inner->points[++i], to);
   }
}

/* Each side has all its points but the last, which is the next one's first. */
static void
close_ring(struct side *sides, unsigned count)
{
   for (unsigned i = 0; i < count; i++)
      sides[i].points[sides[i].segments] = sides[(i + 1) % count].points[0];
}

/* Sides are numbered like the outer factors: u, v or w is least on them. The
 * ring lies `inset` segments in from the ends of the divisions.
 */
static void
add_triangle_ring(const struct builder *b,
                  const struct division *const divisions[3], unsigned inset,
                  struct side sides[3])
{
   for (unsigned s = 0; s < 3; s++) {
      const struct division *d = divisions[s];
      uint32_t third = (d->at[inset] + 1) / 3;

      sides[s].segments = d->segments - 2 * inset;
      sides[s].at = d->at + inset;
      if (s && !sides[s].segments) {
         sides[s].points[0] = sides[0].points[0]; /* The centre. */
         continue;
      }

      for (unsigned i = 0; i < MAX2(sides[s].segments, 1); i++) {
         uint32_t weights[3];
         weights[s] = 2 * third;
         weights[(s + 1) % 3] = TESS_ONE - sides[s].at[i] - third;
         weights[(s + 2) % 3] = sides[s].at[i] - third;
         sides[s].points[i] = add_point(b, weights[0], weights[1]);
      }
   }
   close_ring(sides, 3);
}

static void
tessellate_triangle(const struct builder *b, const struct tess_factors *factors)
{
   unsigned segments = divide_outer(b, factors->inner[0]).segments;
   struct division inside = divide_inner(b, factors->inner[0], segments > 1);
   struct division edges[3];
   struct side outer[3], inner[3];

   for (unsigned s = 0; s < 3; s++) {
      edges[s] = divide_outer(b, factors->outer[s]);
      segments = MAX2(segments, edges[s].segments);
   }
   add_triangle_ring(
      b, (const struct division *[]){edges, edges + 1, edges + 2}, 0, outer);

   for (unsigned inset = 1; segments > 1 && 2 * inset <= inside.segments;
        inset++) {
      add_triangle_ring(b,
                        (const struct division *[]){&inside, &inside, &inside},
                        inset, inner);
      for (unsigned s = 0; s < 3; s++) {
         join(b, &outer[s], &inner[s]);
         outer[s] = inner[s];
      }
   }
   if (outer[0].segments)
      add_triangle(b, outer[0].points[0], outer[1].points[0],
                   outer[2].points[0]);
}

/* The point `step` along side `s` of a rectangle from 0 to `last`. */
static struct tess_point
around_rectangle(unsigned s, uint32_t step, struct tess_point last)
{
   switch (s) {
   case 0: return (struct tess_point){0, last.v - step};
   case 1: return (struct tess_point){step, 0};
   case 2: return (struct tess_point){last.u, step};
   default: return (struct tess_point){last.u - step, last.v};
   }
}

/* Takes its two right corners. Diagonals that point at the domain's centre make
 * concentric rings of the cells.
 */
static void
add_cell(const struct builder *b, uint16_t lower, uint16_t upper, bool descends)
{
   add_triangle(b, upper - 1, upper, descends ? lower : lower - 1);
   add_triangle(b, lower, lower - 1, descends ? upper - 1 : upper);
}

/* Adds the points and triangles that touch no outer edge. */
static void
add_grid(const struct builder *b, const struct division *across,
         const struct division *down, struct side sides[4])
{
   struct tess_point last = {across->segments - 2, down->segments - 2};
   unsigned first = b->mesh->point_count, row = last.u + 1;

   for (unsigned v = 0; v <= last.v; v++) {
      for (unsigned u = 0; u <= last.u; u++) {
         uint16_t point = add_point(b, across->at[u + 1], down->at[v + 1]);
         if (u && v)
            add_cell(b, point, point - row,
                     (2 * u > last.u) == (2 * v > last.v));
      }
   }

   for (unsigned s = 0; s < 4; s++) {
      sides[s].segments = s % 2 ? last.u : last.v;
      sides[s].at = (s % 2 ? across : down)->at + 1;
      for (unsigned i = 0; i <= sides[s].segments; i++) {
         struct tess_point cell = around_rectangle(s, i, last);
         sides[s].points[i] = first + cell.v * row + cell.u;
      }
   }
}

static void
tessellate_quad(const struct builder *b, const struct tess_factors *factors)
{
   struct division edges[4];
   struct side outer[4], inner[4];
   unsigned segments = MAX2(divide_outer(b, factors->inner[0]).segments,
                            divide_outer(b, factors->inner[1]).segments);
   struct division across = divide_inner(b, factors->inner[0], segments > 1);
   struct division down = divide_inner(b, factors->inner[1], segments > 1);

   for (unsigned s = 0; s < 4; s++) {
      edges[s] = divide_outer(b, factors->outer[s]);
      segments = MAX2(segments, edges[s].segments);
      outer[s] = (struct side){edges[s].segments, edges[s].at, {0}};
      for (unsigned i = 0; i < edges[s].segments; i++) {
         struct tess_point point = around_rectangle(
            s, edges[s].at[i], (struct tess_point){TESS_ONE, TESS_ONE});
         outer[s].points[i] = add_point(b, point.u, point.v);
      }
   }
   close_ring(outer, 4);

   if (segments == 1) {
      add_triangle(b, 1, 2, 3);
      add_triangle(b, 1, 3, 0);
      return;
   }

   add_grid(b, &across, &down, inner);
   for (unsigned s = 0; s < 4; s++)
      join(b, &outer[s], &inner[s]);
}

static void
tessellate_isolines(const struct builder *b, const struct tess_factors *factors)
{
   struct division lines = divide(b->mode, TESS_INTEGER, factors->outer[0]);
   struct division along = divide_outer(b, factors->outer[1]);

   for (unsigned v = 0; v < lines.segments; v++) {
      for (unsigned u = 0; u <= along.segments; u++) {
         uint16_t point = add_point(b, along.at[u], lines.at[v]);
         if (u) {
            add_index(b, point - 1);
            add_index(b, point);
         }
      }
   }
}

void
tessellate(const struct tess_mode *mode, const struct tess_factors *factors,
           struct tess_mesh *mesh)
{
   static const uint8_t outer_factors[] = {
      [TESS_QUADS] = 4, [TESS_TRIANGLES] = 3, [TESS_ISOLINES] = 2};
   struct builder b = {mode, mesh};

   mesh->point_count = mesh->index_count = 0;
   for (unsigned i = 0; i < outer_factors[mode->domain]; i++) {
      if (!(factors->outer[i] > 0))
         return;
   }

   switch (mode->domain) {
   case TESS_QUADS: tessellate_quad(&b, factors); break;
   case TESS_TRIANGLES: tessellate_triangle(&b, factors); break;
   case TESS_ISOLINES: tessellate_isolines(&b, factors); break;
   }

   if (mode->output == TESS_POINTS) {
      mesh->index_count = 0;
      for (unsigned i = 0; i < mesh->point_count; i++)
         add_index(&b, i);
   }
}
