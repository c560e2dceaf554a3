/* The encoder. It is compiled once for each generation, so that every field
 * becomes a shift and an or. A field that a generation lacks is dropped.
 */
#include "intel/isa/gen_fields.h"

/* 0, 1, 2, 4... become 0, 1, 2, 3... */
GEN_INLINE unsigned
stride_code(unsigned stride)
{
   return last_bit(2 * stride + 1) - 1;
}

/* 1, 2, 4... become 0, 1, 2..., and an unset count means one. */
GEN_INLINE unsigned
count_code(unsigned count)
{
   return last_bit(count | 1) - 1;
}

GEN_INLINE unsigned
swsb_code(struct gen_swsb swsb)
{
   static const uint8_t modes[] = {
      [GEN_TOKEN_SET] = GEN_SWSB_SET,
      [GEN_TOKEN_WAIT_DST] = GEN_SWSB_WAIT_DST,
      [GEN_TOKEN_WAIT_SRC] = GEN_SWSB_WAIT_SRC,
   };

   if (swsb.token_mode == GEN_TOKEN_NONE)
      return swsb.distance;
   if (swsb.distance)
      return GEN_SWSB_BOTH | swsb.distance << 4 | swsb.token;
   return modes[swsb.token_mode] | swsb.token;
}

GEN_INLINE void
encode_controls(struct gen_bits *b, unsigned ver, const struct gen_inst *inst)
{
   const struct gen_opcode_info *info = &gen_opcode_infos[inst->opcode];

   put_opcode(b, ver, ver == 12 ? info->gen12 : info->gen9);
   put_exec_size(b, ver, count_code(inst->exec_size));
   put_channel(b, ver, inst->channel);
   put_predicate(b, ver, inst->predicate);
   put_predicate_inverse(b, ver, inst->predicate_inverse);
   put_flag(b, ver, inst->flag);
   put_no_mask(b, ver, inst->no_mask);
   put_align16(b, ver, inst->align16);
   put_atomic(b, ver, inst->atomic);
   put_thread_switch(b, ver, inst->thread_switch);
   put_no_dd_clear(b, ver, inst->no_dd_clear);
   put_no_dd_check(b, ver, inst->no_dd_check);
   put_breakpoint(b, ver, inst->breakpoint);
   put_swsb(b, ver, swsb_code(inst->swsb));
}

GEN_INLINE void
encode_result_controls(struct gen_bits *b, unsigned ver,
                       const struct gen_inst *inst)
{
   if (inst->opcode == GEN_OP_MATH)
      put_function(b, ver, inst->function);
   else
      put_cmod(b, ver, inst->cmod);
   put_saturate(b, ver, inst->saturate);
   put_acc_write(b, ver, inst->acc_write);
}

GEN_INLINE void
encode_dst(struct gen_bits *b, unsigned ver, const struct gen_operand *dst,
           bool align16)
{
   put_dst_type(b, ver, gen_register_type_codes[ver == 12][dst->type]);
   put_dst_hstride(b, ver, stride_code(dst->hstride));

   if (unlikely(dst->indirect)) {
      put_dst_is_grf(b, ver, ver == 9);
      put_dst_indirect(b, ver, true);
      put_dst_address_word(b, ver, dst->subnr);
      put_dst_address_offset(b, ver, dst->indirect_offset);
      return;
   }

   put_dst_is_grf(b, ver, dst->file == GEN_FILE_GRF);
   put_dst_nr(b, ver, dst->nr);
   if (ver == 9 && unlikely(align16)) {
      put_dst_half(b, ver, dst->subnr);
      put_dst_write_mask(b, ver, dst->swizzle);
   } else {
      put_dst_subnr(b, ver, dst->subnr);
   }
}

GEN_INLINE void
mark_immediate(struct gen_bits *b, unsigned ver, unsigned n, enum gen_type type)
{
   put_src_is_imm(b, ver, n, true);
   put_src_is_grf(b, ver, n, ver == 9);
   put_src_type(b, ver, n, gen_immediate_type_codes[ver == 12][type]);
}

GEN_INLINE void
encode_immediate(struct gen_bits *b, unsigned ver, unsigned n,
                 const struct gen_operand *src)
{
   mark_immediate(b, ver, n, src->type);
   if (gen_type_size(src->type) == 8)
      put_imm64(b, ver, src->imm);
   else if (gen_type_size(src->type) == 2 && src->type < GEN_TYPE_UV)
      put_imm32(b, ver, (src->imm & UINT16_MAX) * 0x10001);
   else
      put_imm32(b, ver, src->imm);
}

GEN_INLINE void
encode_src(struct gen_bits *b, unsigned ver, unsigned n,
           const struct gen_operand *src, bool align16)
{
   if (src->file == GEN_FILE_IMM) {
      encode_immediate(b, ver, n, src);
      return;
   }

   put_src_type(b, ver, n, gen_register_type_codes[ver == 12][src->type]);
   put_src_negate(b, ver, n, src->negate);
   put_src_abs(b, ver, n, src->abs);
   put_src_vstride(b, ver, n,
                   src->vstride == GEN_VSTRIDE_PER_ROW
                      ? GEN_VSTRIDE_CODE_PER_ROW
                      : stride_code(src->vstride));

   if (unlikely(src->indirect)) {
      put_src_is_grf(b, ver, n, ver == 9);
      put_src_indirect(b, ver, n, true);
      put_src_address_word(b, ver, n, src->subnr);
      put_src_address_offset(b, ver, n, src->indirect_offset);
   } else {
      put_src_is_grf(b, ver, n, src->file == GEN_FILE_GRF);
      put_src_nr(b, ver, n, src->nr);
      if (ver == 9 && unlikely(align16)) {
         put_src_half(b, ver, n, src->subnr);
         put_src_swizzle(b, ver, n, src->swizzle);
         return;
      }
      put_src_subnr(b, ver, n, src->subnr);
   }

   put_src_width(b, ver, n, count_code(src->width));
   put_src_hstride(b, ver, n, stride_code(src->hstride));
}

GEN_INLINE void
encode_alu(struct gen_bits *b, unsigned ver, const struct gen_inst *inst)
{
   const struct gen_operand dst = gen_settled_dst(inst);

   encode_result_controls(b, ver, inst);
   encode_dst(b, ver, &dst, inst->align16);
   encode_src(b, ver, 0, &inst->src[0], inst->align16);
   if (gen_opcode_infos[inst->opcode].num_srcs == 2)
      encode_src(b, ver, 1, &inst->src[1], inst->align16);
}

/* A ternary source has no width: the hardware divides the strides. */
GEN_INLINE void
encode_ternary_region(struct gen_bits *b, unsigned ver, unsigned n,
                      const struct gen_operand *src)
{
   unsigned vstride = src->vstride, hstride = src->hstride;
   if (n == 2 || vstride == 2 || vstride > 8) {
      vstride = 8;
      hstride = gen_linear_stride(src);
   }
   put_tern_vstride(b, ver, n, vstride >= 4 ? count_code(vstride) : vstride);
   put_tern_hstride(b, ver, n, stride_code(hstride));
}

GEN_INLINE void
encode_ternary_src(struct gen_bits *b, unsigned ver, unsigned n,
                   const struct gen_operand *src)
{
   put_tern_type(b, ver, n, gen_ternary_type_codes[ver == 12][src->type]);
   if (ver == 12 && src->file == GEN_FILE_IMM) {
      put_tern_is_imm(b, ver, n, true);
      put_tern_imm(b, ver, n, src->imm);
      return;
   }

   put_tern_is_grf(b, ver, n, src->file == GEN_FILE_GRF);
   put_tern_nr(b, ver, n, src->nr);
   put_tern_subnr(b, ver, n, src->subnr);
   put_tern_negate(b, ver, n, src->negate);
   put_tern_abs(b, ver, n, src->abs);
   encode_ternary_region(b, ver, n, src);

   /* A replicated source has no use for its swizzle, and only this compacts. */
   const bool replicate = src->vstride == 0;
   put_tern_replicate(b, ver, n, replicate);
   put_tern_swizzle(b, ver, n, replicate ? GEN_SWIZZLE_XYZW : src->swizzle);
   put_tern_is_half(b, ver, n, src->type == GEN_TYPE_HF);
}

GEN_INLINE void
encode_ternary(struct gen_bits *b, unsigned ver, const struct gen_inst *inst)
{
   const struct gen_operand dst = gen_settled_dst(inst);

   encode_result_controls(b, ver, inst);
   if (ver == 12)
      put_dst_is_grf(b, ver, dst.file == GEN_FILE_GRF);
   put_tern_dst_nr(b, ver, dst.nr);
   put_tern_dst_subnr(b, ver, dst.subnr);
   put_tern_dst_type(b, ver, gen_ternary_type_codes[ver == 12][dst.type]);
   put_tern_dst_write_mask(b, ver, dst.swizzle);
   put_tern_dst_stride_is_two(b, ver, dst.hstride == 2);
   put_tern_is_float(b, ver, gen_type_is_float(dst.type));

   encode_ternary_src(b, ver, 0, &inst->src[0]);
   encode_ternary_src(b, ver, 1, &inst->src[1]);
   encode_ternary_src(b, ver, 2, &inst->src[2]);
}

GEN_INLINE void
encode_split_send(struct gen_bits *b, unsigned ver, const struct gen_inst *inst)
{
   const struct gen_send *send = &inst->send;

   if (ver == 12)
      put_src_is_grf(b, ver, 0, inst->src[0].file == GEN_FILE_GRF);
   put_split_src1_is_grf(b, ver, inst->src[1].file == GEN_FILE_GRF);
   put_split_src1_nr(b, ver, inst->src[1].nr);
   put_split_desc_in_a0(b, ver, send->desc_in_a0);
   put_split_ex_desc_in_a0(b, ver, send->ex_desc_in_a0);
   if (send->ex_desc_in_a0)
      put_split_ex_desc_subnr(b, ver, send->ex_desc_subnr);
   else
      put_split_ex_desc(b, ver, send->ex_desc);
}

/* Gen9's one-payload form has the descriptor as an ordinary second source. */
GEN_INLINE void
encode_unsplit_send(struct gen_bits *b, unsigned ver,
                    const struct gen_inst *inst)
{
   put_dst_hstride(b, ver, stride_code(1));
   put_src_is_grf(b, ver, 0, inst->src[0].file == GEN_FILE_GRF);
   put_src_type(b, ver, 0, gen_register_type_codes[0][inst->src[0].type]);
   put_unsplit_ex_desc(b, ver, inst->send.ex_desc);
   if (inst->send.desc_in_a0)
      put_src_nr(b, ver, 1, GEN_ARF_ADDRESS);
   else
      mark_immediate(b, ver, 1, GEN_TYPE_UD);
}

GEN_INLINE void
encode_send(struct gen_bits *b, unsigned ver, const struct gen_inst *inst)
{
   put_sfid(b, ver, inst->send.sfid);
   put_eot(b, ver, inst->send.eot);
   put_serialize(b, ver, inst->serialize);
   if (!inst->send.desc_in_a0)
      put_desc(b, ver, inst->send.desc);

   put_dst_is_grf(b, ver, inst->dst.file == GEN_FILE_GRF);
   put_dst_nr(b, ver, inst->dst.nr);
   if (ver == 9)
      put_dst_type(b, ver, gen_register_type_codes[0][inst->dst.type]);
   put_src_nr(b, ver, 0, inst->src[0].nr);

   if (gen_is_split_send(ver, inst->opcode))
      encode_split_send(b, ver, inst);
   else
      encode_unsplit_send(b, ver, inst);
}

/* A register that holds an instruction pointer. Gen12 gives it no type. */
GEN_INLINE void
encode_pointer_src(struct gen_bits *b, unsigned ver, unsigned n,
                   const struct gen_operand *src)
{
   put_src_is_grf(b, ver, n, src->file == GEN_FILE_GRF);
   put_src_nr(b, ver, n, src->nr);
   put_src_subnr(b, ver, n, src->subnr);
   if (ver == 9)
      put_src_type(b, ver, n, gen_register_type_codes[0][src->type]);
}

/* The operands that Gen9's manual asks for, although the opcode implies them.
 */
GEN_INLINE void
encode_gen9_branch_operands(struct gen_bits *b, enum gen_opcode opcode)
{
   put_dst_hstride(b, 9, stride_code(1));
   switch (opcode) {
   case GEN_OP_JMPI:
      put_src_nr(b, 9, 0, GEN_ARF_IP);
      put_dst_nr(b, 9, GEN_ARF_IP);
      break;
   case GEN_OP_BRD:
   case GEN_OP_BRC:
      put_dst_nr(b, 9, GEN_ARF_IP);
      put_dst_type(b, 9, gen_register_type_codes[0][GEN_TYPE_D]);
      break;
   case GEN_OP_CALL:
   case GEN_OP_CALLA:
   case GEN_OP_RET:
      put_src_vstride(b, 9, 0, stride_code(2));
      put_src_width(b, 9, 0, count_code(2));
      put_src_hstride(b, 9, 0, stride_code(1));
      break;
   default: break;
   }
}

GEN_INLINE void
encode_jump_offsets(struct gen_bits *b, unsigned ver,
                    const struct gen_inst *inst)
{
   const bool has_uip = gen_has_flag(inst, GEN_OPF_UIP);

   /* Gen9's jmpi alone counts from the next instruction. */
   const bool from_next = ver == 9 && inst->opcode == GEN_OP_JMPI;
   put_jip(b, ver, (uint32_t)inst->jip - (from_next ? GEN_INST_BYTES : 0));
   if (has_uip)
      put_uip(b, ver, inst->uip);

   if (ver == 12) {
      put_src_is_imm(b, ver, 0, true);
      put_src_is_imm(b, ver, 1, has_uip);
   } else if (has_uip || inst->opcode == GEN_OP_BRD) {
      mark_immediate(b, ver, 0, GEN_TYPE_D);
   } else {
      mark_immediate(b, ver, 1, GEN_TYPE_D);
   }
}

GEN_INLINE void
encode_branch(struct gen_bits *b, unsigned ver, const struct gen_inst *inst)
{
   put_branch_control(b, ver, inst->branch_control);
   if (ver == 9)
      encode_gen9_branch_operands(b, inst->opcode);

   if (gen_opcode_infos[inst->opcode].has_dst) {
      put_dst_is_grf(b, ver, inst->dst.file == GEN_FILE_GRF);
      put_dst_nr(b, ver, inst->dst.nr);
      put_dst_subnr(b, ver, inst->dst.subnr);
      if (ver == 9)
         put_dst_type(b, ver, gen_register_type_codes[0][inst->dst.type]);
   }

   if (inst->opcode == GEN_OP_RET)
      encode_pointer_src(b, ver, 0, &inst->src[0]);
   else if (!gen_is_null(&inst->src[0]))
      encode_pointer_src(b, ver, ver == 9, &inst->src[0]);
   else
      encode_jump_offsets(b, ver, inst);
}

/* The notification register is both the source and the destination. */
GEN_INLINE void
encode_wait(struct gen_bits *b, const struct gen_inst *inst)
{
   struct gen_operand counter = inst->src[0];
   counter.nr |= GEN_ARF_NOTIFICATION;
   encode_src(b, 9, 0, &counter, false);
   counter.hstride = 1;
   encode_dst(b, 9, &counter, false);
}

GEN_INLINE void
encode_sync(struct gen_bits *b, const struct gen_inst *inst)
{
   put_function(b, 12, inst->function);
   put_dst_hstride(b, 12, stride_code(1));
   if (inst->src[0].file == GEN_FILE_IMM)
      encode_immediate(b, 12, 0, &inst->src[0]);
}

GEN_INLINE struct gen_bits
encode(unsigned ver, const struct gen_inst *inst)
{
   const struct gen_opcode_info *info = &gen_opcode_infos[inst->opcode];
   struct gen_bits b = {0};

   encode_controls(&b, ver, inst);
   if (info->flags & GEN_OPF_SEND)
      encode_send(&b, ver, inst);
   else if (info->flags & GEN_OPF_BRANCH)
      encode_branch(&b, ver, inst);
   else if (info->num_srcs == 3)
      encode_ternary(&b, ver, inst);
   else if (info->has_dst)
      encode_alu(&b, ver, inst);
   else if (inst->opcode == GEN_OP_SYNC)
      encode_sync(&b, inst);
   else if (inst->opcode == GEN_OP_WAIT)
      encode_wait(&b, inst);
   return b;
}

void
gen_encode(const struct gen_device *device, const struct gen_inst *inst,
           uint8_t bytes[GEN_INST_BYTES])
{
   struct gen_bits b = device->ver == 12 ? encode(12, inst) : encode(9, inst);
   b.word[0] ^= inst->idle_bits[0];
   b.word[1] ^= inst->idle_bits[1];
   memcpy(bytes, &b, sizeof(b));
}
