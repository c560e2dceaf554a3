/* Seeded random compute and fragment shaders, as SPIR-V with their resources.
 * They have no races and no undefined results, so every correct run of one
 * with the same subgroups leaves the same bits.
 */
#pragma once

#include "intel/tests/harness/run.h"

struct program_options {
   uint64_t seed;

   /* Keep to what every Vulkan driver must compute alike: no NaN, infinity or
    * signed zero, and approximate functions only into a buffer of their own.
    */
   bool portable;

   bool small; /* A quarter of the usual statements. */

   /* For each statement, whether to leave it out; NULL keeps all. The rest of
    * the program stays as it was, which makes shrinking a simple search.
    */
   const bool *dropped;
};

struct program {
   struct scene scene;
   uint32_t statements;   /* Dropped ones too. */
   uint32_t instructions; /* In functions. */
};

struct program generate_program(const struct program_options *options,
                                arena *a);

/* Reads FIRST or FIRST..END. */
bool parse_seeds(const char *text, uint64_t *first, uint64_t *end);

/* All but the device. */
struct configuration random_configuration(uint64_t *state);

/* Advances the state, and returns 64 well-mixed bits. */
uint64_t next_random(uint64_t *state);
