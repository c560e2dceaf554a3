/* Assembly, clipping and coverage, against slow restatements of Vulkan's rules.
 */
#include <math.h>
#include <stdlib.h>

#include "intel/sim/raster/assemble.h"
#include "intel/sim/raster/clip.h"
#include "intel/sim/raster/outline.h"
#include "intel/sim/tests/check.h"

#define SIZE 12
#define TRIALS 2000

static const struct sample_pattern centre = {1, {0x88}};
static const struct sample_pattern four = {4, {0x62, 0xe6, 0x2a, 0xae}};

static uint16_t
coverage_at(const struct outline *outline, const struct sample_pattern *pattern,
            int x, int y)
{
   uint16_t quad[4];
   outline_cover_quad(outline, pattern, x & ~1, y & ~1, quad);
   return quad[x % 2 + y % 2 * 2];
}

/* Within the picture's border, on a grid of `step` subpixels. */
static struct grid_point
random_point(unsigned *seed, int step)
{
   struct grid_point point;
   for (unsigned i = 0; i < 2; i++)
      point.at[i] =
         SUBPIXELS + rand_r(seed) % ((SIZE - 2) * SUBPIXELS / step) * step;
   return point;
}

static void
assert_assembles(enum topology topology, unsigned vertices,
                 const char *expected)
{
   struct assembler assembler = {.topology = topology, .provoking = 2};
   struct assembled primitive;
   char text[64], *end = text;

   for (unsigned i = 0; i < vertices; i++) {
      if (!assemble_vertex(&assembler, i, &primitive))
         continue;
      for (unsigned v = 0; v < topology_vertices(topology); v++)
         *end++ = (char)((v == primitive.provoking ? 'A' : 'a') +
                         primitive.indices[v]);
      *end++ = ' ';
   }
   *end = '\0';
   assert_string_equal(text, expected);
}

static void
topologies_pick_their_vertices(UNUSED void **state)
{
   assert_assembles(TOPOLOGY_POINTS, 2, "A B ");
   assert_assembles(TOPOLOGY_LINES, 5, "aB cD ");
   assert_assembles(TOPOLOGY_LINE_STRIP, 3, "aB bC ");
   assert_assembles(TOPOLOGY_TRIANGLES, 8, "abC deF ");
   assert_assembles(TOPOLOGY_TRIANGLE_STRIP, 5, "abC bDc cdE ");
   assert_assembles(TOPOLOGY_TRIANGLE_FAN, 5, "abC acD adE ");
   assert_assembles(TOPOLOGY_LINES_ADJACENT, 9, "bC fG ");
   assert_assembles(TOPOLOGY_LINE_STRIP_ADJACENT, 5, "bC cD ");
   assert_assembles(TOPOLOGY_TRIANGLES_ADJACENT, 12, "acE giK ");
   assert_assembles(TOPOLOGY_TRIANGLE_STRIP_ADJACENT, 11, "acE cGe egI ");
}

static void
samples_on_top_and_left_edges_are_inside(UNUSED void **state)
{
   struct outline box = outline_box(grid_snap(1.5, 1.5), grid_snap(3.5, 2.5));

   for (int i = 0; i < 16; i++)
      assert_int_equal(coverage_at(&box, &centre, i % 4, i / 4),
                       i == 5 || i == 6);
}

/* The coarse grid puts many samples exactly on edges and vertices. */
static void
a_fan_covers_each_sample_once(UNUSED void **state)
{
   const struct grid_point rim[4] = {grid_snap(0, 0), grid_snap(SIZE, 0),
                                     grid_snap(SIZE, SIZE), grid_snap(0, SIZE)};
   unsigned seed = 1;

   for (unsigned trial = 0; trial < TRIALS / 10; trial++) {
      struct grid_point hub = random_point(&seed, SUBPIXELS / 8);
      uint16_t seen[SIZE * SIZE] = {0};

      for (unsigned i = 0; i < 4; i++) {
         unsigned flip = rand_r(&seed) % 2;
         struct grid_point corners[3] = {hub, rim[(i + flip) % 4],
                                         rim[(i + !flip) % 4]};
         struct outline triangle = outline_polygon(corners, 3);

         for (int p = 0; p < SIZE * SIZE; p++) {
            int x = p % SIZE, y = p / SIZE;
            struct pixel_box pixel = {{x, y}, {x + 1, y + 1}};
            uint16_t covered = coverage_at(&triangle, &four, x, y);

            assert_false(seen[p] & covered);
            assert_true(!covered || outline_touches(&triangle, pixel));
            assert_true(covered == 0xf || !outline_fills(&triangle, pixel));
            seen[p] |= covered;
         }
      }
      for (int p = 0; p < SIZE * SIZE; p++)
         assert_int_equal(seen[p], 0xf);
   }
}

/* How far along the line an end is counted if it is where two diamonds of a row
 * meet.
 */
static double
corner_lead(struct grid_point end, struct grid_point from, struct grid_point to)
{
   int dx = to.at[0] - from.at[0];
   bool at_corner =
      end.at[0] % SUBPIXELS == 0 && abs(end.at[1] % SUBPIXELS) == SUBPIXELS / 2;

   return at_corner && dx > 0 && !grid_major_axis(from, to) ? 1e-2 / dx : 0;
}

/* Turned by 45 degrees, a diamond is a square. */
static bool
leaves_diamond(struct grid_point from, struct grid_point to, int x, int y)
{
   double enter = corner_lead(from, from, to), leave = INFINITY;

   for (int sign = -1; sign <= 1; sign += 2) {
      double start = from.at[0] - 1e-3 - (x + 0.5) * SUBPIXELS +
                     sign * (from.at[1] - 1e-8 - (y + 0.5) * SUBPIXELS);
      double step = to.at[0] - from.at[0] + sign * (to.at[1] - from.at[1]);
      double a = (-SUBPIXELS / 2.0 - start) / step,
             b = (SUBPIXELS / 2.0 - start) / step;

      enter = fmax(enter, fmin(a, b));
      leave = fmin(leave, fmax(a, b));
   }
   return enter < leave && leave < 1 + corner_lead(to, from, to);
}

static void
thin_lines_follow_the_diamond_exit_rule(UNUSED void **state)
{
   unsigned seed = 2;

   for (unsigned trial = 0; trial < TRIALS; trial++) {
      int step = trial % 2 ? 1 : SUBPIXELS / 4;
      struct grid_point from = random_point(&seed, step),
                        to = random_point(&seed, step);
      struct outline line = outline_bresenham_line(from, to, 1, false);

      for (int p = 0; p < SIZE * SIZE; p++) {
         if (coverage_at(&line, &centre, p % SIZE, p / SIZE) !=
             leaves_diamond(from, to, p % SIZE, p / SIZE)) {
            fail_msg("pixel %d, %d of the line from %d, %d to %d, %d", p % SIZE,
                     p / SIZE, from.at[0], from.at[1], to.at[0], to.at[1]);
         }
      }
   }
}

static uint32_t
covered_row(const struct outline *outline, int y)
{
   uint32_t row = 0;
   for (int x = 0; x < SIZE; x++)
      row |= coverage_at(outline, &centre, x, y) << x;
   return row;
}

static void
a_line_between_pixel_edges_covers_the_pixels_between(UNUSED void **state)
{
   struct grid_point left = grid_snap(4, 2.5), right = grid_snap(8, 2.5);
   struct outline forwards = outline_bresenham_line(left, right, 1, false);
   struct outline backwards = outline_bresenham_line(right, left, 1, false);

   assert_int_equal(covered_row(&forwards, 2), 0xf0);
   assert_int_equal(covered_row(&backwards, 2), 0xf0);
}

static void
wide_lines_are_columns_or_rectangles(UNUSED void **state)
{
   struct grid_point from = grid_snap(2.5, 2.5), to = grid_snap(6.5, 6.5);
   struct outline columns = outline_bresenham_line(from, to, 3, false);
   struct outline rectangle = outline_rectangular_line(from, to, 3);

   assert_int_equal(covered_row(&columns, 1), 0x04);
   assert_int_equal(covered_row(&columns, 4), 0x38);
   assert_int_equal(covered_row(&rectangle, 4), 0x7c);
}

static void
stipples_count_along_the_line(UNUSED void **state)
{
   struct grid_point from = grid_snap(10.5, 1.5), to = grid_snap(0.5, 1.5);
   struct outline line = outline_bresenham_line(from, to, 1, false);
   struct stipple dashes = {.pattern = 0x000d, .repeat = 2};

   assert_int_equal(outline_stipple(&line, from, to, dashes, 1), 11);
   assert_int_equal(covered_row(&line, 1), 0x4f0);
}

static const struct clip_volume volume = {.low = {-2, -2},
                                          .high = {2, 2},
                                          .near = true,
                                          .far = true,
                                          .clip_distances = 1};

static struct clip_polygon
random_triangle(unsigned *seed)
{
   struct clip_polygon polygon = {.count = 3};

   for (unsigned i = 0; i < 3; i++) {
      struct clip_vertex *v = &polygon.vertices[i];
      for (unsigned c = 0; c < 4; c++)
         v->position[c] = rand_r(seed) % 64 / 8.0 - 3;
      v->distances[0] = rand_r(seed) % 8 - 2;
      v->weights[0] = i == 1;
      v->weights[1] = i == 2;
   }
   return polygon;
}

/* How far the point with these weights is within the volume. */
static double
margin(const struct clip_polygon *triangle, const double weights[2])
{
   double p[4] = {0}, distance = 0;

   for (unsigned i = 0; i < 3; i++) {
      double weight = i ? weights[i - 1] : 1 - weights[0] - weights[1];
      for (unsigned c = 0; c < 4; c++)
         p[c] += weight * triangle->vertices[i].position[c];
      distance += weight * triangle->vertices[i].distances[0];
   }
   return fmin(fmin(2 * p[3] - fmax(fabs(p[0]), fabs(p[1])), distance),
               fmin(p[2], p[3] - p[2]));
}

static void
clipping_keeps_just_what_is_inside(UNUSED void **state)
{
   unsigned seed = 3, kept = 0;

   for (unsigned trial = 0; trial < TRIALS; trial++) {
      const double probe[2] = {0.3, 0.4};
      struct clip_polygon triangle = random_triangle(&seed), part = triangle;
      bool holds_probe = clip_polygon(&volume, &part);

      for (unsigned i = 0, count = holds_probe ? part.count : 0; i < count;
           i++) {
         const double *a = part.vertices[i].weights;
         const double *b = part.vertices[(i + 1) % count].weights;

         assert_true(margin(&triangle, a) > -1e-9);
         holds_probe &= (b[0] - a[0]) * (probe[1] - a[1]) -
                           (b[1] - a[1]) * (probe[0] - a[0]) >
                        -1e-9;
      }
      if (margin(&triangle, probe) > 0) {
         assert_true(holds_probe);
         kept++;
      }
   }
   assert_true(kept > TRIALS / 20);
}

static void
culled_and_undefined_primitives_vanish(UNUSED void **state)
{
   struct clip_volume culling = {
      .low = {-1, -1}, .high = {1, 1}, .cull_distances = 2};
   struct clip_polygon line = {
      2,
      {{.position = {0, 0, 0, 1}, .distances = {0, -1}},
       {.position = {1, 0, 0, 1}, .distances = {0, 1}}}};

   assert_true(clip_polygon(&culling, &line));
   assert_false(line.vertices[0].is_new);
   line.vertices[1].distances[1] = -1;
   assert_false(clip_polygon(&culling, &line));
   line.vertices[1].position[1] = NAN;
   assert_false(clip_polygon(&volume, &line));
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(topologies_pick_their_vertices),
      cmocka_unit_test(samples_on_top_and_left_edges_are_inside),
      cmocka_unit_test(a_fan_covers_each_sample_once),
      cmocka_unit_test(thin_lines_follow_the_diamond_exit_rule),
      cmocka_unit_test(a_line_between_pixel_edges_covers_the_pixels_between),
      cmocka_unit_test(wide_lines_are_columns_or_rectangles),
      cmocka_unit_test(stipples_count_along_the_line),
      cmocka_unit_test(clipping_keeps_just_what_is_inside),
      cmocka_unit_test(culled_and_undefined_primitives_vanish),
   };

   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
