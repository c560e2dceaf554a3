/* Formats whose texels share a block: the choice of decoder, and BC1 to BC5. */
#include "intel/isl/isl_block.h"

static float
mix(int first, int second, int step, int steps, int one)
{
   return (float)(first * (steps - step) + second * step) /
          (float)(steps * one);
}

/* Codes 0 and 1 are the ends, and the rest lie between them. */
static int
step_of(int code, int steps)
{
   return code == 0 ? 0 : code == 1 ? steps : code - 1;
}

/* Only BC1 has the mode of three colours and transparent black. */
static struct isl_rgba8
decode_colors(uint64_t block, unsigned texel, bool bc1)
{
   static const uint8_t starts[] = {11, 5, 0}, sizes[] = {5, 6, 5};
   int code = isl_field(block, 32 + 2 * texel, 2);
   int steps =
      bc1 && isl_field(block, 0, 16) <= isl_field(block, 16, 16) ? 2 : 3;
   int step = step_of(code, steps);
   struct isl_rgba8 color = {{0, 0, 0, 255}};

   if (code > steps)
      return (struct isl_rgba8){{0}};
   for (unsigned i = 0; i < 3; i++) {
      int first =
         isl_replicate(isl_field(block, starts[i], sizes[i]), sizes[i], 8);
      int second =
         isl_replicate(isl_field(block, 16 + starts[i], sizes[i]), sizes[i], 8);
      color.channels[i] =
         (first * (steps - step) + second * step + steps / 2) / steps;
   }
   return color;
}

static float
decode_ramp(uint64_t block, unsigned texel, bool is_signed)
{
   int code = isl_field(block, 16 + 3 * texel, 3);
   int first = is_signed ? (int8_t)block : (uint8_t)block;
   int second = is_signed ? (int8_t)(block >> 8) : (uint8_t)(block >> 8);
   int steps = first > second ? 7 : 5;

   if (code > steps)
      return code == 7 ? 1 : is_signed ? -1 : 0;
   return mix(MAX2(first, -127), MAX2(second, -127), step_of(code, steps),
              steps, is_signed ? 127 : 255);
}

static union isl_color
widen(const struct isl_format_info *format, struct isl_rgba8 color)
{
   unsigned plain = format->type == ISL_SRGB ? ISL_FORMAT_R8G8B8A8_SRGB
                                             : ISL_FORMAT_R8G8B8A8_UNORM;

   if (!format->channels[3].type)
      color.channels[3] = 255;
   return isl_unpack(&isl_format_table[plain], color.channels);
}

static union isl_color
with_alpha(union isl_color color, float alpha)
{
   color.f[3] = alpha;
   return color;
}

/* `order` names the four bytes. */
static union isl_color
decode_pair(const struct isl_format_info *format, const uint8_t *bytes,
            unsigned x, const char *order)
{
   uint8_t cr = bytes[strchr(order, 'V') - order];
   uint8_t cb = bytes[strchr(order, 'U') - order];
   uint8_t luma = bytes[strchr(order, 'Y') - order + 2 * x];

   return widen(format, (struct isl_rgba8){{cr, luma, cb}});
}

static union isl_color
decode_astc(const struct isl_format_info *format, isl_bits block, unsigned x,
            unsigned y)
{
   uint16_t wide[4];
   struct isl_rgba8 narrow;
   union isl_color color;

   isl_decode_astc(format, block, x, y, wide);
   for (unsigned i = 0; i < 4; i++) {
      narrow.channels[i] = wide[i] >> 8;
      color.f[i] = wide[i] == UINT16_MAX ? 1 : (float)wide[i] / 65536;
   }
   return format->type == ISL_SRGB ? widen(format, narrow) : color;
}

union isl_color
isl_unpack_block(const struct isl_format_info *format, const void *block,
                 unsigned x, unsigned y)
{
   isl_bits bits = 0;
   memcpy(&bits, block, MIN2(format->bytes, sizeof(bits)));

   uint64_t low = (uint64_t)bits, high = (uint64_t)(bits >> 64);
   uint64_t first = __builtin_bswap64(low), second = __builtin_bswap64(high);
   bool is_signed = format->type == ISL_SNORM;
   unsigned texel = 4 * y + x;

   switch (format->codec) {
   case ISL_CODEC_BC1:
   case ISL_CODEC_BC1_RGB:
      return widen(format, decode_colors(low, texel, true));
   case ISL_CODEC_BC2:
      return with_alpha(widen(format, decode_colors(high, texel, false)),
                        (float)isl_field(low, 4 * texel, 4) / 15);
   case ISL_CODEC_BC3:
      return with_alpha(widen(format, decode_colors(high, texel, false)),
                        decode_ramp(low, texel, false));
   case ISL_CODEC_BC4:
      return (union isl_color){
         .f = {decode_ramp(low, texel, is_signed), 0, 0, 1}};
   case ISL_CODEC_BC5:
      return (union isl_color){.f = {decode_ramp(low, texel, is_signed),
                                     decode_ramp(high, texel, is_signed), 0,
                                     1}};
   case ISL_CODEC_BC6H: return isl_decode_bc6h(bits, texel, false);
   case ISL_CODEC_BC6H_SIGNED: return isl_decode_bc6h(bits, texel, true);
   case ISL_CODEC_BC7: return widen(format, isl_decode_bc7(bits, texel));
   case ISL_CODEC_ETC2_RGB:
      return widen(format, isl_decode_etc2(first, x, y, false));
   case ISL_CODEC_ETC2_RGBA1:
      return widen(format, isl_decode_etc2(first, x, y, true));
   case ISL_CODEC_ETC2_RGBA:
      return with_alpha(widen(format, isl_decode_etc2(second, x, y, false)),
                        (float)isl_decode_eac8(first, x, y) / 255);
   case ISL_CODEC_EAC_R:
      return (union isl_color){
         .f = {isl_decode_eac11(first, x, y, is_signed), 0, 0, 1}};
   case ISL_CODEC_EAC_RG:
      return (union isl_color){.f = {isl_decode_eac11(first, x, y, is_signed),
                                     isl_decode_eac11(second, x, y, is_signed),
                                     0, 1}};
   case ISL_CODEC_ASTC: return decode_astc(format, bits, x, y);
   case ISL_CODEC_YUYV: return decode_pair(format, block, x, "YUYV");
   case ISL_CODEC_UYVY: return decode_pair(format, block, x, "UYVY");
   case ISL_CODEC_YVYU: return decode_pair(format, block, x, "YVYU");
   case ISL_CODEC_VYUY: return decode_pair(format, block, x, "VYUY");
   default: return isl_unpack(format, block);
   }
}
