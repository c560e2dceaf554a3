/* The IR as text, which docs/ir.md describes. */
#pragma once

#include <stdio.h>

#include "compiler/nir/nir.h"

void nir_print(const nir_shader *s, FILE *out, arena *scratch);

/* One line for each instruction that is no literal, without `line=`. */
char *nir_instrs_text(const nir_shader *s, arena *results, arena *scratch);

/* Returns the shader just as it is written, validated but not simplified. Bad
 * text leaves through a's error exit, with the line as the place.
 */
nir_shader *nir_parse(const char *text, arena *a, arena *scratch);
