/* Reorders straight-line code to need fewer registers, for shaders that would
 * otherwise spill or drop to a narrower width.
 *
 * Working from the end, it always places the instruction that leaves the least
 * live above it, so each value sinks to just before its first use. Greed can
 * lose, so a stretch keeps its old order unless the peak falls.
 */
#include "intel/compiler/mir/mir_dag.h"

#define STRETCH 2048

/* Only the latest candidates are weighed, to bound the work for each choice. */
#define MAX_CHOICES 48

struct scheduler {
   struct mir_dag dag;
   const struct mir_liveness *live;
   uint8_t *weight;        /* For each unit, in eighths of a register. */
   uint32_t *first_write;  /* For each unit, the position. */
   uint32_t *live_in_walk; /* For each unit, the last walk that needed it. */
   uint32_t walk;
   uint16_t candidates[STRETCH], order[STRETCH];
};

static bool
is_live(const struct scheduler *sched, uint32_t unit)
{
   return sched->live_in_walk[unit] == sched->walk ||
          sched->live->end[unit] >= sched->dag.first + sched->dag.count;
}

/* How demand changes from below the node to above it. */
static int
demand_change(struct scheduler *sched, unsigned node, bool commit)
{
   const mir_shader *s = sched->dag.s;
   uint32_t position = sched->dag.first + node;
   const mir_inst *inst = &s->insts.data[position];
   int change = 0;

   mir_foreach_src(inst, i) {
      if (i && mir_same_place(inst->src[i], inst->src[i - 1]))
         continue;
      struct mir_units units = mir_src_units(s, inst, i);
      for (uint32_t u = units.first; u < units.first + units.count; u++) {
         change += is_live(sched, u) ? 0 : sched->weight[u];
         if (commit)
            sched->live_in_walk[u] = sched->walk;
      }
   }

   struct mir_units units = mir_dst_units(s, inst);
   for (uint32_t u = units.first; u < units.first + units.count; u++) {
      if (sched->first_write[u] == position && is_live(sched, u))
         change -= sched->weight[u];
   }
   return change;
}

/* Relative to the demand at the end of the stretch. */
static int
peak_of_old_order(struct scheduler *sched)
{
   int demand = 0, peak = 0;

   sched->walk++;
   for (unsigned node = sched->dag.count; node-- > 0;) {
      demand += demand_change(sched, node, true);
      peak = MAX2(peak, demand);
   }
   return peak;
}

/* Among equals, the one that was latest. */
static unsigned
best_candidate(struct scheduler *sched, unsigned count)
{
   unsigned best = 0;
   int best_key = INT32_MAX;

   for (unsigned i = count - MIN2(count, MAX_CHOICES); i < count; i++) {
      unsigned node = sched->candidates[i];
      int key = demand_change(sched, node, false) * STRETCH - (int)node;
      if (key < best_key) {
         best_key = key;
         best = i;
      }
   }
   return best;
}

static int
peak_of_new_order(struct scheduler *sched)
{
   struct mir_dag *dag = &sched->dag;
   unsigned count = 0;
   int demand = 0, peak = 0;

   sched->walk++;
   for (unsigned node = 0; node < dag->count; node++) {
      if (!dag->nodes[node].num_blockers)
         sched->candidates[count++] = node;
   }

   for (unsigned place = dag->count; place-- > 0;) {
      uint16_t *best = &sched->candidates[best_candidate(sched, count)];
      unsigned node = *best;
      count--;
      memmove(best, best + 1,
              (sched->candidates + count - best) * sizeof(*best));

      sched->order[place] = node;
      demand += demand_change(sched, node, true);
      peak = MAX2(peak, demand);
      mir_foreach_edge(dag, node, e) {
         unsigned earlier = dag->edges.data[e].node;
         if (!--dag->nodes[earlier].num_blockers)
            sched->candidates[count++] = earlier;
      }
   }
   return peak;
}

static void
describe_units(struct scheduler *sched, const mir_shader *s)
{
   vec_foreach(&s->vregs, vreg)
      memset(sched->weight + vreg->first_unit, vreg->is_scalar ? 2 : 8,
             vreg->num_units);

   memset(sched->first_write, 0xff, s->num_units * sizeof(uint32_t));
   for (uint32_t position = s->insts.count; position-- > 0;) {
      struct mir_units units = mir_dst_units(s, &s->insts.data[position]);
      for (uint32_t u = units.first; u < units.first + units.count; u++)
         sched->first_write[u] = position;
   }
}

void
mir_schedule_for_pressure(mir_shader *s)
{
   struct mir_liveness live = mir_compute_liveness(s);
   struct scheduler sched = {
      .live = &live,
      .weight = arena_alloc(s->arena, uint8_t, s->num_units),
      .first_write = arena_alloc(s->arena, uint32_t, s->num_units),
      .live_in_walk = arena_zalloc(s->arena, uint32_t, s->num_units),
   };
   describe_units(&sched, s);

   mir_dag_init(&sched.dag, s, s->num_units, STRETCH, true);
   while (mir_dag_advance(&sched.dag)) {
      mir_dag_build(&sched.dag);
      int old_peak = peak_of_old_order(&sched);
      if (peak_of_new_order(&sched) < old_peak)
         mir_dag_reorder(&sched.dag, sched.order);
   }
}
