/* List scheduling after allocation: of the instructions whose sources are
 * ready, issue the one with the longest path to the end of the stretch. That
 * starts messages early and fills their shadow with arithmetic.
 */
#include "intel/compiler/mir/mir_dag.h"

#define STRETCH 256

struct scheduler {
   struct mir_dag dag;
   uint32_t path[STRETCH];     /* Cycles from its issue to the stretch's end. */
   uint32_t ready_at[STRETCH]; /* The cycle when its sources have arrived. */
   uint16_t candidates[STRETCH], order[STRETCH];
   unsigned num_candidates;
};

static void
measure_paths(struct scheduler *sched)
{
   const struct mir_dag *dag = &sched->dag;

   sched->num_candidates = 0;
   for (unsigned node = dag->count; node-- > 0;) {
      uint32_t path = dag->nodes[node].latency;
      mir_foreach_edge(dag, node, e) {
         const struct mir_edge *edge = &dag->edges.data[e];
         path = MAX2(path, edge->latency + 1 + sched->path[edge->node]);
      }
      sched->path[node] = path;
      sched->ready_at[node] = 0;
      if (!dag->nodes[node].num_blockers)
         sched->candidates[sched->num_candidates++] = node;
   }
}

/* By the stall it would cause, then by its path, then by its old place. */
static unsigned
take_best(struct scheduler *sched, uint32_t now)
{
   unsigned best = 0;
   uint64_t best_key = UINT64_MAX;

   for (unsigned i = 0; i < sched->num_candidates; i++) {
      unsigned node = sched->candidates[i];
      uint64_t key = (uint64_t)MAX2(sched->ready_at[node], now) << 40 |
                     (uint64_t)(0xffffff - sched->path[node]) << 16 | node;
      if (key < best_key) {
         best_key = key;
         best = i;
      }
   }

   unsigned node = sched->candidates[best];
   sched->candidates[best] = sched->candidates[--sched->num_candidates];
   return node;
}

static void
schedule_stretch(struct scheduler *sched)
{
   struct mir_dag *dag = &sched->dag;
   uint32_t now = 0;

   mir_dag_build(dag);
   measure_paths(sched);
   for (unsigned i = 0; i < dag->count; i++) {
      unsigned node = take_best(sched, now);
      sched->order[i] = node;
      now = MAX2(now, sched->ready_at[node]);

      mir_foreach_edge(dag, node, e) {
         const struct mir_edge *edge = &dag->edges.data[e];
         uint32_t *ready_at = &sched->ready_at[edge->node];
         *ready_at = MAX2(*ready_at, now + edge->latency);
         if (!--dag->nodes[edge->node].num_blockers)
            sched->candidates[sched->num_candidates++] = edge->node;
      }
      now += mir_issue_cycles(&dag->s->insts.data[dag->first + node]);
   }
   mir_dag_reorder(dag, sched->order);
}

void
mir_schedule_for_latency(mir_shader *s)
{
   struct scheduler sched;

   mir_dag_init(&sched.dag, s, GEN_GRF_COUNT, STRETCH, false);
   while (mir_dag_advance(&sched.dag))
      schedule_stretch(&sched);
}
