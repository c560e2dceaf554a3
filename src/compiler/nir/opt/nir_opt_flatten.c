/* If-conversion. An if costs two or three instructions and copies for its phis,
 * and hides its arms from value numbering and scheduling. Short arms are better
 * run by every lane, with selects for the phis, and with the if's condition
 * joined to that of each break, demote and terminate.
 *
 * An arm that ends in a break leaves just the lanes of the other arm running.
 * That other arm then needs no if, whatever it holds.
 */
#include "compiler/nir/opt/nir_opt.h"
#include "compiler/nir/opt/nir_walk.h"

/* Costs are in instructions. */
#define BRANCH_COST 2
#define MAX_WORK 10 /* In both arms. */
#define MAX_WITH_SELECTS 16
#define MAX_HINTED_WORK 256
#define NEVER (1u << 24) /* Must not run in lanes that did not ask for it. */

/* The conditions of the flattened ifs around an instruction. */
struct predicate {
   const struct predicate *outer;
   nir_ref condition;
   bool inverted;
};

struct flattening {
   struct nir_walk walk;
   bool *flatten; /* By if. */
   bool any;
   const struct predicate *predicate;
};

static bool
is_fixed_buffer(const nir_shader *s, nir_ref buffer)
{
   return nir_op_at(s, buffer) == nir_op_resource_index &&
          nir_is_const(s, nir_src_at(s, buffer, 0));
}

static unsigned
speculation_cost(const nir_shader *s, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(s, ref);
   const struct nir_op_info *info = &nir_op_infos[instr->op];

   switch (instr->op) {
   case nir_op_nop:
   case nir_op_extract:
   case nir_op_read_variable:
   case nir_op_resource_index:
   case nir_op_fneg: /* These five become modifiers. */
   case nir_op_fabs:
   case nir_op_fsat:
   case nir_op_ineg:
   case nir_op_inot: return 0;
   case nir_op_load_push_constant:
      return nir_is_const(s, instr->src[0]) ? 0 : NEVER;
   case nir_op_load_ubo:
      return !s->info.is_checked && is_fixed_buffer(s, instr->src[0]) &&
                   nir_is_const(s, instr->src[1])
                ? 0
                : NEVER;
   case nir_op_load_entry_input:
      return nir_is_const(s, instr->src[1]) ? 2 : NEVER;
   case nir_op_load_interpolated_input:
   case nir_op_break_if:
   case nir_op_demote_if:
   case nir_op_terminate_if: return 1;
   case nir_op_frcp:
   case nir_op_frsq:
   case nir_op_fsqrt:
   case nir_op_fexp2:
   case nir_op_flog2:
   case nir_op_fsin:
   case nir_op_fcos: return 2;
   case nir_op_fpow: return 4;
   case nir_op_udiv:
   case nir_op_umod:
   case nir_op_idiv:
   case nir_op_irem:
   case nir_op_imod: return nir_is_const(s, instr->src[1]) ? 4 : 12;
   default: break;
   }

   if (info->flags & NIR_OP_ALU)
      return instr->bit_size == 64 ? 3 : 1;

   /* Constants, system values and flat inputs. */
   return (info->flags & NIR_OP_CAN_REORDER) && instr->num_srcs == 0 ? 0
                                                                     : NEVER;
}

/* Whether a phi only passes on which way its if went, or booleans from before
 * it, as the flags do that stand for a jump out of several constructs.
 */
static bool
is_flag_phi(const nir_shader *s, nir_ref phi, nir_ref start)
{
   nir_foreach_src(s, phi, src) {
      if (src > start && !nir_is_const(s, src))
         return false;
   }
   return nir_instr_at(s, phi)->bit_size == 1;
}

static unsigned plan_range(struct flattening *f, nir_ref start, nir_ref end);

/* Decides on an if, and returns what it costs to speculate it. */
static unsigned
plan_if(struct flattening *f, nir_ref start)
{
   const struct nir_flow *flow = &f->walk.flow;
   nir_ref middle = nir_marker_link(flow->s, start),
           end = nir_marker_link(flow->s, middle);
   unsigned then_work = plan_range(f, start + 1, middle);
   unsigned else_work = plan_range(f, middle + 1, end);

   unsigned work = then_work + else_work, selects = 0;
   if (flow->at[middle].unreached)
      work = then_work;
   else if (flow->at[end].unreached)
      work = else_work;
   else
      selects = nir_count_phis(flow->s, end);

   unsigned hints = nir_instr_at(flow->s, start)->flags;
   bool cheap = work <= BRANCH_COST ||
                (work <= MAX_WORK && work + selects <= MAX_WITH_SELECTS);
   f->flatten[start] = hints & NIR_HINT_FLATTEN
                          ? work <= MAX_HINTED_WORK
                          : cheap && !(hints & NIR_HINT_KEEP);

   f->any |= f->flatten[start];
   nir_foreach_phi(flow->s, end, phi)
      f->any |= is_flag_phi(flow->s, phi, start);

   unsigned total = then_work + else_work + selects;
   if (!f->flatten[start] || total >= NEVER)
      return NEVER;
   return MAX2(total, BRANCH_COST) - BRANCH_COST;
}

static unsigned
plan_range(struct flattening *f, nir_ref start, nir_ref end)
{
   const struct nir_flow *flow = &f->walk.flow;
   unsigned total = 0;
   for (nir_ref ref = start; ref < end; ref = nir_flow_next(flow, ref)) {
      nir_op op = nir_op_at(flow->s, ref);
      if (op == nir_op_loop)
         plan_range(f, ref + 1, nir_flow_end(flow, ref));

      if (op == nir_op_if)
         total += plan_if(f, ref);
      else if (total < NEVER)
         total += op == nir_op_loop ? NEVER : speculation_cost(flow->s, ref);
      total = MIN2(total, NEVER);
   }
   return total;
}

static nir_ref
predicated(nir_builder *b, const struct predicate *p, nir_ref condition)
{
   for (; p; p = p->outer) {
      nir_ref own = p->inverted ? nir_inot(b, p->condition) : p->condition;
      condition = nir_iand(b, own, condition);
   }
   return condition;
}

static void
select_phis(nir_builder *b, nir_ref start, nir_ref end, bool flags_only)
{
   nir_stand_in_for(b, start);
   nir_ref condition = nir_mapped_src(b, start, 0);
   nir_foreach_phi(b->from, end, phi) {
      if (flags_only && !is_flag_phi(b->from, phi, start))
         continue;
      b->map[phi] = nir_bcsel(b, condition, nir_mapped_src(b, phi, 0),
                              nir_mapped_src(b, phi, 1));
   }
}

/* Returns whether all the arm's lanes have left the loop. */
static bool
emit_arm(struct flattening *f, nir_ref start, unsigned arm, bool only_arm_left)
{
   const struct predicate *outer = f->predicate;
   struct predicate own = {outer, nir_mapped_src(f->walk.b, start, 0), arm};

   f->predicate = only_arm_left ? outer : &own;
   f->walk.left = false;
   nir_walk_arm(&f->walk, start, arm);
   f->predicate = outer;
   return f->walk.left;
}

static void
flatten_if(struct flattening *f, nir_ref start)
{
   struct nir_walk *w = &f->walk;
   nir_ref middle = nir_marker_link(w->flow.s, start),
           end = nir_marker_link(w->flow.s, middle);
   unsigned first = !w->flow.at[middle].unreached && w->flow.at[end].unreached;

   bool first_left = emit_arm(f, start, first, false);
   bool second_left = emit_arm(f, start, !first, first_left);
   w->left = first_left && second_left;

   if (first_left || second_left)
      nir_walk_choose_phis(w, end, first_left ? !first : first);
   else
      select_phis(w->b, start, end, false);
}

static void
visit_if(struct flattening *f, nir_ref start)
{
   nir_builder *b = f->walk.b;
   if (f->flatten[start] &&
       !nir_is_const(b->shader, nir_mapped_src(b, start, 0))) {
      flatten_if(f, start);
   } else {
      nir_walk_copy(&f->walk, start);
      select_phis(b, start, nir_flow_end(&f->walk.flow, start), true);
   }
}

static void
visit_exit(struct flattening *f, nir_ref ref)
{
   nir_builder *b = f->walk.b;
   nir_op op = nir_op_at(b->from, ref);
   nir_stand_in_for(b, ref);
   nir_ref own = nir_mapped_src(b, ref, 0);
   nir_ref condition = predicated(b, f->predicate, own);

   if (op == nir_op_break_if) {
      nir_walk_break(&f->walk, ref, condition);
      f->walk.left = nir_is_const_value(b->shader, own, true);
   } else if (!nir_is_const_value(b->shader, condition, false)) {
      nir_build(b, op, 0, 0, &condition, 1, 0);
   }
}

static void
visit(struct nir_walk *w, nir_ref ref)
{
   struct flattening *f = (struct flattening *)w;
   switch (nir_op_at(w->b->from, ref)) {
   case nir_op_if: visit_if(f, ref); break;
   case nir_op_break_if:
   case nir_op_demote_if:
   case nir_op_terminate_if: visit_exit(f, ref); break;
   default: nir_walk_copy(w, ref); break;
   }
}

bool
nir_opt_flatten(nir_builder *b)
{
   struct flattening f = {
      .walk = {b, nir_analyze_flow(b->from, b->scratch), .visit = visit},
      .flatten = arena_alloc(b->scratch, bool, b->from->instrs.count),
   };

   plan_range(&f, 1, b->from->instrs.count);
   if (f.any)
      nir_walk_shader(&f.walk);
   return f.any;
}
