/* Expands the pseudo-instructions, now that registers are known, and adds what
 * the errata of the device ask for.
 */
#include "intel/compiler/gen_messages.h"
#include "intel/compiler/mir/mir_passes.h"

/* A dword of the scratch header that block messages ignore. */
#define SAVED_FLAG_DWORD 7

struct finalizer {
   mir_shader *s;
   VEC(bool) has_else; /* For each open if or loop. */
   bool after_halt;
   bool channels_in_flag; /* The spare flag holds the execution mask. */
   bool used_accumulator;
   unsigned unread_flags;
};

static void
put(struct finalizer *f, const mir_inst *inst)
{
   *vec_append(f->s->arena, &f->s->insts) = *inst;
}

/* A fused thread runs the unmasked instructions of a block that only its
 * partner entered, and their operands may then be garbage. Messages, indirect
 * moves and the wait at a barrier must not run then.
 */
static void
put_unless_no_channels(struct finalizer *f, mir_inst *inst)
{
   mir_shader *s = f->s;
   mir_builder one = mir_unmasked(s, 1);
   bool borrows_f0 = s->simd == 32 && s->uses_live_mask;
   unsigned nr = s->simd < 32 ? 3 : borrows_f0 ? 0 : 2;
   enum gen_type type = s->simd < 32 ? GEN_TYPE_UW : GEN_TYPE_UD;
   mir_reg saved =
      mir_element(mir_grf(MIR_SCRATCH_HEADER_GRF), SAVED_FLAG_DWORD);

   if (borrows_f0)
      mir_mov(one, saved, mir_flag(nr, type));
   if (borrows_f0 || !f->channels_in_flag)
      mir_enabled_channels(s, nr, type);
   f->channels_in_flag = true;

   inst->ctl.flag = nr;
   inst->ctl.predicate = s->simd == 8    ? GEN_PRED_ANY8H
                         : s->simd == 16 ? GEN_PRED_ANY16H
                                         : GEN_PRED_ANY32H;
   put(f, inst);
   if (borrows_f0)
      mir_mov(one, mir_flag(nr, type), saved);
}

static void
put_guarded(struct finalizer *f, mir_inst *inst)
{
   if (f->s->device->errata.predicate_nomask_sends && inst->ctl.no_mask &&
       (f->has_else.count || f->after_halt))
      put_unless_no_channels(f, inst);
   else
      put(f, inst);
}

static void
expand_transfer(struct finalizer *f, const mir_inst *inst)
{
   mir_reg header = mir_grf(MIR_SCRATCH_HEADER_GRF);
   bool is_fill = inst->opcode == MIR_OP_FILL;
   unsigned grfs = is_fill ? inst->reply_size : inst->size;

   mir_mov(mir_unmasked(f->s, 1), mir_element(header, 2),
           mir_ud(inst->desc / 16));

   mir_inst send = *inst;
   send.opcode = GEN_OP_SEND;
   send.sfid = GEN_SFID_DATA_PORT_0;
   send.is_scratch_traffic = true;
   send.num_srcs = 2;
   send.src[1] = is_fill ? mir_null(GEN_TYPE_UD) : inst->src[0];
   send.extra_size = is_fill ? 0 : grfs;
   send.src[0] = header;
   send.size = 1;
   send.desc =
      gen_desc_lengths(1, send.reply_size) | GEN_DESC_HEADER |
      GEN_BTI_STATELESS |
      gen_data_port_desc(is_fill ? GEN_DP0_BLOCK_READ : GEN_DP0_BLOCK_WRITE,
                         gen_block_size_control(8 * grfs));
   send.ex_desc = gen_ex_desc_length(send.extra_size);
   put_guarded(f, &send);
}

/* The move keeps its whole source range, for the scoreboard; a0 in src[1] says
 * that it is indirect.
 */
static void
expand_indirect_move(struct finalizer *f, const mir_inst *inst)
{
   mir_builder b = {f->s, inst->ctl};
   mir_reg base = mir_imm(GEN_TYPE_UW, inst->src[0].offset);
   mir_reg a0 = mir_strided(mir_arf(GEN_ARF_ADDRESS, 0, GEN_TYPE_UW), 1);

   /* Disabled channels' addresses are decoded too, so they must be valid. */
   if (inst->ctl.exec_size > 1)
      mir_mov(mir_unmasked(f->s, inst->ctl.exec_size), a0, base);
   mir_op2(b, GEN_OP_ADD, a0, mir_piece(inst->src[1], GEN_TYPE_UW, 0), base);

   mir_inst move = *inst;
   move.opcode = GEN_OP_MOV;
   move.src[1] = a0;
   put_guarded(f, &move);
}

static void
before_end_of_thread(struct finalizer *f)
{
   mir_shader *s = f->s;

   if (s->device->errata.clear_accumulator_before_eot && f->used_accumulator) {
      mir_mov(mir_unmasked(s, 16),
              mir_strided(mir_arf(GEN_ARF_ACCUMULATOR, 0, GEN_TYPE_F), 1),
              mir_imm(GEN_TYPE_F, 0));
   }
   for (unsigned nr = 0; nr < 4; nr += 2) {
      if (f->unread_flags >> nr & 3) {
         mir_mov(mir_unmasked(s, 1), mir_null(GEN_TYPE_UD),
                 mir_flag(nr, GEN_TYPE_UD));
      }
   }
}

static bool
follows_pow_too_closely(const mir_shader *s, const mir_inst *inst)
{
   if (!s->device->errata.pow_before_two_register_write || !s->insts.count)
      return false;

   const mir_inst *last = vec_top(&s->insts);
   last -= last->opcode == MIR_OP_DO && s->insts.count > 1;
   return last->opcode == GEN_OP_MATH && last->ctl.function == GEN_MATH_POW &&
          (inst->ctl.exec_size > 8 || mir_dst_units(s, inst).count > 1);
}

static void
track_control_flow(struct finalizer *f, const mir_inst *inst)
{
   f->channels_in_flag = false;
   switch (inst->opcode) {
   case GEN_OP_IF:
   case MIR_OP_DO: vec_push(f->s->arena, &f->has_else, false); break;
   case GEN_OP_ELSE: *vec_top(&f->has_else) = true; break;
   case GEN_OP_WHILE:
      f->has_else.count--;
      /* It cannot jump to itself, so an endless loop needs a body. */
      if (vec_top(&f->s->insts)->opcode == MIR_OP_DO)
         mir_op0(mir_unmasked(f->s, 1), GEN_OP_NOP);
      break;
   case GEN_OP_ENDIF:
      if (vec_pop(&f->has_else) && f->s->device->errata.else_joins_at_nop)
         mir_op0(mir_unmasked(f->s, 1), GEN_OP_NOP);
      break;
   case GEN_OP_HALT: f->after_halt = true; break;
   case MIR_OP_HALT_TARGET: f->after_halt = false; break;
   default: break;
   }
}

static void
finalize_inst(struct finalizer *f, mir_inst *inst)
{
   if (inst->opcode == MIR_OP_UNDEF)
      return;
   if (mir_is_control_flow(inst))
      track_control_flow(f, inst);
   else if (follows_pow_too_closely(f->s, inst))
      mir_op0(mir_unmasked(f->s, 1), GEN_OP_NOP);

   f->used_accumulator |=
      inst->ctl.acc_write || mir_is_arf(inst->dst, GEN_ARF_ACCUMULATOR);
   if (f->s->device->errata.read_flags_before_eot) {
      f->unread_flags &= ~mir_flags_read(inst);
      f->unread_flags |= mir_flags_written(inst);
   }
   if (inst->eot)
      before_end_of_thread(f);

   if (inst->opcode == MIR_OP_SPILL || inst->opcode == MIR_OP_FILL)
      expand_transfer(f, inst);
   else if (inst->opcode == MIR_OP_MOV_INDIRECT)
      expand_indirect_move(f, inst);
   else if (mir_is_send(inst) || inst->opcode == GEN_OP_SYNC)
      put_guarded(f, inst);
   else
      put(f, inst);
}

static bool
starts_with_a_channel(const mir_shader *s)
{
   const mir_inst *first = s->insts.data;
   while (first->opcode == MIR_OP_UNDEF || first->opcode == MIR_OP_DO)
      first++;
   return first->ctl.no_mask || first->ctl.exec_size == s->simd;
}

/* No scoreboard covers cr0. Gen9 switches threads instead; see the encoder. */
static void
set_control_bits(mir_shader *s)
{
   mir_builder one = mir_unmasked(s, 1);
   mir_reg cr0 = mir_arf(GEN_ARF_CONTROL, 0, GEN_TYPE_UD);

   mir_op2(one, GEN_OP_OR, cr0, cr0, mir_ud(s->control_bits));
   if (s->device->has_software_scoreboard) {
      vec_top(&s->insts)->swsb.distance = 1;
      mir_op0(one, GEN_OP_SYNC)->swsb.distance = 1;
   }
}

void
mir_finalize(mir_shader *s)
{
   struct finalizer f = {.s = s};
   mir_shader old =
      mir_restart(s, s->insts.count / (s->has_spills ? 1 : 8) + 8);

   s->origin = 0;
   if (s->control_bits)
      set_control_bits(s);
   if (s->has_spills) {
      mir_scratch_header(s, mir_grf(MIR_SCRATCH_HEADER_GRF), mir_grf(0));
   } else if (s->device->errata.first_instruction_needs_channel &&
              !starts_with_a_channel(&old)) {
      mir_mov(mir_unmasked(s, 8), mir_null(GEN_TYPE_UD), mir_ud(0));
   }

   mir_foreach_inst(&old, inst) {
      s->origin = inst->origin;
      finalize_inst(&f, inst);
   }
}
