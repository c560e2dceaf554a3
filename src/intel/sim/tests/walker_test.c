/* Compute dispatch from packets, and the stalls and flushes that it needs. */
#include <stdio.h>

#include "intel/sim/tests/batch_rig.h"

/* Offsets in the buffer, which is every base address. */
enum {
   KERNEL = 0x4000,
   INTERFACE = 0x5000,
   CONSTANTS = 0x5100
};

enum {
   PIPELINE_3D = 0,
   PIPELINE_COMPUTE = 2
};
enum {
   CS_INVOCATIONS = 0x2290,
   DISPATCH_GROUPS = 0x2500
};

#define THREADS 2
#define CHANNELS (8 * THREADS)
#define COUNTER 200

/* r1 holds the data's address, and r2 a thread's invocation numbers. Each
 * invocation stores its number plus `added` to its own word.
 */
static void
write_kernel(struct gpu *gpu, unsigned added)
{
   const char *end =
      gpu->device->ver == 9
         ? "sends (8|M0) null:ud r12 r10 0x4C 0x04066EFF\n"
           "(W) send (8|M0) null r127 0x27 0x02000010 {EOT}\n"
         : "send.dc1 (8|M0) null r12 r10 0x40 0x04066EFF\n"
           "(W) send.ts (8|M0) null r127 null 0x0 0x02000000 {EOT}\n";
   char text[1024];

   snprintf(text, sizeof(text),
            "(W) mov (8|M0) r127.0<1>:ud r0.0<8;8,1>:ud\n"
            "shl (8|M0) r10.0<1>:ud r0.1<0;1,0>:ud 4:ud\n"
            "add (8|M0) r10.0<1>:ud r10.0<8;8,1>:ud r2.0<8;8,1>:ud\n"
            "shl (8|M0) r11.0<1>:ud r10.0<8;8,1>:ud 2:ud\n"
            "add (8|M0) r12.0<2>:ud r11.0<8;8,1>:ud r1.0<0;1,0>:ud\n"
            "mov (8|M0) r12.1<2>:ud r1.1<0;1,0>:ud\n"
            "add (8|M0) r10.0<1>:ud r10.0<8;8,1>:ud %u:ud\n%s",
            added, end);
   assemble_bytes(gpu->device, text, gpu->memory + KERNEL / 4);
}

static void
write_state(struct gpu *gpu)
{
   uint32_t *constants = gpu->memory + CONSTANTS / 4;
   const struct gen_interface interface = {
      .kernel = KERNEL,
      .threads = THREADS,
      .cross_thread_registers = 1,
      .per_thread_registers = 1,
   };

   gen_pack_interface(gpu->device->ver, gpu->memory + INTERFACE / 4,
                      &interface);
   constants[0] = (uint32_t)DATA(0);
   constants[1] = DATA(0) >> 32;
   for (unsigned i = 0; i < CHANNELS; i++)
      constants[8 + i] = i;
}

static void
select_pipeline(struct gpu *gpu, unsigned pipeline)
{
   emit(gpu, pipeline_select, .mask = 3, .pipeline = pipeline);
}

static void
emit_bases(struct gpu *gpu, uint64_t surfaces)
{
   emit(gpu, base_addresses, .set_surface = true, .surface = surfaces,
        .set_dynamic = true, .dynamic = GPU_BASE, .set_dynamic_size = true,
        .dynamic_size = GPU_DATA, .set_instruction = true,
        .instruction = GPU_BASE, .set_instruction_size = true,
        .instruction_size = GPU_DATA);
}

static void
emit_configuration(struct gpu *gpu)
{
   emit(gpu, compute_state, .max_threads = 56, .constant_registers = 4);
}

static void
emit_setup(struct gpu *gpu)
{
   write_state(gpu);
   emit_bases(gpu, GPU_BASE);
   emit(gpu, pipe_control, .invalidate_state = true);
   select_pipeline(gpu, PIPELINE_COMPUTE);
   emit_configuration(gpu);
   emit(gpu, load_interfaces, .offset = INTERFACE, .size = 32);
   emit(gpu, load_constants, .offset = CONSTANTS, .size = 96);
}

#define emit_walker(gpu, ...)                                                  \
   emit(gpu, walker, .threads = THREADS, .groups_y = 1, .groups_z = 1,         \
        .right_mask = 0x7, .bottom_mask = UINT32_MAX, __VA_ARGS__)

static void
emit_dispatch(struct gpu *gpu)
{
   emit_setup(gpu);
   emit_walker(gpu, .groups_x = 1);
}

/* The right mask leaves 11 invocations in a group. */
static void
check_groups(const struct gpu *gpu, unsigned groups, unsigned added)
{
   for (unsigned i = 0; i < (groups + 1) * CHANNELS; i++) {
      bool ran = i < groups * CHANNELS && i % CHANNELS < 11;
      assert_int_equal(gpu->data[i], ran ? i + added : 0);
   }
}

static void
dispatches_and_counts(void **state)
{
   struct gpu *gpu = *state;

   write_kernel(gpu, 1000);
   emit_setup(gpu);
   emit_walker(gpu, .groups_x = 3);
   emit(gpu, pipe_control, .stall = true);
   emit(gpu, store_register, .offset = CS_INVOCATIONS,
        .address = DATA(COUNTER));
   gpu_run(gpu);
   check_groups(gpu, 3, 1000);
   assert_int_equal(gpu->data[COUNTER], 33);
}

static void
takes_sizes_and_a_predicate_from_registers(void **state)
{
   struct gpu *gpu = *state;

   write_kernel(gpu, 1000);
   emit_setup(gpu);
   emit_dwords(gpu, 0x11000005, DISPATCH_GROUPS, 2, DISPATCH_GROUPS + 4, 1,
               DISPATCH_GROUPS + 8, 1);
   emit_walker(gpu, .groups_x = 5, .predicated = true);
   emit(gpu, set_predicate, .load = 2);
   emit_walker(gpu, .groups_x = 5, .predicated = true, .indirect = true);
   gpu_run(gpu);
   check_groups(gpu, 2, 1000);
}

static void
keeps_loaded_state_but_sees_new_code(void **state)
{
   struct gpu *gpu = *state;

   write_kernel(gpu, 1000);
   emit_dispatch(gpu);
   gpu_run(gpu);

   memset(gpu->memory + INTERFACE / 4, 0, 0x200);
   write_kernel(gpu, 2000);
   emit_walker(gpu, .groups_x = 1);
   gpu_run(gpu);
   check_groups(gpu, 1, 2000);
}

static void
names_the_faulting_instruction(void **state)
{
   struct gpu *gpu = *state;

   write_kernel(gpu, 0);
   emit_dispatch(gpu);
   gpu->memory[CONSTANTS / 4 + 1] = 0x77;
   gpu_expect_fault(gpu, "at offset 112: send");

   memset(gpu->memory + KERNEL / 4, 0xff, 16);
   emit_dispatch(gpu);
   gpu_expect_fault(gpu, "at offset 0 of the kernel at 0x800000104000");
}

static void
refuses_inconsistent_state(void **state)
{
   struct gpu *gpu = *state;

   write_kernel(gpu, 0);
   select_pipeline(gpu, PIPELINE_COMPUTE);
   emit_walker(gpu, .groups_x = 1);
   gpu_expect_fault(gpu, "no MEDIA_VFE_STATE came before it");

   emit_setup(gpu);
   emit_walker(gpu, .groups_x = 1, .interface = 1);
   gpu_expect_fault(gpu, "interface descriptor 1 is not loaded");

   emit_setup(gpu);
   emit(gpu, load_constants, .offset = CONSTANTS, .size = 160);
   gpu_expect_fault(gpu, "160 bytes, with room for 128");

   emit_setup(gpu);
   emit(gpu, load_constants, .offset = GPU_DATA, .size = 32);
   gpu_expect_fault(gpu, "outside the 0x8000 bytes that its base address");

   emit_setup(gpu);
   emit(gpu, load_constants, .offset = CONSTANTS, .size = 64);
   emit_walker(gpu, .groups_x = 1);
   gpu_expect_fault(gpu, "it reads 3 registers of constants, and 2 are loaded");

   emit_setup(gpu);
   emit(gpu, compute_state, .max_threads = 56, .scratch = 0x400);
   emit_walker(gpu, .groups_x = 1);
   gpu_expect_fault(gpu, "the scratch space");
}

static void
needs_stalls_and_invalidations(void **state)
{
   struct gpu *gpu = *state;

   write_kernel(gpu, 0);
   emit_dispatch(gpu);
   emit_configuration(gpu);
   emit_walker(gpu, .groups_x = 1);
   gpu_expect_fault(gpu,
                    "MEDIA_VFE_STATE needs a stall after the last dispatch");

   emit_dispatch(gpu);
   select_pipeline(gpu, PIPELINE_3D);
   gpu_expect_fault(gpu, "changing the pipeline needs a stall");

   emit_dispatch(gpu);
   emit(gpu, pipe_control, .stall = true, .flush_data = true);
   select_pipeline(gpu, PIPELINE_3D);
   emit_bases(gpu, GPU_BASE + 4096);
   select_pipeline(gpu, PIPELINE_COMPUTE);
   emit_walker(gpu, .groups_x = 1);
   gpu_expect_fault(gpu, "the state cache was not invalidated");
}

static void
needs_a_stall_to_move_a_base(void **state)
{
   struct gpu *gpu = *state;

   write_kernel(gpu, 0);
   emit_dispatch(gpu);
   emit_bases(gpu, GPU_BASE + 4096);
   gpu_expect_fault(gpu, "moving a base address needs a stall");
}

static void
needs_a_flush_and_a_stall_to_read_results(void **state)
{
   struct gpu *gpu = *state;

   write_kernel(gpu, 1000);
   emit_dispatch(gpu);
   emit(gpu, copy_memory, .to = DATA(COUNTER), .from = DATA(COUNTER + 1));
   emit(gpu, pipe_control, .flush_data = true);
   emit(gpu, pipe_control, .stall = true);
   emit(gpu, copy_memory, .to = DATA(COUNTER), .from = DATA(10));
   gpu_run(gpu);
   assert_int_equal(gpu->data[COUNTER], 1010);
   gpu_new_context(gpu);

   emit_dispatch(gpu);
   emit(gpu, pipe_control, .stall = true, .flush_render_targets = true);
   emit(gpu, copy_memory, .to = DATA(COUNTER), .from = DATA(5));
   gpu_expect_fault(gpu, "the source needs a flush of the data cache first");

   emit_dispatch(gpu);
   emit(gpu, pipe_control, .flush_data = true);
   emit(gpu, copy_memory, .to = DATA(COUNTER), .from = DATA(0));
   gpu_expect_fault(gpu, "the source needs a stall after the flush first");
}

static void
destroying_the_context_ends_a_dispatch(void **state)
{
   struct gpu *gpu = *state;

   write_kernel(gpu, 1);
   emit_setup(gpu);
   emit(gpu, walker, .threads = THREADS, .groups_x = 1, .groups_y = UINT32_MAX,
        .groups_z = UINT32_MAX, .right_mask = 0x7, .bottom_mask = UINT32_MAX);
   gpu_abandon(gpu, 0);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      GPU_TEST(dispatches_and_counts),
      GPU_TEST(takes_sizes_and_a_predicate_from_registers),
      GPU_TEST(keeps_loaded_state_but_sees_new_code),
      GPU_TEST(names_the_faulting_instruction),
      GPU_TEST(refuses_inconsistent_state),
      GPU_TEST(needs_stalls_and_invalidations),
      GPU_TEST(needs_a_flush_and_a_stall_to_read_results),
      GPU_TEST_ON(tgl, destroying_the_context_ends_a_dispatch),
      GPU_TEST_ON(skl, needs_a_stall_to_move_a_base),
   };

   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
