/* The passes over the machine IR, in the order that they run. Each works in
 * place and takes its tables from the shader's arena.
 */
#pragma once

#include "intel/compiler/gen_compile.h"
#include "intel/compiler/mir/mir_builder.h"

/* Removes what selection emitted in case it was needed. */
void mir_opt_dead_code(mir_shader *s);

/* When each unit needs a register, as positions in the instruction array. */
struct mir_liveness {
   uint32_t *start, *end; /* Inclusive. An unused unit ends before it starts. */
   uint32_t peak;         /* The most registers needed at once. */
};

struct mir_liveness mir_compute_liveness(const mir_shader *s);

/* How many registers are needed at each position. */
const int32_t *mir_demand(const mir_shader *s, const struct mir_liveness *live);

void mir_schedule_for_pressure(mir_shader *s);

/* Has values computed straight into the payloads that they are copied to, if
 * that is at most `reach` instructions later.
 */
void mir_coalesce_payloads(mir_shader *s, uint32_t reach);

/* Has replies arrive in the registers that they are copied to. */
void mir_coalesce_replies(mir_shader *s);

void mir_pack_scalars(mir_shader *s);

/* Uses the first `num_grfs` registers, and the top ones to end the thread. */
void mir_allocate(mir_shader *s, const struct mir_liveness *live,
                  unsigned num_grfs);

/* Raises ERROR_INTERNAL unless `after` reads what `before` does. */
void mir_check_allocation(const mir_shader *before, const mir_shader *after);

void mir_schedule_for_latency(mir_shader *s);

/* Leaves only hardware instructions and labels, and works around errata. */
void mir_finalize(mir_shader *s);

void mir_add_scoreboard(mir_shader *s);

/* `each` is NULL, or zeroes that become each instruction's share. */
struct gen_stats mir_measure(const mir_shader *s, struct gen_stats *each);

/* Fills the kernel's code, which is allocated in `a`, and each instruction's
 * offset in it unless `offsets` is NULL.
 */
void mir_encode(const mir_shader *s, bool compact, uint32_t *offsets, arena *a,
                struct gen_kernel *kernel);

/* The cost model: estimated cycles to issue, and until the result is there. */
unsigned mir_issue_cycles(const mir_inst *inst);
unsigned mir_latency(const mir_inst *inst);
