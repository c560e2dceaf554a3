/* Times encoding and compaction over seeded random instructions. Their mix
 * defeats branch prediction more than a real kernel does.
 */
#include <time.h>

#include "intel/isa/tests/random_inst.h"

#define COUNT 8192
#define PASSES 200

static double
nanoseconds_each(clock_t start)
{
   return 1e9 * (double)(clock() - start) / CLOCKS_PER_SEC / COUNT / PASSES;
}

static void
measure(const struct gen_device *device)
{
   static struct gen_inst insts[COUNT];
   static uint8_t code[COUNT][GEN_INST_BYTES];
   struct random random = {{1}};
   for (unsigned i = 0; i < COUNT; i++)
      insts[i] = random_inst(device, &random);

   clock_t start = clock();
   for (unsigned i = 0; i < COUNT * PASSES; i++)
      gen_encode(device, &insts[i % COUNT], code[i % COUNT]);
   printf("%s: encode %.1f ns", device->name, nanoseconds_each(start));

   uint8_t compact[GEN_COMPACT_INST_BYTES];
   start = clock();
   for (unsigned i = 0; i < COUNT * PASSES; i++)
      gen_compact(device, code[i % COUNT], compact);
   printf(", compact %.1f ns\n", nanoseconds_each(start));
}

int
main(void)
{
   measure(&gen_device_skl);
   measure(&gen_device_tgl);
   return 0;
}
