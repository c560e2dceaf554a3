/* Pointers: access chains, addresses, comparisons, and the two scalars that a
 * pointer becomes when it is selected, stored or returned.
 *
 *    StorageBuffer            the buffer's identity, and an offset
 *    an array of buffers      the resource, and the array element so far
 *    Workgroup                0, and an offset
 *    PhysicalStorageBuffer    the halves of the address
 */
#include "compiler/spirv/vtn_private.h"

#define NULL_SHARED_OFFSET UINT32_MAX

static bool
has_explicit_layout(const struct vtn_builder *b,
                    const struct vtn_pointer *pointer)
{
   return pointer->mode != VTN_MODE_VARIABLE &&
          (pointer->mode != VTN_MODE_SHARED || b->shared_is_laid_out);
}

/* A distance between values of a type. */
static uint32_t
checked_layout(const struct vtn_builder *b, const struct vtn_type *type,
               uint32_t bytes, const char *name)
{
   if (bytes == VTN_UNSET)
      vtn_fail(b, "a type in a buffer lacks its %s", name);
   if (bytes % MAX2(type->alignment, 1))
      vtn_fail(b, "%s %u is no multiple of %u", name, bytes, type->alignment);
   return bytes;
}

/* The distance between the parts of an array, a matrix or a vector. */
static uint32_t
part_stride(const struct vtn_builder *b, const struct vtn_pointer *pointer)
{
   const struct vtn_type *type = pointer->type;
   bool is_row_major = pointer->flags & VTN_ROW_MAJOR;

   if (!has_explicit_layout(b, pointer))
      return pointer->mode == VTN_MODE_VARIABLE ? type->element->words
                                                : type->element->bytes;
   if (type->kind == VTN_ARRAY)
      return checked_layout(b, type, type->stride, "ArrayStride");
   if (type->kind == VTN_MATRIX ? !is_row_major : is_row_major)
      return checked_layout(b, type, pointer->matrix_stride, "MatrixStride");
   return (type->kind == VTN_MATRIX ? type->element : type)->element->bytes;
}

static bool
holds_matrices(const struct vtn_type *type)
{
   while (type->kind == VTN_ARRAY)
      type = type->element;
   return type->kind == VTN_MATRIX;
}

static void
step_to_member(struct vtn_builder *b, struct vtn_pointer *pointer,
               uint32_t index)
{
   const struct vtn_member *member = &pointer->type->members[index];
   const struct vtn_decorations *decorations = &member->decorations;
   uint32_t start = pointer->offset;

   if (has_explicit_layout(b, pointer)) {
      pointer->offset +=
         checked_layout(b, member->type, decorations->offset, "Offset");
      pointer->matrix_stride = decorations->matrix_stride;
      pointer->flags |= decorations->flags & VTN_ACCESS_DECORATIONS;
      if (decorations->flags & VTN_ROW_MAJOR && holds_matrices(member->type))
         pointer->flags |= VTN_ROW_MAJOR;
   } else {
      pointer->offset += pointer->mode == VTN_MODE_VARIABLE
                            ? member->first_word
                            : member->first_byte;
   }
   if (pointer->member_path)
      pointer->member_path += pointer->offset - start;
   pointer->array_stride = 0;
   pointer->type = member->type;
}

void
vtn_step(struct vtn_builder *b, struct vtn_pointer *pointer, uint32_t index)
{
   if (pointer->type->kind == VTN_STRUCT) {
      step_to_member(b, pointer, index);
   } else {
      pointer->offset += index * part_stride(b, pointer);
      pointer->type = pointer->type->element;
   }
}

static void
add_to_address(struct vtn_builder *b, nir_ref halves[2], nir_ref bytes)
{
   nir_builder *nb = &b->nb;
   nir_ref sum = nir_iadd(nb, nir_pack_64(nb, halves[0], halves[1]), bytes);

   halves[0] = nir_unpack_64_low(nb, sum);
   halves[1] = nir_unpack_64_high(nb, sum);
}

/* Indices are signed, and those of a 64-bit address may have 64 bits. */
static void
advance_global(struct vtn_builder *b, struct vtn_pointer *pointer,
               uint32_t word, uint32_t stride)
{
   nir_builder *nb = &b->nb;
   nir_ref index = vtn_vector_operand(b, word, VTN_INT, 0, 1).refs[0];
   if (nir_bit_size(nb, index) < 32)
      index = vtn_index_operand(b, word);
   nir_ref bytes =
      nir_imul(nb, vtn_resize(nb, index, 64, true), nir_imm(nb, 64, stride));

   if (nir_is_const(nb->shader, bytes) &&
       nir_const_value(nb->shader, bytes) <= UINT16_MAX)
      pointer->offset += nir_const_value(nb->shader, bytes);
   else
      add_to_address(b, pointer->refs, bytes);
}

static void
advance(struct vtn_builder *b, struct vtn_pointer *pointer, uint32_t word,
        uint32_t stride)
{
   nir_builder *nb = &b->nb;

   pointer->array_stride = stride;
   if (pointer->mode == VTN_MODE_GLOBAL) {
      advance_global(b, pointer, word, stride);
      return;
   }

   nir_ref index = vtn_index_operand(b, word);
   const nir_instr *sum = nir_instr_at(nb->shader, index);
   if (sum->op == nir_op_const) {
      pointer->offset += (uint32_t)sum->value * stride;
      return;
   }
   /* So that a[i] and a[i + 1] differ only by a constant. */
   if (sum->op == nir_op_iadd && nir_is_const(nb->shader, sum->src[1])) {
      pointer->offset +=
         (uint32_t)nir_const_value(nb->shader, sum->src[1]) * stride;
      index = sum->src[0];
   }

   nir_ref bytes = nir_imul(nb, index, nir_imm_int(nb, stride));
   nir_ref *offset = &pointer->refs[VTN_OFFSET];
   *offset = *offset ? nir_iadd(nb, *offset, bytes) : bytes;
}

static uint32_t
greatest_common_divisor(uint32_t x, uint32_t y)
{
   return y ? greatest_common_divisor(y, x % y) : x;
}

static void
index_variable(struct vtn_builder *b, struct vtn_pointer *pointer,
               nir_ref index)
{
   nir_builder *nb = &b->nb;
   const struct vtn_type *type = pointer->type;
   uint32_t stride = MAX2(type->element->words, 1);
   nir_ref *offset = &pointer->refs[VTN_OFFSET];

   if (pointer->variable->in_entry && vtn_index_entry(b, pointer, index))
      return;
   if (nir_is_const(nb->shader, index)) {
      /* Out of bounds is undefined only if it runs, so it is no error. */
      vtn_step(b, pointer,
               MIN2(nir_const_value(nb->shader, index), type->length - 1));
      return;
   }

   if (type->kind == VTN_VECTOR) {
      pointer->refs[VTN_COMPONENT] = index;
      pointer->outer = type;
   } else if (*offset) {
      uint32_t unit = greatest_common_divisor(pointer->stride, stride);
      nir_ref outer =
         nir_imul(nb, *offset, nir_imm_int(nb, pointer->stride / unit));
      nir_ref inner = nir_imul(nb, index, nir_imm_int(nb, stride / unit));
      *offset = nir_iadd(nb, outer, inner);
      pointer->stride = unit;
   } else {
      *offset = index;
      pointer->stride = stride;
   }
   pointer->type = type->element;
}

static void
follow_index(struct vtn_builder *b, struct vtn_pointer *pointer, uint32_t word)
{
   const struct vtn_type *type = pointer->type;

   vtn_require(b, vtn_is_composite(type), "it has too many indices");
   if (unlikely(b->options->check))
      vtn_note_index(b, pointer, word);
   if (type->kind == VTN_STRUCT) {
      uint32_t member = vtn_constant_operand(b, word);
      if (member >= type->length)
         vtn_fail(b, "the struct has no member %u", member);
      vtn_enter_buffer(b, pointer);
      step_to_member(b, pointer, member);
   } else if (pointer->mode == VTN_MODE_DESCRIPTOR) {
      vtn_step_descriptor(b, pointer, vtn_index_operand(b, word));
   } else if (pointer->mode == VTN_MODE_VARIABLE) {
      index_variable(b, pointer, vtn_index_operand(b, word));
   } else {
      advance(b, pointer, word, part_stride(b, pointer));
      pointer->type = type->element;
   }
}

/* The distance between the elements that a pointer operand walks over. */
static uint32_t
pointer_stride(const struct vtn_builder *b, const struct vtn_pointer *pointer,
               uint32_t word)
{
   if (pointer->mode == VTN_MODE_SHARED && !b->shared_is_laid_out)
      return pointer->type->bytes;
   return checked_layout(b, pointer->type,
                         vtn_value(b, b->in.w[word])->type->stride,
                         "ArrayStride");
}

static void
follow_element(struct vtn_builder *b, struct vtn_pointer *pointer)
{
   nir_builder *nb = &b->nb;
   uint64_t element;

   if (vtn_constant_bits(b, b->in.w[4], &element) && element == 0)
      return;

   /* From one block of an array of buffers, it walks over the descriptors. */
   if (pointer->mode == VTN_MODE_DESCRIPTOR && pointer->refs[VTN_BASE] &&
       pointer->type->kind == VTN_STRUCT) {
      nir_ref *base = &pointer->refs[VTN_BASE];
      *base = nir_iadd(nb, *base, vtn_index_operand(b, 4));
      vtn_mark_non_uniform(b, *base);
      return;
   }

   vtn_enter_buffer(b, pointer);
   vtn_require(b,
               pointer->mode == VTN_MODE_SSBO ||
                  pointer->mode == VTN_MODE_SHARED ||
                  pointer->mode == VTN_MODE_GLOBAL,
               "its base must be in a storage buffer or in workgroup memory");
   advance(b, pointer, 4, pointer_stride(b, pointer, 3));
   pointer->refs[VTN_INDEX] = NIR_NONE;
}

void
vtn_access_chain(struct vtn_builder *b)
{
   struct vtn_pointer *pointer = arena_alloc(b->scratch, struct vtn_pointer, 1);
   uint32_t word = 4;

   *pointer = *vtn_pointer_operand(b, 3);
   if (b->in.op == SpvOpPtrAccessChain ||
       b->in.op == SpvOpInBoundsPtrAccessChain) {
      follow_element(b, pointer);
      word++;
   }
   for (; word < b->in.length; word++)
      follow_index(b, pointer, word);

   const struct vtn_type *type = b->in.type;
   vtn_require_result(b, type->kind == VTN_POINTER &&
                            type->storage ==
                               vtn_value(b, b->in.w[3])->type->storage &&
                            vtn_types_match(b, type->element, pointer->type));
   b->in.pointer = pointer;
}

unsigned
vtn_address(struct vtn_builder *b, const struct vtn_pointer *pointer,
            nir_ref *srcs)
{
   nir_builder *nb = &b->nb;
   nir_ref dynamic = pointer->refs[VTN_OFFSET];
   unsigned count = 0;

   if (pointer->mode == VTN_MODE_GLOBAL) {
      srcs[0] = pointer->refs[VTN_BASE];
      srcs[1] = dynamic;
      if (pointer->offset)
         add_to_address(b, srcs, nir_imm(nb, 64, pointer->offset));
      return 2;
   }

   if (pointer->mode == VTN_MODE_UBO || pointer->mode == VTN_MODE_SSBO)
      srcs[count++] = pointer->refs[VTN_BASE];
   srcs[count] = nir_imm_int(nb, pointer->offset);
   if (dynamic)
      srcs[count] = nir_iadd(nb, dynamic, srcs[count]);
   return count + 1;
}

void
vtn_flatten_pointer(struct vtn_builder *b, const struct vtn_pointer *pointer,
                    nir_ref refs[2])
{
   struct vtn_pointer entered = *pointer;

   vtn_enter_buffer(b, &entered);
   if (entered.mode == VTN_MODE_DESCRIPTOR &&
       vtn_is_buffer_array(b, entered.type)) {
      nir_ref resource = entered.refs[VTN_OFFSET];
      nir_ref element = entered.refs[VTN_BASE];
      refs[0] = resource ? resource : nir_imm_int(&b->nb, entered.resource);
      refs[1] = element ? element : nir_imm_int(&b->nb, 0);
      return;
   }
   if (entered.mode == VTN_MODE_SHARED) {
      refs[0] = nir_imm_int(&b->nb, 0);
      vtn_address(b, &entered, &refs[1]);
      return;
   }
   vtn_require(b,
               entered.mode == VTN_MODE_SSBO || entered.mode == VTN_MODE_GLOBAL,
               "only a pointer into a storage buffer or workgroup memory can "
               "be used as a value");
   vtn_address(b, &entered, refs);
}

static enum vtn_mode
variable_pointer_mode(const struct vtn_builder *b, const struct vtn_type *type)
{
   switch (type->storage) {
   case SpvStorageClassStorageBuffer: return VTN_MODE_SSBO;
   case SpvStorageClassWorkgroup: return VTN_MODE_SHARED;
   case SpvStorageClassPhysicalStorageBuffer: return VTN_MODE_GLOBAL;
   default:
      vtn_fail(b, "a pointer to %s storage cannot be used as a value",
               spirv_storage_class_name(type->storage));
   }
}

const struct vtn_pointer *
vtn_unflatten_pointer(struct vtn_builder *b, const struct vtn_type *type,
                      const nir_ref refs[2])
{
   struct vtn_pointer *pointer = arena_alloc(b->scratch, struct vtn_pointer, 1);

   *pointer = (struct vtn_pointer){
      .refs = {refs[0], refs[1]},
      .mode = variable_pointer_mode(b, type),
      .matrix_stride = VTN_UNSET,
      .type = type->element,
   };
   /* A member's decoration does not survive the round trip. */
   if (b->has_volatile && pointer->mode == VTN_MODE_SSBO)
      pointer->flags = VTN_VOLATILE;
   if (pointer->mode == VTN_MODE_SSBO &&
       vtn_is_buffer_array(b, type->element)) {
      pointer->mode = VTN_MODE_DESCRIPTOR;
      pointer->refs[VTN_OFFSET] = refs[0];
      pointer->refs[VTN_BASE] = refs[1];
   }
   return pointer;
}

void
vtn_null_pointer(struct vtn_builder *b, const struct vtn_type *type,
                 nir_ref refs[2])
{
   enum vtn_mode mode = variable_pointer_mode(b, type);

   refs[0] = nir_imm_int(&b->nb, mode == VTN_MODE_SSBO ? NIR_NULL_RESOURCE : 0);
   refs[1] =
      nir_imm_int(&b->nb, mode == VTN_MODE_SHARED ? NULL_SHARED_OFFSET : 0);
}

/* VTN_UNSET unless all the module's arrays of a type agree on it. */
static uint32_t
only_array_stride(struct vtn_builder *b, const struct vtn_type *element)
{
   uint32_t stride = VTN_UNSET;

   vtn_spend(b, b->module->defs.count / 8);
   for (uint32_t i = 0; i < b->module->defs.count; i++) {
      const struct vtn_type *type = b->values[i].type;

      if (b->values[i].kind != VTN_VALUE_TYPE || type->kind != VTN_ARRAY ||
          type->element != element || type->stride == VTN_UNSET)
         continue;
      if (stride != VTN_UNSET && stride != type->stride)
         return VTN_UNSET;
      stride = type->stride;
   }
   return stride;
}

/* OpPtrDiff counts in the array that holds both its operands, so their type
 * needs no ArrayStride of its own.
 */
static uint32_t
difference_stride(struct vtn_builder *b)
{
   const struct vtn_pointer *x = vtn_pointer_operand(b, 3);
   const struct vtn_pointer *y = vtn_pointer_operand(b, 4);

   if (!has_explicit_layout(b, x) ||
       vtn_value(b, b->in.w[3])->type->stride != VTN_UNSET)
      return pointer_stride(b, x, 3);
   if (x->array_stride || y->array_stride)
      return x->array_stride ? x->array_stride : y->array_stride;
   return checked_layout(b, x->type, only_array_stride(b, x->type),
                         "ArrayStride");
}

static nir_ref
count_elements(struct vtn_builder *b, nir_ref to, nir_ref from)
{
   nir_builder *nb = &b->nb;
   uint32_t stride = difference_stride(b);
   nir_ref bytes = vtn_isub(nb, to, from);

   vtn_require(b, stride > 0 && stride <= INT32_MAX, "the stride is invalid");
   if (is_power_of_two(stride))
      return nir_ishr(nb, bytes, nir_imm_int(nb, last_bit(stride) - 1));
   return nir_idiv(nb, bytes, nir_imm_int(nb, stride));
}

void
vtn_compare_pointers(struct vtn_builder *b)
{
   nir_builder *nb = &b->nb;
   struct vtn_ssa x = vtn_operand(b, 3);
   const nir_ref *y = vtn_typed_operand(b, 4, x.type);

   vtn_require(b, b->module->version >= 0x10400, "it needs SPIR-V 1.4");
   vtn_require(b, x.type->kind == VTN_POINTER, "its operands are no pointers");
   vtn_require(b, variable_pointer_mode(b, x.type) != VTN_MODE_GLOBAL,
               "PhysicalStorageBuffer pointers must be converted to integers "
               "first");

   if (b->in.op == SpvOpPtrDiff) {
      nir_ref *result = vtn_vector_result(b, VTN_INT, 0, 1);
      *result = vtn_resize(nb, count_elements(b, x.refs[1], y[1]),
                           b->in.type->bit_size, true);
      if (b->options->check)
         vtn_check_same_array(b, x.refs[0], y[0]);
      return;
   }

   nir_ref same_buffer = nir_ieq(nb, x.refs[0], y[0]);
   nir_ref same = nir_iand(nb, same_buffer, nir_ieq(nb, x.refs[1], y[1]));
   *vtn_vector_result(b, VTN_BOOL, 1, 1) =
      b->in.op == SpvOpPtrEqual ? same : nir_inot(nb, same);
}

void
vtn_array_length(struct vtn_builder *b)
{
   nir_builder *nb = &b->nb;
   struct vtn_pointer array = *vtn_pointer_operand(b, 3);
   uint32_t member = b->in.w[4];
   nir_ref address[2];

   vtn_enter_buffer(b, &array);
   vtn_require(b,
               array.mode == VTN_MODE_SSBO && array.type->kind == VTN_STRUCT &&
                  member < array.type->length,
               "it names no member of a storage buffer");
   vtn_step(b, &array, member);
   vtn_require(b, array.type->kind == VTN_ARRAY && array.type->length == 0,
               "the member is no runtime array");

   uint32_t stride = part_stride(b, &array);
   vtn_require(b, stride > 0, "the stride is invalid");
   vtn_address(b, &array, address);
   nb->flags = vtn_access_flags(b, address[0], 0) & NIR_NON_UNIFORM;
   nir_ref size = nir_umax(nb, nir_ssbo_size(nb, address[0]), address[1]);
   nir_ref bytes = vtn_isub(nb, size, address[1]);
   *vtn_vector_result(b, VTN_INT, 32, 1) =
      nir_udiv(nb, bytes, nir_imm_int(nb, stride));
}
