/* Finds the break that ends a loop after a known number of iterations. */
#pragma once

#include "compiler/nir/opt/nir_flow.h"

struct nir_trip_count {
   nir_ref limit;  /* That break_if, outside any if; NIR_NONE if none is. */
   uint32_t trips; /* Whole iterations before the one in which it is taken. */
   bool exact;     /* It is never taken earlier. */
};

struct nir_trip_count nir_count_trips(const struct nir_flow *flow, nir_ref loop,
                                      uint32_t max_trips);
