/* Operations that look across lanes. Helper invocations take part in them all,
 * and a value from an inactive lane is undefined.
 */
#include "compiler/nir/interp/interp_private.h"

static uint64_t
reduce(const struct subgroup *s, const nir_instr *instr, lane_mask lanes)
{
   nir_op op = nir_reduction_op(nir_index_reduction(instr));
   unsigned bits = instr->bit_size;
   uint64_t pair[2] = {nir_identity(op, bits)};

   foreach_bit(lane, lanes & s->active) {
      pair[1] = interp_src(s, instr, 0)[lane];
      pair[0] =
         nir_eval_alu(s->interp->shader->info.float_mode, op, bits, bits, pair);
   }
   return pair[0];
}

static lane_mask
cluster_of(const nir_instr *instr, unsigned lane)
{
   unsigned size = nir_index_cluster(instr);
   if (!size || size >= NIR_INTERP_MAX_WIDTH)
      return UINT32_MAX;
   return bit_mask(size) << (lane - lane % size);
}

static uint64_t
from_lane(const struct subgroup *s, const nir_instr *instr, uint64_t lane)
{
   if (lane >= NIR_INTERP_MAX_WIDTH || !(s->active >> lane & 1))
      return interp_undefined(s, instr->bit_size);
   return interp_src(s, instr, 0)[lane];
}

/* `step` is 1 for the next column and 2 for the next row. */
static uint64_t
derivative(const struct subgroup *s, const nir_instr *instr, unsigned lane,
           unsigned step)
{
   uint64_t before = from_lane(s, instr, lane & ~step);
   uint64_t pair[] = {from_lane(s, instr, lane | step),
                      nir_eval_alu(s->interp->shader->info.float_mode,
                                   nir_op_fneg, 32, 32, &before)};
   return nir_eval_alu(s->interp->shader->info.float_mode, nir_op_fadd, 32, 32,
                       pair);
}

static bool
compute(const struct subgroup *s, const nir_instr *instr, unsigned lane,
        uint64_t *result)
{
   unsigned first = __builtin_ctz(s->active), quad = lane & ~3u;
   lane_mask votes =
      instr->num_srcs ? interp_true_lanes(s, interp_src(s, instr, 0)) : 0;

   switch (instr->op) {
   case nir_op_is_helper_invocation: *result = s->helpers >> lane & 1; break;
   case nir_op_elect: *result = lane == first; break;
   case nir_op_ballot: *result = votes; break;
   case nir_op_vote_any: *result = votes != 0; break;
   case nir_op_vote_all: *result = votes == s->active; break;
   case nir_op_read_first_invocation:
      *result = from_lane(s, instr, first);
      break;
   case nir_op_read_invocation:
   case nir_op_shuffle:
      *result = from_lane(s, instr, interp_src(s, instr, 1)[lane]);
      break;
   case nir_op_quad_broadcast:
      *result = from_lane(s, instr, quad + nir_index_component(instr));
      break;
   case nir_op_quad_swap:
      *result = from_lane(s, instr, lane ^ nir_index_component(instr));
      break;
   case nir_op_reduce:
      *result = reduce(s, instr, cluster_of(instr, lane));
      break;
   case nir_op_inclusive_scan:
      *result = reduce(s, instr, bit_mask(lane + 1));
      break;
   case nir_op_exclusive_scan:
      *result = reduce(s, instr, bit_mask(lane));
      break;
   case nir_op_ddx_coarse: *result = derivative(s, instr, quad, 1); break;
   case nir_op_ddy_coarse: *result = derivative(s, instr, quad, 2); break;
   case nir_op_ddx_fine: *result = derivative(s, instr, lane, 1); break;
   case nir_op_ddy_fine: *result = derivative(s, instr, lane, 2); break;
   default: return false;
   }
   return true;
}

bool
interp_cross_lanes(struct subgroup *s, const nir_instr *instr)
{
   foreach_bit(lane, s->active) {
      if (!compute(s, instr, lane, &interp_result(s, 0)[lane]))
         return false;
   }
   return true;
}
