/* Random messages to random surfaces and samplers must work or fault. Most of
 * the worth of this is under the sanitizers. The argument is the number of
 * trials for each unit.
 */
#include <stdio.h>
#include <stdlib.h>

#include "intel/genxml/gen_surface.h"
#include "intel/isl/isl.h"
#include "intel/sim/streamer/context.h"
#include "intel/sim/tests/batch_rig.h"

#define PAYLOAD_REGISTERS 15
#define SURFACE_TYPE_BUFFER 4

/* Offsets in the memory, which is every base address. */
enum {
   KERNEL = 0x1000,
   INTERFACE = 0x2000,
   BINDING_TABLE = 0x2040,
   SURFACE = 0x2080,
   SAMPLER = 0x20c0,
   CONSTANTS = 0x2100, /* The descriptor, then the payload. */
   IMAGE = GPU_DATA,
};

struct unit {
   const char *name;
   unsigned sfid;
};

struct trial {
   struct gpu gpu; /* Only for its memory: no kernel interface is involved. */
   struct streamer *streamer;
   unsigned short random[3];
};

static unsigned trials = 4000;

static uint32_t
below(struct trial *t, uint32_t limit)
{
   return (uint32_t)(jrand48(t->random) >> 4) % limit;
}

static void
write_kernel(struct gpu *gpu, const struct unit *unit)
{
   char text[512];
   int length = sprintf(text, "(W) mov (8|M0) r127.0<1>:ud r0.0<8;8,1>:ud\n"
                              "(W) mov (1|M0) a0.0<1>:ud r1.0<0;1,0>:ud\n");

   if (gpu->device->ver == 9) {
      sprintf(text + length,
              "send (8|M0) r40 r2 %u a0.0\n"
              "(W) send (8|M0) null r127 0x27 0x02000010 {EOT}\n",
              unit->sfid);
   } else {
      sprintf(text + length,
              "send.%s (8|M0) r40 r2 null 0x0 a0.0\n"
              "(W) send.ts (8|M0) null r127 null 0x0 0x02000000 {EOT}\n",
              unit->name);
   }
   assemble_bytes(gpu->device, text, gpu->memory + KERNEL / 4);
}

static void
write_batch(struct gpu *gpu)
{
   unsigned registers = 1 + PAYLOAD_REGISTERS;

   gen_pack_interface(
      gpu->device->ver, gpu->memory + INTERFACE / 4,
      &(struct gen_interface){.kernel = KERNEL,
                              .threads = 1,
                              .binding_table = BINDING_TABLE,
                              .samplers = SAMPLER,
                              .shared_size = 1,
                              .cross_thread_registers = registers});
   gpu->memory[BINDING_TABLE / 4] = SURFACE;

   gpu->next = gpu->memory;
   gpu_begin_compute(gpu);
   emit(gpu, compute_state, .max_threads = 1, .constant_registers = registers);
   emit(gpu, load_interfaces, .offset = INTERFACE, .size = 32);
   emit(gpu, load_constants, .offset = CONSTANTS, .size = 32 * registers);
   emit(gpu, walker, .threads = 1, .groups_x = 1, .groups_y = 1, .groups_z = 1,
        .right_mask = 0xff, .bottom_mask = UINT32_MAX);
   emit(gpu, batch_end, 0);
}

static void
flip_bits(struct trial *t, uint32_t offset, unsigned dwords, unsigned count)
{
   while (count--)
      t->gpu.memory[offset / 4 + below(t, dwords)] ^= 1u << below(t, 32);
}

static void
write_random_state(struct trial *t)
{
   struct gen_surface_state surface = {
      .align_width = 1,
      .align_height = 1,
      .cube_faces = 0x3f,
      .select_red = 4,
      .select_green = 5,
      .select_blue = 6,
      .select_alpha = 7,
      .array_pitch = 4,
      .address = GPU_BASE + IMAGE,
   };

   do
      surface.format = below(t, 1024);
   while (!isl_format_info(surface.format));
   surface.type = below(t, SURFACE_TYPE_BUFFER + 1);
   if (!below(t, 3)) {
      surface.format = ISL_FORMAT_RAW;
      surface.type = SURFACE_TYPE_BUFFER;
   }
   surface.array = below(t, 2);
   surface.tile_mode = below(t, 4);
   surface.width = 1 + below(t, 9);
   surface.height = 1 + below(t, 9);
   surface.depth = 1 + below(t, 3);
   surface.last_level = below(t, 4);
   surface.pitch = 1u << below(t, 10);
   gen_pack_surface_state(t->gpu.device->ver, t->gpu.memory + SURFACE / 4,
                          &surface);
   flip_bits(t, SURFACE, 8, below(t, 6));

   memset(t->gpu.memory + SAMPLER / 4, 0, SIM_SAMPLER_STATE_BYTES);
   flip_bits(t, SAMPLER, SIM_SAMPLER_STATE_BYTES / 4, below(t, 32));
   flip_bits(t, IMAGE, 1024, 64);
}

static uint32_t
awkward_dword(struct trial *t, unsigned style)
{
   static const uint32_t edges[] = {0,          0x80000000, 0x7fffffff,
                                    0xffffffff, 0x7f800000, 0xff800000,
                                    0x7f7fffff, 0x4f000000, 0x3f800000};

   switch (below(t, 8) ? style : below(t, 5)) {
   case 0: return below(t, 3);
   case 1: return 8 * below(t, 8);
   case 2: return float_to_bits(3 * (float)erand48(t->random) - 1);
   case 3: return edges[below(t, ARRAY_SIZE(edges))];
   default: return jrand48(t->random);
   }
}

static void
write_random_message(struct trial *t, const struct unit *unit)
{
   uint32_t *constants = t->gpu.memory + CONSTANTS / 4;
   unsigned style = below(t, 4);
   uint32_t control = below(t, 1u << 20) & ~0xffu;

   if (unit->sfid == GEN_SFID_SAMPLER)
      control = (control & ~0x40f00u) | 0x20000 | below(t, 4) / 3 << 30;
   else if (!below(t, 4))
      control |= 252 + below(t, 4);
   constants[0] = control | (1 + below(t, 9)) << 25 | below(t, 5) << 20;
   for (unsigned i = 0; i < 8 * PAYLOAD_REGISTERS; i++)
      constants[8 + i] = awkward_dword(t, style);
}

/* Few random lengths are right, so take those that the fault asks for. */
static bool
mend_length(uint32_t *descriptor, const char *fault)
{
   static const char needs[] = "the message needs ";
   const char *number = strstr(fault, needs);
   char *kind;

   if (!number)
      return false;

   uint32_t length = strtoul(number + strlen(needs), &kind, 10);
   unsigned shift = kind[1] == 'p' ? 25 : 20;
   if (!length || length > PAYLOAD_REGISTERS)
      length = 0;
   *descriptor = (*descriptor & ~(0xfu << shift)) | length << shift;
   return true;
}

static bool
message_works(struct trial *t)
{
   const struct sim_mapping mapping = {GPU_BASE, GPU_BYTES,
                                       (uint8_t *)t->gpu.memory};
   const struct streamer_batch batch = {GPU_BASE, &mapping, 1, NULL};

   for (unsigned attempt = 0; attempt < 3; attempt++) {
      const char *fault = streamer_run(t->streamer, &batch);
      if (!fault) {
         gpu_save_seed(&t->gpu);
         return true;
      }
      assert_non_null(strstr(fault, "send"));
      if (!mend_length(t->gpu.memory + CONSTANTS / 4, fault))
         break;
   }
   return false;
}

static void
damaged_messages_work_or_fault(void **state)
{
   static const struct unit units[] = {{"smpl", GEN_SFID_SAMPLER},
                                       {"dc0", GEN_SFID_DATA_PORT_0},
                                       {"dc1", GEN_SFID_DATA_PORT_1}};
   uint32_t *code = test_malloc(IMAGE);
   struct trial t = {
      .gpu = {.device = *state, .memory = calloc(1, GPU_BYTES)},
      .streamer = streamer_create(*state, NULL),
   };

   for (unsigned u = 0; u < ARRAY_SIZE(units); u++) {
      unsigned worked = 0;

      write_kernel(&t.gpu, &units[u]);
      write_batch(&t.gpu);
      memcpy(code, t.gpu.memory, IMAGE);
      for (unsigned i = 0; i < trials; i++) {
         memcpy(t.gpu.memory, code, IMAGE);
         write_random_state(&t);
         write_random_message(&t, &units[u]);
         worked += message_works(&t);
      }
      assert_in_range(worked, trials / 200, trials / 2);
   }
   streamer_destroy(t.streamer);
   free(t.gpu.memory);
   test_free(code);
}

int
main(int argc, char **argv)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(damaged_messages_work_or_fault,
                                (void *)&gen_device_skl),
      cmocka_unit_test_prestate(damaged_messages_work_or_fault,
                                (void *)&gen_device_tgl),
   };

   if (argc > 1)
      trials = strtoul(argv[1], NULL, 10);
   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
