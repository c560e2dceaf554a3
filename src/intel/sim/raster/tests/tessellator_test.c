/* The tessellator against Vulkan's rules, on chosen and on random factors. */
#include <math.h>
#include <stdlib.h>

#include "intel/sim/raster/tessellator.h"
#include "intel/sim/tests/check.h"

#define TRIALS 600

static struct tess_mesh mesh;

static void
run(enum tess_domain domain, enum tess_partitioning partitioning,
    enum tess_output output, struct tess_factors factors)
{
   tessellate(&(struct tess_mode){domain, partitioning, output, 63, 64},
              &factors, &mesh);
}

static bool
has_point(double u, double v)
{
   for (unsigned i = 0; i < mesh.point_count; i++) {
      if (fabs(mesh.points[i].u - u * TESS_ONE) < 2 &&
          fabs(mesh.points[i].v - v * TESS_ONE) < 2)
         return true;
   }
   return false;
}

static void
counts_follow_the_factors(UNUSED void **state)
{
   static const struct {
      enum tess_domain domain;
      enum tess_partitioning partitioning;
      struct tess_factors factors;
      unsigned points, triangles;
   } cases[] = {
      {TESS_TRIANGLES, TESS_INTEGER, {{1, 1, 1}, {1}}, 3, 1},
      {TESS_TRIANGLES, TESS_INTEGER, {{1, 1, 1.5f}, {NAN}}, 5, 4},
      {TESS_TRIANGLES, TESS_FRACTIONAL_ODD, {{1, 1, 1.5f}, {1}}, 8, 9},
      {TESS_TRIANGLES, TESS_FRACTIONAL_EVEN, {{1, 1, 1}, {1}}, 7, 6},
      {TESS_TRIANGLES, TESS_INTEGER, {{4, 2, 3}, {3}}, 12, 13},
      {TESS_TRIANGLES, TESS_INTEGER, {{1, 0, 1}, {9}}, 0, 0},
      {TESS_QUADS, TESS_FRACTIONAL_ODD, {{1, 1, 1, 1}, {-1, 1}}, 4, 2},
      {TESS_QUADS, TESS_INTEGER, {{1, 1, 1, 1}, {1, 4}}, 7, 8},
      {TESS_QUADS, TESS_INTEGER, {{1, 1, 1, NAN}, {2, 2}}, 0, 0},
      {TESS_QUADS,
       TESS_INTEGER,
       {{99, 64, 64, 64}, {64, INFINITY}},
       4225,
       8192},
      {TESS_QUADS,
       TESS_FRACTIONAL_ODD,
       {{64, 64, 64, 64}, {64, 64}},
       4096,
       7938},
   };

   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      run(cases[i].domain, cases[i].partitioning, TESS_CLOCKWISE,
          cases[i].factors);
      assert_int_equal(mesh.point_count, cases[i].points);
      assert_int_equal(mesh.index_count, 3 * cases[i].triangles);

      run(cases[i].domain, cases[i].partitioning, TESS_POINTS,
          cases[i].factors);
      assert_int_equal(mesh.index_count, cases[i].points);
   }
}

static void
each_factor_cuts_its_own_edge(UNUSED void **state)
{
   run(TESS_QUADS, TESS_INTEGER, TESS_POINTS,
       (struct tess_factors){{2, 3, 5, 7}, {3, 2}});
   assert_true(has_point(0, 0.5) && has_point(1 / 3.0, 0));
   assert_true(has_point(1, 0.2) && has_point(1 / 7.0, 1));
   assert_true(has_point(1 / 3.0, 0.5));

   run(TESS_TRIANGLES, TESS_INTEGER, TESS_POINTS,
       (struct tess_factors){{2, 3, 5}, {4}});
   assert_true(has_point(0, 0.5) && has_point(1 / 3.0, 0));
   assert_true(has_point(0.2, 0.8) && has_point(1 / 3.0, 1 / 3.0));
   assert_true(has_point(1 / 6.0, 2 / 3.0) && has_point(1 / 6.0, 5 / 12.0));
}

/* The number of lines is whole, and none lies at v = 1. */
static void
isolines_have_two_short_segments(UNUSED void **state)
{
   run(TESS_ISOLINES, TESS_FRACTIONAL_ODD, TESS_LINES,
       (struct tess_factors){.outer = {1.5f, 4}});
   assert_int_equal(mesh.point_count, 2 * 6);
   assert_int_equal(mesh.index_count, 2 * 2 * 5);
   assert_true(has_point(0.25, 0.5) && has_point(0.375, 0.5));
   assert_true(has_point(0.625, 0) && has_point(0.75, 0));
}

static void
outer_factors_alone_make_no_inner_point(UNUSED void **state)
{
   for (enum tess_domain domain = TESS_QUADS; domain < TESS_ISOLINES;
        domain++) {
      run(domain, TESS_FRACTIONAL_ODD, TESS_POINTS,
          (struct tess_factors){{3, 3, 1, 1}, {1, 1}});
      for (unsigned i = 0; i < mesh.point_count; i++)
         assert_false(mesh.points[i].u % TESS_ONE &&
                      mesh.points[i].v % TESS_ONE);
   }
}

/* So none lies wholly on one of the concentric rectangles. */
static void
triangles_span_two_rings(UNUSED void **state)
{
   run(TESS_QUADS, TESS_INTEGER, TESS_CLOCKWISE,
       (struct tess_factors){{8, 8, 8, 8}, {8, 8}});
   for (unsigned i = 0; i < mesh.index_count; i += 3) {
      unsigned rings = 0;
      for (unsigned corner = 0; corner < 3; corner++) {
         struct tess_point p = mesh.points[mesh.indices[i + corner]];
         rings |=
            1u << MIN2(MIN2(p.u, TESS_ONE - p.u), MIN2(p.v, TESS_ONE - p.v)) *
                     8 / TESS_ONE;
      }
      assert_int_equal(bit_count(rings), 2);
   }
}

static float
random_factor(unsigned *seed)
{
   float whole = (float)(1 + rand_r(seed) % (rand_r(seed) % 4 ? 6 : 66));

   switch (rand_r(seed) % 3) {
   case 0: return whole;
   case 1: return nextafterf(whole, INFINITY);
   default: return whole - (float)(rand_r(seed) % 1000) / 1000;
   }
}

static int64_t
twice_area(const uint16_t *corners)
{
   struct tess_point a = mesh.points[corners[0]], b = mesh.points[corners[1]],
                     c = mesh.points[corners[2]];

   return ((int64_t)b.u - a.u) * ((int64_t)c.v - a.v) -
          ((int64_t)c.u - a.u) * ((int64_t)b.v - a.v);
}

/* Returns how many points lie within the edge v = 0. */
static unsigned
check_edge_is_symmetric(void)
{
   int64_t balance = 0;
   unsigned count = 0;

   for (unsigned i = 0; i < mesh.point_count; i++) {
      int64_t from_middle = (int64_t)mesh.points[i].u - TESS_ONE / 2;
      if (!mesh.points[i].v && mesh.points[i].u % TESS_ONE) {
         balance += from_middle * from_middle * from_middle;
         count++;
      }
   }
   assert_int_equal(balance, 0);
   return count;
}

/* No triangle is turned over, and together they have the domain's area. */
static void
random_patches_are_covered_once(UNUSED void **state)
{
   unsigned seed = 1;

   for (unsigned trial = 0; trial < TRIALS; trial++) {
      enum tess_domain domain = trial % 2;
      enum tess_partitioning partitioning = trial % 3;
      int sign = trial % 5 ? 1 : -1;
      struct tess_factors factors;
      int64_t total = 0;

      for (unsigned i = 0; i < 6; i++)
         *(i < 4 ? &factors.outer[i] : &factors.inner[i - 4]) =
            random_factor(&seed);
      run(domain, partitioning,
          sign > 0 ? TESS_CLOCKWISE : TESS_COUNTER_CLOCKWISE, factors);

      for (unsigned i = 0; i < mesh.index_count; i += 3) {
         assert_true(sign * twice_area(mesh.indices + i) >= 0);
         total += sign * twice_area(mesh.indices + i);
      }
      assert_int_equal(total, (domain == TESS_QUADS ? 2ll : 1ll) * TESS_ONE *
                                 TESS_ONE);

      /* A neighbour of any domain cuts the shared edge alike. */
      unsigned on_edge = check_edge_is_symmetric();
      run(TESS_ISOLINES, partitioning, TESS_POINTS,
          (struct tess_factors){.outer = {1, factors.outer[1]}});
      assert_int_equal(mesh.point_count, 2 + on_edge);
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(counts_follow_the_factors),
      cmocka_unit_test(each_factor_cuts_its_own_edge),
      cmocka_unit_test(isolines_have_two_short_segments),
      cmocka_unit_test(outer_factors_alone_make_no_inner_point),
      cmocka_unit_test(triangles_span_two_rings),
      cmocka_unit_test(random_patches_are_covered_once),
   };

   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
