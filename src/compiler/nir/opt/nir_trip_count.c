/* Counts a loop's trips by running the few instructions that a break's
 * condition depends on. That needs no pattern for the counter, so shifts,
 * floats and wrap-around come out as they would at run time.
 */
#include "compiler/nir/opt/nir_trip_count.h"

#define MAX_STEPS 24
#define MAX_SPLITS 3
#define UNKNOWN UINT32_MAX

struct step {
   const nir_instr *instr;
   uint8_t srcs[NIR_MAX_ALU_SRCS]; /* Other steps. */
   uint64_t value, next_value;
};

/* ALU steps come after their sources. */
struct slice {
   const nir_shader *s;
   nir_ref loop, body;
   struct step steps[MAX_STEPS];
   unsigned count;
};

/* Returns the value's step, or UNKNOWN. */
static uint32_t
add_step(struct slice *slice, nir_ref ref, unsigned depth)
{
   const nir_instr *instr = nir_instr_at(slice->s, ref);
   for (unsigned i = 0; i < slice->count; i++) {
      if (slice->steps[i].instr == instr)
         return i;
   }

   struct step step = {.instr = instr, .value = instr->value};
   if (ref > slice->loop && ref < slice->body) {
      if (!nir_is_const(slice->s, instr->src[0]))
         return UNKNOWN;
      step.value = nir_const_value(slice->s, instr->src[0]);
   } else if (nir_op_infos[instr->op].flags & NIR_OP_ALU) {
      for (unsigned i = 0; i < instr->num_srcs; i++) {
         nir_ref src = nir_src_at(slice->s, ref, i);
         uint32_t at =
            depth < MAX_STEPS ? add_step(slice, src, depth + 1) : UNKNOWN;
         if (at == UNKNOWN)
            return UNKNOWN;
         step.srcs[i] = at;
      }
   } else if (instr->op != nir_op_const) {
      return UNKNOWN;
   }

   if (slice->count == MAX_STEPS)
      return UNKNOWN;
   slice->steps[slice->count] = step;
   return slice->count++;
}

static bool
add_back_edges(struct slice *slice)
{
   for (unsigned i = 0; i < slice->count; i++) {
      struct step *step = &slice->steps[i];
      if (step->instr->op != nir_op_phi)
         continue;

      uint32_t at = add_step(slice, step->instr->src[1], 0);
      if (at == UNKNOWN)
         return false;
      step->srcs[0] = at;
   }
   return true;
}

static void
run_body(struct slice *slice)
{
   struct step *steps = slice->steps;
   for (struct step *step = steps; step < steps + slice->count; step++) {
      const struct nir_op_info *info = &nir_op_infos[step->instr->op];
      if (!(info->flags & NIR_OP_ALU))
         continue;

      uint64_t srcs[NIR_MAX_ALU_SRCS];
      for (unsigned i = 0; i < NIR_MAX_ALU_SRCS; i++)
         srcs[i] = steps[step->srcs[i]].value;
      unsigned src_bits = steps[step->srcs[info->sized_src]].instr->bit_size;
      step->value = nir_eval_alu(slice->s->info.float_mode, step->instr->op,
                                 step->instr->bit_size, src_bits, srcs);
   }
}

static void
take_back_edges(struct slice *slice)
{
   struct step *steps = slice->steps;
   for (struct step *step = steps; step < steps + slice->count; step++) {
      bool is_phi = step->instr->op == nir_op_phi;
      step->next_value = is_phi ? steps[step->srcs[0]].value : step->value;
   }
   for (struct step *step = steps; step < steps + slice->count; step++)
      step->value = step->next_value;
}

/* The first iteration, up to `max`, in which a boolean is `wanted`. */
static uint32_t
simulate(struct slice *slice, nir_ref condition, bool wanted, uint32_t max)
{
   slice->count = 0;
   uint32_t result = add_step(slice, condition, 0);
   if (result == UNKNOWN || !add_back_edges(slice))
      return UNKNOWN;

   for (uint32_t trip = 0; trip <= max; trip++) {
      run_body(slice);
      if (slice->steps[result].value == wanted)
         return trip;
      take_back_edges(slice);
   }
   return UNKNOWN;
}

/* An iteration by which a boolean has been `wanted`, going by a part of it, as
 * in `i < 4 && !found`.
 */
static uint32_t
bound_by_parts(struct slice *slice, nir_ref condition, bool wanted,
               uint32_t max, unsigned splits)
{
   nir_op op = nir_op_at(slice->s, condition);
   if (splits == 0 ||
       (op != nir_op_inot && op != (wanted ? nir_op_ior : nir_op_iand)))
      return UNKNOWN;

   wanted ^= op == nir_op_inot;
   uint32_t least = UNKNOWN;
   nir_foreach_src(slice->s, condition, part) {
      uint32_t trips = simulate(slice, part, wanted, max);
      if (trips == UNKNOWN)
         trips = bound_by_parts(slice, part, wanted, max, splits - 1);
      least = MIN2(least, trips);
   }
   return least;
}

struct nir_trip_count
nir_count_trips(const struct nir_flow *flow, nir_ref loop, uint32_t max_trips)
{
   const nir_shader *s = flow->s;
   struct slice slice = {.s = s, .loop = loop, .body = nir_after_phis(s, loop)};
   struct nir_trip_count best = {.trips = UNKNOWN};

   for (nir_ref ref = slice.body, end = nir_flow_end(flow, loop); ref < end;
        ref = nir_flow_next(flow, ref)) {
      if (nir_op_at(s, ref) != nir_op_break_if)
         continue;

      nir_ref condition = nir_src_at(s, ref, 0);
      uint32_t trips = simulate(&slice, condition, true, max_trips);
      bool exact = trips != UNKNOWN;
      if (!exact)
         trips = bound_by_parts(&slice, condition, true, max_trips, MAX_SPLITS);
      if (trips < best.trips)
         best = (struct nir_trip_count){ref, trips, exact};
   }
   return best;
}
