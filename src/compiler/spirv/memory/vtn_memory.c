/* Loads and stores. In memory, each contiguous vector is one access. */
#include "compiler/spirv/vtn_private.h"

/* A load fills `refs`; a store only reads them. */
struct transfer {
   bool is_store;
   nir_ref *refs;
};

static nir_op
access_op(const struct vtn_builder *b, enum vtn_mode mode, bool is_store)
{
   switch (mode) {
   case VTN_MODE_SSBO: return is_store ? nir_op_store_ssbo : nir_op_load_ssbo;
   case VTN_MODE_SHARED:
      return is_store ? nir_op_store_shared : nir_op_load_shared;
   case VTN_MODE_GLOBAL:
      return is_store ? nir_op_store_global : nir_op_load_global;
   case VTN_MODE_UBO:
   case VTN_MODE_PUSH:
      vtn_require(b, !is_store, "it writes to read-only memory");
      return mode == VTN_MODE_UBO ? nir_op_load_ubo : nir_op_load_push_constant;
   default: vtn_fail(b, "this pointer cannot be used so");
   }
}

uint16_t
vtn_pointer_access_flags(const struct vtn_builder *b,
                         const struct vtn_pointer *pointer)
{
   bool is_bound = pointer->mode == VTN_MODE_UBO ||
                   pointer->mode == VTN_MODE_SSBO ||
                   pointer->mode == VTN_MODE_TEXEL;
   uint16_t flags = vtn_access_flags(
      b, is_bound ? pointer->refs[VTN_BASE] : NIR_NONE, pointer->flags);

   return pointer->mode == VTN_MODE_UBO ? flags & NIR_NON_UNIFORM : flags;
}

/* Moves `count` scalars that are `step` apart in the value. */
static void
transfer_vector(struct vtn_builder *b, const struct vtn_pointer *at,
                unsigned count, unsigned bit_size, struct transfer transfer,
                size_t step)
{
   nir_builder *nb = &b->nb;
   nir_op op = access_op(b, at->mode, transfer.is_store);
   nir_ref srcs[2 + VTN_MAX_COMPONENTS], *refs = transfer.refs;
   unsigned num_srcs = vtn_address(b, at, srcs);

   nb->flags = vtn_pointer_access_flags(b, at);
   if (transfer.is_store) {
      for (unsigned i = 0; i < count; i++) {
         nir_ref value = refs[i * step];
         srcs[num_srcs++] = bit_size == 1 ? nir_b2i(nb, 32, value) : value;
      }
      nb->flags &= ~NIR_READ_ONLY;
      nir_build(nb, op, 0, 0, srcs, num_srcs, 0);
      return;
   }

   nir_ref loaded = nir_build(nb, op, count, bit_size == 1 ? 32 : bit_size,
                              srcs, num_srcs, 0);
   for (unsigned i = 0; i < count; i++) {
      nir_ref value = nir_extract(nb, loaded, i);
      refs[i * step] =
         bit_size == 1 ? nir_ine(nb, value, nir_imm_int(nb, 0)) : value;
   }
}

static void
transfer_rows(struct vtn_builder *b, const struct vtn_pointer *at,
              struct transfer transfer)
{
   uint32_t rows = at->type->element->length;

   for (uint32_t row = 0; row < rows; row++, transfer.refs++) {
      struct vtn_pointer first = *at;
      vtn_step(b, &first, 0);
      vtn_step(b, &first, row);
      transfer_vector(b, &first, at->type->length, first.type->bit_size,
                      transfer, rows);
   }
}

static void
transfer_value(struct vtn_builder *b, const struct vtn_pointer *at,
               struct transfer transfer)
{
   const struct vtn_type *type = at->type;
   bool is_row_major = at->flags & VTN_ROW_MAJOR;

   vtn_spend(b, 1);
   if (type->kind == VTN_POINTER) {
      transfer_vector(b, at, 2, 32, transfer, 1);
   } else if (type->base && (type->length == 1 || !is_row_major)) {
      transfer_vector(b, at, type->length, type->bit_size, transfer, 1);
   } else if (type->kind == VTN_MATRIX && is_row_major) {
      transfer_rows(b, at, transfer);
   } else {
      vtn_require(b, vtn_is_composite(type), "memory cannot hold this type");
      for (uint32_t i = 0; i < type->length; i++) {
         struct vtn_pointer part = *at;
         vtn_step(b, &part, i);
         transfer_value(b, &part, transfer);
         transfer.refs += part.type->scalars;
      }
   }
}

static void
transfer_memory(struct vtn_builder *b, const struct vtn_pointer *pointer,
                uint32_t flags, struct transfer transfer)
{
   struct vtn_pointer at = *pointer;
   uint16_t alu_flags = b->nb.flags;

   vtn_enter_buffer(b, &at);
   at.flags |= flags;
   if (at.mode == VTN_MODE_GLOBAL)
      vtn_stop_killed_lanes(b);
   transfer_value(b, &at, transfer);
   b->nb.flags = alu_flags;
}

void
vtn_load(struct vtn_builder *b, const struct vtn_pointer *from, uint32_t flags,
         nir_ref *refs)
{
   vtn_check_index(b, from);
   if (from->mode == VTN_MODE_VARIABLE)
      vtn_load_variable(b, from, refs);
   else if (from->mode == VTN_MODE_DESCRIPTOR && from->type->kind != VTN_STRUCT)
      vtn_load_descriptors(b, from, refs);
   else
      transfer_memory(b, from, flags, (struct transfer){false, refs});
}

void
vtn_store(struct vtn_builder *b, const struct vtn_pointer *to, uint32_t flags,
          const nir_ref *refs)
{
   vtn_check_index(b, to);
   if (to->mode == VTN_MODE_VARIABLE) {
      vtn_require(b, to->variable->storage != SpvStorageClassInput,
                  "it writes to an input");
      vtn_store_variable(b, to, refs);
   } else {
      transfer_memory(b, to, flags, (struct transfer){true, (nir_ref *)refs});
   }
}

/* Reads all sets of memory operands. An access that takes part in the memory
 * model's ordering is simply kept as it is and where it is.
 */
static uint32_t
memory_operands(const struct vtn_builder *b, uint32_t word)
{
   const uint32_t with_word = SpvMemoryAccessAlignedMask |
                              SpvMemoryAccessMakePointerAvailableMask |
                              SpvMemoryAccessMakePointerVisibleMask;
   const uint32_t ordered = SpvMemoryAccessVolatileMask |
                            SpvMemoryAccessMakePointerAvailableMask |
                            SpvMemoryAccessMakePointerVisibleMask |
                            SpvMemoryAccessNonPrivatePointerMask;
   const uint32_t known = with_word | ordered | SpvMemoryAccessNontemporalMask;
   uint32_t seen = 0;

   for (unsigned set = 0; set < 2 && word < b->in.length; set++) {
      seen |= b->in.w[word];
      word += 1 + bit_count(b->in.w[word] & with_word);
   }
   vtn_require(b, word == b->in.length && !(seen & ~known),
               "its memory operands are invalid");
   return seen & ordered ? VTN_VOLATILE : 0;
}

static void
copy_memory(struct vtn_builder *b)
{
   const struct vtn_pointer *to = vtn_pointer_operand(b, 1);
   const struct vtn_pointer *from = vtn_pointer_operand(b, 2);
   uint32_t flags = memory_operands(b, 3);
   nir_ref *refs = vtn_alloc_refs(b, from->type);

   vtn_require(b, vtn_types_match(b, to->type, from->type),
               "the pointers' types differ");
   vtn_load(b, from, flags, refs);
   vtn_store(b, to, flags, refs);
}

void
vtn_handle_memory(struct vtn_builder *b)
{
   const struct vtn_pointer *pointer;

   switch (b->in.op) {
   case SpvOpLoad:
      pointer = vtn_pointer_operand(b, 3);
      vtn_require_result(b, vtn_types_match(b, b->in.type, pointer->type));
      vtn_load(b, pointer, memory_operands(b, 4), vtn_result(b));
      break;
   case SpvOpStore:
      pointer = vtn_pointer_operand(b, 1);
      vtn_store(b, pointer, memory_operands(b, 3),
                vtn_typed_operand(b, 2, pointer->type));
      break;
   case SpvOpAccessChain:
   case SpvOpInBoundsAccessChain:
   case SpvOpPtrAccessChain:
   case SpvOpInBoundsPtrAccessChain: vtn_access_chain(b); break;
   case SpvOpPtrEqual:
   case SpvOpPtrNotEqual:
   case SpvOpPtrDiff: vtn_compare_pointers(b); break;
   case SpvOpCopyMemory: copy_memory(b); break;
   case SpvOpArrayLength: vtn_array_length(b); break;
   case SpvOpImageTexelPointer: vtn_texel_pointer(b); break;
   default: vtn_unknown_instruction(b);
   }
}

/* The invocations take turns, a word each. */
void
vtn_zero_shared(struct vtn_builder *b, uint32_t offset, uint32_t size)
{
   nir_builder *nb = &b->nb;
   const uint32_t *group = b->info->workgroup_size;
   nir_ref zero = nir_imm_int(nb, 0);
   nir_ref own = nir_imul(nb, nir_load_local_invocation_index(nb),
                          nir_imm_int(nb, sizeof(uint32_t)));
   nir_ref first = nir_iadd(nb, own, nir_imm_int(nb, offset));

   nir_push_loop(nb);
   nir_ref at = nir_loop_phi(nb, first);
   nir_break_if(nb, nir_uge(nb, at, nir_imm_int(nb, offset + size)));
   nir_store_shared(nb, at, &zero, 1);
   nir_ref step = nir_imm_int(nb, group[0] * group[1] * group[2] * 4);
   nir_set_back_edge(nb, at, nir_iadd(nb, at, step));
   nir_pop_loop(nb);
   nir_barrier(nb, VTN_MEMORY_SHARED, true, false);
}
