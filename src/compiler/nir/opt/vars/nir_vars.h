/* How a shader uses its variables, which decides what becomes of each. */
#pragma once

#include "compiler/nir/opt/nir_opt_util.h"

/* The cells that one load_var or store_var may touch. */
struct nir_cell_range {
   uint32_t first, stride;
   uint32_t count; /* 0 if it is surely out of bounds. */
};

/* `index` is the access's index, as an instruction of `s`. */
struct nir_cell_range nir_cell_range(const nir_shader *s,
                                     const nir_instr *access, nir_ref index);

#define NIR_MAX_SELECTED_CELLS 16
#define NIR_MAX_REGISTER_CELLS 64

/* Whether a run-time index into a variable can do without memory. */
static inline bool
nir_fits_selects(uint32_t candidates, uint32_t num_cells)
{
   return candidates <= NIR_MAX_SELECTED_CELLS &&
          num_cells <= NIR_MAX_REGISTER_CELLS;
}

struct nir_var_use {
   bool accessed, loaded;
   bool is_table;          /* Each cell has just one constant to be read. */
   uint32_t widest_access; /* In cells. */
   uint64_t cells_reached; /* By all its accesses with a run-time index. */
   uint32_t first_cell;    /* With all accessed variables end to end. */
};

struct nir_var_survey {
   struct nir_var_use *uses; /* By variable. */
   uint32_t num_cells;
   nir_ref *table_values; /* By cell: a const, or NIR_NONE if unwritten. */
};

struct nir_var_survey nir_survey_vars(const nir_shader *s, arena *a);

static inline bool
nir_is_var_access(nir_op op)
{
   return op == nir_op_load_var || op == nir_op_store_var;
}
