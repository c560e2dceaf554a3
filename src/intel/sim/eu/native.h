/* Runs of simple arithmetic, translated to the host's own AVX2 code. */
#pragma once

#include "intel/sim/eu/eu.h"
#include "intel/sim/eu/x86.h"

/* Each fills a row, which translated code finds through rcx. */
enum native_constant {
   NATIVE_ZERO,
   NATIVE_ONE_BIT,
   NATIVE_31,
   NATIVE_ALL_BITS,
   NATIVE_SIGN,
   NATIVE_MAGNITUDE,
   NATIVE_EXPONENT,
   NATIVE_QUIET,
   NATIVE_NAN,
   NATIVE_FLOAT_ONE,
   NATIVE_LANE_BITS, /* Lane n has bit n. */
   NATIVE_FIRST_LANE,
   NATIVE_CONSTANT_COUNT,
};

static inline struct x86_operand
native_constant(enum native_constant constant)
{
   return x86_at(X86_RCX, (size_t)constant * GEN_GRF_BYTES);
}

/* The vector register in which a `sel` finds its predicate. */
#define NATIVE_PREDICATE 2

/* native_row.c */
bool native_can_compute(const struct eu_op *op);
/* Sources are in ymm0 and up, and so is the result. It may change ymm0 to ymm7.
 * `flushed` has a bit for each source that is known to hold no denormal.
 */
void native_compute_row(struct x86_code *code, const struct eu_op *op,
                        unsigned flushed);

/* Turns the result in ymm0 into the conditional modifier's mask. */
void native_test_row(struct x86_code *code, const struct eu_op *op);

/* native.c. Where there is no memory for code, there are no runs. */
void eu_translate_runs(struct sim_kernel *kernel);
void eu_free_runs(struct sim_kernel *kernel);

/* Returns how many instructions it ran: it stops before one that reads poison.
 */
uint32_t eu_run_native(struct eu_thread *t, const struct eu_op *first);
