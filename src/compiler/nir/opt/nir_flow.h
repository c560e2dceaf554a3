/* Where a shader's breaks are, for passes that reshape its control flow. */
#pragma once

#include "compiler/nir/opt/nir_opt_util.h"

struct nir_marker {
   /* break_if: which source of the exit phis is its own. */
   uint16_t exit;
   /* if: whether it holds a break of the loop around it. */
   bool has_break;
   /* else, endif and endloop: whether every lane breaks before it gets here. */
   bool unreached;
};

struct nir_flow {
   const nir_shader *s;
   struct nir_marker *at; /* By instruction; set for markers only. */
   unsigned max_depth;
};

struct nir_flow nir_analyze_flow(const nir_shader *s, arena *a);

/* The endif or endloop of an if or a loop. */
static inline nir_ref
nir_flow_end(const struct nir_flow *flow, nir_ref start)
{
   nir_ref next = nir_marker_link(flow->s, start);
   return nir_op_at(flow->s, start) == nir_op_if
             ? nir_marker_link(flow->s, next)
             : next;
}

static inline unsigned
nir_count_phis(const nir_shader *s, nir_ref marker)
{
   unsigned count = 0;
   nir_foreach_phi(s, marker, phi)
      count++;
   return count;
}

static inline nir_ref
nir_after_phis(const nir_shader *s, nir_ref marker)
{
   return marker + 1 + nir_count_phis(s, marker);
}

/* The next instruction at the same depth, passing over a whole if or loop. */
static inline nir_ref
nir_flow_next(const struct nir_flow *flow, nir_ref ref)
{
   nir_op op = nir_op_at(flow->s, ref);
   return op == nir_op_if || op == nir_op_loop
             ? nir_after_phis(flow->s, nir_flow_end(flow, ref))
             : ref + 1;
}
