/* Converts between texels in memory and the values that shaders see. */
#include <fp16.h>
#include <math.h>

#include "intel/isl/isl.h"

#define SMALL_FLOAT_EXPONENT_BITS 5

/* No channel of up to 32 bits straddles two dwords. */
static uint32_t
extract(const uint32_t *dwords, struct isl_channel channel)
{
   return (dwords[channel.start / 32] >> (channel.start % 32)) &
          bit_mask(channel.bits);
}

/* Floats of 10 and 11 bits are halves without the sign and the lowest bits. */
static float
decode_float(uint32_t code, unsigned bits)
{
   if (bits < 16)
      code <<= 15 - bits;
   return fp16_ieee_to_fp32_value(code);
}

static float
decode_srgb(uint32_t code, unsigned bits)
{
   if (bits == 8)
      return isl_srgb8_to_linear[code];

   float value = (float)code / (float)bit_mask(bits);
   return value <= 0.04045f ? value / 12.92f
                            : powf((value + 0.055f) / 1.055f, 2.4f);
}

static uint32_t
decode(struct isl_channel channel, uint32_t code)
{
   unsigned bits = channel.bits;

   switch (channel.type) {
   case ISL_UNORM:
      return float_to_bits((float)code / (float)(uint32_t)bit_mask(bits));
   case ISL_SNORM:
      return float_to_bits(MAX2(
         (float)sign_extend(code, bits) / (float)bit_mask(bits - 1), -1.0f));
   case ISL_SRGB: return float_to_bits(decode_srgb(code, bits));
   case ISL_FLOAT:
      return bits == 32 ? code : float_to_bits(decode_float(code, bits));
   case ISL_USCALED: return float_to_bits((float)code);
   case ISL_SSCALED: return float_to_bits((float)sign_extend(code, bits));
   case ISL_SINT: return sign_extend(code, bits);
   default: return code;
   }
}

/* The usual sizes are worth a copy that the compiler can see through. */
static void
copy_texel(void *to, const void *from, unsigned bytes)
{
   switch (bytes) {
   case 1: memcpy(to, from, 1); break;
   case 2: memcpy(to, from, 2); break;
   case 4: memcpy(to, from, 4); break;
   case 8: memcpy(to, from, 8); break;
   default: memcpy(to, from, MIN2(bytes, sizeof(union isl_color)));
   }
}

static __attribute__((noinline)) union isl_color
unpack_any(const struct isl_format_info *format, const void *texel)
{
   union isl_color raw = {{0}}, color = {{0}};

   copy_texel(&raw, texel, format->bytes);
   if (format->type == ISL_PASSTHRU)
      return raw;

   color.u[3] = isl_is_integer(format) ? 1 : float_to_bits(1);
   if (isl_is_dwords(format)) {
      raw.u[3] = format->bytes == sizeof(raw) ? raw.u[3] : color.u[3];
      return raw;
   }
   for (unsigned i = 0; i < 4; i++) {
      struct isl_channel channel = format->channels[i];
      if (!channel.bits)
         continue;
      if (unlikely(format->codec == ISL_CODEC_SHARED_EXPONENT)) {
         color.f[i] =
            ldexpf((float)extract(raw.u, channel), (int)(raw.u[0] >> 27) - 24);
      } else {
         color.u[i] = decode(channel, extract(raw.u, channel));
      }
   }
   return color;
}

/* Most texels of most programs are four bytes of colour. */
static bool
is_unorm8(const struct isl_format_info *format)
{
   return format->format == ISL_FORMAT_R8G8B8A8_UNORM ||
          format->format == ISL_FORMAT_B8G8R8A8_UNORM;
}

union isl_color
isl_unpack(const struct isl_format_info *format, const void *texel)
{
   if (!is_unorm8(format))
      return unpack_any(format, texel);

   const uint8_t *bytes = texel;
   unsigned red = format->channels[0].start / 8;
   return (union isl_color){.f = {isl_unorm8_to_float[bytes[red]],
                                  isl_unorm8_to_float[bytes[1]],
                                  isl_unorm8_to_float[bytes[2 - red]],
                                  isl_unorm8_to_float[bytes[3]]}};
}

/* To nearest even, whatever rounding mode a kernel has left the host in. */
static int64_t
round_even(double value)
{
   double magnitude = fabs(value);
   int64_t whole = (int64_t)(magnitude + 0.5);

   whole -= (double)whole - magnitude == 0.5 ? whole & 1 : 0;
   return value < 0 ? -whole : whole;
}

/* NaN gives zero. */
static uint32_t
quantise(float value, double scale, double low, double high)
{
   double scaled = value * scale;
   return isnan(value) ? 0 : round_even(MIN2(MAX2(scaled, low), high));
}

/* The product is exact, and its only tie, 127.5, is even when rounded up. */
static uint8_t
quantise_unorm8(float value)
{
   return value > 0 ? ((unsigned)((double)MIN2(value, 1) * 510) + 1) / 2 : 0;
}

static double
power_of_two(int exponent)
{
   return bits_to_double((uint64_t)(1023 + exponent) << 52);
}

/* Too large a finite value gives the largest finite one, unless it is a half.
 */
static uint32_t
encode_float(float value, unsigned bits)
{
   bool has_sign = bits == 16;
   unsigned fraction_bits = bits - SMALL_FLOAT_EXPONENT_BITS - has_sign;
   uint32_t infinity = bit_mask(SMALL_FLOAT_EXPONENT_BITS) << fraction_bits;
   uint32_t sign = has_sign && signbit(value) ? 0x8000 : 0;

   if (isnan(value))
      return infinity | 1u << (fraction_bits - 1);
   if (!has_sign && value < 0)
      return 0;
   if (isinf(value))
      return sign | infinity;

   int exponent = MAX2((int)(float_to_bits(value) >> 23 & 0xff) - 127, -14);
   uint32_t code =
      ((uint32_t)(exponent + 14) << fraction_bits) +
      round_even(fabsf(value) * power_of_two((int)fraction_bits - exponent));
   return sign | MIN2(code, infinity - !has_sign);
}

static float
encode_srgb(float value)
{
   return value <= 0.0031308f ? value * 12.92f
                              : 1.055f * powf(value, 1 / 2.4f) - 0.055f;
}

static uint32_t
encode(struct isl_channel channel, uint32_t value)
{
   float real = bits_to_float(value);
   int64_t most = bit_mask(channel.bits), half = most / 2;

   switch (channel.type) {
   case ISL_UNORM: return quantise(real, most, 0, most);
   case ISL_SNORM: return quantise(real, half, -half, half);
   case ISL_SRGB: return quantise(encode_srgb(real), most, 0, most);
   case ISL_FLOAT:
      return channel.bits == 32 ? value : encode_float(real, channel.bits);
   case ISL_USCALED: return quantise(real, 1, 0, most);
   case ISL_SSCALED: return quantise(real, 1, -half - 1, half);
   case ISL_SINT: return MIN2(MAX2((int32_t)value, -half - 1), half);
   default: return MIN2(value, most);
   }
}

void
isl_pack(const struct isl_format_info *format, union isl_color color,
         unsigned mask, void *texel)
{
   uint32_t dwords[4] = {0};

   assert(format->codec == ISL_CODEC_PLAIN);
   if (is_unorm8(format)) {
      foreach_bit(i, mask & 0xf)
         ((uint8_t *)texel)[format->channels[i].start / 8] =
            quantise_unorm8(color.f[i]);
      return;
   }
   if (format->type == ISL_PASSTHRU) {
      copy_texel(texel, &color, format->bytes);
      return;
   }

   if ((mask & 0xf) != 0xf)
      copy_texel(dwords, texel, format->bytes);
   foreach_bit(i, mask & 0xf) {
      struct isl_channel channel = format->channels[i];
      unsigned shift = channel.start % 32;
      uint32_t *dword = &dwords[channel.start / 32];

      if (channel.bits) {
         *dword ^= (*dword ^ encode(channel, color.u[i]) << shift) &
                   bit_mask(channel.bits) << shift;
      }
   }
   copy_texel(texel, dwords, format->bytes);
}
