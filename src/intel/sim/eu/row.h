/* Eight 32-bit lanes, in the compiler's vector types. The few operations that C
 * has no operator for come in two forms: AVX2 and portable.
 */
#pragma once

#include <math.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "intel/sim/eu/plan.h"

#define ROW_INLINE static inline __attribute__((always_inline))

typedef uint32_t row __attribute__((vector_size(4 * EU_ROW_LANES)));
typedef int32_t signed_row __attribute__((vector_size(4 * EU_ROW_LANES)));
typedef float float_row __attribute__((vector_size(4 * EU_ROW_LANES)));
typedef double double_row __attribute__((vector_size(8 * EU_ROW_LANES)));
typedef uint16_t word_row __attribute__((vector_size(2 * EU_ROW_LANES)));

#define foreach_lane(i) for (unsigned i = 0; i < EU_ROW_LANES; i++)

ROW_INLINE row
row_of(uint32_t value)
{
   return (row){0} + value;
}

ROW_INLINE row
row_load(const void *bytes)
{
   row values;
   memcpy(&values, bytes, sizeof(values));
   return values;
}

ROW_INLINE void
row_store(void *bytes, row values)
{
   memcpy(bytes, &values, sizeof(values));
}

ROW_INLINE row
row_select(row mask, row if_set, row if_clear)
{
   return (if_set & mask) | (if_clear & ~mask);
}

/* All ones in the lanes whose bit is set. */
ROW_INLINE row
row_from_bits(uint32_t bits)
{
   return (row)((row_of(bits) & (row){1, 2, 4, 8, 16, 32, 64, 128}) != 0);
}

/* Setting the lanes one by one would stall on each. */
ROW_INLINE float_row
row_map(float (*function)(float), float_row x)
{
   return (float_row){function(x[0]), function(x[1]), function(x[2]),
                      function(x[3]), function(x[4]), function(x[5]),
                      function(x[6]), function(x[7])};
}

#ifdef __AVX2__

ROW_INLINE uint32_t
row_to_bits(row mask)
{
   return _mm256_movemask_ps((__m256)mask);
}

ROW_INLINE bool
row_is_zero(row values)
{
   return _mm256_testz_si256((__m256i)values, (__m256i)values);
}

#define row_fma(x, y, z) _mm256_fmadd_ps(x, y, z)
#define row_sqrt(x) _mm256_sqrt_ps(x)
#define row_floor(x) _mm256_floor_ps(x)
#define row_trunc(x) _mm256_round_ps(x, _MM_FROUND_TO_ZERO)
#define row_roundeven(x) _mm256_round_ps(x, _MM_FROUND_TO_NEAREST_INT)

#else

ROW_INLINE uint32_t
row_to_bits(row mask)
{
   uint32_t bits = 0;
   foreach_lane(i)
      bits |= (mask[i] >> 31) << i;
   return bits;
}

ROW_INLINE bool
row_is_zero(row values)
{
   return !row_to_bits((row)(values != 0));
}

ROW_INLINE float_row
row_fma(float_row x, float_row y, float_row z)
{
   foreach_lane(i)
      x[i] = fmaf(x[i], y[i], z[i]);
   return x;
}

#define row_sqrt(x) row_map(sqrtf, x)
#define row_floor(x) row_map(floorf, x)
#define row_trunc(x) row_map(truncf, x)
#define row_roundeven(x) row_map(roundevenf, x)

#endif
