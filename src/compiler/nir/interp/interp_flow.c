/* The interpreter's main loop: control flow, phis and arithmetic. Only active
 * lanes are ever written, so a lane that has left an arm or a loop still holds
 * the values that its phis will read.
 */
#include "compiler/nir/interp/audit.h"

lane_mask
interp_true_lanes(const struct subgroup *s, const uint64_t *row)
{
   lane_mask lanes = 0;
   foreach_bit(lane, s->active)
      lanes |= (lane_mask)(row[lane] & 1) << lane;
   return lanes;
}

/* Each lane takes the source that `choices` has for it. */
static void
run_phis(struct subgroup *s, nir_ref marker, const uint32_t *choices)
{
   const nir_shader *shader = s->interp->shader;
   uint64_t *read = s->interp->phi_values;

   foreach_bit(lane, s->active) {
      nir_foreach_phi(shader, marker, phi) {
         read[phi - marker] =
            interp_src(s, nir_instr_at(shader, phi), choices[lane])[lane];
      }
      nir_foreach_phi(shader, marker, phi)
         interp_row(s, phi, 0)[lane] = read[phi - marker];
      if (s->audit)
         audit_phis(s, marker, lane, choices[lane]);
   }
}

static void
run_two_way_phis(struct subgroup *s, nir_ref marker, lane_mask take_first)
{
   uint32_t choices[NIR_INTERP_MAX_WIDTH];
   for (unsigned lane = 0; lane < NIR_INTERP_MAX_WIDTH; lane++)
      choices[lane] = !(take_first >> lane & 1);
   run_phis(s, marker, choices);
}

static void
end_iteration(struct subgroup *s)
{
   const struct frame *loop = &s->frames[s->depth - 1];
   if (s->active) {
      run_two_way_phis(s, loop->marker, 0);
      s->next = loop->marker;
      return;
   }
   s->active = loop->entered & s->alive;
   s->running |= s->active;
   s->depth--;
   run_phis(s, s->next, s->break_taken);
}

static void
stop_lanes(struct subgroup *s, lane_mask lanes)
{
   s->active &= ~lanes;
   s->running &= ~lanes;
}

/* A lane that waits after a break runs nothing until that loop's end, so one
 * number for each lane is enough for any depth of loops.
 */
static void
break_lanes(struct subgroup *s, lane_mask lanes)
{
   foreach_bit(lane, lanes)
      s->break_taken[lane] = s->interp->break_number[s->next];
   stop_lanes(s, lanes);
}

static bool
change_lanes(struct subgroup *s, const nir_instr *instr)
{
   lane_mask chosen =
      instr->num_srcs == 1 ? interp_true_lanes(s, interp_src(s, instr, 0)) : 0;
   const struct frame *top = &s->frames[s->depth ? s->depth - 1 : 0];

   switch (instr->op) {
   case nir_op_if:
      s->frames[s->depth++] = (struct frame){s->next, s->active, chosen};
      s->active = chosen;
      return true;
   case nir_op_else: s->active = top->entered & ~top->taken; return true;
   case nir_op_endif:
      s->active = top->entered & s->running;
      s->depth--;
      run_two_way_phis(s, s->next, top->taken);
      return true;
   case nir_op_loop:
      s->frames[s->depth++] = (struct frame){s->next, s->active, 0};
      run_two_way_phis(s, s->next, s->active);
      return true;
   case nir_op_endloop: end_iteration(s); return true;
   case nir_op_break_if: break_lanes(s, chosen); return true;
   case nir_op_demote_if: s->helpers |= chosen; return true;
   case nir_op_terminate_if:
      s->alive &= ~chosen;
      stop_lanes(s, chosen);
      return true;
   default: return false;
   }
}

static void
run_alu(struct subgroup *s, const nir_instr *instr)
{
   const nir_shader *shader = s->interp->shader;
   nir_ref sized = nir_srcs(shader, instr)[nir_op_infos[instr->op].sized_src];
   unsigned src_bits = nir_instr_at(shader, sized)->bit_size;

   foreach_bit(lane, s->active) {
      uint64_t srcs[NIR_MAX_ALU_SRCS];
      for (unsigned i = 0; i < instr->num_srcs; i++)
         srcs[i] = interp_src(s, instr, i)[lane];
      interp_result(s, 0)[lane] = nir_eval_alu(
         shader->info.float_mode, instr->op, instr->bit_size, src_bits, srcs);
   }
}

static void
copy_row(const struct subgroup *s, uint64_t *to, const uint64_t *from)
{
   foreach_bit(lane, s->active)
      to[lane] = from[lane];
}

static void
store_output(struct subgroup *s, const nir_instr *instr)
{
   foreach_bit(lane, s->active) {
      struct nir_interp_pixel *pixel = &s->pixels[lane];
      pixel->written[nir_index_slot(instr)] |= 1 << nir_index_component(instr);
      pixel->outputs[nir_index_slot(instr)][nir_index_component(instr)] =
         interp_src(s, instr, 0)[lane];
   }
}

static void
run_instr(struct subgroup *s, const nir_instr *instr)
{
   switch (instr->op) {
   /* These are set at the launch, or by their markers. */
   case nir_op_const:
   case nir_op_undef:
   case nir_op_phi:
   /* Memory is always coherent here. */
   case nir_op_barrier:
   case nir_op_nop: return;
   case nir_op_vec:
      for (unsigned i = 0; i < instr->num_srcs; i++)
         copy_row(s, interp_result(s, i), interp_src(s, instr, i));
      return;
   case nir_op_extract:
      copy_row(s, interp_result(s, 0),
               interp_row(s, instr->src[0], nir_index_component(instr)));
      return;
   case nir_op_store_output: store_output(s, instr); return;
   default: break;
   }

   if (nir_op_infos[instr->op].result_type != NIR_TYPE_NONE)
      run_alu(s, instr);
   else if (!change_lanes(s, instr) && !interp_access_memory(s, instr) &&
            !interp_cross_lanes(s, instr) &&
            !interp_load_system_value(s, instr))
      interp_fail(s, ERROR_UNSUPPORTED, "the interpreter cannot run %s",
                  nir_op_infos[instr->op].name);
}

/* Where to go when no lane is active. */
static nir_ref
end_of_arm(const struct subgroup *s)
{
   if (!s->depth)
      return s->interp->shader->instrs.count;
   nir_ref end = s->interp->arm_end[s->frames[s->depth - 1].marker];
   return end > s->next ? end : s->interp->arm_end[end];
}

void
interp_run(struct subgroup *s)
{
   const nir_shader *shader = s->interp->shader;
   uint64_t *executed = s->interp->options->executed;

   while (s->next < shader->instrs.count) {
      const nir_instr *instr = nir_instr_at(shader, s->next);
      if (++s->steps >
          (s->audit ? NIR_INTERP_AUDITED_STEP_LIMIT : NIR_INTERP_STEP_LIMIT))
         interp_fail(s, ERROR_LIMIT, "the shader does not end");
      if (executed)
         executed[instr->op]++;

      if (s->audit && !instr->num_components)
         audit_instr(s, instr);
      run_instr(s, instr);
      if (s->audit && instr->num_components)
         audit_instr(s, instr);
      s->next = s->active ? s->next + 1 : end_of_arm(s);

      if (instr->op == nir_op_barrier && nir_index_workgroup(instr)) {
         if (s->active != s->alive)
            interp_fail(s, ERROR_INVALID, "only some lanes reach a barrier");
         return;
      }
   }
}
