/* Which bits of each 32-bit value may be set. */
#pragma once

#include "compiler/nir/nir_passes.h"

/* Start it zeroed, with an arena. It follows one shader, also while that grows.
 */
struct nir_known_bits {
   arena *arena;
   VEC(uint32_t) possible; /* By instruction, as far as it has been asked. */
};

/* The bits that may be set. As a number, that is also an upper bound. */
uint32_t nir_possible_bits(struct nir_known_bits *known, const nir_shader *s,
                           nir_ref ref);

/* A lowering that simplifies integer operations by what is known of their
 * sources. Its data is a struct nir_known_bits.
 */
nir_ref nir_simplify_bits(nir_builder *b, const nir_instr *instr,
                          const nir_ref *srcs, void *known);

/* That lowering by itself, if the shader masks or shifts anything. */
void nir_opt_bits(struct nir_pass_runner *r);
