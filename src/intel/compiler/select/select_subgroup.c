/* Operations across the lanes of a subgroup, which is one thread, and of a
 * quad. They read other lanes through regions, whether those lanes are enabled
 * or not.
 */
#include "intel/compiler/select/select.h"

#define QUAD 4

mir_reg
select_lane_numbers(struct selector *sel)
{
   mir_shader *s = sel->s;
   mir_reg words =
      mir_retype(mir_new_block(s, DIV_ROUND_UP(s->simd, 16)), GEN_TYPE_UW);
   mir_reg lanes = mir_new_temp(mir_lanes(s), GEN_TYPE_UD);

   mir_mov(mir_unmasked(s, 8), words, mir_imm(GEN_TYPE_V, 0x76543210));
   for (unsigned done = 8; done < s->simd; done *= 2) {
      mir_op2(mir_unmasked(s, done), GEN_OP_ADD, mir_offset(words, 2 * done),
              words, mir_imm(GEN_TYPE_UW, done));
   }
   mir_mov(mir_lanes(s), lanes, words);
   return lanes;
}

/* Clears f0, which a masked test then fills for the active lanes alone. */
static mir_reg
ballot(struct selector *sel, nir_ref condition, bool negated)
{
   mir_reg flag = mir_flag(0, sel->s->simd == 32 ? GEN_TYPE_UD : GEN_TYPE_UW);

   select_forget_flags(sel);
   mir_mov(mir_unmasked(sel->s, 1), flag, mir_imm(flag.type, 0));
   select_test(sel, mir_lanes(sel->s), condition, negated);
   return flag;
}

/* All ones if no lane is active, as can happen to a fused thread. */
mir_reg
select_first_lane(struct selector *sel)
{
   mir_reg lane = mir_new_scalar(sel->s);

   select_forget_flags(sel);
   mir_op1(mir_unmasked(sel->s, 1), GEN_OP_FBL, lane,
           mir_enabled_channels(sel->s, 0, GEN_TYPE_UD));
   return lane;
}

/* The lanes' dwords in consecutive registers, which SIMD32's are not. */
static mir_reg
side_by_side(struct selector *sel, mir_reg value)
{
   if (sel->s->simd < 32)
      return value;

   mir_reg block = mir_new_block(sel->s, 4);
   mir_copy(mir_lanes(sel->s), block, value);
   return block;
}

/* Any lane number is brought into range, so that nothing else is ever read. */
static mir_reg
read_lanes(struct selector *sel, mir_builder b, mir_reg value, mir_reg lane)
{
   mir_shader *s = sel->s;
   if (value.file == MIR_IMM || !value.stride)
      return value;

   mir_reg dst = mir_new_temp(b, GEN_TYPE_UD);
   if (lane.file == MIR_IMM) {
      mir_mov(b, dst, mir_strided(mir_slice(s, value, lane.nr % s->simd), 0));
      return dst;
   }

   mir_reg all = side_by_side(sel, value);
   mir_reg bytes = mir_compute(
      b, GEN_OP_SHL, mir_compute(b, GEN_OP_AND, lane, mir_ud(s->simd - 1)),
      mir_ud(2));
   unsigned width = MIN2(b.ctl.exec_size, MIR_MAX_WIDTH);
   for (unsigned first = 0; first < b.ctl.exec_size; first += width) {
      mir_reg srcs[] = {all, mir_slice(s, bytes, first)};
      mir_append(mir_group(b, width, first), MIR_OP_MOV_INDIRECT,
                 mir_slice(s, dst, first), srcs, 2)
         ->size = s->simd / 8;
   }
   return dst;
}

mir_reg
select_read_lane(struct selector *sel, mir_reg value, mir_reg lane)
{
   return read_lanes(sel, mir_unmasked(sel->s, 1), value, lane);
}

/* The result must not be the source's own register: a web may change. */
static void
select_shuffle(struct selector *sel, nir_ref ref, mir_reg lane)
{
   mir_builder b = select_builder(sel, ref);
   mir_reg value =
      select_src(sel, nir_instr_at(sel->nir, ref)->src[0], GEN_TYPE_UD);

   if (value.file == MIR_IMM || !value.stride) {
      mir_mov(b, select_dst(sel, ref, GEN_TYPE_UD), value);
      return;
   }

   if (lane.file == MIR_NULL)
      lane = select_first_lane(sel);
   else if (b.ctl.no_mask && lane.file == MIR_VREG && lane.stride)
      lane = select_read_lane(sel, lane, select_first_lane(sel));
   sel->values[ref] = read_lanes(sel, b, value, lane);
}

static void
select_quad_swap(struct selector *sel, nir_ref ref, mir_reg value,
                 unsigned mask)
{
   mir_shader *s = sel->s;
   mir_reg dst = select_dst(sel, ref, GEN_TYPE_UD);
   unsigned step = mask == 1 ? 2 : QUAD, width = MIN2(s->simd, MIR_MAX_WIDTH);

   for (unsigned first = 0; first < s->simd; first += width) {
      for (unsigned lane = 0; lane < step; lane++) {
         mir_mov(mir_unmasked(s, width / step),
                 mir_strided(mir_slice(s, dst, first + lane), step),
                 mir_strided(mir_slice(s, value, first + (lane ^ mask)), step));
      }
   }
}

/* A quad is top left, top right, bottom left, bottom right. */
static void
select_derivative(struct selector *sel, nir_ref ref, mir_reg value)
{
   mir_builder b = mir_lanes(sel->s);
   mir_reg dst = select_dst(sel, ref, GEN_TYPE_F);
   nir_op op = nir_op_at(sel->nir, ref);

   if (op == nir_op_ddy_fine && sel->s->device->ver < 12) {
      b.ctl.quad_rows = true;
      mir_op2(b, GEN_OP_ADD, dst, mir_negate(value), value);
   } else if (op == nir_op_ddy_fine) {
      for (unsigned first = 0; first < sel->s->simd; first += QUAD) {
         mir_reg top = mir_region(mir_slice(sel->s, value, first), 0, 2, 1);
         mir_op2(mir_group(b, QUAD, first), GEN_OP_ADD,
                 mir_slice(sel->s, dst, first), mir_negate(top),
                 mir_offset(top, 8));
      }
   } else {
      unsigned span = op == nir_op_ddx_fine ? 2 : QUAD;
      mir_reg origin = mir_region(value, span, span, 0);
      mir_op2(b, GEN_OP_ADD, dst, mir_negate(origin),
              mir_offset(origin, op == nir_op_ddy_coarse ? 8 : 4));
   }
}

static void
select_in_quad(struct selector *sel, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);
   mir_reg value = select_src(sel, instr->src[0], GEN_TYPE_UD);
   bool moves =
      instr->op == nir_op_quad_broadcast || instr->op == nir_op_quad_swap;

   if (value.file == MIR_IMM || !value.stride) {
      mir_mov(mir_lanes(sel->s), select_dst(sel, ref, GEN_TYPE_UD),
              moves ? value : mir_ud(0));
   } else if (!moves) {
      select_derivative(sel, ref, mir_retype(value, GEN_TYPE_F));
   } else if (instr->op == nir_op_quad_swap) {
      select_quad_swap(sel, ref, value, nir_index_component(instr) % QUAD);
   } else {
      mir_reg chosen =
         mir_offset(value, 4 * (nir_index_component(instr) % QUAD));
      mir_mov(mir_lanes(sel->s), select_dst(sel, ref, GEN_TYPE_UD),
              mir_region(chosen, QUAD, QUAD, 0));
   }
}

static void
select_vote(struct selector *sel, nir_ref ref, bool all)
{
   mir_reg lanes = ballot(sel, nir_instr_at(sel->nir, ref)->src[0], all);
   mir_builder one = mir_unmasked(sel->s, 1);
   mir_reg count = mir_new_scalar(sel->s);

   mir_mov(one, count, lanes);
   mir_op2(mir_with_cmod(one, all ? GEN_CMOD_EQ : GEN_CMOD_NE, 0), GEN_OP_CMP,
           select_dst(sel, ref, GEN_TYPE_UD), count, mir_ud(0));
}

bool
select_subgroup(struct selector *sel, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);
   mir_reg lanes, first;

   switch (instr->op) {
   case nir_op_load_subgroup_invocation:
      sel->values[ref] = select_lane_numbers(sel);
      break;
   case nir_op_ballot:
      lanes = ballot(sel, instr->src[0], false);
      mir_mov(mir_unmasked(sel->s, 1), select_dst(sel, ref, GEN_TYPE_UD),
              lanes);
      break;
   case nir_op_vote_any: select_vote(sel, ref, false); break;
   case nir_op_vote_all: select_vote(sel, ref, true); break;
   case nir_op_elect:
      lanes = select_lane_numbers(sel);
      first = select_first_lane(sel);
      mir_op2(mir_with_cmod(mir_lanes(sel->s), GEN_CMOD_EQ, 0), GEN_OP_CMP,
              select_dst(sel, ref, GEN_TYPE_UD), lanes, first);
      sel->flags[0].condition = ref;
      break;
   case nir_op_read_first_invocation:
      select_shuffle(sel, ref, mir_null(GEN_TYPE_UD));
      break;
   case nir_op_read_invocation:
   case nir_op_shuffle:
      select_shuffle(sel, ref, select_src(sel, instr->src[1], GEN_TYPE_UD));
      break;
   case nir_op_reduce:
   case nir_op_inclusive_scan:
   case nir_op_exclusive_scan: select_scan(sel, ref); break;
   case nir_op_quad_broadcast:
   case nir_op_quad_swap:
   case nir_op_ddx_coarse:
   case nir_op_ddx_fine:
   case nir_op_ddy_coarse:
   case nir_op_ddy_fine: select_in_quad(sel, ref); break;
   default: return false;
   }
   return true;
}
