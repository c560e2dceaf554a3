/* The allocation checker must pass what the allocator makes, and catch each way
 * in which an allocation can be wrong.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "intel/compiler/mir/mir_passes.h"

#define NUM_VALUES 12
#define FEW_GRFS 6

struct fixture {
   struct error error;
   struct error_exit exit;
   arena arena;
   mir_shader before, after;
};

/* Values made before a loop, summed inside it and read again after it. */
static void
build_program(mir_shader *s)
{
   mir_builder b = mir_lanes(s);
   mir_reg values[NUM_VALUES], sum = mir_new_temp(b, GEN_TYPE_UD);

   mir_mov(b, sum, mir_ud(0));
   for (unsigned i = 0; i < NUM_VALUES; i++) {
      values[i] = mir_new_temp(b, GEN_TYPE_UD);
      mir_mov(b, values[i], mir_ud(i));
   }

   mir_op0(b, MIR_OP_DO);
   for (unsigned i = 0; i < NUM_VALUES; i++)
      mir_op2(b, GEN_OP_ADD, sum, sum, values[i]);
   mir_op0(b, GEN_OP_WHILE);

   mir_reg result = mir_compute(b, GEN_OP_ADD, sum, values[0]);
   mir_inst *end =
      mir_append(b, GEN_OP_SEND, mir_null(GEN_TYPE_UD), &result, 1);
   end->size = 1;
   end->eot = true;
}

static void
allocate(struct fixture *f, unsigned num_grfs)
{
   f->before =
      (mir_shader){.device = &gen_device_tgl, .arena = &f->arena, .simd = 8};
   build_program(&f->before);

   struct mir_liveness live = mir_compute_liveness(&f->before);
   f->after = mir_clone(&f->before);
   mir_allocate(&f->after, &live, num_grfs);
}

static const char *
verdict(struct fixture *f)
{
   if (setjmp(f->exit.jump))
      return f->error.message;
   mir_check_allocation(&f->before, &f->after);
   return "right";
}

static void
assert_verdict(struct fixture *f, const char *expected)
{
   const char *found = verdict(f);
   if (!strstr(found, expected))
      fail_msg("expected \"%s\", not \"%s\"", expected, found);
}

static mir_inst *
find(const mir_shader *s, unsigned opcode)
{
   mir_inst *inst = s->insts.data;
   while (inst->opcode != opcode)
      assert_true(++inst < s->insts.data + s->insts.count);
   return inst;
}

static void
enough_registers_need_no_spill(void **state)
{
   struct fixture *f = *state;
   allocate(f, MIR_ALLOCATABLE_GRFS);

   assert_verdict(f, "right");
   assert_int_equal(f->after.scratch_bytes, 0);
   assert_true(vec_top(&f->after.insts)->src[0].offset >=
               GEN_FIRST_EOT_GRF * GEN_GRF_BYTES);
}

static void
few_registers_spill_correctly(void **state)
{
   struct fixture *f = *state;
   allocate(f, FEW_GRFS);

   assert_verdict(f, "right");
   assert_true(f->after.scratch_bytes >=
               (NUM_VALUES - FEW_GRFS) * GEN_GRF_BYTES);
}

static void
a_shared_register_is_caught(void **state)
{
   struct fixture *f = *state;
   allocate(f, MIR_ALLOCATABLE_GRFS);

   f->after.insts.data[2].dst = f->after.insts.data[1].dst;
   assert_verdict(f, "holds something else");
}

static void
a_missing_spill_is_caught(void **state)
{
   struct fixture *f = *state;
   allocate(f, FEW_GRFS);

   find(&f->after, MIR_OP_SPILL)->opcode = GEN_OP_ILLEGAL;
   mir_sweep(&f->after);
   assert_verdict(f, "scratch memory did not get");
}

static void
a_wrong_slot_is_caught(void **state)
{
   struct fixture *f = *state;
   allocate(f, FEW_GRFS);

   find(&f->after, MIR_OP_FILL)->desc ^= GEN_GRF_BYTES;
   assert_verdict(f, "scratch space");
}

/* Right the first time round, but not the second. */
static void
a_fill_outside_its_loop_is_caught(void **state)
{
   struct fixture *f = *state;
   allocate(f, FEW_GRFS);

   mir_inst *top = find(&f->after, MIR_OP_DO), marker = *top;
   assert_int_equal(top[1].opcode, MIR_OP_FILL);
   for (; top[1].opcode == MIR_OP_FILL; top++)
      top[0] = top[1];
   *top = marker;
   assert_verdict(f, "next iteration");
}

static int
set_up(void **state)
{
   struct fixture *f = *state = test_calloc(1, sizeof(*f));
   f->exit.error = &f->error;
   arena_init(&f->arena, &f->exit);
   return 0;
}

static int
tear_down(void **state)
{
   struct fixture *f = *state;
   arena_finish(&f->arena);
   test_free(f);
   return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int
main(void)
{
   const struct CMUnitTest tests[] = {
      TEST(enough_registers_need_no_spill),
      TEST(few_registers_spill_correctly),
      TEST(a_shared_register_is_caught),
      TEST(a_missing_spill_is_caught),
      TEST(a_wrong_slot_is_caught),
      TEST(a_fill_outside_its_loop_is_caught),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
