/* Bit counts, reversals and fields. The opcodes for them take words, so smaller
 * integers are extended, and larger ones are taken in halves or shifted.
 */
#include "compiler/spirv/vtn_private.h"

static nir_ref
count_bits(nir_builder *nb, nir_ref x)
{
   if (nir_bit_size(nb, x) < 64)
      return nir_bit_count(nb, vtn_resize(nb, x, 32, false));

   nir_ref low = nir_bit_count(nb, nir_unpack_64_low(nb, x));
   return nir_iadd(nb, low, nir_bit_count(nb, nir_unpack_64_high(nb, x)));
}

static nir_ref
reverse(nir_builder *nb, nir_ref x)
{
   unsigned bit_size = nir_bit_size(nb, x);
   if (bit_size < 64) {
      x = nir_bit_reverse(nb, vtn_resize(nb, x, 32, false));
      return nir_ushr(nb, x, nir_imm_int(nb, 32 - bit_size));
   }

   nir_ref low = nir_bit_reverse(nb, nir_unpack_64_high(nb, x));
   return nir_pack_64(nb, low, nir_bit_reverse(nb, nir_unpack_64_low(nb, x)));
}

/* Shifts the field to the top and back. A shift by 64 is one by 0. */
static nir_ref
extract_wide(nir_builder *nb, nir_ref x, nir_ref offset, nir_ref count,
             bool is_signed)
{
   nir_ref spare = nir_ineg(nb, count);
   nir_ref top = nir_ishl(nb, x, vtn_isub(nb, spare, offset));
   nir_ref field = (is_signed ? nir_ishr : nir_ushr)(nb, top, spare);
   nir_ref is_empty = nir_ieq(nb, count, nir_imm_int(nb, 0));
   return nir_bcsel(nb, is_empty, nir_imm(nb, 64, 0), field);
}

static nir_ref
extract(struct vtn_builder *b, nir_ref x)
{
   nir_builder *nb = &b->nb;
   nir_ref offset = vtn_index_operand(b, 4), count = vtn_index_operand(b, 5);
   bool is_signed = b->in.op == SpvOpBitFieldSExtract;

   if (nir_bit_size(nb, x) == 64)
      return extract_wide(nb, x, offset, count, is_signed);
   x = vtn_resize(nb, x, 32, false);
   return is_signed ? nir_ibitfield_extract(nb, x, offset, count)
                    : nir_ubitfield_extract(nb, x, offset, count);
}

static nir_ref
insert(struct vtn_builder *b, nir_ref base, nir_ref field)
{
   nir_builder *nb = &b->nb;
   nir_ref offset = vtn_index_operand(b, 5), count = vtn_index_operand(b, 6);

   if (nir_bit_size(nb, base) < 64) {
      base = vtn_resize(nb, base, 32, false);
      return nir_bitfield_insert(nb, base, vtn_resize(nb, field, 32, false),
                                 offset, count);
   }

   nir_ref ones = nir_imm(nb, 64, UINT64_MAX);
   nir_ref mask = extract_wide(nb, ones, nir_imm_int(nb, 0), count, false);
   mask = nir_ishl(nb, mask, offset);
   nir_ref changes = nir_ixor(nb, base, nir_ishl(nb, field, offset));
   return nir_ixor(nb, base, nir_iand(nb, changes, mask));
}

void
vtn_handle_bit_field(struct vtn_builder *b)
{
   nir_builder *nb = &b->nb;
   nir_ref *result = vtn_vector_result(b, VTN_INT, 0, 0);
   const struct vtn_type *type = b->in.type;
   unsigned bit_size = b->in.op == SpvOpBitCount ? 0 : type->bit_size;
   const nir_ref *x =
      vtn_vector_operand(b, 3, VTN_INT, bit_size, type->length).refs;

   for (uint32_t i = 0; i < type->length; i++) {
      switch (b->in.op) {
      case SpvOpBitCount: result[i] = count_bits(nb, x[i]); break;
      case SpvOpBitReverse: result[i] = reverse(nb, x[i]); break;
      case SpvOpBitFieldInsert:
         result[i] = insert(b, x[i], vtn_typed_operand(b, 4, type)[i]);
         break;
      default: result[i] = extract(b, x[i]); break;
      }
      result[i] = vtn_resize(nb, result[i], type->bit_size, false);
   }
}
