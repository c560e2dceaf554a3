/* Reductions and scans. Inactive lanes are given the operation's identity, and
 * then an unmasked prefix network (Sklansky's) runs in place: at each step, the
 * upper half of every block takes in the last element of the lower half.
 */
#include "intel/compiler/select/select.h"

struct reduction {
   uint8_t opcode, type, cmod;
   uint32_t identity;
};

static const struct reduction reductions[] = {
   [NIR_REDUCTION_IADD] = {GEN_OP_ADD, GEN_TYPE_D, 0, 0},
   [NIR_REDUCTION_IMUL] = {GEN_OP_MUL, GEN_TYPE_D, 0, 1},
   [NIR_REDUCTION_IMIN] = {GEN_OP_SEL, GEN_TYPE_D, GEN_CMOD_LT, INT32_MAX},
   [NIR_REDUCTION_IMAX] = {GEN_OP_SEL, GEN_TYPE_D, GEN_CMOD_GE, 0x80000000},
   [NIR_REDUCTION_UMIN] = {GEN_OP_SEL, GEN_TYPE_UD, GEN_CMOD_LT, UINT32_MAX},
   [NIR_REDUCTION_UMAX] = {GEN_OP_SEL, GEN_TYPE_UD, GEN_CMOD_GE, 0},
   [NIR_REDUCTION_IAND] = {GEN_OP_AND, GEN_TYPE_UD, 0, UINT32_MAX},
   [NIR_REDUCTION_IOR] = {GEN_OP_OR, GEN_TYPE_UD, 0, 0},
   [NIR_REDUCTION_IXOR] = {GEN_OP_XOR, GEN_TYPE_UD, 0, 0},
   [NIR_REDUCTION_FADD] = {GEN_OP_ADD, GEN_TYPE_F, 0, 0},
   [NIR_REDUCTION_FMUL] = {GEN_OP_MUL, GEN_TYPE_F, 0, 0x3f800000},
   [NIR_REDUCTION_FMIN] = {GEN_OP_SEL, GEN_TYPE_F, GEN_CMOD_LT, 0x7f800000},
   [NIR_REDUCTION_FMAX] = {GEN_OP_SEL, GEN_TYPE_F, GEN_CMOD_GE, 0xff800000},
};

struct scan {
   struct selector *sel;
   const struct reduction *op;
   mir_reg lanes;
};

static mir_reg
from_lane(const struct scan *scan, unsigned lane, unsigned stride)
{
   return mir_strided(mir_offset(scan->lanes, 4 * lane), stride);
}

static void
combine(const struct scan *scan, unsigned count, mir_reg upper, mir_reg lower)
{
   mir_shader *s = scan->sel->s;
   mir_builder b = mir_with_cmod(mir_unmasked(s, count), scan->op->cmod, 0);

   if (scan->op != &reductions[NIR_REDUCTION_IMUL] ||
       s->device->has_32x32_multiply) {
      mir_op2(b, scan->op->opcode, upper, lower, upper);
      return;
   }

   /* A product in words needs packed operands. */
   mir_reg packed = mir_new_temp(b, GEN_TYPE_D);
   mir_mov(b, packed, upper);
   select_multiply(scan->sel, b, packed, lower, packed);
   mir_mov(b, upper, packed);
}

/* With `last_only`, just the last element of each cluster comes out right. */
static void
run_network(const struct scan *scan, unsigned cluster, bool last_only)
{
   unsigned simd = scan->sel->s->simd, width = MIN2(simd, MIR_MAX_WIDTH);

   for (unsigned first = 0; first < simd && cluster > 1; first += width) {
      combine(scan, width / 2, from_lane(scan, first + 1, 2),
              from_lane(scan, first, 2));
      for (unsigned lane = last_only ? 3 : 2; lane < 4 && cluster > 2; lane++)
         combine(scan, width / 4, from_lane(scan, first + lane, 4),
                 from_lane(scan, first + 1, 4));
   }
   for (unsigned half = 4; half < cluster; half *= 2) {
      for (unsigned middle = half; middle < simd; middle += 2 * half)
         combine(scan, half, from_lane(scan, middle, 1),
                 from_lane(scan, middle - 1, 0));
   }
}

/* Shifted, the values start one dword into the lanes and lose their last. */
static void
load_lanes(struct scan *scan, mir_reg value, bool shifted)
{
   mir_shader *s = scan->sel->s;
   mir_reg identity = mir_ud(scan->op->identity);
   unsigned spare = shifted ? 1 : 0;
   mir_reg block = mir_new_block(s, s->simd / 8 + spare);
   mir_reg lanes = mir_offset(block, spare * GEN_GRF_BYTES);

   mir_mov(mir_unmasked(s, s->simd), lanes, identity);
   mir_copy(mir_lanes(s), lanes, value);
   if (shifted) {
      mir_mov(mir_unmasked(s, 1), mir_element(block, 7), identity);
      lanes = mir_new_block(s, s->simd / 8);
      for (unsigned first = 0; first < s->simd; first += 8) {
         mir_mov(mir_unmasked(s, 8), mir_offset(lanes, 4 * first),
                 mir_region(mir_element(block, first + 7), 1, 1, 0));
      }
   }
   scan->lanes = mir_retype(lanes, scan->op->type);
}

static void
spread_cluster_results(const struct scan *scan, mir_builder b, mir_reg dst,
                       unsigned cluster)
{
   unsigned width = MIN2(b.ctl.exec_size, MIR_MAX_WIDTH);

   for (unsigned first = 0; first < b.ctl.exec_size; first += width) {
      mir_reg last = from_lane(scan, first | (cluster - 1), 0);
      if (cluster < width)
         last = mir_region(last, cluster, cluster, 0);
      mir_copy(mir_group(b, width, first), mir_slice(b.shader, dst, first),
               last);
   }
}

void
select_scan(struct selector *sel, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);
   struct scan scan = {sel, &reductions[nir_index_reduction(instr)], {0}};
   bool reduces = instr->op == nir_op_reduce;
   unsigned cluster = sel->s->simd;

   if (reduces && nir_index_cluster(instr))
      cluster = MIN2(cluster, 1u << (last_bit(nir_index_cluster(instr)) - 1));
   load_lanes(&scan, sel->values[instr->src[0]],
              instr->op == nir_op_exclusive_scan);
   run_network(&scan, cluster, reduces);

   mir_builder b = select_builder(sel, ref);
   mir_reg dst = select_dst(sel, ref, GEN_TYPE_UD);
   if (reduces)
      spread_cluster_results(&scan, b, dst, cluster);
   else
      mir_copy(b, dst, scan.lanes);
}
