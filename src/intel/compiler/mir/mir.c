/* What all passes over the machine IR share, and its consistency check. */
#include "intel/compiler/mir/mir.h"

/* The channel offset moves the flag bits along with the mask bits. */
static unsigned
flags_of_channels(const mir_inst *inst)
{
   bool both =
      inst->ctl.exec_size > 16 || inst->ctl.predicate >= GEN_PRED_ANY32H;
   return (both ? 3u : 1u) << (inst->ctl.flag + inst->ctl.channel / 16);
}

static unsigned
flags_of_operand(mir_reg reg)
{
   if (!mir_is_arf(reg, GEN_ARF_FLAG))
      return 0;
   return (gen_type_size(reg.type) == 4 ? 3u : 1u)
          << ((reg.nr & 1) * 2 + reg.offset / 2);
}

unsigned
mir_flags_read(const mir_inst *inst)
{
   unsigned flags = inst->ctl.predicate ? flags_of_channels(inst) : 0;
   if (inst->ctl.predicate == GEN_PRED_ALLV)
      flags |= flags << 2;
   return flags | flags_of_operand(inst->src[0]);
}

unsigned
mir_flags_written(const mir_inst *inst)
{
   bool by_cmod = inst->ctl.cmod && inst->opcode != GEN_OP_SEL;
   return (by_cmod ? flags_of_channels(inst) : 0) | flags_of_operand(inst->dst);
}

static bool
stays_inside(const mir_shader *s, mir_reg reg, struct mir_units units)
{
   if (reg.file == MIR_GRF)
      return units.first + units.count <= GEN_GRF_COUNT;
   if (reg.file != MIR_VREG)
      return true;

   const struct mir_vreg *vreg = &s->vregs.data[reg.nr];
   return units.first + units.count <= vreg->first_unit + vreg->num_units;
}

static const char *
operand_problem(const mir_shader *s, const mir_inst *inst)
{
   if (inst->dst.file == MIR_IMM || inst->dst.modifiers)
      return "a destination that cannot be written";
   if (!stays_inside(s, inst->dst, mir_dst_units(s, inst)))
      return "a destination past the end of its register";

   mir_foreach_src(inst, i) {
      if (!stays_inside(s, inst->src[i], mir_src_units(s, inst, i)))
         return "a source past the end of its register";
   }
   return NULL;
}

void
mir_validate(const mir_shader *s, const char *pass)
{
   int depth = 0;

   mir_foreach_inst(s, inst) {
      depth += inst->opcode == GEN_OP_IF || inst->opcode == MIR_OP_DO;
      depth -= inst->opcode == GEN_OP_ENDIF || inst->opcode == GEN_OP_WHILE;

      const char *problem = operand_problem(s, inst);
      if (depth < 0 || (inst->eot && depth))
         problem = "control flow that does not nest";
      if (inst->eot != (inst == inst_end - 1))
         problem = "an end of thread that is not the last instruction";
      if (problem) {
         error_raise(s->arena->exit, ERROR_INTERNAL, ERROR_NO_PLACE,
                     "internal error: after %s, machine instruction %td has %s",
                     pass, inst - s->insts.data, problem);
      }
   }
}

void
mir_sweep(mir_shader *s)
{
   mir_inst *kept = s->insts.data;
   mir_foreach_inst(s, inst) {
      if (inst->opcode == GEN_OP_ILLEGAL)
         continue;
      if (kept != inst)
         *kept = *inst;
      kept++;
   }
   s->insts.count = kept - s->insts.data;
}

mir_shader
mir_restart(mir_shader *s, uint32_t extra)
{
   mir_shader old = *s;
   s->insts = old.spare;
   s->spare = old.insts;
   s->insts.count = 0;
   if (s->insts.capacity < old.insts.count + extra) {
      s->insts.capacity = old.insts.count + extra;
      s->insts.data = arena_alloc(s->arena, mir_inst, s->insts.capacity);
   }
   return old;
}

mir_shader
mir_clone(const mir_shader *s)
{
   mir_shader copy = *s;
   copy.insts.capacity = s->insts.count;
   copy.insts.data =
      arena_copy(s->arena, s->insts.data, s->insts.count * sizeof(mir_inst));
   copy.vregs.capacity = s->vregs.count;
   copy.vregs.data = arena_copy(s->arena, s->vregs.data,
                                s->vregs.count * sizeof(struct mir_vreg));
   return copy;
}
