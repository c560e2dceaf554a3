/* The surfaces that a host thread has in use, with what it has worked out about
 * them. State and mappings stay as they are throughout a job, and a packet's
 * own writes are not watched until it ends.
 */
#pragma once

#include "intel/sim/units/surface.h"

struct open_surface {
   uint64_t job, key;
   struct surface surface;
   uint32_t ready; /* A bit for each level that has been laid out. */
   bool knows_memory;
   const uint8_t *memory;
   struct isl_level levels[SURFACE_MAX_LEVELS];
};

static inline const struct isl_level *
open_surface_level(struct open_surface *open, unsigned index)
{
   if (unlikely(!sim_bit(open->ready, index))) {
      open->levels[index] = surface_level(&open->surface, index);
      open->ready |= 1u << index;
   }
   return &open->levels[index];
}

/* Where a surface's address is on the host, if the sampler may read all that is
 * in view without a check. Otherwise NULL.
 */
const uint8_t *open_surface_memory(struct open_surface *open,
                                   const struct sim *sim);
