/* For each rule about one instruction: a valid instruction, and the change that
 * makes it break that rule.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "intel/isa/gen_isa.h"

static struct gen_operand
grf(unsigned nr, enum gen_type type)
{
   const unsigned row = gen_type_size(type) == 8 ? 4 : 8;
   return (struct gen_operand){.file = GEN_FILE_GRF,
                               .type = type,
                               .nr = nr,
                               .vstride = row,
                               .width = row,
                               .hstride = 1};
}

static struct gen_operand
arf(enum gen_arf nr, enum gen_type type)
{
   return (struct gen_operand){
      .type = type, .nr = nr, .vstride = 8, .width = 8, .hstride = 1};
}

static struct gen_operand
imm(enum gen_type type, uint64_t value)
{
   return (struct gen_operand){
      .file = GEN_FILE_IMM, .type = type, .imm = value};
}

static void
region(struct gen_operand *src, unsigned vstride, unsigned width,
       unsigned hstride)
{
   src->vstride = vstride;
   src->width = width;
   src->hstride = hstride;
}

static struct gen_inst
alu(enum gen_opcode opcode, enum gen_type type)
{
   struct gen_inst inst = {
      .opcode = opcode, .exec_size = 8, .dst = grf(10, type)};
   for (unsigned n = 0; n < gen_opcode_infos[opcode].num_srcs; n++)
      inst.src[n] = grf(20 + 10 * n, type);
   if (opcode == GEN_OP_CMP || opcode == GEN_OP_SEL || opcode == GEN_OP_CSEL)
      inst.cmod = GEN_CMOD_LT;
   return inst;
}

static struct gen_inst
align16(enum gen_opcode opcode, enum gen_type type)
{
   struct gen_inst inst = alu(opcode, type);
   inst.align16 = true;
   inst.dst.swizzle = 0xf;
   for (unsigned n = 0; n < gen_opcode_infos[opcode].num_srcs; n++)
      region(&inst.src[n], 4, 4, 1);
   return inst;
}

static struct gen_inst
math(enum gen_math function, enum gen_type type)
{
   struct gen_inst inst = alu(GEN_OP_MATH, type);
   inst.function = function;
   if (function < GEN_MATH_FDIV)
      inst.src[1] = (struct gen_operand){0};
   return inst;
}

static struct gen_inst
convert(enum gen_type to, unsigned stride, enum gen_type from)
{
   struct gen_inst inst = alu(GEN_OP_MOV, from);
   inst.dst.type = to;
   inst.dst.hstride = stride;
   return inst;
}

static struct gen_inst
narrow_multiply(void)
{
   struct gen_inst inst = alu(GEN_OP_MUL, GEN_TYPE_D);
   inst.src[1].type = GEN_TYPE_W;
   return inst;
}

static struct gen_inst
gather(enum gen_opcode opcode)
{
   struct gen_inst inst = alu(opcode, GEN_TYPE_D);
   inst.src[0].indirect = true;
   region(&inst.src[0], GEN_VSTRIDE_PER_ROW, 1, 0);
   if (opcode == GEN_OP_MOVI)
      inst.src[1] = (struct gen_operand){0};
   return inst;
}

#define PAYLOAD(length) ((length) << 25)
#define REPLY(length) ((length) << 20)
#define SECOND_PAYLOAD(length) ((length) << 6)

static struct gen_inst
message(enum gen_opcode opcode)
{
   return (struct gen_inst){
      .opcode = opcode,
      .exec_size = 8,
      .send = {.desc = PAYLOAD(2) | REPLY(2), .sfid = GEN_SFID_SAMPLER},
      .dst = {.file = GEN_FILE_GRF, .nr = 10},
      .src[0] = {.file = GEN_FILE_GRF, .nr = 112},
   };
}

static struct gen_inst
bare(enum gen_opcode opcode)
{
   return (struct gen_inst){.opcode = opcode, .exec_size = 1, .no_mask = true};
}

static void
assert_verdict(const struct gen_device *device, const struct gen_inst *inst,
               const char *expected)
{
   const char *verdict = gen_validate_inst(device, inst);
   if (!strstr(verdict ? verdict : "valid", expected))
      fail_msg("expected \"%s\", got \"%s\"", expected,
               verdict ? verdict : "valid");
}

/* The changes apply to `i`. */
#define REJECTS(device, valid, rule, ...)                                      \
   (i = (valid), assert_verdict(&gen_device_##device, &i, "valid"),            \
    __VA_ARGS__, assert_verdict(&gen_device_##device, &i, rule))

#define T(name) GEN_TYPE_##name
#define ALU(opcode, type) alu(GEN_OP_##opcode, T(type))
#define ALIGN16(opcode, type) align16(GEN_OP_##opcode, T(type))
#define ADD ALU(ADD, F)
#define SEND message(GEN_OP_SEND)

static void
controls(UNUSED void **state)
{
   struct gen_inst i;
   REJECTS(tgl, ADD, "illegal opcode", i.opcode = GEN_OP_COUNT);
   REJECTS(tgl, ADD, "lacks the opcode", i.opcode = GEN_OP_PLN);
   REJECTS(tgl, ADD, "power of two up to 32", i.exec_size = 12);
   REJECTS(tgl, ADD, "the channel offset", i.channel = 4);
   REJECTS(skl, bare(GEN_OP_JMPI), "jmpi has one", i.no_mask = false);
   REJECTS(tgl, ADD, "predicate or flag", i.flag = 4);
   REJECTS(skl, ADD, "software scoreboard", i.swsb.distance = 1);
   REJECTS(tgl, ADD, "distance or token", i.swsb.distance = 8);
   REJECTS(tgl, ADD, "take a token", i.swsb.token_mode = GEN_TOKEN_SET);
   REJECTS(tgl, SEND, "a distance combines",
           i.swsb = (struct gen_swsb){1, GEN_TOKEN_WAIT_DST, 0});
   REJECTS(tgl, ADD, "Gen12 has no Align16", i.align16 = true);
   REJECTS(skl, ADD, "cannot switch", i.atomic = i.thread_switch = true);
   REJECTS(skl, SEND, "have dependency control", i.no_dd_check = true);
   REJECTS(skl, bare(GEN_OP_NOP), "nop has no", i.atomic = true);
   REJECTS(skl, SEND, "serialised", i.serialize = true);
   REJECTS(tgl, ADD, "can end the thread", i.send.eot = true);
   REJECTS(tgl, bare(GEN_OP_WHILE), "have branch control",
           i.branch_control = true);
   REJECTS(tgl, SEND, "have a condition, saturation", i.saturate = true);
   REJECTS(tgl, ADD, "no such conditional", i.cmod = 7);
   REJECTS(tgl, ALU(FBL, UD), "takes no conditional", i.cmod = GEN_CMOD_EQ);
   REJECTS(tgl, ALU(FRC, F), "cannot saturate", i.saturate = true);
   REJECTS(tgl, ALU(CMP, F), "comparison needs", i.cmod = GEN_CMOD_NONE);
   REJECTS(tgl, ALU(SEL, F), "not both", i.predicate = GEN_PRED_NORMAL);
   REJECTS(tgl, ALU(CSEL, F), "csel needs", i.predicate = GEN_PRED_NORMAL);
   REJECTS(tgl, math(GEN_MATH_INV, T(F)), "no such math", i.function = 8);
   REJECTS(tgl, bare(GEN_OP_SYNC), "no such sync", i.function = 1);
   REJECTS(tgl, bare(GEN_OP_SYNC), "a mask of tokens",
           i.src[0] = imm(T(UD), 1));
   REJECTS(tgl, bare(GEN_OP_ENDIF), "takes no predicate",
           i.predicate = GEN_PRED_NORMAL);
}

static void
operands(UNUSED void **state)
{
   struct gen_inst i;
   REJECTS(tgl, ADD, "file or type", i.src[2].type = T(COUNT));
   REJECTS(tgl, ADD, "has a vector type", i.src[0].type = T(VF));
   REJECTS(tgl, gather(GEN_OP_MOV), "10-bit offset",
           i.src[0].indirect_offset = 512);
   REJECTS(tgl, ADD, "no such register", i.dst.nr = 128);
   REJECTS(tgl, ADD, "no such register", i.dst = arf(GEN_ARF_FLAG + 2, T(UW)));
   REJECTS(tgl, ADD, "a destination is a register", i.dst.negate = true);
   REJECTS(tgl, bare(GEN_OP_IF), "takes no register", i.src[0] = grf(1, T(D)));
   REJECTS(tgl, ADD, "a source is null", i.src[1] = arf(GEN_ARF_NULL, T(F)));
   REJECTS(tgl, ALU(ADD, D), "first source may be a byte",
           i.src[1].type = T(B));
   REJECTS(tgl, ALU(MOV, D), "cannot be a byte", i.src[0] = imm(T(B), 1));
   REJECTS(tgl, ADD, "an immediate takes no", i.src[1] = imm(T(F), 0),
           i.src[1].negate = true);
   REJECTS(tgl, ALU(ADD, W), "more bits than", i.src[1] = imm(T(W), 1 << 16));
   REJECTS(tgl, ALU(MAD, F), "16-bit immediate", i.src[0] = imm(T(F), 0));
   REJECTS(skl, ALIGN16(MAD, HF), "16-bit immediate", i.src[0] = imm(T(HF), 0));
   REJECTS(tgl, ADD, "only the last source", i.src[0] = imm(T(F), 0));
   REJECTS(skl, ALU(ADD, Q), "must be the only source",
           i.src[1] = imm(T(Q), 1));
   REJECTS(tgl, ALU(CBIT, UD), "opcode takes no source modifier",
           i.src[0].negate = true);
   REJECTS(tgl, ALU(AND, UD), "an absolute value", i.src[0].abs = true);
   REJECTS(skl, ADD, "outside the GRF",
           i.src[1] = arf(GEN_ARF_ACCUMULATOR, T(F)));
}

static void
types(UNUSED void **state)
{
   struct gen_inst i;
   REJECTS(tgl, ALU(MOV, F), "no 64-bit types", i.dst.type = T(DF));
   REJECTS(skl, ALU(MOV, Q), "do not convert", i.src[0].type = T(B));
   REJECTS(tgl, ADD, "float and integer sources", i.src[1].type = T(D));
   REJECTS(skl, ALU(ADD, DF), "a double source", i.src[1].type = T(F));
   REJECTS(tgl, ADD, "takes integers", i.opcode = GEN_OP_SHL);
   REJECTS(tgl, ALU(FRC, F), "takes floats", i.src[0].type = T(D));
   REJECTS(tgl, ALU(MAD, F), "cannot convert between", i.dst.type = T(D));
   REJECTS(tgl, ALU(MAD, F), "three sources write",
           i.dst = arf(GEN_ARF_ADDRESS, T(F)));
   REJECTS(skl, ALIGN16(MAD, F), "three-source operands are general",
           i.dst = arf(GEN_ARF_NULL, T(F)));
   REJECTS(skl, ALIGN16(BFE, D), "share one", i.src[1].type = T(UD));
   REJECTS(skl, ALU(MUL, D), "64-bit integer multiply", i.src[0].type = T(Q));
   REJECTS(tgl, narrow_multiply(), "at most 32 by 16", i.src[1].type = T(D));
   REJECTS(skl, ALU(MUL, D), "must come first", i.src[0].type = T(W));
   REJECTS(tgl, narrow_multiply(), "the narrow source", i.src[1].negate = true);
   REJECTS(tgl, narrow_multiply(), "a dword multiply", i.cmod = GEN_CMOD_EQ);
   REJECTS(skl, narrow_multiply(), "mul before mach",
           i.dst = arf(GEN_ARF_ACCUMULATOR, T(D)), i.src[1].negate = true);
   REJECTS(tgl, ALU(MACH, D), "mach has at most", i.exec_size = 16);
   REJECTS(skl, ALU(MACH, D), "second source of mach", i.src[1].negate = true);
   REJECTS(tgl, gather(GEN_OP_MOVI), "movi reads", i.src[0] = grf(1, T(D)));
   REJECTS(tgl, ALU(CSEL, D), "operands of csel", i.src[2].type = T(W));
   REJECTS(skl, ALIGN16(CSEL, F), "csel takes single", i = ALIGN16(CSEL, D));
   REJECTS(tgl, ALU(FBH, D), "opcode takes dwords", i.src[0].type = T(W));
}

static void
math_functions(UNUSED void **state)
{
   const struct gen_inst inverse = math(GEN_MATH_INV, T(F));
   const struct gen_inst divide = math(GEN_MATH_INT_QUOTIENT, T(D));
   struct gen_inst i;
   REJECTS(tgl, inverse, "math works on",
           i.src[0] = arf(GEN_ARF_ACCUMULATOR, T(F)));
   REJECTS(tgl, inverse, "has one source", i.src[1] = i.src[0]);
   REJECTS(skl, inverse, "half or single floats", i.dst.type = T(DF));
   REJECTS(tgl, inverse, "no pow or fdiv", i = math(GEN_MATH_POW, T(F)));
   REJECTS(tgl, inverse, "split its result evenly", i.dst.subnr = 4);
   REJECTS(tgl, inverse, "mixed math", i.src[0].type = T(HF));
   REJECTS(tgl, divide, "division takes dwords", i.src[1].type = T(W));
   REJECTS(tgl, divide, "division has at most", i.exec_size = 16);
   REJECTS(skl, divide, "division takes no source", i.src[0].abs = true);
}

static void
source_regions(UNUSED void **state)
{
   struct gen_inst i;
   REJECTS(tgl, ADD, "no such source region", i.src[0].width = 0);
   REJECTS(tgl, ADD, "width may not exceed", region(&i.src[1], 16, 16, 1));
   REJECTS(tgl, ADD, "a width of 1 needs", region(&i.src[0], 1, 1, 1));
   REJECTS(tgl, ADD, "a single row", region(&i.src[0], 4, 8, 1));
   REJECTS(tgl, ADD, "a single channel", i.exec_size = 1,
           region(&i.src[0], 1, 1, 0));
   REJECTS(tgl, ADD, "strides of 0 need", region(&i.src[0], 0, 4, 0));
   REJECTS(tgl, ADD, "straddle", i.src[0].subnr = 4);
   REJECTS(tgl, ADD, "aligned to its type", i.src[0].subnr = 2);
   REJECTS(tgl, ADD, "touch at most two", region(&i.src[0], 4, 1, 0));
   REJECTS(tgl, ADD, "end of its register file", i.exec_size = 16,
           i.src[0].nr = 127);
   REJECTS(tgl, ALU(MOV, UW), "end of its register file",
           i.src[0] = arf(GEN_ARF_FLAG, T(UW)));
   REJECTS(tgl, ADD, "the execution type fills", i.exec_size = 32);
   REJECTS(tgl, gather(GEN_OP_ADD), "address for each row",
           i.src[1] = i.src[0]);
   REJECTS(tgl, gather(GEN_OP_MOV), "more addresses", i.src[0].subnr = 9);
   REJECTS(tgl, ALU(MAD, F), "step evenly", region(&i.src[0], 4, 4, 0));
   REJECTS(tgl, ALU(MAD, F), "must be direct", i.src[2].indirect = true);
   REJECTS(skl, ALU(PLN, F), "pln reads", i.src[0].subnr = 4);
   REJECTS(tgl, gather(GEN_OP_MOV), "read indirectly", i.src[0].type = T(HF),
           i.dst.type = T(F));
   REJECTS(tgl, ADD, "single-float result", i.exec_size = 16,
           i.src[1].type = T(HF));
}

static void
destination_regions(UNUSED void **state)
{
   struct gen_inst i;
   REJECTS(tgl, ADD, "no such destination stride", i.dst.hstride = 3);
   REJECTS(tgl, ALU(MAD, F), "aligned to 8 bytes", i.dst.subnr = 4);
   REJECTS(tgl, convert(T(W), 2, T(D)), "must be strided", i.dst.hstride = 1);
   REJECTS(tgl, ALU(MOV, B), "must be strided", i.src[0].negate = true);
   REJECTS(tgl, convert(T(W), 2, T(D)), "aligned to the execution",
           i.dst.subnr = 2);
   REJECTS(tgl, convert(T(HF), 1, T(F)), "from single ones", i.exec_size = 16);
   REJECTS(tgl, convert(T(HF), 2, T(W)), "from integers", i.dst.hstride = 1);
   REJECTS(tgl, ALU(MOV, D), "a vector immediate", i.src[0] = imm(T(V), 0));
}

static void
align16_regions(UNUSED void **state)
{
   struct gen_inst i;
   REJECTS(skl, ALIGN16(MAD, F), "need Align16", i.align16 = false);
   REJECTS(skl, ALIGN16(MAD, F), "predicate modes",
           i.predicate = GEN_PRED_ANY4H);
   REJECTS(skl, ALIGN16(MAD, F), "destination is packed", i.dst.subnr = 4);
   REJECTS(skl, ALIGN16(MAD, F), "needs a write mask", i.dst.swizzle = 0);
   REJECTS(skl, ALIGN16(MAD, DF), "cannot be replicated",
           region(&i.src[0], 0, 1, 0));
   REJECTS(skl, ALIGN16(MAD, F), "a replicated source", i.src[0].vstride = 0);
   REJECTS(skl, ALIGN16(ADD, F), "Align16 source is",
           region(&i.src[0], 8, 8, 1));
   REJECTS(skl, ALIGN16(ADD, F), "source must be aligned to 16",
           i.src[0].subnr = 4);
}

static void
sends(UNUSED void **state)
{
   struct gen_inst i;
   REJECTS(tgl, SEND, "whole general registers", i.src[0].subnr = 4);
   REJECTS(tgl, SEND, "shared function", i.send.sfid = 15);
   REJECTS(tgl, SEND, "an aligned dword", i.send.ex_desc_in_a0 = true,
           i.send.ex_desc_subnr = 2);
   REJECTS(skl, message(GEN_OP_SENDS), "no immediate form",
           i.send.ex_desc = 1 << 12);
   REJECTS(skl, SEND, "no bit 31", i.send.desc |= 1u << 31);
   REJECTS(skl, SEND, "needs sends", i.src[1] = grf(1, T(UD)));
   REJECTS(tgl, SEND, "needs a payload", i.send.desc = 0);
   REJECTS(tgl, SEND, "has no reply", i.send.eot = true);
   REJECTS(tgl, SEND, "a null payload", i.send.ex_desc = SECOND_PAYLOAD(1));
   REJECTS(tgl, SEND, "past the last register", i.dst.nr = 127);
   REJECTS(tgl, SEND, "payloads overlap", i.src[1] = grf(113, T(UD)),
           i.send.ex_desc = SECOND_PAYLOAD(1));
   REJECTS(tgl, SEND, "r112 to r127", i.send.eot = true,
           i.send.desc = PAYLOAD(1), i.src[0].nr = 111);
   REJECTS(tgl, SEND, "at most 11", i.send.desc = PAYLOAD(12));
   REJECTS(skl, SEND, "may not reach r127", i.dst.nr = i.src[0].nr = 126);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(controls),        cmocka_unit_test(operands),
      cmocka_unit_test(types),           cmocka_unit_test(math_functions),
      cmocka_unit_test(source_regions),  cmocka_unit_test(destination_regions),
      cmocka_unit_test(align16_regions), cmocka_unit_test(sends),
   };
   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
