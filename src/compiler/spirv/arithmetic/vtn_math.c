/* Scalar functions, from the opcodes that the hardware has. Most are the
 * formulas from which Vulkan derives their precision. The inverse trigonometric
 * ones may be off by 4096 ULP, a relative 2.4e-4; the polynomials here are
 * minimax fits of the relative error that stay under a quarter of that.
 */
#include "compiler/spirv/arithmetic/vtn_math.h"

#include <math.h>

#define PI ((float)M_PI)

/* The coefficients start with the highest power's. */
static nir_ref
polynomial(nir_builder *nb, nir_ref x, const float *coefficients, size_t count)
{
   nir_ref sum = nir_imm_float(nb, coefficients[0]);
   for (size_t i = 1; i < count; i++)
      sum = vtn_fadd_imm(nb, nir_fmul(nb, sum, x), coefficients[i]);
   return sum;
}

static nir_ref
subtract_from(nir_builder *nb, float minuend, nir_ref x)
{
   return vtn_fadd_imm(nb, nir_fneg(nb, x), minuend);
}

/* For a magnitude that is not negative. */
static nir_ref
with_sign_of(nir_builder *nb, nir_ref magnitude, nir_ref x)
{
   return nir_ior(nb, magnitude,
                  nir_iand(nb, x, nir_imm_float_like(nb, x, -0.0)));
}

nir_ref
vtn_radians(nir_builder *nb, const nir_ref *srcs)
{
   return vtn_fmul_imm(nb, srcs[0], (float)(M_PI / 180));
}

nir_ref
vtn_degrees(nir_builder *nb, const nir_ref *srcs)
{
   return vtn_fmul_imm(nb, srcs[0], (float)(180 / M_PI));
}

nir_ref
vtn_tan(nir_builder *nb, const nir_ref *srcs)
{
   nir_ref sine = nir_fsin(nb, srcs[0]);
   return vtn_fdiv(nb, sine, nir_fcos(nb, srcs[0]));
}

/* For x from 0 to 1. */
static nir_ref
small_acos(nir_builder *nb, nir_ref x)
{
   static const float fit[] = {0.0088944131f, -0.036312448f, 0.085085336f,
                               -0.21424076f, PI / 2};
   nir_ref root = nir_fsqrt(nb, subtract_from(nb, 1, x));
   return nir_fmul(nb, root, polynomial(nb, x, fit, ARRAY_SIZE(fit)));
}

nir_ref
vtn_acos(nir_builder *nb, const nir_ref *srcs)
{
   nir_ref angle = small_acos(nb, nir_fabs(nb, srcs[0]));
   nir_ref mirrored = subtract_from(nb, PI, angle);
   return nir_bcsel(nb, vtn_is_negative(nb, srcs[0]), mirrored, angle);
}

/* Near 0 the difference from acos cancels, and the series takes over. */
nir_ref
vtn_asin(nir_builder *nb, const nir_ref *srcs)
{
   static const float series[] = {1.0f / 6, 1};
   nir_ref x = nir_fabs(nb, srcs[0]);
   nir_ref near = nir_fmul(
      nb, x, polynomial(nb, nir_fmul(nb, x, x), series, ARRAY_SIZE(series)));
   nir_ref far = subtract_from(nb, PI / 2, small_acos(nb, x));
   nir_ref is_near = nir_flt(nb, x, nir_imm_float(nb, 0.16f));
   return with_sign_of(nb, nir_bcsel(nb, is_near, near, far), srcs[0]);
}

/* The angle of a point of the first quadrant, given its smaller coordinate
 * over its larger.
 */
static nir_ref
quadrant_angle(nir_builder *nb, nir_ref ratio, nir_ref is_steep)
{
   static const float fit[] = {0.024837887f, -0.094093947f, 0.18681221f,
                               -0.33213045f, 1};
   nir_ref square = nir_fmul(nb, ratio, ratio);
   nir_ref angle =
      nir_fmul(nb, ratio, polynomial(nb, square, fit, ARRAY_SIZE(fit)));
   return nir_bcsel(nb, is_steep, subtract_from(nb, PI / 2, angle), angle);
}

nir_ref
vtn_atan(nir_builder *nb, const nir_ref *srcs)
{
   nir_ref x = nir_fabs(nb, srcs[0]);
   nir_ref ratio = nir_fmin(nb, x, nir_frcp(nb, x));
   nir_ref is_steep = nir_flt(nb, nir_imm_float(nb, 1), x);
   return with_sign_of(nb, quadrant_angle(nb, ratio, is_steep), srcs[0]);
}

/* Saturating turns the NaN of 0 / 0 into an angle of 0, which programs expect
 * although it is undefined.
 */
nir_ref
vtn_atan2(nir_builder *nb, const nir_ref *srcs)
{
   nir_ref y = nir_fabs(nb, srcs[0]), x = nir_fabs(nb, srcs[1]);
   nir_ref smaller = nir_fmin(nb, x, y), larger = nir_fmax(nb, x, y);
   nir_ref ratio = nir_fsat(nb, vtn_fdiv(nb, smaller, larger));
   nir_ref angle = quadrant_angle(nb, ratio, nir_flt(nb, x, y));
   nir_ref mirrored = subtract_from(nb, PI, angle);

   angle = nir_bcsel(nb, vtn_is_negative(nb, srcs[1]), mirrored, angle);
   return with_sign_of(nb, angle, srcs[0]);
}

nir_ref
vtn_exp(nir_builder *nb, const nir_ref *srcs)
{
   return nir_fexp2(nb, vtn_fmul_imm(nb, srcs[0], (float)M_LOG2E));
}

nir_ref
vtn_log(nir_builder *nb, const nir_ref *srcs)
{
   return vtn_fmul_imm(nb, nir_flog2(nb, srcs[0]), (float)M_LN2);
}

/* (e^x + sign * e^-x) / 2 */
static nir_ref
hyperbolic(nir_builder *nb, nir_ref x, float sign)
{
   nir_ref power = vtn_fmul_imm(nb, x, (float)M_LOG2E);
   nir_ref rising = nir_fexp2(nb, power);
   nir_ref falling = nir_fexp2(nb, nir_fneg(nb, power));
   return vtn_fmul_imm(
      nb, nir_fadd(nb, rising, vtn_fmul_imm(nb, falling, sign)), 0.5f);
}

nir_ref
vtn_sinh(nir_builder *nb, const nir_ref *srcs)
{
   return hyperbolic(nb, srcs[0], -1);
}

nir_ref
vtn_cosh(nir_builder *nb, const nir_ref *srcs)
{
   return hyperbolic(nb, srcs[0], 1);
}

/* From 10 on the result rounds to 1, and soon after e^2x would overflow. */
nir_ref
vtn_tanh(nir_builder *nb, const nir_ref *srcs)
{
   nir_ref x = nir_fmin(nb, srcs[0], nir_imm_float(nb, 10));
   nir_ref power = nir_fexp2(nb, vtn_fmul_imm(nb, x, (float)(2 * M_LOG2E)));
   nir_ref above = vtn_fadd_imm(nb, power, -1);
   return vtn_fdiv(nb, above, vtn_fadd_imm(nb, power, 1));
}

/* log(x + sqrt(x * x + term)) */
static nir_ref
inverse_hyperbolic(nir_builder *nb, nir_ref x, float term)
{
   nir_ref root = nir_fsqrt(nb, vtn_fadd_imm(nb, nir_fmul(nb, x, x), term));
   nir_ref sum = nir_fadd(nb, x, root);
   return vtn_log(nb, &sum);
}

nir_ref
vtn_asinh(nir_builder *nb, const nir_ref *srcs)
{
   return with_sign_of(nb, inverse_hyperbolic(nb, nir_fabs(nb, srcs[0]), 1),
                       srcs[0]);
}

nir_ref
vtn_acosh(nir_builder *nb, const nir_ref *srcs)
{
   return inverse_hyperbolic(nb, srcs[0], -1);
}

nir_ref
vtn_atanh(nir_builder *nb, const nir_ref *srcs)
{
   nir_ref above = vtn_fadd_imm(nb, srcs[0], 1);
   nir_ref ratio = vtn_fdiv(nb, above, subtract_from(nb, 1, srcs[0]));
   return vtn_fmul_imm(nb, nir_flog2(nb, ratio), (float)(M_LN2 / 2));
}

nir_ref
vtn_fclamp(nir_builder *nb, const nir_ref *srcs)
{
   if (nir_is_const_value(nb->shader, srcs[1], 0) &&
       nir_is_const_value(nb->shader, srcs[2],
                          nir_float_bits(1, nir_bit_size(nb, srcs[2]))))
      return nir_fsat(nb, srcs[0]);
   return nir_fmin(nb, nir_fmax(nb, srcs[0], srcs[1]), srcs[2]);
}

nir_ref
vtn_uclamp(nir_builder *nb, const nir_ref *srcs)
{
   return nir_umin(nb, nir_umax(nb, srcs[0], srcs[1]), srcs[2]);
}

nir_ref
vtn_sclamp(nir_builder *nb, const nir_ref *srcs)
{
   return nir_imin(nb, nir_imax(nb, srcs[0], srcs[1]), srcs[2]);
}

nir_ref
vtn_ssign(nir_builder *nb, const nir_ref *srcs)
{
   unsigned bit_size = nir_bit_size(nb, srcs[0]);
   const nir_ref bounded[] = {srcs[0],
                              nir_imm(nb, bit_size, bit_mask(bit_size)),
                              nir_imm(nb, bit_size, 1)};
   return vtn_sclamp(nb, bounded);
}

/* x + (y - x) * a would be as short, but misses y at a = 1 if x is large. */
nir_ref
vtn_mix(nir_builder *nb, const nir_ref *srcs)
{
   nir_ref x = srcs[0], y = srcs[1], a = srcs[2];

   if (nir_is_const(nb->shader, x) && nir_is_const(nb->shader, y) &&
       nir_bit_size(nb, x) == 32 && !(nb->flags & NIR_EXACT)) {
      float from = bits_to_float(nir_const_value(nb->shader, x));
      float to = bits_to_float(nir_const_value(nb->shader, y));
      if (fabsf(from) <= 16 * fabsf(to) || to == 0)
         return nir_fadd(nb, x, vtn_fmul_imm(nb, a, to - from));
   }

   nir_ref rest = nb->flags & NIR_EXACT || nir_is_const(nb->shader, a)
                     ? nir_fmul(nb, x, subtract_from(nb, 1, a))
                     : nir_ffma(nb, nir_fneg(nb, a), x, x);
   return nir_fadd(nb, rest, nir_fmul(nb, y, a));
}

nir_ref
vtn_edge_step(nir_builder *nb, const nir_ref *srcs)
{
   return nir_b2f(nb, nir_bit_size(nb, srcs[0]), nir_fge(nb, srcs[1], srcs[0]));
}

nir_ref
vtn_smooth_step(nir_builder *nb, const nir_ref *srcs)
{
   nir_ref width = vtn_fsub(nb, srcs[1], srcs[0]);
   nir_ref t =
      nir_fsat(nb, vtn_fdiv(nb, vtn_fsub(nb, srcs[2], srcs[0]), width));
   nir_ref slope = vtn_fadd_imm(nb, vtn_fmul_imm(nb, t, -2), 3);
   return nir_fmul(nb, nir_fmul(nb, t, t), slope);
}

struct format {
   unsigned bits, fraction_bits;
   int bias;
};

static struct format
format_of(const nir_builder *nb, nir_ref x)
{
   return nir_bit_size(nb, x) == 64 ? (struct format){64, 52, 1023}
                                    : (struct format){32, 23, 127};
}

static nir_ref
power_of_two(nir_builder *nb, struct format f, nir_ref exponent)
{
   nir_ref biased = nir_iadd(nb, exponent, nir_imm_int(nb, f.bias));
   biased = vtn_resize(nb, biased, f.bits, false);
   return nir_ishl(nb, biased, nir_imm_int(nb, f.fraction_bits));
}

/* In two steps, as 2 to the whole exponent need not be a float. At the least
 * exponent the factors are zero, so that no number is too large to vanish.
 */
nir_ref
vtn_ldexp(nir_builder *nb, const nir_ref *srcs)
{
   struct format f = format_of(nb, srcs[0]);
   const nir_ref bounded[] = {srcs[1],
                              nir_imm_like(nb, srcs[1], -f.bias - f.bias),
                              nir_imm_like(nb, srcs[1], f.bias + f.bias)};
   nir_ref exponent = vtn_resize(nb, vtn_sclamp(nb, bounded), 32, true);
   nir_ref half = nir_ishr(nb, exponent, nir_imm_int(nb, 1));

   nb->flags |= NIR_EXACT;
   nir_ref scaled = nir_fmul(nb, srcs[0], power_of_two(nb, f, half));
   return nir_fmul(nb, scaled,
                   power_of_two(nb, f, vtn_isub(nb, exponent, half)));
}

/* Both parts have the sign of x, and an infinity has no fraction. */
nir_ref
vtn_modf(nir_builder *nb, nir_ref x, nir_ref *whole)
{
   nir_ref magnitude = nir_fabs(nb, x);

   nb->flags |= NIR_EXACT;
   *whole = nir_ftrunc(nb, x);
   return with_sign_of(nb, nir_fsat(nb, nir_ffract(nb, magnitude)), x);
}

/* Denormals, where arithmetic keeps them, are first scaled up by 2^64. */
static nir_ref
make_normal(nir_builder *nb, nir_ref x, nir_ref *gained)
{
   struct format f = format_of(nb, x);
   nir_ref none = *gained = nir_imm_int(nb, 0);
   if (f.bits == 32 && !(nb->shader->info.float_mode & FLOAT_KEEP_DENORMALS_32))
      return x;

   nir_ref field = nir_iand(nb, x, nir_imm_float_like(nb, x, INFINITY));
   nir_ref is_tiny = nir_ieq(nb, field, nir_imm_like(nb, x, 0));
   nb->flags |= NIR_EXACT;
   *gained = nir_bcsel(nb, is_tiny, nir_imm_int(nb, 64), none);
   return nir_bcsel(nb, is_tiny, vtn_fmul_imm(nb, x, 0x1p64), x);
}

nir_ref
vtn_frexp(nir_builder *nb, nir_ref x, nir_ref *exponent)
{
   nir_ref gained;
   x = make_normal(nb, x, &gained);

   struct format f = format_of(nb, x);
   nir_ref zero = nir_imm_like(nb, x, 0);
   nir_ref field = nir_iand(nb, x, nir_imm_float_like(nb, x, INFINITY));
   nir_ref is_zero = nir_ieq(nb, field, zero);
   nir_ref biased = nir_ushr(nb, field, nir_imm_int(nb, f.fraction_bits));
   biased = vtn_isub(nb, vtn_resize(nb, biased, 32, false), gained);
   nir_ref unbiased = nir_iadd(nb, biased, nir_imm_int(nb, 1 - f.bias));
   nir_ref fraction =
      nir_iand(nb, x, nir_imm_like(nb, x, bit_mask(f.fraction_bits)));
   nir_ref scaled = nir_ior(nb, fraction, nir_imm_float_like(nb, x, 0.5));

   *exponent = nir_bcsel(nb, is_zero, nir_imm_int(nb, 0), unbiased);
   return with_sign_of(nb, nir_bcsel(nb, is_zero, zero, scaled), x);
}
