/* MI_MATH: a short program for a 64-bit ALU, which has two operand latches,
 * an accumulator and two flags beside the general registers.
 */
#include "intel/sim/streamer/streamer_private.h"

#define GENERAL_REGISTERS 16

enum {
   MATH_NOOP = 0x000,
   MATH_LOAD = 0x080,
   MATH_LOAD_ZERO = 0x081,
   MATH_ADD = 0x100,
   MATH_SUB = 0x101,
   MATH_AND = 0x102,
   MATH_OR = 0x103,
   MATH_XOR = 0x104,
   MATH_STORE = 0x180,
   MATH_INVERT = 0x400, /* Added to a load or a store. */
};

enum {
   OPERAND_A = 0x20,
   OPERAND_B = 0x21,
   OPERAND_ACCUMULATOR = 0x31,
   OPERAND_ZERO_FLAG = 0x32,
   OPERAND_CARRY_FLAG = 0x33,
};

static uint32_t
general_register(struct streamer *s, unsigned operand)
{
   if (operand >= GENERAL_REGISTERS)
      streamer_fault(s, "0x%x is not a general register", operand);
   return REG_GENERAL + 8 * operand;
}

/* A flag fills all 64 bits. */
static uint64_t
read_operand(struct streamer *s, const struct alu *alu, unsigned operand)
{
   switch (operand) {
   case OPERAND_ACCUMULATOR: return alu->accumulator;
   case OPERAND_ZERO_FLAG: return alu->accumulator ? 0 : UINT64_MAX;
   case OPERAND_CARRY_FLAG: return alu->carry ? UINT64_MAX : 0;
   default: return streamer_register_64(s, general_register(s, operand));
   }
}

static uint64_t *
latch(struct streamer *s, struct alu *alu, unsigned operand)
{
   if (operand != OPERAND_A && operand != OPERAND_B)
      streamer_fault(s, "0x%x is not an operand of the ALU", operand);
   return operand == OPERAND_A ? &alu->a : &alu->b;
}

static void
set_result(struct alu *alu, uint64_t value, bool carry)
{
   alu->accumulator = value;
   alu->carry = carry;
}

static void
run_step(struct streamer *s, struct alu *alu, struct gen_math_step step)
{
   uint64_t flip = step.operation & MATH_INVERT ? UINT64_MAX : 0;
   uint64_t a = alu->a, b = alu->b;

   switch (step.operation) {
   case MATH_NOOP: break;
   case MATH_LOAD:
   case MATH_LOAD | MATH_INVERT:
      *latch(s, alu, step.first) = read_operand(s, alu, step.second) ^ flip;
      break;
   case MATH_LOAD_ZERO:
   case MATH_LOAD_ZERO | MATH_INVERT: *latch(s, alu, step.first) = flip; break;
   case MATH_STORE:
   case MATH_STORE | MATH_INVERT:
      streamer_set_register_64(s, general_register(s, step.first),
                               read_operand(s, alu, step.second) ^ flip);
      break;
   case MATH_ADD: set_result(alu, a + b, a + b < a); break;
   case MATH_SUB: set_result(alu, a - b, a < b); break;
   case MATH_AND: set_result(alu, a & b, false); break;
   case MATH_OR: set_result(alu, a | b, false); break;
   case MATH_XOR: set_result(alu, a ^ b, false); break;
   default: streamer_fault(s, "the ALU has no operation 0x%x", step.operation);
   }
}

void
streamer_math(struct streamer *s, const uint32_t *dw, unsigned length)
{
   for (unsigned i = 1; i < length; i++)
      run_step(s, &s->alu, gen_unpack_math_step(s->ver, &dw[i]));
}
