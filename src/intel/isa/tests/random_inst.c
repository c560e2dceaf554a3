/* Draws fields at random until the validator accepts the whole. The odds favour
 * common values, or few draws would pass and fewer would compact.
 */
#include "intel/isa/tests/random_inst.h"

#include <stdlib.h>

#include "intel/isa/gen_bits.h"

unsigned
random_below(struct random *random, unsigned limit)
{
   return nrand48(random->state) % limit;
}

static bool
one_in(struct random *random, unsigned odds)
{
   return random_below(random, odds) == 0;
}

/* Usually zero. */
static unsigned
seldom_below(struct random *random, unsigned limit)
{
   return one_in(random, 6) ? random_below(random, limit) : 0;
}

static uint64_t
random_bits(struct random *random, unsigned count)
{
   uint64_t bits = 0;
   for (unsigned i = 0; i < 4; i++)
      bits = bits << 16 | random_below(random, 1 << 16);

   switch (random_below(random, 4)) {
   case 0: bits = sign_extend(bits, 1 + random_below(random, 14)); break;
   case 1: bits <<= count - 1 - random_below(random, 13); break;
   default: break;
   }
   return bits & bit_mask(count);
}

static struct gen_operand
random_register(struct random *random, enum gen_type usual_type)
{
   static const uint8_t arfs[] = {
      GEN_ARF_ADDRESS, GEN_ARF_ACCUMULATOR,       GEN_ARF_ACCUMULATOR + 1,
      GEN_ARF_FLAG,    GEN_ARF_FLAG + 1,          GEN_ARF_CHANNEL_ENABLE,
      GEN_ARF_STATE,   GEN_ARF_CONTROL,           GEN_ARF_NOTIFICATION,
      GEN_ARF_IP,      GEN_ARF_THREAD_DEPENDENCY, GEN_ARF_TIMESTAMP,
   };
   struct gen_operand reg = {.file = GEN_FILE_GRF};

   reg.type =
      one_in(random, 5) ? random_below(random, GEN_TYPE_UV) : usual_type;
   if (one_in(random, 16)) {
      reg.indirect = true;
      reg.subnr = random_below(random, 16);
      reg.indirect_offset =
         (int16_t)sign_extend(seldom_below(random, 1024), 10);
      return reg;
   }

   reg.nr = random_below(random, GEN_GRF_COUNT);
   reg.subnr = seldom_below(random, GEN_GRF_BYTES) & -gen_type_size(reg.type);
   if (one_in(random, 12)) {
      reg.file = GEN_FILE_ARF;
      reg.nr = arfs[random_below(random, ARRAY_SIZE(arfs))];
   }
   return reg;
}

static void
set_region(struct gen_operand *src, unsigned vstride, unsigned width,
           unsigned hstride)
{
   src->vstride = vstride;
   src->width = width;
   src->hstride = hstride;
}

static void
draw_region(struct random *random, const struct gen_inst *inst,
            struct gen_operand *src)
{
   const unsigned width = MIN2(inst->exec_size, 8);

   if (inst->align16 && !(gen_num_srcs(inst) == 3 && one_in(random, 3))) {
      set_region(src, one_in(random, 8) ? 2 * random_below(random, 2) : 4, 4,
                 1);
      src->swizzle = GEN_SWIZZLE_XYZW ^ seldom_below(random, 256);
   } else if (inst->align16 || width == 1 || one_in(random, 4)) {
      set_region(src, 0, 1, 0);
   } else if (src->indirect && one_in(random, 2)) {
      set_region(src, GEN_VSTRIDE_PER_ROW, 1, 0);
   } else if (one_in(random, 4)) {
      src->vstride = 1 << random_below(random, 7) >> 1;
      src->width = 1 << random_below(random, 5);
      src->hstride = 1 << random_below(random, 4) >> 1;
   } else {
      set_region(src, width, width, 1);
   }
}

static struct gen_operand
random_src(struct random *random, const struct gen_inst *inst,
           enum gen_type usual_type)
{
   if (one_in(random, 4)) {
      const enum gen_type type =
         one_in(random, 3) ? random_below(random, GEN_TYPE_COUNT) : usual_type;
      const unsigned bits =
         type >= GEN_TYPE_UV ? 32 : MAX2(8 * gen_type_size(type), 16);
      return (struct gen_operand){
         .file = GEN_FILE_IMM, .type = type, .imm = random_bits(random, bits)};
   }

   struct gen_operand src = random_register(random, usual_type);
   src.negate = one_in(random, 8);
   src.abs = one_in(random, 8);
   draw_region(random, inst, &src);
   return src;
}

static void
name_macro_accumulator(const struct gen_device *device, struct random *random,
                       struct gen_operand *reg)
{
   *reg = (struct gen_operand){
      .file = GEN_FILE_GRF, .type = reg->type, .nr = reg->nr % 64};
   if (device->ver == 12)
      set_region(reg, 1, 1, 0);
   else
      set_region(reg, reg->type == GEN_TYPE_DF ? 2 : 4, 4, 1);
   *(device->ver == 12 ? &reg->subnr : &reg->swizzle) =
      random_below(random, GEN_MACRO_ACCUMULATORS + 1);
}

static void
draw_alu(const struct gen_device *device, struct random *random,
         struct gen_inst *inst)
{
   const enum gen_type type =
      random_below(random, one_in(random, 2) ? GEN_TYPE_UV : GEN_TYPE_UW);

   if (inst->opcode == GEN_OP_MATH)
      inst->function = random_below(random, 16);
   inst->cmod = one_in(random, 3) ? random_below(random, 10) : 0;
   inst->saturate = one_in(random, 10);
   inst->acc_write = one_in(random, 16);
   inst->align16 =
      device->ver == 9 && (gen_num_srcs(inst) == 3 || one_in(random, 10));

   inst->dst = random_register(random, type);
   inst->dst.hstride = 1 << seldom_below(random, 3);
   inst->dst.swizzle =
      inst->align16 ? GEN_WRITE_MASK_XYZW ^ seldom_below(random, 16) : 0;
   if (one_in(random, 12))
      inst->dst = (struct gen_operand){0};
   for (unsigned n = 0; n < gen_num_srcs(inst); n++)
      inst->src[n] = random_src(random, inst, type);

   if (gen_is_math_macro(inst)) {
      name_macro_accumulator(device, random, &inst->dst);
      for (unsigned n = 0; n < gen_num_srcs(inst); n++)
         name_macro_accumulator(device, random, &inst->src[n]);
   }
}

static struct gen_operand
random_payload(struct random *random)
{
   if (one_in(random, 4))
      return (struct gen_operand){0};
   return (struct gen_operand){.file = GEN_FILE_GRF,
                               .nr = random_below(random, GEN_GRF_COUNT)};
}

static void
draw_send(struct random *random, struct gen_inst *inst)
{
   struct gen_send *send = &inst->send;

   inst->dst = random_payload(random);
   inst->src[0] = random_payload(random);
   inst->src[1] = random_payload(random);
   inst->serialize = one_in(random, 4);
   send->sfid = random_below(random, 16);
   send->eot = one_in(random, 3);

   send->desc_in_a0 = one_in(random, 4);
   if (!send->desc_in_a0)
      send->desc = random_bits(random, 32);
   send->ex_desc_in_a0 = one_in(random, 4);
   if (send->ex_desc_in_a0)
      send->ex_desc_subnr = 4 * random_below(random, 8);
   else
      send->ex_desc = random_bits(random, 32) &
                      (one_in(random, 2) ? 0xffff03c0 : 0xffffffc0);
}

static void
draw_branch(struct random *random, struct gen_inst *inst)
{
   struct gen_operand pointer = {
      .file = GEN_FILE_GRF, .type = GEN_TYPE_D, .width = 1};
   pointer.nr = random_below(random, GEN_GRF_COUNT);
   pointer.subnr = 8 * random_below(random, 4);

   inst->branch_control = one_in(random, 4);
   if (gen_opcode_infos[inst->opcode].has_dst)
      inst->dst = pointer;
   if (inst->opcode == GEN_OP_RET || one_in(random, 3))
      inst->src[0] = pointer;
}

static void
draw_controls(const struct gen_device *device, struct random *random,
              struct gen_inst *inst)
{
   inst->exec_size = 1 << (one_in(random, 2) ? 3 : random_below(random, 6));
   inst->channel = 4 * seldom_below(random, 8);
   inst->no_mask = one_in(random, 4);
   inst->predicate =
      one_in(random, 6) ? GEN_PRED_NORMAL : seldom_below(random, 14);
   inst->predicate_inverse = inst->predicate && one_in(random, 3);
   inst->flag = seldom_below(random, 4);
   inst->atomic = one_in(random, 32);
   inst->breakpoint = one_in(random, 32);

   if (device->has_software_scoreboard) {
      inst->swsb.distance = one_in(random, 2) ? random_below(random, 8) : 0;
      inst->swsb.token_mode = random_below(random, 4);
      inst->swsb.token =
         inst->swsb.token_mode ? random_below(random, GEN_TOKEN_COUNT) : 0;
   } else {
      inst->thread_switch = one_in(random, 32);
      inst->no_dd_check = one_in(random, 32);
      inst->no_dd_clear = one_in(random, 32);
   }
}

static struct gen_inst
draw_inst(const struct gen_device *device, struct random *random,
          enum gen_opcode opcode)
{
   struct gen_inst inst = {.opcode = opcode};

   draw_controls(device, random, &inst);
   if (gen_has_flag(&inst, GEN_OPF_SEND)) {
      draw_send(random, &inst);
   } else if (gen_has_flag(&inst, GEN_OPF_BRANCH)) {
      draw_branch(random, &inst);
   } else if (gen_opcode_infos[opcode].has_dst) {
      draw_alu(device, random, &inst);
   } else if (opcode == GEN_OP_SYNC) {
      inst.function = random_below(random, 16);
      if (one_in(random, 3))
         inst.src[0] = (struct gen_operand){.file = GEN_FILE_IMM,
                                            .imm = random_bits(random, 16)};
   } else if (opcode == GEN_OP_WAIT) {
      inst.src[0] =
         (struct gen_operand){.nr = GEN_ARF_NOTIFICATION, .width = 1};
   }
   return inst;
}

struct gen_inst
random_inst(const struct gen_device *device, struct random *random)
{
   /* Staying with an opcode gives those with many rules their share. */
   for (;;) {
      const enum gen_opcode opcode = random_below(random, GEN_OP_COUNT);
      for (unsigned attempt = 0; attempt < 200; attempt++) {
         const struct gen_inst inst = draw_inst(device, random, opcode);
         if (!gen_validate_inst(device, &inst))
            return inst;
      }
   }
}
