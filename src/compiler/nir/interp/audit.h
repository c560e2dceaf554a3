/* An audit stops a run whose results a correct compiler could change. It errs
 * on the side of stopping. Where SPIR-V leaves a value open and nir_opcodes.py
 * settles it, the value counts as defined.
 */
#pragma once

#include "compiler/nir/interp/interp_private.h"

enum certainty {
   CERTAIN,
   VAGUE, /* A float that is known but for its bits: any NaN, or either zero. */
   UNDEFINED,
};

struct nir_interp_audit {
   struct history **buffers, *shared; /* One for each byte. */
   uint32_t groups, subgroups;        /* So far. */
};

/* What an audit knows of one subgroup. */
struct audit_lanes {
   uint32_t number;
   uint32_t buffer_barriers, shared_barriers;
   uint8_t *values,
      *cells; /* enum certainty, laid out as the subgroup's are. */
   uint8_t *phi_values;
};

static inline uint8_t *
audit_row(const struct subgroup *s, nir_ref ref, unsigned component)
{
   return s->audit->values + (interp_row(s, ref, component) - s->values);
}

static inline uint8_t *
audit_src(const struct subgroup *s, const nir_instr *instr, unsigned i)
{
   return audit_row(s, nir_srcs(s->interp->shader, instr)[i], 0);
}

#define audit_require(s, condition, reason)                                    \
   ((condition) ? (void)0 : interp_fail(s, ERROR_INVALID, reason))

/* A subgroup of pixels is a group of its own. */
void audit_begin_group(const struct interp *interp, arena *a);
void audit_launch(struct subgroup *s, arena *a);
void audit_phis(const struct subgroup *s, nir_ref marker, unsigned lane,
                unsigned choice);

/* After it has run if it has a result, and otherwise before. */
void audit_instr(const struct subgroup *s, const nir_instr *instr);

/* One lane is about to reach `count` values of `unit` bytes each. */
void audit_access(const struct subgroup *s, const nir_instr *instr,
                  enum space space, unsigned lane, struct place place,
                  unsigned unit, unsigned count);
