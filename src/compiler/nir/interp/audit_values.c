/* Follows which values are certain, and stops where one that is not would
 * decide a branch or become an output.
 */
#include "compiler/nir/interp/audit.h"
#include "compiler/nir/nir_eval.h"

/* Sums and products of so few bits stay exact when they are regrouped. */
#define PLAIN_UNIT 0.25
#define PLAIN_LIMIT 0x1p20

void
audit_launch(struct subgroup *s, arena *a)
{
   const struct interp *interp = s->interp;
   size_t width = interp->options->width;

   s->audit = arena_alloc(a, struct audit_lanes, 1);
   *s->audit = (struct audit_lanes){
      .number = ++interp->options->audit->subgroups,
      .values = arena_zalloc(a, uint8_t, width * interp->num_rows),
      .cells = arena_alloc(a, uint8_t, width * interp->num_cells),
      .phi_values = arena_alloc(a, uint8_t, interp->shader->instrs.count),
   };
   memset(s->audit->cells, UNDEFINED, width * interp->num_cells);
   nir_foreach_ref(interp->shader, ref) {
      if (nir_op_at(interp->shader, ref) == nir_op_undef)
         memset(audit_row(s, ref, 0), UNDEFINED, width);
   }
}

void
audit_phis(const struct subgroup *s, nir_ref marker, unsigned lane,
           unsigned choice)
{
   const nir_shader *shader = s->interp->shader;
   uint8_t *read = s->audit->phi_values;

   nir_foreach_phi(shader, marker, phi)
      read[phi] = audit_src(s, nir_instr_at(shader, phi), choice)[lane];
   nir_foreach_phi(shader, marker, phi)
      audit_row(s, phi, 0)[lane] = read[phi];
}

/* A denormal is not flushed here, so that it is not taken for zero. */
static double
number_at(const struct subgroup *s, nir_ref ref, unsigned lane)
{
   return double_operand(interp_row(s, ref, 0)[lane],
                         nir_instr_at(s->interp->shader, ref)->bit_size,
                         FLOAT_KEEP_DENORMALS_32);
}

static bool
is_plain(const struct subgroup *s, nir_ref ref, unsigned lane)
{
   double x = number_at(s, ref, lane);
   return nir_instr_at(s->interp->shader, ref)->bit_size >= 32 &&
          fabs(x) <= PLAIN_LIMIT && x / PLAIN_UNIT == trunc(x / PLAIN_UNIT);
}

static bool
is_approximate(nir_op op)
{
   return (op >= nir_op_frcp && op <= nir_op_fpow) || op == nir_op_fdiv;
}

/* Whether a float source leaves the operation one value. */
static bool
settles(const struct subgroup *s, const nir_instr *instr, nir_ref src,
        unsigned lane)
{
   bool is_vague = audit_row(s, src, 0)[lane] == VAGUE;

   if (!(instr->flags & NIR_EXACT) && !is_plain(s, src, lane))
      return false;
   /* As source modifiers these may flush a denormal, or keep it. */
   if (instr->op == nir_op_fneg || instr->op == nir_op_fabs) {
      uint64_t bits = interp_row(s, src, 0)[lane];
      return bits == flush_denormal(bits, instr->bit_size,
                                    s->interp->shader->info.float_mode);
   }
   if (instr->op == nir_op_pack_half)
      return !is_vague && !isnan(number_at(s, src, lane));
   return !is_approximate(instr->op) || !is_vague ||
          isnan(number_at(s, src, lane));
}

static enum certainty
float_certainty(const struct subgroup *s, const nir_instr *instr, unsigned lane,
                enum certainty of_srcs)
{
   bool is_exact = instr->flags & NIR_EXACT;
   double x = number_at(s, s->next, lane);

   /* Gen12's pow has a multiplication, which truncates; Gen9's has none. */
   if (instr->op == nir_op_fpow &&
       s->interp->shader->info.float_mode & FLOAT_ROUND_TO_ZERO)
      return UNDEFINED;
   if (!is_exact && (is_approximate(instr->op) || !is_plain(s, s->next, lane)))
      return UNDEFINED;
   return isnan(x) || (x == 0 && (!is_exact || of_srcs == VAGUE)) ? VAGUE
                                                                  : CERTAIN;
}

static enum certainty
alu_certainty(const struct subgroup *s, const nir_instr *instr, unsigned lane)
{
   const struct nir_op_info *info = &nir_op_infos[instr->op];
   enum certainty worst = CERTAIN;

   if (instr->op == nir_op_bcsel && audit_src(s, instr, 0)[lane] == CERTAIN)
      return audit_src(s, instr, interp_src(s, instr, 0)[lane] ? 1 : 2)[lane];

   for (unsigned i = 0; i < instr->num_srcs; i++) {
      nir_ref src = nir_srcs(s->interp->shader, instr)[i];
      enum certainty certainty = audit_row(s, src, 0)[lane];
      if (info->src_types[i] == NIR_TYPE_FLOAT
             ? certainty == UNDEFINED || !settles(s, instr, src, lane)
             : certainty != CERTAIN)
         return UNDEFINED;
      worst = MAX2(worst, certainty);
   }
   return info->result_type == NIR_TYPE_FLOAT
             ? float_certainty(s, instr, lane, worst)
             : CERTAIN;
}

static bool
is_certain_in(const struct subgroup *s, const nir_instr *instr, unsigned src,
              lane_mask lanes)
{
   foreach_bit(lane, lanes) {
      if (audit_src(s, instr, src)[lane] != CERTAIN)
         return false;
   }
   return true;
}

static enum certainty
lane_certainty(const struct subgroup *s, const nir_instr *instr, uint64_t lane)
{
   return lane < NIR_INTERP_MAX_WIDTH && s->active >> lane & 1
             ? audit_src(s, instr, 0)[lane]
             : UNDEFINED;
}

/* The lanes' values must give the same result in any order. */
static enum certainty
reduction_certainty(const struct subgroup *s, const nir_instr *instr)
{
   enum nir_reduction reduction = nir_index_reduction(instr);
   bool is_half = instr->bit_size == 16;
   bool has_both_zeros = false;

   if (!is_certain_in(s, instr, 0, s->active))
      return UNDEFINED;
   if (reduction < NIR_REDUCTION_FADD)
      return CERTAIN;

   foreach_bit(lane, s->active) {
      double x = number_at(s, instr->src[0], lane), size = fabs(x);
      bool is_orderless = reduction == NIR_REDUCTION_FMUL
                             ? size == 1 || (size == 2 && !is_half)
                             : x == trunc(x) && size <= (is_half ? 64 : 65536);
      if (!is_orderless)
         return UNDEFINED;
      has_both_zeros |= x == 0 && signbit(x);
   }
   return has_both_zeros ? UNDEFINED : CERTAIN;
}

/* That of a uniform value may be taken as zero, even if it is not finite. */
static enum certainty
derivative_certainty(const struct subgroup *s, const nir_instr *instr,
                     unsigned lane)
{
   enum certainty worst = CERTAIN;

   for (unsigned i = lane & ~3u; i <= (lane | 3); i++) {
      worst = MAX2(worst, lane_certainty(s, instr, i));
      if (worst == UNDEFINED || !isfinite(number_at(s, instr->src[0], i)))
         return UNDEFINED;
   }
   return number_at(s, s->next, lane) == 0 ? worst : CERTAIN;
}

static enum certainty
shuffle_certainty(const struct subgroup *s, const nir_instr *instr,
                  unsigned lane)
{
   const uint64_t *from = interp_src(s, instr, 1);
   lane_mask asking =
      instr->op == nir_op_shuffle ? (lane_mask)1 << lane : s->active;

   return is_certain_in(s, instr, 1, asking) && interp_is_uniform(from, asking)
             ? lane_certainty(s, instr, from[lane])
             : UNDEFINED;
}

static enum certainty
cross_lane_certainty(const struct subgroup *s, const nir_instr *instr,
                     unsigned lane)
{
   switch (instr->op) {
   case nir_op_is_helper_invocation: return CERTAIN;
   case nir_op_quad_broadcast:
      return lane_certainty(s, instr,
                            (lane & ~3u) + nir_index_component(instr));
   case nir_op_quad_swap:
      return lane_certainty(s, instr, lane ^ nir_index_component(instr));
   case nir_op_ddx_coarse:
   case nir_op_ddy_coarse:
   case nir_op_ddx_fine:
   case nir_op_ddy_fine: return derivative_certainty(s, instr, lane);
   default: break;
   }

   /* Beyond the quad, helper invocations may or may not take part. */
   if (s->active & s->helpers)
      return UNDEFINED;
   switch (instr->op) {
   case nir_op_elect: return CERTAIN;
   case nir_op_read_first_invocation:
      return lane_certainty(s, instr, __builtin_ctz(s->active));
   case nir_op_read_invocation:
   case nir_op_shuffle: return shuffle_certainty(s, instr, lane);
   case nir_op_reduce:
   case nir_op_inclusive_scan:
   case nir_op_exclusive_scan: return reduction_certainty(s, instr);
   default: return is_certain_in(s, instr, 0, s->active) ? CERTAIN : UNDEFINED;
   }
}

static bool
names_a_buffer(const struct subgroup *s, const nir_instr *instr, unsigned lane)
{
   const uint64_t *buffers = interp_src(s, instr, 0);
   return audit_src(s, instr, 0)[lane] == CERTAIN &&
          buffers[lane] < s->interp->options->num_buffers &&
          (instr->flags & NIR_NON_UNIFORM ||
           interp_is_uniform(buffers, s->active));
}

static void
audit_result(const struct subgroup *s, const nir_instr *instr, unsigned lane)
{
   const struct nir_op_info *info = &nir_op_infos[instr->op];
   uint8_t *result = &audit_row(s, s->next, 0)[lane];

   if (info->flags & NIR_OP_ALU) {
      *result = alu_certainty(s, instr, lane);
   } else if (info->flags & NIR_OP_CONVERGENT) {
      *result = cross_lane_certainty(s, instr, lane);
   } else if (instr->op == nir_op_extract) {
      *result = audit_row(s, instr->src[0], nir_index_component(instr))[lane];
   } else if (instr->op == nir_op_resource_index) {
      *result = audit_src(s, instr, 0)[lane] ? UNDEFINED : CERTAIN;
   } else if (instr->op == nir_op_ssbo_size) {
      *result = names_a_buffer(s, instr, lane) ? CERTAIN : UNDEFINED;
   }
}

void
audit_instr(const struct subgroup *s, const nir_instr *instr)
{
   switch (instr->op) {
   case nir_op_if:
   case nir_op_break_if:
   case nir_op_demote_if:
   case nir_op_terminate_if:
      audit_require(s, is_certain_in(s, instr, 0, s->active),
                    "an open value decides a branch");
      break;
   case nir_op_store_output:
      audit_require(s, is_certain_in(s, instr, 0, s->active & ~s->helpers),
                    "an open value is an output");
      break;
   case nir_op_barrier:
      if (nir_index_workgroup(instr)) {
         s->audit->buffer_barriers += nir_index_memory(instr) & 1;
         s->audit->shared_barriers += nir_index_memory(instr) >> 2 & 1;
      }
      break;
   default:
      foreach_bit(lane, instr->num_components ? s->active : 0)
         audit_result(s, instr, lane);
   }
}
