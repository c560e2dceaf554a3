/* The decoders of compressed formats. Each finds one texel of one block, as the
 * Khronos Data Format Specification defines it.
 */
#pragma once

#include "intel/isl/isl.h"

__extension__ typedef unsigned __int128 isl_bits;

struct isl_rgba8 {
   uint8_t channels[4];
};

static inline uint32_t
isl_field(isl_bits bits, unsigned start, unsigned count)
{
   return start < 128 ? (uint64_t)(bits >> start) & bit_mask(count) : 0;
}

/* Removes the lowest bits. */
static inline uint32_t
isl_take(isl_bits *bits, unsigned count)
{
   uint32_t value = isl_field(*bits, 0, count);
   *bits >>= count;
   return value;
}

/* Widens a fraction by repeating its bits. */
static inline uint32_t
isl_replicate(uint32_t value, unsigned from, unsigned to)
{
   uint32_t wide = value << (to - from);
   for (unsigned filled = from; filled < to; filled *= 2)
      wide |= wide >> filled;
   return wide;
}

static inline int
isl_clamp(int value, int low, int high)
{
   return MIN2(MAX2(value, low), high);
}

union isl_color isl_decode_bc6h(isl_bits block, unsigned texel, bool is_signed);
struct isl_rgba8 isl_decode_bc7(isl_bits block, unsigned texel);

/* These take the bytes of a block as a big-endian number. */
struct isl_rgba8 isl_decode_etc2(uint64_t block, unsigned x, unsigned y,
                                 bool punch_through);
uint8_t isl_decode_eac8(uint64_t block, unsigned x, unsigned y);
float isl_decode_eac11(uint64_t block, unsigned x, unsigned y, bool is_signed);

/* Gives 16-bit fractions. The profile is that without high dynamic range. */
void isl_decode_astc(const struct isl_format_info *format, isl_bits block,
                     unsigned x, unsigned y, uint16_t color[4]);
