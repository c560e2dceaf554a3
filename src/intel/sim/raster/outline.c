/* Outlines and their coverage, by the rules of Vulkan's "Rasterization". */
#include "intel/sim/raster/outline.h"

#include <math.h>
#include <stdlib.h>

#define HALF_PIXEL (SUBPIXELS / 2)
#define SIXTEENTH (SUBPIXELS / 16)
#define PIXEL_CENTRE 0x88

/* Far outside any guard band, yet edge functions cannot overflow. */
#define GRID_LIMIT 0x1p28

static int32_t
snap(double pixels)
{
   return (int32_t)lrint(
      fmin(fmax(pixels * SUBPIXELS, -GRID_LIMIT), GRID_LIMIT));
}

struct grid_point
grid_snap(double x, double y)
{
   return (struct grid_point){{snap(x), snap(y)}};
}

int64_t
grid_area(struct grid_point a, struct grid_point b, struct grid_point c)
{
   return (int64_t)(b.at[0] - a.at[0]) * (c.at[1] - a.at[1]) -
          (int64_t)(c.at[0] - a.at[0]) * (b.at[1] - a.at[1]);
}

unsigned
grid_major_axis(struct grid_point from, struct grid_point to)
{
   return abs(to.at[1] - from.at[1]) > abs(to.at[0] - from.at[0]);
}

/* A sample exactly on an edge belongs to it if it is a top or a left edge. */
static struct edge
clockwise_edge(struct grid_point from, struct grid_point to)
{
   int64_t a = from.at[1] - to.at[1], b = to.at[0] - from.at[0];
   bool top_left = a > 0 || (a == 0 && b > 0);
   return (struct edge){{a, b}, -a * from.at[0] - b * from.at[1] - !top_left};
}

struct outline
outline_polygon(const struct grid_point *corners, unsigned count)
{
   int64_t area = grid_area(corners[0], corners[1], corners[2]);
   struct outline outline = {.edge_count = count};

   if (!area)
      return outline;

   outline.box =
      (struct pixel_box){{INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN}};
   for (unsigned i = 0; i < count; i++) {
      struct grid_point a = corners[i], b = corners[(i + 1) % count];
      outline.edges[i] = area > 0 ? clockwise_edge(a, b) : clockwise_edge(b, a);

      for (unsigned axis = 0; axis < 2; axis++) {
         int32_t at = a.at[axis];
         outline.box.low[axis] =
            MIN2(outline.box.low[axis], at >> SUBPIXEL_BITS);
         outline.box.high[axis] =
            MAX2(outline.box.high[axis], (at + SUBPIXELS - 1) >> SUBPIXEL_BITS);
      }
   }
   return outline;
}

struct outline
outline_box(struct grid_point low, struct grid_point high)
{
   struct grid_point corners[4] = {
      low, {{high.at[0], low.at[1]}}, high, {{low.at[0], high.at[1]}}};
   return outline_polygon(corners, 4);
}

static struct grid_point
moved(struct grid_point point, struct grid_point offset, int times)
{
   return (struct grid_point){
      {point.at[0] + times * offset.at[0], point.at[1] + times * offset.at[1]}};
}

static struct outline
band(struct grid_point from, struct grid_point to, struct grid_point half_width)
{
   struct grid_point corners[4] = {
      moved(from, half_width, -1), moved(to, half_width, -1),
      moved(to, half_width, 1), moved(from, half_width, 1)};
   return outline_polygon(corners, 4);
}

struct outline
outline_rectangular_line(struct grid_point from, struct grid_point to,
                         float width)
{
   double dx = to.at[0] - from.at[0], dy = to.at[1] - from.at[1];
   if (dx == 0 && dy == 0)
      return (struct outline){0};

   double scale = width / 2 / hypot(dx, dy);
   return band(from, to, grid_snap(-dy * scale, dx * scale));
}

struct outline
outline_smooth_line(struct grid_point from, struct grid_point to, float width)
{
   double dx = to.at[0] - from.at[0], dy = to.at[1] - from.at[1];
   if (dx == 0 && dy == 0)
      return (struct outline){0};

   double scale = 0.5 / hypot(dx, dy);
   struct grid_point cap = grid_snap(dx * scale, dy * scale);
   struct outline outline = outline_rectangular_line(
      moved(from, cap, -1), moved(to, cap, 1), width + 1);

   outline.whole_pixels = outline.is_smooth = true;
   return outline;
}

/* The first pixel along the line whose diamond the point has not left yet. */
static int32_t
next_diamond(struct grid_point point, unsigned axis, int direction)
{
   /* Vulkan settles ties by moving the ends left by a hair, and up by less. */
   int32_t pixel[2], offset[2];
   for (unsigned i = 0; i < 2; i++) {
      pixel[i] = (point.at[i] - 1) >> SUBPIXEL_BITS;
      offset[i] = point.at[i] - pixel[i] * SUBPIXELS - HALF_PIXEL;
   }

   int32_t reach = abs(offset[0]) + abs(offset[1]);
   /* But on the GPU, a line along x has left a diamond at its right corner. */
   bool owns_edge = offset[0] > 0 && (axis == 1 || offset[1] != 0);
   bool inside = reach < HALF_PIXEL || (reach == HALF_PIXEL && owns_edge);
   bool past_centre = direction > 0 ? offset[axis] > 0 : offset[axis] <= 0;
   return pixel[axis] + (past_centre && !inside) * direction;
}

/* Between its ends, a line leaves one diamond in each column (or row): that of
 * the centre within half a pixel. So it is a band, cut off by the box.
 */
struct outline
outline_bresenham_line(struct grid_point from, struct grid_point to,
                       float width, bool last_pixel)
{
   unsigned axis = grid_major_axis(from, to);
   int direction = to.at[axis] > from.at[axis] ? 1 : -1;
   struct grid_point half_width = {0}, shift = {0};

   half_width.at[!axis] = (int32_t)fmaxf(roundf(width), 1) * HALF_PIXEL;
   struct outline outline = band(from, to, half_width);
   if (box_is_empty(outline.box))
      return outline;

   shift.at[!axis] = half_width.at[!axis] - HALF_PIXEL;
   int32_t first = next_diamond(moved(from, shift, -1), axis, direction);
   int32_t end = next_diamond(moved(to, shift, -1), axis, direction) +
                 last_pixel * direction;

   outline.box.low[axis] = direction > 0 ? first : end + 1;
   outline.box.high[axis] = direction > 0 ? end : first + 1;
   outline.box.low[!axis]--;
   outline.box.high[!axis]++;
   outline.edges[1] = outline.edges[2];
   outline.edge_count = 2;
   outline.whole_pixels = true;
   return outline;
}

uint32_t
outline_stipple(struct outline *line, struct grid_point from,
                struct grid_point to, struct stipple stipple, uint32_t count)
{
   unsigned axis = grid_major_axis(from, to);
   bool forwards = to.at[axis] > from.at[axis];

   stipple.axis = axis;
   stipple.direction = forwards ? 1 : -1;
   stipple.start = (int64_t)count +
                   (forwards ? -line->box.low[axis] : line->box.high[axis] - 1);
   line->stipple = stipple;
   return count + MAX2(line->box.high[axis] - line->box.low[axis], 0);
}

static int64_t
edge_at(const struct edge *edge, int32_t x, int32_t y)
{
   return (edge->step[0] * x + edge->step[1] * y) * SUBPIXELS + edge->offset;
}

/* Between two opposite edges, this is how much of a pixel's width is inside. */
float
outline_smooth_coverage(const struct outline *line, int32_t x, int32_t y)
{
   double depth[4];

   for (unsigned i = 0; i < 4; i++) {
      const struct edge *edge = &line->edges[i];
      int64_t value =
         edge_at(edge, x, y) + (edge->step[0] + edge->step[1]) * HALF_PIXEL;
      double length = hypot((double)edge->step[0], (double)edge->step[1]);

      depth[i] = fmin((double)value / length / SUBPIXELS, 1);
   }
   return (float)(fmax(depth[0] + depth[2] - 1, 0) *
                  fmax(depth[1] + depth[3] - 1, 0));
}

/* Whether each edge has the box's best corner inside, or else its worst. */
static bool
has_corners(const struct outline *outline, struct pixel_box box, bool best)
{
   for (unsigned i = 0; i < outline->edge_count; i++) {
      const struct edge *edge = &outline->edges[i];
      if (edge_at(edge, (edge->step[0] > 0) == best ? box.high[0] : box.low[0],
                  (edge->step[1] > 0) == best ? box.high[1] : box.low[1]) < 0)
         return false;
   }
   return true;
}

bool
outline_touches(const struct outline *outline, struct pixel_box box)
{
   box = box_intersect(box, outline->box);
   return !box_is_empty(box) && has_corners(outline, box, true);
}

bool
outline_fills(const struct outline *outline, struct pixel_box box)
{
   struct pixel_box within = box_intersect(box, outline->box);
   return !outline->stipple.repeat && !memcmp(&within, &box, sizeof(box)) &&
          has_corners(outline, box, false);
}

static bool
may_draw(const struct outline *outline, int32_t x, int32_t y)
{
   const struct pixel_box *box = &outline->box;
   const struct stipple *stipple = &outline->stipple;

   if (x < box->low[0] || x >= box->high[0] || y < box->low[1] ||
       y >= box->high[1])
      return false;
   if (!stipple->repeat)
      return true;

   int64_t count =
      stipple->start + stipple->direction * (stipple->axis ? y : x);
   return stipple->pattern >> (count / stipple->repeat % 16) & 1;
}

/* A bit for each pixel of the quad whose sample at `place` is inside. */
static unsigned
cover_place(const struct outline *outline, int32_t x, int32_t y, uint8_t place)
{
   int64_t signs[4] = {0};

   for (unsigned i = 0; i < outline->edge_count; i++) {
      const struct edge *edge = &outline->edges[i];
      int64_t right = edge->step[0] * SUBPIXELS,
              down = edge->step[1] * SUBPIXELS;
      int64_t value = edge_at(edge, x, y) + (edge->step[0] * (place >> 4) +
                                             edge->step[1] * (place & 0xf)) *
                                               SIXTEENTH;

      signs[0] |= value;
      signs[1] |= value + right;
      signs[2] |= value + down;
      signs[3] |= value + right + down;
   }
   return (signs[0] >= 0) | (signs[1] >= 0) << 1 | (signs[2] >= 0) << 2 |
          (signs[3] >= 0) << 3;
}

bool
outline_cover_quad(const struct outline *outline,
                   const struct sample_pattern *pattern, int32_t x, int32_t y,
                   uint16_t coverage[4])
{
   memset(coverage, 0, 4 * sizeof(*coverage));
   if (outline->whole_pixels) {
      foreach_bit(i, cover_place(outline, x, y, PIXEL_CENTRE))
         coverage[i] = bit_mask(pattern->count);
   } else {
      for (unsigned s = 0; s < pattern->count; s++) {
         foreach_bit(i, cover_place(outline, x, y, pattern->places[s]))
            coverage[i] |= 1u << s;
      }
   }

   for (int i = 0; i < 4; i++) {
      if (coverage[i] && !may_draw(outline, x + i % 2, y + i / 2))
         coverage[i] = 0;
   }
   return coverage[0] | coverage[1] | coverage[2] | coverage[3];
}
