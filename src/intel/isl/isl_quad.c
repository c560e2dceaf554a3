/* The formats that most programs use are converted here, and the rest one texel
 * at a time.
 */
#include "intel/isl/isl_quad.h"

#include <fp16.h>
#include <math.h>

/* Fractions that share one dword, and that a float holds exactly. */
static bool
is_small_unorm(const struct isl_format_info *format)
{
   return format->codec == ISL_CODEC_PLAIN && format->type == ISL_UNORM &&
          (format->bytes <= 2 || format->bytes == 4) &&
          format->channels[0].bits <= 24;
}

static bool
is_four_bytes(const struct isl_format_info *format)
{
   return format->bytes == 4 && format->codec == ISL_CODEC_PLAIN &&
          format->channels[3].bits == 8;
}

static bool
is_halves(const struct isl_format_info *format)
{
   return format->type == ISL_FLOAT && format->channels[0].bits == 16 &&
          format->channels[format->bytes / 2 - 1].bits;
}

static void
store(uint8_t *const texels[4], unsigned offset, quad_u dwords)
{
   for (unsigned i = 0; i < 4; i++)
      memcpy(texels[i] + offset, &(uint32_t){dwords[i]}, sizeof(uint32_t));
}

static void
unpack_fractions(const struct isl_format_info *format,
                 const uint8_t *const texels[4], union isl_quad *quad)
{
   const float *linear = isl_srgb8_to_linear;
   quad_u bits = format->bytes == 4   ? quad_load(texels, 0, 4)
                 : format->bytes == 2 ? quad_load(texels, 0, 2)
                                      : quad_load(texels, 0, 1);

   for (unsigned c = 0; c < 4; c++) {
      struct isl_channel channel = format->channels[c];
      int32_t most = (1 << channel.bits) - 1;
      quad_i codes = (quad_i)(bits >> channel.start) & most;

      if (!channel.bits)
         quad->f[c] = quad_of_float(c == 3);
      else if (channel.type == ISL_SRGB)
         quad->f[c] = (quad_f){linear[codes[0]], linear[codes[1]],
                               linear[codes[2]], linear[codes[3]]};
      else
         quad->f[c] = __builtin_convertvector(codes, quad_f) / (float)most;
   }
}

/* A product by a power of two moves the exponent, and normalises a denormal. */
static void
unpack_halves(const struct isl_format_info *format,
              const uint8_t *const texels[4], union isl_quad *quad)
{
   for (unsigned c = 0; c < 4; c++)
      quad->f[c] = quad_of_float(c == 3);

   for (unsigned c = 0; c < format->bytes / 2u; c++) {
      quad_u halves = quad_load(texels, 2 * c, 2), magnitudes = halves & 0x7fff;
      quad_u bits = (quad_u)((quad_f)(magnitudes << 13) * 0x1p112f);

      bits |= (quad_u)((quad_i)magnitudes >= 0x7c00) & 0x7f800000;
      bits |= (quad_u)((quad_i)magnitudes > 0x7c00) & 0x00400000;
      quad->u[c] = bits | (halves ^ magnitudes) << 16;
   }
}

static void
unpack_dwords(const struct isl_format_info *format,
              const uint8_t *const texels[4], union isl_quad *quad)
{
   uint32_t one = isl_is_integer(format) ? 1 : float_to_bits(1);

   for (unsigned c = 0; c < 4; c++) {
      quad->u[c] = format->channels[c].bits ? quad_load(texels, 4 * c, 4)
                                            : quad_of(c == 3 ? one : 0);
   }
}

void
isl_unpack_quad(const struct isl_format_info *format,
                const uint8_t *const texels[4], union isl_quad *quad)
{
   if (is_small_unorm(format) ||
       (is_four_bytes(format) && format->type == ISL_SRGB)) {
      unpack_fractions(format, texels, quad);
   } else if (is_halves(format)) {
      unpack_halves(format, texels, quad);
   } else if (isl_is_dwords(format)) {
      unpack_dwords(format, texels, quad);
   } else {
      for (unsigned i = 0; i < 4; i++) {
         union isl_color color = isl_unpack(format, texels[i]);
         for (unsigned c = 0; c < 4; c++)
            quad->u[c][i] = color.u[c];
      }
   }
}

/* The product is exact, and its only tie, 127.5, is even when rounded up. */
static quad_u
pack_unorm8(const struct isl_format_info *format, const union isl_quad *quad)
{
   quad_u texels = {0};

   for (unsigned c = 0; c < 4; c++) {
      quad_d values =
         __builtin_convertvector(quad_clamp(quad->f[c], 0, 1), quad_d);
      quad_u halves = (quad_u) __builtin_convertvector(values * 510, quad_i);
      texels |= (halves + 1) >> 1 << format->channels[c].start;
   }
   return texels;
}

static void
pack_halves(const union isl_quad *quad, unsigned channels,
            uint8_t *const texels[4])
{
   foreach_bit(c, channels) {
      for (unsigned i = 0; i < 4; i++) {
         float value = quad->f[c][i];
         uint16_t half = fp16_ieee_from_fp32_value(isnan(value) ? NAN : value);
         memcpy(texels[i] + 2 * c, &half, sizeof(half));
      }
   }
}

void
isl_pack_quad(const struct isl_format_info *format, const union isl_quad *quad,
              unsigned mask, uint8_t *const texels[4])
{
   if (is_four_bytes(format) && format->type == ISL_UNORM && mask == 0xf) {
      store(texels, 0, pack_unorm8(format, quad));
   } else if (is_halves(format)) {
      pack_halves(quad, mask & bit_mask(format->bytes / 2), texels);
   } else if (isl_is_dwords(format)) {
      foreach_bit(c, mask & 0xf) {
         if (format->channels[c].bits)
            store(texels, 4 * c, quad->u[c]);
      }
   } else {
      for (unsigned i = 0; i < 4; i++) {
         union isl_color color = {
            {quad->u[0][i], quad->u[1][i], quad->u[2][i], quad->u[3][i]}};
         isl_pack(format, color, mask, texels[i]);
      }
   }
}
