/* What the files of the builder share. */
#pragma once

#include "compiler/nir/nir_builder.h"

/* What has become of an if or a loop. */
enum nir_form {
   FORM_EMITTED,
   FORM_SKIPPED,   /* All of it is unreachable. */
   FORM_SWAPPED,   /* The then arm is empty, so the condition is inverted. */
   FORM_THEN_ONLY, /* One arm runs in the enclosing scope, with no markers. */
   FORM_ELSE_ONLY,
   FORM_SELECT, /* No markers: phis are selects and exits get the condition. */
   FORM_BODY,   /* A loop's body runs once, with no markers. */
};

#define NO_BREAK UINT32_MAX
#define NO_LOOP UINT32_MAX

struct nir_construct {
   enum nir_form form;
   nir_ref start; /* Its first marker, or where that would have been. */

   nir_ref condition, else_marker;
   bool in_else;
   bool arm_left[2]; /* No lane reaches the end of the then or else arm. */
   /* Which of the loop's break_ifs has replaced the arm that is not kept. */
   uint32_t hoisted_break;

   nir_ref source_loop; /* In b->from, if it is a copy. */
   bool runs_once;
   uint32_t outer_loop;
   uint32_t first_break, emitted_breaks, first_back_edge;
};

struct nir_back_edge {
   nir_ref phi, source_value;
};

/* A value can be reused while the stamp it was made under is still current.
 * Stamp n belongs to the open scope at depth n; the last one changes whenever
 * the set of live lanes may. A stamp holds its own number in its low bits.
 */
#define STAMP_NUMBER_BITS 9
#define LIVE_LANES_STAMP (NIR_MAX_DEPTH + 1)

struct nir_numbered_value {
   uint32_t tagged_ref; /* The bits above the reference are from its hash. */
   uint32_t stamp;
};

struct nir_builder_state {
   /* By instruction: the first value that has it as its newest source. That is
    * near in memory, so only the others go to the open-addressed hash table.
    */
   struct nir_numbered_value *first_users, *values;
   uint32_t first_users_size;
   uint32_t values_mask, num_values;
   nir_ref prefetched; /* In b->from: the constants before it have been. */

   uint32_t depth; /* Of emitted constructs. */
   uint32_t rewrite_depth;
   bool unreachable;

   VEC(struct nir_construct) open;
   struct nir_construct closed; /* The one that phis now follow. */
   uint32_t loop;               /* The innermost one's place in `open`. */

   /* For each break_if offered to the open loops: its number among those that
    * its loop has emitted, or NO_BREAK.
    */
   VEC(uint32_t) breaks;
   VEC(struct nir_back_edge) back_edges;

   uint32_t stamps[LIVE_LANES_STAMP + 1];
};

static inline void
nir_renew_stamp(nir_builder *b, unsigned number, nir_ref cause)
{
   b->state->stamps[number] = cause << STAMP_NUMBER_BITS | number;
}

/* Like nir_builder_init_from(), in the memory of `spare` if that is not NULL.
 */
void nir_builder_init_reusing(nir_builder *b, const nir_shader *from,
                              nir_shader *spare, arena *a, arena *scratch);

/* Appends an instruction as it is. Its sources are taken from `srcs`. */
nir_ref nir_append(nir_builder *b, nir_instr instr, const nir_ref *srcs);

nir_ref nir_build_alu(nir_builder *b, nir_op op, unsigned bit_size, nir_ref x,
                      nir_ref y, nir_ref z);

/* Starts to bring the constant's place in the hash table into the cache. */
void nir_prefetch_constant(const nir_builder *b, const nir_instr *constant);

void nir_open_if(nir_builder *b, nir_ref condition, enum nir_form form);
void nir_open_loop(nir_builder *b, enum nir_form form);

/* Emits a break_if ahead of the arm that holds it. Returns its number. */
uint32_t nir_emit_break(nir_builder *b, nir_ref condition);

/* The condition of an exit, given that its if may have no markers. */
nir_ref nir_guard_exit(nir_builder *b, nir_ref condition);

/* Sets the links of well-nested markers that were appended as they are. */
void nir_link_markers(nir_shader *s);
