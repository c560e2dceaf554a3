/* A static estimate of how long one thread takes over a kernel. It reads only
 * machine code, so it judges every compiler's schedules alike.
 */
#pragma once

#include "intel/isa/gen_isa.h"

struct gen_estimate {
   uint64_t cycles;
   uint64_t stalls; /* Of the cycles, those spent waiting for a result. */
};

bool gen_estimate_cycles(const struct gen_device *device, const uint8_t *code,
                         size_t size, struct gen_estimate *estimate,
                         struct error *error);
