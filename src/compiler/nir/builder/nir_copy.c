/* Copying a shader into its next version. Control flow is simplified on the
 * way, by looking ahead in the old version, so that no marker that has been
 * emitted ever has to be taken back.
 */
#include "compiler/nir/builder/nir_builder_state.h"

bool
nir_is_unreachable(const nir_builder *b)
{
   return b->state->unreachable;
}

static nir_ref
next_non_literal(const nir_shader *s, nir_ref ref)
{
   do
      ref++;
   while (nir_is_literal(s, ref));
   return ref;
}

static bool
is_unconditional_break(const nir_shader *s, nir_ref ref)
{
   return nir_op_at(s, ref) == nir_op_break_if &&
          nir_is_const_value(s, nir_instr_at(s, ref)->src[0], true);
}

enum arm_content {
   ARM_EMPTY,
   ARM_BREAK, /* Nothing but `break_if true`. */
   ARM_EXIT,  /* Nothing but another break_if, a demote_if or a terminate_if. */
   ARM_CODE,
};

static enum arm_content
classify_arm(const nir_builder *b, nir_ref marker)
{
   const nir_shader *s = b->from;
   nir_ref end = nir_marker_link(s, marker);
   nir_ref first = next_non_literal(s, marker);
   if (first == end)
      return ARM_EMPTY;

   nir_op op = nir_op_at(s, first);
   if (op == nir_op_break_if) {
      /* A pass that takes a loop apart has its own plans for the breaks. */
      const struct nir_builder_state *state = b->state;
      if (state->loop == NO_LOOP || state->open.data[state->loop].source_loop !=
                                       nir_marker_link(s, first))
         return ARM_CODE;
   } else if (op != nir_op_demote_if && op != nir_op_terminate_if) {
      return ARM_CODE;
   }

   if (next_non_literal(s, first) != end)
      return ARM_CODE;
   return is_unconditional_break(s, first) ? ARM_BREAK : ARM_EXIT;
}

/* Once the lanes of one arm have left, the other arm needs no if. */
static void
hoist_break(nir_builder *b, nir_ref leaving, enum nir_form form)
{
   uint32_t number = nir_emit_break(b, leaving);
   nir_open_if(b, NIR_NONE, form);
   vec_top(&b->state->open)->hoisted_break = number;
}

static void
copy_if(nir_builder *b, nir_ref ref, nir_ref condition)
{
   if (b->state->unreachable || nir_is_literal(b->shader, condition)) {
      bool taken = nir_is_const_value(b->shader, condition, true);
      nir_open_if(b, condition, taken ? FORM_THEN_ONLY : FORM_ELSE_ONLY);
      b->state->unreachable |= !taken;
      return;
   }

   enum arm_content then_arm = classify_arm(b, ref);
   enum arm_content else_arm = classify_arm(b, nir_marker_link(b->from, ref));
   if (then_arm == ARM_BREAK)
      hoist_break(b, condition, FORM_ELSE_ONLY);
   else if (else_arm == ARM_BREAK)
      hoist_break(b, nir_inot(b, condition), FORM_THEN_ONLY);
   else if (then_arm != ARM_CODE && else_arm != ARM_CODE)
      nir_open_if(b, condition, FORM_SELECT);
   else
      nir_open_if(b, condition,
                  then_arm == ARM_EMPTY ? FORM_SWAPPED : FORM_EMITTED);
}

static void
copy_endif(nir_builder *b, nir_ref ref)
{
   /* An arm that was left gives the phis undefs, which must precede them. */
   if (b->state->unreachable || vec_top(&b->state->open)->arm_left[0]) {
      nir_foreach_phi(b->from, ref, phi)
         nir_undef(b, nir_instr_at(b->from, phi)->bit_size);
   }
   nir_pop_if(b);
}

static void
copy_loop(nir_builder *b, nir_ref ref)
{
   const nir_shader *s = b->from;
   nir_ref last = nir_marker_link(s, ref) - 1;
   while (nir_is_literal(s, last))
      last--;

   bool runs_once = is_unconditional_break(s, last);
   bool one_exit = nir_loop_num_breaks(s, ref) == 1;
   nir_open_loop(b, runs_once && one_exit ? FORM_BODY : FORM_EMITTED);
   vec_top(&b->state->open)->source_loop = ref;
   vec_top(&b->state->open)->runs_once |= runs_once;
}

static void
copy_break(nir_builder *b, nir_ref condition)
{
   struct nir_builder_state *state = b->state;
   const struct nir_construct *c = vec_top(&state->open);
   if (c->hoisted_break != NO_BREAK &&
       c->in_else == (c->form == FORM_THEN_ONLY)) {
      vec_push(b->scratch, &state->breaks, c->hoisted_break);
   } else if (nir_is_const_value(b->shader, condition, false)) {
      vec_push(b->scratch, &state->breaks, NO_BREAK);
   } else {
      nir_break_if(b, condition);
      if (nir_is_const(b->shader, condition) && c->form != FORM_SELECT)
         state->unreachable = true;
   }
}

static void
copy_endloop(nir_builder *b)
{
   struct nir_builder_state *state = b->state;
   for (uint32_t i = vec_top(&state->open)->first_back_edge;
        i < state->back_edges.count; i++) {
      const struct nir_back_edge *edge = &state->back_edges.data[i];
      nir_set_back_edge(b, edge->phi, b->map[edge->source_value]);
   }
   nir_pop_loop(b);
}

static void
copy_marker(nir_builder *b, nir_ref ref, const nir_instr *instr)
{
   switch (instr->op) {
   case nir_op_if: copy_if(b, ref, b->map[instr->src[0]]); break;
   case nir_op_else: nir_push_else(b); break;
   case nir_op_endif: copy_endif(b, ref); break;
   case nir_op_loop: copy_loop(b, ref); break;
   case nir_op_break_if: copy_break(b, b->map[instr->src[0]]); break;
   case nir_op_endloop: copy_endloop(b); break;
   default: unreachable("not a marker");
   }
}

#define SHORT_SRCS NIR_TEX_SRC_COUNT

static inline const nir_ref *
map_srcs(nir_builder *b, const nir_instr *instr, nir_ref room[SHORT_SRCS])
{
   const nir_ref *srcs = nir_srcs(b->from, instr);
   nir_ref *mapped = likely(instr->num_srcs <= SHORT_SRCS)
                        ? room
                        : arena_alloc(b->scratch, nir_ref, instr->num_srcs);
   for (unsigned i = 0; i < instr->num_srcs; i++)
      mapped[i] = b->map[srcs[i]];
   return mapped;
}

static nir_ref
copy_loop_phi(nir_builder *b, nir_ref ref, const nir_instr *instr)
{
   nir_ref entry = instr->src[0], back = instr->src[1];
   if (back == ref || back == entry ||
       nir_op_at(b->from, back) == nir_op_undef ||
       vec_top(&b->state->open)->runs_once)
      return b->map[entry];

   nir_ref phi = nir_loop_phi(b, b->map[entry]);
   vec_push(b->scratch, &b->state->back_edges,
            (struct nir_back_edge){phi, back});
   return phi;
}

static nir_ref
copy_phi(nir_builder *b, nir_ref ref, const nir_instr *instr)
{
   const struct nir_builder_state *state = b->state;
   if (state->unreachable || !instr->num_srcs)
      return nir_undef(b, instr->bit_size);

   nir_op marker = nir_op_at(b->from, nir_marker_link(b->from, ref));
   if (marker == nir_op_loop)
      return copy_loop_phi(b, ref, instr);

   nir_ref room[SHORT_SRCS];
   if (marker == nir_op_endloop) {
      if (!state->closed.emitted_breaks)
         return nir_undef(b, instr->bit_size);
      return nir_exit_phi(b, map_srcs(b, instr, room), instr->num_srcs);
   }

   for (unsigned arm = 0; arm < 2; arm++) {
      room[arm] = state->closed.arm_left[arm] ? nir_undef(b, instr->bit_size)
                                              : b->map[instr->src[arm]];
   }
   return nir_if_phi(b, room[0], room[1]);
}

/* In a shader this long, each constant would miss the cache in the hash table.
 */
#define PREFETCHED_SHADER_INSTRS 8192
#define PREFETCH_DISTANCE 48

static void
prefetch_constants(nir_builder *b, nir_ref from)
{
   nir_ref end = MIN2(from + PREFETCH_DISTANCE, b->from->instrs.count);

   for (nir_ref ref = MAX2(b->state->prefetched, from); ref < end; ref++) {
      if (nir_is_const(b->from, ref))
         nir_prefetch_constant(b, nir_instr_at(b->from, ref));
   }
   b->state->prefetched = end;
}

static nir_ref
copy_other(nir_builder *b, nir_ref ref, const nir_instr *instr)
{
   if (instr->op == nir_op_const) {
      if (unlikely(b->from->instrs.count > PREFETCHED_SHADER_INSTRS))
         prefetch_constants(b, ref);
      return nir_imm(b, instr->bit_size, instr->value);
   }
   if (instr->op == nir_op_phi)
      return copy_phi(b, ref, instr);

   if (nir_op_infos[instr->op].flags & NIR_OP_CONTROL_FLOW) {
      copy_marker(b, ref, instr);
      return NIR_NONE;
   }

   nir_ref room[SHORT_SRCS];
   return nir_build(b, instr->op, instr->num_components, instr->bit_size,
                    map_srcs(b, instr, room), instr->num_srcs, instr->value);
}

void
nir_copy(nir_builder *b, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(b->from, ref);
   nir_ref *map = b->map;
   b->line = instr->line;
   b->flags = instr->flags;

   if (likely(nir_op_infos[instr->op].flags & NIR_OP_ALU &&
              instr->num_srcs <= NIR_INLINE_SRCS && !b->state->unreachable)) {
      map[ref] =
         nir_build_alu(b, instr->op, instr->bit_size, map[instr->src[0]],
                       map[instr->src[1]], map[instr->src[2]]);
   } else {
      map[ref] = copy_other(b, ref, instr);
   }
}

static bool
is_offered(const nir_builder *b, nir_ref ref)
{
   return !b->state->unreachable && !nir_is_literal(b->from, ref) &&
          nir_op_at(b->from, ref) != nir_op_phi &&
          !(nir_info_at(b->from, ref)->flags & NIR_OP_CONTROL_FLOW);
}

void
nir_lower(nir_builder *b, const struct nir_lowering *lowerings, unsigned count)
{
   nir_foreach_ref(b->from, ref) {
      nir_ref result = NIR_UNCHANGED;
      if (is_offered(b, ref)) {
         const nir_instr *instr = nir_instr_at(b->from, ref);
         nir_ref room[SHORT_SRCS];
         const nir_ref *srcs = map_srcs(b, instr, room);
         b->line = instr->line;
         b->flags = instr->flags;
         for (unsigned i = 0; i < count && result == NIR_UNCHANGED; i++)
            result = lowerings[i].run(b, instr, srcs, lowerings[i].data);
      }

      if (result == NIR_UNCHANGED)
         nir_copy(b, ref);
      else
         b->map[ref] = result;
   }
}
