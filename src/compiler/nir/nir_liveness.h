/* Which instructions a shader needs, and copying only those. */
#pragma once

#include "compiler/nir/nir_builder.h"

/* For each instruction 0 if it is dead, or else how many of its first
 * components extracts read (at least 1).
 */
uint8_t *nir_find_live(const nir_shader *s, arena *scratch);

/* Builds a replacement for an instruction of b->from, or returns NIR_NONE. */
typedef nir_ref (*nir_replace_fn)(nir_builder *b, nir_ref ref, void *data);

/* Copies what is live, offering ALU operations to `replace` unless it is NULL.
 * Only instructions with a source that has changed are simplified again.
 */
void nir_copy_live(nir_builder *b, const uint8_t *live, nir_replace_fn replace,
                   void *data);
