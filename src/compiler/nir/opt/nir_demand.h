#pragma once

#include "compiler/nir/nir.h"

/* Live values that leave SIMD16 enough registers. */
#define NIR_ROOMY_DEMAND 44

/* By if or loop: about the most values that are live at once inside it. */
uint32_t *nir_estimate_demand(const nir_shader *s, const uint8_t *live,
                              arena *a);
