/* Integer operations. Results keep more bits than their type, as they do in
 * the hardware until they are saturated or stored.
 */
#include "intel/sim/eu/alu.h"

/* Computes `expression` of the sources A, B and C for each channel i. */
#define EACH(expression)                                                       \
   for (unsigned i = 0, count = alu->count; i < count; i++)                    \
      alu->result.u[i] = (expression);                                         \
   return true
#define A (alu->src[0].u[i])
#define B (alu->src[1].u[i])
#define C (alu->src[2].u[i])

static bool
source_is_signed(const struct eu_alu *alu, unsigned source)
{
   return eu_type_is_signed(alu->op->src[source].reg.type);
}

static uint64_t
shift_right(const struct eu_alu *alu, uint64_t value, unsigned shift)
{
   return source_is_signed(alu, 0) ? (uint64_t)((int64_t)value >> shift)
                                   : value >> shift;
}

static uint64_t
rotate_left(uint64_t value, uint64_t shift, unsigned bits)
{
   value &= bit_mask(bits);
   shift %= bits;
   return (value << shift | value >> (bits - shift) % bits) & bit_mask(bits);
}

static uint32_t
reverse_bits(uint32_t value)
{
   uint32_t reversed = 0;
   foreach_bit(bit, value)
      reversed |= 0x80000000u >> bit;
   return reversed;
}

static uint32_t
first_bit_from_top(const struct eu_alu *alu, uint32_t value)
{
   if (source_is_signed(alu, 0) && (int32_t)value < 0)
      value = ~value;
   return value ? 32 - last_bit(value) : UINT32_MAX;
}

static uint64_t
extract_field(const struct eu_alu *alu, unsigned width, unsigned offset,
              uint32_t value)
{
   width = MIN2(width, 32 - offset);
   if (!width)
      return 0;

   uint64_t field = (value >> offset) & bit_mask(width);
   return source_is_signed(alu, 2) ? (uint64_t)sign_extend(field, width)
                                   : field;
}

static uint32_t
insert_field(uint32_t mask, uint32_t field, uint32_t base)
{
   return mask ? (field << __builtin_ctz(mask) & mask) | (base & ~mask) : base;
}

static uint64_t
dot_bytes(const struct eu_alu *alu, uint64_t x, uint64_t y)
{
   enum gen_type x_type = source_is_signed(alu, 1) ? GEN_TYPE_B : GEN_TYPE_UB;
   enum gen_type y_type = source_is_signed(alu, 2) ? GEN_TYPE_B : GEN_TYPE_UB;
   uint64_t sum = 0;

   for (unsigned shift = 0; shift < 32; shift += 8)
      sum += eu_wrap(x >> shift, x_type) * eu_wrap(y >> shift, y_type);
   return sum;
}

static uint64_t
sum_of_differences(const struct eu_alu *alu, unsigned channel)
{
   uint64_t sum = 0;
   for (unsigned i = channel & ~1u; i <= (channel | 1) && i < alu->count; i++)
      sum += (int64_t)A < (int64_t)B ? B - A : A - B;
   return sum;
}

/* A 64-bit sum has no spare bit, so it saturates here. */
static uint64_t
add_saturated(const struct eu_alu *alu, uint64_t x, uint64_t y)
{
   int64_t sum;

   if (alu->op->exec_type == GEN_TYPE_UQ)
      return x + y < x ? UINT64_MAX : x + y;
   if (__builtin_add_overflow((int64_t)x, (int64_t)y, &sum))
      return (int64_t)x < 0 ? INT64_MIN : INT64_MAX;
   return sum;
}

/* The accumulator has the product with the low word of src1, and this adds
 * that with the high word. From Gen10 on, an instruction that does not write
 * the accumulator returns the low half of the sum.
 */
static bool
multiply_high(struct eu_alu *alu)
{
   bool low = alu->thread->sim->device->ver >= 10 && !alu->op->inst.acc_write;

   for (unsigned i = 0; i < alu->count; i++)
      alu->acc.u[i] += A * (B & ~(uint64_t)UINT16_MAX);
   alu->acc_is_result = false;
   EACH(low ? alu->acc.u[i] : (uint64_t)(alu->acc.i[i] >> 32));
}

static bool
add_with_carry(struct eu_alu *alu, bool subtract)
{
   for (unsigned i = 0; i < alu->count; i++) {
      uint64_t x = (uint32_t)A, y = (uint32_t)B;
      alu->result.u[i] = subtract ? x - y : x + y;
      alu->acc.u[i] = (alu->result.u[i] >> 32) & 1;
   }
   alu->acc_is_result = false;
   return true;
}

static bool
divide(struct eu_alu *alu)
{
   if (gen_type_size(alu->op->exec_type) > 4)
      return false;

   switch (alu->op->inst.function) {
   case GEN_MATH_INT_QUOTIENT:
      EACH(B ? (uint64_t)((int64_t)A / (int64_t)B) : UINT64_MAX);
   case GEN_MATH_INT_REMAINDER:
      EACH(B ? (uint64_t)((int64_t)A % (int64_t)B) : UINT64_MAX);
   default: return false;
   }
}

static bool
compute_bit_operation(struct eu_alu *alu)
{
   const struct eu_op *op = alu->op;
   unsigned bits = 8 * op->src[0].size;
   unsigned shifts = bits == 64 || op->dst.size == 8 ? 63 : 31;
   uint64_t executed = bit_mask(8 * MAX2(gen_type_size(op->exec_type), 2));

   switch (op->inst.opcode) {
   case GEN_OP_SHL: EACH(A << (B & shifts));
   case GEN_OP_SHR: EACH((A & executed) >> (B & shifts));
   case GEN_OP_ASR: EACH(shift_right(alu, A, B & shifts));
   case GEN_OP_ROL: EACH(rotate_left(A, B, bits));
   case GEN_OP_ROR: EACH(rotate_left(A, -B, bits));
   case GEN_OP_BFREV: EACH(reverse_bits(A));
   case GEN_OP_BFE: EACH(extract_field(alu, A & 31, B & 31, C));
   case GEN_OP_BFI1: EACH((uint32_t)(bit_mask(A & 31) << (B & 31)));
   case GEN_OP_BFI2: EACH(insert_field(A, B, C));
   case GEN_OP_CBIT: EACH(bit_count(A & bit_mask(bits)));
   case GEN_OP_LZD: EACH(32 - last_bit((uint32_t)A));
   case GEN_OP_FBH: EACH(first_bit_from_top(alu, A));
   case GEN_OP_FBL: EACH((uint32_t)(__builtin_ffs((int)A) - 1));
   default: return false;
   }
}

bool
eu_compute_integers(struct eu_alu *alu)
{
   switch (alu->op->inst.opcode) {
   case GEN_OP_MOV:
   case GEN_OP_MOVI:
   case GEN_OP_SMOV: EACH(A);
   case GEN_OP_NOT: EACH(~A);
   case GEN_OP_AND: EACH(A & B);
   case GEN_OP_OR: EACH(A | B);
   case GEN_OP_XOR: EACH(A ^ B);
   case GEN_OP_ADD:
      if (alu->op->inst.saturate) {
         EACH(add_saturated(alu, A, B));
      }
      EACH(A + B);
   case GEN_OP_MUL: EACH(A * B);
   case GEN_OP_MAD: EACH(A + B * C);
   case GEN_OP_MAC: EACH(alu->acc.u[i] + A * B);
   case GEN_OP_AVG: EACH((int64_t)(A + B + 1) >> 1);
   case GEN_OP_DP4A: EACH(A + dot_bytes(alu, B, C));
   case GEN_OP_SAD2: EACH(sum_of_differences(alu, i));
   case GEN_OP_SADA2: EACH(alu->acc.u[i] + sum_of_differences(alu, i));
   case GEN_OP_MACH: return multiply_high(alu);
   case GEN_OP_ADDC: return add_with_carry(alu, false);
   case GEN_OP_SUBB: return add_with_carry(alu, true);
   case GEN_OP_MATH: return divide(alu);
   default: return compute_bit_operation(alu);
   }
}
