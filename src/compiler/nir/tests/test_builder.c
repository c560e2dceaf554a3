/* What the text tests cannot reach: limits, memory, folding's edge cases and
 * the builder's use by passes that add phis of their own.
 */
#include <setjmp.h>
#include <stdarg.h>

#include "compiler/nir/nir_passes.h"
#include "compiler/nir/nir_text.h"
#include "compiler/nir/nir_validate.h"

#include <cmocka.h>

struct fixture {
   struct error error;
   struct error_exit exit;
   arena arena, scratch;
   nir_builder b;
};

static int
set_up(void **state)
{
   struct fixture *f = test_calloc(1, sizeof(*f));
   f->exit.error = &f->error;
   arena_init(&f->arena, &f->exit);
   arena_init(&f->scratch, &f->exit);
   nir_builder_init(&f->b, &f->arena, &f->scratch);
   *state = f;
   return 0;
}

static int
tear_down(void **state)
{
   struct fixture *f = *state;
   arena_finish(&f->arena);
   arena_finish(&f->scratch);
   test_free(f);
   return 0;
}

static void
folds_as_the_hardware_computes(UNUSED void **state)
{
   static const struct {
      nir_op op;
      uint64_t srcs[2];
      uint32_t result;
   } cases[] = {
      {nir_op_fadd, {0x00000001, 0x00000001}, 0},
      {nir_op_fmul, {0x80800000, 0x3f000000}, 0x80000000},
      {nir_op_fneg, {0x00000001}, 0x80000001},
      {nir_op_fabs, {0xffc00001}, 0x7fc00001},
      {nir_op_fmin, {0, 0x80000000}, 0x80000000},
      {nir_op_fmax, {0x80000000, 0}, 0},
      {nir_op_fmin, {0x7fc00000, 0x3f800000}, 0x3f800000},
      {nir_op_fsat, {0x7fc00000}, 0},
      {nir_op_fround_even, {0x40200000}, 0x40000000},
      {nir_op_f2i, {0x7f800000}, INT32_MAX},
      {nir_op_f2i, {0xff800000}, 0x80000000},
      {nir_op_f2i, {0x7fc00000}, 0},
      {nir_op_f2u, {0xbf800000}, 0},
      {nir_op_f2u, {0x4f800000}, UINT32_MAX},
      {nir_op_pack_half, {0x3f801000, 0x3f803000}, 0x3c023c00},
      {nir_op_unpack_half_low, {0x0001}, 0x33800000},
      {nir_op_idiv, {0x80000000, UINT32_MAX}, 0x80000000},
      {nir_op_udiv, {5, 0}, UINT32_MAX},
      {nir_op_imod, {(uint32_t)-7, 3}, 2},
      {nir_op_irem, {(uint32_t)-7, 3}, UINT32_MAX},
      {nir_op_ishl, {1, 33}, 2},
      {nir_op_imul_high, {UINT32_MAX, 2}, UINT32_MAX},
      {nir_op_bit_reverse, {0x12345678}, 0x1e6a2c48},
      {nir_op_ifind_msb, {UINT32_MAX}, UINT32_MAX},
   };
   for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
      assert_int_equal(nir_eval_alu(0, cases[i].op, 32, 32, cases[i].srcs),
                       cases[i].result);
   }
}

static void
indices_do_not_overlap(UNUSED void **state)
{
   for (nir_op op = 0; op < nir_op_count; op++) {
      uint64_t taken = 0;
      foreach_bit(i, nir_op_infos[op].indices) {
         uint64_t bits = bit_mask(nir_index_infos[i].bits)
                         << nir_index_infos[i].shift;
         assert_int_equal(taken & bits, 0);
         taken |= bits;
      }
   }
}

static void
values_are_found_after_the_table_grows(void **state)
{
   nir_builder *b = &((struct fixture *)*state)->b;
   uint32_t counts[2];
   for (unsigned round = 0; round < 2; round++) {
      for (uint32_t i = 0; i < 5000; i++) {
         nir_ref x = nir_load_pushed(b, i);
         nir_bitfield_insert(b, x, x, nir_imm_int(b, i), x);
      }
      counts[round] = b->shader->instrs.count;
   }
   assert_int_equal(counts[0], 1 + 3 * 5000);
   assert_int_equal(counts[1], counts[0]);
}

static void
deep_nesting_is_refused(void **state)
{
   struct fixture *f = *state;
   if (!setjmp(f->exit.jump)) {
      for (unsigned i = 0; i < NIR_MAX_DEPTH; i++)
         nir_push_loop(&f->b);
   }
   assert_int_equal(f->error.kind, ERROR_NONE);

   if (!setjmp(f->exit.jump)) {
      nir_push_loop(&f->b);
   }
   assert_int_equal(f->error.kind, ERROR_LIMIT);
}

static void
a_huge_shader_is_refused(void **state)
{
   struct fixture *f = *state;
   if (!setjmp(f->exit.jump)) {
      vec_reserve(&f->arena, &f->b.shader->instrs, NIR_MAX_INSTRS);
      for (unsigned i = 0; i < NIR_MAX_INSTRS; i++)
         nir_barrier(&f->b, 0, true, false);
   }
   assert_int_equal(f->error.kind, ERROR_LIMIT);
   assert_int_equal(f->b.shader->instrs.count, NIR_MAX_INSTRS);
}

static void
passes_take_turns_in_two_arrays(void **state)
{
   struct fixture *f = *state;
   nir_store_output(&f->b, nir_load_pushed(&f->b, 0), 0, 0);
   struct nir_pass_runner r = {
      .shader = f->b.shader, .arena = &f->arena, .scratch = &f->scratch};

   const nir_instr *arrays[4];
   for (size_t i = 0; i < ARRAY_SIZE(arrays); i++) {
      NIR_PASS(&r, nir_opt_dce);
      arrays[i] = r.shader->instrs.data;
      assert_ptr_not_equal(arrays[i], f->b.shader->instrs.data);
   }
   assert_ptr_equal(arrays[2], arrays[0]);
   assert_ptr_equal(arrays[3], arrays[1]);
}

static void
leave_an_if_open(nir_builder *b)
{
   nir_push_if(b, nir_imm_bool(b, true));
}

static void
a_broken_pass_is_named(void **state)
{
   struct fixture *f = *state;
   if (!setjmp(f->exit.jump)) {
      struct nir_pass_runner r = {.shader = f->b.shader,
                                  .arena = &f->arena,
                                  .scratch = &f->scratch,
                                  .validate = true};
      NIR_PASS(&r, leave_an_if_open);
   }
   assert_int_equal(f->error.kind, ERROR_INTERNAL);
   assert_non_null(strstr(f->error.message, "leave_an_if_open"));
}

static void
own_phis_fit_what_the_copy_removed(void **state)
{
   struct fixture *f = *state;
   const nir_shader *from = nir_parse("%c = load_front_face\n"
                                      "loop\n"
                                      "   break_if false\n"
                                      "   break_if %c\n"
                                      "   if false\n"
                                      "      barrier\n"
                                      "   else\n"
                                      "   endif\n"
                                      "   break_if true\n"
                                      "endloop\n",
                                      &f->arena, &f->scratch);
   nir_builder *b = &f->b;
   nir_builder_init_from(b, from, &f->arena, &f->scratch);
   nir_ref values[] = {nir_imm_int(b, 1), nir_imm_int(b, 2), nir_imm_int(b, 3)};

   nir_foreach_ref(from, ref) {
      nir_copy(b, ref);
      if (nir_op_at(from, ref) == nir_op_loop) {
         assert_int_equal(nir_loop_phi(b, values[0]), values[0]);
         nir_set_back_edge(b, values[0], values[1]);
      } else if (nir_op_at(from, ref) == nir_op_barrier) {
         assert_int_equal(nir_op_at(b->shader, nir_elect(b)), nir_op_undef);
      } else if (nir_op_at(from, ref) == nir_op_endif) {
         assert_int_equal(nir_if_phi(b, values[0], values[1]), values[1]);
      }
   }

   const nir_instr *phi = nir_instr_at(b->shader, nir_exit_phi(b, values, 3));
   assert_int_equal(phi->num_srcs, 2);
   assert_memory_equal(phi->src, values + 1, 2 * sizeof(nir_ref));
   assert_true(nir_validate(b->shader, &f->scratch, &f->error));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

/* Long enough for the copy to look ahead for constants. */
static void
a_long_copy_keeps_each_constant_once(void **state)
{
   struct fixture *f = *state;
   const uint32_t count = 20000;
   nir_builder copy;

   for (uint32_t i = 0; i < count; i++)
      nir_imm_int(&f->b, i);
   nir_builder_init_from(&copy, f->b.shader, &f->arena, &f->scratch);
   nir_foreach_ref(f->b.shader, ref)
      nir_copy(&copy, ref);
   for (uint32_t i = 0; i < count; i++)
      assert_int_equal(nir_imm_int(&copy, i), copy.map[i + 1]);
   assert_int_equal(copy.shader->instrs.count, count + 1);
}

/* Under AddressSanitizer an arena keeps nothing. */
#ifndef __SANITIZE_ADDRESS__
static void
a_long_chunk_outlasts_one_trim(void **state)
{
   arena *a = &((struct fixture *)*state)->scratch;
   const size_t size = 16 << 20;

   arena_trim(a, 0);
   const void *first = arena_zeroed_bytes(a, size);
   arena_trim(a, 1);
   assert_ptr_equal(arena_zeroed_bytes(a, size), first);
   arena_trim(a, 1);
   assert_non_null(a->spare);
   arena_trim(a, 1);
   assert_null(a->spare);
}
#endif

int
main(void)
{
   const struct CMUnitTest tests[] = {
      TEST(folds_as_the_hardware_computes),
      TEST(indices_do_not_overlap),
      TEST(values_are_found_after_the_table_grows),
      TEST(deep_nesting_is_refused),
      TEST(a_huge_shader_is_refused),
      TEST(passes_take_turns_in_two_arrays),
      TEST(a_long_copy_keeps_each_constant_once),
#ifndef __SANITIZE_ADDRESS__
      TEST(a_long_chunk_outlasts_one_trim),
#endif
      TEST(a_broken_pass_is_named),
      TEST(own_phis_fit_what_the_copy_removed),
   };
   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
