#include "intel/compiler/mir/mir_builder.h"

mir_reg
mir_new_block(mir_shader *s, unsigned num_grfs)
{
   *vec_append(s->arena, &s->vregs) = (struct mir_vreg){
      .first_unit = s->num_units,
      .num_units = num_grfs,
      .fixed_grf = MIR_NOT_FIXED,
   };
   s->num_units += num_grfs;
   return (mir_reg){.file = MIR_VREG, .nr = s->vregs.count - 1, .stride = 1};
}

mir_reg
mir_new_scalar(mir_shader *s)
{
   mir_reg reg = mir_new_block(s, 1);
   s->vregs.data[reg.nr].is_scalar = true;
   return mir_strided(reg, 0);
}

mir_reg
mir_new_per_half(mir_shader *s, unsigned num_grfs)
{
   mir_reg reg = mir_new_block(s, num_grfs);
   if (s->simd == 32) {
      s->vregs.data[reg.nr].is_paired = true;
      mir_new_block(s, num_grfs);
   }
   return reg;
}

mir_reg
mir_new_temp(mir_builder b, enum gen_type type)
{
   unsigned grfs = b.ctl.exec_size > 8 ? 2 : 1;
   mir_reg reg = b.ctl.exec_size == 1    ? mir_new_scalar(b.shader)
                 : b.ctl.exec_size == 32 ? mir_new_per_half(b.shader, grfs)
                                         : mir_new_block(b.shader, grfs);
   return mir_retype(reg, type);
}

mir_reg
mir_slice(const mir_shader *s, mir_reg reg, unsigned channel)
{
   if (reg.file != MIR_VREG || (!reg.stride && !reg.width))
      return reg;

   if (channel >= 16 && s->vregs.data[reg.nr].is_paired) {
      reg.nr++;
      channel -= 16;
   }
   unsigned elements = reg.width ? channel / reg.width * reg.vstride +
                                      channel % reg.width * reg.stride
                                 : channel * reg.stride;
   return mir_offset(reg, elements * gen_type_size(reg.type));
}

mir_inst *
mir_append(mir_builder b, unsigned opcode, mir_reg dst, const mir_reg *srcs,
           unsigned num_srcs)
{
   mir_inst *inst = vec_append(b.shader->arena, &b.shader->insts);
   *inst = (mir_inst){
      .ctl = b.ctl,
      .dst = dst,
      .opcode = opcode,
      .num_srcs = num_srcs,
      .origin = b.shader->origin,
   };
   for (unsigned i = 0; i < num_srcs; i++)
      inst->src[i] = srcs[i];
   return inst;
}

void
mir_emit_split(mir_builder b, unsigned max_width, unsigned opcode, mir_reg dst,
               const mir_reg *srcs, unsigned num_srcs)
{
   if (likely(b.ctl.exec_size <= max_width)) {
      mir_append(b, opcode, dst, srcs, num_srcs);
      return;
   }

   for (unsigned first = 0; first < b.ctl.exec_size; first += max_width) {
      mir_inst *inst =
         mir_append(mir_group(b, max_width, b.ctl.channel + first), opcode,
                    mir_slice(b.shader, dst, first), srcs, num_srcs);
      mir_foreach_src(inst, i)
         inst->src[i] = mir_slice(b.shader, srcs[i], first);
   }
}

void
mir_scratch_header(mir_shader *s, mir_reg header, mir_reg r0)
{
   const uint32_t size_bits = 0xf, base_bits = ~0x3ffu;
   mir_builder one = mir_unmasked(s, 1);

   mir_mov(mir_unmasked(s, 8), header, mir_ud(0));
   mir_op2(one, GEN_OP_AND, mir_element(header, 3), mir_element(r0, 3),
           mir_ud(size_bits));
   mir_op2(one, GEN_OP_AND, mir_element(header, 5), mir_element(r0, 5),
           mir_ud(base_bits));
}

/* ce0 would also show the channels that were never dispatched. */
mir_reg
mir_enabled_channels(mir_shader *s, unsigned flag, enum gen_type type)
{
   mir_mov(mir_unmasked(s, 1), mir_flag(flag, type), mir_imm(type, 0));
   mir_mov(mir_with_cmod(mir_lanes(s), GEN_CMOD_NE, flag), mir_null(GEN_TYPE_D),
           mir_imm(GEN_TYPE_D, 1));
   return mir_flag(flag, type);
}
