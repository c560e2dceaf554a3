/* Checks a shader against the rules that nir.h and the tables state. */
#pragma once

#include "compiler/nir/nir.h"

/* On failure, the error's place is the first instruction at fault. */
bool nir_validate(const nir_shader *s, arena *scratch, struct error *error);

/* Only that markers nest and phis follow them, which links depend on. */
bool nir_validate_nesting(const nir_shader *s, struct error *error);
