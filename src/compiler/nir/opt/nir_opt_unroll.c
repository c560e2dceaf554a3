/* Unrolls loops with a known trip count by emitting the body again and again,
 * which lets the builder fold the counter. Inner loops are decided first, and
 * count towards the outer one at their unrolled size.
 *
 * A loop with other breaks keeps its markers around the copies, so that those
 * still have somewhere to go. nir_opt_one_trip() takes it from there.
 */
#include "compiler/nir/opt/nir_opt.h"
#include "compiler/nir/opt/nir_trip_count.h"
#include "compiler/nir/opt/nir_walk.h"
#include "compiler/nir/opt/vars/nir_vars.h"

/* Sizes are in instructions, after unrolling. */
struct budget {
   uint32_t trips, size;
};

static const struct budget plain_budget = {32, 800};
/* Around a loop that stays, there is less to gain. */
static const struct budget outer_budget = {32, 100};
/* Constant indices keep a large array out of memory. */
static const struct budget indexing_budget = {64, 2048};
static const struct budget hinted_budget = {1024, 16384};

#define MAX_GROWTH 65536 /* Of the whole shader. */

/* A set of the loops, by depth, whose counters alone decide a value. */
typedef uint32_t counter_set;
#define NOT_COUNTED (1u << 31)

struct plan {
   struct nir_trip_count count; /* With no limit if the loop stays. */
   bool other_breaks;
};

struct unrolling {
   struct nir_walk walk;
   struct plan *plans;    /* By loop. */
   counter_set *counters; /* By instruction; NULL if there are no variables. */
   uint64_t growth;
   bool any;
};

/* What a body holds, once its own loops are dealt with. */
struct contents {
   uint64_t size;
   unsigned breaks;
   bool has_loop;
   counter_set indexes; /* Counters that index large variables. */
};

static counter_set
counter_at_depth(unsigned depth)
{
   return 1u << MIN2(depth, 31);
}

static bool
needs_memory(const nir_shader *s, const nir_instr *access)
{
   return !nir_fits_selects(
      nir_cell_range(s, access, access->src[0]).count,
      s->variables.data[nir_index_variable(access)].num_cells);
}

static void
track_counters(struct unrolling *u, nir_ref ref, struct contents *contents)
{
   const nir_shader *s = u->walk.flow.s;
   const nir_instr *instr = nir_instr_at(s, ref);
   counter_set set = instr->op == nir_op_const ? 0 : NOT_COUNTED;

   if (nir_op_infos[instr->op].flags & NIR_OP_ALU) {
      set = 0;
      nir_foreach_src(s, ref, src)
         set |= u->counters[src];
   } else if (nir_is_var_access(instr->op) && needs_memory(s, instr) &&
              !(u->counters[instr->src[0]] & NOT_COUNTED)) {
      contents->indexes |= u->counters[instr->src[0]];
   }
   u->counters[ref] = set;
}

static bool
takes_space(nir_op op)
{
   switch (op) {
   case nir_op_const:
   case nir_op_undef:
   case nir_op_phi:
   case nir_op_extract:
   case nir_op_resource_index:
   case nir_op_read_variable:
   case nir_op_stray_index:
   case nir_op_else:
   case nir_op_endloop: return false;
   default: return true;
   }
}

static struct budget
choose_budget(unsigned hints, const struct contents *body, unsigned depth)
{
   if (hints & NIR_HINT_FLATTEN)
      return hinted_budget;
   if (body->indexes & counter_at_depth(depth))
      return indexing_budget;
   return body->has_loop ? outer_budget : plain_budget;
}

/* Decides on a loop, and updates `body` to what will stand in its place. */
static void
decide(struct unrolling *u, nir_ref loop, unsigned depth, struct contents *body)
{
   const struct nir_flow *flow = &u->walk.flow;
   struct plan *plan = &u->plans[loop];
   *plan = (struct plan){0};
   if (flow->at[nir_flow_end(flow, loop)].unreached)
      return;

   unsigned hints = nir_instr_at(flow->s, loop)->flags;
   struct budget budget = choose_budget(hints, body, depth);
   uint64_t affordable = MAX2(budget.size / MAX2(body->size, 1), 1);
   if (!(hints & NIR_HINT_KEEP) && u->growth < MAX_GROWTH)
      plan->count = nir_count_trips(flow, loop, MIN2(budget.trips, affordable));

   /* What comes before the break runs once more than the rest. */
   uint64_t trips = plan->count.trips, length = nir_flow_end(flow, loop) - loop;
   bool tests_last = plan->count.limit > loop + length / 2;
   if (!plan->count.limit || (trips > 0 && trips + tests_last > affordable)) {
      plan->count.limit = NIR_NONE;
      body->has_loop = true;
      return;
   }

   plan->other_breaks = body->breaks > 1 || !plan->count.exact;
   u->any = true;
   u->growth += trips * body->size;
   body->size *= MAX2(trips + tests_last, 1);
}

static struct contents
plan_range(struct unrolling *u, nir_ref start, nir_ref end, unsigned depth)
{
   const nir_shader *s = u->walk.flow.s;
   struct contents all = {0};

   for (nir_ref ref = start; ref < end; ref++) {
      nir_op op = nir_op_at(s, ref);
      if (op != nir_op_loop) {
         all.size += takes_space(op);
         all.breaks += op == nir_op_break_if;
         if (u->counters)
            track_counters(u, ref, &all);
         continue;
      }

      nir_foreach_phi(s, ref, phi) {
         if (u->counters) {
            u->counters[phi] =
               u->counters[nir_src_at(s, phi, 0)] | counter_at_depth(depth);
         }
      }

      nir_ref endloop = nir_flow_end(&u->walk.flow, ref);
      struct contents body =
         plan_range(u, nir_after_phis(s, ref), endloop, depth + 1);
      decide(u, ref, depth, &body);
      all.size += body.size;
      all.has_loop |= body.has_loop;
      all.indexes |= body.indexes & (counter_at_depth(depth) - 1);
      ref = endloop;
   }
   return all;
}

static void
unroll(struct nir_walk *w, nir_ref loop, const struct plan *plan)
{
   nir_ref body = nir_after_phis(w->b->from, loop);
   nir_ref limit = plan->count.limit, end = nir_flow_end(&w->flow, loop);

   struct nir_exits exits;
   if (plan->other_breaks)
      nir_walk_push_loop(w, &exits, loop);

   nir_walk_choose_phis(w, loop, 0);
   for (uint32_t trip = 0; trip < plan->count.trips && !w->left; trip++) {
      nir_walk_range(w, body, limit);
      nir_walk_range(w, limit + plan->count.exact, end);
      nir_walk_choose_phis(w, loop, 1);
   }
   nir_walk_range(w, body, limit);

   if (!plan->other_breaks) {
      nir_walk_choose_phis(w, end, 0);
      return;
   }
   if (!w->left)
      nir_walk_break(w, limit, nir_imm_bool(w->b, true));
   nir_walk_pop_loop(w);
}

static void
visit(struct nir_walk *w, nir_ref ref)
{
   const struct plan *plan = &((struct unrolling *)w)->plans[ref];
   if (nir_op_at(w->b->from, ref) == nir_op_loop && plan->count.limit)
      unroll(w, ref, plan);
   else
      nir_walk_copy(w, ref);
}

bool
nir_opt_unroll(nir_builder *b)
{
   uint32_t count = b->from->instrs.count;
   struct unrolling u = {
      .walk = {b, nir_analyze_flow(b->from, b->scratch), .visit = visit},
      .plans = arena_alloc(b->scratch, struct plan, count),
   };
   if (b->from->variables.count > 0)
      u.counters = arena_zalloc(b->scratch, counter_set, count);

   plan_range(&u, 1, count, 0);
   if (u.any)
      nir_walk_shader(&u.walk);
   return u.any;
}
