/* Takes addresses apart and puts them together again. */
#include "compiler/nir/opt/nir_address.h"

enum nir_memory_class
nir_memory_class(const nir_instr *instr)
{
   switch (instr->op) {
   case nir_op_load_ubo:
   case nir_op_load_constant: return NIR_CLASS_READ_ONLY;
   case nir_op_load_shared:
   case nir_op_store_shared: return NIR_CLASS_SHARED;
   case nir_op_load_scratch:
   case nir_op_store_scratch: return NIR_CLASS_SCRATCH;
   case nir_op_load_ssbo:
   case nir_op_load_global:
   case nir_op_image_load:
      return instr->flags & NIR_READ_ONLY ? NIR_CLASS_READ_ONLY
                                          : NIR_CLASS_DEVICE;
   default: return NIR_CLASS_DEVICE;
   }
}

static nir_op
load_of_same_space(nir_op op)
{
   switch (op) {
   case nir_op_store_ssbo: return nir_op_load_ssbo;
   case nir_op_store_shared: return nir_op_load_shared;
   case nir_op_store_global: return nir_op_load_global;
   case nir_op_store_scratch: return nir_op_load_scratch;
   case nir_op_load_scratch:
   case nir_op_load_ssbo:
   case nir_op_load_shared:
   case nir_op_load_global:
   case nir_op_load_ubo:
   case nir_op_load_constant: return op;
   default: return nir_op_nop;
   }
}

void
nir_split_sum(const nir_shader *s, nir_ref sum, struct nir_address *address)
{
   const nir_instr *instr = nir_instr_at(s, sum);
   if (instr->op == nir_op_const) {
      address->offset = instr->value;
   } else if (instr->op == nir_op_iadd && nir_is_const(s, instr->src[1])) {
      address->base.start = instr->src[0];
      address->offset = nir_const_value(s, instr->src[1]);
   } else {
      address->base.start = sum;
   }
}

/* Whether `ref` is the carry from adding a constant that gave `low`. */
static bool
match_carry(const nir_shader *s, nir_ref ref, nir_ref low, uint32_t *addend)
{
   if (nir_op_at(s, ref) != nir_op_b2i)
      return false;

   const nir_instr *less = nir_instr_at(s, nir_src_at(s, ref, 0));
   if (less->op != nir_op_ult || less->src[0] != low ||
       !nir_is_const(s, less->src[1]))
      return false;

   *addend = nir_const_value(s, less->src[1]);
   return true;
}

/* Only a constant that carries into the high half is a true offset. */
static void
parse_global(const nir_shader *s, nir_ref low, nir_ref high,
             struct nir_address *address)
{
   nir_split_sum(s, low, address);
   address->base.buffer = high;

   uint32_t carried = 0;
   const nir_instr *sum = nir_instr_at(s, high);
   for (unsigned i = 0; i < 2 && sum->op == nir_op_iadd; i++) {
      if (match_carry(s, sum->src[i], low, &carried))
         address->base.buffer = sum->src[!i];
   }

   address->base.bias = address->offset - carried;
   address->offset = carried;
}

static bool
has_buffer(nir_op load_op)
{
   return load_op == nir_op_load_ssbo || load_op == nir_op_load_ubo;
}

bool
nir_parse_address(const nir_shader *s, const nir_instr *instr,
                  struct nir_address *address)
{
   nir_op load_op = load_of_same_space(instr->op);
   if (load_op == nir_op_nop || (instr->flags & NIR_VOLATILE) ||
       nir_index_bytes(instr))
      return false;

   const nir_ref *srcs = nir_srcs(s, instr);
   const nir_instr *data =
      instr->op == load_op ? instr : nir_instr_at(s, srcs[instr->num_srcs - 1]);
   if (data->bit_size != 32)
      return false;

   *address = (struct nir_address){.base = {load_op, instr->flags}};
   if (load_op == nir_op_load_global) {
      parse_global(s, srcs[0], srcs[1], address);
   } else {
      address->base.buffer = has_buffer(load_op) ? srcs[0] : NIR_NONE;
      nir_split_sum(s, srcs[has_buffer(load_op)], address);
   }

   /* A back end pushes or fetches these in blocks of its own. */
   bool constant =
      load_op == nir_op_load_ubo || load_op == nir_op_load_constant;
   if (constant && !address->base.start && !(instr->flags & NIR_NON_UNIFORM))
      return false;

   /* The offsets of its words must not wrap. */
   unsigned words = instr->op == load_op
                       ? instr->num_components
                       : instr->num_srcs - nir_num_address_srcs(instr->op);
   return address->offset % 4 == 0 &&
          address->offset <= UINT32_MAX - 4 * (words - 1);
}

unsigned
nir_build_address(nir_builder *b, const struct nir_address *address,
                  nir_ref srcs[2])
{
   const struct nir_base *base = &address->base;
   nir_ref offset = nir_imm_int(b, base->bias + address->offset);
   if (base->start)
      offset = nir_iadd(b, b->map[base->start], offset);

   if (has_buffer(base->load_op)) {
      srcs[0] = b->map[base->buffer];
      srcs[1] = offset;
      return 2;
   }

   srcs[0] = offset;
   if (base->load_op != nir_op_load_global)
      return 1;

   srcs[1] = b->map[base->buffer];
   if (address->offset != 0) {
      nir_ref addend = nir_imm_int(b, address->offset);
      srcs[1] = nir_add_carry(b, srcs[1], offset, addend);
   }
   return 2;
}

void
nir_advance_address(nir_builder *b, nir_op op, nir_ref *srcs, uint32_t bytes)
{
   if (bytes == 0)
      return;

   nir_ref step = nir_imm_int(b, bytes);
   if (op == nir_op_load_global || op == nir_op_store_global) {
      srcs[0] = nir_iadd(b, srcs[0], step);
      srcs[1] = nir_add_carry(b, srcs[1], srcs[0], step);
   } else {
      nir_ref *offset = &srcs[nir_num_address_srcs(op) - 1];
      *offset = nir_iadd(b, *offset, step);
   }
}
