/* Division by a constant, for the lowerings that need it. */
#pragma once

#include "compiler/nir/opt/nir_opt_util.h"

/* n / d is mulhi(n >> pre_shift, multiplier) >> shift. With `wide`, the
 * multiplier has one more bit, which is set and is not stored.
 */
struct nir_reciprocal {
   uint64_t multiplier;
   unsigned pre_shift, shift;
   bool wide;
};

/* For unsigned numbers of 32 or 64 bits; d is no power of two and not 0. */
struct nir_reciprocal nir_unsigned_reciprocal(uint64_t d, unsigned bits);

/* These take 32-bit values, and a divisor that is not 0. */
nir_ref nir_udiv_by_const(nir_builder *b, nir_ref n, uint32_t d);
nir_ref nir_idiv_by_const(nir_builder *b, nir_ref n, int32_t d);

/* Cheaper, for a dividend that is known to be at most `max`. */
nir_ref nir_udiv_small_by_const(nir_builder *b, nir_ref n, uint32_t max,
                                uint32_t d);

/* n - quotient * d */
nir_ref nir_remainder_from(nir_builder *b, nir_ref n, nir_ref quotient,
                           uint32_t d);
