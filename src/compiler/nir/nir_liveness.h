/* Which instructions a shader needs. */
#pragma once

#include "compiler/nir/nir_builder.h"

/* For each instruction 0 if it is dead, or else how many of its first
 * components extracts read (at least 1).
 */
uint8_t *nir_find_live(const nir_shader *s, arena *scratch);

/* nir_copy(), but a load keeps only the components that are live. */
void nir_copy_live(nir_builder *b, nir_ref ref, unsigned live_components);
