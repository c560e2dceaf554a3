/* Chosen layouts are legal, hold every texel once, and can be cut into levels.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "intel/isl/isl.h"

#define FORMAT(name) (&isl_format_table[ISL_FORMAT_##name])
#define ROUNDS 600

struct chosen {
   struct isl_surface surface;
   enum isl_purpose purpose;
   unsigned levels;
   uint64_t size;
};

static unsigned
pick(unsigned *seed, unsigned count)
{
   return rand_r(seed) % MAX2(count, 1);
}

static struct chosen
random_surface(unsigned *seed)
{
   /* Depth and stencil use the first three. */
   const struct isl_format_info *formats[] = {
      FORMAT(R8_UINT),         FORMAT(R16_UNORM),   FORMAT(R32_FLOAT),
      FORMAT(R8G8B8_UNORM),    FORMAT(R32G32_UINT), FORMAT(R32G32B32A32_UINT),
      FORMAT(R32G32B32_FLOAT), FORMAT(BC1_UNORM),   FORMAT(ASTC_10X6_SRGB)};
   struct chosen c = {.purpose = pick(seed, 3), .levels = 1};
   struct isl_surface *s = &c.surface;

   s->format = formats[pick(
      seed, c.purpose == ISL_FOR_DEPTH_STENCIL ? 3 : ARRAY_SIZE(formats))];
   s->ver = pick(seed, 2) ? 9 : 12;
   s->dim = pick(seed, 3);
   s->width = 1 + pick(seed, 70);
   s->height = s->dim == ISL_DIM_1D ? 1 : 1 + pick(seed, 70);
   s->depth = 1 + pick(seed, 4);
   if (s->dim == ISL_DIM_2D && c.purpose != ISL_FOR_HOST &&
       s->format->block_width == 1 && is_power_of_two(s->format->bytes))
      s->log2_samples = pick(seed, 2) * pick(seed, 5);
   if (!s->log2_samples)
      c.levels += pick(seed, last_bit(MAX2(s->width, s->height)));
   c.size = isl_choose_layout(s, c.levels, c.purpose);
   return c;
}

static void
mark_level(const struct chosen *c, unsigned index, bool *taken)
{
   const struct isl_format_info *format = c->surface.format;
   struct isl_level level = isl_level(&c->surface, index);
   uint32_t across = DIV_ROUND_UP(level.width, format->block_width);
   uint32_t area = across * DIV_ROUND_UP(level.height, format->block_height);

   for (uint32_t i = 0; i < area * level.depth << level.log2_samples; i++) {
      uint32_t slice = i / area;
      uint64_t at = isl_offset(&level, i % across, i % area / across,
                               slice % level.depth, slice / level.depth);
      assert_in_range(at + format->bytes, 1, c->size);
      assert_null(memchr(taken + at, true, format->bytes));
      memset(taken + at, true, format->bytes);
   }
}

static void
every_texel_has_its_own_bytes(UNUSED void **state)
{
   unsigned seed = 1;

   for (unsigned round = 0; round < ROUNDS; round++) {
      struct chosen c = random_surface(&seed);
      bool *taken = calloc(c.size, 1);

      assert_int_equal(c.surface.array_pitch % 4, 0);
      if (c.surface.tiling != ISL_TILING_LINEAR) {
         assert_int_equal(c.surface.row_pitch % 128, 0);
         assert_int_equal(c.size % isl_alignment(&c.surface), 0);
      }
      for (unsigned index = 0; index < c.levels; index++)
         mark_level(&c, index, taken);
      free(taken);
   }
}

static void
an_isolated_level_has_the_same_blocks(UNUSED void **state)
{
   unsigned seed = 2, checked = 0;

   for (unsigned round = 0; round < ROUNDS; round++) {
      struct chosen c = random_surface(&seed);
      if (c.surface.format->block_width == 1 || c.surface.dim == ISL_DIM_1D)
         continue;

      unsigned index = pick(&seed, c.levels);
      struct isl_level whole = isl_level(&c.surface, index);
      uint32_t layer = pick(&seed, whole.depth);
      struct isl_surface part = isl_isolate_level(
         &c.surface, index, layer,
         whole.bytes == 8 ? FORMAT(R32G32_UINT) : FORMAT(R32G32B32A32_UINT));
      struct isl_level own = isl_level(&part, 0);
      uint32_t x = part.width - 1, y = part.height - 1;

      assert_int_equal(
         part.width, DIV_ROUND_UP(whole.width, c.surface.format->block_width));
      assert_int_equal((part.x_offset | part.y_offset) % 4, 0);
      if (part.tiling != ISL_TILING_LINEAR)
         assert_int_equal(part.address % isl_alignment(&part), 0);
      assert_int_equal(part.address + isl_offset(&own, x, y, 0, 0),
                       isl_offset(&whole, x, y, layer, 0));
      checked++;
   }
   assert_in_range(checked, 20, ROUNDS);
}

static void
sizes_are_whole_tiles_and_no_more(UNUSED void **state)
{
   struct isl_surface s = {
      .format = FORMAT(R32_UINT), .width = 256, .height = 256, .depth = 1};

   assert_int_equal(isl_choose_layout(&s, 1, ISL_FOR_COLOR), 256 * 1024);
   assert_int_equal(isl_choose_layout(&s, 2, ISL_FOR_COLOR), 384 * 1024);

   s.format = FORMAT(R8_UINT);
   s.ver = 9;
   assert_int_equal(isl_choose_layout(&s, 1, ISL_FOR_DEPTH_STENCIL), 1 << 16);
   assert_int_equal(s.tiling, ISL_TILING_W);
   assert_int_equal(s.row_pitch, 512);
   s.ver = 12;
   assert_int_equal(isl_choose_layout(&s, 1, ISL_FOR_DEPTH_STENCIL), 1 << 16);
   assert_int_equal(s.tiling, ISL_TILING_Y);
   assert_int_equal(s.row_pitch, 256);
}

static void
generations_differ_in_formats(UNUSED void **state)
{
   assert_false(isl_format_support(FORMAT(R8G8B8A8_UNORM), 9) & ISL_CAN_LOAD);
   assert_true(isl_format_support(FORMAT(R8G8B8A8_UNORM), 12) & ISL_CAN_LOAD);
   assert_false(isl_format_support(FORMAT(B8G8R8A8_UNORM), 12) & ISL_CAN_LOAD);
   assert_false(isl_format_support(FORMAT(A4B4G4R4_UNORM), 9) & ISL_CAN_BLEND);
   assert_true(isl_format_support(FORMAT(A4B4G4R4_UNORM), 12) & ISL_CAN_BLEND);
   assert_int_equal(isl_format_support(FORMAT(A1B5G5R5_UNORM), 9), 0);
   assert_int_equal(isl_format_support(FORMAT(B10G10R10A2_UINT), 12),
                    ISL_CAN_FETCH_VERTICES);
   assert_int_equal(isl_format_support(FORMAT(BC7_SRGB), 9),
                    ISL_CAN_SAMPLE | ISL_CAN_FILTER);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_texel_has_its_own_bytes),
      cmocka_unit_test(an_isolated_level_has_the_same_blocks),
      cmocka_unit_test(sizes_are_whole_tiles_and_no_more),
      cmocka_unit_test(generations_differ_in_formats),
   };

   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
