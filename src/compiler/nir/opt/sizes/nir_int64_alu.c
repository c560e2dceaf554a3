/* The ALU operations on 64-bit integers, with the very values that
 * nir_opcodes.py gives them.
 */
#include "compiler/nir/opt/nir_divide.h"
#include "compiler/nir/opt/sizes/nir_int64.h"

nir_pair
nir_pair_imm(nir_builder *b, uint64_t value)
{
   nir_ref low = nir_imm_int(b, (uint32_t)value);
   return (nir_pair){low, nir_imm_int(b, value >> 32)};
}

nir_pair
nir_pair_select(nir_builder *b, nir_ref condition, nir_pair x, nir_pair y)
{
   nir_ref low = nir_bcsel(b, condition, x.low, y.low);
   return (nir_pair){low, nir_bcsel(b, condition, x.high, y.high)};
}

static nir_pair
zero_extend(nir_builder *b, nir_ref x)
{
   return (nir_pair){x, nir_imm_int(b, 0)};
}

/* All ones if it is negative, else zero. */
static nir_pair
sign_of(nir_builder *b, nir_pair x)
{
   nir_ref sign = nir_with_imm(ishr, b, x.high, 31);
   return (nir_pair){sign, sign};
}

static nir_ref
is_negative(nir_builder *b, nir_pair x)
{
   return nir_with_imm(ilt, b, x.high, 0);
}

static nir_pair
bitwise(nir_builder *b, nir_op op, nir_pair x, nir_pair y)
{
   nir_ref low = nir_build(b, op, 1, 32, (nir_ref[]){x.low, y.low}, 2, 0);
   nir_ref high = nir_build(b, op, 1, 32, (nir_ref[]){x.high, y.high}, 2, 0);
   return (nir_pair){low, high};
}

static nir_pair
add(nir_builder *b, nir_pair x, nir_pair y)
{
   nir_ref low = nir_iadd(b, x.low, y.low);
   nir_ref addend = nir_is_const(b->shader, x.low) ? x.low : y.low;
   return (nir_pair){
      low, nir_add_carry(b, nir_iadd(b, x.high, y.high), low, addend)};
}

static nir_pair
subtract(nir_builder *b, nir_pair x, nir_pair y)
{
   nir_ref low = nir_iadd(b, x.low, nir_ineg(b, y.low));
   nir_ref borrow = nir_convert_to_32(b, nir_op_b2i, nir_ult(b, x.low, y.low));
   nir_ref high = nir_iadd(b, x.high, nir_ineg(b, y.high));
   return (nir_pair){low, nir_iadd(b, high, nir_ineg(b, borrow))};
}

static nir_pair
negate(nir_builder *b, nir_pair x)
{
   return subtract(b, nir_pair_imm(b, 0), x);
}

static nir_pair
negate_if(nir_builder *b, nir_ref condition, nir_pair x)
{
   return nir_pair_select(b, condition, negate(b, x), x);
}

static nir_pair
magnitude(nir_builder *b, nir_pair x)
{
   return negate_if(b, is_negative(b, x), x);
}

static nir_ref
is_zero(nir_builder *b, nir_pair x)
{
   return nir_with_imm(ieq, b, nir_ior(b, x.low, x.high), 0);
}

static nir_ref
equal(nir_builder *b, nir_pair x, nir_pair y)
{
   nir_ref low = nir_ieq(b, x.low, y.low);
   return nir_iand(b, low, nir_ieq(b, x.high, y.high));
}

static nir_ref
less(nir_builder *b, bool is_signed, nir_pair x, nir_pair y)
{
   nir_ref by_high =
      is_signed ? nir_ilt(b, x.high, y.high) : nir_ult(b, x.high, y.high);
   nir_ref tie = nir_ieq(b, x.high, y.high);
   return nir_ior(b, by_high, nir_iand(b, tie, nir_ult(b, x.low, y.low)));
}

/* The bits that cross between the halves move by 32 - count. That is done in
 * two steps, since a shift by 32 is one by 0.
 */
static nir_pair
shift_left(nir_builder *b, nir_pair x, nir_ref count)
{
   nir_ref crossing =
      nir_ushr(b, nir_with_imm(ushr, b, x.low, 1), nir_inot(b, count));
   nir_ref low = nir_ishl(b, x.low, count);
   nir_ref high = nir_ior(b, nir_ishl(b, x.high, count), crossing);
   nir_ref far = nir_with_imm(ine, b, nir_with_imm(iand, b, count, 32), 0);
   return nir_pair_select(b, far, (nir_pair){nir_imm_int(b, 0), low},
                          (nir_pair){low, high});
}

static nir_pair
shift_right(nir_builder *b, bool is_signed, nir_pair x, nir_ref count)
{
   nir_ref crossing =
      nir_ishl(b, nir_with_imm(ishl, b, x.high, 1), nir_inot(b, count));
   nir_ref low = nir_ior(b, nir_ushr(b, x.low, count), crossing);
   nir_ref high =
      is_signed ? nir_ishr(b, x.high, count) : nir_ushr(b, x.high, count);
   nir_ref fill = is_signed ? sign_of(b, x).low : nir_imm_int(b, 0);
   nir_ref far = nir_with_imm(ine, b, nir_with_imm(iand, b, count, 32), 0);
   return nir_pair_select(b, far, (nir_pair){high, fill},
                          (nir_pair){low, high});
}

static nir_pair
shift_right_by(nir_builder *b, nir_pair x, unsigned count)
{
   return shift_right(b, false, x, nir_imm_int(b, count));
}

static nir_pair
wide_product(nir_builder *b, nir_ref x, nir_ref y)
{
   nir_ref low = nir_imul(b, x, y);
   if (nir_is_const(b->shader, y) && nir_const_value(b->shader, y) > 1 &&
       is_power_of_two(nir_const_value(b->shader, y))) {
      unsigned rest = 33 - last_bit(nir_const_value(b->shader, y));
      return (nir_pair){low, nir_with_imm(ushr, b, x, rest)};
   }
   return (nir_pair){low, nir_umul_high(b, x, y)};
}

static nir_pair
multiply(nir_builder *b, nir_pair x, nir_pair y)
{
   nir_pair product = wide_product(b, x.low, y.low);
   product.high = nir_iadd(b, product.high, nir_imul(b, x.high, y.low));
   product.high = nir_iadd(b, product.high, nir_imul(b, x.low, y.high));
   return product;
}

/* A 32-bit product plus one or two words cannot overflow. */
static nir_pair
product_plus(nir_builder *b, nir_ref x, nir_ref y, nir_ref addend)
{
   return add(b, wide_product(b, x, y), zero_extend(b, addend));
}

static nir_pair
multiply_high(nir_builder *b, nir_pair x, nir_pair y)
{
   nir_ref lowest = nir_umul_high(b, x.low, y.low);
   nir_pair first = product_plus(b, x.high, y.low, lowest);
   nir_pair second = product_plus(b, x.low, y.high, first.low);
   nir_pair top = product_plus(b, x.high, y.high, first.high);
   return add(b, top, zero_extend(b, second.high));
}

/* Read as unsigned, a negative factor is 2^64 too large. */
static nir_pair
multiply_high_signed(nir_builder *b, nir_pair x, nir_pair y)
{
   nir_pair high = multiply_high(b, x, y);
   high = subtract(b, high, bitwise(b, nir_op_iand, sign_of(b, x), y));
   return subtract(b, high, bitwise(b, nir_op_iand, sign_of(b, y), x));
}

struct division {
   nir_pair quotient, remainder;
};

static nir_pair
divide_by_const(nir_builder *b, nir_pair n, uint64_t d)
{
   if (is_power_of_two(d))
      return shift_right_by(b, n, last_bit(d) - 1);

   struct nir_reciprocal r = nir_unsigned_reciprocal(d, 64);
   n = shift_right_by(b, n, r.pre_shift);
   nir_pair high = multiply_high(b, n, nir_pair_imm(b, r.multiplier));
   if (!r.wide)
      return shift_right_by(b, high, r.shift);

   nir_pair mean = add(b, shift_right_by(b, subtract(b, n, high), 1), high);
   return shift_right_by(b, mean, r.shift - 1);
}

/* One bit a trip. The dividend leaves `bits` at the top as the quotient enters
 * at the bottom.
 */
static struct division
long_division(nir_builder *b, nir_pair n, nir_pair d)
{
   nir_ref one = nir_imm_int(b, 1), trips = nir_imm_int(b, 64);
   nir_pair zero = nir_pair_imm(b, 0);

   b->flags = NIR_HINT_KEEP;
   nir_push_loop(b);
   nir_ref left = nir_loop_phi(b, trips);
   nir_pair bits = nir_pair_loop_phi(b, n), rest = nir_pair_loop_phi(b, zero);

   nir_pair grown = shift_left(b, rest, one);
   grown.low = nir_ior(b, grown.low, nir_with_imm(ushr, b, bits.high, 31));
   nir_ref fits = nir_inot(b, less(b, false, grown, d));
   nir_pair next_rest = nir_pair_select(b, fits, subtract(b, grown, d), grown);
   nir_pair next_bits = shift_left(b, bits, one);
   next_bits.low =
      nir_ior(b, next_bits.low, nir_convert_to_32(b, nir_op_b2i, fits));

   nir_ref next_left = nir_with_imm(iadd, b, left, ~0u);
   nir_break_if(b, nir_with_imm(ieq, b, next_left, 0));
   nir_set_back_edge(b, left, next_left);
   nir_pair_set_back_edge(b, bits, next_bits);
   nir_pair_set_back_edge(b, rest, next_rest);
   nir_pop_loop(b);

   nir_pair quotient = nir_pair_exit_phi(b, next_bits);
   return (struct division){quotient, nir_pair_exit_phi(b, next_rest)};
}

static struct division
divide_unsigned(nir_builder *b, nir_pair n, nir_pair d)
{
   const nir_shader *s = b->shader;
   uint64_t constant = 0;
   if (nir_is_const(s, d.low) && nir_is_const(s, d.high))
      constant = nir_const_value(s, d.high) << 32 | nir_const_value(s, d.low);
   if (constant == 0)
      return long_division(b, n, d);

   nir_pair quotient = divide_by_const(b, n, constant);
   return (struct division){quotient, subtract(b, n, multiply(b, quotient, d))};
}

static nir_pair
divide_signed(nir_builder *b, nir_op op, nir_pair n, nir_pair d)
{
   nir_pair dividend = magnitude(b, n);
   struct division result = divide_unsigned(b, dividend, magnitude(b, d));
   nir_ref opposed = nir_with_imm(ilt, b, nir_ixor(b, n.high, d.high), 0);
   if (op == nir_op_idiv)
      return negate_if(b, opposed, result.quotient);

   nir_pair rem = negate_if(b, is_negative(b, n), result.remainder);
   if (op == nir_op_irem)
      return rem;

   nir_ref wrong_side = nir_iand(b, opposed, nir_inot(b, is_zero(b, rem)));
   return nir_pair_select(b, wrong_side, add(b, rem, d), rem);
}

static nir_pair
divide(nir_builder *b, nir_op op, nir_pair n, nir_pair d)
{
   if (op == nir_op_udiv)
      return divide_unsigned(b, n, d).quotient;

   nir_pair result = op == nir_op_umod ? divide_unsigned(b, n, d).remainder
                                       : divide_signed(b, op, n, d);
   nir_ref by_zero = is_zero(b, d);
   return nir_pair_select(b, by_zero, nir_pair_imm(b, UINT64_MAX), result);
}

/* Converts the leading 32 bits, with the lowest one set if any bit below them
 * is, which rounds just as the whole number would.
 */
static nir_ref
unsigned_to_float(nir_builder *b, nir_pair x)
{
   nir_ref zeros = nir_uclz(b, x.high);
   nir_pair top = shift_left(b, x, zeros);
   nir_ref leading = nir_ior(b, top.high, nir_with_imm(umin, b, top.low, 1));
   nir_ref exponent = nir_with_imm(iadd, b, nir_ineg(b, zeros), 127 + 32);
   nir_ref scale = nir_with_imm(ishl, b, exponent, 23);
   return nir_fmul(b, nir_convert_to_32(b, nir_op_u2f, leading), scale);
}

static nir_ref
signed_to_float(nir_builder *b, nir_pair x)
{
   nir_ref size = unsigned_to_float(b, magnitude(b, x));
   return nir_ior(b, size, nir_with_imm(iand, b, x.high, 1u << 31));
}

static nir_pair
float_to_unsigned(nir_builder *b, nir_ref x)
{
   nir_ref scaled = nir_fmul(b, x, nir_imm_float(b, 0x1p-32f));
   nir_ref high = nir_convert_to_32(b, nir_op_f2u, scaled);
   nir_ref whole = nir_convert_to_32(b, nir_op_u2f, high);
   nir_ref rest = nir_ffma(b, whole, nir_imm_float(b, -0x1p32f), x);
   nir_ref low = nir_convert_to_32(b, nir_op_f2u, rest);
   nir_ref too_large = nir_fge(b, x, nir_imm_float(b, 0x1p64f));
   return (nir_pair){nir_bcsel(b, too_large, high, low), high};
}

static nir_pair
float_to_signed(nir_builder *b, nir_ref x)
{
   nir_ref negative = nir_flt(b, x, nir_imm_float(b, 0));
   nir_pair size = float_to_unsigned(b, nir_fabs(b, x));
   nir_pair min = nir_pair_imm(b, (uint64_t)INT64_MIN);
   nir_pair limit =
      nir_pair_select(b, negative, min, nir_pair_imm(b, INT64_MAX));
   nir_pair value = negate_if(b, negative, size);
   return nir_pair_select(b, is_negative(b, size), limit, value);
}

nir_pair
nir_pair_binary(nir_builder *b, nir_op op, nir_pair x, nir_pair y)
{
   switch (op) {
   case nir_op_iand:
   case nir_op_ior:
   case nir_op_ixor: return bitwise(b, op, x, y);
   case nir_op_iadd: return add(b, x, y);
   case nir_op_imul: return multiply(b, x, y);
   case nir_op_umul_high: return multiply_high(b, x, y);
   case nir_op_imul_high: return multiply_high_signed(b, x, y);
   case nir_op_imin:
   case nir_op_umin:
      return nir_pair_select(b, less(b, op == nir_op_imin, x, y), x, y);
   case nir_op_imax:
   case nir_op_umax:
      return nir_pair_select(b, less(b, op == nir_op_imax, x, y), y, x);
   case nir_op_udiv:
   case nir_op_umod:
   case nir_op_idiv:
   case nir_op_irem:
   case nir_op_imod: return divide(b, op, x, y);
   default: unreachable("no 64-bit integer operation");
   }
}

static nir_ref
narrow_result(nir_builder *b, nir_op op, nir_pair x, nir_pair y)
{
   switch (op) {
   case nir_op_ieq: return equal(b, x, y);
   case nir_op_ine: return nir_inot(b, equal(b, x, y));
   case nir_op_ilt:
   case nir_op_ult: return less(b, op == nir_op_ilt, x, y);
   case nir_op_ige:
   case nir_op_uge: return nir_inot(b, less(b, op == nir_op_ige, x, y));
   case nir_op_u2f: return unsigned_to_float(b, x);
   case nir_op_i2f: return signed_to_float(b, x);
   case nir_op_i2i:
   case nir_op_u2u:
   case nir_op_unpack_64_low: return x.low;
   case nir_op_unpack_64_high: return x.high;
   default: unreachable("no operation on a 64-bit integer");
   }
}

nir_pair
nir_pair_alu(nir_builder *b, nir_op op, unsigned result_bits,
             const nir_pair *srcs)
{
   nir_pair x = srcs[0], y = srcs[1];
   b->flags = NIR_EXACT; /* The conversions rely on every rounding. */
   if (result_bits != 64)
      return (nir_pair){narrow_result(b, op, x, y), NIR_NONE};

   switch (op) {
   case nir_op_bcsel: return nir_pair_select(b, x.low, y, srcs[2]);
   case nir_op_inot: return bitwise(b, nir_op_ixor, x, nir_pair_imm(b, ~0ull));
   case nir_op_ineg: return negate(b, x);
   case nir_op_iabs: return magnitude(b, x);
   case nir_op_ishl: return shift_left(b, x, y.low);
   case nir_op_ishr:
   case nir_op_ushr: return shift_right(b, op == nir_op_ishr, x, y.low);
   case nir_op_pack_64: return (nir_pair){x.low, y.low};
   case nir_op_b2i: return zero_extend(b, nir_convert_to_32(b, op, x.low));
   case nir_op_u2u: return x.high ? x : zero_extend(b, x.low);
   case nir_op_i2i:
      return x.high ? x : (nir_pair){x.low, nir_with_imm(ishr, b, x.low, 31)};
   case nir_op_f2u: return float_to_unsigned(b, x.low);
   case nir_op_f2i: return float_to_signed(b, x.low);
   default: return nir_pair_binary(b, op, x, y);
   }
}
