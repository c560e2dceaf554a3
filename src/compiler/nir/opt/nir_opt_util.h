/* Shorthands that the passes build with. */
#pragma once

#include "compiler/nir/nir_passes.h"

/* A source of an instruction that is known to have it. */
static inline nir_ref
nir_src_at(const nir_shader *s, nir_ref ref, unsigned i)
{
   return nir_srcs(s, nir_instr_at(s, ref))[i];
}

/* What a source of an instruction of b->from has become. */
static inline nir_ref
nir_mapped_src(const nir_builder *b, nir_ref ref, unsigned i)
{
   return b->map[nir_src_at(b->from, ref, i)];
}

/* What is built next stands in for this instruction of b->from. */
static inline void
nir_stand_in_for(nir_builder *b, nir_ref ref)
{
   b->line = nir_instr_at(b->from, ref)->line;
   b->flags = nir_instr_at(b->from, ref)->flags;
}

/* An operation whose second source is a 32-bit constant. */
#define nir_with_imm(op, b, x, value) nir_##op(b, x, nir_imm_int(b, value))

static inline nir_ref
nir_convert_to_32(nir_builder *b, nir_op op, nir_ref x)
{
   return nir_build(b, op, 1, 32, &x, 1, 0);
}

static inline nir_ref
nir_vec_of(nir_builder *b, const nir_ref *values, unsigned count)
{
   return count == 1 ? values[0] : nir_vec(b, count, values, count);
}

/* The high half of a 64-bit sum, given its low half and that of an addend.
 * nir_opt_load_store() recognises the shape in addresses.
 */
static inline nir_ref
nir_add_carry(nir_builder *b, nir_ref high, nir_ref low_sum, nir_ref addend)
{
   nir_ref carry = nir_ult(b, low_sum, addend);
   return nir_iadd(b, high, nir_convert_to_32(b, nir_op_b2i, carry));
}
