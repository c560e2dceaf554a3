/* Decodes and disassembles whole kernels. */
#include "intel/isa/gen_listing.h"

#include <stdlib.h>

/* Kernels are padded with zeros to any multiple of 8 bytes. */
static bool
is_half_padding(const uint8_t *code, size_t size, size_t offset)
{
   static const uint8_t zeros[GEN_COMPACT_INST_BYTES];
   return size - offset == sizeof(zeros) &&
          memcmp(code + offset, zeros, sizeof(zeros)) == 0;
}

static int
compare_offset(const void *offset, const void *at)
{
   const int64_t wanted = *(const int64_t *)offset;
   const int64_t found = ((const struct gen_listed_inst *)at)->offset;
   return (wanted > found) - (wanted < found);
}

struct gen_listed_inst *
gen_listing_find(const struct gen_listing *kernel, int64_t offset)
{
   return bsearch(&offset, kernel->insts, kernel->count, sizeof(*kernel->insts),
                  compare_offset);
}

static void
mark_targets(struct gen_listing *kernel)
{
   gen_listing_foreach(kernel, at) {
      int64_t targets[2];
      const unsigned count = gen_jump_targets(&at->inst, at->offset, targets);
      for (unsigned i = 0; i < count; i++) {
         struct gen_listed_inst *target = gen_listing_find(kernel, targets[i]);
         if (target)
            target->is_target = true;
         kernel->end_is_target |= targets[i] == kernel->end;
      }
   }
}

bool
gen_listing_decode(const struct gen_device *device, const uint8_t *code,
                   size_t size, struct gen_listing *kernel, struct error *error)
{
   *kernel = (struct gen_listing){.device = device};
   if (size > GEN_MAX_KERNEL_BYTES) {
      return error_set(error, ERROR_LIMIT, ERROR_NO_PLACE,
                       "a kernel may have at most %u MiB of code",
                       GEN_MAX_KERNEL_BYTES >> 20);
   }

   kernel->insts =
      calloc(size / GEN_COMPACT_INST_BYTES + 1, sizeof(*kernel->insts));
   if (!kernel->insts)
      return error_set(error, ERROR_MEMORY, ERROR_NO_PLACE, "out of memory");

   while (kernel->end < size && !is_half_padding(code, size, kernel->end)) {
      struct gen_listed_inst *at = &kernel->insts[kernel->count++];
      at->offset = kernel->end;
      if (!gen_decode(device, code, size, at->offset, &at->inst, error)) {
         free(kernel->insts);
         kernel->insts = NULL;
         return false;
      }
      kernel->end += gen_inst_size(&at->inst);
   }

   mark_targets(kernel);
   return true;
}

bool
gen_listing_fault(const struct gen_listing *kernel,
                  const struct gen_listed_inst *at, const char *rule,
                  struct error *error)
{
   char text[GEN_INST_TEXT_SIZE];
   gen_format_inst(kernel->device, &at->inst, at->offset, text);

   size_t length = 0;
   for (const char *c = text; *c; c++) {
      if (*c != ' ' || (length && text[length - 1] != ' '))
         text[length++] = *c;
   }
   return error_set(error, ERROR_INVALID, at->offset, "%s: %.*s", rule,
                    (int)length, text);
}

bool
gen_disassemble(const struct gen_device *device, const uint8_t *code,
                size_t size, FILE *out, struct error *error)
{
   struct gen_listing kernel;
   if (!gen_listing_decode(device, code, size, &kernel, error))
      return false;

   bool starts_block = true;
   gen_listing_foreach(&kernel, at) {
      if (starts_block || at->is_target)
         fprintf(out, "L%u:\n", at->offset);
      starts_block =
         gen_has_flag(&at->inst, GEN_OPF_BRANCH) || at->inst.send.eot;

      char text[GEN_INST_TEXT_SIZE];
      gen_format_inst(device, &at->inst, at->offset, text);
      fprintf(out, "%s\n", text);
   }
   if (starts_block || kernel.end_is_target)
      fprintf(out, "L%u:\n", kernel.end);

   free(kernel.insts);
   return true;
}
