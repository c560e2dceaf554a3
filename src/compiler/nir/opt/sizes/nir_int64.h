/* 64-bit integer arithmetic, built from 32-bit halves. */
#pragma once

#include "compiler/nir/opt/nir_opt_util.h"

/* A narrower value has only its low half. */
typedef struct nir_pair {
   nir_ref low, high;
} nir_pair;

nir_pair nir_pair_imm(nir_builder *b, uint64_t value);
nir_pair nir_pair_select(nir_builder *b, nir_ref condition, nir_pair x,
                         nir_pair y);

typedef nir_pair nir_pair_fn(nir_builder *b, nir_op op, nir_pair x, nir_pair y);

/* Any operation with two 64-bit sources and a 64-bit result. */
nir_pair_fn nir_pair_binary;

/* Any operation with a 64-bit source or result. */
nir_pair nir_pair_alu(nir_builder *b, nir_op op, unsigned result_bits,
                      const nir_pair *srcs);

/* A reduce, inclusive_scan or exclusive_scan. */
nir_pair nir_pair_scan(nir_builder *b, const nir_instr *instr, nir_pair x);

/* The same for any operation: a loop that takes in the active lanes in turn. */
nir_pair nir_pair_visit_lanes(nir_builder *b, const nir_instr *instr,
                              nir_pair_fn *combine, nir_pair x);

/* Phis, for the loops that these functions build. */
static inline nir_pair
nir_pair_loop_phi(nir_builder *b, nir_pair entry)
{
   nir_ref low = nir_loop_phi(b, entry.low);
   return (nir_pair){low, nir_loop_phi(b, entry.high)};
}

static inline void
nir_pair_set_back_edge(nir_builder *b, nir_pair phi, nir_pair value)
{
   nir_set_back_edge(b, phi.low, value.low);
   nir_set_back_edge(b, phi.high, value.high);
}

static inline nir_pair
nir_pair_exit_phi(nir_builder *b, nir_pair value)
{
   nir_ref low = nir_exit_phi(b, &value.low, 1);
   return (nir_pair){low, nir_exit_phi(b, &value.high, 1)};
}
