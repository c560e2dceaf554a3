/* Runs Intel's code on the simulator. That code works on silicon, so a fault
 * or a wrong result here is the simulator's.
 */
#include <math.h>
#include <stdlib.h>

#include "intel/isa/gen_isa.h"
#include "intel/sim/tests/calibration.h"
#include "intel/sim/tests/check.h"

#define MIN_KERNELS 20
#define MAX_KERNELS 64
#define DAMAGED_COPIES 40
#define PAYLOAD_BYTES 512

/* In the upper half, and so placed that `out` crosses a 4 GiB line. */
#define WORKLOAD_ADDRESS 0xffff8000ffffff80u

struct calibration {
   const struct gen_device *device;
   const struct foreign_kernel *kernel;
};

static const struct {
   size_t offset, size;
} buffers[] = {
   {offsetof(struct workload, out), sizeof(uint32_t[OUTPUT_DWORDS])},
   {offsetof(struct workload, a), sizeof(uint32_t[ITEMS])},
   {offsetof(struct workload, b), sizeof(float[ITEMS])},
};

static void
check_round_trip(const struct calibration *c)
{
   const uint8_t *code = c->kernel->code;
   struct gen_inst inst;
   struct error error;

   /* Zeros pad the code, and opcode 0 is illegal. */
   for (size_t at = 0; at < c->kernel->size && code[at];
        at += gen_inst_size(&inst)) {
      uint8_t bytes[GEN_INST_BYTES];
      assert_no_error(
         gen_decode(c->device, code, c->kernel->size, at, &inst, &error),
         error);
      gen_encode(c->device, &inst, bytes);
      assert_true(!inst.compacted || gen_compact(c->device, bytes, bytes));
      assert_memory_equal(bytes, code + at, gen_inst_size(&inst));
   }
}

static struct workload
make_workload(unsigned short seed)
{
   unsigned short state[] = {seed, 2, 3};
   struct workload w = {.n = 5 + seed};

   for (unsigned i = 0; i < ITEMS; i++) {
      w.a[i] = jrand48(state);
      w.b[i] = (float)(0.5 + 3.5 * erand48(state));
   }
   return w;
}

static void
write_argument(uint8_t *constants, const struct argument *argument, uint32_t n)
{
   const uint32_t local_size[] = {GROUP, 1, 1};
   uint8_t *place = constants + argument->offset;

   if (argument->type == ARGUMENT_LOCAL_SIZE ||
       argument->type == ARGUMENT_ENQUEUED_LOCAL_SIZE) {
      memcpy(place, local_size, argument->size);
   } else if (argument->type == ARGUMENT_ARG_BYVALUE) {
      memcpy(place, &n, sizeof(n));
   } else if (argument->type == ARGUMENT_BUFFER_ADDRESS ||
              argument->type == ARGUMENT_ARG_BYPOINTER) {
      uint64_t address = WORKLOAD_ADDRESS + buffers[argument->index].offset;
      memcpy(place, &address, sizeof(address));
   }
}

/* OpenCL has the local ids come before the arguments, so both are per thread.
 */
static void
write_payload(uint8_t *payload, const struct foreign_kernel *kernel,
              unsigned thread, uint32_t n)
{
   for (size_t lane = 0; lane < kernel->simd; lane++)
      payload[2 * lane] = (size_t)thread * kernel->simd + lane;
   for (const struct argument *a = kernel->arguments; a->type; a++)
      write_argument(payload + kernel->local_id_bytes, a, n);
}

static void
bind_workload(struct sim *sim, const struct foreign_kernel *kernel,
              struct workload *w)
{
   struct error error;

   assert_no_error(sim_map(sim, WORKLOAD_ADDRESS, w, sizeof(*w), &error),
                   error);
   for (unsigned i = 0; kernel->surfaces[i]; i++) {
      struct sim_surface surface = {
         .type = SIM_SURFACE_BUFFER,
         .address = WORKLOAD_ADDRESS + buffers[kernel->surfaces[i] - 1].offset,
         .width = buffers[kernel->surfaces[i] - 1].size,
      };
      assert_no_error(sim_bind_surface(sim, i, &surface, &error), error);
   }
}

struct outcome {
   bool succeeded;
   struct error error;
   unsigned features;
};

static unsigned
features_shown(const struct sim_stats *stats)
{
   return (stats->divergent_branches ? DIVERGES : 0) |
          (stats->barriers ? USES_BARRIER : 0) |
          (stats->shared_accesses ? USES_SHARED_MEMORY : 0) |
          (stats->atomics ? USES_ATOMICS : 0) |
          (stats->scratch_writes && stats->scratch_reads ? SPILLS : 0);
}

static struct outcome
simulate(const struct calibration *c, struct sim_options options,
         struct workload *w)
{
   const struct foreign_kernel *foreign = c->kernel;
   uint8_t payloads[GROUP / 8][PAYLOAD_BYTES] = {{0}};
   struct outcome outcome = {0};

   struct sim_kernel *kernel = sim_kernel_create(c->device, foreign->code,
                                                 foreign->size, &outcome.error);
   if (!kernel)
      return outcome;

   struct sim *sim = sim_create(c->device, &options);
   bind_workload(sim, foreign, w);

   struct sim_dispatch dispatch = {
      .kernel = kernel,
      .simd = foreign->simd,
      .group_count = {ITEMS / GROUP, 1, 1},
      .threads = GROUP / foreign->simd,
      .per_thread = {payloads, PAYLOAD_BYTES / GEN_GRF_BYTES},
      .shared_bytes = foreign->shared_bytes,
      .scratch_bytes = foreign->scratch_bytes,
   };
   for (unsigned i = 0; i < dispatch.threads; i++)
      write_payload(payloads[i], foreign, i, w->n);
   outcome.succeeded = sim_dispatch(sim, &dispatch, &outcome.error);
   outcome.features = features_shown(sim_get_stats(sim));

   sim_kernel_destroy(kernel);
   sim_destroy(sim);
   return outcome;
}

/* Whatever damaged code does, the host survives and a fault has a place. */
static void
check_damaged_copies(const struct calibration *c)
{
   struct foreign_kernel damaged = *c->kernel;
   uint8_t *code = test_malloc(damaged.size);
   unsigned short state[] = {1, 2, 3};
   unsigned faults = 0;

   damaged.code = code;
   for (unsigned i = 0; i < DAMAGED_COPIES; i++) {
      struct workload w = make_workload(0);
      memcpy(code, c->kernel->code, damaged.size);
      code[nrand48(state) % MIN2(damaged.size, 512)] ^= 1 << nrand48(state) % 8;

      struct outcome outcome = simulate(
         &(struct calibration){c->device, &damaged},
         (struct sim_options){.trust_timing = true, .instruction_limit = 500},
         &w);
      faults += !outcome.succeeded;
      assert_true(outcome.succeeded || outcome.error.place < damaged.size);
   }
   test_free(code);
   assert_int_not_equal(faults, 0);
}

static void
check_outputs(const uint32_t *actual, const uint32_t *expected, float tolerance)
{
   for (unsigned i = 0; i < OUTPUT_DWORDS; i++) {
      float x = bits_to_float(actual[i]), y = bits_to_float(expected[i]);
      if (actual[i] != expected[i] && !(fabsf(x - y) < tolerance * fabsf(y)))
         fail_msg("out[%u] is 0x%x and not 0x%x", i, actual[i], expected[i]);
   }
}

static void
calibrate(void **state)
{
   const struct calibration *c = *state;
   const struct expectation *expectation = find_expectation(c->kernel->name);

   assert_non_null(expectation);
   check_round_trip(c);

   /* In an empty block, Intel's spill code races on values that nothing uses.
    */
   const struct sim_options runs[] = {
      {.trust_timing = true},
      {.trust_timing = true,
       .fused = true,
       .fused_loops = true,
       .reverse_threads = true},
   };
   for (size_t seed = 0; seed < ARRAY_SIZE(runs); seed++) {
      struct workload actual = make_workload(seed), expected = actual;

      struct outcome outcome = simulate(c, runs[seed], &actual);
      assert_no_error(outcome.succeeded, outcome.error);
      assert_int_equal(outcome.features & expectation->features,
                       expectation->features);
      for (uint32_t id = 0; id < ITEMS; id++)
         expectation->compute(&expected, id);
      check_outputs(actual.out, expected.out, expectation->tolerance);
   }
   check_damaged_copies(c);
}

int
main(int argc, char **argv)
{
   const struct gen_device *device =
      argc > 1 ? gen_device_by_name(argv[1]) : NULL;
   const struct foreign_kernel *kernels =
      device == &gen_device_skl ? foreign_kernels_skl : foreign_kernels_tgllp;
   struct calibration calibrations[MAX_KERNELS];
   struct CMUnitTest tests[MAX_KERNELS];
   size_t count = 0;

   for (; kernels[count].name && count < MAX_KERNELS; count++) {
      calibrations[count] = (struct calibration){device, &kernels[count]};
      tests[count] = (struct CMUnitTest){.name = kernels[count].name,
                                         .test_func = calibrate,
                                         .initial_state = &calibrations[count]};
   }
   if (!device || count < MIN_KERNELS || kernels[count].name)
      return EXIT_FAILURE;

   cmocka_set_message_output(CM_OUTPUT_TAP);
   return _cmocka_run_group_tests(device->name, tests, count, NULL, NULL);
}
