/* Which instructions a shader needs. */
#pragma once

#include "compiler/nir/nir.h"

/* For each instruction 0 if it is dead, or else how many of its first
 * components extracts read (at least 1).
 */
uint8_t *nir_find_live(const nir_shader *s, arena *scratch);
