/* The command streamer's own packets, and its rules. */
#include "intel/sim/tests/batch_rig.h"

enum {
   PREDICATE_SOURCE_0 = 0x2400,
   PREDICATE_SOURCE_1 = 0x2408
};
enum {
   SELECT_3D = 0x69040300,
   SELECT_COMPUTE = 0x69040302
};

enum {
   LOAD = 0x080,
   LOAD_INVERSE = 0x480,
   LOAD_ZERO = 0x081,
   ADD = 0x100,
   SUB,
   AND,
   OR,
   XOR,
   STORE = 0x180,
   STORE_INVERSE = 0x580,
};
enum {
   A = 0x20,
   B,
   ACCUMULATOR = 0x31,
   ZERO,
   CARRY
};

#define STEP(operation, first, second)                                         \
   ((operation) << 20 | (first) << 10 | (second))

static void
set_64(struct gpu *gpu, uint32_t offset, uint64_t value)
{
   emit_dwords(gpu, 0x11000003, offset, value, offset + 4, value >> 32);
}

static void
jump(struct gpu *gpu, uint32_t offset, bool second_level)
{
   emit(gpu, batch_start, .per_process = true, .second_level = second_level,
        .address = GPU_BASE + offset);
}

/* The words are spelled out, so that the descriptions are tested too. */
static void
moves_data(void **state)
{
   struct gpu *gpu = *state;
   const uint32_t low = (uint32_t)DATA(0), high = DATA(0) >> 32;
   const uint32_t expected[] = {11, 0, 22, 33, 22, 33, 44, 55, 7};

   emit_dwords(gpu, 0x10000002, low, high, 11);
   emit_dwords(gpu, 0x10200003, low + 8, high, 22, 33);
   emit_dwords(gpu, 0x17000003, low + 16, high, low + 8, high);
   emit_dwords(gpu, 0x14800002, GPR(0), low + 12, high);
   emit_dwords(gpu, 0x15000001, GPR(0), GPR(15));
   emit_dwords(gpu, 0x12000002, GPR(15), low + 20, high);
   emit_dwords(gpu, 0x7a000004, 0x00104000, low + 24, high, 44, 55);
   emit_dwords(gpu, 0x10000002, low + 32, high, 7);
   gpu_run(gpu);
   assert_memory_equal(gpu->data, expected, sizeof(expected));
}

static void
keeps_registers_in_the_context(void **state)
{
   struct gpu *gpu = *state;
   const uint32_t masked = 0x7004;

   emit(gpu, load_register, .offset = masked, .value = 0x00ff0033);
   gpu_run(gpu);
   emit(gpu, load_register, .offset = masked, .value = 0x000f00cc);
   emit(gpu, store_register, .offset = masked, .address = DATA(0));
   gpu_run(gpu);
   assert_int_equal(gpu->data[0], 0x3c);

   gpu_new_context(gpu);
   emit(gpu, store_register, .offset = masked, .address = DATA(0));
   gpu_run(gpu);
   assert_int_equal(gpu->data[0], 0);
}

static void
calculates(void **state)
{
   static const struct {
      uint64_t a, b, result;
      uint32_t load, operation, store, source;
   } cases[] = {
      {0xffffffff, 1, 0x100000000, LOAD, ADD, STORE, ACCUMULATOR},
      {UINT64_MAX, 2, UINT64_MAX, LOAD, ADD, STORE, CARRY},
      {3, 5, -2, LOAD, SUB, STORE, ACCUMULATOR},
      {3, 5, UINT64_MAX, LOAD, SUB, STORE, CARRY},
      {5, 5, 0, LOAD, SUB, STORE, CARRY},
      {5, 5, UINT64_MAX, LOAD, SUB, STORE, ZERO},
      {6, 5, UINT64_MAX, LOAD, SUB, STORE_INVERSE, ZERO},
      {12, 10, 8, LOAD, AND, STORE, ACCUMULATOR},
      {12, 10, 4, LOAD_INVERSE, AND, STORE, ACCUMULATOR},
      {12, 10, 14, LOAD, OR, STORE, ACCUMULATOR},
      {12, 10, 12, LOAD_ZERO, OR, STORE, ACCUMULATOR},
      {12, 10, 6, LOAD, XOR, STORE, ACCUMULATOR},
   };
   struct gpu *gpu = *state;

   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      set_64(gpu, GPR(1), cases[i].a);
      set_64(gpu, GPR(2), cases[i].b);
      emit_dwords(gpu, 0x0d000003, STEP(LOAD, A, 1), STEP(cases[i].load, B, 2),
                  STEP(cases[i].operation, 0, 0),
                  STEP(cases[i].store, 3, cases[i].source));
      emit(gpu, store_register, .offset = GPR(3), .address = DATA(0));
      emit(gpu, store_register, .offset = GPR(3) + 4, .address = DATA(1));
      gpu_run(gpu);
      assert_int_equal((uint64_t)gpu->data[1] << 32 | gpu->data[0],
                       cases[i].result);
   }
}

static void
predicates(void **state)
{
   enum {
      IS_TRUE,
      IS_FALSE,
      EQUAL
   };
   enum {
      SET,
      WITH_AND,
      WITH_OR,
      WITH_XOR
   };
   enum {
      KEEP,
      PLAIN = 2,
      INVERSE
   };
   static const struct gen_set_predicate steps[] = {
      {EQUAL, SET, PLAIN},        {EQUAL, SET, INVERSE},
      {IS_FALSE, SET, KEEP},      {IS_FALSE, WITH_OR, INVERSE},
      {IS_TRUE, WITH_XOR, PLAIN}, {IS_FALSE, WITH_AND, PLAIN},
   };
   const uint32_t expected[] = {0, 9, 9, 0, 9, 0};
   struct gpu *gpu = *state;

   set_64(gpu, PREDICATE_SOURCE_0, 0x100000009);
   set_64(gpu, PREDICATE_SOURCE_1, 0x200000009);
   for (unsigned i = 0; i < ARRAY_SIZE(steps); i++) {
      gpu->next =
         gen_pack_set_predicate(gpu->device->ver, gpu->next, &steps[i]);
      emit(gpu, store_register, .predicated = true,
           .offset = PREDICATE_SOURCE_0, .address = DATA(i));
   }
   gpu_run(gpu);
   assert_memory_equal(gpu->data, expected, sizeof(expected));
}

static void
chains_and_calls(void **state)
{
   struct gpu *gpu = *state;
   const uint32_t expected[] = {1, 1, 0, 1};

   jump(gpu, 0x1000, true);
   emit(gpu, copy_memory, .to = DATA(1), .from = DATA(0));
   jump(gpu, 0x3000, false);
   emit(gpu, store_data, .address = DATA(2), .value = 1);

   gpu->next = gpu->memory + 0x1000 / 4;
   jump(gpu, 0x2000, true);
   gpu->next = gpu->memory + 0x2000 / 4;
   emit(gpu, store_data, .address = DATA(0), .value = 1);
   emit(gpu, batch_end, 0);
   gpu->next = gpu->memory + 0x3000 / 4;
   emit(gpu, copy_memory, .to = DATA(3), .from = DATA(1));
   gpu_run(gpu);
   assert_memory_equal(gpu->data, expected, sizeof(expected));
}

static uint64_t
read_clock(struct gpu *gpu)
{
   struct drm_i915_reg_read read = {.offset = 0x2358 | I915_REG_READ_8B_WA};
   assert_ioctl(gpu, I915_REG_READ, &read);
   return read.val;
}

static void
writes_timestamps_and_counters(void **state)
{
   struct gpu *gpu = *state;
   uint64_t before = read_clock(gpu), written[2];

   set_64(gpu, 0x2350, 0x500000006);
   emit(gpu, pipe_control, .stall = true, .write = 3, .address = DATA(0));
   emit(gpu, pipe_control, .stall_at_depth = true, .write = 2,
        .address = DATA(2));
   gpu_run(gpu);

   memcpy(written, gpu->data, sizeof(written));
   assert_in_range((written[0] - before) & bit_mask(36), 0,
                   (read_clock(gpu) - before) & bit_mask(36));
   assert_int_equal(written[1], 0x500000006);
}

static void
names_what_it_cannot_run(void **state)
{
   static const struct {
      uint32_t dwords[6];
      const char *fault;
   } cases[] = {
      {{0, 0x54000004},
       "at offset 0x4 of the batch at 0x800000100000: "
       "unknown packet 0x54000004"},
      {{0xffffffff}, "unknown packet 0xffffffff"},
      {{0x10000002, 0x1000},
       "MI_STORE_DATA_IMM at offset 0x0 of the batch at "
       "0x800000100000: the destination is not mapped: 4 bytes at 0x1000"},
      {{0x10400002}, "bit 22 of dword 0 is not modelled"},
      {{0x10200002}, "not a whole number of qwords"},
      {{0x7a000003}, "it has 5 dwords, and needs 6"},
      {{0x7a000004, 0x4000, 4}, "0x4 is not a multiple of 8"},
      {{0x11000001, 0x1234}, "the register 0x1234 is not modelled"},
      {{0x11000001, 0x2358}, "the timestamp cannot be written"},
      {{0x11000002, GPR(0), 0, GPR(1)}, "its last register has no value"},
      {{0x0d000000, STEP(0x105, 0, 0)}, "no operation 0x105"},
      {{0x0d000000, STEP(LOAD, A, 16)}, "0x10 is not a general register"},
      {{0x18800101, 0x1000}, "the target is not mapped"},
      {{0x18800001}, "global address space"},
      {{0x18800101, (uint32_t)GPU_BASE, GPU_BASE >> 32}, "endless batch"},
      {{0x0e01c002, 1, GPR(0)}, "a register that nothing will change"},
      {{0x69040002}, "does not let the selection through"},
      {{0x69040301}, "pipeline 1 is not modelled"},
      {{SELECT_3D, 0x70040000}, "the compute pipeline is not selected"},
      {{0x7a000004, 0x8000}, "the depth count needs a depth stall"},
   };
   struct gpu *gpu = *state;

   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      gpu->next = mempcpy(gpu->next, cases[i].dwords, sizeof(cases[i].dwords));
      gpu_expect_fault(gpu, cases[i].fault);
   }
}

static void
stops_at_the_end_of_memory(void **state)
{
   struct gpu *gpu = *state;

   jump(gpu, GPU_BYTES - 8, false);
   gpu_expect_fault(gpu, "the batch is not mapped");
   gpu->memory[GPU_BYTES / 4 - 1] = 0x7a000004;
   jump(gpu, GPU_BYTES - 8, false);
   gpu_expect_fault(gpu, "the packet's end is not mapped");
}

static void
needs_a_selected_pipeline_to_draw(void **state)
{
   struct gpu *gpu = *state;

   emit_dwords(gpu, SELECT_COMPUTE, 0x7b000005, 0, 0, 0, 0, 0, 0);
   gpu_expect_fault(gpu, "the 3D pipeline is not selected");
}

static void
checks_gen9_errata(void **state)
{
   struct gpu *gpu = *state;

   emit(gpu, pipe_control, 0);
   emit(gpu, pipe_control, .invalidate_vertices = true);
   gpu_run(gpu);
   emit(gpu, pipe_control, .stall = true);
   emit(gpu, pipe_control, .invalidate_vertices = true);
   gpu_expect_fault(gpu, "needs an empty PIPE_CONTROL first");

   emit_dwords(gpu, SELECT_3D, 0x780e0000, 0, SELECT_COMPUTE);
   gpu_run(gpu);
   emit_dwords(gpu, SELECT_3D, 0x780e0000, 1, SELECT_COMPUTE);
   gpu_expect_fault(gpu, "must be invalid before compute is selected");
}

static void
checks_gen12_errata(void **state)
{
   struct gpu *gpu = *state;

   emit(gpu, pipe_control, .flush_depth = true, .stall_at_depth = true);
   gpu_run(gpu);
   emit(gpu, pipe_control, .flush_depth = true);
   gpu_expect_fault(gpu, "Wa_1409600907");

   emit_dwords(gpu, SELECT_COMPUTE);
   emit(gpu, base_addresses, 0);
   gpu_expect_fault(gpu, "Wa_1607854226");
}

static void
finishes_invalidating_compression_tables(void **state)
{
   struct gpu *gpu = *state;

   emit(gpu, load_register, .offset = 0x4208, .value = 1);
   emit(gpu, semaphore_wait, .polls = true, .in_register = true, .compare = 4,
        .address = 0x4208);
   emit(gpu, load_register, .relative = true, .offset = 0x600, .value = 5);
   emit(gpu, store_register, .offset = GPR(0), .address = DATA(0));
   gpu_run(gpu);
   assert_int_equal(gpu->data[0], 5);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      GPU_TEST(moves_data),
      GPU_TEST(keeps_registers_in_the_context),
      GPU_TEST(calculates),
      GPU_TEST(predicates),
      GPU_TEST(chains_and_calls),
      GPU_TEST(writes_timestamps_and_counters),
      GPU_TEST(names_what_it_cannot_run),
      GPU_TEST(stops_at_the_end_of_memory),
      GPU_TEST(needs_a_selected_pipeline_to_draw),
      GPU_TEST_ON(skl, checks_gen9_errata),
      GPU_TEST_ON(tgl, checks_gen12_errata),
      GPU_TEST_ON(tgl, finishes_invalidating_compression_tables),
   };

   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
