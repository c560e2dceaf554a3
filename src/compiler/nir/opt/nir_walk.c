/* The recursive copy that nir_walk.h describes. */
#include "compiler/nir/opt/nir_walk.h"

void
nir_walk_shader(struct nir_walk *w)
{
   /* These outlive the arm that holds them, which may never be visited. */
   const nir_shader *from = w->b->from;
   nir_foreach_ref(from, ref) {
      if (nir_is_literal(from, ref))
         nir_copy(w->b, ref);
   }
   nir_walk_range(w, 1, from->instrs.count);
}

void
nir_walk_range(struct nir_walk *w, nir_ref start, nir_ref end)
{
   for (nir_ref ref = start; ref < end && !w->left;
        ref = nir_flow_next(&w->flow, ref)) {
      if (!nir_is_literal(w->b->from, ref))
         w->visit(w, ref);
   }
}

void
nir_walk_arm(struct nir_walk *w, nir_ref start, unsigned arm)
{
   nir_ref marker = arm ? nir_marker_link(w->flow.s, start) : start;
   nir_walk_range(w, marker + 1, nir_marker_link(w->flow.s, marker));
}

/* Writes what the phis after a marker receive from one place, then what the
 * slots hold. Where no lane arrives, that is undef.
 */
static void
gather(struct nir_walk *w, nir_ref marker, unsigned source, nir_slots slots,
       nir_ref *out)
{
   nir_builder *b = w->b;
   nir_foreach_phi(b->from, marker, phi) {
      *out++ = w->left ? nir_undef(b, nir_instr_at(b->from, phi)->bit_size)
                       : nir_mapped_src(b, phi, source);
   }
   vec_foreach(&slots, slot)
      *out++ = w->left ? nir_undef(b, nir_bit_size(b, **slot)) : **slot;
}

/* The reverse: gives the phis and the slots their values. */
static void
scatter(struct nir_walk *w, nir_ref marker, nir_slots slots, const nir_ref *in)
{
   nir_foreach_phi(w->b->from, marker, phi)
      w->b->map[phi] = *in++;
   vec_foreach(&slots, slot)
      **slot = *in++;
}

static unsigned
count_merged(const struct nir_walk *w, nir_ref marker, nir_slots slots)
{
   return nir_count_phis(w->b->from, marker) + slots.count;
}

static nir_ref *
gather_new(struct nir_walk *w, nir_ref marker, unsigned source, nir_slots slots)
{
   unsigned count = count_merged(w, marker, slots);
   nir_ref *values = arena_alloc(w->b->scratch, nir_ref, count);
   gather(w, marker, source, slots, values);
   return values;
}

static nir_slots
changed_slots(struct nir_walk *w, nir_ref start)
{
   return w->changed_slots ? w->changed_slots(w, start) : (nir_slots){0};
}

void
nir_walk_choose_phis(struct nir_walk *w, nir_ref marker, unsigned source)
{
   nir_slots none = {0};
   scatter(w, marker, none, gather_new(w, marker, source, none));
}

/* Inside an arm, the condition is known. */
static void
walk_arm_knowing(struct nir_walk *w, nir_ref start, unsigned arm)
{
   nir_ref *condition = &w->b->map[nir_src_at(w->b->from, start, 0)];
   nir_ref unknown = *condition;
   *condition = nir_imm_bool(w->b, arm == 0);
   nir_walk_arm(w, start, arm);
   *condition = unknown;
}

static void
copy_if(struct nir_walk *w, nir_ref start)
{
   nir_builder *b = w->b;
   nir_ref condition = nir_mapped_src(b, start, 0);
   nir_ref end = nir_flow_end(&w->flow, start);
   if (nir_is_const(b->shader, condition)) {
      unsigned arm = !nir_const_value(b->shader, condition);
      nir_walk_arm(w, start, arm);
      nir_walk_choose_phis(w, end, arm);
      return;
   }

   /* Instruction 0 is no marker, but no phis follow it either. */
   nir_slots slots = changed_slots(w, start);
   nir_ref *before = gather_new(w, NIR_NONE, 0, slots);

   nir_stand_in_for(b, start);
   nir_push_if(b, condition);
   w->depth++;
   walk_arm_knowing(w, start, 0);
   nir_ref *values = gather_new(w, end, 0, slots);
   bool then_left = w->left;

   nir_push_else(b);
   w->left = false;
   scatter(w, NIR_NONE, slots, before);
   walk_arm_knowing(w, start, 1);
   nir_ref *else_values = gather_new(w, end, 1, slots);
   w->left &= then_left;
   w->depth--;
   nir_pop_if(b);

   for (unsigned i = 0, n = count_merged(w, end, slots); i < n; i++)
      values[i] = nir_if_phi(b, values[i], else_values[i]);
   scatter(w, end, slots, values);
}

void
nir_walk_push_loop(struct nir_walk *w, struct nir_exits *exits, nir_ref loop)
{
   *exits = (struct nir_exits){
      .outer = w->exits,
      .end = nir_flow_end(&w->flow, loop),
      .slots = changed_slots(w, loop),
   };
   w->exits = exits;
   w->depth++;
   nir_stand_in_for(w->b, loop);
   nir_push_loop(w->b);
}

static void
record_exit(struct nir_walk *w, unsigned source)
{
   struct nir_exits *exits = w->exits;
   unsigned count = count_merged(w, exits->end, exits->slots);
   exits->count++;
   if (count == 0)
      return;

   vec_reserve(w->b->scratch, &exits->values, count);
   gather(w, exits->end, source, exits->slots,
          &exits->values.data[exits->values.count]);
   exits->values.count += count;
}

void
nir_walk_break(struct nir_walk *w, nir_ref ref, nir_ref condition)
{
   if (nir_is_const_value(w->b->shader, condition, false))
      return;

   record_exit(w, w->flow.at[ref].exit);
   nir_stand_in_for(w->b, ref);
   nir_break_if(w->b, condition);
   w->left = nir_is_const(w->b->shader, condition);
}

void
nir_walk_pop_loop(struct nir_walk *w)
{
   nir_builder *b = w->b;
   struct nir_exits *exits = w->exits;

   /* After an endless loop, everything is undef. */
   bool endless = exits->count == 0;
   if (endless) {
      w->left = true;
      record_exit(w, 0);
   }
   nir_pop_loop(b);

   unsigned count = count_merged(w, exits->end, exits->slots);
   nir_ref *values = exits->values.data;
   nir_ref *column = arena_alloc(b->scratch, nir_ref, exits->count);
   for (unsigned i = 0; i < count && !endless; i++) {
      for (unsigned exit = 0; exit < exits->count; exit++)
         column[exit] = values[exit * count + i];
      values[i] = nir_exit_phi(b, column, exits->count);
   }
   scatter(w, exits->end, exits->slots, values);

   w->exits = exits->outer;
   w->depth--;
   w->left = false;
}

static void
copy_loop(struct nir_walk *w, nir_ref loop)
{
   nir_builder *b = w->b;
   struct nir_exits exits;
   nir_walk_push_loop(w, &exits, loop);

   unsigned count = count_merged(w, loop, exits.slots);
   nir_ref *phis = gather_new(w, loop, 0, exits.slots);
   for (unsigned i = 0; i < count; i++)
      phis[i] = nir_loop_phi(b, phis[i]);
   scatter(w, loop, exits.slots, phis);

   nir_walk_range(w, nir_after_phis(b->from, loop), exits.end);

   nir_ref *next = gather_new(w, loop, 1, exits.slots);
   for (unsigned i = 0; i < count; i++)
      nir_set_back_edge(b, phis[i], next[i]);
   nir_walk_pop_loop(w);
}

void
nir_walk_copy(struct nir_walk *w, nir_ref ref)
{
   switch (nir_op_at(w->b->from, ref)) {
   case nir_op_if: copy_if(w, ref); break;
   case nir_op_loop: copy_loop(w, ref); break;
   case nir_op_break_if:
      nir_walk_break(w, ref, nir_mapped_src(w->b, ref, 0));
      break;
   default: nir_copy(w->b, ref); break;
   }
}
