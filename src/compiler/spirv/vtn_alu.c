/* Arithmetic, comparisons, conversions, bit operations and derivatives. */
#include <math.h>

#include "compiler/spirv/vtn_private.h"

enum rule_flags {
   SWAP = 1 << 0,
   INVERT = 1 << 1, /* The result. */
   SHIFT = 1 << 2,  /* The second operand may have any size. */
   NAN_MATTERS = 1 << 3,
   CONVERTS = 1 << 4, /* The result's size is its own. */
   DERIVATIVE = 1 << 5,
};

/* An instruction that works on each component alike, through one opcode or
 * through a function.
 */
struct rule {
   uint8_t result, source; /* enum vtn_kind */
   uint8_t num_srcs, flags;
   nir_op op;
   nir_ref (*build)(nir_builder *nb, nir_ref x, nir_ref y);
};

static nir_ref
float_modulo(nir_builder *nb, nir_ref x, nir_ref y)
{
   return vtn_fsub(nb, x, nir_fmul(nb, y, nir_ffloor(nb, vtn_fdiv(nb, x, y))));
}

static nir_ref
float_remainder(nir_builder *nb, nir_ref x, nir_ref y)
{
   return vtn_fsub(nb, x, nir_fmul(nb, y, nir_ftrunc(nb, vtn_fdiv(nb, x, y))));
}

static nir_ref
less_or_greater(nir_builder *nb, nir_ref x, nir_ref y)
{
   nir_ref less = nir_flt(nb, x, y);
   return nir_ior(nb, less, nir_flt(nb, y, x));
}

static nir_ref
is_nan(nir_builder *nb, nir_ref x, UNUSED nir_ref y)
{
   return nir_fneu(nb, x, x);
}

static nir_ref
is_infinite(nir_builder *nb, nir_ref x, UNUSED nir_ref y)
{
   nir_ref magnitude = nir_fabs(nb, x);
   return nir_feq(nb, magnitude, nir_imm_float(nb, INFINITY));
}

/* What would be a denormal half becomes a zero of its sign. */
static nir_ref
quantize_to_half(nir_builder *nb, nir_ref x, UNUSED nir_ref y)
{
   nir_ref rounded = nir_unpack_half_low(nb, nir_pack_half(nb, x, x));
   nir_ref zero = nir_iand(nb, x, nir_imm_float(nb, -0.0f));
   nir_ref magnitude = nir_fabs(nb, x);
   nir_ref is_tiny = nir_flt(nb, magnitude, nir_imm_float(nb, 0x1p-14f));
   return nir_bcsel(nb, is_tiny, zero, rounded);
}

static nir_ref
coarse_width(nir_builder *nb, nir_ref x, UNUSED nir_ref y)
{
   nir_ref across = nir_fabs(nb, nir_ddx_coarse(nb, x));
   return nir_fadd(nb, across, nir_fabs(nb, nir_ddy_coarse(nb, x)));
}

static nir_ref
fine_width(nir_builder *nb, nir_ref x, UNUSED nir_ref y)
{
   nir_ref across = nir_fabs(nb, nir_ddx_fine(nb, x));
   return nir_fadd(nb, across, nir_fabs(nb, nir_ddy_fine(nb, x)));
}

#define B VTN_BOOL
#define I VTN_INT
#define F VTN_FLOAT

static const struct rule rules[] = {
   [SpvOpSNegate] = {I, I, 1, .op = nir_op_ineg},
   [SpvOpIAdd] = {I, I, 2, .op = nir_op_iadd},
   [SpvOpISub] = {I, I, 2, .build = vtn_isub},
   [SpvOpIMul] = {I, I, 2, .op = nir_op_imul},
   [SpvOpUDiv] = {I, I, 2, .op = nir_op_udiv},
   [SpvOpSDiv] = {I, I, 2, .op = nir_op_idiv},
   [SpvOpUMod] = {I, I, 2, .op = nir_op_umod},
   [SpvOpSRem] = {I, I, 2, .op = nir_op_irem},
   [SpvOpSMod] = {I, I, 2, .op = nir_op_imod},
   [SpvOpFNegate] = {F, F, 1, .op = nir_op_fneg},
   [SpvOpFAdd] = {F, F, 2, .op = nir_op_fadd},
   [SpvOpFSub] = {F, F, 2, .build = vtn_fsub},
   [SpvOpFMul] = {F, F, 2, .op = nir_op_fmul},
   [SpvOpFDiv] = {F, F, 2, .build = vtn_fdiv},
   [SpvOpFRem] = {F, F, 2, .build = float_remainder},
   [SpvOpFMod] = {F, F, 2, .build = float_modulo},

   [SpvOpNot] = {I, I, 1, .op = nir_op_inot},
   [SpvOpBitwiseAnd] = {I, I, 2, .op = nir_op_iand},
   [SpvOpBitwiseOr] = {I, I, 2, .op = nir_op_ior},
   [SpvOpBitwiseXor] = {I, I, 2, .op = nir_op_ixor},
   [SpvOpShiftLeftLogical] = {I, I, 2, SHIFT, .op = nir_op_ishl},
   [SpvOpShiftRightLogical] = {I, I, 2, SHIFT, .op = nir_op_ushr},
   [SpvOpShiftRightArithmetic] = {I, I, 2, SHIFT, .op = nir_op_ishr},

   [SpvOpLogicalNot] = {B, B, 1, .op = nir_op_inot},
   [SpvOpLogicalAnd] = {B, B, 2, .op = nir_op_iand},
   [SpvOpLogicalOr] = {B, B, 2, .op = nir_op_ior},
   [SpvOpLogicalEqual] = {B, B, 2, .op = nir_op_ieq},
   [SpvOpLogicalNotEqual] = {B, B, 2, .op = nir_op_ine},

   [SpvOpIEqual] = {B, I, 2, .op = nir_op_ieq},
   [SpvOpINotEqual] = {B, I, 2, .op = nir_op_ine},
   [SpvOpULessThan] = {B, I, 2, .op = nir_op_ult},
   [SpvOpSLessThan] = {B, I, 2, .op = nir_op_ilt},
   [SpvOpUGreaterThan] = {B, I, 2, SWAP, .op = nir_op_ult},
   [SpvOpSGreaterThan] = {B, I, 2, SWAP, .op = nir_op_ilt},
   [SpvOpUGreaterThanEqual] = {B, I, 2, .op = nir_op_uge},
   [SpvOpSGreaterThanEqual] = {B, I, 2, .op = nir_op_ige},
   [SpvOpULessThanEqual] = {B, I, 2, SWAP, .op = nir_op_uge},
   [SpvOpSLessThanEqual] = {B, I, 2, SWAP, .op = nir_op_ige},

   [SpvOpFOrdEqual] = {B, F, 2, .op = nir_op_feq},
   [SpvOpFOrdNotEqual] = {B, F, 2, NAN_MATTERS, .build = less_or_greater},
   [SpvOpFOrdLessThan] = {B, F, 2, .op = nir_op_flt},
   [SpvOpFOrdGreaterThan] = {B, F, 2, SWAP, .op = nir_op_flt},
   [SpvOpFOrdGreaterThanEqual] = {B, F, 2, .op = nir_op_fge},
   [SpvOpFOrdLessThanEqual] = {B, F, 2, SWAP, .op = nir_op_fge},
   [SpvOpFUnordNotEqual] = {B, F, 2, .op = nir_op_fneu},
#define UNORDERED (INVERT | NAN_MATTERS)
   [SpvOpFUnordEqual] = {B, F, 2, UNORDERED, .build = less_or_greater},
   [SpvOpFUnordLessThan] = {B, F, 2, UNORDERED, .op = nir_op_fge},
   [SpvOpFUnordGreaterThan] = {B, F, 2, UNORDERED | SWAP, .op = nir_op_fge},
   [SpvOpFUnordGreaterThanEqual] = {B, F, 2, UNORDERED, .op = nir_op_flt},
   [SpvOpFUnordLessThanEqual] = {B, F, 2, UNORDERED | SWAP, .op = nir_op_flt},
   [SpvOpIsNan] = {B, F, 1, NAN_MATTERS, .build = is_nan},
   [SpvOpIsInf] = {B, F, 1, NAN_MATTERS, .build = is_infinite},

   [SpvOpConvertFToU] = {I, F, 1, CONVERTS, .op = nir_op_f2u},
   [SpvOpConvertFToS] = {I, F, 1, CONVERTS, .op = nir_op_f2i},
   [SpvOpConvertUToF] = {F, I, 1, CONVERTS, .op = nir_op_u2f},
   [SpvOpConvertSToF] = {F, I, 1, CONVERTS, .op = nir_op_i2f},
   [SpvOpUConvert] = {I, I, 1, CONVERTS, .op = nir_op_u2u},
   [SpvOpSConvert] = {I, I, 1, CONVERTS, .op = nir_op_i2i},
   [SpvOpQuantizeToF16] = {F, F, 1, NAN_MATTERS, .build = quantize_to_half},

   [SpvOpDPdx] = {F, F, 1, DERIVATIVE, .op = nir_op_ddx_coarse},
   [SpvOpDPdy] = {F, F, 1, DERIVATIVE, .op = nir_op_ddy_coarse},
   [SpvOpFwidth] = {F, F, 1, DERIVATIVE, .build = coarse_width},
   [SpvOpDPdxCoarse] = {F, F, 1, DERIVATIVE, .op = nir_op_ddx_coarse},
   [SpvOpDPdyCoarse] = {F, F, 1, DERIVATIVE, .op = nir_op_ddy_coarse},
   [SpvOpFwidthCoarse] = {F, F, 1, DERIVATIVE, .build = coarse_width},
   [SpvOpDPdxFine] = {F, F, 1, DERIVATIVE, .op = nir_op_ddx_fine},
   [SpvOpDPdyFine] = {F, F, 1, DERIVATIVE, .op = nir_op_ddy_fine},
   [SpvOpFwidthFine] = {F, F, 1, DERIVATIVE, .build = fine_width},
};

#undef B
#undef I
#undef F

static void
apply_rule(struct vtn_builder *b, const struct rule *rule)
{
   nir_builder *nb = &b->nb;
   nir_ref *result = vtn_vector_result(b, rule->result, 0, 0);
   unsigned length = b->in.type->length, bit_size = b->in.type->bit_size;
   bool keeps_size = rule->result == rule->source && !(rule->flags & CONVERTS);
   struct vtn_ssa x =
      vtn_vector_operand(b, 3, rule->source, keeps_size ? bit_size : 0, length);
   struct vtn_ssa y = x;

   if (rule->num_srcs > 1) {
      y =
         vtn_vector_operand(b, 4, rule->source,
                            rule->flags & SHIFT ? 0 : x.type->bit_size, length);
   }
   if (rule->flags & DERIVATIVE)
      vtn_require_derivatives(b);
   if (rule->flags & NAN_MATTERS)
      nb->flags |= NIR_EXACT;

   const nir_ref *first = rule->flags & SWAP ? y.refs : x.refs;
   const nir_ref *second = rule->flags & SWAP ? x.refs : y.refs;
   for (unsigned i = 0; i < length; i++) {
      nir_ref srcs[] = {first[i], second[i]};
      if (rule->flags & SHIFT)
         srcs[1] = vtn_resize(nb, srcs[1], 32, false);

      result[i] = rule->build ? rule->build(nb, srcs[0], srcs[1])
                              : nir_build(nb, rule->op, 1, bit_size, srcs,
                                          rule->num_srcs, 0);
      if (rule->flags & INVERT)
         result[i] = nir_inot(nb, result[i]);
   }
}

static void
select_value(struct vtn_builder *b)
{
   const struct vtn_type *type = b->in.type;
   struct vtn_ssa condition = vtn_vector_operand(b, 3, VTN_BOOL, 1, 0);
   const nir_ref *x = vtn_typed_operand(b, 4, type);
   const nir_ref *y = vtn_typed_operand(b, 5, type);
   nir_ref *result = vtn_result(b);
   bool is_scalar = condition.type->length == 1;

   vtn_require_result(
      b, is_scalar || (type->base && type->length == condition.type->length));
   for (uint32_t i = 0; i < type->scalars; i++)
      result[i] =
         nir_bcsel(&b->nb, condition.refs[is_scalar ? 0 : i], x[i], y[i]);
}

static void
any_or_all(struct vtn_builder *b)
{
   struct vtn_ssa x = vtn_vector_operand(b, 3, VTN_BOOL, 1, 0);
   nir_ref joined = x.refs[0];

   for (uint32_t i = 1; i < x.type->length; i++) {
      joined = b->in.op == SpvOpAny ? nir_ior(&b->nb, joined, x.refs[i])
                                    : nir_iand(&b->nb, joined, x.refs[i]);
   }
   *vtn_vector_result(b, VTN_BOOL, 1, 1) = joined;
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

static void
bitcast(struct vtn_builder *b)
{
   nir_builder *nb = &b->nb;
   const struct vtn_type *type = b->in.type;
   struct vtn_ssa x = vtn_operand(b, 3);

   vtn_require_result(b, has_bits(type) && has_bits(x.type) &&
                            type->words == x.type->words);
   if (type->scalars == x.type->scalars) {
      b->in.result = x.refs;
      return;
   }

   nir_ref *result = vtn_result(b);
   for (size_t i = 0; i < type->scalars; i++) {
      if (type->bit_size == 64)
         result[i] = nir_pack_64(nb, x.refs[2 * i], x.refs[2 * i + 1]);
      else if (i % 2)
         result[i] = nir_unpack_64_high(nb, x.refs[i / 2]);
      else
         result[i] = nir_unpack_64_low(nb, x.refs[i / 2]);
   }
}

static void
address_to_integer(struct vtn_builder *b)
{
   struct vtn_ssa x = vtn_operand(b, 3);
   nir_ref *result = vtn_vector_result(b, VTN_INT, 0, 1);

   vtn_require(b, is_address(x.type), "it needs a physical pointer");
   *result = b->in.type->bit_size == 64
                ? nir_pack_64(&b->nb, x.refs[0], x.refs[1])
                : x.refs[0];
}

static void
integer_to_address(struct vtn_builder *b)
{
   nir_builder *nb = &b->nb;
   nir_ref x = vtn_vector_operand(b, 3, VTN_INT, 0, 1).refs[0];

   vtn_require_result(b, is_address(b->in.type));
   nir_ref *result = vtn_result(b);
   bool is_wide = nir_bit_size(nb, x) == 64;
   result[0] = is_wide ? nir_unpack_64_low(nb, x) : x;
   result[1] = is_wide ? nir_unpack_64_high(nb, x) : nir_imm_int(nb, 0);
}

/* The operations that give a struct of a low and a high part. */
static void
extended_arithmetic(struct vtn_builder *b)
{
   nir_builder *nb = &b->nb;
   const struct vtn_type *type = b->in.type;

   vtn_require_result(
      b, type->kind == VTN_STRUCT && type->length == 2 &&
            type->members[0].type->base == VTN_INT &&
            vtn_types_match(b, type->members[0].type, type->members[1].type));
   type = type->members[0].type;
   const nir_ref *x = vtn_typed_operand(b, 3, type);
   const nir_ref *y = vtn_typed_operand(b, 4, type);
   nir_ref *low = vtn_result(b), *high = low + type->length;

   for (uint32_t i = 0; i < type->length; i++) {
      if (b->in.op == SpvOpIAddCarry) {
         low[i] = nir_iadd(nb, x[i], y[i]);
         high[i] = nir_b2i(nb, type->bit_size, nir_ult(nb, low[i], x[i]));
      } else if (b->in.op == SpvOpISubBorrow) {
         low[i] = vtn_isub(nb, x[i], y[i]);
         high[i] = nir_b2i(nb, type->bit_size, nir_ult(nb, x[i], y[i]));
      } else {
         low[i] = nir_imul(nb, x[i], y[i]);
         high[i] = b->in.op == SpvOpUMulExtended
                      ? nir_umul_high(nb, x[i], y[i])
                      : nir_imul_high(nb, x[i], y[i]);
      }
   }
}

/* Vulkan has these for 32 bits only. Any offset and count follow the vectors.
 */
static void
bit_operation(struct vtn_builder *b, nir_op op, unsigned num_vectors)
{
   nir_ref *result = vtn_vector_result(b, VTN_INT, 32, 0);
   unsigned num_srcs = nir_op_infos[op].num_srcs;

   for (uint32_t i = 0; i < b->in.type->length; i++) {
      nir_ref srcs[NIR_MAX_ALU_SRCS];
      for (unsigned s = 0; s < num_srcs; s++) {
         srcs[s] = s < num_vectors ? vtn_typed_operand(b, 3 + s, b->in.type)[i]
                                   : vtn_index_operand(b, 3 + s);
      }
      result[i] = nir_build(&b->nb, op, 1, 32, srcs, num_srcs, 0);
   }
}

void
vtn_handle_alu(struct vtn_builder *b)
{
   if (b->in.op < ARRAY_SIZE(rules) && rules[b->in.op].num_srcs) {
      apply_rule(b, &rules[b->in.op]);
      return;
   }

   switch (b->in.op) {
   case SpvOpVectorTimesScalar:
   case SpvOpMatrixTimesScalar:
   case SpvOpVectorTimesMatrix:
   case SpvOpMatrixTimesVector:
   case SpvOpMatrixTimesMatrix:
   case SpvOpOuterProduct:
   case SpvOpDot: vtn_handle_product(b); break;
   case SpvOpSelect: select_value(b); break;
   case SpvOpAny:
   case SpvOpAll: any_or_all(b); break;
   case SpvOpBitcast: bitcast(b); break;
   case SpvOpConvertPtrToU: address_to_integer(b); break;
   case SpvOpConvertUToPtr: integer_to_address(b); break;
   case SpvOpIAddCarry:
   case SpvOpISubBorrow:
   case SpvOpUMulExtended:
   case SpvOpSMulExtended: extended_arithmetic(b); break;
   case SpvOpBitCount: bit_operation(b, nir_op_bit_count, 1); break;
   case SpvOpBitReverse: bit_operation(b, nir_op_bit_reverse, 1); break;
   case SpvOpBitFieldInsert: bit_operation(b, nir_op_bitfield_insert, 2); break;
   case SpvOpBitFieldSExtract:
      bit_operation(b, nir_op_ibitfield_extract, 1);
      break;
   case SpvOpBitFieldUExtract:
      bit_operation(b, nir_op_ubitfield_extract, 1);
      break;
   default: vtn_unknown_instruction(b);
   }
}
