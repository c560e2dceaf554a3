/* The GLSL.std.450 extended instructions. */
#include <spirv/unified1/GLSL.std.450.h>

#include "compiler/spirv/vtn_math.h"

#define FIRST 5 /* The word of the first operand. */

/* An instruction that works on each component alike. */
struct rule {
   uint8_t base;     /* enum vtn_kind */
   uint8_t bit_size; /* 0 allows any. */
   nir_op op;
   vtn_math_fn *build;
};

#define FLOAT_OP(name)                                                         \
   {                                                                           \
      VTN_FLOAT, 32, .op = nir_op_##name                                       \
   }
#define FLOAT_FN(name)                                                         \
   {                                                                           \
      VTN_FLOAT, 32, .build = vtn_##name                                       \
   }
#define INT_OP(name, bits)                                                     \
   {                                                                           \
      VTN_INT, bits, .op = nir_op_##name                                       \
   }
#define INT_FN(name)                                                           \
   {                                                                           \
      VTN_INT, 0, .build = vtn_##name                                          \
   }

static const struct rule rules[SPIRV_GLSL_END] = {
   [GLSLstd450Round] = FLOAT_OP(fround_even),
   [GLSLstd450RoundEven] = FLOAT_OP(fround_even),
   [GLSLstd450Trunc] = FLOAT_OP(ftrunc),
   [GLSLstd450FAbs] = FLOAT_OP(fabs),
   [GLSLstd450SAbs] = INT_OP(iabs, 0),
   [GLSLstd450FSign] = FLOAT_OP(fsign),
   [GLSLstd450SSign] = INT_FN(ssign),
   [GLSLstd450Floor] = FLOAT_OP(ffloor),
   [GLSLstd450Ceil] = FLOAT_OP(fceil),
   [GLSLstd450Fract] = FLOAT_OP(ffract),
   [GLSLstd450Radians] = FLOAT_FN(radians),
   [GLSLstd450Degrees] = FLOAT_FN(degrees),
   [GLSLstd450Sin] = FLOAT_OP(fsin),
   [GLSLstd450Cos] = FLOAT_OP(fcos),
   [GLSLstd450Tan] = FLOAT_FN(tan),
   [GLSLstd450Asin] = FLOAT_FN(asin),
   [GLSLstd450Acos] = FLOAT_FN(acos),
   [GLSLstd450Atan] = FLOAT_FN(atan),
   [GLSLstd450Sinh] = FLOAT_FN(sinh),
   [GLSLstd450Cosh] = FLOAT_FN(cosh),
   [GLSLstd450Tanh] = FLOAT_FN(tanh),
   [GLSLstd450Asinh] = FLOAT_FN(asinh),
   [GLSLstd450Acosh] = FLOAT_FN(acosh),
   [GLSLstd450Atanh] = FLOAT_FN(atanh),
   [GLSLstd450Atan2] = FLOAT_FN(atan2),
   [GLSLstd450Pow] = FLOAT_OP(fpow),
   [GLSLstd450Exp] = FLOAT_FN(exp),
   [GLSLstd450Log] = FLOAT_FN(log),
   [GLSLstd450Exp2] = FLOAT_OP(fexp2),
   [GLSLstd450Log2] = FLOAT_OP(flog2),
   [GLSLstd450Sqrt] = FLOAT_OP(fsqrt),
   [GLSLstd450InverseSqrt] = FLOAT_OP(frsq),
   [GLSLstd450FMin] = FLOAT_OP(fmin),
   [GLSLstd450UMin] = INT_OP(umin, 0),
   [GLSLstd450SMin] = INT_OP(imin, 0),
   [GLSLstd450FMax] = FLOAT_OP(fmax),
   [GLSLstd450UMax] = INT_OP(umax, 0),
   [GLSLstd450SMax] = INT_OP(imax, 0),
   [GLSLstd450FClamp] = FLOAT_FN(fclamp),
   [GLSLstd450UClamp] = INT_FN(uclamp),
   [GLSLstd450SClamp] = INT_FN(sclamp),
   [GLSLstd450FMix] = FLOAT_FN(mix),
   [GLSLstd450Step] = FLOAT_FN(edge_step),
   [GLSLstd450SmoothStep] = FLOAT_FN(smooth_step),
   [GLSLstd450Fma] = FLOAT_OP(ffma),
   [GLSLstd450FindILsb] = INT_OP(find_lsb, 32),
   [GLSLstd450FindSMsb] = INT_OP(ifind_msb, 32),
   [GLSLstd450FindUMsb] = INT_OP(ufind_msb, 32),
   [GLSLstd450NMin] = FLOAT_OP(fmin),
   [GLSLstd450NMax] = FLOAT_OP(fmax),
   [GLSLstd450NClamp] = FLOAT_FN(fclamp),
};

static void
apply_rule(struct vtn_builder *b, const struct rule *rule)
{
   nir_ref *result = vtn_vector_result(b, rule->base, rule->bit_size, 0);
   const struct vtn_type *type = b->in.type;
   unsigned num_srcs = b->in.length - FIRST;
   const nir_ref *operands[NIR_MAX_ALU_SRCS];

   for (unsigned s = 0; s < num_srcs; s++)
      operands[s] = vtn_typed_operand(b, FIRST + s, type);

   for (uint32_t i = 0; i < type->length; i++) {
      nir_ref srcs[NIR_MAX_ALU_SRCS];
      for (unsigned s = 0; s < num_srcs; s++)
         srcs[s] = operands[s][i];
      result[i] = rule->build ? rule->build(&b->nb, srcs)
                              : nir_build(&b->nb, rule->op, 1, type->bit_size,
                                          srcs, num_srcs, 0);
   }
}

static void
scale_by_exponent(struct vtn_builder *b)
{
   nir_ref *result = vtn_vector_result(b, VTN_FLOAT, 32, 0);
   uint32_t length = b->in.type->length;
   const nir_ref *x = vtn_typed_operand(b, FIRST, b->in.type);
   const nir_ref *exponent =
      vtn_vector_operand(b, FIRST + 1, VTN_INT, 0, length).refs;

   for (uint32_t i = 0; i < length; i++) {
      const nir_ref srcs[] = {x[i], vtn_resize(&b->nb, exponent[i], 32, true)};
      result[i] = vtn_ldexp(&b->nb, srcs);
   }
}

/* Modf and Frexp, whose second part goes through a pointer or into a struct. */
static void
split(struct vtn_builder *b, bool is_frexp)
{
   struct vtn_ssa x = vtn_vector_operand(b, FIRST, VTN_FLOAT, 32, 0);
   const struct vtn_type *first = b->in.type, *second;
   const struct vtn_pointer *pointer = NULL;
   nir_ref stored[VTN_MAX_COMPONENTS];

   if (b->in.length > FIRST + 1) {
      pointer = vtn_pointer_operand(b, FIRST + 1);
      second = pointer->type;
   } else {
      vtn_require_result(b, first->kind == VTN_STRUCT && first->length == 2);
      second = first->members[1].type;
      first = first->members[0].type;
   }
   vtn_require_result(b, vtn_types_match(b, first, x.type) &&
                            second->base == (is_frexp ? VTN_INT : VTN_FLOAT) &&
                            second->bit_size == 32 &&
                            second->length == first->length);

   nir_ref *result = vtn_result(b);
   nir_ref *rest = pointer ? stored : result + first->length;
   for (uint32_t i = 0; i < first->length; i++)
      result[i] =
         (is_frexp ? vtn_frexp : vtn_modf)(&b->nb, x.refs[i], &rest[i]);
   if (pointer)
      vtn_store(b, pointer, 0, stored);
}

static void
pack_normalized(struct vtn_builder *b, unsigned count, bool is_signed)
{
   nir_builder *nb = &b->nb;
   const nir_ref *x = vtn_vector_operand(b, FIRST, VTN_FLOAT, 32, count).refs;
   unsigned bits = 32 / count;
   nir_ref packed = nir_imm_int(nb, 0);

   for (unsigned i = 0; i < count; i++) {
      const nir_ref bounded[] = {x[i], nir_imm_float(nb, is_signed ? -1 : 0),
                                 nir_imm_float(nb, 1)};
      nir_ref scaled = vtn_fmul_imm(nb, vtn_fclamp(nb, bounded),
                                    (float)bit_mask(bits - is_signed));
      nir_ref field = nir_f2i(nb, 32, nir_fround_even(nb, scaled));

      if (is_signed)
         field = nir_iand(nb, field, nir_imm_int(nb, bit_mask(bits)));
      packed =
         nir_ior(nb, packed, nir_ishl(nb, field, nir_imm_int(nb, i * bits)));
   }
   *vtn_vector_result(b, VTN_INT, 32, 1) = packed;
}

static void
unpack_normalized(struct vtn_builder *b, unsigned count, bool is_signed)
{
   nir_builder *nb = &b->nb;
   nir_ref packed = vtn_scalar_operand(b, FIRST, VTN_INT);
   nir_ref *result = vtn_vector_result(b, VTN_FLOAT, 32, count);
   unsigned bits = 32 / count;
   float unit = 1 / (float)bit_mask(bits - is_signed);

   for (unsigned i = 0; i < count; i++) {
      nir_ref offset = nir_imm_int(nb, i * bits), width = nir_imm_int(nb, bits);
      nir_ref field = is_signed
                         ? nir_i2f(nb, 32, nir_ibfe(nb, packed, offset, width))
                         : nir_u2f(nb, 32, nir_ubfe(nb, packed, offset, width));

      result[i] = vtn_fmul_imm(nb, field, unit);
      if (is_signed)
         result[i] = nir_fmax(nb, result[i], nir_imm_float(nb, -1));
   }
}

static void
pack_halves(struct vtn_builder *b)
{
   const nir_ref *x = vtn_vector_operand(b, FIRST, VTN_FLOAT, 32, 2).refs;
   *vtn_vector_result(b, VTN_INT, 32, 1) = nir_pack_half(&b->nb, x[0], x[1]);
}

static void
unpack_halves(struct vtn_builder *b)
{
   nir_ref packed = vtn_scalar_operand(b, FIRST, VTN_INT);
   nir_ref *result = vtn_vector_result(b, VTN_FLOAT, 32, 2);

   result[0] = nir_unpack_half_low(&b->nb, packed);
   result[1] = nir_unpack_half_high(&b->nb, packed);
}

/* Length, and Distance with its second operand. */
static void
measure(struct vtn_builder *b)
{
   nir_builder *nb = &b->nb;
   struct vtn_ssa x = vtn_vector_operand(b, FIRST, VTN_FLOAT, 32, 0);
   const nir_ref *y =
      b->in.length > FIRST + 1 ? vtn_typed_operand(b, FIRST + 1, x.type) : NULL;
   nir_ref v[VTN_MAX_COMPONENTS] = {NIR_NONE};

   for (uint32_t i = 0; i < x.type->length; i++)
      v[i] = y ? vtn_fsub(nb, x.refs[i], y[i]) : x.refs[i];
   *vtn_vector_result(b, VTN_FLOAT, 32, 1) =
      x.type->length == 1 ? nir_fabs(nb, v[0])
                          : nir_fsqrt(nb, vtn_dot(nb, v, v, x.type->length));
}

/* The operands and the result of a function from vectors to a like vector. */
struct vectors {
   nir_ref *result;
   const nir_ref *x, *y;
   unsigned length;
};

static struct vectors
vector_operands(struct vtn_builder *b, unsigned required_length)
{
   struct vectors v = {.result =
                          vtn_vector_result(b, VTN_FLOAT, 32, required_length)};

   v.length = b->in.type->length;
   v.x = v.y = vtn_typed_operand(b, FIRST, b->in.type);
   if (b->in.length > FIRST + 1)
      v.y = vtn_typed_operand(b, FIRST + 1, b->in.type);
   return v;
}

static void
normalize(nir_builder *nb, struct vectors v)
{
   if (v.length == 1) {
      v.result[0] = nir_fsign(nb, v.x[0]);
      return;
   }

   nir_ref factor = nir_frsq(nb, vtn_dot(nb, v.x, v.x, v.length));
   for (unsigned i = 0; i < v.length; i++)
      v.result[i] = nir_fmul(nb, v.x[i], factor);
}

static void
cross(nir_builder *nb, struct vectors v)
{
   for (unsigned i = 0; i < 3; i++) {
      unsigned j = (i + 1) % 3, k = (i + 2) % 3;
      nir_ref forward = nir_fmul(nb, v.x[j], v.y[k]);
      v.result[i] = vtn_fsub(nb, forward, nir_fmul(nb, v.x[k], v.y[j]));
   }
}

static void
face_forward(struct vtn_builder *b, struct vectors v)
{
   nir_builder *nb = &b->nb;
   const nir_ref *reference = vtn_typed_operand(b, FIRST + 2, b->in.type);
   nir_ref faces = vtn_is_negative(nb, vtn_dot(nb, reference, v.y, v.length));

   for (unsigned i = 0; i < v.length; i++)
      v.result[i] = nir_bcsel(nb, faces, v.x[i], nir_fneg(nb, v.x[i]));
}

static void
reflect(nir_builder *nb, struct vectors v)
{
   nir_ref factor = vtn_fmul_imm(nb, vtn_dot(nb, v.y, v.x, v.length), -2);

   for (unsigned i = 0; i < v.length; i++)
      v.result[i] = nir_fadd(nb, v.x[i], nir_fmul(nb, factor, v.y[i]));
}

static void
refract(struct vtn_builder *b, struct vectors v)
{
   nir_builder *nb = &b->nb;
   nir_ref eta = vtn_scalar_operand(b, FIRST + 2, VTN_FLOAT);
   nir_ref cosine = vtn_dot(nb, v.y, v.x, v.length);
   nir_ref excess = vtn_fadd_imm(nb, nir_fmul(nb, cosine, cosine), -1);
   nir_ref k =
      vtn_fadd_imm(nb, nir_fmul(nb, nir_fmul(nb, eta, eta), excess), 1);
   nir_ref root = nir_fsqrt(nb, k);
   nir_ref factor = nir_fadd(nb, nir_fmul(nb, eta, cosine), root);
   nir_ref reflects = vtn_is_negative(nb, k);

   for (unsigned i = 0; i < v.length; i++) {
      nir_ref along = nir_fmul(nb, eta, v.x[i]);
      nir_ref bent = vtn_fsub(nb, along, nir_fmul(nb, factor, v.y[i]));
      v.result[i] = nir_bcsel(nb, reflects, nir_imm_float(nb, 0), bent);
   }
}

static void
handle_special(struct vtn_builder *b, uint32_t op)
{
   nir_builder *nb = &b->nb;

   switch (op) {
   case GLSLstd450Length:
   case GLSLstd450Distance: measure(b); break;
   case GLSLstd450Normalize: normalize(nb, vector_operands(b, 0)); break;
   case GLSLstd450Cross: cross(nb, vector_operands(b, 3)); break;
   case GLSLstd450FaceForward: face_forward(b, vector_operands(b, 0)); break;
   case GLSLstd450Reflect: reflect(nb, vector_operands(b, 0)); break;
   case GLSLstd450Refract: refract(b, vector_operands(b, 0)); break;
   case GLSLstd450Determinant: vtn_determinant(b); break;
   case GLSLstd450MatrixInverse: vtn_matrix_inverse(b); break;
   case GLSLstd450Modf:
   case GLSLstd450ModfStruct: split(b, false); break;
   case GLSLstd450Frexp:
   case GLSLstd450FrexpStruct: split(b, true); break;
   case GLSLstd450Ldexp: scale_by_exponent(b); break;
   case GLSLstd450PackSnorm4x8: pack_normalized(b, 4, true); break;
   case GLSLstd450PackUnorm4x8: pack_normalized(b, 4, false); break;
   case GLSLstd450PackSnorm2x16: pack_normalized(b, 2, true); break;
   case GLSLstd450PackUnorm2x16: pack_normalized(b, 2, false); break;
   case GLSLstd450PackHalf2x16: pack_halves(b); break;
   case GLSLstd450UnpackSnorm4x8: unpack_normalized(b, 4, true); break;
   case GLSLstd450UnpackUnorm4x8: unpack_normalized(b, 4, false); break;
   case GLSLstd450UnpackSnorm2x16: unpack_normalized(b, 2, true); break;
   case GLSLstd450UnpackUnorm2x16: unpack_normalized(b, 2, false); break;
   case GLSLstd450UnpackHalf2x16: unpack_halves(b); break;
   case GLSLstd450InterpolateAtCentroid:
   case GLSLstd450InterpolateAtSample:
   case GLSLstd450InterpolateAtOffset: vtn_interpolate(b, op); break;
   default:
      vtn_unsupported(b, "%s is not supported", spirv_glsl_infos[op].name);
   }
}

void
vtn_handle_glsl450(struct vtn_builder *b)
{
   uint32_t op = b->in.w[4];

   if (op >= SPIRV_GLSL_END || !spirv_glsl_infos[op].name)
      vtn_fail(b, "GLSL.std.450 has no instruction %u", op);
   if (b->in.length - FIRST != spirv_glsl_infos[op].num_operands) {
      vtn_fail(b, "%s takes %u operands", spirv_glsl_infos[op].name,
               spirv_glsl_infos[op].num_operands);
   }

   if (op == GLSLstd450NMin || op == GLSLstd450NMax || op == GLSLstd450NClamp)
      b->nb.flags |= NIR_EXACT;
   if (rules[op].base)
      apply_rule(b, &rules[op]);
   else
      handle_special(b, op);
}
