/* The vector routines must leave every register as the general code does. This
 * runs seeded random instructions on awkward values through all three
 * interpreters, and compares data, poison and flags.
 */
#include <stdlib.h>

#include "intel/sim/eu/eu.h"
#include "intel/sim/tests/check.h"

#define INSTRUCTIONS 60000
#define RUNS 3000
#define RUN_LENGTH 16
#define FIRST_GRF 8
#define GRFS 16
#define PICK(random, array) ((array)[below(random, ARRAY_SIZE(array))])

static uint32_t
any_bits(unsigned short random[3])
{
   return jrand48(random);
}

static uint32_t
below(unsigned short random[3], uint32_t limit)
{
   return (any_bits(random) >> 4) % limit;
}

static uint32_t
awkward_dword(unsigned short random[3])
{
   static const uint32_t edges[] = {
      0,          1,          31,         32,         0x7fff,     0xffff,
      0x007fffff, 0x00800000, 0x3f000000, 0x3f800000, 0x40200000, 0x4f000000,
      0x4f800000, 0x7f7fffff, 0x7f800000, 0x7f800001, 0x7fc00000, 0x7fffffff,
   };
   uint32_t sign = below(random, 2) << 31;

   switch (below(random, 4)) {
   case 0: return any_bits(random);
   case 1: return sign | (0x3c000000 + below(random, 0x08000000));
   default: return sign | PICK(random, edges);
   }
}

static struct gen_operand
random_operand(unsigned short random[3], bool is_float, unsigned exec_size)
{
   static const uint8_t integers[] = {
      GEN_TYPE_D,  GEN_TYPE_D, GEN_TYPE_UD, GEN_TYPE_UD,
      GEN_TYPE_UW, GEN_TYPE_W, GEN_TYPE_UB, GEN_TYPE_B,
   };
   struct gen_operand reg = {
      .file = GEN_FILE_GRF,
      .type = is_float ? GEN_TYPE_F : PICK(random, integers),
      .nr = FIRST_GRF + below(random, GRFS - 2),
      .width = MIN2(exec_size, below(random, 8) ? 8 : 2),
      .hstride = below(random, 3) ? 1 : 1 << below(random, 3),
   };

   reg.vstride = reg.width * reg.hstride;
   if (!below(random, 4))
      reg.subnr = gen_type_size(reg.type) * below(random, 4);
   if (exec_size == 1 && !is_float && !below(random, 3)) {
      reg.file = GEN_FILE_ARF;
      reg.nr = GEN_ARF_FLAG + below(random, 2);
      reg.subnr %= 4;
   }
   return reg;
}

static struct gen_operand
random_source(unsigned short random[3], bool is_float, unsigned exec_size)
{
   struct gen_operand reg = random_operand(random, is_float, exec_size);

   if (!below(random, 8)) {
      uint32_t bits = awkward_dword(random);
      return (struct gen_operand){GEN_FILE_IMM, reg.type,
                                  .imm = bits &
                                         bit_mask(8 * gen_type_size(reg.type))};
   }
   if (exec_size == 1 || !below(random, 4)) {
      reg.vstride = reg.hstride = 0;
      reg.width = 1;
   }
   reg.negate = !below(random, 6);
   reg.abs = !below(random, 8);
   return reg;
}

/* Gen9's three-source instructions are Align16. */
static void
use_align16(unsigned short random[3], struct gen_inst *inst)
{
   inst->align16 = true;
   inst->dst.swizzle = below(random, 4) ? 0xf : below(random, 16);
   for (unsigned s = 0; s < 3; s++) {
      struct gen_operand *src = &inst->src[s];
      src->swizzle = GEN_SWIZZLE_XYZW;
      if (src->hstride) {
         src->vstride = src->width = 4;
         src->hstride = 1;
         src->swizzle = below(random, 4) ? src->swizzle : below(random, 256);
      }
   }
}

static struct gen_inst
random_instruction(unsigned short random[3], const struct gen_device *device)
{
   static const uint8_t opcodes[] = {
      GEN_OP_MOV, GEN_OP_MOV,  GEN_OP_MOV,  GEN_OP_NOT,  GEN_OP_AND,
      GEN_OP_OR,  GEN_OP_XOR,  GEN_OP_ADD,  GEN_OP_MUL,  GEN_OP_MAD,
      GEN_OP_SHL, GEN_OP_SHR,  GEN_OP_ASR,  GEN_OP_SEL,  GEN_OP_SEL,
      GEN_OP_CMP, GEN_OP_CSEL, GEN_OP_LRP,  GEN_OP_PLN,  GEN_OP_LINE,
      GEN_OP_FRC, GEN_OP_RNDD, GEN_OP_RNDZ, GEN_OP_RNDE, GEN_OP_MATH,
   };
   static const uint8_t sizes[] = {1, 2, 4, 8, 8, 16, 16, 32};
   struct gen_inst inst = {
      .opcode = PICK(random, opcodes),
      .exec_size = PICK(random, sizes),
      .predicate = !below(random, 3),
      .flag = below(random, 4),
      .cmod = below(random, 2) ? 0 : 1 + below(random, GEN_CMOD_LE),
      .no_mask = !below(random, 4),
      .saturate = !below(random, 6),
   };
   bool is_float = below(random, 2);
   unsigned sources = gen_opcode_infos[inst.opcode].num_srcs;

   inst.channel = below(random, 2) * MAX2(inst.exec_size, 8) % 32;
   inst.predicate_inverse = inst.predicate && below(random, 2);
   if (inst.opcode == GEN_OP_MATH) {
      inst.function = 1 + below(random, GEN_MATH_POW);
      inst.swsb.token_mode = device->ver >= 12 ? GEN_TOKEN_SET : 0;
      sources = inst.function < GEN_MATH_FDIV ? 1 : 2;
   }

   inst.dst =
      random_operand(random, is_float ^ !below(random, 5), inst.exec_size);
   inst.dst.vstride = inst.dst.width = 0;
   for (unsigned s = 0; s < sources; s++)
      inst.src[s] = random_source(random, is_float, inst.exec_size);
   if (sources == 3 && device->ver < 12)
      use_align16(random, &inst);
   return inst;
}

static void
fill_registers(unsigned short random[3], struct eu_thread *t)
{
   bool with_poison = !below(random, 6);

   sim_fill_poison(t->regs, t->poison, EU_GRF_END);
   for (unsigned i = 0; i < GRFS * EU_GRF_DWORDS; i++) {
      unsigned dword = FIRST_GRF * EU_GRF_DWORDS + i;
      uint32_t poison = with_poison && !below(random, 8) ? any_bits(random) : 0;
      t->regs[dword] = awkward_dword(random);
      t->poison[dword] = poison;
   }
   for (unsigned i = 0; i < 2; i++)
      eu_set_dword(t, EU_FLAGS / GEN_GRF_BYTES, i, any_bits(random));
   t->regs[EU_CONTROL / 4] = below(random, 2) << CR0_FLOAT_DENORMALS;
   t->active = below(random, 2) ? UINT32_MAX : any_bits(random);
}

/* Returns NULL after a fault. */
static const struct eu_thread *
run_once(struct sim *sim, const struct sim_kernel *kernel,
         const unsigned short seed[3])
{
   unsigned short random[3] = {seed[0], seed[1], seed[2]};
   struct error error;

   sim->exit.error = &error;
   if (setjmp(sim->exit.jump))
      return NULL;
   arena_reset(&sim->run);
   struct eu_thread *t = eu_thread_alloc(sim, kernel, 0);
   eu_thread_start(t, UINT32_MAX, UINT32_MAX, false);
   fill_registers(random, t);
   eu_run(t, kernel->count);
   return t;
}

static void
assert_same(const struct eu_thread *actual, const struct eu_thread *expected,
            const struct sim_kernel *kernel)
{
   char text[GEN_INST_TEXT_SIZE];

   assert_int_equal(!actual, !expected);
   for (unsigned i = 0; actual && expected && i < ARRAY_SIZE(actual->regs);
        i++) {
      if (actual->regs[i] == expected->regs[i] &&
          actual->poison[i] == expected->poison[i])
         continue;
      gen_format_inst(kernel->device, &kernel->ops->inst, 0, text);
      fail_msg("r%u.%u is 0x%x (poison 0x%x) and not 0x%x (0x%x) after %s",
               i / EU_GRF_DWORDS, i % EU_GRF_DWORDS, actual->regs[i],
               actual->poison[i], expected->regs[i], expected->poison[i], text);
   }
}

static void
compare_interpreters(const struct gen_device *device, unsigned *uses)
{
   unsigned short random[3] = {device->ver};
   struct sim *sims[SIM_REFERENCE + 1];

   for (unsigned i = 0; i < ARRAY_SIZE(sims); i++)
      sims[i] = sim_create(device, &(struct sim_options){.interpreter = i});

   for (unsigned done = 0; done < INSTRUCTIONS;) {
      struct gen_inst inst = random_instruction(random, device);
      uint8_t code[GEN_INST_BYTES];
      struct error error;

      if (gen_validate_inst(device, &inst))
         continue;
      gen_encode(device, &inst, code);
      struct sim_kernel *kernel =
         sim_kernel_create(device, code, sizeof(code), &error);
      assert_no_error(kernel, error);

      const struct eu_thread *expected =
         run_once(sims[SIM_REFERENCE], kernel, random);
      assert_same(run_once(sims[SIM_FASTEST], kernel, random), expected,
                  kernel);
      assert_same(run_once(sims[SIM_PORTABLE], kernel, random), expected,
                  kernel);
      uses[kernel->ops->operation] += expected != NULL;
      sim_kernel_destroy(kernel);
      done++;
   }
   for (unsigned i = 0; i < ARRAY_SIZE(sims); i++)
      sim_destroy(sims[i]);
}

static void
test_routines_match_the_general_code(UNUSED void **state)
{
   unsigned uses[EU_OPERATION_COUNT] = {0};

   compare_interpreters(&gen_device_skl, uses);
   compare_interpreters(&gen_device_tgl, uses);
   for (unsigned i = 0; i < EU_OPERATION_COUNT; i++) {
      if (uses[i] < 10)
         fail_msg("operation %u ran only %u times", i, uses[i]);
   }
}

typedef struct sim_kernel *kernel_maker(unsigned short random[3],
                                        const struct gen_device *device);

/* Returns how many of the kernels start with a pair of simple products. */
static unsigned
compare_kernels(unsigned short random[3], const struct gen_device *device,
                kernel_maker *make, unsigned count)
{
   struct sim *fastest = sim_create(device, &(struct sim_options){0});
   struct sim *reference =
      sim_create(device, &(struct sim_options){.interpreter = SIM_REFERENCE});
   unsigned pairs = 0;

   for (unsigned i = 0; i < count; i++) {
      struct sim_kernel *kernel = make(random, device);
      assert_same(run_once(fastest, kernel, random),
                  run_once(reference, kernel, random), kernel);
      pairs +=
         kernel->ops[0].is_simple_product && kernel->ops[1].is_simple_product;
      sim_kernel_destroy(kernel);
   }
   sim_destroy(fastest);
   sim_destroy(reference);
   return pairs;
}

static bool
is_translated(const struct gen_device *device, const uint8_t *code)
{
   struct error error;
   struct sim_kernel *kernel =
      sim_kernel_create(device, code, GEN_INST_BYTES, &error);

   assert_no_error(kernel, error);
   bool translated = kernel->ops->run_length;
   sim_kernel_destroy(kernel);
   return translated;
}

static struct sim_kernel *
random_run(unsigned short random[3], const struct gen_device *device)
{
   uint8_t code[RUN_LENGTH][GEN_INST_BYTES];
   struct error error;

   for (unsigned i = 0; i < RUN_LENGTH;) {
      struct gen_inst inst = random_instruction(random, device);
      if (device->has_software_scoreboard)
         inst.swsb = (struct gen_swsb){.distance = 1};
      if (gen_validate_inst(device, &inst) || inst.opcode == GEN_OP_MATH)
         continue;
      gen_encode(device, &inst, code[i]);
      i += is_translated(device, code[i]);
   }

   struct sim_kernel *kernel =
      sim_kernel_create(device, code, sizeof(code), &error);
   assert_no_error(kernel, error);
   assert_int_equal(kernel->ops->run_length, RUN_LENGTH);
   return kernel;
}

/* Within a run, host code leaves out checks that earlier ones made needless. */
static void
test_translated_runs_match_the_general_code(UNUSED void **state)
{
   unsigned short random[3] = {1};

   if (!eu_host_has_avx2())
      skip();
   compare_kernels(random, &gen_device_skl, random_run, RUNS);
   compare_kernels(random, &gen_device_tgl, random_run, RUNS);
}

static struct sim_kernel *
random_product(unsigned short random[3], const struct gen_device *device)
{
   uint8_t code[2][GEN_INST_BYTES];
   struct error error;

   for (unsigned i = 0; i < 2;) {
      struct gen_inst inst = {
         .opcode = i ? GEN_OP_MACH : GEN_OP_MUL,
         .exec_size = 8,
         .channel = 8 * below(random, 2),
         .acc_write = i && below(random, 2),
         .dst = random_operand(random, false, 8),
         .src = {random_source(random, false, 8),
                 random_source(random, false, 8)},
         .swsb.distance = device->has_software_scoreboard,
      };
      inst.dst.vstride = inst.dst.width = 0;
      if (!i) {
         inst.dst.file = GEN_FILE_ARF;
         inst.dst.nr = GEN_ARF_ACCUMULATOR;
      }
      if (!gen_validate_inst(device, &inst))
         gen_encode(device, &inst, code[i++]);
   }

   struct sim_kernel *kernel =
      sim_kernel_create(device, code, sizeof(code), &error);
   assert_no_error(kernel, error);
   return kernel;
}

static void
test_simple_products_match_the_general_code(UNUSED void **state)
{
   const struct gen_device *devices[] = {&gen_device_skl, &gen_device_tgl};
   unsigned short random[3] = {2};

   for (unsigned d = 0; d < ARRAY_SIZE(devices); d++) {
      unsigned pairs =
         compare_kernels(random, devices[d], random_product, 10 * RUNS);
      assert_true(pairs >= 20);
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_routines_match_the_general_code),
      cmocka_unit_test(test_simple_products_match_the_general_code),
      cmocka_unit_test(test_translated_runs_match_the_general_code),
   };
   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
