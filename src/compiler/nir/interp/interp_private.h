/* The state of a run, which the interpreter's files share. */
#pragma once

#include "compiler/nir/interp/nir_interp.h"

typedef uint32_t lane_mask;

/* An if or a loop that is under way. */
struct frame {
   nir_ref marker;
   lane_mask entered;
   lane_mask taken; /* Of an if: the lanes of its first arm. */
};

enum space {
   SPACE_BUFFER,
   SPACE_GLOBAL,
   SPACE_SHARED,
   SPACE_SCRATCH,
   SPACE_VARIABLE,
   SPACE_PUSH,
   SPACE_CONSTANT,
};

/* Where an access starts, in the object that it must stay inside. */
struct place {
   uint8_t *data;
   uint64_t size, offset;
};

struct interp {
   const struct nir_interp_options *options;
   const nir_shader *shader;
   arena *arena;

   uint32_t *first_row; /* Of each result, in a subgroup's `values`. */
   uint32_t num_rows;
   nir_ref *arm_end;       /* Of each if, else and loop. */
   uint32_t *break_number; /* Of each break_if, within its loop. */
   uint32_t *first_cell;   /* Of each variable. */
   uint32_t num_cells;
   uint64_t *phi_values; /* Room to read a marker's phis before any is set. */

   uint32_t groups[3], group[3];
   uint32_t *shared;
};

struct subgroup {
   struct interp *interp;
   unsigned id;
   nir_ref next;
   uint32_t steps;

   lane_mask active;
   lane_mask
      running; /* Launched, not terminated and not waiting after a break. */
   lane_mask alive; /* Launched and not terminated. */
   lane_mask helpers;
   struct frame frames[NIR_MAX_DEPTH];
   unsigned depth;
   uint32_t break_taken[NIR_INTERP_MAX_WIDTH];

   uint64_t *values; /* A row of lanes for each component of each result. */
   uint32_t *cells, *scratch;
   struct nir_interp_pixel *pixels;
   struct audit_lanes *audit; /* Or NULL. */
};

#define interp_fail(s, kind, ...)                                              \
   error_raise((s)->interp->arena->exit, kind, (s)->next, __VA_ARGS__)

static inline uint64_t *
interp_row(const struct subgroup *s, nir_ref ref, unsigned component)
{
   return s->values + (size_t)(s->interp->first_row[ref] + component) *
                         s->interp->options->width;
}

static inline uint64_t *
interp_src(const struct subgroup *s, const nir_instr *instr, unsigned i)
{
   return interp_row(s, nir_srcs(s->interp->shader, instr)[i], 0);
}

/* Of the instruction that is running. */
static inline uint64_t *
interp_result(const struct subgroup *s, unsigned component)
{
   return interp_row(s, s->next, component);
}

static inline uint64_t
interp_undefined(const struct subgroup *s, unsigned bit_size)
{
   uint64_t word = s->interp->options->undefined;
   return (word << 32 | word) & bit_mask(bit_size);
}

static inline bool
interp_is_uniform(const uint64_t *row, lane_mask lanes)
{
   foreach_bit(lane, lanes) {
      if (row[lane] != row[__builtin_ctz(lanes)])
         return false;
   }
   return true;
}

/* The active lanes in which a boolean is true. */
lane_mask interp_true_lanes(const struct subgroup *s, const uint64_t *row);

/* Runs to the shader's end, or to just past a workgroup barrier. */
void interp_run(struct subgroup *s);

/* Each returns false if the instruction is not of its kind. */
bool interp_access_memory(struct subgroup *s, const nir_instr *instr);
bool interp_cross_lanes(struct subgroup *s, const nir_instr *instr);
bool interp_load_system_value(struct subgroup *s, const nir_instr *instr);
