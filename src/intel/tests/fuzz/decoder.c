/* Fuzzes all that reads machine code, for both GPUs. An instruction that
 * decodes and is valid must also encode, and then decode to the same text.
 */
#include "intel/isa/gen_cycles.h"
#include "intel/sim/sim.h"
#include "intel/tests/fuzz/fuzz.h"

static void
check_encoding(const struct gen_device *device, struct gen_inst inst)
{
   char before[GEN_INST_TEXT_SIZE], after[GEN_INST_TEXT_SIZE];
   uint8_t bytes[GEN_INST_BYTES], compact[GEN_COMPACT_INST_BYTES];
   struct error error;

   inst.compacted = false;
   gen_format_inst(device, &inst, 0, before);
   if (gen_validate_inst(device, &inst))
      return;

   gen_encode(device, &inst, bytes);
   fuzz_require(gen_decode(device, bytes, sizeof(bytes), 0, &inst, &error),
                "%s, once encoded: %s", error.message, before);
   gen_format_inst(device, &inst, 0, after);
   fuzz_require(!strcmp(before, after), "encoding turns %s into %s", before,
                after);
   if (gen_compact(device, bytes, compact)) {
      fuzz_require(
         gen_decode(device, compact, sizeof(compact), 0, &inst, &error),
         "%s, once compacted: %s", error.message, before);
   }
}

static void
read_kernel(const struct gen_device *device, const uint8_t *code, size_t size)
{
   struct gen_estimate estimate;
   struct error error;
   char *text;
   size_t length;

   FILE *listing = open_memstream(&text, &length);
   if (gen_disassemble(device, code, size, listing, &error))
      fuzz_accepted++;
   else
      fuzz_check_refusal(&error);
   fclose(listing);
   free(text);

   if (!gen_validate_strictly(device, code, size, &error))
      fuzz_check_refusal(&error);
   if (!gen_estimate_cycles(device, code, size, &estimate, &error))
      fuzz_check_refusal(&error);

   struct sim_kernel *kernel = sim_kernel_create(device, code, size, &error);
   if (kernel)
      sim_kernel_destroy(kernel);
   else
      fuzz_check_refusal(&error);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   const struct gen_device *devices[] = {&gen_device_skl, &gen_device_tgl};

   for (size_t i = 0; i < ARRAY_SIZE(devices); i++) {
      struct gen_inst inst;
      struct error error;
      for (size_t at = 0;
           at < size && gen_decode(devices[i], data, size, at, &inst, &error);
           at += gen_inst_size(&inst))
         check_encoding(devices[i], inst);
      read_kernel(devices[i], data, size);
   }
   return 0;
}
