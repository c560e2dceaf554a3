/* Runs of simple arithmetic, translated to the host's own AVX2 code. */
#pragma once

#include "intel/sim/eu/eu.h"
#include "intel/sim/eu/x86.h"

/* Each fills a row, which translated code finds through rcx. */
enum native_constant {
   NATIVE_ZERO,
   NATIVE_ONE_BIT,
   NATIVE_2,
   NATIVE_16,
   NATIVE_24,
   NATIVE_28,
   NATIVE_31,
   NATIVE_LOW_WORD,
   NATIVE_POISON,
   NATIVE_ALL_BITS,
   NATIVE_SIGN,
   NATIVE_MAGNITUDE,
   NATIVE_EXPONENT,
   NATIVE_QUIET,
   NATIVE_NAN,
   NATIVE_FLOAT_ONE,
   NATIVE_FLOAT_2_16,
   NATIVE_FLOAT_2_31,
   NATIVE_USUAL_MODE, /* Of the host's floats. */
   NATIVE_FLUSHING_MODE,
   NATIVE_LANE_BITS,   /* Lane n has bit n. */
   NATIVE_FIRST_LANES, /* One, two, four and eight of them. */
   NATIVE_CONSTANT_COUNT = NATIVE_FIRST_LANES + 4,
};

static inline struct x86_operand
native_constant(enum native_constant constant)
{
   return x86_at(X86_RCX, (size_t)constant * GEN_GRF_BYTES);
}

/* Vector registers. Sources are in the first five. */
enum {
   NATIVE_PREDICATE = 2, /* Of a `sel`. */
   NATIVE_SPARE = 5,     /* Three of them. */
   NATIVE_FIRST_MASK = 12,
};

/* Some channels: between these, 1 + a row of the execution mask. */
enum {
   NATIVE_NO_LANES,
   NATIVE_ALL_LANES = 1 + EU_CHANNELS / EU_ROW_LANES,
};

/* What a run has found out about a register so far. */
struct native_facts {
   uint8_t defined_dwords;
   uint8_t defined_lanes, flushed_lanes;
};

struct native_run {
   struct x86_code code; /* It starts with the exits that all runs share. */
   size_t exit, plain_exit;
   bool host_flushes; /* The host reads denormals as zeros during this run. */
   const struct eu_op *first;
   struct native_facts facts[EU_REGISTER_COUNT];
};

static inline unsigned
native_rows(const struct eu_op *op)
{
   return DIV_ROUND_UP(op->inst.exec_size, EU_ROW_LANES);
}

static inline bool
native_is_predicated(const struct eu_op *op)
{
   return op->inst.predicate && op->inst.opcode != GEN_OP_SEL;
}

/* native_operand.c */
bool native_can_move(const struct eu_op *op);

/* Gives each lane its own bit of a byte. */
void native_spread_bits(struct x86_code *code, unsigned to,
                        struct x86_operand byte);

/* Cuts lanes to the operand's type and widens them again. */
void native_extend(struct x86_code *code, const struct eu_access *access,
                   unsigned value);

/* These two leave the run at poison. The first loads ymm`s`, and returns
 * whether it is known to hold no denormal.
 */
bool native_load_source(struct native_run *run, const struct eu_op *op,
                        unsigned s, unsigned row);
void native_load_predicate(struct native_run *run, const struct eu_op *op,
                           unsigned row);

/* A copy takes its poison along. */
bool native_may_copy_poison(struct native_run *run, const struct eu_op *op);
void native_load_with_poison(struct native_run *run, const struct eu_op *op,
                             unsigned row, unsigned to, unsigned poison);

/* Both may change ymm0 to ymm7. `poison` is 0 if there is none, and the flags
 * are in ymm0.
 */
void native_store(struct native_run *run, const struct eu_op *op, unsigned row,
                  unsigned value, unsigned poison);
void native_store_flags(struct native_run *run, const struct eu_op *op,
                        unsigned row);

/* After all the rows are stored. */
void native_note_result(struct native_run *run, const struct eu_op *op,
                        bool has_poison);

/* native_row.c */
bool native_can_compute(const struct eu_op *op);
/* Sources are in ymm0 and up, and so is the result. It may change ymm0 to ymm7.
 * `flushed` has a bit for each source that is known to hold no denormal.
 */
void native_compute_row(struct native_run *run, const struct eu_op *op,
                        unsigned flushed);

/* Turns the result in ymm0 into the conditional modifier's mask. */
void native_test_row(struct x86_code *code, const struct eu_op *op);

/* native.c. Where there is no memory for code, there are no runs. */
void eu_translate_runs(struct sim_kernel *kernel);
void eu_free_runs(struct sim_kernel *kernel);

/* Returns how many instructions it ran: it stops before one that reads poison.
 */
uint32_t eu_run_native(struct eu_thread *t, const struct eu_op *first);
