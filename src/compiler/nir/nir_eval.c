/* What folding needs besides the expressions of nir_opcodes.py: rounding modes,
 * half floats and the identities of reductions.
 */
#include "compiler/nir/nir_eval.h"

#include <fenv.h>
#include <fp16.h>

#define HALF_MIN 0x1p-14
#define HALF_MAX 65504.0
#define HALF_FRACTION_BITS 10

uint64_t
nir_eval_alu(unsigned mode, nir_op op, unsigned result_bits, unsigned src_bits,
             const uint64_t *srcs)
{
   /* The math unit has no rounding modes. */
   if (likely(!(mode & FLOAT_ROUND_TO_ZERO)) ||
       (op >= nir_op_frcp && op <= nir_op_fpow && src_bits < 64))
      return nir_eval_rounding_as_host(mode, op, result_bits, src_bits, srcs);

   int rounding = fegetround();
   fesetround(FE_TOWARDZERO);
   uint64_t result =
      nir_eval_rounding_as_host(mode, op, result_bits, src_bits, srcs);
   fesetround(rounding);
   return result;
}

/* The library rounds only floats, and only to nearest, so it gets a value that
 * needs no rounding.
 */
uint16_t
nir_to_half(double value, unsigned mode)
{
   const uint16_t infinity = signbit(value) ? 0xfc00 : 0x7c00;
   if (!isfinite(value))
      return isnan(value) ? infinity | 0x200 : infinity;

   bool truncates = mode & FLOAT_ROUND_TO_ZERO;
   int unit = ilogb(fmax(fabs(value), HALF_MIN)) - HALF_FRACTION_BITS;
   double units = ldexp(value, -unit);
   double rounded = ldexp(truncates ? trunc(units) : roundeven(units), unit);
   if (fabs(rounded) > HALF_MAX)
      return infinity - truncates;
   return fp16_ieee_from_fp32_value((float)rounded);
}

float
nir_from_half(uint16_t half)
{
   return fp16_ieee_to_fp32_value(half);
}

uint64_t
nir_float_bits(double value, unsigned bit_size)
{
   return double_result(value, bit_size, FLOAT_KEEP_DENORMALS_32);
}

nir_op
nir_reduction_op(enum nir_reduction reduction)
{
   static const nir_op ops[] = {
      [NIR_REDUCTION_IADD] = nir_op_iadd, [NIR_REDUCTION_IMUL] = nir_op_imul,
      [NIR_REDUCTION_IMIN] = nir_op_imin, [NIR_REDUCTION_IMAX] = nir_op_imax,
      [NIR_REDUCTION_UMIN] = nir_op_umin, [NIR_REDUCTION_UMAX] = nir_op_umax,
      [NIR_REDUCTION_IAND] = nir_op_iand, [NIR_REDUCTION_IOR] = nir_op_ior,
      [NIR_REDUCTION_IXOR] = nir_op_ixor, [NIR_REDUCTION_FADD] = nir_op_fadd,
      [NIR_REDUCTION_FMUL] = nir_op_fmul, [NIR_REDUCTION_FMIN] = nir_op_fmin,
      [NIR_REDUCTION_FMAX] = nir_op_fmax,
   };
   return ops[reduction];
}

uint64_t
nir_identity(nir_op op, unsigned bit_size)
{
   switch (op) {
   case nir_op_imul: return 1;
   case nir_op_imin: return bit_mask(bit_size - 1);
   case nir_op_imax: return bit_mask(bit_size - 1) + 1;
   case nir_op_umin:
   case nir_op_iand: return bit_mask(bit_size);
   case nir_op_fmul: return nir_float_bits(1, bit_size);
   case nir_op_fmin: return nir_float_bits(INFINITY, bit_size);
   case nir_op_fmax: return nir_float_bits(-INFINITY, bit_size);
   default: return 0;
   }
}
