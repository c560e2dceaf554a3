/* The scalar functions of GLSL.std.450 that are no single opcode. Their floats
 * have 32 bits, or 64 where the set allows that.
 */
#pragma once

#include "compiler/spirv/vtn_private.h"

typedef nir_ref vtn_math_fn(nir_builder *nb, const nir_ref *srcs);

vtn_math_fn vtn_radians, vtn_degrees, vtn_tan, vtn_asin, vtn_acos, vtn_atan,
   vtn_atan2, vtn_sinh, vtn_cosh, vtn_tanh, vtn_asinh, vtn_acosh, vtn_atanh,
   vtn_exp, vtn_log, vtn_fclamp, vtn_uclamp, vtn_sclamp, vtn_ssign, vtn_mix,
   vtn_edge_step, vtn_smooth_step, vtn_ldexp;

/* Each returns the first part of x, and sets the second. */
nir_ref vtn_modf(nir_builder *nb, nir_ref x, nir_ref *whole);
nir_ref vtn_frexp(nir_builder *nb, nir_ref x, nir_ref *exponent);

static inline nir_ref
vtn_fmul_imm(nir_builder *nb, nir_ref x, double factor)
{
   return nir_fmul(nb, x, nir_imm_float_like(nb, x, factor));
}

static inline nir_ref
vtn_fadd_imm(nir_builder *nb, nir_ref x, double term)
{
   return nir_fadd(nb, x, nir_imm_float_like(nb, x, term));
}

static inline nir_ref
vtn_is_negative(nir_builder *nb, nir_ref x)
{
   return nir_flt(nb, x, nir_imm_float_like(nb, x, 0));
}
