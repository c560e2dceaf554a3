/* The GLSL.std.450 extended instructions. */
#include <spirv/unified1/GLSL.std.450.h>

#include "compiler/spirv/arithmetic/vtn_math.h"

#define FIRST SPIRV_FIRST_EXT_OPERAND

/* An instruction that works on each component alike. */
struct rule {
   uint8_t base;  /* enum vtn_kind */
   uint8_t sizes; /* The set of those that it takes. */
   nir_op op;
   vtn_math_fn *build;
};

#define ANY_SIZE (8 | 16 | 32 | 64)
#define NO_DOUBLES (16 | 32)

/* clang-format off */
#define FLOAT_OP(name, sizes) {VTN_FLOAT, sizes, .op = nir_op_##name}
#define FLOAT_FN(name, sizes) {VTN_FLOAT, sizes, .build = vtn_##name}
#define INT_OP(name, sizes) {VTN_INT, sizes, .op = nir_op_##name}
#define INT_FN(name) {VTN_INT, ANY_SIZE, .build = vtn_##name}
/* clang-format on */

static const struct rule rules[SPIRV_GLSL_END] = {
   [GLSLstd450Round] = FLOAT_OP(fround_even, ANY_SIZE),
   [GLSLstd450RoundEven] = FLOAT_OP(fround_even, ANY_SIZE),
   [GLSLstd450Trunc] = FLOAT_OP(ftrunc, ANY_SIZE),
   [GLSLstd450FAbs] = FLOAT_OP(fabs, ANY_SIZE),
   [GLSLstd450SAbs] = INT_OP(iabs, ANY_SIZE),
   [GLSLstd450FSign] = FLOAT_OP(fsign, ANY_SIZE),
   [GLSLstd450SSign] = INT_FN(ssign),
   [GLSLstd450Floor] = FLOAT_OP(ffloor, ANY_SIZE),
   [GLSLstd450Ceil] = FLOAT_OP(fceil, ANY_SIZE),
   [GLSLstd450Fract] = FLOAT_OP(ffract, ANY_SIZE),
   [GLSLstd450Radians] = FLOAT_FN(radians, NO_DOUBLES),
   [GLSLstd450Degrees] = FLOAT_FN(degrees, NO_DOUBLES),
   [GLSLstd450Sin] = FLOAT_OP(fsin, NO_DOUBLES),
   [GLSLstd450Cos] = FLOAT_OP(fcos, NO_DOUBLES),
   [GLSLstd450Tan] = FLOAT_FN(tan, NO_DOUBLES),
   [GLSLstd450Asin] = FLOAT_FN(asin, NO_DOUBLES),
   [GLSLstd450Acos] = FLOAT_FN(acos, NO_DOUBLES),
   [GLSLstd450Atan] = FLOAT_FN(atan, NO_DOUBLES),
   [GLSLstd450Sinh] = FLOAT_FN(sinh, NO_DOUBLES),
   [GLSLstd450Cosh] = FLOAT_FN(cosh, NO_DOUBLES),
   [GLSLstd450Tanh] = FLOAT_FN(tanh, NO_DOUBLES),
   [GLSLstd450Asinh] = FLOAT_FN(asinh, NO_DOUBLES),
   [GLSLstd450Acosh] = FLOAT_FN(acosh, NO_DOUBLES),
   [GLSLstd450Atanh] = FLOAT_FN(atanh, NO_DOUBLES),
   [GLSLstd450Atan2] = FLOAT_FN(atan2, NO_DOUBLES),
   [GLSLstd450Pow] = FLOAT_OP(fpow, NO_DOUBLES),
   [GLSLstd450Exp] = FLOAT_FN(exp, NO_DOUBLES),
   [GLSLstd450Log] = FLOAT_FN(log, NO_DOUBLES),
   [GLSLstd450Exp2] = FLOAT_OP(fexp2, NO_DOUBLES),
   [GLSLstd450Log2] = FLOAT_OP(flog2, NO_DOUBLES),
   [GLSLstd450Sqrt] = FLOAT_OP(fsqrt, ANY_SIZE),
   [GLSLstd450InverseSqrt] = FLOAT_OP(frsq, ANY_SIZE),
   [GLSLstd450FMin] = FLOAT_OP(fmin, ANY_SIZE),
   [GLSLstd450UMin] = INT_OP(umin, ANY_SIZE),
   [GLSLstd450SMin] = INT_OP(imin, ANY_SIZE),
   [GLSLstd450FMax] = FLOAT_OP(fmax, ANY_SIZE),
   [GLSLstd450UMax] = INT_OP(umax, ANY_SIZE),
   [GLSLstd450SMax] = INT_OP(imax, ANY_SIZE),
   [GLSLstd450FClamp] = FLOAT_FN(fclamp, ANY_SIZE),
   [GLSLstd450UClamp] = INT_FN(uclamp),
   [GLSLstd450SClamp] = INT_FN(sclamp),
   [GLSLstd450FMix] = FLOAT_FN(mix, ANY_SIZE),
   [GLSLstd450Step] = FLOAT_FN(edge_step, ANY_SIZE),
   [GLSLstd450SmoothStep] = FLOAT_FN(smooth_step, ANY_SIZE),
   [GLSLstd450Fma] = FLOAT_OP(ffma, ANY_SIZE),
   [GLSLstd450FindILsb] = INT_OP(find_lsb, 32),
   [GLSLstd450FindSMsb] = INT_OP(ifind_msb, 32),
   [GLSLstd450FindUMsb] = INT_OP(ufind_msb, 32),
   [GLSLstd450NMin] = FLOAT_OP(fmin, ANY_SIZE),
   [GLSLstd450NMax] = FLOAT_OP(fmax, ANY_SIZE),
   [GLSLstd450NClamp] = FLOAT_FN(fclamp, ANY_SIZE),
};

static nir_ref
apply_function(nir_builder *nb, const struct rule *rule, nir_ref *srcs,
               unsigned num_srcs)
{
   /* The factor of an angle is defined in the angle's own precision. */
   if (rule->base != VTN_FLOAT || rule->build == vtn_degrees ||
       rule->build == vtn_radians)
      return rule->build(nb, srcs);

   unsigned bit_size = nir_bit_size(nb, srcs[0]);
   for (unsigned s = 0; s < num_srcs; s++)
      srcs[s] = vtn_widen_half(nb, srcs[s]);
   return vtn_resize_float(nb, rule->build(nb, srcs), bit_size);
}

static void
apply_rule(struct vtn_builder *b, const struct rule *rule)
{
   nir_ref *result = vtn_vector_result(b, rule->base, 0, 0);
   const struct vtn_type *type = b->in.type;
   unsigned num_srcs = b->in.length - FIRST;
   const nir_ref *operands[NIR_MAX_ALU_SRCS];

   vtn_require_result(b, type->bit_size & rule->sizes);
   for (unsigned s = 0; s < num_srcs; s++)
      operands[s] = vtn_typed_operand(b, FIRST + s, type);

   for (uint32_t i = 0; i < type->length; i++) {
      nir_ref srcs[NIR_MAX_ALU_SRCS] = {NIR_NONE};
      for (unsigned s = 0; s < num_srcs; s++)
         srcs[s] = operands[s][i];
      result[i] = rule->build ? apply_function(&b->nb, rule, srcs, num_srcs)
                              : nir_build(&b->nb, rule->op, 1, type->bit_size,
                                          srcs, num_srcs, 0);
      if (rule->op == nir_op_fabs)
         result[i] = vtn_flush_if_asked(b, result[i]);
   }
}

static void
scale_by_exponent(struct vtn_builder *b)
{
   nir_ref *result = vtn_vector_result(b, VTN_FLOAT, 0, 0);
   nir_builder *nb = &b->nb;
   uint32_t length = b->in.type->length;
   const nir_ref *x = vtn_typed_operand(b, FIRST, b->in.type);
   const nir_ref *exponent =
      vtn_vector_operand(b, FIRST + 1, VTN_INT, 0, length).refs;

   for (uint32_t i = 0; i < length; i++) {
      nir_ref srcs[] = {vtn_widen_half(nb, x[i]), exponent[i]};
      if (nir_bit_size(nb, exponent[i]) < 32)
         srcs[1] = nir_i2i(nb, 32, exponent[i]);
      result[i] =
         vtn_resize_float(nb, vtn_ldexp(nb, srcs), b->in.type->bit_size);
   }
}

/* Modf and Frexp, whose second part goes through a pointer or into a struct. */
static void
split(struct vtn_builder *b, bool is_frexp)
{
   struct vtn_ssa x = vtn_vector_operand(b, FIRST, VTN_FLOAT, 0, 0);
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
                            (is_frexp || second->bit_size == first->bit_size) &&
                            second->length == first->length);

   nir_ref *result = vtn_result(b);
   nir_ref *rest = pointer ? stored : result + first->length;
   for (uint32_t i = 0; i < first->length; i++) {
      nir_builder *nb = &b->nb;
      nir_ref part = (is_frexp ? vtn_frexp : vtn_modf)(
         nb, vtn_widen_half(nb, x.refs[i]), &rest[i]);
      result[i] = vtn_resize_float(nb, part, first->bit_size);
      rest[i] = is_frexp ? vtn_resize(nb, rest[i], second->bit_size, true)
                         : vtn_resize_float(nb, rest[i], second->bit_size);
   }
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
   nir_builder *nb = &b->nb;
   nir_ref packed = vtn_scalar_operand(b, FIRST, VTN_INT);
   nir_ref *result = vtn_vector_result(b, VTN_FLOAT, 32, 2);

   if (b->flushed_sizes & 16) {
      result[0] = nir_f2f(nb, 32, nir_u2u(nb, 16, packed));
      packed = nir_ushr(nb, packed, nir_imm_int(nb, 16));
      result[1] = nir_f2f(nb, 32, nir_u2u(nb, 16, packed));
   } else {
      result[0] = nir_unpack_half_low(nb, packed);
      result[1] = nir_unpack_half_high(nb, packed);
   }
}

static void
pack_double(struct vtn_builder *b)
{
   const nir_ref *x = vtn_vector_operand(b, FIRST, VTN_INT, 32, 2).refs;
   *vtn_vector_result(b, VTN_FLOAT, 64, 1) = nir_pack_64(&b->nb, x[0], x[1]);
}

static void
unpack_double(struct vtn_builder *b)
{
   nir_ref x = vtn_vector_operand(b, FIRST, VTN_FLOAT, 64, 1).refs[0];
   nir_ref *result = vtn_vector_result(b, VTN_INT, 32, 2);

   result[0] = nir_unpack_64_low(&b->nb, x);
   result[1] = nir_unpack_64_high(&b->nb, x);
}

static const nir_ref *
widened_operand(struct vtn_builder *b, uint32_t word,
                const struct vtn_type *type)
{
   const nir_ref *x = vtn_typed_operand(b, word, type);
   if (type->bit_size != 16)
      return x;

   nir_ref *wide = vtn_alloc_refs(b, type);
   for (uint32_t i = 0; i < type->length; i++)
      wide[i] = vtn_widen_half(&b->nb, x[i]);
   return wide;
}

/* Length, and Distance with its second operand. */
static void
measure(struct vtn_builder *b)
{
   nir_builder *nb = &b->nb;
   struct vtn_ssa x = vtn_vector_operand(b, FIRST, VTN_FLOAT, 0, 0);
   x.refs = widened_operand(b, FIRST, x.type);
   const nir_ref *y =
      b->in.length > FIRST + 1 ? widened_operand(b, FIRST + 1, x.type) : NULL;
   nir_ref v[VTN_MAX_COMPONENTS] = {NIR_NONE};

   for (uint32_t i = 0; i < x.type->length; i++)
      v[i] = y ? vtn_fsub(nb, x.refs[i], y[i]) : x.refs[i];
   nir_ref length = x.type->length == 1
                       ? vtn_flush_if_asked(b, nir_fabs(nb, v[0]))
                       : nir_fsqrt(nb, vtn_dot(nb, v, v, x.type->length));
   *vtn_vector_result(b, VTN_FLOAT, x.type->bit_size, 1) =
      vtn_resize_float(nb, length, x.type->bit_size);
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
                          vtn_vector_result(b, VTN_FLOAT, 0, required_length)};

   v.length = b->in.type->length;
   v.x = v.y = widened_operand(b, FIRST, b->in.type);
   if (b->in.length > FIRST + 1)
      v.y = widened_operand(b, FIRST + 1, b->in.type);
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
   const nir_ref *reference = widened_operand(b, FIRST + 2, b->in.type);
   nir_ref faces = vtn_is_negative(nb, vtn_dot(nb, reference, v.y, v.length));

   for (unsigned i = 0; i < v.length; i++)
      v.result[i] = vtn_flush_if_asked(
         b, nir_bcsel(nb, faces, v.x[i], nir_fneg(nb, v.x[i])));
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
   nir_ref eta = vtn_vector_operand(b, FIRST + 2, VTN_FLOAT, 0, 1).refs[0];
   eta = vtn_resize_float(nb, eta, nir_bit_size(nb, v.x[0]));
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
      v.result[i] = nir_bcsel(nb, reflects, nir_imm_like(nb, bent, 0), bent);
   }
}

static void
map_vectors(struct vtn_builder *b, uint32_t op)
{
   nir_builder *nb = &b->nb;
   struct vectors v = vector_operands(b, op == GLSLstd450Cross ? 3 : 0);

   switch (op) {
   case GLSLstd450Normalize: normalize(nb, v); break;
   case GLSLstd450Cross: cross(nb, v); break;
   case GLSLstd450FaceForward: face_forward(b, v); break;
   case GLSLstd450Reflect: reflect(nb, v); break;
   default: refract(b, v); break;
   }
   for (unsigned i = 0; i < v.length; i++)
      v.result[i] = vtn_resize_float(nb, v.result[i], b->in.type->bit_size);
}

static void
handle_special(struct vtn_builder *b, uint32_t op)
{
   switch (op) {
   case GLSLstd450Length:
   case GLSLstd450Distance: measure(b); break;
   case GLSLstd450Normalize:
   case GLSLstd450Cross:
   case GLSLstd450FaceForward:
   case GLSLstd450Reflect:
   case GLSLstd450Refract: map_vectors(b, op); break;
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
   case GLSLstd450PackDouble2x32: pack_double(b); break;
   case GLSLstd450UnpackDouble2x32: unpack_double(b); break;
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
