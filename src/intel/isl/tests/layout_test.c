/* Offsets that the hardware fixes, and that no two texels share memory. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "intel/isl/isl.h"

#define FORMAT(name) (&isl_format_table[ISL_FORMAT_##name])

static uint64_t
offset(const struct isl_surface *surface, unsigned index, uint32_t x,
       uint32_t y, uint32_t layer, unsigned sample)
{
   struct isl_level level = isl_level(surface, index);
   uint64_t found = isl_offset(&level, x, y, layer, sample);

   assert_int_equal(found,
                    isl_offset_in_any_tiling(&level, x, y, layer, sample));
   return found;
}

static void
tiles_order_their_bytes(UNUSED void **state)
{
   struct isl_surface s = {.format = FORMAT(R8_UINT),
                           .width = 1024,
                           .height = 128,
                           .row_pitch = 1024};

   assert_int_equal(offset(&s, 0, 600, 9, 0, 0), 9 * 1024 + 600);
   s.tiling = ISL_TILING_X;
   assert_int_equal(offset(&s, 0, 600, 9, 0, 0), 3 * 4096 + 512 + 88);
   s.tiling = ISL_TILING_Y;
   assert_int_equal(offset(&s, 0, 149, 35, 0, 0), 9 * 4096 + 512 + 48 + 5);
   s.tiling = ISL_TILING_W;
   s.row_pitch = 2048;
   assert_int_equal(offset(&s, 0, 5, 3, 0, 0), 0x1b);
   assert_int_equal(offset(&s, 0, 64 + 8, 64 + 16, 0, 0), 17 * 4096 + 0x280);
}

static void
levels_go_under_then_beside(UNUSED void **state)
{
   struct isl_surface s = {.format = FORMAT(R8_UINT),
                           .width = 40,
                           .height = 20,
                           .row_pitch = 1000,
                           .array_pitch = 36,
                           .align_width = 16,
                           .align_height = 4};

   assert_int_equal(offset(&s, 1, 0, 0, 0, 0), 20000);
   assert_int_equal(offset(&s, 2, 0, 0, 0, 0), 20032);
   assert_int_equal(offset(&s, 3, 1, 1, 2, 0), (72 + 28 + 1) * 1000 + 33);

   s.format = FORMAT(BC1_UNORM);
   assert_int_equal(offset(&s, 2, 0, 0, 0, 0), 8000 + 16 * 8);

   s.format = FORMAT(R32_UINT);
   s.dim = ISL_DIM_1D;
   s.width = 100;
   s.array_pitch = 256;
   assert_int_equal(offset(&s, 2, 3, 0, 1, 0), 4 * (256 + 128 + 64 + 3));
}

static void
samples_take_slices_or_interleave(UNUSED void **state)
{
   struct isl_surface s = {.format = FORMAT(R8_UINT),
                           .width = 8,
                           .height = 8,
                           .row_pitch = 1000,
                           .array_pitch = 8,
                           .log2_samples = 2};

   assert_int_equal(offset(&s, 0, 3, 2, 1, 2), (6 * 8 + 2) * 1000 + 3);
   s.interleaved = true;
   assert_int_equal(offset(&s, 0, 3, 2, 0, 2), 6005);
   s.log2_samples = 4;
   assert_int_equal(offset(&s, 0, 3, 2, 0, 12), 12013);

   /* A Yf tile of Gen12 holds all four samples of 32 by 32 pixels. */
   s = (struct isl_surface){.format = FORMAT(R8_UINT),
                            .tiling = ISL_TILING_YF,
                            .width = 64,
                            .height = 64,
                            .row_pitch = 64,
                            .array_pitch = 64,
                            .log2_samples = 2,
                            .mip_tail = 15,
                            .ver = 12};
   assert_int_equal(offset(&s, 0, 33, 32, 1, 3), 7 * 4096 + 3 * 1024 + 1);
}

static void
mip_tails_have_fixed_slots(UNUSED void **state)
{
   struct isl_surface s = {.format = FORMAT(R32_UINT),
                           .tiling = ISL_TILING_YF,
                           .width = 32,
                           .height = 32,
                           .row_pitch = 128,
                           .mip_tail = 1,
                           .ver = 9};
   static const uint8_t places[][2] = {
      {16, 32}, {8, 48}, {0, 56}, {0, 48}, {8, 40}};

   for (unsigned i = 0; i < ARRAY_SIZE(places); i++) {
      assert_int_equal(isl_level(&s, i + 1).x, places[i][0]);
      assert_int_equal(isl_level(&s, i + 1).y, places[i][1]);
   }
   assert_int_equal(offset(&s, 1, 0, 0, 0, 0), 4096 + 2048);
}

static void
check_disjoint(const struct isl_surface *s, unsigned levels)
{
   const size_t size = 1 << 24;
   bool *taken = calloc(size, 1);

   for (unsigned index = 0; index < levels; index++) {
      struct isl_level level = isl_level(s, index);
      uint64_t end = isl_level_end(s, &level, level.depth);
      uint32_t area = level.width * level.height;

      assert_in_range(end, 1, size);
      for (uint32_t i = 0; i < area * level.depth; i++) {
         uint64_t at = isl_offset(&level, i % level.width,
                                  i % area / level.width, i / area, 0);
         if (at + level.bytes > end || at % level.bytes || taken[at])
            fail_msg("%s, tiling %u: texel %u of level %u is misplaced",
                     s->format->name, s->tiling, i, index);
         taken[at] = true;
      }
   }
   free(taken);
}

static void
no_texels_overlap(UNUSED void **state)
{
   const struct isl_format_info *formats[] = {
      FORMAT(R8_UINT), FORMAT(R16_UINT), FORMAT(R32_UINT), FORMAT(R32G32_UINT),
      FORMAT(R32G32B32A32_UINT)};

   for (unsigned i = 0; i < 4 * ARRAY_SIZE(formats); i++) {
      for (unsigned tiling = ISL_TILING_X; tiling <= ISL_TILING_PACKED;
           tiling++) {
         check_disjoint(
            &(struct isl_surface){.format = formats[i / 4],
                                  .dim = i & 1 ? ISL_DIM_3D : ISL_DIM_2D,
                                  .tiling = tiling,
                                  .width = 33,
                                  .height = 19,
                                  .depth = 3,
                                  .row_pitch = 2048,
                                  .array_pitch = i & 1 ? 96 : 768,
                                  .align_width = 4,
                                  .align_height = 4,
                                  .mip_tail = i & 1 ? 4 : 2,
                                  .ver = i & 2 ? 12 : 9},
            6);
      }
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(tiles_order_their_bytes),
      cmocka_unit_test(levels_go_under_then_beside),
      cmocka_unit_test(samples_take_slices_or_interleave),
      cmocka_unit_test(mip_tails_have_fixed_slots),
      cmocka_unit_test(no_texels_overlap),
   };

   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
