/* Rewrites the ALU operations that the hardware lacks, and division by a
 * constant, which it does slowly. Every result has the very bits that
 * nir_opcodes.py gives, so it does not matter when an operation is folded.
 */
#include <math.h>

#include "compiler/nir/opt/nir_divide.h"

/* Saturation is free, and turns the NaN of 0 * infinity into 0. */
static nir_ref
lower_fsign(nir_builder *b, nir_ref x)
{
   b->flags |= NIR_EXACT;
   nir_ref above = nir_fsat(b, nir_fmul(b, x, nir_imm_float(b, INFINITY)));
   nir_ref below = nir_fsat(b, nir_fmul(b, x, nir_imm_float(b, -INFINITY)));
   return nir_fadd(b, above, nir_fneg(b, below));
}

/* Adding -0 changes nothing but the sign that negating would give a NaN. */
static nir_ref
lower_fceil(nir_builder *b, nir_ref x)
{
   b->flags |= NIR_EXACT;
   nir_ref ceiling = nir_fneg(b, nir_ffloor(b, nir_fneg(b, x)));
   return nir_fadd(b, ceiling, nir_imm_float(b, -0.0f));
}

static nir_ref
find_msb(nir_builder *b, nir_ref x)
{
   return nir_with_imm(iadd, b, nir_ineg(b, nir_uclz(b, x)), 31);
}

/* `part` holds unless the count takes in the whole word. */
static nir_ref
unless_whole(nir_builder *b, nir_ref count, nir_ref whole, nir_ref part)
{
   return nir_bcsel(b, nir_with_imm(ult, b, count, 32), part, whole);
}

static nir_ref
lower_extract(nir_builder *b, const nir_ref *srcs, bool is_signed)
{
   nir_ref x = srcs[0], offset = srcs[1], count = srcs[2];
   if (!nir_is_const(b->shader, offset) || !nir_is_const(b->shader, count)) {
      return unless_whole(b, count, x,
                          is_signed ? nir_ibfe(b, x, offset, count)
                                    : nir_ubfe(b, x, offset, count));
   }

   /* Shifts take immediates, which the three-source instruction may not. */
   unsigned first = nir_const_value(b->shader, offset) & 31;
   uint32_t bits = nir_const_value(b->shader, count);
   if (bits == 0 || bits > 31)
      return bits ? x : nir_imm_int(b, 0);
   if (first + bits >= 32)
      return is_signed ? nir_ishr(b, x, offset) : nir_ushr(b, x, offset);
   if (!is_signed)
      return nir_with_imm(iand, b, nir_ushr(b, x, offset), bit_mask(bits));

   nir_ref top = nir_with_imm(ishl, b, x, 32 - first - bits);
   return nir_with_imm(ishr, b, top, 32 - bits);
}

static nir_ref
lower_insert(nir_builder *b, const nir_ref *srcs)
{
   nir_ref base = srcs[0], insert = srcs[1], offset = srcs[2], count = srcs[3];
   nir_ref ones = nir_inot(b, nir_ishl(b, nir_imm_int(b, ~0u), count));
   nir_ref mask = nir_ishl(b, ones, offset);
   nir_ref field = nir_iand(b, nir_ishl(b, insert, offset), mask);
   nir_ref rest = nir_iand(b, base, nir_inot(b, mask));
   return unless_whole(b, count, insert, nir_ior(b, rest, field));
}

static nir_ref
lower_imod(nir_builder *b, nir_ref n, nir_ref d)
{
   nir_ref rem = nir_irem(b, n, d);
   nir_ref inexact = nir_with_imm(ine, b, rem, 0);
   nir_ref opposed = nir_with_imm(ilt, b, nir_ixor(b, rem, d), 0);
   nir_ref wrong_side = nir_iand(b, inexact, opposed);
   return nir_bcsel(b, wrong_side, nir_iadd(b, rem, d), rem);
}

static nir_ref
irem_by_const(nir_builder *b, nir_ref n, int32_t d)
{
   /* The divisor's sign does not matter. */
   uint32_t magnitude = d < 0 ? -(uint32_t)d : (uint32_t)d;
   nir_ref quotient = nir_idiv_by_const(b, n, (int32_t)magnitude);
   return nir_remainder_from(b, n, quotient, magnitude);
}

static nir_ref
imod_by_const(nir_builder *b, nir_ref n, int32_t d)
{
   if (d > 0 && is_power_of_two(d))
      return nir_with_imm(iand, b, n, d - 1);

   nir_ref rem = irem_by_const(b, n, d);
   nir_ref wrong_side =
      nir_with_imm(ishr, b, d > 0 ? rem : nir_ineg(b, rem), 31);
   return nir_iadd(b, rem, nir_with_imm(iand, b, wrong_side, d));
}

static nir_ref
lower_division(nir_builder *b, nir_op op, nir_ref n, nir_ref divisor)
{
   if (!nir_is_const(b->shader, divisor))
      return op == nir_op_imod ? lower_imod(b, n, divisor) : NIR_UNCHANGED;

   uint32_t d = nir_const_value(b->shader, divisor);
   if (d == 0)
      return nir_imm_int(b, ~0u);

   switch (op) {
   case nir_op_udiv: return nir_udiv_by_const(b, n, d);
   case nir_op_idiv: return nir_idiv_by_const(b, n, (int32_t)d);
   case nir_op_irem: return irem_by_const(b, n, (int32_t)d);
   case nir_op_imod: return imod_by_const(b, n, (int32_t)d);
   default:
      return is_power_of_two(d)
                ? nir_with_imm(iand, b, n, d - 1)
                : nir_remainder_from(b, n, nir_udiv_by_const(b, n, d), d);
   }
}

nir_ref
nir_lower_alu(nir_builder *b, const nir_instr *instr, const nir_ref *srcs,
              UNUSED void *unused)
{
   if (instr->bit_size != 32)
      return NIR_UNCHANGED;

   switch (instr->op) {
   case nir_op_fsign: return lower_fsign(b, srcs[0]);
   case nir_op_fceil: return lower_fceil(b, srcs[0]);
   case nir_op_ufind_msb: return find_msb(b, srcs[0]);
   case nir_op_ifind_msb:
      return find_msb(b,
                      nir_ixor(b, srcs[0], nir_with_imm(ishr, b, srcs[0], 31)));
   case nir_op_ubitfield_extract: return lower_extract(b, srcs, false);
   case nir_op_ibitfield_extract: return lower_extract(b, srcs, true);
   case nir_op_bitfield_insert: return lower_insert(b, srcs);
   case nir_op_udiv:
   case nir_op_umod:
   case nir_op_idiv:
   case nir_op_irem:
   case nir_op_imod: return lower_division(b, instr->op, srcs[0], srcs[1]);
   default: return NIR_UNCHANGED;
   }
}
