/* Assembles test kernels with iga64, and runs tables of compute cases. */
#include "intel/sim/tests/rig.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define RESULT_ADDRESS 0x10000u

static const char gen9_end[] =
   "(W) mov (8|M0) r126.0<1>:ud 0:ud\n"
   "(W) sends (8|M0) null:ud r126 r10 0x4A 0x020A0200\n"
   "(W) mov (8|M0) r127.0<1>:ud r0.0<8;8,1>:ud\n"
   "(W) send (8|M0) null r127 0x27 0x02000010 {EOT}\n";

static const char gen12_end[] =
   "(W) sync.allwr null\n"
   "(W) mov (8|M0) r126.0<1>:ud 0:ud {@1}\n"
   "(W) send.dc0 (8|M0) null r126 r10 0x40 0x020A0200 {@1,$15}\n"
   "(W) mov (8|M0) r127.0<1>:ud r0.0<8;8,1>:ud\n"
   "(W) send.ts (8|M0) null r127 null 0x0 0x02000000 {EOT,@1}\n";

struct code {
   uint8_t bytes[4096];
   size_t size;
};

static struct code
run_assembler(const struct gen_device *device, const char *text, bool add_waits)
{
   int source = memfd_create("source", 0), binary = memfd_create("binary", 0);
   char platform[16], source_path[32], binary_path[32];

   assert_int_equal(write(source, text, strlen(text)), strlen(text));
   snprintf(platform, sizeof(platform), "-p=%s", device->iga_platform);
   snprintf(source_path, sizeof(source_path), "/dev/fd/%d", source);
   snprintf(binary_path, sizeof(binary_path), "/dev/fd/%d", binary);

   add_waits &= device->has_software_scoreboard;
   char *arguments[] = {
      IGA64,       platform, "-a",        "-Wnone",
      source_path, "-o",     binary_path, add_waits ? "-Xauto-deps" : NULL,
      NULL};
   pid_t child;
   int status;
   assert_int_equal(posix_spawn(&child, IGA64, NULL, NULL, arguments, environ),
                    0);
   assert_int_equal(waitpid(child, &status, 0), child);
   assert_int_equal(status, 0);

   struct code code;
   code.size = read(binary, code.bytes, sizeof(code.bytes));
   assert_in_range(code.size, 1, sizeof(code.bytes) - 1);
   close(source);
   close(binary);
   return code;
}

static struct sim_kernel *
load(const struct gen_device *device, struct code code,
     void (*edit)(struct gen_inst *inst))
{
   struct error error;

   if (edit) { /* The rig's own instruction comes first. */
      struct gen_inst inst;
      assert_no_error(gen_decode(device, code.bytes, code.size, GEN_INST_BYTES,
                                 &inst, &error),
                      error);
      edit(&inst);
      gen_encode(device, &inst, code.bytes + GEN_INST_BYTES);
   }

   struct sim_kernel *kernel =
      sim_kernel_create(device, code.bytes, code.size, &error);
   assert_no_error(kernel, error);
   return kernel;
}

struct sim_kernel *
assemble_kernel(const struct gen_device *device, const char *text,
                bool add_waits)
{
   return load(device, run_assembler(device, text, add_waits), NULL);
}

size_t
assemble_bytes(const struct gen_device *device, const char *text, void *bytes)
{
   struct code code = run_assembler(device, text, true);
   memcpy(bytes, code.bytes, code.size);
   return code.size;
}

void
assert_fault(bool succeeded, const struct error *error, const char *part)
{
   if (succeeded)
      fail_msg("there was no fault, and it should have said: %s", part);
   if (!strstr(error->message, part))
      fail_msg("\"%s\" lacks \"%s\"", error->message, part);
}

static void
bind_buffers(struct sim *sim, uint32_t result[8], uint32_t *data)
{
   struct sim_surface out = {SIM_SURFACE_BUFFER, .address = RESULT_ADDRESS,
                             .width = 32};
   struct sim_surface first = {SIM_SURFACE_BUFFER, .address = RIG_DATA_ADDRESS,
                               .width = 64};
   struct sim_surface second = first;
   struct error error;

   second.address += first.width;
   for (uint32_t i = 0; i < RIG_DATA_DWORDS; i++)
      data[i] = 100 + i;

   assert_no_error(
      sim_map(sim, RESULT_ADDRESS, result, out.width, &error) &&
         sim_map(sim, RIG_DATA_ADDRESS, data, RIG_DATA_DWORDS * sizeof(*data),
                 &error) &&
         sim_bind_surface(sim, 0, &out, &error) &&
         sim_bind_surface(sim, RIG_BUFFER, &first, &error) &&
         sim_bind_bindless_surface(sim, RIG_BINDLESS_HANDLE, &second, &error),
      error);
}

static void
run_on(const struct gen_device *device, const struct compute_case *c)
{
   uint32_t constants[3][8] = {{0, 1, 2, 3, 4, 5, 6, 7}};
   uint32_t result[8] = {0}, data[RIG_DATA_DWORDS];
   char text[4096];

   memcpy(constants[1], c->a, sizeof(c->a));
   memcpy(constants[2], c->b, sizeof(c->b));
   snprintf(text, sizeof(text), "(W) mov (8|M0) r10.0<1>:ud 0:ud\n%s\n%s",
            c->text,
            c->own_end          ? ""
            : device->ver >= 12 ? gen12_end
                                : gen9_end);

   struct sim_kernel *kernel =
      load(device, run_assembler(device, text, !c->own_waits), c->edit);
   struct sim *sim = sim_create(device, &c->options);
   bind_buffers(sim, result, data);
   if (c->bind)
      c->bind(sim);

   struct sim_dispatch dispatch = {
      .kernel = kernel,
      .simd = 8,
      .group_count = {1, 1, 1},
      .threads = MAX2(c->threads, 1),
      .right_mask = c->right_mask,
      .cross_thread = {constants, ARRAY_SIZE(constants)},
      .shared_bytes = RIG_SHARED_BYTES,
      .scratch_bytes = RIG_SCRATCH_BYTES,
   };
   struct error error;
   bool succeeded = sim_dispatch(sim, &dispatch, &error);
   sim_destroy(sim);
   sim_kernel_destroy(kernel);

   if (c->fault) {
      assert_fault(succeeded, &error, c->fault);
      return;
   }
   assert_no_error(succeeded, error);
   for (unsigned i = 0; i < ARRAY_SIZE(result); i++) {
      if (result[i] != c->result[i])
         fail_msg("%s: r10.%u is 0x%x and not 0x%x", device->name, i, result[i],
                  c->result[i]);
   }
}

static void
run_case(void **state)
{
   const struct compute_case *c = *state;

   if (c->platforms != GEN12)
      run_on(&gen_device_skl, c);
   if (c->platforms != GEN9)
      run_on(&gen_device_tgl, c);
}

int
run_compute_cases(const struct compute_case *cases, size_t count)
{
   struct CMUnitTest tests[count];

   for (size_t i = 0; i < count; i++) {
      tests[i] = (struct CMUnitTest){.name = cases[i].name,
                                     .test_func = run_case,
                                     .initial_state = (void *)&cases[i]};
   }
   cmocka_set_message_output(CM_OUTPUT_TAP);
   return _cmocka_run_group_tests("cases", tests, count, NULL, NULL) != 0;
}
