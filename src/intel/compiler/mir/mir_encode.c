/* Turns finished machine IR into bytes. Everything but a branch is compacted
 * if it can be, so offsets are final as they are reached, and each branch is
 * encoded once its targets have been passed.
 */
#include "intel/compiler/mir/mir_passes.h"
#include "intel/isa/gen_isa.h"

#define UNKNOWN UINT32_MAX

struct branch {
   const mir_inst *inst;
   uint32_t offset;
   uint32_t jip, uip; /* Offsets from the start of the kernel. */
};

typedef VEC(uint32_t) branch_list;

struct block {
   uint32_t opener,
      else_branch; /* A branch; for a loop, opener is its offset. */
   uint32_t first_waiting, first_break;
};

struct encoder {
   const mir_shader *s;
   uint8_t *code;
   uint32_t size;
   VEC(struct branch) branches;
   VEC(struct block) blocks;
   branch_list waiting; /* For the end of their block, which is their JIP. */
   branch_list breaks, halts;
};

/* ---- Operands ---- */

static inline struct gen_operand
place_of(const mir_reg *reg)
{
   struct gen_operand out = {.type = reg->type};

   if (reg->file == MIR_GRF) {
      out.file = GEN_FILE_GRF;
      out.nr = reg->offset / GEN_GRF_BYTES;
      out.subnr = reg->offset % GEN_GRF_BYTES;
   } else if (reg->file == MIR_ARF) {
      out.nr = reg->nr;
      out.subnr = reg->offset;
   }
   return out;
}

static inline struct gen_operand
source_of(const mir_reg *reg, unsigned exec_size)
{
   if (reg->file == MIR_IMM) {
      return (struct gen_operand){
         .file = GEN_FILE_IMM, .type = reg->type, .imm = reg->nr};
   }

   struct gen_operand out = place_of(reg);
   out.negate = reg->modifiers & MIR_NEGATE;
   out.abs = reg->modifiers & MIR_ABS;
   out.width = 1;
   if (reg->width) {
      out.vstride = reg->vstride;
      out.width = reg->width;
      out.hstride = reg->stride;
   } else if (reg->stride && exec_size > 1) {
      /* A row may not straddle a register. */
      unsigned per_grf =
         GEN_GRF_BYTES / (reg->stride * gen_type_size(reg->type));
      out.width = MIN2(MIN2(exec_size, per_grf), 8);
      out.vstride = out.width * reg->stride;
      out.hstride = out.width > 1 ? reg->stride : 0;
   }
   return out;
}

static void
use_align16(struct gen_inst *out, unsigned num_srcs)
{
   out->align16 = true;
   out->dst.swizzle = 0xf;
   /* A scalar is one component of a group of four. */
   if (out->exec_size == 1) {
      out->exec_size = 4;
      out->dst.swizzle = 1 << (out->dst.subnr % 16 / 4);
      out->dst.subnr -= out->dst.subnr % 16;
   }

   for (unsigned i = 0; i < num_srcs; i++) {
      struct gen_operand *src = &out->src[i];
      if (src->hstride) {
         src->vstride = src->width = 4;
         src->swizzle = GEN_SWIZZLE_XYZW;
      }
   }
}

static void
use_indirect_source(struct gen_inst *out)
{
   out->src[0] = (struct gen_operand){
      .file = GEN_FILE_GRF,
      .type = out->src[0].type,
      .indirect = true,
      .vstride = out->exec_size > 1 ? GEN_VSTRIDE_PER_ROW : 0,
      .width = 1,
   };
   out->src[1] = (struct gen_operand){0};
}

static void
describe_send(const struct gen_device *device, const mir_inst *inst,
              struct gen_inst *out)
{
   if (device->ver < 12)
      out->opcode = inst->opcode == GEN_OP_SENDC ? GEN_OP_SENDSC : GEN_OP_SENDS;
   out->serialize = inst->serialize && device->has_fused_eus;
   out->send = (struct gen_send){
      .desc = inst->desc_in_a0 ? 0 : inst->desc,
      .ex_desc = inst->ex_desc_in_a0 ? 0 : inst->ex_desc,
      .sfid = inst->sfid,
      .eot = inst->eot,
      .desc_in_a0 = inst->desc_in_a0,
      .ex_desc_in_a0 = inst->ex_desc_in_a0,
      .ex_desc_subnr = inst->ex_desc_in_a0 ? MIR_EX_DESC_OFFSET : 0,
   };
}

static void
describe(const struct gen_device *device, const mir_inst *inst,
         struct gen_inst *out)
{
   const struct mir_control *ctl = &inst->ctl;
   bool names_flag =
      ctl->predicate || (ctl->cmod && inst->opcode != GEN_OP_SEL);

   *out = (struct gen_inst){
      .opcode = inst->opcode == MIR_OP_HALT_TARGET ? GEN_OP_HALT : inst->opcode,
      .exec_size = ctl->exec_size,
      .channel = ctl->channel,
      .predicate = ctl->predicate,
      .predicate_inverse = ctl->inverse,
      .flag = names_flag ? ctl->flag : 0,
      .cmod = ctl->cmod,
      .function = ctl->function,
      .no_mask = ctl->no_mask,
      .saturate = ctl->saturate,
      .acc_write = ctl->acc_write,
      .thread_switch = mir_is_arf(inst->dst, GEN_ARF_CONTROL) &&
                       !device->has_software_scoreboard,
      .swsb = inst->swsb,
      .dst = place_of(&inst->dst),
   };
   out->dst.hstride = MAX2(inst->dst.stride, 1);
   mir_foreach_src(inst, i)
      out->src[i] = source_of(&inst->src[i], ctl->exec_size);

   if (mir_is_send(inst)) {
      describe_send(device, inst, out);
   } else if (inst->num_srcs == 3 && device->ver < 12) {
      use_align16(out, 3);
   } else if (ctl->quad_rows) {
      use_align16(out, 2);
      out->src[0].swizzle = GEN_SWIZZLE(0, 1, 0, 1);
      out->src[1].swizzle = GEN_SWIZZLE(2, 3, 2, 3);
   } else if (mir_reads_address(inst)) {
      use_indirect_source(out);
   }
}

/* ---- Branches ---- */

static void
resolve(struct encoder *e, branch_list *list, uint32_t first, bool is_uip,
        uint32_t target)
{
   for (uint32_t i = first; i < list->count; i++) {
      struct branch *branch = &e->branches.data[list->data[i]];
      *(is_uip ? &branch->uip : &branch->jip) = target;
   }
   list->count = first;
}

static void
end_stretch(struct encoder *e)
{
   uint32_t first = e->blocks.count ? vec_top(&e->blocks)->first_waiting : 0;
   resolve(e, &e->waiting, first, false, e->size);
}

static void
open_block(struct encoder *e, uint32_t opener)
{
   vec_push(e->s->arena, &e->blocks,
            (struct block){opener, UNKNOWN, e->waiting.count, e->breaks.count});
}

static void
close_if(struct encoder *e)
{
   struct block block = vec_pop(&e->blocks);
   struct branch *opener = &e->branches.data[block.opener];

   opener->jip = opener->uip = e->size;
   if (block.else_branch != UNKNOWN) {
      struct branch *other = &e->branches.data[block.else_branch];
      bool joins_at_nop = e->s->device->errata.else_joins_at_nop;
      opener->jip = other->offset + GEN_INST_BYTES;
      other->jip = e->size - (joins_at_nop ? GEN_INST_BYTES : 0);
      other->uip = e->size;
   }
}

static void
add_branch(struct encoder *e, const mir_inst *inst)
{
   arena *a = e->s->arena;
   uint32_t index = e->branches.count, next = e->size + GEN_INST_BYTES;
   unsigned opcode = inst->opcode;

   vec_push(a, &e->branches, (struct branch){inst, e->size, next, e->size});
   if (opcode != GEN_OP_IF && opcode != GEN_OP_BREAK)
      end_stretch(e);

   switch (opcode) {
   case GEN_OP_IF: open_block(e, index); break;
   case GEN_OP_ELSE: vec_top(&e->blocks)->else_branch = index; break;
   case GEN_OP_ENDIF: close_if(e); break;
   case GEN_OP_BREAK: vec_push(a, &e->breaks, index); break;
   case GEN_OP_WHILE:
      resolve(e, &e->breaks, vec_top(&e->blocks)->first_break, true, e->size);
      e->branches.data[index].jip = vec_pop(&e->blocks).opener;
      break;
   default: vec_push(a, &e->halts, index);
   }

   if (opcode == GEN_OP_ENDIF || opcode == GEN_OP_BREAK ||
       opcode == GEN_OP_HALT)
      vec_push(a, &e->waiting, index);
   /* Every channel must halt to the target, so the target is a halt too. */
   if (opcode == MIR_OP_HALT_TARGET)
      resolve(e, &e->halts, 0, true, next);
   e->size = next;
}

static void
encode_branch(const struct encoder *e, const struct branch *branch)
{
   const struct gen_device *device = e->s->device;
   struct gen_inst out;

   describe(device, branch->inst, &out);
   out.dst = (struct gen_operand){0};
   out.jip = (int32_t)(branch->jip - branch->offset);
   out.uip = (int32_t)(branch->uip - branch->offset);
   out.branch_control =
      out.opcode == GEN_OP_ELSE && device->errata.else_joins_at_nop;
   gen_encode(device, &out, e->code + branch->offset);
}

static void
encode_inst(struct encoder *e, const mir_inst *inst, bool compact)
{
   const struct gen_device *device = e->s->device;
   uint8_t *bytes = e->code + e->size;
   struct gen_inst out;

   describe(device, inst, &out);
   gen_encode(device, &out, bytes);
   compact &= inst->opcode != GEN_OP_NOP && !mir_is_send(inst);
   e->size += compact && gen_compact(device, bytes, bytes)
                 ? GEN_COMPACT_INST_BYTES
                 : GEN_INST_BYTES;
}

void
mir_encode(const mir_shader *s, bool compact, uint32_t *offsets, arena *a,
           struct gen_kernel *kernel)
{
   struct encoder e = {
      .s = s,
      .code = arena_alloc(s->arena, uint8_t, s->insts.count * GEN_INST_BYTES),
   };

   mir_foreach_inst(s, inst) {
      if (offsets)
         *offsets++ = e.size;

      if (inst->opcode == MIR_OP_DO)
         open_block(&e, e.size);
      else if (mir_is_control_flow(inst))
         add_branch(&e, inst);
      else
         encode_inst(&e, inst, compact);
   }
   vec_foreach(&e.branches, branch)
      encode_branch(&e, branch);

   kernel->code = arena_copy(a, e.code, e.size);
   kernel->code_size = e.size;
}
