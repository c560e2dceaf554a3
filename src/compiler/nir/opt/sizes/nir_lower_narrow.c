/* Puts each 8- or 16-bit value in the low bits of a word, with anything above
 * them. Adding, multiplying and moving then need nothing more, and only the
 * operations that would see the upper bits extend their sources.
 *
 * Half floats are computed as 32-bit ones. Rounding that result again is as
 * good as rounding once, since it has over twice the digits. Between operations
 * that are not exact it is not rounded at all, as when a multiply is fused into
 * an add, so a chain of them converts only at its ends.
 */
#include "compiler/nir/opt/sizes/nir_narrow.h"

#define HALF_SIGN 0x8000u
#define HALF_EXPONENT 0x7c00u

/* Halfway between the largest half and the next power of two. */
#define HALF_OVERFLOW 65520.0f

static bool
is_narrow(unsigned bit_size)
{
   return bit_size == 8 || bit_size == 16;
}

static nir_ref
extend(nir_builder *b, nir_ref x, unsigned bit_size, bool is_signed)
{
   if (!is_signed)
      return nir_zero_above(b, x, bit_size);

   /* The back end reads a byte or a half of a word in place. */
   nir_ref offset = nir_imm_int(b, 0);
   const nir_instr *instr = nir_instr_at(b->shader, x);
   if (instr->op == nir_op_ushr && nir_is_const(b->shader, instr->src[1]) &&
       nir_const_value(b->shader, instr->src[1]) % bit_size == 0) {
      x = instr->src[0];
      offset = instr->src[1];
   }
   return nir_ibfe(b, x, offset, nir_imm_int(b, bit_size));
}

/* ---- Half floats ---- */

static nir_ref
flush_if_asked(nir_builder *b, nir_ref half)
{
   if (!(b->shader->info.float_mode & FLOAT_FLUSH_16))
      return half;

   nir_ref exponent = nir_with_imm(iand, b, half, HALF_EXPONENT);
   return nir_bcsel(b, nir_with_imm(ieq, b, exponent, 0),
                    nir_with_imm(iand, b, half, HALF_SIGN), half);
}

static nir_ref
round_to_half(nir_builder *b, nir_ref x)
{
   return nir_pack_half(b, x, nir_imm_float(b, 0));
}

/* Steps back if rounding to nearest went away from zero. */
static nir_ref
half_toward_zero(nir_builder *b, nir_ref x)
{
   nir_ref half = round_to_half(b, x);
   nir_ref grew =
      nir_flt(b, nir_fabs(b, x), nir_fabs(b, nir_unpack_half_low(b, half)));
   return nir_iadd(b, half, nir_ineg(b, nir_b2i(b, 32, grew)));
}

/* Steps on if rounding toward zero lost over half a unit, or half of an odd
 * one.
 */
static nir_ref
half_to_nearest(nir_builder *b, nir_ref x)
{
   nir_ref half = round_to_half(b, x), size = nir_fabs(b, x);
   nir_ref next = nir_with_imm(iadd, b, half, 1);
   nir_ref below = nir_fabs(b, nir_unpack_half_low(b, half));
   nir_ref sum = nir_fadd(b, below, nir_fabs(b, nir_unpack_half_low(b, next)));
   nir_ref middle = nir_fmin(b, nir_fmul(b, sum, nir_imm_float(b, 0.5f)),
                             nir_imm_float(b, HALF_OVERFLOW));
   nir_ref is_odd = nir_with_imm(ine, b, nir_with_imm(iand, b, half, 1), 0);
   nir_ref on_tie = nir_iand(b, is_odd, nir_feq(b, size, middle));
   nir_ref grows = nir_ior(b, nir_flt(b, middle, size), on_tie);
   return nir_bcsel(b, nir_iand(b, grows, nir_flt(b, below, size)), next, half);
}

/* A float that rounds to the same half as the double does: the bits that it has
 * no room for leave a trace in its last, and it stays finite.
 */
static nir_ref
shorten_double(nir_builder *b, nir_ref x)
{
   const uint32_t lost_bits = 0x1fffffff, infinite = 0x7ff00000;
   nir_ref low = nir_unpack_64_low(b, x), high = nir_unpack_64_high(b, x);
   nir_ref carried =
      nir_with_imm(iadd, b, nir_with_imm(iand, b, low, lost_bits), lost_bits);
   low = nir_with_imm(iand, b, nir_ior(b, low, carried), ~lost_bits);

   nir_ref size = nir_with_imm(iand, b, high, INT32_MAX);
   nir_ref bounded = nir_with_imm(umin, b, size, double_to_bits(0x1p17) >> 32);
   bounded = nir_ior(b, bounded, nir_with_imm(iand, b, high, 1u << 31));
   high = nir_bcsel(b, nir_with_imm(ult, b, size, infinite), bounded, high);
   return nir_f2f(b, 32, nir_pack_64(b, low, high));
}

static nir_ref
convert_to_half(nir_builder *b, nir_op op, nir_ref x)
{
   bool truncates = b->shader->info.float_mode & FLOAT_ROUND_TO_ZERO;

   b->flags |= NIR_EXACT;
   if (nir_bit_size(b, x) == 64)
      x = shorten_double(b, x);
   if (op == nir_op_f2half_rtz && !truncates)
      return half_toward_zero(b, x);
   if (op == nir_op_f2half_rte && truncates)
      return half_to_nearest(b, x);
   return round_to_half(b, x);
}

static bool
may_skip_rounding(const nir_instr *instr)
{
   const struct nir_op_info *info = &nir_op_infos[instr->op];
   return info->result_type == NIR_TYPE_FLOAT &&
          info->bit_size == NIR_SIZE_OF_SRC && !(instr->flags & NIR_EXACT);
}

/* The half that `ref` of b->from is, as a 32-bit float. */
static nir_ref
widen_half(nir_builder *b, const nir_instr *user, nir_ref ref, unsigned depth)
{
   const nir_instr *instr = nir_instr_at(b->from, ref);
   if (depth && (instr->op == nir_op_fneg || instr->op == nir_op_fabs)) {
      nir_ref x = widen_half(b, user, instr->src[0], depth - 1);
      return instr->op == nir_op_fneg ? nir_fneg(b, x) : nir_fabs(b, x);
   }

   const nir_instr *rounding = nir_instr_at(b->shader, b->map[ref]);
   if (may_skip_rounding(user) && may_skip_rounding(instr) &&
       rounding->op == nir_op_pack_half)
      return rounding->src[0];
   return nir_unpack_half_low(b, flush_if_asked(b, b->map[ref]));
}

/* ---- Instructions ---- */

/* Whether the low bits of the result follow from the low bits of a source. */
static bool
ignores_upper_bits(nir_op op, unsigned src)
{
   switch (op) {
   case nir_op_imul: return src == 0; /* A short factor is cheaper. */
   case nir_op_inot:
   case nir_op_iand:
   case nir_op_ior:
   case nir_op_ixor:
   case nir_op_bcsel:
   case nir_op_ineg:
   case nir_op_iadd:
   case nir_op_ishl: return true;
   default: return false;
   }
}

static nir_ref
widen_source(nir_builder *b, const nir_shader *narrow, const nir_instr *instr,
             unsigned i)
{
   nir_ref src = instr->src[i];
   unsigned bit_size = nir_instr_at(narrow, src)->bit_size;
   enum nir_alu_type type = nir_op_infos[instr->op].src_types[i];
   bool resizes = instr->op == nir_op_i2i || instr->op == nir_op_u2u;

   if (!is_narrow(bit_size) || ignores_upper_bits(instr->op, i) ||
       (resizes && instr->bit_size <= bit_size))
      return b->map[src];
   if (type == NIR_TYPE_FLOAT)
      return widen_half(b, instr, src, 2);
   return extend(b, b->map[src], bit_size, type == NIR_TYPE_INT);
}

static nir_ref
lower_alu(nir_builder *b, const nir_shader *narrow, const nir_instr *instr)
{
   unsigned bits = instr->bit_size;
   nir_ref srcs[NIR_INLINE_SRCS] = {NIR_NONE};

   if (instr->op == nir_op_fneg)
      return nir_with_imm(ixor, b, b->map[instr->src[0]], HALF_SIGN);
   if (instr->op == nir_op_fabs)
      return nir_with_imm(iand, b, b->map[instr->src[0]], HALF_SIGN - 1);

   for (unsigned i = 0; i < instr->num_srcs; i++)
      srcs[i] = widen_source(b, narrow, instr, i);

   switch (instr->op) {
   case nir_op_imul_high:
   case nir_op_umul_high:
      return nir_with_imm(ushr, b, nir_imul(b, srcs[0], srcs[1]), bits);
   case nir_op_ishl:
   case nir_op_ishr:
   case nir_op_ushr: srcs[1] = nir_with_imm(iand, b, srcs[1], bits - 1); break;
   case nir_op_f2f:
   case nir_op_f2half_rte:
   case nir_op_f2half_rtz:
      if (bits == 16)
         return flush_if_asked(b, convert_to_half(b, instr->op, srcs[0]));
      if (bits == 32)
         return srcs[0];
      break;
   default: break;
   }

   nir_ref result = nir_build(b, instr->op, 1, is_narrow(bits) ? 32 : bits,
                              srcs, instr->num_srcs, 0);
   if (bits == 16 && nir_op_infos[instr->op].result_type == NIR_TYPE_FLOAT)
      return flush_if_asked(b, round_to_half(b, result));
   return result;
}

/* At the top of the word, a value is ordered as it should be, and so is the
 * identity.
 */
static nir_ref
lower_scan(nir_builder *b, const nir_instr *instr, nir_ref x)
{
   enum nir_reduction reduction = nir_index_reduction(instr);
   if (reduction >= NIR_REDUCTION_FADD) {
      x = nir_unpack_half_low(b, flush_if_asked(b, x));
      x = nir_build(b, instr->op, 1, 32, &x, 1, instr->value);
      return flush_if_asked(b, round_to_half(b, x));
   }

   bool orders =
      reduction >= NIR_REDUCTION_IMIN && reduction <= NIR_REDUCTION_UMAX;
   unsigned shift = orders ? 32 - instr->bit_size : 0;
   x = nir_with_imm(ishl, b, x, shift);
   x = nir_build(b, instr->op, 1, 32, &x, 1, instr->value);
   return nir_with_imm(ushr, b, x, shift);
}

/* The size of the result if that is narrow, else of the last narrow source. */
static unsigned
narrow_size(const nir_shader *s, nir_ref ref)
{
   unsigned size = nir_instr_at(s, ref)->bit_size;
   nir_foreach_src(s, ref, src) {
      if (!is_narrow(size))
         size = nir_instr_at(s, src)->bit_size;
   }
   return is_narrow(size) ? size : 0;
}

static nir_ref
lower(nir_builder *b, const nir_instr *widened, const nir_ref *srcs, void *data)
{
   const nir_shader *narrow = data;
   nir_ref ref = widened - b->from->instrs.data;
   const nir_instr *instr = nir_instr_at(narrow, ref);
   unsigned bit_size = narrow_size(narrow, ref);

   if (!bit_size)
      return NIR_UNCHANGED;
   if (nir_op_infos[instr->op].flags & NIR_OP_ALU)
      return lower_alu(b, narrow, instr);
   if (nir_is_scan(instr->op))
      return lower_scan(b, instr, srcs[0]);

   switch (instr->op) {
   case nir_op_load_push_constant:
   case nir_op_load_constant:
   case nir_op_load_ubo:
   case nir_op_load_ssbo:
   case nir_op_load_shared:
   case nir_op_load_global: return nir_narrow_load(b, instr, srcs, bit_size);
   case nir_op_store_ssbo:
   case nir_op_store_shared:
   case nir_op_store_global:
      nir_narrow_store(b, instr, srcs, bit_size);
      return NIR_NONE;
   default: return NIR_UNCHANGED;
   }
}

/* It copies from a twin of the shader in which every narrow value is a word.
 * That is all that constants, phis and moves between lanes need.
 */
void
nir_lower_narrow(nir_builder *b)
{
   const nir_shader *narrow = b->from;
   nir_shader twin = *narrow;

   twin.instrs.data = arena_copy(b->scratch, narrow->instrs.data,
                                 narrow->instrs.count * sizeof(nir_instr));
   vec_foreach(&twin.instrs, instr) {
      if (is_narrow(instr->bit_size))
         instr->bit_size = 32;
   }

   b->from = &twin;
   nir_lower(b, &(struct nir_lowering){lower, (void *)narrow}, 1);
   b->from = narrow;
}
