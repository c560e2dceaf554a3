/* Selection emits each value where NIR defines it, and a user that has a
 * cheaper way (a comparison straight into a flag, a source modifier) takes
 * that instead. One backward walk removes what was left unread. It also moves
 * a test against zero onto the instruction that computes the value.
 *
 * A condition flag is read only from its latest write, in the same block.
 */
#include "intel/compiler/mir/mir_passes.h"

/* How far back a test against zero looks for its value. */
#define CMOD_REACH 12

static bool
is_test_against_zero(const mir_inst *inst)
{
   if (inst->dst.file != MIR_NULL || !inst->ctl.cmod || inst->ctl.predicate ||
       inst->ctl.keep || inst->src[0].file != MIR_VREG ||
       inst->src[0].modifiers)
      return false;

   return inst->opcode == GEN_OP_MOV ||
          (inst->opcode == GEN_OP_CMP && inst->src[1].file == MIR_IMM &&
           inst->src[1].nr == 0);
}

/* Integer arithmetic is left out: its flags see the result before it wraps. */
static bool
can_take_cmod(const mir_inst *def, const mir_inst *test)
{
   if (def->ctl.cmod || def->ctl.predicate || def->ctl.saturate ||
       def->ctl.quad_rows || def->ctl.exec_size != test->ctl.exec_size ||
       def->ctl.channel != test->ctl.channel ||
       def->ctl.no_mask != test->ctl.no_mask ||
       def->dst.stride != test->src[0].stride ||
       def->dst.offset != test->src[0].offset)
      return false;

   bool is_float = test->src[0].type == GEN_TYPE_F;
   switch (def->opcode) {
   case GEN_OP_AND:
   case GEN_OP_OR:
   case GEN_OP_XOR:
   case GEN_OP_NOT:
      return !is_float &&
             (test->ctl.cmod == GEN_CMOD_EQ || test->ctl.cmod == GEN_CMOD_NE);
   case GEN_OP_MAD: return is_float && def->ctl.exec_size > 1;
   case GEN_OP_ADD:
   case GEN_OP_MUL:
   case GEN_OP_FRC:
   case GEN_OP_RNDD: return is_float && def->dst.type == GEN_TYPE_F;
   default: return false;
   }
}

static bool
move_test_to_value(mir_shader *s, mir_inst *test)
{
   unsigned flags = mir_flags_written(test);
   uint32_t position = test - s->insts.data;

   for (uint32_t back = 1; back <= MIN2(position, CMOD_REACH); back++) {
      mir_inst *def = test - back;
      if (def->dst.file == MIR_VREG && def->dst.nr == test->src[0].nr) {
         if (!can_take_cmod(def, test))
            return false;
         def->ctl.cmod = test->ctl.cmod;
         def->ctl.flag = test->ctl.flag;
         return true;
      }
      if (mir_is_control_flow(def) ||
          (mir_flags_read(def) | mir_flags_written(def)) & flags)
         return false;
   }
   return false;
}

/* Returns whether anything of the instruction is needed. */
static bool
trim(mir_shader *s, mir_inst *inst, const uint32_t *reads, unsigned live_flags)
{
   if (inst->ctl.keep || inst->dst.file == MIR_ARF)
      return true;
   if (inst->dst.file == MIR_VREG && reads[inst->dst.nr])
      return true;
   if (!(mir_flags_written(inst) & live_flags))
      return mir_is_control_flow(inst);

   /* Gen9's three-source instructions cannot discard their result. */
   if (inst->num_srcs < 3)
      inst->dst = mir_null(inst->dst.type);
   return !is_test_against_zero(inst) || !move_test_to_value(s, inst);
}

static void
count_reads(const mir_inst *inst, uint32_t *reads, int change)
{
   mir_foreach_src(inst, i) {
      if (inst->src[i].file == MIR_VREG)
         reads[inst->src[i].nr] += change;
   }
}

void
mir_opt_dead_code(mir_shader *s)
{
   uint32_t *reads = arena_zalloc(s->arena, uint32_t, s->vregs.count);
   mir_foreach_inst(s, inst)
      count_reads(inst, reads, 1);

   unsigned live_flags = 0;
   for (uint32_t i = s->insts.count; i-- > 0;) {
      mir_inst *inst = &s->insts.data[i];
      if (!trim(s, inst, reads, live_flags)) {
         count_reads(inst, reads, -1);
         inst->opcode = GEN_OP_ILLEGAL;
         continue;
      }

      if (mir_is_control_flow(inst))
         live_flags = 0;
      live_flags &= ~mir_flags_written(inst);
      live_flags |= mir_flags_read(inst);
   }
   mir_sweep(s);
}
