/* The part of nir_opt_late() that rebuilds sums of products. */
#pragma once

#include "compiler/nir/nir_builder.h"

struct nir_fuser {
   const nir_shader *s;
   uint32_t *uses;
   bool *needed_unfused; /* Something other than an inexact add reads it. */
   /* Of a sum of products that has one use and starts with a bare multiply:
    * how many it has. Otherwise 0.
    */
   uint8_t *open_chain;
   struct nir_factored_sum **factored; /* Of a sum with one use, or NULL. */
};

/* Counts the uses in b->from. */
struct nir_fuser nir_fuser_for(nir_builder *b, const uint8_t *live);

/* Builds a cheaper form of an instruction of b->from, or returns NIR_NONE. */
nir_ref nir_fuse(struct nir_fuser *f, nir_builder *b, nir_ref ref);
