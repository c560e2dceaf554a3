/* The address space, and state that has to be refused. */
#include "intel/sim/sim_private.h"
#include "intel/sim/tests/rig.h"

static int
create(void **state)
{
   *state = sim_create(&gen_device_tgl, NULL);
   return !*state;
}

static int
destroy(void **state)
{
   sim_destroy(*state);
   return 0;
}

static void
mappings_come_and_go(void **state)
{
   struct sim *sim = *state;
   uint8_t host[3][16];
   struct error error;

   assert_true(sim_map(sim, 0xffff800000000000u, host[0], 16, &error));
   assert_true(sim_map(sim, 0x100, host[1], 16, &error));
   assert_true(sim_map(sim, 0x110, host[2], 16, &error));
   assert_fault(sim_map(sim, 0xf8, host, 9, &error), &error, "overlaps");

   assert_ptr_equal(sim_translate(sim, 0x800000000004u, 4), host[0] + 4);
   assert_null(sim_translate(sim, 0x1800000000004u, 4));
   assert_null(sim_translate(sim, 0x11d, 4));

   sim_unmap(sim, 0x100);
   assert_null(sim_translate(sim, 0x100, 1));
   assert_ptr_equal(sim_translate(sim, 0x110, 16), host[2]);
}

static void
levels_follow_each_other(UNUSED void **state)
{
   struct sim_surface image = {SIM_SURFACE_3D, SIM_FORMAT_RGBA8_UNORM,
                               .width = 5, .height = 2, .depth = 4};
   assert_int_equal(sim_level_offset(&image, 3), 4 * (40 + 4 + 1));

   image.type = SIM_SURFACE_2D;
   image.array = true;
   assert_int_equal(sim_level_offset(&image, 3), 4 * (40 + 8 + 4));
}

static void
bad_bindings_are_refused(void **state)
{
   const struct sim_surface raw = {SIM_SURFACE_2D, .width = 1};
   const struct sim_surface null = {.type = SIM_SURFACE_NULL};
   struct error error;

   assert_fault(sim_bind_surface(*state, 0, &raw, &error), &error,
                "needs a format");
   assert_fault(sim_bind_surface(*state, 254, &null, &error), &error,
                "no entry 254");
   assert_fault(sim_bind_bindless_surface(*state, 64, &null, &error), &error,
                "bits 11:0");
}

static void
bad_dispatches_are_refused(void **state)
{
   static const uint8_t constants[GEN_GRF_COUNT * GEN_GRF_BYTES];
   struct sim_kernel *kernel = assemble_kernel(&gen_device_tgl, "nop", false);
   struct sim_dispatch dispatch = {kernel, 8, .group_count = {1, 1, 1},
                                   .threads = 65};
   struct error error;

   assert_fault(sim_dispatch(*state, &dispatch, &error), &error, "65 threads");
   dispatch.threads = 1;
   dispatch.scratch_bytes = 3072;
   assert_fault(sim_dispatch(*state, &dispatch, &error), &error,
                "power of two");
   dispatch.scratch_bytes = 0;
   dispatch.cross_thread = (struct sim_constants){constants, GEN_GRF_COUNT};
   assert_fault(sim_dispatch(*state, &dispatch, &error), &error,
                "needs 129 registers");
   sim_kernel_destroy(kernel);

   assert_fault(sim_kernel_create(&gen_device_tgl, constants, 32, &error),
                &error, "empty");
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(mappings_come_and_go),
      cmocka_unit_test(levels_follow_each_other),
      cmocka_unit_test(bad_bindings_are_refused),
      cmocka_unit_test(bad_dispatches_are_refused),
   };

   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, create, destroy);
}
