/* Ifs and loops, and the copies on their edges for the phis whose sources are
 * not already in the phi's register.
 */
#include "intel/compiler/select/select.h"

/* After this many rounds, what is left of a parallel copy uses temporaries. */
#define MAX_COPY_ROUNDS 2
#define MAX_ORDERED_COPIES 64

void
select_branch(struct selector *sel, unsigned opcode,
              struct mir_predicate predicate)
{
   mir_op0(mir_predicated(mir_lanes(sel->s), predicate), opcode);
   select_forget_flags(sel);
}

/* A scalar is shared by the lanes that leave and those that stay, so it is only
 * ever copied on the way round a loop or into it.
 */
static void
emit_copy(struct selector *sel, struct select_copy copy,
          struct mir_predicate predicate)
{
   mir_builder b = copy.dst.stride
                      ? mir_predicated(mir_lanes(sel->s), predicate)
                      : mir_unmasked(sel->s, 1);
   mir_copy(b, copy.dst, copy.src);
}

static bool
is_still_read(const struct selector *sel, const struct select_copy *copy)
{
   vec_foreach(&sel->copies, other) {
      if (other != copy && other->dst.file != MIR_NULL &&
          other->src.file == MIR_VREG && other->src.nr == copy->dst.nr)
         return true;
   }
   return false;
}

/* The copies happen at once: none may overwrite what another has yet to read.
 */
static void
emit_parallel_copies(struct selector *sel, struct mir_predicate predicate)
{
   for (unsigned round = 0;
        round < MAX_COPY_ROUNDS && sel->copies.count <= MAX_ORDERED_COPIES;
        round++) {
      vec_foreach(&sel->copies, copy) {
         if (copy->dst.file != MIR_NULL && !is_still_read(sel, copy)) {
            emit_copy(sel, *copy, predicate);
            copy->dst.file = MIR_NULL;
         }
      }
   }

   vec_foreach(&sel->copies, copy) {
      if (copy->dst.file == MIR_NULL || !copy->reads_web)
         continue;
      mir_builder b =
         copy->src.stride ? mir_lanes(sel->s) : mir_unmasked(sel->s, 1);
      mir_reg temp = mir_new_temp(b, GEN_TYPE_UD);
      mir_copy(b, temp, copy->src);
      copy->src = temp;
   }
   vec_foreach(&sel->copies, copy) {
      if (copy->dst.file != MIR_NULL)
         emit_copy(sel, *copy, predicate);
   }
}

static nir_ref
phi_source(const struct selector *sel, nir_ref phi, unsigned which)
{
   return nir_srcs(sel->nir, nir_instr_at(sel->nir, phi))[which];
}

/* A constant may be defined further on, in the arm that needs it. */
static mir_reg
edge_value(const struct selector *sel, nir_ref src)
{
   const nir_instr *instr = nir_instr_at(sel->nir, src);
   return instr->op == nir_op_const ? select_constant(instr) : sel->values[src];
}

static bool
needs_copy(struct selector *sel, nir_ref phi, nir_ref src)
{
   mir_reg value = edge_value(sel, src);
   return nir_op_at(sel->nir, src) != nir_op_undef &&
          (value.modifiers ||
           !mir_same_place(value, select_web_register(sel, phi)));
}

static void
copy_to_phis(struct selector *sel, nir_ref marker, unsigned which,
             struct mir_predicate predicate)
{
   sel->copies.count = 0;
   nir_foreach_phi(sel->nir, marker, phi) {
      nir_ref src = phi_source(sel, phi, which);
      if (needs_copy(sel, phi, src)) {
         vec_push(sel->s->arena, &sel->copies,
                  (struct select_copy){select_web_register(sel, phi),
                                       edge_value(sel, src),
                                       select_is_in_web(sel, src)});
      }
   }
   emit_parallel_copies(sel, predicate);
}

/* Whether the else arm is nothing but copies that can come before the if. */
static bool
can_preset_else(struct selector *sel, nir_ref else_marker)
{
   nir_ref endif = nir_marker_link(sel->nir, else_marker);
   for (nir_ref ref = else_marker + 1; ref < endif; ref++) {
      if (!nir_is_literal(sel->nir, ref))
         return false;
   }

   nir_foreach_phi(sel->nir, endif, phi) {
      if (!sel->plan[phi].is_preset &&
          needs_copy(sel, phi, phi_source(sel, phi, 1)))
         return false;
   }
   return true;
}

static void
enter(struct selector *sel)
{
   if (!sel->depth++)
      sel->outermost = sel->s->insts.count;
}

static void
begin_if(struct selector *sel, nir_ref ref)
{
   nir_ref else_marker = nir_marker_link(sel->nir, ref);
   struct mir_predicate predicate = select_condition(
      sel, mir_lanes(sel->s), nir_instr_at(sel->nir, ref)->src[0]);
   bool is_preset = can_preset_else(sel, else_marker);

   if (is_preset)
      copy_to_phis(sel, nir_marker_link(sel->nir, else_marker), 1,
                   SELECT_ALWAYS);
   vec_push(sel->s->arena, &sel->else_is_preset, is_preset);
   enter(sel);
   select_branch(sel, GEN_OP_IF, predicate);
}

static void
begin_else(struct selector *sel, nir_ref ref)
{
   copy_to_phis(sel, nir_marker_link(sel->nir, ref), 0, SELECT_ALWAYS);

   mir_inst *last = vec_top(&sel->s->insts);
   if (last->opcode == GEN_OP_IF && !*vec_top(&sel->else_is_preset))
      last->ctl.inverse = !last->ctl.inverse;
   else
      select_branch(sel, GEN_OP_ELSE, SELECT_ALWAYS);
}

static void
end_if(struct selector *sel, nir_ref ref)
{
   if (!vec_pop(&sel->else_is_preset))
      copy_to_phis(sel, ref, 1, SELECT_ALWAYS);
   sel->s->insts.count -= vec_top(&sel->s->insts)->opcode == GEN_OP_ELSE;
   select_branch(sel, GEN_OP_ENDIF, SELECT_ALWAYS);
   sel->depth--;
}

/* A phi that starts undefined must still count as live all round the loop. */
static void
begin_loop(struct selector *sel, nir_ref ref)
{
   copy_to_phis(sel, ref, 0, SELECT_ALWAYS);
   nir_foreach_phi(sel->nir, ref, phi) {
      if (nir_op_at(sel->nir, phi_source(sel, phi, 0)) == nir_op_undef) {
         mir_emit_split(select_builder(sel, phi), MIR_MAX_WIDTH, MIR_OP_UNDEF,
                        select_web_register(sel, phi), NULL, 0);
      }
   }

   vec_push(sel->s->arena, &sel->breaks_seen, 0);
   enter(sel);
   select_branch(sel, MIR_OP_DO, SELECT_ALWAYS);
}

static void
select_break(struct selector *sel, nir_ref ref)
{
   nir_ref condition = nir_instr_at(sel->nir, ref)->src[0];
   nir_ref endloop = nir_marker_link(sel->nir, nir_marker_link(sel->nir, ref));
   struct mir_predicate predicate =
      nir_is_const_value(sel->nir, condition, true)
         ? SELECT_ALWAYS
         : select_condition(sel, mir_lanes(sel->s), condition);

   copy_to_phis(sel, endloop, (*vec_top(&sel->breaks_seen))++, predicate);
   select_branch(sel, GEN_OP_BREAK, predicate);
}

static void
end_loop(struct selector *sel, nir_ref ref)
{
   struct mir_predicate again = SELECT_ALWAYS;
   copy_to_phis(sel, nir_marker_link(sel->nir, ref), 1, SELECT_ALWAYS);

   /* A `while` can do the work of a break right before it. */
   const mir_inst *last = vec_top(&sel->s->insts);
   if (last->opcode == GEN_OP_BREAK && last->ctl.predicate) {
      again = (struct mir_predicate){GEN_PRED_NORMAL, last->ctl.flag,
                                     !last->ctl.inverse};
      sel->s->insts.count--;
   }
   select_branch(sel, GEN_OP_WHILE, again);
   sel->breaks_seen.count--;
   sel->depth--;
}

void
select_control_flow(struct selector *sel, nir_ref ref)
{
   switch (nir_op_at(sel->nir, ref)) {
   case nir_op_if: begin_if(sel, ref); break;
   case nir_op_else: begin_else(sel, ref); break;
   case nir_op_endif: end_if(sel, ref); break;
   case nir_op_loop: begin_loop(sel, ref); break;
   case nir_op_break_if: select_break(sel, ref); return;
   default: end_loop(sel, ref);
   }
   sel->last_marker = ref;
}
