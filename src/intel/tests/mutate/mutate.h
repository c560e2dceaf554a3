/* Seeded changes to a valid SPIR-V module, most of which leave it valid. */
#pragma once

#include "intel/tests/harness/scene.h"

struct mutant {
   struct module module;
   bool keeps_meaning; /* Its defined results must be its parent's. */
};

struct mutant mutate(struct module parent, uint64_t *random, arena *a);
