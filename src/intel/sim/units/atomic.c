/* The data port's atomic operations. Channels take their turns in order. */
#include <math.h>

#include "intel/sim/units/data_port.h"

enum {
   ATOMIC_AND = 1,
   ATOMIC_OR,
   ATOMIC_XOR,
   ATOMIC_EXCHANGE,
   ATOMIC_INCREMENT,
   ATOMIC_DECREMENT,
   ATOMIC_ADD,
   ATOMIC_SUBTRACT,
   ATOMIC_REVERSE_SUBTRACT,
   ATOMIC_SIGNED_MAX,
   ATOMIC_SIGNED_MIN,
   ATOMIC_UNSIGNED_MAX,
   ATOMIC_UNSIGNED_MIN,
   ATOMIC_COMPARE_EXCHANGE,
   ATOMIC_PREDECREMENT,
};

enum {
   ATOMIC_FLOAT_MAX = 1,
   ATOMIC_FLOAT_MIN,
   ATOMIC_FLOAT_COMPARE_EXCHANGE
};

unsigned
atomic_operand_count(const struct message *m, struct atomic atomic)
{
   if (!atomic.operation ||
       (atomic.is_float && atomic.operation > ATOMIC_FLOAT_COMPARE_EXCHANGE))
      eu_unmodelled(m->thread, "atomic operation %u", atomic.operation);

   if (atomic.is_float)
      return atomic.operation == ATOMIC_FLOAT_COMPARE_EXCHANGE ? 2 : 1;

   switch (atomic.operation) {
   case ATOMIC_INCREMENT:
   case ATOMIC_DECREMENT:
   case ATOMIC_PREDECREMENT: return 0;
   case ATOMIC_COMPARE_EXCHANGE: return 2;
   default: return 1;
   }
}

static uint64_t
combine_integers(struct atomic atomic, uint64_t old, const uint64_t operands[2])
{
   uint64_t x = operands[0];
   bool below =
      sign_extend(x, 8 * atomic.size) < sign_extend(old, 8 * atomic.size);

   switch (atomic.operation) {
   case ATOMIC_AND: return old & x;
   case ATOMIC_OR: return old | x;
   case ATOMIC_XOR: return old ^ x;
   case ATOMIC_EXCHANGE: return x;
   case ATOMIC_INCREMENT: return old + 1;
   case ATOMIC_ADD: return old + x;
   case ATOMIC_SUBTRACT: return old - x;
   case ATOMIC_REVERSE_SUBTRACT: return x - old;
   case ATOMIC_SIGNED_MAX: return below ? old : x;
   case ATOMIC_SIGNED_MIN: return below ? x : old;
   case ATOMIC_UNSIGNED_MAX: return MAX2(old, x);
   case ATOMIC_UNSIGNED_MIN: return MIN2(old, x);
   case ATOMIC_COMPARE_EXCHANGE: return old == x ? operands[1] : old;
   default: return old - 1;
   }
}

static uint64_t
combine_floats(struct atomic atomic, uint64_t old, const uint64_t operands[2])
{
   float stored = bits_to_float(old), x = bits_to_float(operands[0]);

   if (atomic.operation == ATOMIC_FLOAT_COMPARE_EXCHANGE)
      return stored == x ? operands[1] : old;
   if (isnan(stored) || isnan(x))
      return isnan(x) ? old : operands[0];

   bool below = x < stored || (x == stored && signbit(x));
   return below == (atomic.operation == ATOMIC_FLOAT_MIN) ? operands[0] : old;
}

void
atomic_apply(const struct message *m, struct atomic atomic,
             struct port_cell cell, unsigned reg, unsigned width,
             unsigned channel)
{
   unsigned dwords = atomic.size / 4, count = atomic_operand_count(m, atomic);
   uint64_t old = 0, old_poison = 0, operands[2] = {0};
   bool poisoned = false;

   for (unsigned i = 0; i < count * dwords; i++) {
      struct message_dword data = message_data(
         m, reg, (i / dwords * width + channel) * dwords + i % dwords);
      operands[i / dwords] |= (uint64_t)data.value << (32 * (i % dwords));
      poisoned |= data.poison != 0;
   }
   if (cell.data)
      memcpy(&old, cell.data, atomic.size);
   if (cell.poison)
      memcpy(&old_poison, cell.poison, atomic.size);

   uint64_t combined = atomic.is_float
                          ? combine_floats(atomic, old, operands)
                          : combine_integers(atomic, old, operands);
   poisoned |= old_poison && atomic.operation != ATOMIC_EXCHANGE;
   if (cell.data)
      memcpy(cell.data, &combined, atomic.size);
   if (cell.poison)
      memset(cell.poison, poisoned ? 0xff : 0, atomic.size);
   m->thread->sim->stats.atomics++;

   if (cell.data && atomic.operation == ATOMIC_PREDECREMENT)
      old = combined;
   for (unsigned i = 0; m->reply_length && i < dwords; i++) {
      message_reply(
         m, 0, channel * dwords + i,
         (struct message_dword){old >> (32 * i), old_poison >> (32 * i)});
   }
}
