/* The values of texels, plain and compressed. */
#include <fenv.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "intel/isl/isl_quad.h"

#define FORMAT(name) (&isl_format_table[ISL_FORMAT_##name])
#define FLOATS(...) ((union isl_color){.f = {__VA_ARGS__}})
#define INTEGERS(...) ((union isl_color){.i = {__VA_ARGS__}})

static uint64_t
packed(const struct isl_format_info *format, union isl_color color)
{
   uint64_t texel = 0;
   isl_pack(format, color, 0xf, &texel);
   return texel;
}

static void
check_texel(const struct isl_format_info *format, uint64_t texel,
            union isl_color expected)
{
   union isl_color color = isl_unpack_block(format, &texel, 1, 0);
   assert_memory_equal(&color, &expected, sizeof(color));
}

static void
channels_lie_where_the_name_says(UNUSED void **state)
{
   check_texel(FORMAT(B5G6R5_UNORM), 0xf800, FLOATS(1, 0, 0, 1));
   check_texel(FORMAT(B8G8R8A8_SRGB), 0x330000ff, FLOATS(0, 0, 1, 0.2f));
   check_texel(FORMAT(L8A8_SRGB), 0x33ff, FLOATS(1, 1, 1, 0.2f));
   check_texel(FORMAT(R8G8_SNORM), 0x807f, FLOATS(1, -1, 0, 1));
   check_texel(FORMAT(R16_SINT), 0xfffe, INTEGERS(-2, 0, 0, 1));
   check_texel(FORMAT(R10G10B10A2_SSCALED), 0x80000bff, FLOATS(-1, 2, 0, -2));
   check_texel(FORMAT(R24X8_UNORM), 0x12ffffff, FLOATS(1, 0, 0, 1));
   check_texel(FORMAT(R11G11B10_FLOAT), 0x702003c0, FLOATS(1, 2, 0.5f, 1));
   check_texel(FORMAT(R9G9B9E5_FLOAT), 0x80010100, FLOATS(1, 0.5f, 0, 1));
   check_texel(FORMAT(YUYV_UNORM), 0xff330011, FLOATS(1, 0.2f, 0, 1));
   assert_null(isl_format_info(9));
   assert_null(isl_format_info(1023));
}

static void
packing_clamps_and_rounds_to_even(UNUSED void **state)
{
   fesetround(FE_UPWARD); /* As a kernel can leave it. */
   assert_int_equal(packed(FORMAT(R8G8B8A8_UNORM), FLOATS(0.5f, 2, -1, NAN)),
                    0xff80);
   assert_int_equal(packed(FORMAT(R8G8B8A8_SNORM), FLOATS(-2, 2, NAN, 0.001f)),
                    0x7f81);
   assert_int_equal(packed(FORMAT(R8G8_SINT), INTEGERS(-300, 300)), 0x7f80);
   assert_int_equal(packed(FORMAT(R8G8_UINT), INTEGERS(256, 3)), 0x03ff);
   assert_int_equal(packed(FORMAT(R8G8B8A8_SRGB), FLOATS(0.5f, 0, 0, 0.5f)),
                    0x800000bc);
   assert_int_equal(
      packed(FORMAT(R16G16B16A16_FLOAT), FLOATS(2049, 2051, -1e6f, 0x1p-24f)),
      0x0001fc0068026800);
   assert_int_equal(packed(FORMAT(R11G11B10_FLOAT), FLOATS(1e9f, -1, INFINITY)),
                    0xf80007bf);
   fesetround(FE_TONEAREST);
}

static void
a_mask_keeps_the_other_channels(UNUSED void **state)
{
   uint16_t texel = 0x1234;

   isl_pack(FORMAT(B4G4R4A4_UNORM), FLOATS(1, 1, 0, 0), 0x5, &texel);
   assert_int_equal(texel, 0x1f30);
}

static uint64_t
next_random(uint64_t *seed)
{
   *seed = *seed * 6364136223846793005u + 1442695040888963407u;
   return *seed ^ *seed >> 32;
}

/* But for NaNs and 32-bit fractions, a value that was read can be written. */
static void
values_survive_a_round_trip(UNUSED void **state)
{
   uint64_t seed = 1;

   for (unsigned i = 0; i < 1000 * ISL_FORMAT_LIMIT; i++) {
      const struct isl_format_info *format = isl_format_info(i / 1000);
      if (!format || format->codec != ISL_CODEC_PLAIN ||
          (format->channels[0].bits == 32 && format->type < ISL_FLOAT))
         continue;

      uint64_t texel[] = {next_random(&seed), next_random(&seed)};
      union isl_color first = isl_unpack(format, texel);
      isl_pack(format, first, 0xf, texel);
      union isl_color second = isl_unpack(format, texel);

      for (unsigned c = 0; c < 4; c++) {
         if (first.u[c] != second.u[c] &&
             !(isnan(first.f[c]) && isnan(second.f[c])))
            fail_msg("%s turns 0x%x into 0x%x", format->name, first.u[c],
                     second.u[c]);
      }
   }
}

static void
check_quad(const struct isl_format_info *format, uint64_t *seed)
{
   uint64_t memory[4][2], expected[4][2];
   uint8_t *const texels[] = {(void *)memory[0], (void *)memory[1],
                              (void *)memory[2], (void *)memory[3]};
   unsigned mask = next_random(seed) % 2 ? 0xf : next_random(seed) % 16;
   union isl_quad read, written;

   for (unsigned i = 0; i < 8; i++)
      memory[i / 2][i % 2] = next_random(seed);
   for (unsigned i = 0; i < 16; i++) {
      uint64_t bits = next_random(seed);
      written.u[i / 4][i % 4] =
         bits % 4 ? float_to_bits((float)(bits % 600) / 510) : bits >> 8;
   }
   memcpy(expected, memory, sizeof(memory));
   isl_unpack_quad(format, (const uint8_t *const *)texels, &read);
   isl_pack_quad(format, &written, mask, texels);

   for (unsigned i = 0; i < 4; i++) {
      union isl_color color = isl_unpack(format, expected[i]);
      for (unsigned c = 0; c < 4; c++) {
         assert_int_equal(read.u[c][i], color.u[c]);
         color.u[c] = written.u[c][i];
      }
      isl_pack(format, color, mask, expected[i]);
   }
   assert_memory_equal(memory, expected, sizeof(memory));
}

static void
a_quad_is_four_texels(UNUSED void **state)
{
   uint64_t seed = 1;

   for (unsigned i = 0; i < 200 * ISL_FORMAT_LIMIT; i++) {
      const struct isl_format_info *format = isl_format_info(i / 200);
      if (format && format->codec == ISL_CODEC_PLAIN)
         check_quad(format, &seed);
   }
}

static void
simple_blocks(UNUSED void **state)
{
   check_texel(FORMAT(BC1_UNORM), 0x8001ff800,
               FLOATS(170 / 255.0f, 0, 85 / 255.0f, 1));
   check_texel(FORMAT(BC1_UNORM), 0xcf800001f, FLOATS(0, 0, 0, 0));
   check_texel(FORMAT(BC1_RGB_UNORM), 0xcf800001f, FLOATS(0, 0, 0, 1));
   check_texel(FORMAT(BC4_UNORM), 0x10ff00, FLOATS(0.2f, 0, 0, 1));
   check_texel(FORMAT(BC4_SNORM), 0x7f80, FLOATS(-1, 0, 0, 1));
}

/* The digests are of what Khronos's conformance suite decodes from the same
 * random blocks. `bits` of each channel count, where decoders may round apart.
 */
static const struct {
   enum isl_format format;
   unsigned bits;
   uint32_t digest;
} digests[] = {
   {ISL_FORMAT_BC4_UNORM, 8, 0x657957fb},
   {ISL_FORMAT_BC5_UNORM, 8, 0x25c87ca3},
   {ISL_FORMAT_BC6H_FLOAT, 14, 0x08de749a},
   {ISL_FORMAT_BC6H_SIGNED_FLOAT, 14, 0xc816991f},
   {ISL_FORMAT_BC7_UNORM, 8, 0x24d9726a},
   {ISL_FORMAT_ETC2_RGB_UNORM, 8, 0xa9a17e45},
   {ISL_FORMAT_ETC2_RGBA1_UNORM, 8, 0xa4aa03db},
   {ISL_FORMAT_ETC2_RGBA_UNORM, 8, 0x42f6af80},
   {ISL_FORMAT_EAC_RG_UNORM, 11, 0xb9511503},
   {ISL_FORMAT_ASTC_5X4_SRGB, 12, 0x4bc8843e},
   {ISL_FORMAT_ASTC_12X12_SRGB, 12, 0x1111984a},
};

static void
random_blocks(UNUSED void **state)
{
   for (unsigned i = 0; i < ARRAY_SIZE(digests); i++) {
      const struct isl_format_info *format = isl_format_info(digests[i].format);
      uint64_t seed = 1;
      uint32_t digest = 0;

      for (unsigned n = 0; n < 100000; n++) {
         uint64_t block[] = {next_random(&seed), next_random(&seed)};
         union isl_color color =
            isl_unpack_block(format, block, n % format->block_width,
                             n / 16 % format->block_height);

         for (unsigned c = 0; c < 4; c++)
            digest =
               31 * digest +
               (uint32_t)lround(color.f[c] * (double)bit_mask(digests[i].bits));
      }
      if (digest != digests[i].digest)
         fail_msg("%s has the digest 0x%08x", format->name, digest);
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(channels_lie_where_the_name_says),
      cmocka_unit_test(packing_clamps_and_rounds_to_even),
      cmocka_unit_test(a_mask_keeps_the_other_channels),
      cmocka_unit_test(values_survive_a_round_trip),
      cmocka_unit_test(a_quad_is_four_texels),
      cmocka_unit_test(simple_blocks),
      cmocka_unit_test(random_blocks),
   };

   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
