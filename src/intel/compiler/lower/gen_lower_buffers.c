/* Turns accesses to buffers, push constants and constant data into pushed
 * words, accesses through the binding table, or 64-bit addresses. The hardware
 * checks the bounds of a surface but not of an address, so the last kind does
 * that itself.
 */
#include "intel/compiler/lower/gen_lower.h"

/* A cache line. Neighbouring constants share the one load of it. */
#define BLOCK_WORDS 16u

/* Whether all lanes read the same cache line, and it is known which. */
static bool
has_shared_line(const nir_builder *b, nir_ref surface, nir_ref offset)
{
   return nir_is_const(b->shader, offset) &&
          (nir_is_const(b->shader, surface) || !(b->flags & NIR_NON_UNIFORM));
}

nir_ref
gen_load_constant_word(nir_builder *b, nir_ref surface, nir_ref offset)
{
   if (!has_shared_line(b, surface, offset))
      return nir_load_ubo(b, 1, 32, surface, offset);

   uint32_t word = nir_const_value(b->shader, offset) / 4;
   nir_ref start = nir_imm_int(b, word / BLOCK_WORDS * BLOCK_WORDS * 4);
   return nir_extract(b, nir_load_ubo(b, BLOCK_WORDS, 32, surface, start),
                      word % BLOCK_WORDS);
}

static nir_op
global_form(nir_op op)
{
   return op == nir_op_store_ssbo         ? nir_op_store_global
          : op == nir_op_ssbo_atomic      ? nir_op_global_atomic
          : op == nir_op_ssbo_wide_atomic ? nir_op_global_wide_atomic
                                          : nir_op_load_global;
}

/* A uniform buffer may end inside the word that holds its last bytes. */
static unsigned
bytes_needed(const nir_instr *instr)
{
   unsigned words = instr->op == nir_op_store_ssbo ? instr->num_srcs - 2u
                                                   : instr->num_components;
   if (instr->op == nir_op_load_ubo)
      return 4 * words - 3;

   bool has_bytes =
      instr->op == nir_op_load_ssbo || instr->op == nir_op_store_ssbo;
   return has_bytes && nir_index_bytes(instr) ? nir_index_bytes(instr)
                                              : 4 * words;
}

static nir_ref
is_in_bounds(nir_builder *b, nir_ref offset, unsigned bytes, nir_ref size)
{
   /* The first test catches an offset so large that the sum wraps. */
   nir_ref last = nir_iadd(b, offset, nir_imm_int(b, bytes - 1));
   return nir_iand(b, nir_ult(b, offset, size), nir_ult(b, last, size));
}

/* If it is checked, then out of bounds it does nothing and gives zeros. */
static nir_ref
access_by_address(nir_builder *b, struct gen_lowering *l,
                  const nir_instr *instr, const nir_ref *srcs, bool is_checked)
{
   nir_ref descriptor = nir_srcs(b->from, instr)[0], offset = srcs[1];
   size_t address = offsetof(struct gen_descriptor, buffer.address);
   nir_ref low = gen_descriptor_word(b, l, descriptor, address);
   nir_ref high = gen_descriptor_word(b, l, descriptor, address + 4);
   nir_ref size = gen_descriptor_word(
      b, l, descriptor, offsetof(struct gen_descriptor, buffer.size));
   unsigned count = instr->num_components;
   nir_ref zero = nir_imm_int(b, 0);

   nir_ref operands[2 + NIR_MAX_COMPONENTS], values[NIR_MAX_COMPONENTS];
   memcpy(operands, srcs, instr->num_srcs * sizeof(*srcs));
   operands[0] = nir_iadd(b, low, offset);
   operands[1] =
      nir_iadd(b, high, nir_b2i(b, 32, nir_ult(b, operands[0], low)));

   uint16_t flags = b->flags;
   b->flags = 0;
   if (is_checked)
      nir_push_if(b, is_in_bounds(b, offset, bytes_needed(instr), size));
   b->flags = flags | (instr->op == nir_op_load_ubo ? NIR_READ_ONLY : 0);
   nir_ref result = nir_build(b, global_form(instr->op), count, instr->bit_size,
                              operands, instr->num_srcs, instr->value);
   if (!is_checked)
      return result;
   for (unsigned i = 0; i < count; i++)
      values[i] = nir_extract(b, result, i);
   nir_pop_if(b);

   for (unsigned i = 0; i < count; i++)
      values[i] = nir_if_phi(b, values[i], zero);
   return count ? nir_vec(b, count, values, count) : NIR_NONE;
}

static nir_ref
lower_storage_access(nir_builder *b, struct gen_lowering *l,
                     const nir_instr *instr, const nir_ref *srcs)
{
   nir_ref operands[2 + NIR_MAX_COMPONENTS];
   memcpy(operands, srcs, instr->num_srcs * sizeof(*srcs));
   operands[0] = gen_table_index(b, l, nir_srcs(b->from, instr)[0],
                                 GEN_CLASS_STORAGE_BUFFER, GEN_ASPECT_SURFACE);
   if (!operands[0])
      return access_by_address(b, l, instr, srcs, true);
   return nir_build(b, instr->op, instr->num_components, instr->bit_size,
                    operands, instr->num_srcs, instr->value);
}

/* NIR_NONE for a uniform buffer that has no table entry. */
static nir_ref
constant_surface(nir_builder *b, struct gen_lowering *l, const nir_instr *instr)
{
   switch (instr->op) {
   case nir_op_load_ubo:
      return gen_table_index(b, l, instr->src[0], GEN_CLASS_UNIFORM_BUFFER,
                             GEN_ASPECT_SURFACE);
   case nir_op_load_constant:
      return gen_special_surface(b, l, GEN_SURFACE_CONSTANT_DATA, 0);
   default: return gen_special_surface(b, l, GEN_SURFACE_PUSH_BLOCK, 0);
   }
}

static bool
reads_several_buffers(const nir_shader *s, const nir_instr *load)
{
   if (load->op != nir_op_load_ubo)
      return false;

   const nir_instr *index = nir_instr_at(s, load->src[0]);
   return index->op == nir_op_resource_index &&
          ((load->flags | index->flags) & NIR_NON_UNIFORM) &&
          !nir_is_literal(s, index->src[0]);
}

static nir_ref
lower_constant_load(nir_builder *b, struct gen_lowering *l,
                    const nir_instr *instr, const nir_ref *srcs)
{
   unsigned count = instr->num_components, num_pushed = 0;
   nir_ref values[NIR_MAX_COMPONENTS] = {0};
   struct gen_table_entry source;
   uint32_t start;

   bool is_known = gen_pushable_place(l, b->from, instr, &source, &start);
   for (unsigned i = 0; is_known && i < count; i++) {
      values[i] = gen_load_if_pushed(b, l, source, start + 4 * i);
      num_pushed += values[i] != NIR_NONE;
   }
   if (num_pushed == count)
      return nir_vec(b, count, values, count);

   /* A surface would take a loop over the lanes' buffers for every load. */
   if (reads_several_buffers(b->from, instr))
      return access_by_address(b, l, instr, srcs, l->request->robust_buffers);

   nir_ref surface = constant_surface(b, l, instr);
   if (!surface)
      return access_by_address(b, l, instr, srcs, true);

   nir_ref offset =
      is_known ? nir_imm_int(b, start) : srcs[instr->num_srcs - 1];
   if (!has_shared_line(b, surface, offset))
      return nir_load_ubo(b, count, 32, surface, offset);

   for (unsigned i = 0; i < count; i++) {
      if (!values[i]) {
         values[i] = gen_load_constant_word(
            b, surface, nir_iadd(b, offset, nir_imm_int(b, 4 * i)));
      }
   }
   return nir_vec(b, count, values, count);
}

nir_ref
gen_lower_buffers(nir_builder *b, const nir_instr *instr, const nir_ref *srcs,
                  void *data)
{
   struct gen_lowering *l = data;

   switch (instr->op) {
   case nir_op_resource_index:
      return gen_lower_resource_index(b, l, instr, srcs[0]);
   case nir_op_load_ubo:
   case nir_op_load_push_constant:
   case nir_op_load_constant:
   case nir_op_load_base_workgroup:
   case nir_op_load_num_workgroups:
   case nir_op_load_view_index: return lower_constant_load(b, l, instr, srcs);
   case nir_op_load_ssbo:
   case nir_op_store_ssbo:
   case nir_op_ssbo_atomic: return lower_storage_access(b, l, instr, srcs);
   /* Only a message with 64-bit addresses has 64-bit data. */
   case nir_op_ssbo_wide_atomic:
      return access_by_address(b, l, instr, srcs, true);
   case nir_op_ssbo_size:
      return gen_descriptor_word(b, l, instr->src[0],
                                 offsetof(struct gen_descriptor, buffer.size));
   default: return NIR_UNCHANGED;
   }
}
