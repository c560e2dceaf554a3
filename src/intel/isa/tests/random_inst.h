/* Seeded random instructions, filled in as a compiler would fill them. */
#pragma once

#include "intel/isa/gen_isa.h"

/* The state of nrand48(), whose sequence POSIX fixes. */
struct random {
   unsigned short state[3];
};

unsigned random_below(struct random *random, unsigned limit);

/* One that the validator accepts. Its jumps go to itself. */
struct gen_inst random_inst(const struct gen_device *device,
                            struct random *random);
