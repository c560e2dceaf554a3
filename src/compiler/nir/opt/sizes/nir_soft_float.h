/* IEEE 754 arithmetic on doubles, built from integers. Every result is
 * correctly rounded, in the shader's rounding mode, and keeps its denormals.
 */
#pragma once

#include "compiler/nir/opt/nir_opt_util.h"

#define DOUBLE_SIGN (1ull << 63)
#define DOUBLE_FRACTION_BITS 52
#define DOUBLE_BIAS 1023

nir_ref nir_soft_add(nir_builder *b, nir_ref x, nir_ref y);
nir_ref nir_soft_multiply(nir_builder *b, nir_ref x, nir_ref y);
nir_ref nir_soft_fma(nir_builder *b, nir_ref x, nir_ref y, nir_ref addend);
nir_ref nir_soft_divide(nir_builder *b, nir_ref x, nir_ref y);
nir_ref nir_soft_sqrt(nir_builder *b, nir_ref x);

/* From 32 bits to 64, or back. */
nir_ref nir_soft_resize(nir_builder *b, nir_ref x);

/* Integers have 32 or 64 bits. */
nir_ref nir_soft_from_integer(nir_builder *b, nir_ref x, bool is_signed);
nir_ref nir_soft_to_integer(nir_builder *b, nir_ref x, unsigned bit_size,
                            bool is_signed);

nir_ref nir_soft_is_nan(nir_builder *b, nir_ref x);

/* The biased exponent, as a word. */
nir_ref nir_soft_exponent_field(nir_builder *b, nir_ref x);

/* These two take floats of 32 or 64 bits. */
static inline nir_ref
nir_soft_magnitude(nir_builder *b, nir_ref x)
{
   return nir_iand(b, x, nir_imm_like(b, x, bit_mask(nir_bit_size(b, x) - 1)));
}

static inline nir_ref
nir_soft_sign_is_set(nir_builder *b, nir_ref x)
{
   nir_ref high = nir_bit_size(b, x) == 64 ? nir_unpack_64_high(b, x) : x;
   return nir_with_imm(ilt, b, high, 0);
}
