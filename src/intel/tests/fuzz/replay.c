/* Stands in for libFuzzer, under any compiler: replay ROUNDS FILE...
 *
 * It runs each file, and then that many mutants of it if the fuzzer has a
 * mutator. It fails unless some file is accepted, which shows that the seeds
 * still reach the end.
 */
#include <err.h>

#include "compiler/spirv/tests/harness.h"
#include "intel/tests/fuzz/fuzz.h"

#pragma weak LLVMFuzzerCustomMutator

#define ROOM_TO_GROW 1024

/* Each mutant that is accepted is the parent of the next. */
static void
run_mutants(struct module_file file, unsigned rounds, unsigned seed)
{
   size_t size = file.size, room = size + ROOM_TO_GROW;
   uint8_t *parent = malloc(2 * ALIGN_UP(room, 4));
   if (!parent)
      err(2, "a mutant");

   uint8_t *child = parent + ALIGN_UP(room, 4);
   memcpy(parent, file.words, size);
   for (unsigned i = 0; i < rounds; i++) {
      unsigned long before = fuzz_accepted;
      size_t length = LLVMFuzzerCustomMutator(memcpy(child, parent, size), size,
                                              room, seed + i);
      LLVMFuzzerTestOneInput(child, length);
      if (fuzz_accepted != before)
         memcpy(parent, child, size = length);
   }
   free(parent);
}

int
main(int argc, char **argv)
{
   if (argc < 3)
      errx(2, "usage: %s ROUNDS FILE...", argv[0]);

   unsigned rounds = strtoul(argv[1], NULL, 10), accepted = 0, mutants = 0;
   for (int i = 2; i < argc; i++) {
      struct module_file file = read_module_file(argv[i]);
      fuzz_accepted = 0;
      LLVMFuzzerTestOneInput((const uint8_t *)file.words, file.size);
      accepted += fuzz_accepted > 0;
      fuzz_accepted = 0;
      if (LLVMFuzzerCustomMutator)
         run_mutants(file, rounds, i * rounds);
      mutants += fuzz_accepted;
      free(file.words);
   }
   printf("%u of %d files were accepted, and %u mutants\n", accepted, argc - 2,
          mutants);
   return accepted ? 0 : 1;
}
