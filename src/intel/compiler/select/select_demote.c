/* Demote, terminate and helper invocations.
 *
 * The hardware knows which channels execute and which pixels were covered, but
 * nothing of demotion. So f1 holds a live mask: it starts as the coverage, and
 * a lane that is demoted loses its bit but goes on executing, which keeps its
 * neighbours' derivatives right. Stores, atomics and the render-target write
 * are predicated on f1, and a helper invocation is an enabled lane without a
 * bit.
 */
#include "intel/compiler/select/select.h"

/* In the register that describes each 16 pixels. */
#define PIXEL_MASK_WORD 14

void
select_load_live_mask(struct selector *sel)
{
   mir_shader *s = sel->s;

   s->uses_live_mask = true;
   for (unsigned first = 0; first < s->simd; first += 16) {
      mir_reg pixels = mir_retype(mir_slice(s, sel->r1, first), GEN_TYPE_UW);
      mir_mov(mir_unmasked(s, 1),
              mir_flag(MIR_FLAG_LIVE + first / 16, GEN_TYPE_UW),
              mir_element(pixels, PIXEL_MASK_WORD));
   }
}

/* Only live lanes write their bit, so bits fall and never rise. */
static void
clear_live_bits(struct selector *sel, nir_ref condition)
{
   select_test(sel, mir_kept(mir_predicated(mir_lanes(sel->s), SELECT_IF_LIVE)),
               condition, true);
}

static void
halt(struct selector *sel, struct mir_predicate predicate)
{
   select_branch(sel, GEN_OP_HALT, predicate);
   sel->has_halt = true;
}

/* A lane may stop once its whole quad is dead. The predicate counts disabled
 * lanes too, so one that waits at the end of a loop keeps its quad going.
 */
static void
select_demote_if(struct selector *sel, nir_ref condition)
{
   clear_live_bits(sel, condition);
   halt(sel, (struct mir_predicate){GEN_PRED_ANY4H, MIR_FLAG_LIVE, true});
}

/* Halting on the live mask would also stop the helpers that are still needed.
 */
static void
select_terminate_if(struct selector *sel, nir_ref condition)
{
   clear_live_bits(sel, condition);
   halt(sel, nir_is_const_value(sel->nir, condition, true)
                ? SELECT_ALWAYS
                : select_condition(sel, mir_lanes(sel->s), condition));
}

static void
select_is_helper(struct selector *sel, nir_ref ref)
{
   mir_reg zero = select_in_register(sel, mir_ud(0));
   mir_op2(mir_predicated(mir_lanes(sel->s), SELECT_IF_LIVE), GEN_OP_SEL,
           select_dst(sel, ref, GEN_TYPE_UD), zero, mir_ud(UINT32_MAX));
}

bool
select_demote(struct selector *sel, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);

   switch (instr->op) {
   case nir_op_demote_if:
      if (sel->debug & GEN_DEBUG_BREAK_DEMOTE_AS_TERMINATE)
         select_terminate_if(sel, instr->src[0]);
      else
         select_demote_if(sel, instr->src[0]);
      return true;
   case nir_op_terminate_if:
      select_terminate_if(sel, instr->src[0]);
      return true;
   case nir_op_is_helper_invocation: select_is_helper(sel, ref); return true;
   default: return false;
   }
}
