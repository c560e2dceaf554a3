/* Arithmetic works on whole operands, one loop over the channels at each step.
 * Integers are widened to 64 bits and floats to doubles. A double holds more
 * than twice a float's digits, so rounding twice gives the float's own result.
 */
#pragma once

#include "intel/sim/eu/eu.h"

struct eu_lanes {
   union {
      uint64_t u[EU_CHANNELS]; /* Also the bits of a float. */
      int64_t i[EU_CHANNELS];
      double f[EU_CHANNELS];
   };
   uint32_t poisoned;            /* The channels with any poison. */
   uint64_t poison[EU_CHANNELS]; /* Holds only for those channels. */
};

struct eu_alu {
   struct eu_thread *thread;
   const struct eu_op *op;
   unsigned count;
   uint32_t enable;
   uint32_t control; /* cr0 */

   struct eu_lanes src[EU_MAX_SOURCES];
   struct eu_lanes acc; /* The implicit operand, in and out. */
   struct eu_lanes result;
   bool acc_is_result; /* An implicit write stores `result` and not `acc`. */
};

static inline uint64_t
eu_poison_of(const struct eu_lanes *lanes, unsigned channel)
{
   return sim_bit(lanes->poisoned, channel) ? lanes->poison[channel] : 0;
}

static inline bool
eu_type_is_signed(enum gen_type type)
{
   return type == GEN_TYPE_D || type == GEN_TYPE_W || type == GEN_TYPE_B ||
          type == GEN_TYPE_Q || type == GEN_TYPE_V;
}

/* Cuts a value to a type and widens it again. */
static inline uint64_t
eu_wrap(uint64_t value, enum gen_type type)
{
   unsigned bits = 8 * gen_type_size(type);
   return eu_type_is_signed(type) ? (uint64_t)sign_extend(value, bits)
                                  : value & bit_mask(bits);
}

/* alu.c */
void eu_write_flags(struct eu_thread *t, uint32_t enable, struct eu_mask flags);

/* operand.c. These move bits, and leave modifiers and conversion to others. */
void eu_fetch_immediate(const struct gen_operand *reg, unsigned count,
                        struct eu_lanes *lanes);
void eu_fetch_sources(struct eu_alu *alu);
void eu_store(const struct eu_alu *alu, const struct eu_operand *dst,
              struct eu_lanes *lanes);
void eu_fetch_accumulator(const struct eu_alu *alu, struct eu_lanes *lanes);
void eu_store_accumulator(const struct eu_alu *alu,
                          const struct eu_lanes *lanes);

/* convert.c. All work in place. */
void eu_apply_modifiers(const struct eu_alu *alu, const struct gen_operand *reg,
                        struct eu_lanes *lanes);
void eu_unpack_floats(const struct eu_alu *alu, enum gen_type type,
                      struct eu_lanes *lanes);
void eu_floats_to_destination(const struct eu_alu *alu, struct eu_lanes *lanes);
void eu_integers_to_destination(const struct eu_alu *alu,
                                struct eu_lanes *lanes);

/* alu_float.c and alu_integer.c. These fill `result`, or return false for an
 * operation that they do not have.
 */
bool eu_compute_floats(struct eu_alu *alu);
bool eu_compute_integers(struct eu_alu *alu);

/* poison.c. Gives `result` the poison that follows from the sources'. */
void eu_propagate_poison(struct eu_alu *alu);
void eu_poison_channels(struct eu_lanes *lanes, uint32_t channels);
