/* Arithmetic, comparisons, conversions, logic and derivatives. */
#include <math.h>

#include "compiler/spirv/vtn_private.h"

enum rule_flags {
   SWAP = 1 << 0,
   INVERT = 1 << 1, /* The result. */
   SHIFT = 1 << 2,  /* The second operand may have any size. */
   NAN_MATTERS = 1 << 3,
   CONVERTS = 1 << 4, /* The result's size is its own. */
   DERIVATIVE = 1 << 5,
   WIDENS_HALVES = 1 << 6,
   ONLY_32 = 1 << 7,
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
   return nir_feq(nb, magnitude, nir_imm_float_like(nb, x, INFINITY));
}

/* What would be a denormal half becomes a zero of its sign. */
static nir_ref
quantize_to_half(nir_builder *nb, nir_ref x, UNUSED nir_ref y)
{
   /* What is too large must become infinite in any mode. */
   nir_ref rounded = nb->shader->info.float_mode & FLOAT_ROUND_TO_ZERO
                        ? nir_f2f(nb, 32, nir_f2half_rte(nb, x))
                        : nir_unpack_half_low(nb, nir_pack_half(nb, x, x));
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
   [SpvOpFDiv] = {F, F, 2, WIDENS_HALVES, .build = vtn_fdiv},
   [SpvOpFRem] = {F, F, 2, WIDENS_HALVES, .build = float_remainder},
   [SpvOpFMod] = {F, F, 2, WIDENS_HALVES, .build = float_modulo},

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
   [SpvOpQuantizeToF16] = {F, F, 1, NAN_MATTERS | ONLY_32,
                           .build = quantize_to_half},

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

static nir_ref
apply_to_component(struct vtn_builder *b, const struct rule *rule, nir_ref x,
                   nir_ref y)
{
   nir_builder *nb = &b->nb;
   unsigned bit_size = b->in.type->bit_size;
   bool widens =
      unlikely(bit_size == 16) && rule->flags & (WIDENS_HALVES | DERIVATIVE);

   if (rule->flags & SHIFT)
      y = vtn_resize(nb, y, 32, false);
   if (widens) {
      x = vtn_widen_half(nb, x);
      y = vtn_widen_half(nb, y);
   }

   nir_ref result = rule->build
                       ? rule->build(nb, x, y)
                       : nir_build(nb, rule->op, 1, widens ? 32 : bit_size,
                                   (nir_ref[]){x, y}, rule->num_srcs, 0);
   if (widens)
      return nir_f2f(nb, bit_size, result);
   if (rule->op == nir_op_fneg)
      return vtn_flush_if_asked(b, result);
   return rule->flags & INVERT ? nir_inot(nb, result) : result;
}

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
   if (unlikely(bit_size != 32))
      vtn_require_result(
         b, !(rule->flags & (bit_size == 64 ? ONLY_32 | DERIVATIVE : ONLY_32)));
   if (rule->flags & NAN_MATTERS)
      nb->flags |= NIR_EXACT;

   const nir_ref *first = rule->flags & SWAP ? y.refs : x.refs;
   const nir_ref *second = rule->flags & SWAP ? x.refs : y.refs;
   for (unsigned i = 0; i < length; i++)
      result[i] = apply_to_component(b, rule, first[i], second[i]);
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
   case SpvOpFConvert: vtn_convert_float(b); break;
   case SpvOpBitcast: vtn_bitcast(b); break;
   case SpvOpConvertPtrToU: vtn_address_to_integer(b); break;
   case SpvOpConvertUToPtr: vtn_integer_to_address(b); break;
   case SpvOpIAddCarry:
   case SpvOpISubBorrow:
   case SpvOpUMulExtended:
   case SpvOpSMulExtended: extended_arithmetic(b); break;
   case SpvOpBitCount:
   case SpvOpBitReverse:
   case SpvOpBitFieldInsert:
   case SpvOpBitFieldSExtract:
   case SpvOpBitFieldUExtract: vtn_handle_bit_field(b); break;
   case SpvOpSDot:
   case SpvOpUDot:
   case SpvOpSUDot:
   case SpvOpSDotAccSat:
   case SpvOpUDotAccSat:
   case SpvOpSUDotAccSat: vtn_handle_integer_dot(b); break;
   default: vtn_unknown_instruction(b);
   }
}
