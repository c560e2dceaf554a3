/* What seeded testers share: their ranges, and how a seed has a scene run. */
#include <stdlib.h>

#include "intel/compiler/gen_compile.h"
#include "intel/tests/random/random_program.h"

bool
parse_seeds(const char *text, uint64_t *first, uint64_t *end)
{
   char *rest;
   *first = strtoull(text, &rest, 10);
   *end = strncmp(rest, "..", 2) ? *first + 1 : strtoull(rest + 2, &rest, 10);
   return rest != text && !*rest;
}

struct configuration
random_configuration(uint64_t *state)
{
   struct configuration config = {.simd = 8u << next_random(state) % 3};
   config.size_mode = next_random(state) % SIZE_MODE_COUNT;
   config.debug |= next_random(state) % 4 ? 0 : GEN_DEBUG_SPILL;
   config.debug |= next_random(state) % 6 ? 0 : GEN_DEBUG_BINDLESS;
   config.sim.fused = next_random(state) % 2;
   config.sim.reverse_threads = next_random(state) % 2;
   return config;
}
