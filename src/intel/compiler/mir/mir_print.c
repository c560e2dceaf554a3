/* The machine IR as text, for TARN_DEBUG=mir. */
#include "intel/compiler/mir/mir.h"

static const char *
opcode_name(unsigned opcode)
{
   static const char *const pseudo[] = {
      "do", "halt_target", "undef", "mov_indirect", "spill", "fill",
   };
   return opcode < GEN_OP_COUNT ? gen_opcode_infos[opcode].name
                                : pseudo[opcode - GEN_OP_COUNT];
}

static void
print_operand(mir_reg reg, FILE *out)
{
   static const char *const types[] = {"ud", "d",  "f", "uw", "w",  "hf", "ub",
                                       "b",  "uq", "q", "df", "uv", "v",  "vf"};

   fprintf(out, " %s%s", reg.modifiers & MIR_NEGATE ? "-" : "",
           reg.modifiers & MIR_ABS ? "(abs)" : "");
   switch (reg.file) {
   case MIR_NULL: fputs("null", out); return;
   case MIR_IMM: fprintf(out, "0x%x:%s", reg.nr, types[reg.type]); return;
   case MIR_ARF: fprintf(out, "arf%x+%u", reg.nr, reg.offset); break;
   case MIR_VREG: fprintf(out, "v%u+%u", reg.nr, reg.offset); break;
   default:
      fprintf(out, "r%u+%u", reg.offset / GEN_GRF_BYTES,
              reg.offset % GEN_GRF_BYTES);
   }

   if (reg.width)
      fprintf(out, "<%u;%u,%u>", reg.vstride, reg.width, reg.stride);
   else
      fprintf(out, "<%u>", reg.stride);
   fprintf(out, ":%s", types[reg.type]);
}

static void
print_inst(const mir_inst *inst, FILE *out)
{
   const struct mir_control *ctl = &inst->ctl;

   if (ctl->predicate) {
      fprintf(out, "(%sf%u.%u/%u) ", ctl->inverse ? "~" : "", ctl->flag / 2,
              ctl->flag % 2, ctl->predicate);
   }
   fprintf(out, "%s%s (%u|M%u%s)", opcode_name(inst->opcode),
           ctl->saturate ? ".sat" : "", ctl->exec_size, ctl->channel,
           ctl->no_mask ? " W" : "");
   if (ctl->cmod)
      fprintf(out, " (cmod %u)f%u.%u", ctl->cmod, ctl->flag / 2, ctl->flag % 2);

   print_operand(inst->dst, out);
   mir_foreach_src(inst, i)
      print_operand(inst->src[i], out);

   if (inst->desc)
      fprintf(out, " unit %u desc 0x%08x", inst->sfid, inst->desc);
   fputs(inst->eot ? " EOT\n" : "\n", out);
}

void
mir_print(const mir_shader *s, const char *title, FILE *out)
{
   fprintf(out, "; SIMD%u machine IR after %s\n", s->simd, title);
   mir_foreach_inst(s, inst) {
      fprintf(out, "%5td  ", inst - s->insts.data);
      print_inst(inst, out);
   }
}
