/* Division by a constant as multiplication by its reciprocal, the method of
 * Granlund and Montgomery.
 *
 * With m = ceil(2^p / d) and e = m * d - 2^p, (n * m) >> p is n / d whenever
 * n * e < 2^p. Each function looks for the least p for which that holds.
 */
#include "compiler/nir/opt/nir_divide.h"

typedef unsigned __int128 uint128;

/* Finds p >= *power for dividends up to `max`, and returns m. d > 1. */
static uint128
find_multiplier(uint64_t d, uint64_t max, unsigned *power)
{
   for (;; ++*power) {
      uint128 below = ~(uint128)0 >> (128 - *power); /* 2^p - 1 */
      uint64_t excess = d - 1 - (uint64_t)(below % d);
      if ((uint128)excess * max <= below)
         return below / d + 1;
   }
}

struct nir_reciprocal
nir_unsigned_reciprocal(uint64_t d, unsigned bits)
{
   unsigned power = bits, pre_shift = 0;
   uint128 m = find_multiplier(d, bit_mask(bits), &power);

   /* A shorter dividend makes room for the multiplier. */
   if (m >> bits && d % 2 == 0) {
      pre_shift = __builtin_ctzll(d);
      power = bits;
      m = find_multiplier(d >> pre_shift, bit_mask(bits - pre_shift), &power);
   }

   return (struct nir_reciprocal){
      .multiplier = (uint64_t)m & bit_mask(bits),
      .pre_shift = pre_shift,
      .shift = power - bits,
      .wide = m >> bits != 0,
   };
}

nir_ref
nir_udiv_by_const(nir_builder *b, nir_ref n, uint32_t d)
{
   if (is_power_of_two(d))
      return nir_with_imm(ushr, b, n, last_bit(d) - 1);
   if (d > INT32_MAX)
      return nir_convert_to_32(b, nir_op_b2i, nir_with_imm(uge, b, n, d));

   struct nir_reciprocal r = nir_unsigned_reciprocal(d, 32);
   n = nir_with_imm(ushr, b, n, r.pre_shift);
   nir_ref high = nir_with_imm(umul_high, b, n, r.multiplier);
   if (!r.wide)
      return nir_with_imm(ushr, b, high, r.shift);

   /* (n + high) / 2, without overflow. */
   nir_ref gap = nir_iadd(b, n, nir_ineg(b, high));
   nir_ref mean = nir_iadd(b, nir_with_imm(ushr, b, gap, 1), high);
   return nir_with_imm(ushr, b, mean, r.shift - 1);
}

static nir_ref
idiv_by_magnitude(nir_builder *b, nir_ref n, uint32_t d)
{
   if (d == 1)
      return n;

   if (is_power_of_two(d)) {
      unsigned shift = last_bit(d) - 1;
      nir_ref sign = shift > 1 ? nir_with_imm(ishr, b, n, 31) : n;
      nir_ref bias = nir_with_imm(ushr, b, sign, 32 - shift);
      return nir_with_imm(ishr, b, nir_iadd(b, n, bias), shift);
   }

   unsigned power = 32;
   uint32_t m = (uint32_t)find_multiplier(d, 1u << 31, &power);
   nir_ref high = nir_with_imm(imul_high, b, n, m);
   if (m > INT32_MAX)
      high = nir_iadd(b, high, n);

   /* The shift rounds down, which for a negative dividend is one too low. */
   nir_ref quotient = nir_with_imm(ishr, b, high, power - 32);
   return nir_iadd(b, quotient, nir_with_imm(ushr, b, n, 31));
}

nir_ref
nir_idiv_by_const(nir_builder *b, nir_ref n, int32_t d)
{
   return d > 0 ? idiv_by_magnitude(b, n, d)
                : nir_ineg(b, idiv_by_magnitude(b, n, -(uint32_t)d));
}

nir_ref
nir_udiv_small_by_const(nir_builder *b, nir_ref n, uint32_t max, uint32_t d)
{
   if (max < d)
      return nir_imm_int(b, 0);

   if (!is_power_of_two(d)) {
      unsigned power = 1;
      uint128 m = find_multiplier(d, max, &power);
      if (power < 32 && m * max <= UINT32_MAX)
         return nir_with_imm(ushr, b, nir_with_imm(imul, b, n, m), power);
   }
   return nir_udiv_by_const(b, n, d);
}

nir_ref
nir_remainder_from(nir_builder *b, nir_ref n, nir_ref quotient, uint32_t d)
{
   return nir_iadd(b, n, nir_ineg(b, nir_with_imm(imul, b, quotient, d)));
}
