/* Four texels at once, in vectors as wide as every 64-bit host has. */
#pragma once

#include "intel/isl/isl.h"

typedef uint32_t quad_u __attribute__((vector_size(16)));
typedef int32_t quad_i __attribute__((vector_size(16)));
typedef float quad_f __attribute__((vector_size(16)));
typedef double quad_d __attribute__((vector_size(32)));

/* By channel, and then by texel. */
union isl_quad {
   quad_u u[4];
   quad_f f[4];
};

static inline quad_u
quad_of(uint32_t value)
{
   return (quad_u){value, value, value, value};
}

static inline quad_f
quad_of_float(float value)
{
   return (quad_f){value, value, value, value};
}

static inline bool
quad_any(quad_i mask)
{
   uint64_t halves[2];

   memcpy(halves, &mask, sizeof(mask));
   return halves[0] | halves[1];
}

/* A bit for each lane of a comparison. */
static inline unsigned
quad_bits(quad_i mask)
{
   uint64_t halves[2];

   mask &= (quad_i){1, 2, 4, 8};
   memcpy(halves, &mask, sizeof(mask));
   halves[0] |= halves[1];
   return (unsigned)(halves[0] | halves[0] >> 32);
}

static inline quad_f
quad_select(quad_i mask, quad_f if_set, quad_f if_clear)
{
   return (quad_f)(((quad_i)if_set & mask) | ((quad_i)if_clear & ~mask));
}

static inline quad_i
quad_is_nan(quad_f values)
{
   return ((quad_i)values & INT32_MAX) > 0x7f800000;
}

/* NaN gives `low`. */
static inline quad_f
quad_clamp(quad_f values, float low, float high)
{
   values = quad_select(values > low, values, quad_of_float(low));
   return quad_select(values < high, values, quad_of_float(high));
}

static inline quad_u
quad_load(const uint8_t *const texels[4], unsigned offset, unsigned bytes)
{
   uint32_t dwords[4] = {0};

   for (unsigned i = 0; i < 4; i++)
      memcpy(&dwords[i], texels[i] + offset, bytes);
   return (quad_u){dwords[0], dwords[1], dwords[2], dwords[3]};
}

/* Both give the bits that isl_unpack() and isl_pack() give for each texel. */
void isl_unpack_quad(const struct isl_format_info *format,
                     const uint8_t *const texels[4], union isl_quad *quad);
void isl_pack_quad(const struct isl_format_info *format,
                   const union isl_quad *quad, unsigned mask,
                   uint8_t *const texels[4]);
