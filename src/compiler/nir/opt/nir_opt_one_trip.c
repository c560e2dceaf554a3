/* Turns loops that never repeat into ifs. Unrolling leaves one for a loop with
 * several exits, and so does a break whose condition has folded.
 *
 *    loop                             A
 *       A                             if !%c
 *       break_if %c          =>          B
 *       B                             endif
 *       break_if true
 *    endloop
 *
 * What follows a break moves into the arm that does not take it. Where both
 * arms of an if may go on, that would copy code, so the loop stays.
 */
#include "compiler/nir/opt/nir_opt.h"
#include "compiler/nir/opt/nir_walk.h"

/* Each fork is one more level of nesting and one more round of phis. */
#define MAX_FORKS 64

struct conversion {
   struct nir_walk walk;
   uint8_t *forks; /* By loop: 0 if it stays. */
};

/* Whether the path from an endif to its loop's exit does no work. */
static bool
exits_at_once(const struct nir_flow *flow, nir_ref ref)
{
   for (;; ref++) {
      switch (nir_op_at(flow->s, ref)) {
      case nir_op_else: ref = nir_marker_link(flow->s, ref); break;
      case nir_op_endif:
      case nir_op_phi:
      case nir_op_const:
      case nir_op_undef: break;
      case nir_op_break_if:
         return nir_is_const_value(flow->s, nir_src_at(flow->s, ref, 0), true);
      default: return false;
      }
   }
}

static bool
has_one_way_on(const struct nir_flow *flow, nir_ref start)
{
   nir_ref end = nir_flow_end(flow, start);
   return flow->at[nir_marker_link(flow->s, start)].unreached ||
          flow->at[end].unreached || exits_at_once(flow, end);
}

/* The loop's breaks and the ifs around them; 0 if it must stay. */
static unsigned
count_forks(const struct nir_flow *flow, nir_ref loop)
{
   nir_ref end = nir_flow_end(flow, loop);
   if (!flow->at[end].unreached)
      return 0;

   unsigned forks = 0;
   for (nir_ref ref = loop + 1; ref < end;) {
      nir_op op = nir_op_at(flow->s, ref);
      bool enter = op == nir_op_if && flow->at[ref].has_break;
      forks += enter || op == nir_op_break_if;
      if (forks > MAX_FORKS || (enter && !has_one_way_on(flow, ref)))
         return 0;
      ref = enter ? ref + 1 : nir_flow_next(flow, ref);
   }
   return forks;
}

static nir_ref *emit_to_exit(struct nir_walk *w, nir_ref ref, nir_ref end);

/* What a break gives the phis after the endloop `end`. */
static nir_ref *
exit_values(struct nir_walk *w, nir_ref taken, nir_ref end)
{
   nir_builder *b = w->b;
   nir_ref *values =
      arena_alloc(b->scratch, nir_ref, nir_count_phis(b->from, end));
   nir_foreach_phi(b->from, end, phi)
      values[phi - end - 1] = nir_mapped_src(b, phi, w->flow.at[taken].exit);
   return values;
}

/* Emits both ways on from an if or a break_if. */
static nir_ref *
emit_fork(struct nir_walk *w, nir_ref fork, nir_ref end)
{
   nir_builder *b = w->b;
   bool is_break = nir_op_at(b->from, fork) == nir_op_break_if;
   nir_ref condition = nir_mapped_src(b, fork, 0);

   nir_stand_in_for(b, fork);
   nir_push_if(b, is_break ? nir_inot(b, condition) : condition);
   w->depth++;
   nir_ref *values = emit_to_exit(w, fork + 1, end);
   nir_push_else(b);
   nir_ref *others =
      is_break ? exit_values(w, fork, end)
               : emit_to_exit(w, nir_marker_link(w->flow.s, fork) + 1, end);
   w->depth--;
   nir_pop_if(b);

   for (unsigned i = 0, n = nir_count_phis(b->from, end); i < n; i++)
      values[i] = nir_if_phi(b, values[i], others[i]);
   return values;
}

/* Emits all that runs between `ref` and the loop's exit, and returns the values
 * for the exit phis.
 */
static nir_ref *
emit_to_exit(struct nir_walk *w, nir_ref ref, nir_ref end)
{
   nir_builder *b = w->b;
   for (;;) {
      nir_op op = nir_op_at(b->from, ref);
      if (op == nir_op_else || op == nir_op_endif) {
         nir_ref endif =
            op == nir_op_else ? nir_marker_link(w->flow.s, ref) : ref;
         nir_walk_choose_phis(w, endif, op == nir_op_endif);
         ref = nir_after_phis(b->from, endif);
      } else if (op == nir_op_break_if ||
                 (op == nir_op_if && w->flow.at[ref].has_break)) {
         nir_ref condition = nir_mapped_src(b, ref, 0);
         if (!nir_is_const(b->shader, condition))
            return emit_fork(w, ref, end);

         bool taken = nir_const_value(b->shader, condition);
         if (op == nir_op_break_if && taken)
            return exit_values(w, ref, end);
         ref = (op == nir_op_if && !taken ? nir_marker_link(w->flow.s, ref)
                                          : ref) +
               1;
      } else {
         nir_walk_range(w, ref, ref + 1);
         ref = nir_flow_next(&w->flow, ref);
      }
   }
}

static void
visit(struct nir_walk *w, nir_ref ref)
{
   const struct conversion *c = (struct conversion *)w;
   if (!c->forks[ref] ||
       w->depth + c->forks[ref] + w->flow.max_depth > NIR_MAX_DEPTH) {
      nir_walk_copy(w, ref);
      return;
   }

   const nir_shader *from = w->b->from;
   nir_ref end = nir_flow_end(&w->flow, ref);
   nir_walk_choose_phis(w, ref, 0);
   const nir_ref *values = emit_to_exit(w, nir_after_phis(from, ref), end);
   nir_foreach_phi(from, end, phi)
      w->b->map[phi] = *values++;
}

bool
nir_opt_one_trip(nir_builder *b)
{
   struct conversion c = {
      .walk = {b, nir_analyze_flow(b->from, b->scratch), .visit = visit},
      .forks = arena_zalloc(b->scratch, uint8_t, b->from->instrs.count),
   };

   bool any = false;
   nir_foreach_ref(b->from, ref) {
      if (nir_op_at(b->from, ref) == nir_op_loop) {
         c.forks[ref] = count_forks(&c.walk.flow, ref);
         any |= c.forks[ref] > 0;
      }
   }

   if (any)
      nir_walk_shader(&c.walk);
   return any;
}
