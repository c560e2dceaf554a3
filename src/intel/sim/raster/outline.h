/* Which samples a point, line, triangle or rectangle covers. Each is a convex
 * outline, tested exactly on the grid that vertices snap to.
 */
#pragma once

#include "util/macros.h"

#define SUBPIXEL_BITS 8
#define SUBPIXELS (1 << SUBPIXEL_BITS)

/* In subpixels. */
struct grid_point {
   int32_t at[2];
};

/* In pixels, without `high`. */
struct pixel_box {
   int32_t low[2], high[2];
};

/* Inside where step[0] * x + step[1] * y + offset is not negative. */
struct edge {
   int64_t step[2], offset;
};

/* Pixel n along `axis` has the count `direction` * n + `start`. */
struct stipple {
   uint16_t pattern, repeat; /* A `repeat` of 0 draws every pixel. */
   uint8_t axis;
   int8_t direction;
   int64_t start;
};

struct outline {
   struct pixel_box box;
   unsigned edge_count;
   struct edge edges[4];
   bool whole_pixels; /* The centre of a pixel decides for all its samples. */
   bool is_smooth;
   struct stipple stipple;
};

/* A place in a pixel is a byte: x then y, each in sixteenths. */
struct sample_pattern {
   unsigned count;
   uint8_t places[16];
};

struct grid_point grid_snap(double x, double y);

/* Twice the area; positive if the corners run clockwise on the screen. */
int64_t grid_area(struct grid_point a, struct grid_point b,
                  struct grid_point c);

/* 0 if a line runs further in x than in y, or as far; otherwise 1. */
unsigned grid_major_axis(struct grid_point from, struct grid_point to);

/* Three or four corners, in either order. */
struct outline outline_polygon(const struct grid_point *corners,
                               unsigned count);
struct outline outline_box(struct grid_point low, struct grid_point high);
struct outline outline_rectangular_line(struct grid_point from,
                                        struct grid_point to, float width);
struct outline outline_bresenham_line(struct grid_point from,
                                      struct grid_point to, float width,
                                      bool last_pixel);

/* A smooth line has each pixel whose centre is within half a pixel of its
 * rectangle, and fades across that border and as far inside it.
 */
struct outline outline_smooth_line(struct grid_point from, struct grid_point to,
                                   float width);
float outline_smooth_coverage(const struct outline *line, int32_t x, int32_t y);

/* Stipples a Bresenham line from `count` on, and returns the count after it. */
uint32_t outline_stipple(struct outline *line, struct grid_point from,
                         struct grid_point to, struct stipple stipple,
                         uint32_t count);

/* False only if the outline covers nothing in the box. */
bool outline_touches(const struct outline *outline, struct pixel_box box);

/* True only if it covers everything in the box. */
bool outline_fills(const struct outline *outline, struct pixel_box box);

/* Sets a bit for each covered sample of the four pixels from (x, y), and
 * returns whether there is any.
 */
bool outline_cover_quad(const struct outline *outline,
                        const struct sample_pattern *pattern, int32_t x,
                        int32_t y, uint16_t coverage[4]);

static inline struct pixel_box
box_intersect(struct pixel_box a, struct pixel_box b)
{
   return (struct pixel_box){
      {MAX2(a.low[0], b.low[0]), MAX2(a.low[1], b.low[1])},
      {MIN2(a.high[0], b.high[0]), MIN2(a.high[1], b.high[1])},
   };
}

static inline bool
box_is_empty(struct pixel_box box)
{
   return box.low[0] >= box.high[0] || box.low[1] >= box.high[1];
}
