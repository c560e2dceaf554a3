/* Live ranges, as one interval for each unit.
 *
 * Intervals follow the physical control flow, in which both sides of a branch
 * run, so they hold for masked and unmasked writes alike. A unit that is live
 * across either end of a loop covers all of it: lanes that have left the loop
 * keep their values while the others go round again.
 */
#include "intel/compiler/mir/mir_passes.h"

struct loop {
   uint32_t start, end;
   uint32_t parent; /* Loop 0 is the whole shader. */
};

struct walk {
   struct mir_liveness live;
   VEC(struct loop) loops;
   uint32_t *loop_at; /* The innermost loop around each position. */
};

static inline void
touch(struct mir_liveness *live, struct mir_units units, uint32_t position)
{
   for (uint32_t u = units.first; u < units.first + units.count; u++) {
      live->start[u] = MIN2(live->start[u], position);
      live->end[u] = position;
   }
}

static void
find_accesses(const mir_shader *s, struct walk *w)
{
   uint32_t current = 0;
   vec_push(s->arena, &w->loops, (struct loop){0, s->insts.count, 0});

   for (uint32_t position = 0; position < s->insts.count; position++) {
      const mir_inst *inst = &s->insts.data[position];
      if (inst->opcode == MIR_OP_DO) {
         vec_push(s->arena, &w->loops, (struct loop){position, 0, current});
         current = w->loops.count - 1;
      } else if (inst->opcode == GEN_OP_WHILE) {
         w->loops.data[current].end = position;
         current = w->loops.data[current].parent;
      }
      w->loop_at[position] = current;

      mir_foreach_src(inst, i)
         touch(&w->live, mir_src_units(s, inst, i), position);
      touch(&w->live, mir_dst_units(s, inst), position);
   }
}

static void
cover_loops(const struct walk *w, uint32_t *start, uint32_t *end)
{
   const struct loop *loops = w->loops.data;
   uint32_t first = *start, last = *end;

   for (uint32_t l = w->loop_at[last]; l && loops[l].start >= first;
        l = loops[l].parent)
      *end = loops[l].end;
   for (uint32_t l = w->loop_at[first]; l && loops[l].end < last;
        l = loops[l].parent)
      *start = loops[l].start;
}

/* A register is placed as a whole, so its units all start together. */
static void
settle_vreg(struct walk *w, const struct mir_vreg *vreg)
{
   uint32_t *start = w->live.start + vreg->first_unit;
   uint32_t *end = w->live.end + vreg->first_unit;
   uint32_t earliest = UINT32_MAX;

   for (unsigned u = 0; u < vreg->num_units; u++) {
      if (start[u] == UINT32_MAX)
         continue;
      if (vreg->fixed_grf != MIR_NOT_FIXED)
         start[u] = 0;
      cover_loops(w, &start[u], &end[u]);
      earliest = MIN2(earliest, start[u]);
   }
   for (unsigned u = 0; u < vreg->num_units; u++) {
      if (start[u] != UINT32_MAX)
         start[u] = earliest;
   }
}

static int32_t *
changes_in_demand(const mir_shader *s, const struct mir_liveness *live)
{
   int32_t *change = arena_zalloc(s->arena, int32_t, s->insts.count + 1);
   for (uint32_t u = 0; u < s->num_units; u++) {
      if (live->start[u] <= live->end[u]) {
         change[live->start[u]]++;
         change[live->end[u] + 1]--;
      }
   }
   return change;
}

const int32_t *
mir_demand(const mir_shader *s, const struct mir_liveness *live)
{
   int32_t *demand = changes_in_demand(s, live);
   for (uint32_t position = 1; position < s->insts.count; position++)
      demand[position] += demand[position - 1];
   return demand;
}

static uint32_t
peak_demand(const mir_shader *s, const struct mir_liveness *live)
{
   const int32_t *change = changes_in_demand(s, live);
   int32_t demand = 0, peak = 0;
   for (uint32_t position = 0; position < s->insts.count; position++) {
      demand += change[position];
      peak = MAX2(peak, demand);
   }
   return peak;
}

struct mir_liveness
mir_compute_liveness(const mir_shader *s)
{
   struct walk w = {
      .live.start = arena_alloc(s->arena, uint32_t, s->num_units),
      .live.end = arena_zalloc(s->arena, uint32_t, s->num_units),
      .loop_at = arena_alloc(s->arena, uint32_t, s->insts.count),
   };
   memset(w.live.start, 0xff, s->num_units * sizeof(uint32_t));

   find_accesses(s, &w);
   vec_foreach(&s->vregs, vreg)
      settle_vreg(&w, vreg);
   w.live.peak = peak_demand(s, &w.live);
   return w.live;
}
