/* Properties of the encoder, the decoder and compaction, on seeded random
 * instructions and on corrupt bytes.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "intel/isa/gen_bits.h"
#include "intel/isa/tests/random_inst.h"

#define ROUNDS 10000

static struct gen_inst
decoded(const struct gen_device *device, const uint8_t *bytes)
{
   struct gen_inst inst;
   struct error error;
   if (!gen_decode(device, bytes, GEN_INST_BYTES, 0, &inst, &error))
      fail_msg("%s", error.message);
   return inst;
}

static void
assert_text(const struct gen_device *device, const struct gen_inst *a,
            const struct gen_inst *b)
{
   char a_text[GEN_INST_TEXT_SIZE], b_text[GEN_INST_TEXT_SIZE];
   gen_format_inst(device, a, 0, a_text);
   gen_format_inst(device, b, 0, b_text);
   assert_string_equal(a_text, b_text);
}

static unsigned
element(const struct gen_operand *src, unsigned channel)
{
   return channel / src->width * src->vstride +
          channel % src->width * src->hstride;
}

/* Gen12's ternary regions come back in another spelling. */
static void
respell_regions(struct gen_inst *inst, const struct gen_inst *model)
{
   for (unsigned n = 0; n < 3; n++) {
      struct gen_operand *src = &inst->src[n];
      for (unsigned i = 0; src->width && i < inst->exec_size; i++)
         assert_int_equal(element(src, i), element(&model->src[n], i));
      src->vstride = model->src[n].vstride;
      src->width = model->src[n].width;
      src->hstride = model->src[n].hstride;
   }
}

static void
decoding_undoes_encoding(void **state)
{
   const struct gen_device *device = *state;
   struct random random = {{1}};
   bool is_seen[GEN_OP_COUNT] = {[GEN_OP_ILLEGAL] = true};

   for (unsigned i = 0; i < ROUNDS; i++) {
      const struct gen_inst inst = random_inst(device, &random);
      uint8_t bytes[GEN_INST_BYTES];
      gen_encode(device, &inst, bytes);

      struct gen_inst back = decoded(device, bytes);
      assert_null(gen_validate_inst(device, &back));
      assert_int_equal(back.idle_bits[0] | back.idle_bits[1], 0);
      if (device->ver == 12 && gen_num_srcs(&inst) == 3)
         respell_regions(&back, &inst);
      assert_text(device, &back, &inst);
      is_seen[inst.opcode] = true;
   }

   for (unsigned op = 0; op < GEN_OP_COUNT; op++) {
      const struct gen_opcode_info *info = &gen_opcode_infos[op];
      assert_int_equal(is_seen[op],
                       (device->ver == 12 ? info->gen12 : info->gen9) !=
                          GEN_OPCODE_ABSENT);
   }
}

static void
compaction_keeps_the_meaning(void **state)
{
   const struct gen_device *device = *state;
   struct random random = {{2}};
   unsigned compacted[4] = {0};

   for (unsigned i = 0; i < 2 * ROUNDS; i++) {
      const struct gen_inst inst = random_inst(device, &random);
      uint8_t bytes[GEN_INST_BYTES], compact[GEN_INST_BYTES] = {0};
      gen_encode(device, &inst, bytes);
      if (!gen_compact(device, bytes, compact)) {
         assert_memory_equal(compact, (uint8_t[GEN_INST_BYTES]){0},
                             sizeof(compact));
         continue;
      }

      struct gen_inst full = decoded(device, bytes);
      const struct gen_inst back = decoded(device, compact);
      full.compacted = true;
      if (back.dst.type != full.dst.type) {
         assert_true(full.opcode == GEN_OP_MOV && !full.cmod && !full.saturate);
         assert_true(full.src[0].file == GEN_FILE_IMM &&
                     full.src[0].type == full.dst.type);
         assert_true(full.src[0].imm == 0 ||
                     !(gen_type_is_float(full.dst.type) ||
                       gen_type_is_float(back.dst.type)));
         assert_int_equal(gen_type_size(full.dst.type),
                          gen_type_size(back.dst.type));
         full.dst.type = full.src[0].type = back.dst.type;
      }
      assert_text(device, &back, &full);
      compacted[gen_num_srcs(&inst)]++;
   }

   for (unsigned sources = 1; sources <= 3; sources++)
      assert_true(compacted[sources] > 20);
}

/* Whatever 8 bytes decode to, compaction finds a short form for it again. */
static void
every_compact_pattern_is_found(void **state)
{
   const struct gen_device *device = *state;
   struct random random = {{3}};
   unsigned found = 0;

   for (unsigned i = 0; i < 10 * ROUNDS; i++) {
      uint8_t bytes[GEN_INST_BYTES];
      for (unsigned n = 0; n < GEN_COMPACT_INST_BYTES; n++)
         bytes[n] = random_below(&random, 256);
      bytes[3] |= GEN_COMPACTED_BIT >> 24;

      struct gen_inst inst;
      struct error error;
      if (!gen_decode(device, bytes, GEN_COMPACT_INST_BYTES, 0, &inst, &error))
         continue;
      gen_encode(device, &inst, bytes);
      assert_true(gen_compact(device, bytes, bytes));
      const struct gen_inst back = decoded(device, bytes);
      assert_text(device, &back, &inst);
      found++;
   }
   assert_true(found > ROUNDS / 2);
}

static void
corrupt_code_gets_an_error_or_keeps_its_bytes(void **state)
{
   const struct gen_device *device = *state;
   struct random random = {{4}};
   FILE *sink = tmpfile();
   unsigned refused = 0;

   for (unsigned i = 0; i < ROUNDS; i++) {
      struct gen_inst inst = random_inst(device, &random);
      uint8_t bytes[GEN_INST_BYTES], again[GEN_INST_BYTES];
      gen_encode(device, &inst, bytes);
      for (unsigned flips = 1 + random_below(&random, 6); flips > 0; flips--)
         bytes[random_below(&random, GEN_INST_BYTES)] ^=
            1 << random_below(&random, 8);

      struct error error = {0};
      if (!gen_decode(device, bytes, sizeof(bytes), 0, &inst, &error)) {
         assert_int_equal(error.kind, ERROR_INVALID);
         assert_false(
            gen_disassemble(device, bytes, sizeof(bytes), sink, &error));
         assert_false(gen_validate(device, bytes, sizeof(bytes), &error));
         refused++;
      } else if (!inst.compacted) {
         gen_encode(device, &inst, again);
         assert_memory_equal(bytes, again, sizeof(bytes));
         assert_true(
            gen_disassemble(device, bytes, sizeof(bytes), sink, &error));
         assert_true(inst.send.eot ||
                     !gen_validate(device, bytes, sizeof(bytes), &error));
      }
   }
   assert_in_range(refused, ROUNDS / 10, ROUNDS * 9 / 10);
   fclose(sink);
}

static void
truncated_code_is_refused_in_silence(void **state)
{
   const struct gen_device *device = *state;
   const struct gen_inst nop = {.opcode = GEN_OP_NOP};
   uint8_t code[2 * GEN_INST_BYTES];
   gen_encode(device, &nop, code);
   gen_encode(device, &nop, code + GEN_INST_BYTES);

   FILE *out = tmpfile();
   struct error error;
   for (size_t size = GEN_INST_BYTES + 1; size < sizeof(code); size++) {
      assert_false(gen_disassemble(device, code, size, out, &error));
      assert_int_equal(error.place, GEN_INST_BYTES);
   }
   assert_false(
      gen_disassemble(device, code, GEN_MAX_KERNEL_BYTES + 1, out, &error));
   assert_int_equal(error.kind, ERROR_LIMIT);
   assert_int_equal(ftell(out), 0);
   fclose(out);

   struct gen_inst inst;
   assert_false(
      gen_decode(device, code, sizeof(code), SIZE_MAX, &inst, &error));
   assert_false(gen_validate(device, code, sizeof(code), &error));
   assert_string_equal(error.message, "the kernel is empty");
}

static bool
compacts(const struct gen_device *device, struct gen_inst inst)
{
   uint8_t bytes[GEN_INST_BYTES];
   inst.exec_size = 8;
   inst.align16 = device->ver == 9 && gen_num_srcs(&inst) == 3;
   assert_null(gen_validate_inst(device, &inst));
   gen_encode(device, &inst, bytes);
   return gen_compact(device, bytes, bytes);
}

/* The fields that a compiler leaves open must not stand in the way. */
static void
common_instructions_compact(void **state)
{
   const struct gen_device *device = *state;
   const uint8_t row = device->ver == 9 ? 4 : 8;
   const struct gen_operand f = {.file = GEN_FILE_GRF,
                                 .type = GEN_TYPE_F,
                                 .nr = 2,
                                 .vstride = row,
                                 .width = row,
                                 .hstride = 1,
                                 .swizzle = GEN_SWIZZLE_XYZW};
   struct gen_operand vector = f, scalar = {.file = GEN_FILE_GRF,
                                            .type = GEN_TYPE_F,
                                            .width = 1};
   struct gen_operand dst = {.file = GEN_FILE_GRF,
                             .type = GEN_TYPE_F,
                             .hstride = 1,
                             .swizzle = GEN_WRITE_MASK_XYZW};
   struct gen_operand constant = {.file = GEN_FILE_IMM, .type = GEN_TYPE_F};
   vector.vstride = vector.width = 8;

   assert_true(compacts(device, (struct gen_inst){.opcode = GEN_OP_MAD,
                                                  .dst = dst,
                                                  .src = {scalar, f, f}}));
   assert_true(compacts(device, (struct gen_inst){.opcode = GEN_OP_CMP,
                                                  .cmod = GEN_CMOD_LT,
                                                  .src = {vector, vector}}));
   assert_true(compacts(
      device,
      (struct gen_inst){.opcode = GEN_OP_MOV, .dst = dst, .src = {constant}}));

   dst.type = constant.type = GEN_TYPE_D;
   constant.imm = device->ver == 9 ? 100 : 0;
   assert_true(compacts(
      device,
      (struct gen_inst){.opcode = GEN_OP_MOV, .dst = dst, .src = {constant}}));
   constant.imm = 100000;
   assert_false(compacts(
      device,
      (struct gen_inst){.opcode = GEN_OP_MOV, .dst = dst, .src = {constant}}));
}

#define ON(device, test)                                                       \
   {                                                                           \
#test " on " #device, test, NULL, NULL, (void *)&gen_device_##device     \
   }
#define ON_BOTH(test) ON(skl, test), ON(tgl, test)

int
main(void)
{
   const struct CMUnitTest tests[] = {
      ON_BOTH(decoding_undoes_encoding),
      ON_BOTH(compaction_keeps_the_meaning),
      ON_BOTH(every_compact_pattern_is_found),
      ON_BOTH(corrupt_code_gets_an_error_or_keeps_its_bytes),
      ON_BOTH(truncated_code_is_refused_in_silence),
      ON_BOTH(common_instructions_compact),
   };
   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
