/* The dot products of SPV_KHR_integer_dot_product. */
#include "compiler/spirv/vtn_private.h"

struct factors {
   struct vtn_ssa x, y;
   bool x_is_signed, y_is_signed;
};

/* A word is four bytes already. */
static nir_ref
pack_bytes(nir_builder *nb, struct vtn_ssa v)
{
   nir_ref word = vtn_resize(nb, v.refs[0], 32, false);
   for (unsigned i = 1; i < v.type->length; i++) {
      nir_ref byte = nir_u2u(nb, 32, v.refs[i]);
      word = nir_ior(nb, word, nir_ishl(nb, byte, nir_imm_int(nb, 8 * i)));
   }
   return word;
}

/* It always fits 32 bits. */
static nir_ref
dot_bytes(nir_builder *nb, struct factors f)
{
   nir_ref x = pack_bytes(nb, f.x), y = pack_bytes(nb, f.y);
   nir_ref zero = nir_imm_int(nb, 0);

   return f.y_is_signed   ? nir_sdot_4x8(nb, x, y, zero)
          : f.x_is_signed ? nir_sudot_4x8(nb, x, y, zero)
                          : nir_udot_4x8(nb, x, y, zero);
}

static nir_ref
dot_components(nir_builder *nb, struct factors f, unsigned bit_size)
{
   nir_ref sum = nir_imm(nb, bit_size, 0);
   for (unsigned i = 0; i < f.x.type->length; i++) {
      nir_ref x = vtn_resize(nb, f.x.refs[i], bit_size, f.x_is_signed);
      nir_ref y = vtn_resize(nb, f.y.refs[i], bit_size, f.y_is_signed);
      sum = nir_iadd(nb, sum, nir_imul(nb, x, y));
   }
   return sum;
}

static nir_ref
add_saturating(nir_builder *nb, nir_ref x, nir_ref y, bool is_signed)
{
   if (!is_signed)
      return nir_iadd(nb, x, nir_umin(nb, y, nir_inot(nb, x)));

   /* A sum has overflowed if its sign is that of neither term. */
   unsigned last = nir_bit_size(nb, x) - 1;
   nir_ref sum = nir_iadd(nb, x, y), flipped = nir_ixor(nb, sum, x);
   flipped = nir_iand(nb, flipped, nir_ixor(nb, sum, y));
   nir_ref sign = nir_ishr(nb, x, nir_imm_int(nb, last));
   nir_ref limit = nir_ixor(nb, sign, nir_imm_like(nb, x, bit_mask(last)));
   return nir_bcsel(nb, nir_ilt(nb, flipped, nir_imm_like(nb, x, 0)), limit,
                    sum);
}

void
vtn_handle_integer_dot(struct vtn_builder *b)
{
   nir_builder *nb = &b->nb;
   nir_ref *result = vtn_vector_result(b, VTN_INT, 0, 1);
   unsigned bit_size = b->in.type->bit_size;
   SpvOp op = b->in.op;
   struct factors f = {
      .x = vtn_vector_operand(b, 3, VTN_INT, 0, 0),
      .x_is_signed = op != SpvOpUDot && op != SpvOpUDotAccSat,
      .y_is_signed = op == SpvOpSDot || op == SpvOpSDotAccSat,
   };
   const struct vtn_type *type = f.x.type;
   bool is_packed = type->length == 1;

   f.y = vtn_vector_operand(b, 4, VTN_INT, type->bit_size, type->length);
   vtn_require(b, !is_packed || type->bit_size == 32,
               "a packed vector must have 32 bits");

   nir_ref dot = is_packed || type->bit_size == 8
                    ? dot_bytes(nb, f)
                    : dot_components(nb, f, MAX2(bit_size, 32));
   *result = vtn_resize(nb, dot, bit_size, f.x_is_signed);
   if (op >= SpvOpSDotAccSat) {
      *result = add_saturating(
         nb, *result, *vtn_typed_operand(b, 5, b->in.type), f.x_is_signed);
   }
}
