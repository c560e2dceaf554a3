/* What the parts of nir_lower_narrow() share. */
#pragma once

#include "compiler/nir/opt/nir_opt_util.h"

/* A load or a store whose components have `bit_size` bits. The sources, and the
 * components of the result, are words with anything above those bits.
 */
nir_ref nir_narrow_load(nir_builder *b, const nir_instr *load,
                        const nir_ref *srcs, unsigned bit_size);
void nir_narrow_store(nir_builder *b, const nir_instr *store,
                      const nir_ref *srcs, unsigned bit_size);

/* Returns x itself if its making shows that the rest is zero. */
nir_ref nir_zero_above(nir_builder *b, nir_ref x, unsigned bit_size);
