/* Gives the Python tests access to the library.
 *
 *   isa_tool PLATFORM disassemble|round-trip|validate|strict <KERNEL
 *   isa_tool PLATFORM random SEED COUNT >KERNEL
 */
#include <stdlib.h>

#include "intel/isa/gen_listing.h"
#include "intel/isa/tests/random_inst.h"

static bool
round_trip(const struct gen_device *device, const uint8_t *code, size_t size,
           struct error *error)
{
   struct gen_listing kernel;
   if (!gen_listing_decode(device, code, size, &kernel, error))
      return false;

   bool is_same = true;
   gen_listing_foreach(&kernel, at) {
      uint8_t bytes[GEN_INST_BYTES];
      gen_encode(device, &at->inst, bytes);
      if ((at->inst.compacted && !gen_compact(device, bytes, bytes)) ||
          memcmp(bytes, code + at->offset, gen_inst_size(&at->inst)) != 0)
         is_same = gen_listing_fault(&kernel, at, "encodes differently", error);
   }
   free(kernel.insts);
   return is_same;
}

/* iga64 refuses the Align16 instructions that it cannot pass off as Align1. */
static bool
iga_reads(const struct gen_inst *inst)
{
   if (!inst->align16 || gen_is_math_macro(inst))
      return true;

   const unsigned mask = inst->dst.swizzle;
   const bool is_ternary = gen_num_srcs(inst) == 3;
   const bool is_scalar =
      is_ternary && inst->exec_size == 4 && is_power_of_two(mask);
   bool reads =
      is_scalar || (mask == GEN_WRITE_MASK_XYZW && inst->exec_size > 1);

   for (unsigned n = 0; n < gen_num_srcs(inst); n++) {
      const struct gen_operand *src = &inst->src[n];
      const bool keeps_x = src->swizzle % 4 == 0;
      reads &= src->width <= 1 ||
               (src->vstride == 4 &&
                (is_ternary ? src->swizzle == GEN_SWIZZLE_XYZW : keeps_x));
   }
   return reads;
}

static void
write_random(const struct gen_device *device, unsigned seed, unsigned count)
{
   struct random random = {{seed}};

   for (unsigned i = 0; i < count; i++) {
      struct gen_inst inst;
      do {
         inst = random_inst(device, &random);
      } while (!iga_reads(&inst));

      uint8_t bytes[GEN_INST_BYTES];
      gen_encode(device, &inst, bytes);
      const bool is_compact = i % 4 && gen_compact(device, bytes, bytes);
      fwrite(bytes, is_compact ? GEN_COMPACT_INST_BYTES : GEN_INST_BYTES, 1,
             stdout);
   }
}

static bool
run(const struct gen_device *device, const char *command, struct error *error)
{
   static uint8_t code[16 << 20];
   const size_t size = fread(code, 1, sizeof(code), stdin);

   if (!feof(stdin))
      return error_set(error, ERROR_LIMIT, 0, "the kernel is too large");
   if (strcmp(command, "disassemble") == 0)
      return gen_disassemble(device, code, size, stdout, error);
   if (strcmp(command, "round-trip") == 0)
      return round_trip(device, code, size, error);
   if (strcmp(command, "validate") == 0)
      return gen_validate(device, code, size, error);
   if (strcmp(command, "strict") == 0)
      return gen_validate_strictly(device, code, size, error);
   return error_set(error, ERROR_INVALID, 0, "no such command");
}

int
main(int argc, char **argv)
{
   const struct gen_device *device =
      argc > 2 ? gen_device_by_name(argv[1]) : NULL;
   if (!device)
      return 2;

   struct error error;
   if (argc == 5 && strcmp(argv[2], "random") == 0) {
      write_random(device, strtoul(argv[3], NULL, 0),
                   strtoul(argv[4], NULL, 0));
   } else if (!run(device, argv[2], &error)) {
      fprintf(stderr, "byte %u: %s\n", error.place, error.message);
      return 1;
   }
   return 0;
}
