/* The decoder. It reads the fields that the opcode gives a meaning, encodes the
 * result again and compares: a bit that differs must be one that the hardware
 * ignores. So no reserved bit or code passes, without a list of them.
 */
#include "intel/isa/gen_fields.h"

struct decoder {
   unsigned ver;
   struct gen_bits bits;
   struct gen_bits idle; /* The bits that this instruction may set freely. */
   struct gen_inst *inst;
   const char *fault;
};

#define GET(field, ...) get_##field(&d->bits, d->ver, ##__VA_ARGS__)
#define IGNORE(field, ...) put_##field(&d->idle, d->ver, ##__VA_ARGS__, ~0ull)

static unsigned
at_most(struct decoder *d, unsigned code, unsigned limit, const char *fault)
{
   if (code <= limit)
      return code;
   d->fault = fault;
   return 0;
}

static enum gen_type
decode_type(struct decoder *d, const uint8_t types[2][16], unsigned code)
{
   return at_most(d, types[d->ver == 12][code], GEN_TYPE_COUNT - 1,
                  "reserved operand type");
}

static unsigned
decode_stride(unsigned code)
{
   return 1u << code >> 1;
}

static enum gen_file
register_file(bool is_grf)
{
   return is_grf ? GEN_FILE_GRF : GEN_FILE_ARF;
}

static struct gen_swsb
decode_swsb(struct decoder *d)
{
   const unsigned code = GET(swsb), token = code % GEN_TOKEN_COUNT;

   if (code & GEN_SWSB_BOTH) {
      const enum gen_token_mode mode =
         gen_is_out_of_order(d->inst) ? GEN_TOKEN_SET : GEN_TOKEN_WAIT_DST;
      return (struct gen_swsb){code >> 4 & 7, mode, token};
   }
   switch (code - token) {
   case GEN_SWSB_SET: return (struct gen_swsb){0, GEN_TOKEN_SET, token};
   case GEN_SWSB_WAIT_DST:
      return (struct gen_swsb){0, GEN_TOKEN_WAIT_DST, token};
   case GEN_SWSB_WAIT_SRC:
      return (struct gen_swsb){0, GEN_TOKEN_WAIT_SRC, token};
   default:
      return (struct gen_swsb){
         .distance = at_most(d, code, 7, "reserved scoreboard code")};
   }
}

static void
decode_controls(struct decoder *d)
{
   struct gen_inst *inst = d->inst;

   inst->exec_size = 1 << at_most(d, GET(exec_size), 5, "reserved size");
   inst->channel = GET(channel);
   inst->predicate =
      at_most(d, GET(predicate), GEN_PRED_ALL32H, "reserved predicate");
   inst->predicate_inverse = GET(predicate_inverse);
   inst->flag = GET(flag);
   inst->no_mask = GET(no_mask);
   inst->align16 = GET(align16);
   inst->atomic = GET(atomic);
   inst->thread_switch = GET(thread_switch);
   inst->no_dd_clear = GET(no_dd_clear);
   inst->no_dd_check = GET(no_dd_check);
   inst->breakpoint = GET(breakpoint);
   inst->swsb = decode_swsb(d);
}

/* Takes a set of codes as a mask. */
static unsigned
one_of(struct decoder *d, unsigned code, unsigned codes, const char *fault)
{
   if (!(codes >> code & 1))
      d->fault = fault;
   return code;
}

static void
decode_result_controls(struct decoder *d)
{
   struct gen_inst *inst = d->inst;

   if (inst->opcode == GEN_OP_MATH) {
      inst->function =
         one_of(d, GET(function), GEN_MATH_CODES, "reserved math function");
   } else {
      inst->cmod =
         one_of(d, GET(cmod), GEN_CMOD_CODES, "reserved conditional modifier");
   }
   inst->saturate = GET(saturate);
   inst->acc_write = GET(acc_write);
}

static void
decode_dst(struct decoder *d, struct gen_operand *dst)
{
   dst->type = decode_type(d, gen_register_types, GET(dst_type));
   dst->hstride = decode_stride(GET(dst_hstride));
   if (d->inst->align16) {
      dst->hstride = 1;
      IGNORE(dst_hstride);
   } else if (dst->hstride == 0) {
      d->fault = "reserved destination stride";
   }

   if (GET(dst_indirect)) {
      dst->file = GEN_FILE_GRF;
      dst->indirect = true;
      dst->subnr = GET(dst_address_word);
      dst->indirect_offset = (int16_t)sign_extend(GET(dst_address_offset), 10);
      return;
   }

   dst->file = register_file(GET(dst_is_grf));
   dst->nr = GET(dst_nr);
   dst->subnr = d->inst->align16 ? GET(dst_half) : GET(dst_subnr);
   dst->swizzle = d->inst->align16 ? GET(dst_write_mask) : 0;
}

static void
decode_immediate(struct decoder *d, unsigned n, struct gen_operand *src)
{
   src->file = GEN_FILE_IMM;
   src->type = decode_type(d, gen_immediate_types, GET(src_type, n));

   if (gen_type_size(src->type) == 8) {
      if (gen_opcode_infos[d->inst->opcode].num_srcs > 1)
         d->fault = "a 64-bit immediate beside another source";
      src->imm = GET(imm64);
      return;
   }

   src->imm = GET(imm32);
   if (gen_type_size(src->type) == 2 && src->type < GEN_TYPE_UV) {
      src->imm &= UINT16_MAX;
      IGNORE(idle_imm_repeat);
   }
   if (n == 0)
      IGNORE(idle_src0_register);
}

static void
decode_src(struct decoder *d, unsigned n, struct gen_operand *src)
{
   if (GET(src_is_imm, n)) {
      decode_immediate(d, n, src);
      return;
   }

   src->type = decode_type(d, gen_register_types, GET(src_type, n));
   src->negate = GET(src_negate, n);
   src->abs = GET(src_abs, n);
   src->indirect = GET(src_indirect, n);

   const unsigned vstride = GET(src_vstride, n);
   src->vstride = vstride == GEN_VSTRIDE_CODE_PER_ROW && src->indirect
                     ? GEN_VSTRIDE_PER_ROW
                     : decode_stride(at_most(d, vstride, 6, "reserved stride"));

   if (src->indirect) {
      src->file = GEN_FILE_GRF;
      src->subnr = GET(src_address_word, n);
      src->indirect_offset =
         (int16_t)sign_extend(GET(src_address_offset, n), 10);
      if (d->inst->align16)
         d->fault = "Align16 indirect addressing is not supported";
   } else {
      src->file = register_file(GET(src_is_grf, n));
      src->nr = GET(src_nr, n);
      src->subnr = d->inst->align16 ? GET(src_half, n) : GET(src_subnr, n);
   }

   if (d->inst->align16) {
      src->swizzle = GET(src_swizzle, n);
      src->width = 4;
      src->hstride = 1;
   } else {
      src->width = 1 << at_most(d, GET(src_width, n), 4, "reserved width");
      src->hstride = decode_stride(GET(src_hstride, n));
   }
}

static void
decode_only_src(struct decoder *d)
{
   struct gen_operand *src = &d->inst->src[0];

   decode_src(d, 0, src);
   if (src->file != GEN_FILE_IMM)
      IGNORE(idle_high_dword);
   if (src->file != GEN_FILE_IMM || gen_type_size(src->type) < 8)
      IGNORE(idle_src1);
}

static void
decode_alu(struct decoder *d)
{
   struct gen_inst *inst = d->inst;

   decode_result_controls(d);
   decode_dst(d, &inst->dst);
   if (gen_opcode_infos[inst->opcode].num_srcs == 1) {
      decode_only_src(d);
   } else {
      decode_src(d, 0, &inst->src[0]);
      decode_src(d, 1, &inst->src[1]);
   }
}

static void
decode_gen9_ternary_src(struct decoder *d, unsigned n, struct gen_operand *src)
{
   /* One type serves all three, but floats may mix precisions. */
   src->type = decode_type(d, gen_ternary_types, GET(tern_type, 0));
   if (n > 0 && (src->type == GEN_TYPE_F || src->type == GEN_TYPE_HF))
      src->type = GET(tern_is_half, n) ? GEN_TYPE_HF : GEN_TYPE_F;

   src->file = GEN_FILE_GRF;
   if (GET(tern_replicate, n)) {
      src->width = 1;
      src->swizzle = GEN_SWIZZLE_XYZW;
      IGNORE(tern_swizzle, n);
   } else {
      src->vstride = src->width = 4;
      src->hstride = 1;
      src->swizzle = GET(tern_swizzle, n);
   }
}

static enum gen_type
decode_gen12_ternary_type(struct decoder *d, unsigned code)
{
   return decode_type(d, gen_ternary_types, GET(tern_is_float) << 3 | code);
}

static void
decode_gen12_ternary_src(struct decoder *d, unsigned n, struct gen_operand *src)
{
   static const uint8_t vstrides[] = {0, 1, 4, 8};
   const unsigned hstride = decode_stride(GET(tern_hstride, n));

   src->file = register_file(GET(tern_is_grf, n));
   if (n == 2) {
      src->vstride = hstride;
      src->width = 1;
      return;
   }

   src->vstride = vstrides[GET(tern_vstride, n)];
   src->hstride = hstride;
   if (hstride == 0)
      src->width = 1;
   else if (src->vstride < hstride)
      src->width = MIN2(d->inst->exec_size, 16);
   else
      src->width = src->vstride / hstride;
}

static void
decode_ternary_src(struct decoder *d, unsigned n, struct gen_operand *src)
{
   if (d->ver == 12)
      src->type = decode_gen12_ternary_type(d, GET(tern_type, n));

   if (GET(tern_is_imm, n)) {
      src->file = GEN_FILE_IMM;
      src->imm = GET(tern_imm, n);
      IGNORE(tern_vstride, n);
      return;
   }

   src->nr = GET(tern_nr, n);
   src->subnr = GET(tern_subnr, n);
   src->negate = GET(tern_negate, n);
   src->abs = GET(tern_abs, n);
   if (d->ver == 12)
      decode_gen12_ternary_src(d, n, src);
   else
      decode_gen9_ternary_src(d, n, src);
}

static void
decode_ternary(struct decoder *d)
{
   struct gen_operand *dst = &d->inst->dst;

   decode_result_controls(d);
   dst->file = register_file(d->ver == 9 || GET(dst_is_grf));
   dst->nr = GET(tern_dst_nr);
   dst->subnr = GET(tern_dst_subnr);
   dst->hstride = GET(tern_dst_stride_is_two) ? 2 : 1;
   dst->swizzle = GET(tern_dst_write_mask);
   dst->type = d->ver == 12
                  ? decode_gen12_ternary_type(d, GET(tern_dst_type))
                  : decode_type(d, gen_ternary_types, GET(tern_dst_type));

   for (unsigned n = 0; n < 3; n++)
      decode_ternary_src(d, n, &d->inst->src[n]);
}

static void
decode_split_send(struct decoder *d)
{
   struct gen_inst *inst = d->inst;
   struct gen_send *send = &inst->send;

   inst->src[0].file = register_file(d->ver == 9 || GET(src_is_grf, 0));
   inst->src[1].file = register_file(GET(split_src1_is_grf));
   inst->src[1].nr = GET(split_src1_nr);
   IGNORE(idle_sends_types);

   send->desc_in_a0 = GET(split_desc_in_a0);
   send->ex_desc_in_a0 = GET(split_ex_desc_in_a0);
   if (send->ex_desc_in_a0) {
      send->ex_desc_subnr = GET(split_ex_desc_subnr);
      IGNORE(idle_ex_desc_length);
   } else {
      send->ex_desc = GET(split_ex_desc);
   }
}

static void
decode_unsplit_send(struct decoder *d)
{
   struct gen_inst *inst = d->inst;

   inst->src[0].file = register_file(GET(src_is_grf, 0));
   inst->src[0].type = decode_type(d, gen_register_types, GET(src_type, 0));
   inst->send.desc_in_a0 = !GET(src_is_imm, 1);
   inst->send.ex_desc = GET(unsplit_ex_desc);
   IGNORE(idle_send_regions);
}

static void
decode_send(struct decoder *d)
{
   struct gen_inst *inst = d->inst;

   if (inst->compacted)
      d->fault = "a send has no compacted form";
   inst->send.sfid = GET(sfid);
   inst->send.eot = GET(eot);
   inst->serialize = GET(serialize);
   inst->dst.file = register_file(GET(dst_is_grf));
   inst->dst.nr = GET(dst_nr);
   inst->dst.hstride = 1;
   if (d->ver == 9)
      inst->dst.type = decode_type(d, gen_register_types, GET(dst_type));
   inst->src[0].nr = GET(src_nr, 0);

   if (gen_is_split_send(d->ver, inst->opcode))
      decode_split_send(d);
   else
      decode_unsplit_send(d);
   if (!inst->send.desc_in_a0)
      inst->send.desc = GET(desc);
}

static enum gen_type
decode_pointer_type(struct decoder *d, unsigned code)
{
   return d->ver == 9 ? decode_type(d, gen_register_types, code) : GEN_TYPE_D;
}

static struct gen_operand
decode_pointer_src(struct decoder *d, unsigned n)
{
   if (d->ver == 12 || n == 0)
      IGNORE(idle_high_dword);
   IGNORE(src_vstride, n);
   IGNORE(src_width, n);
   IGNORE(src_hstride, n);
   return (struct gen_operand){
      .file = register_file(GET(src_is_grf, n)),
      .type = decode_pointer_type(d, GET(src_type, n)),
      .nr = GET(src_nr, n),
      .subnr = GET(src_subnr, n),
      .width = 1,
   };
}

static void
decode_branch(struct decoder *d)
{
   struct gen_inst *inst = d->inst;
   const unsigned target = d->ver == 9;

   IGNORE(idle_branch_operands);
   if (gen_has_flag(inst, GEN_OPF_BRANCH_CONTROL))
      inst->branch_control = GET(branch_control);
   else
      IGNORE(branch_control);
   if (gen_has_flag(inst, GEN_OPF_UIP))
      inst->uip = (int32_t)GET(uip);
   else
      IGNORE(idle_branch_uip);

   if (gen_opcode_infos[inst->opcode].has_dst) {
      inst->dst = (struct gen_operand){
         .file = register_file(GET(dst_is_grf)),
         .type = decode_pointer_type(d, GET(dst_type)),
         .nr = GET(dst_nr),
         .subnr = GET(dst_subnr),
         .hstride = 1,
      };
   }

   if (inst->opcode == GEN_OP_RET) {
      inst->src[0] = decode_pointer_src(d, 0);
   } else if (gen_has_register_target(inst->opcode) &&
              !GET(src_is_imm, target)) {
      inst->src[0] = decode_pointer_src(d, target);
      if (gen_is_null(&inst->src[0]))
         d->fault = "a jump through the null register";
   } else {
      const bool from_next = d->ver == 9 && inst->opcode == GEN_OP_JMPI;
      inst->jip = (int32_t)(GET(jip) + (from_next ? GEN_INST_BYTES : 0));
   }
}

static void
decode_sync(struct decoder *d)
{
   d->inst->function =
      one_of(d, GET(function), GEN_SYNC_CODES, "reserved sync function");
   IGNORE(idle_dst);
   IGNORE(idle_src1);
   if (GET(src_is_imm, 0)) {
      decode_immediate(d, 0, &d->inst->src[0]);
   } else {
      IGNORE(src_type, 0);
      IGNORE(src_vstride, 0);
      IGNORE(src_width, 0);
      IGNORE(src_hstride, 0);
   }
}

static void
decode_operands(struct decoder *d)
{
   const struct gen_opcode_info *info = &gen_opcode_infos[d->inst->opcode];

   if (info->flags & GEN_OPF_SEND) {
      decode_send(d);
   } else if (info->flags & GEN_OPF_BRANCH) {
      decode_branch(d);
   } else if (info->num_srcs == 3) {
      decode_ternary(d);
   } else if (info->has_dst) {
      decode_alu(d);
   } else if (d->inst->opcode == GEN_OP_SYNC) {
      decode_sync(d);
   } else if (d->inst->opcode == GEN_OP_WAIT) {
      decode_only_src(d);
      IGNORE(idle_dst);
   } else {
      d->idle.word[1] = UINT64_MAX;
      IGNORE(idle_dst);
      IGNORE(idle_branch_operands);
   }
}

static bool
account_for_all_bits(const struct gen_device *device, struct decoder *d,
                     size_t offset, struct error *error)
{
   struct gen_bits ours;
   gen_encode(device, d->inst, (uint8_t *)&ours);

   for (unsigned i = 0; i < 2; i++) {
      d->inst->idle_bits[i] = ours.word[i] ^ d->bits.word[i];
      const uint64_t stray = d->inst->idle_bits[i] & ~d->idle.word[i];
      if (stray) {
         return error_set(error, ERROR_INVALID, offset,
                          "bit %u of this %s has a reserved value",
                          64 * i + last_bit(stray) - 1,
                          gen_opcode_infos[d->inst->opcode].name);
      }
   }
   return true;
}

static const char *
fetch(const struct gen_device *device, const uint8_t *code, size_t size,
      size_t offset, struct decoder *d)
{
   const char *cut_short = "the code ends inside an instruction";

   if (offset > size || size - offset < GEN_COMPACT_INST_BYTES)
      return cut_short;
   memcpy(&d->bits, code + offset, GEN_COMPACT_INST_BYTES);

   d->inst->compacted = GET(compacted);
   if (d->inst->compacted) {
      return gen_uncompact(device, d->bits.word[0], &d->bits)
                ? NULL
                : "a reserved bit of a compacted instruction is set";
   }

   if (size - offset < GEN_INST_BYTES)
      return cut_short;
   memcpy(&d->bits, code + offset, GEN_INST_BYTES);
   return NULL;
}

bool
gen_decode(const struct gen_device *device, const uint8_t *code, size_t size,
           size_t offset, struct gen_inst *inst, struct error *error)
{
   *inst = (struct gen_inst){0};
   struct decoder d = {.ver = device->ver, .inst = inst};

   const char *fault = fetch(device, code, size, offset, &d);
   if (fault)
      return error_set(error, ERROR_INVALID, offset, "%s", fault);

   const unsigned number = get_opcode(&d.bits, d.ver);
   const enum gen_opcode opcode = gen_opcodes_by_number[d.ver == 12][number];
   if (opcode == GEN_OP_COUNT) {
      return error_set(error, ERROR_INVALID, offset, "%s has no opcode 0x%02x",
                       device->name, number);
   }

   inst->opcode = opcode;
   decode_controls(&d);
   decode_operands(&d);
   if (d.fault) {
      return error_set(error, ERROR_INVALID, offset, "%s: %s",
                       gen_opcode_infos[opcode].name, d.fault);
   }
   return account_for_all_bits(device, &d, offset, error);
}
