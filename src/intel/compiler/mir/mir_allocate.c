/* Register allocation and spilling in one walk, with no interference graph
 * and no retry.
 *
 * A virtual register gets consecutive registers where its live range starts,
 * and each unit gives its register back where it ends. If no run is free, the
 * run whose contents are next needed furthest ahead is evicted (Belady).
 *
 * Spilling writes through: a unit that is ever evicted is stored after each of
 * its writes, so memory is right on every path and control flow needs no
 * fix-up at merges. Spills and fills ignore the execution mask and move whole
 * registers, which preserves the inactive lanes. What remains is that
 *
 *  - a fill may have been jumped over, so it counts only inside its own block;
 *  - eviction in a loop also hits the next iteration's earlier accesses, so the
 *    unit is filled back into its old register at the top of the loop.
 */
#include "intel/compiler/mir/mir_passes.h"
#include "intel/compiler/mir/mir_regset.h"
#include "intel/compiler/mir/mir_spill.h"

#define NO_GRF 0xff
#define NONE UINT32_MAX

/* A value that lives longer than this is packed low, out of the way. The rest
 * go round the file, which leaves the scheduler free to overlap them.
 */
#define LONG_LIFE 96

/* With registers short, only the briefest go round, and only while plenty are
 * free. That fragments the file, so some must be spare even at the peak.
 */
#define BRIEF_LIFE 16
#define SPARE_AT_PEAK 16
#define PLENTY_FREE 24

struct resident {
   uint32_t unit;
   uint32_t since, last_access; /* Positions. */
};

struct allocator {
   mir_shader *s;
   struct mir_liveness live;
   uint32_t position;

   mir_regset usable, free;
   mir_regset locked; /* Operands of the current instruction. */
   mir_regset filled; /* Holding what a fill brought. */
   mir_regset eot;    /* Set aside for the last message, from eot_start on. */
   uint32_t eot_start;
   unsigned cursor;
   bool is_tight;

   struct resident grfs[GEN_GRF_COUNT];
   uint8_t *grf_of; /* For each unit. */

   /* Lists by position: the registers that start and the units that end. */
   uint32_t *starting, *next_starting, *ending, *next_ending;

   VEC(uint32_t) blocks; /* Where each open if, else or loop starts. */
   struct mir_spiller spiller;
};

static void
occupy(struct allocator *ra, unsigned grf, uint32_t unit)
{
   ra->grfs[grf] = (struct resident){unit, ra->position, ra->position};
   ra->grf_of[unit] = grf;
   ra->free &= ~mir_regset_range(grf, 1);
}

static void
release(struct allocator *ra, unsigned grf)
{
   ra->grf_of[ra->grfs[grf].unit] = NO_GRF;
   ra->free |= mir_regset_range(grf, 1);
   ra->filled &= ~mir_regset_range(grf, 1);
}

static void
evict(struct allocator *ra, unsigned grf)
{
   const struct resident *r = &ra->grfs[grf];

   mir_spiller_evict(&ra->spiller, r->unit);
   vec_foreach(&ra->blocks, start) {
      if (ra->s->insts.data[*start].opcode == MIR_OP_DO && r->since <= *start &&
          r->last_access > *start)
         mir_spiller_fill(&ra->spiller, MIR_FILL_AFTER(*start), grf, r->unit);
   }
   release(ra, grf);
}

static void
evict_all(struct allocator *ra, mir_regset grfs)
{
   for (mir_regset busy = grfs & ~ra->free; busy;)
      evict(ra, mir_regset_pop(&busy));
}

/* The first register of each run of `count` that lies within `set`. */
static mir_regset
runs_in(mir_regset set, unsigned count)
{
   for (unsigned have = 1; have < count;) {
      unsigned step = MIN2(have, count - have);
      set &= set >> step;
      have += step;
   }
   return set;
}

static mir_regset
prefer(mir_regset set, mir_regset better)
{
   return set & better ? set & better : set;
}

static unsigned
cheapest_run(struct allocator *ra, unsigned count)
{
   mir_regset open = mir_regset_range(0, MIR_ALLOCATABLE_GRFS) & ~ra->locked;
   if (ra->position >= ra->eot_start)
      open &= ~ra->eot;
   /* Forced spilling may leave too few registers for one instruction. */
   if (runs_in(open & ra->usable, count))
      open &= ra->usable;

   float costs[GEN_GRF_COUNT] = {0};
   for (mir_regset busy = open & ~ra->free; busy;) {
      unsigned grf = mir_regset_pop(&busy);
      costs[grf] =
         mir_spiller_cost(&ra->spiller, ra->grfs[grf].unit, ra->position);
   }

   unsigned best = NO_GRF;
   float best_cost = 0;
   for (mir_regset runs = runs_in(open, count); runs;) {
      unsigned first = mir_regset_pop(&runs);
      /* An odd start would split two SIMD16 values. */
      float cost = 0, penalty = count > 1 && first % 2 ? 1.5f : 1;
      for (unsigned i = 0; i < count; i++)
         cost += costs[first + i] * penalty;
      if (best == NO_GRF || cost < best_cost) {
         best = first;
         best_cost = cost;
      }
   }
   if (best == NO_GRF) {
      error_raise(ra->s->arena->exit, ERROR_INTERNAL, ERROR_NO_PLACE,
                  "internal error: one instruction needs too many registers");
   }
   return best;
}

static bool
may_go_round(const struct allocator *ra, mir_regset free, uint32_t life)
{
   if (!ra->is_tight)
      return life <= LONG_LIFE;
   return life <= BRIEF_LIFE &&
          ra->live.peak + SPARE_AT_PEAK <= MIR_ALLOCATABLE_GRFS &&
          bit_count(free) + bit_count(free >> 64) >= PLENTY_FREE;
}

/* Frees a run for something that lives until `end`. */
static unsigned
find_run(struct allocator *ra, unsigned count, uint32_t end)
{
   const mir_regset even = ~(mir_regset)0 / 3;
   mir_regset free = ra->free & ra->usable;
   if (ra->position >= ra->eot_start)
      free &= ~ra->eot;

   mir_regset runs = runs_in(free, count);
   if (!runs) {
      unsigned first = cheapest_run(ra, count);
      evict_all(ra, mir_regset_range(first, count));
      return first;
   }

   if (end >= ra->eot_start)
      runs = prefer(runs, runs_in(free & ~ra->eot, count));
   if (count > 1) {
      runs = prefer(runs, even);
   } else if (ra->is_tight) {
      /* Fill a half-used pair before breaking a whole one. */
      mir_regset pairs = free & free >> 1 & even;
      runs = prefer(runs, ~(pairs | pairs << 1));
   }

   if (!may_go_round(ra, free, end - ra->position))
      return mir_regset_first(runs);

   unsigned first =
      mir_regset_first(prefer(runs, ~mir_regset_range(0, ra->cursor)));
   ra->cursor = first + count;
   return first;
}

static bool
is_used(const struct allocator *ra, uint32_t unit)
{
   return ra->live.start[unit] <= ra->live.end[unit];
}

static void
start_vreg(struct allocator *ra, const struct mir_vreg *vreg)
{
   uint32_t end = 0;
   for (unsigned i = 0; i < vreg->num_units; i++)
      end = MAX2(end, ra->live.end[vreg->first_unit + i]);

   unsigned first = vreg->fixed_grf;
   if (first == MIR_NOT_FIXED)
      first = find_run(ra, vreg->num_units, end);
   else
      evict_all(ra, mir_regset_range(first, vreg->num_units));

   for (unsigned i = 0; i < vreg->num_units; i++) {
      if (is_used(ra, vreg->first_unit + i))
         occupy(ra, first + i, vreg->first_unit + i);
   }
}

static bool
is_resident(const struct allocator *ra, struct mir_units units)
{
   unsigned first = ra->grf_of[units.first];
   for (unsigned i = 1; i < units.count; i++) {
      if (ra->grf_of[units.first + i] != first + i)
         return false;
   }
   return first != NO_GRF;
}

static void
bring_back(struct allocator *ra, struct mir_units units)
{
   for (uint32_t u = units.first; u < units.first + units.count; u++) {
      if (ra->grf_of[u] != NO_GRF)
         evict(ra, ra->grf_of[u]);
   }

   unsigned first = find_run(ra, units.count, ra->live.end[units.first]);
   for (unsigned i = 0; i < units.count; i++) {
      occupy(ra, first + i, units.first + i);
      mir_spiller_fill(&ra->spiller, MIR_FILL_BEFORE(ra->position), first + i,
                       units.first + i);
   }
   ra->filled |= mir_regset_range(first, units.count);
}

static void
place_operand(struct allocator *ra, mir_reg *reg, struct mir_units units)
{
   if (unlikely(!is_resident(ra, units)))
      bring_back(ra, units);

   unsigned first = ra->grf_of[units.first];
   for (unsigned i = 0; i < units.count; i++)
      ra->grfs[first + i].last_access = ra->position;
   ra->locked |= mir_regset_range(first, units.count);

   reg->file = MIR_GRF;
   reg->nr = 0;
   reg->offset = first * GEN_GRF_BYTES + reg->offset % GEN_GRF_BYTES;
}

static void
forget_fills_since(struct allocator *ra, uint32_t position)
{
   for (mir_regset filled = ra->filled; filled;) {
      unsigned grf = mir_regset_pop(&filled);
      if (ra->grfs[grf].since > position)
         release(ra, grf);
   }
}

static void
track_blocks(struct allocator *ra, unsigned opcode)
{
   if (opcode == GEN_OP_ELSE || opcode == GEN_OP_ENDIF ||
       opcode == GEN_OP_WHILE)
      forget_fills_since(ra, vec_pop(&ra->blocks));
   if (opcode == GEN_OP_IF || opcode == GEN_OP_ELSE || opcode == MIR_OP_DO)
      vec_push(ra->s->arena, &ra->blocks, ra->position);
   if (opcode == MIR_OP_HALT_TARGET)
      forget_fills_since(ra, 0);
}

/* The destination never shares with a source that dies: a two-register write
 * would overwrite what its second half reads.
 */
static void
allocate_inst(struct allocator *ra, mir_inst *inst)
{
   ra->locked = 0;
   for (uint32_t v = ra->starting[ra->position]; v != NONE;
        v = ra->next_starting[v]) {
      const struct mir_vreg *vreg = &ra->s->vregs.data[v];
      start_vreg(ra, vreg);
      if (inst->dst.file == MIR_VREG && inst->dst.nr == v) {
         struct mir_units units = mir_dst_units(ra->s, inst);
         ra->locked |= mir_regset_range(ra->grf_of[units.first], units.count);
      }
   }

   mir_foreach_src(inst, i) {
      if (inst->src[i].file == MIR_VREG)
         place_operand(ra, &inst->src[i], mir_src_units(ra->s, inst, i));
   }
   if (inst->dst.file == MIR_VREG) {
      struct mir_units units = mir_dst_units(ra->s, inst);
      ra->spiller.written[ra->position] = units.first;
      place_operand(ra, &inst->dst, units);
   }

   track_blocks(ra, inst->opcode);
   for (uint32_t u = ra->ending[ra->position]; u != NONE;
        u = ra->next_ending[u]) {
      if (ra->grf_of[u] != NO_GRF)
         release(ra, ra->grf_of[u]);
   }
}

static uint32_t *
new_list_heads(const mir_shader *s)
{
   return memset(arena_alloc(s->arena, uint32_t, s->insts.count), 0xff,
                 s->insts.count * sizeof(uint32_t));
}

static uint32_t
start_of(const struct allocator *ra, const struct mir_vreg *vreg)
{
   uint32_t start = NONE;
   for (unsigned i = 0; i < vreg->num_units; i++)
      start = MIN2(start, ra->live.start[vreg->first_unit + i]);
   return start;
}

/* The thread payload takes its registers before anything else can. */
static void
list_events(struct allocator *ra)
{
   const mir_shader *s = ra->s;
   ra->starting = new_list_heads(s);
   ra->ending = new_list_heads(s);
   ra->next_starting = arena_alloc(s->arena, uint32_t, s->vregs.count);
   ra->next_ending = arena_alloc(s->arena, uint32_t, s->num_units);

   for (uint32_t v = 0; v < s->vregs.count; v++) {
      const struct mir_vreg *vreg = &s->vregs.data[v];
      uint32_t start = start_of(ra, vreg);
      if (vreg->fixed_grf != MIR_NOT_FIXED) {
         start_vreg(ra, vreg);
      } else if (start != NONE) {
         ra->next_starting[v] = ra->starting[start];
         ra->starting[start] = v;
      }
   }
   for (uint32_t u = 0; u < s->num_units; u++) {
      if (is_used(ra, u)) {
         ra->next_ending[u] = ra->ending[ra->live.end[u]];
         ra->ending[ra->live.end[u]] = u;
      }
   }
}

static void
set_aside_eot_payloads(struct allocator *ra)
{
   const mir_inst *last = vec_top(&ra->s->insts);
   unsigned top = MIR_ALLOCATABLE_GRFS;

   mir_foreach_src(last, i) {
      if (last->src[i].file != MIR_VREG)
         continue;
      struct mir_vreg *vreg = &ra->s->vregs.data[last->src[i].nr];
      top -= vreg->num_units;
      vreg->fixed_grf = top;
      ra->eot |= mir_regset_range(top, vreg->num_units);
      ra->eot_start = MIN2(ra->eot_start, start_of(ra, vreg));
   }
   assert(top >= GEN_FIRST_EOT_GRF);
}

void
mir_allocate(mir_shader *s, const struct mir_liveness *live, unsigned num_grfs)
{
   struct allocator ra = {
      .s = s,
      .live = *live,
      .usable = mir_regset_range(0, num_grfs),
      .free = ~(mir_regset)0,
      .eot_start = NONE,
      .grf_of = arena_alloc(s->arena, uint8_t, s->num_units),
   };
   memset(ra.grf_of, NO_GRF, s->num_units);
   ra.is_tight = ra.live.peak > num_grfs * 3 / 4;

   mir_spiller_init(&ra.spiller, s);
   list_events(&ra);
   set_aside_eot_payloads(&ra);

   for (; ra.position < s->insts.count; ra.position++)
      allocate_inst(&ra, &s->insts.data[ra.position]);
   mir_spiller_finish(&ra.spiller);
}
