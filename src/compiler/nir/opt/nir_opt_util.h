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

/* The same for a 64-bit one. */
#define nir_with_imm64(op, b, x, value) nir_##op(b, x, nir_imm(b, 64, value))

static inline bool
nir_is_scan(nir_op op)
{
   return op == nir_op_reduce || op == nir_op_inclusive_scan ||
          op == nir_op_exclusive_scan;
}

/* Whether an instruction computes with floats of a size, or gives one. */
static inline bool
nir_has_floats(const nir_shader *s, const nir_instr *instr, unsigned bit_size)
{
   const struct nir_op_info *info = &nir_op_infos[instr->op];
   if (nir_is_scan(instr->op)) {
      return instr->bit_size == bit_size &&
             nir_index_reduction(instr) >= NIR_REDUCTION_FADD;
   }
   return (info->result_type == NIR_TYPE_FLOAT &&
           instr->bit_size == bit_size) ||
          (info->src_types[0] == NIR_TYPE_FLOAT &&
           nir_instr_at(s, instr->src[0])->bit_size == bit_size);
}

/* Moves the address sources of a load or store on by some bytes. */
void nir_advance_address(nir_builder *b, nir_op op, nir_ref *srcs,
                         uint32_t bytes);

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
