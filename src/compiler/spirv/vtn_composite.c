/* Composites. They are arrays of scalars, so most of this emits nothing. */
#include "compiler/spirv/vtn_private.h"

#define UNDEFINED_COMPONENT UINT32_MAX

struct part {
   const struct vtn_type *type;
   uint32_t first; /* Scalar. */
};

/* Follows the literal indices from `word` to the end of the instruction. */
static struct part
find_part(const struct vtn_builder *b, const struct vtn_type *type,
          uint32_t word)
{
   uint32_t first = 0;

   for (; word < b->in.length; word++) {
      uint32_t index = b->in.w[word];
      if (!vtn_is_composite(type) || index >= type->length)
         vtn_fail(b, "index %u is out of range", index);

      first += type->kind == VTN_STRUCT ? type->members[index].first_scalar
                                        : index * type->element->scalars;
      type = vtn_child_type(type, index);
   }
   return (struct part){type, first};
}

static void
extract(struct vtn_builder *b)
{
   struct vtn_ssa whole = vtn_operand(b, 3);
   struct part part = find_part(b, whole.type, 4);

   vtn_require_result(b, vtn_types_match(b, part.type, b->in.type));
   b->in.result = whole.refs + part.first;
}

static void
insert(struct vtn_builder *b)
{
   const nir_ref *whole = vtn_typed_operand(b, 4, b->in.type);
   struct part part = find_part(b, b->in.type, 5);
   nir_ref *result = vtn_result(b);

   memcpy(result, whole, b->in.type->scalars * sizeof(*result));
   memcpy(result + part.first, vtn_typed_operand(b, 3, part.type),
          part.type->scalars * sizeof(*result));
}

static void
construct(struct vtn_builder *b)
{
   const struct vtn_type *type = b->in.type;
   nir_ref *result = vtn_result(b);
   uint32_t filled = 0;

   vtn_require_result(b, vtn_is_composite(type));
   vtn_require(b, type->base || b->in.length - 3 == type->length,
               "the number of constituents is wrong");
   for (uint32_t word = 3; word < b->in.length; word++) {
      struct vtn_ssa part;
      if (type->base) {
         part = vtn_vector_operand(b, word, type->base, type->bit_size, 0);
      } else {
         part.type = vtn_child_type(type, word - 3);
         part.refs = vtn_typed_operand(b, word, part.type);
      }

      vtn_require(b, part.type->scalars <= type->scalars - filled,
                  "it has too many constituents");
      for (uint32_t i = 0; i < part.type->scalars; i++)
         result[filled++] = part.refs[i];
   }
   vtn_require(b, filled == type->scalars, "it has too few constituents");
}

static void
shuffle(struct vtn_builder *b)
{
   const struct vtn_type *type = b->in.type;

   vtn_require_result(b, type->base && type->length == b->in.length - 5);
   struct vtn_ssa x = vtn_vector_operand(b, 3, type->base, type->bit_size, 0);
   struct vtn_ssa y = vtn_vector_operand(b, 4, type->base, type->bit_size, 0);
   nir_ref *result = vtn_result(b);

   for (uint32_t i = 0; i < type->length; i++) {
      uint32_t index = b->in.w[5 + i];
      if (index == UNDEFINED_COMPONENT)
         result[i] = nir_undef(&b->nb, type->bit_size);
      else if (index < x.type->length)
         result[i] = x.refs[index];
      else if (index - x.type->length < y.type->length)
         result[i] = y.refs[index - x.type->length];
      else
         vtn_fail(b, "component %u is out of range", index);
   }
   if (unlikely(b->options->check))
      b->in.result = vtn_poison_undefs(b, (struct vtn_ssa){type, result});
}

static void
extract_dynamic(struct vtn_builder *b)
{
   const struct vtn_type *type = b->in.type;

   vtn_require_result(b, type->base && type->length == 1);
   struct vtn_ssa vector =
      vtn_vector_operand(b, 3, type->base, type->bit_size, 0);
   vtn_check_component(b, 4, vector.type->length);
   *vtn_result(b) = vtn_select_component(b, vector.refs, vector.type->length,
                                         vtn_index_operand(b, 4));
}

static void
insert_dynamic(struct vtn_builder *b)
{
   const struct vtn_type *type = b->in.type;

   vtn_require_result(b, type->kind == VTN_VECTOR);
   nir_ref *result = vtn_result(b);
   nir_ref value = *vtn_typed_operand(b, 4, type->element);
   memcpy(result, vtn_typed_operand(b, 3, type),
          type->length * sizeof(*result));
   vtn_check_component(b, 5, type->length);
   vtn_replace_component(b, result, type->length, vtn_index_operand(b, 5),
                         value);
}

void
vtn_handle_composite(struct vtn_builder *b)
{
   switch (b->in.op) {
   case SpvOpCompositeExtract: extract(b); break;
   case SpvOpCompositeInsert: insert(b); break;
   case SpvOpCompositeConstruct: construct(b); break;
   case SpvOpVectorShuffle: shuffle(b); break;
   case SpvOpVectorExtractDynamic: extract_dynamic(b); break;
   case SpvOpVectorInsertDynamic: insert_dynamic(b); break;
   case SpvOpTranspose: vtn_transpose(b); break;
   case SpvOpCopyObject:
   case SpvOpCopyLogical: vtn_forward_operand(b, 3); break;
   default: vtn_unknown_instruction(b);
   }
}
