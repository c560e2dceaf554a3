/* The formats that most programs use are converted here, and the rest one texel
 * at a time.
 */
#include "intel/isl/isl_quad.h"

typedef double quad_d __attribute__((vector_size(4 * sizeof(double))));

static bool
is_four_bytes(const struct isl_format_info *format)
{
   return format->bytes == 4 && format->codec == ISL_CODEC_PLAIN &&
          format->channels[3].bits == 8;
}

static quad_u
load(const uint8_t *const texels[4], unsigned offset)
{
   uint32_t dwords[4];

   for (unsigned i = 0; i < 4; i++)
      memcpy(&dwords[i], texels[i] + offset, sizeof(*dwords));
   return (quad_u){dwords[0], dwords[1], dwords[2], dwords[3]};
}

static void
store(uint8_t *const texels[4], unsigned offset, quad_u dwords)
{
   for (unsigned i = 0; i < 4; i++)
      memcpy(texels[i] + offset, &(uint32_t){dwords[i]}, sizeof(uint32_t));
}

static void
unpack_bytes(const struct isl_format_info *format, quad_u texels,
             union isl_quad *quad)
{
   const float *linear = isl_srgb8_to_linear;

   for (unsigned c = 0; c < 4; c++) {
      quad_i codes = (quad_i)(texels >> format->channels[c].start & 0xff);
      quad->f[c] = format->channels[c].type == ISL_SRGB
                      ? (quad_f){linear[codes[0]], linear[codes[1]],
                                 linear[codes[2]], linear[codes[3]]}
                      : __builtin_convertvector(codes, quad_f) / 255;
   }
}

static void
unpack_dwords(const struct isl_format_info *format,
              const uint8_t *const texels[4], union isl_quad *quad)
{
   uint32_t one = isl_is_integer(format) ? 1 : float_to_bits(1);

   for (unsigned c = 0; c < 4; c++) {
      quad->u[c] = format->channels[c].bits ? load(texels, 4 * c)
                                            : quad_of(c == 3 ? one : 0);
   }
}

void
isl_unpack_quad(const struct isl_format_info *format,
                const uint8_t *const texels[4], union isl_quad *quad)
{
   if (is_four_bytes(format) &&
       (format->type == ISL_UNORM || format->type == ISL_SRGB)) {
      unpack_bytes(format, load(texels, 0), quad);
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

void
isl_pack_quad(const struct isl_format_info *format, const union isl_quad *quad,
              unsigned mask, uint8_t *const texels[4])
{
   if (is_four_bytes(format) && format->type == ISL_UNORM && mask == 0xf) {
      store(texels, 0, pack_unorm8(format, quad));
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
