/* A value's trail is a word that says which origins it really came from in each
 * lane. An undefined value that was selected away is then not blamed for
 * another. A bit counts if it is set or poison.
 *
 * Most trails are constants, and those that no use sends are dead code.
 */
#include "compiler/nir/check/nir_probe_builder.h"

static nir_ref
constant_trail(nir_builder *b, nir_origins origins)
{
   origins &= ~NIR_MAY_BE_POISON;
   return nir_imm_int(b, (uint32_t)(origins | origins >> 32));
}

nir_ref
nir_trail_of(const struct nir_prober *p, nir_ref ref)
{
   return p->trails[ref] ?: constant_trail(p->b, p->taint.reaching[ref]);
}

void
nir_prepare_trails(const struct nir_prober *p, nir_ref marker)
{
   const nir_shader *s = p->b->from;

   /* A phi's constants must precede its marker. */
   nir_foreach_phi(s, marker, phi) {
      nir_foreach_src(s, phi, src)
         nir_trail_of(p, src);
   }
   if (nir_op_at(s, marker) != nir_op_endloop)
      return;

   nir_foreach_phi(s, nir_marker_link(s, marker), phi) {
      if (p->trails[phi]) {
         nir_set_back_edge(p->b, p->trails[phi],
                           nir_trail_of(p, nir_src_at(s, phi, 1)));
      }
   }
}

static nir_ref
phi_trail(const struct nir_prober *p, nir_ref phi)
{
   nir_builder *b = p->b;
   nir_op marker = nir_op_at(b->from, nir_marker_link(b->from, phi));
   unsigned count = nir_instr_at(b->from, phi)->num_srcs;

   if (marker == nir_op_loop)
      return nir_loop_phi(b, nir_trail_of(p, nir_src_at(b->from, phi, 0)));

   nir_ref *trails = arena_alloc(b->scratch, nir_ref, count);
   for (unsigned i = 0; i < count; i++)
      trails[i] = nir_trail_of(p, nir_src_at(b->from, phi, i));
   return marker == nir_op_endloop ? nir_exit_phi(b, trails, count)
                                   : nir_if_phi(b, trails[0], trails[1]);
}

static nir_ref
is_active(nir_builder *b, nir_ref lane)
{
   nir_ref active = nir_ushr(b, nir_ballot(b, nir_imm_bool(b, true)), lane);

   return nir_iand(b, nir_with_imm(ult, b, lane, 32),
                   nir_with_imm(ine, b, nir_with_imm(iand, b, active, 1), 0));
}

static nir_ref
other_lane_trail(const struct nir_prober *p, nir_ref ref)
{
   nir_builder *b = p->b;
   nir_ref passed = nir_trail_of(p, nir_src_at(b->from, ref, 0));
   if (!p->taint.own[ref])
      return passed; /* No use will send it. */

   if (!nir_is_const(b->shader, passed))
      passed = nir_shuffle(b, passed, p->last.lane);
   return nir_bcsel(b, is_active(b, p->last.lane), passed,
                    constant_trail(b, p->taint.own[ref]));
}

static nir_ref
make_trail(const struct nir_prober *p, nir_ref ref)
{
   nir_builder *b = p->b;
   const nir_instr *instr = nir_instr_at(b->from, ref);
   const nir_ref *srcs = nir_srcs(b->from, instr);

   if (instr->op == nir_op_phi)
      return phi_trail(p, ref);
   if (nir_reads_other_lane(instr->op))
      return other_lane_trail(p, ref);
   if (instr->op == nir_op_bcsel) {
      nir_ref chosen = nir_bcsel(b, b->map[srcs[0]], nir_trail_of(p, srcs[1]),
                                 nir_trail_of(p, srcs[2]));
      return nir_ior(b, chosen, nir_trail_of(p, srcs[0]));
   }

   nir_ref trail = constant_trail(b, p->taint.own[ref]);
   for (unsigned i = 0; i < instr->num_srcs; i++) {
      if (!nir_use_of_src(instr, i))
         trail = nir_ior(b, trail, nir_trail_of(p, srcs[i]));
   }
   /* A subgroup operation may take its result from any lane. */
   return nir_is_convergent(instr) ? nir_reduce(b, trail, NIR_REDUCTION_IOR, 0)
                                   : trail;
}

void
nir_extend_trail(const struct nir_prober *p, nir_ref ref)
{
   nir_builder *b = p->b;

   b->flags = 0;
   if (p->taint.trail_varies[ref] &&
       nir_op_at(b->shader, b->map[ref]) != nir_op_undef)
      p->trails[ref] = make_trail(p, ref);
}
