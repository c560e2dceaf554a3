/* Reductions and scans of 64-bit integers, from those of 32 bits where the
 * operation comes apart, and otherwise by visiting the active lanes in turn.
 */
#include "compiler/nir/opt/sizes/nir_int64.h"

static nir_ref
scan_word(nir_builder *b, const nir_instr *instr, enum nir_reduction reduction,
          nir_ref x)
{
   uint64_t indices = (instr->value & ~NIR_INDEX_MASK_REDUCTION) |
                      nir_pack_reduction(reduction);
   return nir_build(b, instr->op, 1, 32, &x, 1, indices);
}

/* The low word is summed in halves, which leaves room for their carries. */
static nir_pair
scan_sum(nir_builder *b, const nir_instr *instr, nir_pair x)
{
   nir_ref bottom = nir_with_imm(iand, b, x.low, 0xffff);
   nir_ref middle = nir_with_imm(ushr, b, x.low, 16);
   bottom = scan_word(b, instr, NIR_REDUCTION_IADD, bottom);
   middle = scan_word(b, instr, NIR_REDUCTION_IADD, middle);
   nir_ref high = scan_word(b, instr, NIR_REDUCTION_IADD, x.high);

   nir_ref low = nir_iadd(b, nir_with_imm(ishl, b, middle, 16), bottom);
   middle = nir_iadd(b, middle, nir_with_imm(ushr, b, bottom, 16));
   return (nir_pair){low, nir_iadd(b, high, nir_with_imm(ushr, b, middle, 16))};
}

/* Only the lanes with the best high word compete with their low one. */
static nir_pair
reduce_extreme(nir_builder *b, const nir_instr *instr, bool is_min, nir_pair x)
{
   nir_ref high = scan_word(b, instr, nir_index_reduction(instr), x.high);
   nir_ref competes = nir_ieq(b, high, x.high);
   nir_ref low =
      nir_bcsel(b, competes, x.low, nir_imm_int(b, is_min ? ~0u : 0));
   low = scan_word(b, instr, is_min ? NIR_REDUCTION_UMIN : NIR_REDUCTION_UMAX,
                   low);
   return (nir_pair){low, high};
}

/* Whether the value of `lane` goes into the current lane's result. */
static nir_ref
contributes(nir_builder *b, const nir_instr *instr, nir_ref lane)
{
   nir_ref own = nir_load_subgroup_invocation(b);
   if (instr->op == nir_op_inclusive_scan)
      return nir_uge(b, own, lane);
   if (instr->op == nir_op_exclusive_scan)
      return nir_ult(b, lane, own);

   unsigned cluster = nir_index_cluster(instr);
   return cluster ? nir_with_imm(ult, b, nir_ixor(b, lane, own), cluster)
                  : nir_imm_bool(b, true);
}

nir_pair
nir_pair_visit_lanes(nir_builder *b, const nir_instr *instr,
                     nir_pair_fn *combine, nir_pair x)
{
   nir_op op = nir_reduction_op(nir_index_reduction(instr));
   nir_ref active = nir_ballot(b, nir_imm_bool(b, true));
   nir_pair start = nir_pair_imm(b, nir_identity(op, 64));

   nir_push_loop(b);
   nir_ref lanes = nir_loop_phi(b, active);
   nir_pair total = nir_pair_loop_phi(b, start);

   /* The ballot may be empty, where only helper invocations run. */
   nir_break_if(b, nir_with_imm(ieq, b, lanes, 0));
   nir_ref lane = nir_find_lsb(b, lanes);
   nir_pair value = {.low = nir_read_invocation(b, x.low, lane)};
   value.high = nir_read_invocation(b, x.high, lane);
   nir_pair combined = combine(b, op, total, value);
   nir_ref wanted = contributes(b, instr, lane);

   nir_pair_set_back_edge(b, total,
                          nir_pair_select(b, wanted, combined, total));
   nir_set_back_edge(b, lanes,
                     nir_iand(b, lanes, nir_with_imm(iadd, b, lanes, ~0u)));
   nir_pop_loop(b);
   return nir_pair_exit_phi(b, total);
}

nir_pair
nir_pair_scan(nir_builder *b, const nir_instr *instr, nir_pair x)
{
   enum nir_reduction reduction = nir_index_reduction(instr);
   bool is_min =
      reduction == NIR_REDUCTION_IMIN || reduction == NIR_REDUCTION_UMIN;

   switch (reduction) {
   case NIR_REDUCTION_IADD: return scan_sum(b, instr, x);
   case NIR_REDUCTION_IMIN:
   case NIR_REDUCTION_IMAX:
   case NIR_REDUCTION_UMIN:
   case NIR_REDUCTION_UMAX:
      if (instr->op == nir_op_reduce)
         return reduce_extreme(b, instr, is_min, x);
      /* fallthrough */
   case NIR_REDUCTION_IMUL:
      return nir_pair_visit_lanes(b, instr, nir_pair_binary, x);
   default:
      x.low = scan_word(b, instr, reduction, x.low);
      x.high = scan_word(b, instr, reduction, x.high);
      return x;
   }
}
