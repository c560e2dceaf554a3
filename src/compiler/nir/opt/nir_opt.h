/* The steps of nir_optimize() and nir_move_values(). Each returns false, having
 * built nothing, if it finds nothing to do.
 */
#pragma once

#include "compiler/nir/nir_passes.h"

/* Turns the variables whose indices are all constant into SSA values. */
bool nir_opt_direct_vars(nir_builder *b);

/* Does the same for those that are small enough to index with selects. */
bool nir_opt_small_vars(nir_builder *b);

/* Gives each field of an array of records a variable of its own. */
bool nir_split_vars(nir_builder *b);

/* Moves every variable to constant data or scratch. */
bool nir_lower_vars_to_memory(nir_builder *b);

/* Turns loops that never repeat into ifs. */
bool nir_opt_one_trip(nir_builder *b);

/* Turns short ifs into selects and predicated breaks, demotes and kills. */
bool nir_opt_flatten(nir_builder *b);

bool nir_opt_unroll(nir_builder *b);

/* Computes once, before an if or a loop, what several arms or all trips do. */
bool nir_opt_hoist(nir_builder *b);

/* Computes inside an arm what only that arm reads. */
bool nir_opt_sink(nir_builder *b);
