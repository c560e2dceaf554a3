/* The allocator's record of what went to scratch memory. It does nothing until
 * the first eviction, and inserts its instructions once the walk is over.
 */
#pragma once

#include "intel/compiler/mir/mir_builder.h"

/* Where a fill goes. Those at the top of a loop come before any that the
 * loop's first instruction needs.
 */
#define MIR_FILL_BEFORE(position) (2 * (position))
#define MIR_FILL_AFTER(position) (2 * (position) + 1)

struct mir_fill {
   uint32_t order, unit;
   uint8_t grf;
};

struct mir_spiller {
   mir_shader *s;
   uint32_t *written; /* The first unit that each instruction writes. */
   VEC(struct mir_fill) fills;

   struct mir_spill_unit *units; /* NULL until something is evicted. */
   uint32_t *accesses;           /* Positions, grouped by unit. */
   uint32_t *loop_end;           /* Of the innermost loop at each position. */
   uint32_t num_payload_vregs;
};

void mir_spiller_init(struct mir_spiller *sp, mir_shader *s);

/* How much it would hurt to evict the unit here. */
float mir_spiller_cost(struct mir_spiller *sp, uint32_t unit,
                       uint32_t position);

void mir_spiller_evict(struct mir_spiller *sp, uint32_t unit);

void mir_spiller_fill(struct mir_spiller *sp, uint32_t order, unsigned grf,
                      uint32_t unit);

void mir_spiller_finish(struct mir_spiller *sp);
