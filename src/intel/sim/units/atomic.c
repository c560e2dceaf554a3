/* The data port's atomic operations. Channels take their turns in order. */
#include <fp16.h>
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

static inline uint64_t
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

static float
as_float(struct atomic atomic, uint64_t bits)
{
   return atomic.size == 2 ? fp16_ieee_to_fp32_value(bits)
                           : bits_to_float(bits);
}

static uint64_t
combine_floats(struct atomic atomic, uint64_t old, const uint64_t operands[2])
{
   float stored = as_float(atomic, old), x = as_float(atomic, operands[0]);

   if (atomic.operation == ATOMIC_FLOAT_COMPARE_EXCHANGE)
      return stored == x ? operands[1] : old;
   if (isnan(stored) || isnan(x))
      return isnan(x) ? old : operands[0];

   bool below = x < stored || (x == stored && signbit(x));
   return below == (atomic.operation == ATOMIC_FLOAT_MIN) ? operands[0] : old;
}

/* If memory does not hold `old`, this fails and puts there what it holds. */
static inline bool
exchange(void *memory, unsigned size, uint64_t *old, uint64_t value)
{
   uint64_t expected = *old;

   if (size == 2)
      *old = __sync_val_compare_and_swap((uint16_t *)memory, expected, value);
   else if (size == 4)
      *old = __sync_val_compare_and_swap((uint32_t *)memory, expected, value);
   else
      *old = __sync_val_compare_and_swap((uint64_t *)memory, expected, value);
   return *old == expected;
}

/* Returns what the channel gets back. Memory that keeps poison is private to a
 * host thread.
 */
static ALWAYS_INLINE uint64_t
update(struct atomic atomic, struct port_cell cell, const uint64_t operands[2])
{
   uint64_t old = 0, combined;

   memcpy(&old, cell.data, atomic.size);
   do {
      combined = atomic.is_float ? combine_floats(atomic, old, operands)
                                 : combine_integers(atomic, old, operands);
   } while (!cell.poison && combined != old &&
            !exchange(cell.data, atomic.size, &old, combined));
   if (cell.poison)
      memcpy(cell.data, &combined, atomic.size);
   return atomic.operation == ATOMIC_PREDECREMENT ? combined : old;
}

/* Programs clear and set single bits of a word that nothing has written. */
static inline uint64_t
combine_poison(struct atomic atomic, uint64_t old, uint64_t old_poison,
               uint64_t operand, uint64_t poison)
{
   uint64_t either = old_poison | poison;

   switch (atomic.is_float ? ATOMIC_ADD : atomic.operation) {
   case ATOMIC_AND: return either & (old_poison | old) & (poison | operand);
   case ATOMIC_OR: return either & (old_poison | ~old) & (poison | ~operand);
   case ATOMIC_XOR: return either;
   case ATOMIC_EXCHANGE: return poison;
   default: return either ? UINT64_MAX : 0;
   }
}

/* A copy of this for each size has no loops or calls left. */
static ALWAYS_INLINE void
apply(const struct message *m, struct atomic atomic, unsigned size,
      const struct port_cell *cells, unsigned reg, unsigned width)
{
   unsigned dwords = DIV_ROUND_UP(size, 4);
   unsigned count = atomic_operand_count(m, atomic);

   atomic.size = size;
   foreach_bit(channel, m->enable) {
      struct port_cell cell = cells[channel];
      uint64_t old_poison = 0, poison = 0, operands[2] = {0};

      for (unsigned i = 0; i < 2 && i < count; i++) {
         size_t at =
            (size_t)reg * EU_GRF_DWORDS + (i * width + channel) * dwords;
         uint64_t bad = 0;
         memcpy(&operands[i], m->data + at, size);
         memcpy(&bad, m->poison + at, size);
         poison |= bad;
      }

      if ((uintptr_t)cell.data % size)
         eu_fault(m->thread,
                  "the memory of an atomic operation is not aligned");
      uint64_t old = cell.data ? update(atomic, cell, operands) : 0;

      if (cell.poison) {
         memcpy(&old_poison, cell.poison, size);
         poison = combine_poison(atomic, old, old_poison, operands[0], poison);
         memcpy(cell.poison, &poison, size);
      }
      old_poison |= ~bit_mask(8 * size);
      for (unsigned i = 0; m->reply_length && i < dwords; i++) {
         message_reply(
            m, 0, channel * dwords + i,
            (struct message_dword){old >> (32 * i), old_poison >> (32 * i)});
      }
   }
}

void
atomic_apply(const struct message *m, struct atomic atomic,
             const struct port_cell *cells, unsigned reg, unsigned width)
{
   m->thread->sim->stats.atomics += bit_count(m->enable);
   if (atomic.size == 2)
      apply(m, atomic, 2, cells, reg, width);
   else if (atomic.size == 4)
      apply(m, atomic, 4, cells, reg, width);
   else
      apply(m, atomic, 8, cells, reg, width);
}
