/* Counts uses, and finds the values that can be kept as scalars.
 *
 * Being uniform is not enough for that. A scalar is written whatever the
 * execution mask, and both sides of a branch may run (on Gen12 even of a
 * uniform one, for the fused partner's sake), so a phi that joins branches is
 * always kept per lane. So is everything computed from it.
 */
#include "intel/compiler/select/select_plan.h"

#include "compiler/nir/nir_passes.h"

/* A wrong guess about a loop phi costs another walk; after these, give up. */
#define MAX_GUESSES 3

static bool
can_saturate(nir_op op)
{
   switch (op) {
   case nir_op_fadd:
   case nir_op_fmul:
   case nir_op_ffma:
   case nir_op_fmin:
   case nir_op_fmax:
   case nir_op_frcp:
   case nir_op_frsq:
   case nir_op_fsqrt:
   case nir_op_fexp2:
   case nir_op_flog2:
   case nir_op_fsin:
   case nir_op_fcos:
   case nir_op_fpow:
   case nir_op_load_interpolated_input: return true;
   default: return false;
   }
}

static bool
wants_lanes(const nir_shader *nir, nir_ref user, nir_ref src)
{
   const nir_instr *instr = nir_instr_at(nir, user);
   const nir_ref *srcs = nir_srcs(nir, instr);

   switch (instr->op) {
   case nir_op_store_output:
   case nir_op_write_entry: return true;
   case nir_op_phi: return !select_is_loop_phi(nir, user);
   case nir_op_tex:
      return src != srcs[NIR_TEX_TEXTURE] && src != srcs[NIR_TEX_SAMPLER];
   default: return false;
   }
}

static void
count_uses(const nir_shader *nir, struct value_plan *plan)
{
   nir_foreach_ref(nir, ref) {
      bool is_alu = nir_info_at(nir, ref)->flags & NIR_OP_ALU;
      nir_foreach_src(nir, ref, src) {
         plan[src].num_uses += plan[src].num_uses < UINT16_MAX;
         plan[src].feeds_lanes = !is_alu && wants_lanes(nir, ref, src);
      }
   }
}

static bool
has_scalar_sources(const nir_shader *nir, const struct value_plan *plan,
                   nir_ref ref)
{
   nir_foreach_src(nir, ref, src) {
      if (!plan[src].is_scalar)
         return false;
   }
   return true;
}

static bool
is_scalar(const nir_shader *nir, const struct value_plan *plan, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(nir, ref);
   unsigned flags = nir_op_infos[instr->op].flags;

   if (flags & NIR_OP_ALU) {
      /* Computing it straight into the lanes saves the broadcast. */
      bool is_for_lanes = plan[ref].feeds_lanes && plan[ref].num_uses == 1 &&
                          !select_is_modifier(instr->op) &&
                          select_producer(nir, plan, ref) == ref;
      return !is_for_lanes && has_scalar_sources(nir, plan, ref);
   }

   switch (instr->op) {
   case nir_op_const:
   case nir_op_undef:
   case nir_op_load_pushed:
   case nir_op_load_clock:
   case nir_op_load_front_face:
   case nir_op_load_layer:
   case nir_op_load_viewport:
   case nir_op_load_workgroup_id:
   case nir_op_load_subgroup_id:
   case nir_op_load_simd_width: return true;
   case nir_op_load_input: return nir->info.stage != SHADER_VERTEX;
   case nir_op_reduce: return !nir_index_cluster(instr);
   case nir_op_load_global:
      if (instr->num_components < SELECT_VECTOR_WORDS)
         return false;
      /* fall through */
   case nir_op_load_ssbo:
   case nir_op_load_shared:
      return instr->num_components > SELECT_VECTOR_WORDS ||
             (!plan[ref].is_divergent && has_scalar_sources(nir, plan, ref));
   case nir_op_load_ubo:
      return instr->num_components > SELECT_VECTOR_WORDS ||
             has_scalar_sources(nir, plan, ref);
   case nir_op_extract: return has_scalar_sources(nir, plan, ref);
   default: return flags & NIR_OP_UNIFORM;
   }
}

/* Takes the loop phis' word for it. Returns whether they were right. */
static bool
find_scalars(const nir_shader *nir, struct value_plan *plan, bool give_up)
{
   bool were_right = true;

   nir_foreach_ref(nir, ref) {
      const nir_instr *instr = nir_instr_at(nir, ref);
      if (instr->op == nir_op_phi) {
         plan[ref].is_scalar &=
            !give_up && plan[nir_srcs(nir, instr)[0]].is_scalar;
      } else if (instr->op != nir_op_endloop) {
         plan[ref].is_scalar = is_scalar(nir, plan, ref);
      } else {
         nir_foreach_phi(nir, nir_marker_link(nir, ref), phi) {
            if (plan[phi].is_scalar && !has_scalar_sources(nir, plan, phi))
               plan[phi].is_scalar = were_right = false;
         }
      }
   }
   return were_right;
}

struct value_plan *
select_plan_values(const nir_shader *nir, arena *a, arena *scratch)
{
   struct value_plan *plan =
      arena_zalloc(a, struct value_plan, nir->instrs.count);
   const bool *divergent = nir_analyze_divergence(nir, scratch);
   bool has_phis = false;

   count_uses(nir, plan);
   plan[NIR_NONE].is_scalar = true;
   nir_foreach_ref(nir, ref) {
      const nir_instr *instr = nir_instr_at(nir, ref);
      plan[ref].is_divergent = divergent[ref];
      if (instr->op == nir_op_phi) {
         plan[ref].is_scalar = !divergent[ref] && select_is_loop_phi(nir, ref);
         has_phis = true;
      } else if (instr->op == nir_op_fsat) {
         plan[instr->src[0]].saturates =
            plan[instr->src[0]].num_uses == 1 &&
            can_saturate(nir_op_at(nir, instr->src[0]));
      }
   }

   unsigned guesses = 0;
   while (!find_scalars(nir, plan, guesses == MAX_GUESSES))
      guesses++;
   if (has_phis)
      select_join_webs(nir, plan, scratch);
   return plan;
}
