/* The conversions that are more than one opcode for each component: between
 * sizes of floats, of bits, and of addresses.
 */
#include "compiler/spirv/vtn_private.h"

/* Vulkan lets only a conversion to half say how it rounds. */
static nir_op
float_conversion(struct vtn_builder *b)
{
   bool is_constant = !b->call;
   if (is_constant || b->in.type->bit_size != 16)
      return nir_op_f2f;

   switch (vtn_decorations(b, b->in.w[2]).rounding) {
   case VTN_UNSET: return nir_op_f2f;
   case SpvFPRoundingModeRTE: return nir_op_f2half_rte;
   case SpvFPRoundingModeRTZ: return nir_op_f2half_rtz;
   default: vtn_unsupported(b, "its rounding mode is neither RTE nor RTZ");
   }
}

void
vtn_convert_float(struct vtn_builder *b)
{
   nir_ref *result = vtn_vector_result(b, VTN_FLOAT, 0, 0);
   const struct vtn_type *type = b->in.type;
   struct vtn_ssa x = vtn_vector_operand(b, 3, VTN_FLOAT, 0, type->length);
   nir_op op = float_conversion(b);

   vtn_require_result(b, x.type->bit_size != type->bit_size);
   for (uint32_t i = 0; i < type->length; i++)
      result[i] = nir_build(&b->nb, op, 1, type->bit_size, &x.refs[i], 1, 0);
}

static bool
is_address(const struct vtn_type *type)
{
   return type->kind == VTN_POINTER &&
          type->storage == SpvStorageClassPhysicalStorageBuffer;
}

static bool
has_bits(const struct vtn_type *type)
{
   return type->base == VTN_INT || type->base == VTN_FLOAT || is_address(type);
}

/* Puts `count` scalars side by side, the first lowest. */
static nir_ref
join(nir_builder *nb, const nir_ref *parts, unsigned count, unsigned bit_size)
{
   if (bit_size == 64) {
      nir_ref low = join(nb, parts, count / 2, 32);
      return nir_pack_64(nb, low, join(nb, parts + count / 2, count / 2, 32));
   }

   nir_ref whole = vtn_resize(nb, parts[0], bit_size, false);
   for (unsigned i = 1; i < count; i++) {
      nir_ref part = nir_u2u(nb, bit_size, parts[i]);
      part = nir_ishl(nb, part, nir_imm_int(nb, i * bit_size / count));
      whole = nir_ior(nb, whole, part);
   }
   return whole;
}

static nir_ref
part_of(nir_builder *nb, nir_ref whole, unsigned index, unsigned bit_size)
{
   unsigned first = index * bit_size;

   if (nir_bit_size(nb, whole) == 64) {
      whole = first < 32 ? nir_unpack_64_low(nb, whole)
                         : nir_unpack_64_high(nb, whole);
   }
   if (first % 32)
      whole = nir_ushr(nb, whole, nir_imm_int(nb, first % 32));
   return vtn_resize(nb, whole, bit_size, false);
}

void
vtn_bitcast(struct vtn_builder *b)
{
   const struct vtn_type *type = b->in.type;
   struct vtn_ssa x = vtn_operand(b, 3);

   vtn_require_result(b, has_bits(type) && has_bits(x.type) &&
                            type->bytes == x.type->bytes);
   if (type->scalars == x.type->scalars) {
      b->in.result = x.refs;
      return;
   }

   nir_ref *result = vtn_result(b);
   unsigned bit_size = 8 * type->bytes / type->scalars;
   unsigned joined = x.type->scalars / type->scalars;
   unsigned parts = type->scalars / x.type->scalars;
   for (size_t i = 0; i < type->scalars; i++) {
      result[i] = parts
                     ? part_of(&b->nb, x.refs[i / parts], i % parts, bit_size)
                     : join(&b->nb, &x.refs[i * joined], joined, bit_size);
   }
}

void
vtn_address_to_integer(struct vtn_builder *b)
{
   struct vtn_ssa x = vtn_operand(b, 3);
   nir_ref *result = vtn_vector_result(b, VTN_INT, 0, 1);
   unsigned bit_size = b->in.type->bit_size;

   vtn_require(b, is_address(x.type), "it needs a physical pointer");
   *result = bit_size == 64 ? nir_pack_64(&b->nb, x.refs[0], x.refs[1])
                            : vtn_resize(&b->nb, x.refs[0], bit_size, false);
}

void
vtn_integer_to_address(struct vtn_builder *b)
{
   nir_builder *nb = &b->nb;
   nir_ref x = vtn_vector_operand(b, 3, VTN_INT, 0, 1).refs[0];

   vtn_require_result(b, is_address(b->in.type));
   nir_ref *result = vtn_result(b);
   bool is_wide = nir_bit_size(nb, x) == 64;
   result[0] =
      is_wide ? nir_unpack_64_low(nb, x) : vtn_resize(nb, x, 32, false);
   result[1] = is_wide ? nir_unpack_64_high(nb, x) : nir_imm_int(nb, 0);
}
