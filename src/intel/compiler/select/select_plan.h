/* What selection decides about each value before it knows the SIMD width: where
 * the value is kept, and which values share a register.
 */
#pragma once

#include "compiler/nir/nir.h"

/* The most that a lane can load. A longer load is from a uniform address. */
#define SELECT_VECTOR_WORDS 4

struct value_plan {
   /* Values that phis join and that are never live together form a web, and
    * share a register. This is one of the web's phis, or NIR_NONE.
    */
   nir_ref web;
   uint16_t num_uses;  /* Saturates. */
   bool is_scalar : 1; /* One copy for the whole subgroup, written unmasked. */
   bool is_divergent : 1;
   bool saturates : 1;   /* It computes its only user, an fsat, as well. */
   bool feeds_lanes : 1; /* Its last user needs a copy for each lane. */
   /* An if's phi whose else value may be put in place before the if. */
   bool is_preset : 1;
};

struct value_plan *select_plan_values(const nir_shader *nir, arena *a,
                                      arena *scratch);
void select_join_webs(const nir_shader *nir, struct value_plan *plan, arena *a);

/* A source modifier: it needs no instruction, but keeps its source alive. */
static inline bool
select_is_modifier(nir_op op)
{
   return op == nir_op_fneg || op == nir_op_fabs || op == nir_op_ineg ||
          op == nir_op_b2i;
}

/* The instruction that computes a value, which for an fsat may be its source.
 */
static inline nir_ref
select_producer(const nir_shader *nir, const struct value_plan *plan,
                nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(nir, ref);
   return instr->op == nir_op_fsat && plan[instr->src[0]].saturates
             ? instr->src[0]
             : ref;
}

/* The instruction whose register holds a value, modifiers aside. */
static inline nir_ref
select_holder(const nir_shader *nir, const struct value_plan *plan, nir_ref ref)
{
   while (select_is_modifier(nir_op_at(nir, ref)))
      ref = nir_instr_at(nir, ref)->src[0];
   return select_producer(nir, plan, ref);
}

static inline bool
select_is_loop_phi(const nir_shader *nir, nir_ref phi)
{
   return nir_op_at(nir, nir_marker_link(nir, phi)) == nir_op_loop;
}
