/* The matchers that are generated from nir_rules.py, by opcode. One gives the
 * replacement of an operation on x, y and z, or NIR_NONE. An opcode without
 * rules has NULL.
 */
#pragma once

#include "compiler/nir/nir_builder.h"

typedef nir_ref (*nir_rewrite_fn)(nir_builder *b, unsigned bit_size, nir_ref x,
                                  nir_ref y, nir_ref z);

/* These match in b->from, whose use counts are known. */
typedef nir_ref (*nir_late_rewrite_fn)(nir_builder *b, unsigned bit_size,
                                       nir_ref x, nir_ref y, nir_ref z,
                                       const uint32_t *uses);

extern const nir_rewrite_fn nir_rewrites[nir_op_count];
extern const nir_late_rewrite_fn nir_late_rewrites[nir_op_count];
