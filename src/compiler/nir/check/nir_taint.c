/* Where poison can go. The simulator follows each undefined bit by itself, so a
 * shader needs probes only where poison may arise and where it may do harm, and
 * only at those that this analysis joins.
 *
 * Poison passes through shared memory and scratch, each of which counts as one
 * value. It does not pass an address or a branch: the probe there defines it.
 */
#include "compiler/nir/check/nir_probe_builder.h"

struct analysis {
   const nir_shader *s;
   struct nir_taint taint;
   nir_origins shared, scratch, used;
   bool changed;
};

unsigned
nir_count_address_srcs(nir_op op)
{
   switch (op) {
   case nir_op_load_shared:
   case nir_op_store_shared:
   case nir_op_shared_atomic:
   case nir_op_load_scratch:
   case nir_op_store_scratch:
   case nir_op_load_push_constant:
   case nir_op_load_constant:
   case nir_op_ssbo_size: return 1;
   case nir_op_load_ubo:
   case nir_op_load_ssbo:
   case nir_op_store_ssbo:
   case nir_op_ssbo_atomic:
   case nir_op_ssbo_wide_atomic:
   case nir_op_load_global:
   case nir_op_store_global:
   case nir_op_global_atomic:
   case nir_op_global_wide_atomic:
   case nir_op_read_input_entry:
   case nir_op_read_output_entry: return 2;
   case nir_op_write_entry: return 3;
   case nir_op_image_load:
   case nir_op_image_store:
   case nir_op_image_atomic: return 5;
   default: return 0;
   }
}

static enum nir_use
use_in_access(nir_op op, unsigned src)
{
   unsigned address_srcs = nir_count_address_srcs(op);

   if (!address_srcs)
      return NIR_USE_NONE;
   if (src < address_srcs)
      return NIR_USE_ADDRESS;
   if (address_srcs == 1)
      return NIR_USE_NONE; /* Such memory keeps poison. */
   return op == nir_op_image_store ? NIR_USE_TEXEL : NIR_USE_STORE;
}

enum nir_use
nir_use_of_src(const nir_instr *instr, unsigned src)
{
   switch (instr->op) {
   case nir_op_if:
   case nir_op_break_if:
   case nir_op_demote_if:
   case nir_op_terminate_if: return NIR_USE_BRANCH;
   case nir_op_resource_index:
   case nir_op_load_input_handle:
   case nir_op_load_barycentric_at_sample:
   case nir_op_set_vertex_count: return NIR_USE_ADDRESS;
   case nir_op_stray_index:
   case nir_op_unrelated_pointers:
      return src == 0 ? NIR_USE_ADDRESS : NIR_USE_NONE;
   case nir_op_shuffle:
   case nir_op_read_invocation:
      return src == 1 ? NIR_USE_ADDRESS : NIR_USE_NONE;
   case nir_op_tex:
      return src <= NIR_TEX_SAMPLER ? NIR_USE_ADDRESS : NIR_USE_NONE;
   case nir_op_udiv:
   case nir_op_umod:
   case nir_op_idiv:
   case nir_op_irem:
   case nir_op_imod:
      return instr->bit_size == 64 ? NIR_USE_DIVISION : NIR_USE_NONE;
   case nir_op_store_output: return NIR_USE_OUTPUT;
   default: return use_in_access(instr->op, src);
   }
}

static bool
is_derivative(const nir_instr *instr)
{
   return (instr->op == nir_op_tex && nir_is_convergent(instr)) ||
          (instr->op >= nir_op_ddx_coarse && instr->op <= nir_op_ddy_fine);
}

bool
nir_reads_other_lane(nir_op op)
{
   return op == nir_op_shuffle || op == nir_op_read_invocation ||
          op == nir_op_quad_broadcast || op == nir_op_quad_swap;
}

static bool
is_origin(const nir_shader *s, nir_op op)
{
   switch (op) {
   case nir_op_read_variable:
   case nir_op_load_shared:
   case nir_op_shared_atomic: return true;
   case nir_op_ssbo_atomic:
   case nir_op_ssbo_wide_atomic:
   case nir_op_global_atomic:
   case nir_op_global_wide_atomic:
   case nir_op_image_atomic: return s->info.stage == SHADER_FRAGMENT;
   default: return nir_reads_other_lane(op);
   }
}

/* The copies that unrolling makes of an instruction share its bit. */
static void
find_origins(struct analysis *t, arena *a)
{
   const nir_shader *s = t->s;
   nir_origins *by_line = arena_zalloc(a, nir_origins, s->lines.count);
   unsigned count = 0, depth = 0;
   bool lanes_have_left = false;

   nir_foreach_ref(s, ref) {
      const nir_instr *instr = nir_instr_at(s, ref);
      nir_op op = instr->op;

      depth += op == nir_op_if || op == nir_op_loop;
      depth -= op == nir_op_endif || op == nir_op_endloop;
      lanes_have_left |= op == nir_op_demote_if || op == nir_op_terminate_if;
      t->taint.may_lack_lanes[ref] =
         is_derivative(instr) && (depth || lanes_have_left);

      if (is_origin(s, op) && !by_line[instr->line])
         by_line[instr->line] = (nir_origins)1 << count++ % NIR_ORIGIN_COUNT;
      if (is_origin(s, op))
         t->taint.own[ref] = by_line[instr->line];
   }
}

static void
add(struct analysis *t, nir_origins *set, nir_origins more)
{
   t->changed |= (more & ~*set) != 0;
   *set |= more;
}

static void
visit(struct analysis *t, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(t->s, ref);
   nir_origins passed = 0, own = t->taint.own[ref];

   for (unsigned i = 0; i < instr->num_srcs; i++) {
      nir_origins from = t->taint.reaching[nir_srcs(t->s, instr)[i]];
      if (from && nir_use_of_src(instr, i))
         t->used |= from;
      else
         passed |= from;
   }
   if (instr->op == nir_op_read_variable && !passed)
      own = 0;
   if (own || instr->op == nir_op_load_poison || t->taint.may_lack_lanes[ref])
      passed |= own | NIR_MAY_BE_POISON;

   if (instr->op == nir_op_store_shared || instr->op == nir_op_shared_atomic)
      add(t, &t->shared, passed);
   if (instr->op == nir_op_load_shared || instr->op == nir_op_shared_atomic)
      passed |= t->shared;
   if (instr->op == nir_op_store_scratch)
      add(t, &t->scratch, passed);
   if (instr->op == nir_op_load_scratch)
      passed |= t->scratch | NIR_MAY_BE_POISON;
   add(t, &t->taint.reaching[ref], passed);
}

/* A loop's phi that keeps all its origins, as a sum does, chooses nothing. */
static bool
chooses(const struct analysis *t, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(t->s, ref);
   const nir_origins *reaching = t->taint.reaching;

   if (instr->op != nir_op_phi)
      return instr->op == nir_op_bcsel || nir_reads_other_lane(instr->op);
   if (nir_op_at(t->s, nir_marker_link(t->s, ref)) == nir_op_loop)
      return reaching[instr->src[0]] & ~reaching[instr->src[1]];
   return instr->num_srcs > 1;
}

static bool
trail_varies(const struct analysis *t, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(t->s, ref);
   bool varies = chooses(t, ref);

   if (!(t->taint.reaching[ref] & ~NIR_MAY_BE_POISON) || !instr->bit_size ||
       instr->op == nir_op_shared_atomic || is_derivative(instr))
      return false;
   for (unsigned i = 0; i < instr->num_srcs; i++) {
      varies |= t->taint.trail_varies[nir_srcs(t->s, instr)[i]] &&
                !nir_use_of_src(instr, i);
   }
   return varies;
}

static void
find_varying_trails(struct analysis *t)
{
   do {
      t->changed = false;
      nir_foreach_ref(t->s, ref) {
         if (!t->taint.trail_varies[ref] && trail_varies(t, ref))
            t->changed = t->taint.trail_varies[ref] = true;
      }
   } while (t->changed);
}

struct nir_taint
nir_analyze_taint(const nir_shader *s, arena *a)
{
   struct analysis t = {
      .s = s,
      .taint.reaching = arena_zalloc(a, nir_origins, s->instrs.count),
      .taint.own = arena_zalloc(a, nir_origins, s->instrs.count),
      .taint.may_lack_lanes = arena_zalloc(a, bool, s->instrs.count),
      .taint.trail_varies = arena_zalloc(a, bool, s->instrs.count),
   };

   find_origins(&t, a);
   do {
      t.changed = false;
      nir_foreach_ref(s, ref)
         visit(&t, ref);
   } while (t.changed);

   nir_foreach_ref(s, ref)
      t.taint.own[ref] &= t.used & t.taint.reaching[ref];
   find_varying_trails(&t);
   return t.taint;
}
