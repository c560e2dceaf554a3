/* Each operation takes its sources apart, computes a significand with a few
 * bits to spare, and has pack() normalise and round it. Bits that fall off the
 * end leave a trace in the last one ("jamming"), which is all that rounding
 * needs to know of them. Infinities and NaNs are selected in afterwards, so
 * there are no branches.
 */
#include "compiler/nir/opt/sizes/nir_soft_float.h"

#include <math.h>

/* Where pack() wants the leading bit. The one above takes rounding's carry. */
#define LEADING_BIT 62

/* Division and square root find this many bits with each estimate. */
#define DIGIT_BITS 18

/* Its value is significand * 2^exponent. */
struct number {
   nir_ref is_negative;
   nir_ref exponent;    /* A signed word. */
   nir_ref significand; /* 64 bits. */
};

static unsigned
fraction_bits(unsigned bit_size)
{
   return bit_size == 64 ? DOUBLE_FRACTION_BITS : 23;
}

static int
bias(unsigned bit_size)
{
   return bit_size == 64 ? DOUBLE_BIAS : 127;
}

static nir_ref
subtract(nir_builder *b, nir_ref x, nir_ref y)
{
   return nir_iadd(b, x, nir_ineg(b, y));
}

static nir_ref
negate_if(nir_builder *b, nir_ref condition, nir_ref x)
{
   return nir_bcsel(b, condition, nir_ineg(b, x), x);
}

static nir_ref
is_nonzero(nir_builder *b, nir_ref x)
{
   nir_ref low = nir_unpack_64_low(b, x);
   return nir_with_imm(ine, b, nir_ior(b, low, nir_unpack_64_high(b, x)), 0);
}

static nir_ref
leading_zeros(nir_builder *b, nir_ref x)
{
   nir_ref high = nir_unpack_64_high(b, x);
   nir_ref in_low = nir_uclz(b, nir_unpack_64_low(b, x));
   in_low = nir_with_imm(iadd, b, in_low, 32);
   nir_ref in_high = nir_uclz(b, high);
   return nir_bcsel(b, nir_with_imm(ieq, b, high, 0), in_low, in_high);
}

static nir_ref
jam(nir_builder *b, nir_ref x, nir_ref lost_something)
{
   return nir_ior(b, x, nir_b2i(b, 64, lost_something));
}

/* For x below 2^63, and any count that is not negative. */
static nir_ref
shift_right_jamming(nir_builder *b, nir_ref x, nir_ref count)
{
   count = nir_with_imm(umin, b, count, 63);
   nir_ref shifted = nir_ushr(b, x, count);
   return jam(b, shifted, nir_ine(b, nir_ishl(b, shifted, count), x));
}

/* ---- Classes ---- */

static nir_ref
is_zero(nir_builder *b, nir_ref x)
{
   return nir_inot(b, is_nonzero(b, nir_soft_magnitude(b, x)));
}

static nir_ref
infinity(nir_builder *b, unsigned bit_size)
{
   return nir_imm(b, bit_size, nir_float_bits(INFINITY, bit_size));
}

static nir_ref
is_infinite(nir_builder *b, nir_ref x)
{
   nir_ref magnitude = nir_soft_magnitude(b, x);
   return nir_ieq(b, magnitude, infinity(b, nir_bit_size(b, x)));
}

nir_ref
nir_soft_is_nan(nir_builder *b, nir_ref x)
{
   nir_ref magnitude = nir_soft_magnitude(b, x);
   return nir_ult(b, infinity(b, nir_bit_size(b, x)), magnitude);
}

nir_ref
nir_soft_exponent_field(nir_builder *b, nir_ref x)
{
   unsigned bit_size = nir_bit_size(b, x);
   nir_ref high = bit_size == 64 ? nir_unpack_64_high(b, x) : x;
   high = nir_with_imm(ushr, b, high, fraction_bits(bit_size) % 32);
   return nir_with_imm(iand, b, high, 2 * bias(bit_size) + 1);
}

static nir_ref
either(nir_builder *b, nir_ref (*test)(nir_builder *, nir_ref), nir_ref x,
       nir_ref y)
{
   nir_ref first = test(b, x);
   return nir_ior(b, first, test(b, y));
}

static nir_ref
both(nir_builder *b, nir_ref (*test)(nir_builder *, nir_ref), nir_ref x,
     nir_ref y)
{
   nir_ref first = test(b, x);
   return nir_iand(b, first, test(b, y));
}

/* ---- Taking apart and putting together ---- */

static struct number
unpack(nir_builder *b, nir_ref x)
{
   unsigned bit_size = nir_bit_size(b, x), digits = fraction_bits(bit_size);
   nir_ref field = nir_soft_exponent_field(b, x);
   nir_ref leading = nir_u2u(b, 64, nir_with_imm(umin, b, field, 1));
   nir_ref fraction =
      nir_with_imm64(iand, b, nir_u2u(b, 64, x), bit_mask(digits));
   struct number n = {.is_negative = nir_soft_sign_is_set(b, x)};

   n.exponent = nir_with_imm(iadd, b, nir_with_imm(umax, b, field, 1),
                             -bias(bit_size) - digits);
   n.significand = nir_ior(b, fraction, nir_with_imm(ishl, b, leading, digits));
   return n;
}

/* Moves the leading bit up to `position`. Zero stays zero. */
static struct number
normalize(nir_builder *b, struct number n, unsigned position)
{
   nir_ref shift =
      nir_with_imm(iadd, b, leading_zeros(b, n.significand), position - 63);
   n.significand = nir_ishl(b, n.significand, shift);
   n.exponent = subtract(b, n.exponent, shift);
   return n;
}

static nir_ref
with_sign(nir_builder *b, nir_ref magnitude, nir_ref is_negative)
{
   uint64_t sign = 1ull << (nir_bit_size(b, magnitude) - 1);
   nir_ref zero = nir_imm_like(b, magnitude, 0);
   return nir_ior(
      b, magnitude,
      nir_bcsel(b, is_negative, nir_imm_like(b, magnitude, sign), zero));
}

/* Drops the last `count` bits. */
static nir_ref
round_off(nir_builder *b, nir_ref x, unsigned count)
{
   if (!(b->shader->info.float_mode & FLOAT_ROUND_TO_ZERO)) {
      nir_ref odd = nir_with_imm64(iand, b, nir_with_imm(ushr, b, x, count), 1);
      x = nir_iadd(b, x, nir_with_imm64(iadd, b, odd, bit_mask(count - 1)));
   }
   return nir_with_imm(ushr, b, x, count);
}

/* The magnitude of a number whose significand is below 2^63. Its leading bit,
 * and a carry from rounding, add themselves to the exponent's field.
 */
static nir_ref
pack(nir_builder *b, struct number n, unsigned bit_size)
{
   unsigned digits = fraction_bits(bit_size);
   nir_ref has_value = is_nonzero(b, n.significand);

   n = normalize(b, n, LEADING_BIT);
   nir_ref field =
      nir_with_imm(iadd, b, n.exponent, LEADING_BIT + bias(bit_size) - 1);
   nir_ref shortfall = nir_with_imm(imax, b, nir_ineg(b, field), 0);
   nir_ref rounded =
      round_off(b, shift_right_jamming(b, n.significand, shortfall),
                LEADING_BIT - digits);

   field = nir_bcsel(b, has_value, nir_with_imm(imax, b, field, 0),
                     nir_imm_int(b, 0));
   nir_ref bits = nir_with_imm(ishl, b, nir_u2u(b, bit_size, field), digits);
   bits = nir_iadd(b, bits, nir_u2u(b, bit_size, rounded));

   bool truncates = b->shader->info.float_mode & FLOAT_ROUND_TO_ZERO;
   nir_ref largest =
      nir_imm(b, bit_size, nir_float_bits(INFINITY, bit_size) - truncates);
   return nir_bcsel(b, nir_with_imm(ilt, b, field, 2 * bias(bit_size)), bits,
                    largest);
}

static nir_ref
finish(nir_builder *b, struct number n, unsigned bit_size, nir_ref infinite,
       nir_ref invalid)
{
   nir_ref magnitude = pack(b, n, bit_size);
   magnitude = nir_bcsel(b, infinite, infinity(b, bit_size), magnitude);
   nir_ref value = with_sign(b, magnitude, n.is_negative);
   return nir_bcsel(b, invalid, nir_imm_float_like(b, value, NAN), value);
}

/* ---- Sums and products ---- */

nir_ref
nir_soft_add(nir_builder *b, nir_ref x, nir_ref y)
{
   const unsigned guard_bits = LEADING_BIT - 1 - DOUBLE_FRACTION_BITS;
   nir_ref x_size = nir_soft_magnitude(b, x);
   nir_ref swaps = nir_ult(b, x_size, nir_soft_magnitude(b, y));
   nir_ref larger = nir_bcsel(b, swaps, y, x);
   nir_ref smaller = nir_bcsel(b, swaps, x, y);
   struct number sum = unpack(b, larger), term = unpack(b, smaller);
   nir_ref opposed = nir_ixor(b, sum.is_negative, term.is_negative);

   nir_ref distance = subtract(b, sum.exponent, term.exponent);
   nir_ref aligned = shift_right_jamming(
      b, nir_with_imm(ishl, b, term.significand, guard_bits), distance);
   sum.significand = nir_with_imm(ishl, b, sum.significand, guard_bits);
   sum.significand =
      nir_iadd(b, sum.significand, negate_if(b, opposed, aligned));
   sum.exponent = nir_with_imm(iadd, b, sum.exponent, -guard_bits);

   /* Opposites give +0, unless they are infinite. */
   nir_ref cancels =
      nir_iand(b, opposed, nir_inot(b, is_nonzero(b, sum.significand)));
   nir_ref infinite = is_infinite(b, larger);
   nir_ref invalid = nir_iand(b, infinite, cancels);
   sum.is_negative = nir_iand(b, sum.is_negative, nir_inot(b, cancels));
   return finish(b, sum, 64, infinite,
                 nir_ior(b, invalid, nir_soft_is_nan(b, larger)));
}

/* A number with 64 more bits below its significand. */
struct long_number {
   struct number n;
   nir_ref tail;
};

/* The significand has its leading bit at 60 or 61, or is zero. */
static struct long_number
exact_product(nir_builder *b, nir_ref x, nir_ref y)
{
   struct number n = normalize(b, unpack(b, x), LEADING_BIT);
   struct number m = normalize(b, unpack(b, y), LEADING_BIT);
   nir_ref tail = nir_imul(b, n.significand, m.significand);

   n.is_negative = nir_ixor(b, n.is_negative, m.is_negative);
   n.exponent = nir_with_imm(iadd, b, nir_iadd(b, n.exponent, m.exponent), 64);
   n.significand = nir_umul_high(b, n.significand, m.significand);
   return (struct long_number){n, tail};
}

static nir_ref
product_is_invalid(nir_builder *b, nir_ref x, nir_ref y)
{
   nir_ref infinite = either(b, is_infinite, x, y);
   nir_ref undefined = nir_iand(b, infinite, either(b, is_zero, x, y));
   return nir_ior(b, undefined, either(b, nir_soft_is_nan, x, y));
}

nir_ref
nir_soft_multiply(nir_builder *b, nir_ref x, nir_ref y)
{
   struct long_number p = exact_product(b, x, y);
   nir_ref infinite = either(b, is_infinite, x, y);

   p.n.significand = jam(b, p.n.significand, is_nonzero(b, p.tail));
   return finish(b, p.n, 64, infinite, product_is_invalid(b, x, y));
}

/* The bits that a shift right by 0 to 63 drops, at the top of a new word. */
static nir_ref
dropped_bits(nir_builder *b, nir_ref x, nir_ref count)
{
   nir_ref doubled = nir_with_imm(ishl, b, x, 1);
   return nir_ishl(b, doubled, nir_inot(b, count));
}

/* Gives a number an exponent that is no smaller than its own. */
static struct long_number
align(nir_builder *b, struct long_number x, nir_ref exponent)
{
   nir_ref count =
      nir_with_imm(umin, b, subtract(b, exponent, x.n.exponent), 127);
   nir_ref is_far = nir_with_imm(uge, b, count, 64);
   nir_ref head = nir_ushr(b, x.n.significand, count);
   nir_ref tail = dropped_bits(b, x.n.significand, count);
   tail = nir_ior(b, tail, nir_ushr(b, x.tail, count));
   nir_ref lost = dropped_bits(b, x.tail, count);
   lost = nir_bcsel(b, is_far, nir_ior(b, lost, tail), lost);

   x.n.exponent = exponent;
   x.n.significand = nir_bcsel(b, is_far, nir_imm(b, 64, 0), head);
   tail = nir_bcsel(b, is_far, head, tail);
   x.tail = jam(b, tail, is_nonzero(b, lost));
   return x;
}

static struct long_number
negate_long_if(nir_builder *b, nir_ref condition, struct long_number x)
{
   nir_ref borrows = nir_iand(b, condition, is_nonzero(b, x.tail));
   nir_ref head = negate_if(b, condition, x.n.significand);

   x.n.is_negative = nir_ixor(b, x.n.is_negative, condition);
   x.n.significand = subtract(b, head, nir_b2i(b, 64, borrows));
   x.tail = negate_if(b, condition, x.tail);
   return x;
}

/* A zero must not pull the other term down to its own exponent. */
static struct long_number
sink_if_zero(nir_builder *b, struct long_number x)
{
   nir_ref has_value = is_nonzero(b, x.n.significand);
   x.n.exponent =
      nir_bcsel(b, has_value, x.n.exponent, nir_imm_int(b, -4 * DOUBLE_BIAS));
   return x;
}

/* Takes up what cancellation has left of the tail. */
static struct number
shorten(nir_builder *b, struct long_number x)
{
   nir_ref count =
      nir_with_imm(iadd, b, leading_zeros(b, x.n.significand), -1u);
   nir_ref rising = nir_with_imm(ushr, b, x.tail, 1);
   rising = nir_ushr(b, rising, nir_inot(b, count));
   nir_ref head = nir_ior(b, nir_ishl(b, x.n.significand, count), rising);

   x.n.exponent = subtract(b, x.n.exponent, count);
   x.n.significand = jam(b, head, is_nonzero(b, nir_ishl(b, x.tail, count)));
   return x.n;
}

nir_ref
nir_soft_fma(nir_builder *b, nir_ref x, nir_ref y, nir_ref addend)
{
   struct long_number p = sink_if_zero(b, exact_product(b, x, y));
   struct long_number c = {.tail = nir_imm(b, 64, 0)};
   c.n = normalize(b, unpack(b, addend), LEADING_BIT - 1);
   c = sink_if_zero(b, c);

   nir_ref exponent = nir_imax(b, p.n.exponent, c.n.exponent);
   nir_ref opposed = nir_ixor(b, p.n.is_negative, c.n.is_negative);
   struct long_number sum = align(b, p, exponent);
   struct long_number term = negate_long_if(b, opposed, align(b, c, exponent));

   sum.tail = nir_iadd(b, sum.tail, term.tail);
   nir_ref carry = nir_b2i(b, 64, nir_ult(b, sum.tail, term.tail));
   sum.n.significand =
      nir_iadd(b, nir_iadd(b, sum.n.significand, term.n.significand), carry);
   struct number n = shorten(
      b, negate_long_if(b, nir_soft_sign_is_set(b, sum.n.significand), sum));

   nir_ref p_is_infinite = either(b, is_infinite, x, y);
   nir_ref c_is_infinite = is_infinite(b, addend);
   nir_ref zero_sign = nir_iand(b, p.n.is_negative, c.n.is_negative);
   nir_ref sign =
      nir_bcsel(b, is_nonzero(b, n.significand), n.is_negative, zero_sign);
   sign = nir_bcsel(b, p_is_infinite, p.n.is_negative, sign);
   n.is_negative = nir_bcsel(b, c_is_infinite, c.n.is_negative, sign);

   nir_ref invalid =
      nir_iand(b, nir_iand(b, p_is_infinite, c_is_infinite), opposed);
   invalid = nir_ior(b, invalid, product_is_invalid(b, x, y));
   invalid = nir_ior(b, invalid, nir_soft_is_nan(b, addend));
   return finish(b, n, 64, nir_ior(b, p_is_infinite, c_is_infinite), invalid);
}

/* ---- Quotients and roots ----
 *
 * These are long division, with each digit estimated in 32-bit floats. An
 * estimate is off by less than one, either way, and the exact remainder that
 * it leaves has the next digit make up for that. The remainder is small, so
 * it comes out right although the products on the way to it overflow.
 */

/* x / 2^26, for x of either sign below 2^57. */
static nir_ref
approximate(nir_builder *b, nir_ref x)
{
   return nir_i2f(b, 32, nir_unpack_64_low(b, nir_with_imm(ishr, b, x, 26)));
}

static nir_ref
nearest_digit(nir_builder *b, nir_ref x, nir_ref scale)
{
   nir_ref digit = nir_fround_even(b, nir_fmul(b, x, scale));
   return nir_i2i(b, 64, nir_f2i(b, 32, digit));
}

static nir_ref
take_away(nir_builder *b, nir_ref rest, nir_ref digit, nir_ref divisor)
{
   rest = nir_with_imm(ishl, b, rest, DIGIT_BITS);
   return subtract(b, rest, nir_imul(b, digit, divisor));
}

/* Rounds the digits down, and jams what remains. */
static nir_ref
settle(nir_builder *b, nir_ref digits, nir_ref rest)
{
   digits = nir_iadd(b, digits, nir_with_imm(ishr, b, rest, 63));
   return jam(b, digits, is_nonzero(b, rest));
}

nir_ref
nir_soft_divide(nir_builder *b, nir_ref x, nir_ref y)
{
   /* Four times the dividend gives the quotient its bits to spare. */
   struct number n = normalize(b, unpack(b, x), DOUBLE_FRACTION_BITS + 2);
   struct number d = normalize(b, unpack(b, y), DOUBLE_FRACTION_BITS);
   nir_ref scale = nir_frcp(b, approximate(b, d.significand));
   nir_ref rest = n.significand, quotient = nir_imm(b, 64, 0);

   scale = nir_fmul(b, scale, nir_imm_float(b, 1 << DIGIT_BITS));
   for (unsigned i = 0; i < 3; i++) {
      nir_ref digit = nearest_digit(b, approximate(b, rest), scale);
      rest = take_away(b, rest, digit, d.significand);
      quotient =
         nir_iadd(b, nir_with_imm(ishl, b, quotient, DIGIT_BITS), digit);
   }

   nir_ref vanishes = is_infinite(b, y);
   quotient = settle(b, quotient, rest);
   n.is_negative = nir_ixor(b, n.is_negative, d.is_negative);
   n.exponent = nir_with_imm(iadd, b, subtract(b, n.exponent, d.exponent),
                             -3 * DIGIT_BITS);
   n.significand = nir_bcsel(b, vanishes, nir_imm(b, 64, 0), quotient);

   nir_ref infinite = is_infinite(b, x);
   nir_ref invalid = both(b, is_zero, x, y);
   invalid = nir_ior(b, invalid, nir_iand(b, infinite, vanishes));
   invalid = nir_ior(b, invalid, either(b, nir_soft_is_nan, x, y));
   return finish(b, n, 64, nir_ior(b, infinite, is_zero(b, y)), invalid);
}

/* The root of m * 2^56, for m from 2^52 to 2^54. Going from one partial root to
 * the next takes away the digit times their sum.
 */
static nir_ref
integer_root(nir_builder *b, nir_ref m)
{
   nir_ref estimate = nir_fsqrt(b, approximate(b, m)); /* The root / 2^41. */
   nir_ref scale = nir_fmul(b, nir_frcp(b, estimate), nir_imm_float(b, 4));
   nir_ref digit = nearest_digit(b, estimate, nir_imm_float(b, 32));
   nir_ref rest = nir_with_imm(ishl, b, m, 2), root = nir_imm(b, 64, 0);

   for (unsigned i = 3; i-- > 0;) {
      nir_ref next =
         nir_iadd(b, root, nir_with_imm(ishl, b, digit, i * DIGIT_BITS));
      rest = take_away(b, rest, digit, nir_iadd(b, root, next));
      root = next;
      if (i > 0)
         digit = nearest_digit(b, approximate(b, rest), scale);
   }
   return settle(b, root, rest);
}

nir_ref
nir_soft_sqrt(nir_builder *b, nir_ref x)
{
   struct number n = normalize(b, unpack(b, x), DOUBLE_FRACTION_BITS);
   nir_ref odd = nir_with_imm(iand, b, n.exponent, 1);
   nir_ref has_value = is_nonzero(b, n.significand);
   nir_ref root = integer_root(b, nir_ishl(b, n.significand, odd));

   n.significand = nir_bcsel(b, has_value, root, nir_imm(b, 64, 0));
   n.exponent =
      nir_with_imm(iadd, b, nir_with_imm(ishr, b, n.exponent, 1), -28u);

   nir_ref invalid = nir_iand(b, n.is_negative, has_value);
   invalid = nir_ior(b, invalid, nir_soft_is_nan(b, x));
   return finish(b, n, 64, is_infinite(b, x), invalid);
}

/* ---- Conversions ---- */

nir_ref
nir_soft_resize(nir_builder *b, nir_ref x)
{
   nir_ref infinite = is_infinite(b, x), invalid = nir_soft_is_nan(b, x);
   return finish(b, unpack(b, x), nir_bit_size(b, x) == 64 ? 32 : 64, infinite,
                 invalid);
}

nir_ref
nir_soft_from_integer(nir_builder *b, nir_ref x, bool is_signed)
{
   struct number n = {.exponent = nir_imm_int(b, 0)};

   n.is_negative =
      is_signed ? nir_soft_sign_is_set(b, x) : nir_imm_bool(b, false);
   n.significand = nir_u2u(b, 64, negate_if(b, n.is_negative, x));
   if (nir_bit_size(b, x) == 64) {
      nir_ref fills_word = nir_soft_sign_is_set(b, n.significand);
      nir_ref last = nir_with_imm64(iand, b, n.significand, 1);
      nir_ref halved =
         nir_ior(b, nir_with_imm(ushr, b, n.significand, 1), last);
      n.significand = nir_bcsel(b, fills_word, halved, n.significand);
      n.exponent = nir_b2i(b, 32, fills_word);
   }
   return with_sign(b, pack(b, n, 64), n.is_negative);
}

nir_ref
nir_soft_to_integer(nir_builder *b, nir_ref x, unsigned bit_size,
                    bool is_signed)
{
   const unsigned spare = 63 - DOUBLE_FRACTION_BITS;
   struct number n = unpack(b, x);
   nir_ref count = nir_with_imm(iadd, b, nir_ineg(b, n.exponent), spare);
   nir_ref size =
      nir_ushr(b, nir_with_imm(ishl, b, n.significand, spare), count);
   nir_ref value = negate_if(b, n.is_negative, nir_u2u(b, bit_size, size));

   nir_ref limit = nir_imm(b, bit_size, bit_mask(bit_size - is_signed));
   limit = nir_bcsel(b, n.is_negative, nir_inot(b, limit), limit);
   nir_ref fits = nir_with_imm(ige, b, count, 64 - bit_size + is_signed);
   nir_ref vanishes = nir_with_imm(ige, b, count, 64);
   vanishes = nir_ior(b, vanishes, nir_soft_is_nan(b, x));
   if (!is_signed)
      vanishes = nir_ior(b, vanishes, n.is_negative);

   value = nir_bcsel(b, fits, value, limit);
   return nir_bcsel(b, vanishes, nir_imm(b, bit_size, 0), value);
}
