/* What only the front end knows, kept for nir_insert_probes(): the lengths of
 * arrays, which array a pointer is in, reads of variables, and debugPrintfEXT.
 *
 * A variable with no initialiser starts as poison in place of undef, which the
 * builder would fold away.
 */
#include "compiler/spirv/flow/vtn_flow.h"

#define PRINTF_SET "NonSemantic.DebugPrintf"
#define PRINTF_INSTRUCTION 1

void
vtn_begin_checks(struct vtn_builder *b)
{
   b->info->is_checked = true;
   b->poison = nir_load_poison(&b->nb);
   b->poison_bool = nir_ine(&b->nb, b->poison, nir_imm_int(&b->nb, 0));
}

/* ---- Undefined values ---- */

/* Descriptors and variable pointers are not followed. */
static bool
is_data(struct vtn_builder *b, const struct vtn_type *type)
{
   vtn_spend(b, 1);
   if (type->kind == VTN_POINTER)
      return type->storage == SpvStorageClassPhysicalStorageBuffer;
   if (type->base || !vtn_is_composite(type))
      return type->base;
   if (type->kind != VTN_STRUCT)
      return is_data(b, type->element);

   for (uint32_t i = 0; i < type->length; i++) {
      if (!is_data(b, type->members[i].type))
         return false;
   }
   return true;
}

/* An output that is never read may be left unwritten on purpose. */
void
vtn_poison_variable(struct vtn_builder *b, struct vtn_variable *variable)
{
   if (variable->in_entry || !is_data(b, variable->type) ||
       (variable->io && !vtn_usage(b, variable->id)->is_loaded))
      return;

   variable->starts_as_poison = true;
   if (variable->in_memory)
      return;

   const uint8_t *sizes = vtn_word_sizes(b, variable->type);
   for (uint32_t i = 0; i < variable->type->words; i++) {
      vtn_write_cell(b, variable->index + i,
                     sizes[i] == 1 ? b->poison_bool : b->poison);
   }
}

/* Only a variable's own poison counts: any other was noted where it was read.
 * So a loop's back edge need not be known yet.
 */
static bool
may_be_poison(struct vtn_builder *b, nir_ref word)
{
   const nir_shader *s = b->nb.shader;

   for (nir_ref ref = b->may_be_poison.count; ref <= word; ref++) {
      nir_op op = nir_op_at(s, ref);
      bool may =
         ref == b->poison || ref == b->poison_bool || op == nir_op_load_var;

      nir_foreach_src(s, ref, src)
         may |= op == nir_op_phi && src < ref && b->may_be_poison.data[src];
      vec_push(b->scratch, &b->may_be_poison, may);
   }
   return b->may_be_poison.data[word];
}

nir_ref
vtn_note_read(struct vtn_builder *b, nir_ref word)
{
   if (!may_be_poison(b, word))
      return word;

   nir_ref read =
      nir_read_variable(&b->nb, word, b->nb.line & NIR_INDEX_MAX_BASE);
   if (vtn_is_non_uniform(b, word))
      vtn_mark_non_uniform(b, read);
   return read;
}

static nir_ref
poison_of_size(struct vtn_builder *b, unsigned bit_size)
{
   nir_ref word = vtn_note_read(b, bit_size == 1 ? b->poison_bool : b->poison);

   if (bit_size == 64)
      return nir_pack_64(&b->nb, word, word);
   return bit_size == 1 ? word : vtn_resize(&b->nb, word, bit_size, false);
}

const nir_ref *
vtn_poison_undefs(struct vtn_builder *b, struct vtn_ssa value)
{
   nir_ref *refs = NULL;

   for (uint32_t i = 0; i < value.type->scalars; i++) {
      if (nir_op_at(b->nb.shader, value.refs[i]) != nir_op_undef)
         continue;
      if (!refs && !is_data(b, value.type))
         break;
      if (!refs) {
         refs = memcpy(vtn_alloc_refs(b, value.type), value.refs,
                       value.type->scalars * sizeof(*refs));
      }
      refs[i] = poison_of_size(b, nir_bit_size(&b->nb, refs[i]));
   }
   return refs ? refs : value.refs;
}

/* ---- Arrays ---- */

static bool
has_bounds(const struct vtn_builder *b, const struct vtn_pointer *pointer)
{
   switch (pointer->mode) {
   case VTN_MODE_UBO:
   case VTN_MODE_SSBO: return b->options->check_bounds;
   case VTN_MODE_VARIABLE:
   case VTN_MODE_PUSH:
   case VTN_MODE_SHARED:
   case VTN_MODE_GLOBAL: return true;
   default: return false;
   }
}

/* An array that ends a block reaches as far as the buffer does. Programs count
 * on that even if they declare a length.
 */
static bool
is_open_ended(const struct vtn_pointer *pointer)
{
   bool in_buffer = pointer->mode == VTN_MODE_UBO ||
                    pointer->mode == VTN_MODE_SSBO ||
                    pointer->mode == VTN_MODE_GLOBAL;
   return in_buffer && pointer->type->kind == VTN_ARRAY &&
          (!pointer->is_enclosed || !pointer->type->length);
}

/* The probe of an access sees only 32 bits of offset, so an index that wraps
 * them must be caught before. Its length is then 0, and otherwise above it.
 */
static nir_ref
open_length(nir_builder *nb, const struct vtn_pointer *pointer, nir_ref index)
{
   uint32_t start = pointer->refs[VTN_OFFSET] ? 0 : pointer->offset;
   nir_ref most =
      nir_imm_int(nb, (UINT32_MAX - start) / MAX2(pointer->type->stride, 1));

   return nir_bcsel(nb, nir_ult(nb, index, most), most, nir_imm_int(nb, 0));
}

/* `length`, or 0 if the index has 64 bits and the low 32 are not all of it. */
static nir_ref
unless_truncated(struct vtn_builder *b, uint32_t word, nir_ref length)
{
   nir_builder *nb = &b->nb;
   nir_ref index = vtn_vector_operand(b, word, VTN_INT, 0, 1).refs[0];
   if (nir_bit_size(nb, index) < 64)
      return length;

   nir_ref zero = nir_imm_int(nb, 0);
   return nir_bcsel(nb, nir_ieq(nb, nir_unpack_64_high(nb, index), zero),
                    length, zero);
}

void
vtn_note_index(struct vtn_builder *b, struct vtn_pointer *pointer,
               uint32_t word)
{
   nir_builder *nb = &b->nb;
   nir_ref *refs = pointer->refs;
   const struct vtn_type *type = pointer->type;

   if (type->kind == VTN_STRUCT) {
      pointer->is_enclosed |= vtn_constant_operand(b, word) + 1 < type->length;
      return;
   }
   if (type->kind == VTN_ARRAY &&
       (pointer->mode == VTN_MODE_SSBO || pointer->mode == VTN_MODE_SHARED)) {
      nir_ref address[2];
      refs[VTN_ARRAY_START] = address[vtn_address(b, pointer, address) - 1];
   }
   if (!has_bounds(b, pointer))
      return;

   bool is_open = is_open_ended(pointer);
   pointer->is_enclosed = true;
   if (is_open && pointer->mode == VTN_MODE_GLOBAL)
      return;

   nir_ref index = vtn_index_operand(b, word);
   nir_ref length = unless_truncated(b, word,
                                     is_open ? open_length(nb, pointer, index)
                                             : nir_imm_int(nb, type->length));
   if (nir_is_const_value(nb->shader, nir_ult(nb, index, length), true))
      return;

   if (refs[VTN_INDEX]) {
      nir_ref strayed = nir_uge(nb, refs[VTN_INDEX], refs[VTN_LENGTH]);
      index = nir_bcsel(nb, strayed, refs[VTN_INDEX], index);
      length = nir_bcsel(nb, strayed, refs[VTN_LENGTH], length);
   }
   refs[VTN_INDEX] = index;
   refs[VTN_LENGTH] = length;
}

/* A pointer may be out of range as long as nothing goes through it. */
void
vtn_check_index(struct vtn_builder *b, const struct vtn_pointer *pointer)
{
   nir_ref index = pointer->refs[VTN_INDEX], length = pointer->refs[VTN_LENGTH];

   if (unlikely(index) && pointer->mode != VTN_MODE_TEXEL)
      nir_stray_index(&b->nb, nir_uge(&b->nb, index, length), index, length);
}

void
vtn_check_component(struct vtn_builder *b, uint32_t word, uint32_t length)
{
   nir_builder *nb = &b->nb;
   if (likely(!b->options->check))
      return;

   nir_ref index = vtn_index_operand(b, word);
   nir_ref bound = unless_truncated(b, word, nir_imm_int(nb, length));
   nir_stray_index(nb, nir_uge(nb, index, bound), index, bound);
}

/* `x` and `y` are the buffers of the operands of an OpPtrDiff. */
void
vtn_check_same_array(struct vtn_builder *b, nir_ref x, nir_ref y)
{
   nir_builder *nb = &b->nb;
   const struct vtn_pointer *first = vtn_pointer_operand(b, 3);
   const struct vtn_pointer *second = vtn_pointer_operand(b, 4);
   nir_ref starts[] = {first->refs[VTN_ARRAY_START],
                       second->refs[VTN_ARRAY_START]};
   nir_ref differ =
      nir_imm_bool(nb, first->member_path && second->member_path &&
                          first->member_path != second->member_path);

   if (starts[0] && starts[1])
      differ = nir_ior(nb, differ, nir_ine(nb, starts[0], starts[1]));
   nir_unrelated_pointers(nb, nir_ior(nb, nir_ine(nb, x, y), differ), x, y);
}

/* ---- debugPrintfEXT ---- */

bool
vtn_is_printf(const struct vtn_builder *b, const uint32_t *w)
{
   const struct spirv_module *m = b->module;
   if (likely(!b->options->check) || spirv_opcode(w) != SpvOpExtInst ||
       w[4] != PRINTF_INSTRUCTION || spirv_length(w) <= SPIRV_FIRST_EXT_OPERAND)
      return false;

   const uint32_t *set = &m->words[spirv_def(m, w[3])->offset];
   return !strcmp((const char *)&set[2], PRINTF_SET);
}

static void
print_scalar(nir_builder *nb, nir_ref value, const struct vtn_type *type)
{
   if (type->bit_size == 64) {
      nir_print_argument(nb, nir_unpack_64_low(nb, value),
                         nir_unpack_64_high(nb, value), 64);
      return;
   }

   value = type->base == VTN_BOOL ? nir_b2i(nb, 32, value)
           : type->base == VTN_FLOAT
              ? vtn_resize_float(nb, value, 32)
              : vtn_resize(nb, value, 32, type->is_signed);
   nir_print_argument(nb, value, nir_imm_int(nb, 0), 32);
}

/* Operands that are no numbers are passed over, as the whole would be without
 * checking.
 */
void
vtn_print(struct vtn_builder *b)
{
   vtn_locate(b, b->in.w);
   for (uint32_t word = SPIRV_FIRST_EXT_OPERAND + 1; word < b->in.length;
        word++) {
      const struct vtn_value *value = vtn_value(b, b->in.w[word]);
      if (value->kind < VTN_VALUE_CONSTANT ||
          (value->call && value->call != b->call))
         continue;

      const struct vtn_type *type = value->type;
      if (type->kind == VTN_POINTER && is_data(b, type)) {
         const nir_ref *halves = vtn_operand(b, word).refs;
         nir_print_argument(&b->nb, halves[0], halves[1], 64);
      }
      for (uint32_t i = 0; type->base && i < type->length; i++)
         print_scalar(&b->nb, vtn_operand(b, word).refs[i], type);
   }
   nir_print_format(&b->nb);
}
