/* Clips, projects and culls a primitive, and makes shapes of what is left.
 *
 * Pixel threads interpolate over a triangle, so a line or a point gets one too.
 * A line's third corner lies beside its first, in the direction in which
 * nothing changes. A point's is half of its square.
 */
#include "intel/sim/raster/setup.h"

#include <float.h>
#include <stdlib.h>

/* The dwords of a URB entry's first slot. */
enum {
   HEADER_LAYER = 1,
   HEADER_VIEWPORT,
   HEADER_POINT_WIDTH,
};

enum {
   CLIP_NORMAL,
   CLIP_REJECT_ALL = 3,
};

enum {
   CULL_BOTH,
   CULL_NONE,
   CULL_FRONT,
   CULL_BACK,
};

enum {
   FILL_SOLID,
   FILL_LINES,
   FILL_POINTS,
};

#define API_DX10_1 2
#define NO_PLANES UINT32_MAX

struct corner {
   struct grid_point grid;
   float z, w;
   float weights[2];
   bool is_new;
};

/* What the shapes of one primitive have in common. */
struct source {
   struct setup *setup;
   const struct assembled *assembled;
   const union slot *entries[3];
   const struct viewport *viewport;
   unsigned count; /* Of its vertices. */
   struct sim_primitive common;
   double depth_bias;
   uint32_t first_plane;
};

static uint32_t
entry_dword(const union slot *entry, unsigned dword)
{
   return entry[dword / 4].u[dword % 4];
}

static struct sim_plane
flat_plane(uint32_t bits)
{
   struct sim_plane plane = {0};
   memcpy(&plane.origin, &bits, sizeof(bits));
   return plane;
}

static struct sim_plane
input_plane(const struct source *source, const struct input *input)
{
   const union slot *const *entries = source->entries;

   if (input->kind == INPUT_CONSTANT)
      return flat_plane(input->value);
   if (input->kind == INPUT_PRIMITIVE_ID)
      return flat_plane(source->assembled->id);
   if (input->kind == INPUT_FLAT) {
      return flat_plane(
         entry_dword(entries[source->assembled->provoking], input->value));
   }

   struct sim_plane plane = flat_plane(entry_dword(entries[0], input->value));
   if (source->count > 1)
      plane.d1 =
         bits_to_float(entry_dword(entries[1], input->value)) - plane.origin;
   if (source->count > 2)
      plane.d2 =
         bits_to_float(entry_dword(entries[2], input->value)) - plane.origin;
   return plane;
}

static struct sim_plane
sprite_plane(unsigned component, bool flipped)
{
   if (component == 1 && flipped)
      return (struct sim_plane){.d2 = -1, .origin = 1};
   return (struct sim_plane){
      .d1 = component == 0, .d2 = component == 1, .origin = component == 3};
}

static uint32_t
add_planes(const struct source *source)
{
   struct setup *setup = source->setup;
   uint32_t first = setup->planes.count;

   for (unsigned i = 0; i < setup->input_count; i++) {
      const struct input *input = &setup->inputs[i];
      vec_push(streamer_arena(setup->streamer), &setup->planes,
               input->on_sprite && source->count == 1
                  ? sprite_plane(input->component, setup->sprite_flipped)
                  : input_plane(source, input));
   }
   return first;
}

static void
add_shape(struct source *source, struct outline outline,
          const struct corner corners[3])
{
   struct setup *setup = source->setup;

   outline.box = box_intersect(outline.box, source->viewport->box);
   if (box_is_empty(outline.box))
      return;
   if (source->first_plane == NO_PLANES)
      source->first_plane = add_planes(source);

   struct shape *shape =
      vec_append(streamer_arena(setup->streamer), &setup->shapes);
   *shape = (struct shape){outline, source->common, source->first_plane,
                           source->viewport->depth_range};
   shape->outline.whole_pixels |=
      !setup->raster.multisample && setup->raster.api != API_DX10_1;

   for (unsigned i = 0; i < 3; i++) {
      const struct corner *corner = &corners[i];
      shape->primitive.vertices[i].x = (float)corner->grid.at[0] / SUBPIXELS;
      shape->primitive.vertices[i].y = (float)corner->grid.at[1] / SUBPIXELS;
      shape->primitive.vertices[i].z =
         source->depth_bias ? (float)(corner->z + source->depth_bias)
                            : corner->z;
      shape->primitive.vertices[i].w = corner->w;
      memcpy(shape->primitive.whole.weights[i], corner->weights,
             sizeof(corner->weights));
   }
}

static void
add_point(struct source *source, struct corner centre, const union slot *entry)
{
   const struct setup *setup = source->setup;
   float width = setup->sf.fixed_point_width ? setup->sf.point_width
                                             : entry->f[HEADER_POINT_WIDTH];
   if (setup->clip.enable) {
      width = fminf(fmaxf(width, setup->clip.min_point_width),
                    setup->clip.max_point_width);
   }

   int32_t half = MAX2(grid_snap(width / 2, 0).at[0], 0);
   struct corner corners[3] = {centre, centre, centre};
   for (unsigned i = 0; i < 3; i++) {
      corners[i].grid.at[0] += i == 1 ? half : -half;
      corners[i].grid.at[1] += i == 2 ? half : -half;
   }

   struct grid_point high = {{corners[1].grid.at[0], corners[2].grid.at[1]}};
   add_shape(source, outline_box(corners[0].grid, high), corners);
}

static void
add_line(struct source *source, struct corner from, struct corner to)
{
   struct setup *setup = source->setup;
   struct corner corners[3] = {from, to, from};
   struct outline outline;

   if (setup->raster.multisample || setup->raster.smooth_lines) {
      refuse_if(setup->streamer, setup->stipple.repeat,
                "stippling a rectangular line");
      outline =
         setup->raster.smooth_lines
            ? outline_smooth_line(from.grid, to.grid, setup->sf.line_width)
            : outline_rectangular_line(from.grid, to.grid,
                                       setup->sf.line_width);
      corners[2].grid.at[0] -= to.grid.at[1] - from.grid.at[1];
      corners[2].grid.at[1] += to.grid.at[0] - from.grid.at[0];
   } else {
      outline = outline_bresenham_line(from.grid, to.grid, setup->sf.line_width,
                                       setup->sf.last_pixel);
      setup->stipple_count = outline_stipple(
         &outline, from.grid, to.grid, setup->stipple, setup->stipple_count);
      corners[2].grid.at[!grid_major_axis(from.grid, to.grid)] += SUBPIXELS;
   }
   add_shape(source, outline, corners);
}

/* The three corners are those of any right angle, and the fourth is implied. */
static void
add_rectangle(struct source *source, const struct corner corners[3])
{
   struct grid_point low = corners[0].grid, high = low;

   for (unsigned i = 1; i < 3; i++) {
      for (unsigned axis = 0; axis < 2; axis++) {
         low.at[axis] = MIN2(low.at[axis], corners[i].grid.at[axis]);
         high.at[axis] = MAX2(high.at[axis], corners[i].grid.at[axis]);
      }
   }
   if (grid_area(corners[0].grid, corners[1].grid, corners[2].grid))
      add_shape(source, outline_box(low, high), corners);
}

static int64_t
fan_area(const struct corner *corners, unsigned triangle)
{
   return grid_area(corners[0].grid, corners[triangle + 1].grid,
                    corners[triangle + 2].grid);
}

/* The greater of depth's two derivatives, taken on the largest triangle. */
static double
depth_slope(const struct corner *corners, unsigned count)
{
   unsigned best = 0;
   for (unsigned i = 1; i + 2 < count; i++) {
      if (llabs(fan_area(corners, i)) > llabs(fan_area(corners, best)))
         best = i;
   }

   const struct corner *a = corners, *b = a + best + 1, *c = b + 1;
   double area = (double)fan_area(corners, best), slope = 0;
   for (unsigned axis = 0; area != 0 && axis < 2; axis++) {
      double change =
         ((double)b->z - a->z) * (c->grid.at[axis] - a->grid.at[axis]) -
         ((double)c->z - a->z) * (b->grid.at[axis] - a->grid.at[axis]);
      slope = fmax(slope, fabs(change / area) * SUBPIXELS);
   }
   return slope;
}

static double
depth_bias(const struct setup *setup, const struct corner *corners,
           unsigned count)
{
   const struct gen_raster *raster = &setup->raster;
   int exponent = -(int)setup->depth_bits;

   if (!setup->depth_bits) {
      float largest = FLT_MIN;
      for (unsigned i = 0; i < count; i++)
         largest = fmaxf(largest, fabsf(corners[i].z));
      exponent = ilogbf(fminf(largest, FLT_MAX)) - (FLT_MANT_DIG - 1);
   }

   double bias = ldexp(raster->bias_constant, exponent) +
                 raster->bias_slope * depth_slope(corners, count);
   return raster->bias_clamp > 0   ? fmin(bias, raster->bias_clamp)
          : raster->bias_clamp < 0 ? fmax(bias, raster->bias_clamp)
                                   : bias;
}

static void
fill_polygon(struct source *source, const struct corner *corners,
             unsigned count, bool clockwise)
{
   for (unsigned i = 0; i + 2 < count; i++) {
      struct corner three[3] = {corners[0], corners[i + 1], corners[i + 2]};
      struct grid_point grid[3] = {three[0].grid, three[1].grid, three[2].grid};

      /* Snapping can turn a sliver over. */
      if ((fan_area(corners, i) > 0) == clockwise)
         add_shape(source, outline_polygon(grid, 3), three);
   }
}

static void
add_polygon(struct source *source, const struct corner *corners, unsigned count)
{
   const struct gen_raster *raster = &source->setup->raster;
   double area = 0;

   for (unsigned i = 0; i + 2 < count; i++)
      area += (double)fan_area(corners, i);

   bool back = raster->front_is_ccw ? area >= 0 : area <= 0;
   if (raster->cull == CULL_BOTH ||
       raster->cull == (back ? CULL_BACK : CULL_FRONT))
      return;

   unsigned fill = back ? raster->back_fill : raster->front_fill;
   source->common.back_facing = back;
   if (fill == FILL_SOLID   ? raster->bias_solid
       : fill == FILL_LINES ? raster->bias_lines
                            : raster->bias_points)
      source->depth_bias = depth_bias(source->setup, corners, count);

   if (fill == FILL_SOLID) {
      fill_polygon(source, corners, count, area > 0);
      return;
   }

   source->common.is_part = true;
   source->setup->stipple_count = 0;
   for (unsigned i = 0; i < count; i++) {
      const struct corner *corner = &corners[i];
      unsigned vertex = (corner->weights[0] > 0) + 2 * (corner->weights[1] > 0);

      if (fill == FILL_LINES)
         add_line(source, *corner, corners[(i + 1) % count]);
      else if (!corner->is_new)
         add_point(source, *corner, source->entries[vertex]);
   }
}

static void
load_vertices(const struct source *source, unsigned replica,
              struct clip_polygon *polygon)
{
   const struct setup *setup = source->setup;
   unsigned first_distance = 4 * (1 + setup->replication.positions);

   polygon->count = source->count;
   for (unsigned i = 0; i < source->count; i++) {
      const union slot *entry = source->entries[i];
      const float *position = entry[1 + replica].f;
      struct clip_vertex *vertex = &polygon->vertices[i];

      *vertex = (struct clip_vertex){
         .position = {position[0], position[1], position[2], position[3]},
         .weights = {i == 1, i == 2},
      };
      foreach_bit(d, setup->clip.clip_distances | setup->clip.cull_distances)
         vertex->distances[d] =
            bits_to_float(entry_dword(entry, first_distance + d));
   }
}

static struct corner
project(const struct source *source, const struct clip_vertex *vertex)
{
   const struct viewport *viewport = source->viewport;
   double w = vertex->position[3], window[3];

   for (unsigned i = 0; i < 3; i++) {
      double value =
         vertex->position[i] / (source->setup->clip.no_divide ? 1 : w);
      window[i] = value * viewport->scale[i] + viewport->translate[i];
   }
   return (struct corner){
      .grid = grid_snap(window[0], window[1]),
      .z = (float)window[2],
      .w = (float)w,
      .weights = {(float)vertex->weights[0], (float)vertex->weights[1]},
      .is_new = vertex->is_new,
   };
}

static void
add_replica(struct source *source, unsigned replica)
{
   struct setup *setup = source->setup;
   const union slot *header = source->entries[source->assembled->provoking];
   uint32_t viewport =
      setup->clip.last_viewport ? header->u[HEADER_VIEWPORT] : 0;
   uint32_t layer = setup->clip.force_layer_zero ? 0 : header->u[HEADER_LAYER];
   struct corner corners[CLIP_MAX_VERTICES] = {0};
   struct clip_polygon polygon;

   source->viewport =
      setup_viewport(setup, viewport + setup->replication.viewport[replica]);
   source->depth_bias = 0;
   source->common = (struct sim_primitive){
      .layer = sim_field(layer + setup->replication.layer[replica], 10, 0),
      .viewport = source->viewport - setup->viewports,
      .topology = setup->topology,
      .plane_count = setup->input_count,
   };

   load_vertices(source, replica, &polygon);
   for (unsigned i = 1; i < source->count; i++)
      source->common.whole.w[i - 1] = (float)polygon.vertices[i].position[3];
   if (setup->clip.enable && setup->clip.mode == CLIP_NORMAL &&
       (!clip_polygon(&source->viewport->volume, &polygon) ||
        polygon.count < source->count))
      return;

   setup->primitives_kept++;
   for (unsigned i = 0; i < polygon.count; i++) {
      corners[i] = project(source, &polygon.vertices[i]);
      source->common.is_part |= corners[i].is_new;
   }

   if (source->count == 1)
      add_point(source, corners[0], source->entries[0]);
   else if (source->count == 2)
      add_line(source, corners[0], corners[1]);
   else if (setup->topology == TOPOLOGY_RECTANGLES)
      add_rectangle(source, corners);
   else
      add_polygon(source, corners, polygon.count);
}

void
setup_primitive(struct setup *setup, const struct assembled *primitive,
                const union slot *entries)
{
   struct source source = {
      .setup = setup,
      .assembled = primitive,
      .count = topology_vertices(setup->topology),
      .first_plane = NO_PLANES,
   };

   if (setup->clip.enable && setup->clip.mode == CLIP_REJECT_ALL)
      return;
   if (!primitive->continues_strip)
      setup->stipple_count = 0;
   for (unsigned i = 0; i < 3; i++)
      source.entries[i] =
         entries + (size_t)primitive->indices[i] * setup->slots;
   foreach_bit(replica, setup->replication.replicas)
      add_replica(&source, replica);
}
