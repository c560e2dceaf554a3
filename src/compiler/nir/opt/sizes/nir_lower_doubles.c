/* Leaves no 64-bit floats. Where the hardware has doubles, it gets the
 * operations that it has an instruction for, as intrinsics on pairs of words.
 * All others become 64-bit integer arithmetic, with the very values that
 * nir_opcodes.py gives them, apart from which NaN they make.
 */
#include "compiler/nir/opt/sizes/nir_int64.h"
#include "compiler/nir/opt/sizes/nir_soft_float.h"

static nir_ref
imm_double(nir_builder *b, double value)
{
   return nir_imm(b, 64, double_to_bits(value));
}

static nir_ref
sign_of(nir_builder *b, nir_ref x)
{
   return nir_iand(b, x, nir_imm_float_like(b, x, -0.0));
}

static nir_ref
flush_if_asked(nir_builder *b, nir_ref x)
{
   unsigned mode = b->shader->info.float_mode;
   if (nir_bit_size(b, x) == 64 ? !(mode & FLOAT_FLUSH_64)
                                : mode & FLOAT_KEEP_DENORMALS_32)
      return x;

   nir_ref is_tiny = nir_with_imm(ieq, b, nir_soft_exponent_field(b, x), 0);
   return nir_bcsel(b, is_tiny, sign_of(b, x), x);
}

/* ---- What needs only the bits ---- */

/* Whether a rounding moves the magnitude up, if there is a fraction at all. */
static nir_ref
rounds_away(nir_builder *b, nir_op op, nir_ref x)
{
   nir_ref is_negative = nir_soft_sign_is_set(b, x);
   return op == nir_op_ffloor  ? is_negative
          : op == nir_op_fceil ? nir_inot(b, is_negative)
                               : nir_imm_bool(b, false);
}

/* Adds what carries into the units when it should, and clears the fraction. */
static nir_ref
round_to_integer(nir_builder *b, nir_op op, nir_ref x)
{
   nir_ref field = nir_soft_exponent_field(b, x), zero = nir_imm(b, 64, 0);
   nir_ref count = nir_with_imm(iadd, b, nir_ineg(b, field),
                                DOUBLE_BIAS + DOUBLE_FRACTION_BITS);
   count = nir_with_imm(imax, b, count, 0);
   nir_ref whole = nir_ishl(b, nir_imm(b, 64, UINT64_MAX), count);
   nir_ref fraction = nir_inot(b, whole), size = nir_soft_magnitude(b, x);
   nir_ref step, becomes_one;

   if (op == nir_op_fround_even) {
      nir_ref odd = nir_iand(b, nir_ushr(b, x, count), fraction);
      odd = nir_with_imm64(iand, b, odd, 1);
      step = nir_iadd(b, nir_with_imm(ushr, b, fraction, 1), odd);
      becomes_one = nir_ult(b, imm_double(b, 0.5), size);
   } else {
      nir_ref away = rounds_away(b, op, x);
      step = nir_bcsel(b, away, fraction, zero);
      becomes_one = nir_iand(b, away, nir_ine(b, size, zero));
   }

   nir_ref large = nir_iand(b, nir_iadd(b, x, step), whole);
   nir_ref small = nir_bcsel(b, becomes_one, imm_double(b, 1), zero);
   small = nir_ior(b, small, sign_of(b, x));
   return nir_bcsel(b, nir_with_imm(ult, b, field, DOUBLE_BIAS), small, large);
}

/* A signed integer that is ordered as the number is, with -0 below +0. */
static nir_ref
rank(nir_builder *b, nir_ref x)
{
   nir_ref flips = nir_with_imm(ishr, b, x, 63);
   return nir_ixor(b, x, nir_soft_magnitude(b, flips));
}

static nir_ref
compare(nir_builder *b, nir_op op, nir_ref x, nir_ref y)
{
   nir_ref x_is_nan = nir_soft_is_nan(b, x);
   nir_ref ordered = nir_inot(b, nir_ior(b, x_is_nan, nir_soft_is_nan(b, y)));
   nir_ref are_zeros =
      nir_with_imm64(ieq, b, nir_soft_magnitude(b, nir_ior(b, x, y)), 0);

   if (op == nir_op_feq || op == nir_op_fneu) {
      nir_ref equal =
         nir_iand(b, ordered, nir_ior(b, are_zeros, nir_ieq(b, x, y)));
      return op == nir_op_feq ? equal : nir_inot(b, equal);
   }

   nir_ref x_rank = rank(b, x);
   nir_ref at_least = nir_ior(b, are_zeros, nir_ige(b, x_rank, rank(b, y)));
   return nir_iand(b, ordered,
                   op == nir_op_fge ? at_least : nir_inot(b, at_least));
}

static nir_ref
extreme(nir_builder *b, nir_op op, nir_ref x, nir_ref y)
{
   nir_ref x_rank = rank(b, x), y_rank = rank(b, y);
   nir_ref wins = op == nir_op_fmin ? nir_ilt(b, x_rank, y_rank)
                                    : nir_ilt(b, y_rank, x_rank);
   wins = nir_iand(b, wins, nir_inot(b, nir_soft_is_nan(b, x)));
   return nir_bcsel(b, nir_ior(b, wins, nir_soft_is_nan(b, y)), x, y);
}

static nir_ref
signum(nir_builder *b, nir_ref x)
{
   nir_ref zero = nir_imm(b, 64, 0), sign = sign_of(b, x);
   nir_ref unit = nir_ior(b, sign, imm_double(b, 1));
   nir_ref is_zero = nir_ieq(b, x, sign);
   return nir_bcsel(b, nir_ior(b, is_zero, nir_soft_is_nan(b, x)), zero, unit);
}

/* ---- What the hardware may have ---- */

/* NIR_NONE if the operation has no instruction. */
static nir_ref
build_native(nir_builder *b, nir_op op, unsigned bit_size, const nir_ref *srcs)
{
   static const nir_op ops[] = {
      [NIR_DOUBLE_OP_FADD] = nir_op_fadd, [NIR_DOUBLE_OP_FMUL] = nir_op_fmul,
      [NIR_DOUBLE_OP_FFMA] = nir_op_ffma, [NIR_DOUBLE_OP_FMIN] = nir_op_fmin,
      [NIR_DOUBLE_OP_FMAX] = nir_op_fmax, [NIR_DOUBLE_OP_FLT] = nir_op_flt,
      [NIR_DOUBLE_OP_FGE] = nir_op_fge,   [NIR_DOUBLE_OP_FEQ] = nir_op_feq,
      [NIR_DOUBLE_OP_FNEU] = nir_op_fneu, [NIR_DOUBLE_OP_F2F] = nir_op_f2f,
      [NIR_DOUBLE_OP_F2I] = nir_op_f2i,   [NIR_DOUBLE_OP_F2U] = nir_op_f2u,
      [NIR_DOUBLE_OP_I2F] = nir_op_i2f,   [NIR_DOUBLE_OP_U2F] = nir_op_u2f,
   };
   const struct nir_op_info *info = &nir_op_infos[op];
   bool is_wide = nir_bit_size(b, srcs[0]) == 64;
   unsigned which = 0, count = 0;

   while (which < ARRAY_SIZE(ops) && ops[which] != op)
      which++;
   /* Nor are conversions of 64-bit integers selected. */
   if (which == ARRAY_SIZE(ops) ||
       (info->flags & NIR_OP_CONVERSION && is_wide && bit_size == 64))
      return NIR_NONE;

   nir_ref words[2 * NIR_INLINE_SRCS];
   for (unsigned i = 0; i < info->num_srcs; i++) {
      words[count++] = is_wide ? nir_unpack_64_low(b, srcs[i]) : srcs[i];
      if (is_wide)
         words[count++] = nir_unpack_64_high(b, srcs[i]);
   }
   if (bit_size == 1)
      return nir_double_compare(b, words, count, which);
   if (bit_size == 32)
      return nir_double_to_word(b, words, count, which);

   nir_ref halves = nir_double_alu(b, words, count, which);
   nir_ref low = nir_extract(b, halves, 0);
   return nir_pack_64(b, low, nir_extract(b, halves, 1));
}

static nir_ref
build_soft(nir_builder *b, nir_op op, unsigned bit_size, const nir_ref *srcs)
{
   nir_ref x = srcs[0], y = srcs[1];

   switch (op) {
   case nir_op_fadd: return nir_soft_add(b, x, y);
   case nir_op_fmul: return nir_soft_multiply(b, x, y);
   case nir_op_ffma: return nir_soft_fma(b, x, y, srcs[2]);
   case nir_op_fdiv: return nir_soft_divide(b, x, y);
   case nir_op_frcp: return nir_soft_divide(b, imm_double(b, 1), x);
   case nir_op_fsqrt: return nir_soft_sqrt(b, x);
   case nir_op_frsq:
      x = nir_soft_sqrt(b, x);
      return nir_soft_divide(b, imm_double(b, 1), x);
   case nir_op_fmin:
   case nir_op_fmax: return extreme(b, op, x, y);
   case nir_op_fsign: return signum(b, x);
   case nir_op_ffloor:
   case nir_op_fceil:
   case nir_op_ftrunc:
   case nir_op_fround_even: return round_to_integer(b, op, x);
   case nir_op_flt:
   case nir_op_fge:
   case nir_op_feq:
   case nir_op_fneu: return compare(b, op, x, y);
   case nir_op_f2f: return nir_soft_resize(b, x);
   case nir_op_i2f:
   case nir_op_u2f: return nir_soft_from_integer(b, x, op == nir_op_i2f);
   case nir_op_f2i:
   case nir_op_f2u:
      return nir_soft_to_integer(b, x, bit_size, op == nir_op_f2i);
   case nir_op_b2f:
      y = imm_double(b, 1);
      return nir_bcsel(b, x, y, imm_double(b, 0));
   default: unreachable("no operation on doubles");
   }
}

/* ---- Instructions ---- */

static nir_ref
build(nir_builder *b, bool is_native, nir_op op, unsigned bit_size,
      const nir_ref *given)
{
   const struct nir_op_info *info = &nir_op_infos[op];
   nir_ref srcs[NIR_INLINE_SRCS] = {NIR_NONE};

   for (unsigned i = 0; i < info->num_srcs; i++) {
      srcs[i] = info->src_types[i] == NIR_TYPE_FLOAT
                   ? flush_if_asked(b, given[i])
                   : given[i];
   }

   nir_ref result = is_native ? build_native(b, op, bit_size, srcs) : NIR_NONE;
   if (!result)
      result = build_soft(b, op, bit_size, srcs);
   return info->result_type == NIR_TYPE_FLOAT ? flush_if_asked(b, result)
                                              : result;
}

static nir_ref
build_binary(nir_builder *b, bool is_native, nir_op op, nir_ref x, nir_ref y)
{
   return build(b, is_native, op, 64, (nir_ref[NIR_INLINE_SRCS]){x, y});
}

static nir_pair
split(nir_builder *b, nir_ref x)
{
   nir_ref low = nir_unpack_64_low(b, x);
   return (nir_pair){low, nir_unpack_64_high(b, x)};
}

static nir_pair
combine(nir_builder *b, bool is_native, nir_op op, nir_pair x, nir_pair y)
{
   nir_ref first = nir_pack_64(b, x.low, x.high);
   nir_ref second = nir_pack_64(b, y.low, y.high);
   return split(b, build_binary(b, is_native, op, first, second));
}

static nir_pair
combine_natively(nir_builder *b, nir_op op, nir_pair x, nir_pair y)
{
   return combine(b, true, op, x, y);
}

static nir_pair
combine_softly(nir_builder *b, nir_op op, nir_pair x, nir_pair y)
{
   return combine(b, false, op, x, y);
}

static nir_ref
lower(nir_builder *b, const nir_instr *instr, const nir_ref *srcs, void *data)
{
   if (!nir_has_floats(b->from, instr, 64))
      return NIR_UNCHANGED;

   bool is_native = *(const bool *)data;
   nir_ref x = srcs[0], y;
   b->flags = NIR_EXACT;

   if (nir_is_scan(instr->op)) {
      nir_pair total = nir_pair_visit_lanes(
         b, instr, is_native ? combine_natively : combine_softly, split(b, x));
      return nir_pack_64(b, total.low, total.high);
   }

   switch (instr->op) {
   case nir_op_fneg: return nir_with_imm64(ixor, b, x, DOUBLE_SIGN);
   case nir_op_fabs: return nir_soft_magnitude(b, x);
   case nir_op_fsat:
      x = build_binary(b, is_native, nir_op_fmax, x, imm_double(b, 0));
      return build_binary(b, is_native, nir_op_fmin, x, imm_double(b, 1));
   case nir_op_ffract:
      y = build(b, is_native, nir_op_ffloor, 64, srcs);
      return build_binary(b, is_native, nir_op_fadd, x,
                          nir_with_imm64(ixor, b, y, DOUBLE_SIGN));
   default: return build(b, is_native, instr->op, instr->bit_size, srcs);
   }
}

void
nir_lower_doubles(nir_builder *b, bool has_native_doubles)
{
   nir_lower(b, &(struct nir_lowering){lower, &has_native_doubles}, 1);
}
