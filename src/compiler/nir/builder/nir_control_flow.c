/* Markers and phis. Each open if or loop has a form that says what is emitted
 * for it, so a caller makes the same calls whether or not nir_copy() has done
 * away with the construct.
 */
#include "compiler/nir/builder/nir_builder_state.h"

static nir_ref
emit_marker(nir_builder *b, nir_op op, nir_ref condition, nir_ref link)
{
   nir_instr instr = {
      .op = op,
      .num_srcs = condition != NIR_NONE,
      .flags = b->flags & nir_op_infos[op].instr_flags,
      .line = b->line,
      .value = link,
   };
   nir_ref marker = nir_append(b, instr, &condition);
   nir_renew_stamp(b, LIVE_LANES_STAMP, marker);
   return marker;
}

static void
enter_scope(nir_builder *b, nir_ref marker)
{
   if (b->state->depth == NIR_MAX_DEPTH) {
      error_raise(b->arena->exit, ERROR_LIMIT, ERROR_NO_PLACE,
                  "control flow nests deeper than the limit of %u",
                  NIR_MAX_DEPTH);
   }
   nir_renew_stamp(b, ++b->state->depth, marker);
}

static void
leave_scope(nir_builder *b)
{
   b->state->stamps[b->state->depth--] = 0;
}

static struct nir_construct *
open_construct(nir_builder *b, enum nir_form form)
{
   struct nir_construct *c = vec_append(b->scratch, &b->state->open);
   *c = (struct nir_construct){
      .form = b->state->unreachable ? FORM_SKIPPED : form,
      .start = b->shader->instrs.count,
      .hoisted_break = NO_BREAK,
   };
   return c;
}

void
nir_open_if(nir_builder *b, nir_ref condition, enum nir_form form)
{
   nir_ref tested = form == FORM_SWAPPED ? nir_inot(b, condition) : condition;
   struct nir_construct *c = open_construct(b, form);
   c->condition = condition;
   if (c->form == FORM_EMITTED || c->form == FORM_SWAPPED)
      enter_scope(b, emit_marker(b, nir_op_if, tested, NIR_NONE));
}

void
nir_push_if(nir_builder *b, nir_ref condition)
{
   nir_open_if(b, condition, FORM_EMITTED);
}

static void
emit_else(nir_builder *b, struct nir_construct *c)
{
   c->else_marker = emit_marker(b, nir_op_else, NIR_NONE, NIR_NONE);
   b->shader->instrs.data[c->start].value = c->else_marker;
   nir_renew_stamp(b, b->state->depth, c->else_marker);
}

void
nir_push_else(nir_builder *b)
{
   struct nir_builder_state *state = b->state;
   struct nir_construct *c = vec_top(&state->open);
   c->in_else = true;
   c->arm_left[0] = state->unreachable;
   state->unreachable =
      c->form == FORM_SKIPPED ||
      (c->form == FORM_THEN_ONLY && c->hoisted_break == NO_BREAK);
   if (c->form == FORM_EMITTED)
      emit_else(b, c);
}

void
nir_pop_if(nir_builder *b)
{
   struct nir_builder_state *state = b->state;
   struct nir_construct *c = vec_top(&state->open);
   if (!c->in_else)
      nir_push_else(b);
   if (c->form == FORM_SWAPPED)
      emit_else(b, c);
   if (c->else_marker) {
      nir_ref endif = emit_marker(b, nir_op_endif, NIR_NONE, c->start);
      b->shader->instrs.data[c->else_marker].value = endif;
      leave_scope(b);
   }

   c->arm_left[1] = state->unreachable;
   state->unreachable = (c->arm_left[0] || c->form == FORM_ELSE_ONLY) &&
                        (c->arm_left[1] || c->form == FORM_THEN_ONLY);
   state->closed = vec_pop(&state->open);
}

static nir_ref
emit_phi(nir_builder *b, const nir_ref *values, unsigned count)
{
   nir_ref last = b->shader->instrs.count - 1;
   bool follows_phi = nir_op_at(b->shader, last) == nir_op_phi;
   nir_instr instr = {
      .op = nir_op_phi,
      .bit_size = nir_bit_size(b, values[0]),
      .num_components = 1,
      .num_srcs = count,
      .line = b->line,
      .value = follows_phi ? nir_marker_link(b->shader, last) : last,
   };
   return nir_append(b, instr, values);
}

/* Joins values of the construct that has just been closed. */
static nir_ref
join(nir_builder *b, const nir_ref *values, unsigned count)
{
   nir_ref only = values[0];
   for (unsigned i = 1; i < count; i++) {
      if (nir_op_at(b->shader, only) == nir_op_undef)
         only = values[i];
      else if (values[i] != only &&
               nir_op_at(b->shader, values[i]) != nir_op_undef)
         return emit_phi(b, values, count);
   }

   bool visible =
      only < b->state->closed.start || nir_is_literal(b->shader, only);
   return visible ? only : emit_phi(b, values, count);
}

nir_ref
nir_if_phi(nir_builder *b, nir_ref then_value, nir_ref else_value)
{
   const struct nir_construct *c = &b->state->closed;
   switch (c->form) {
   case FORM_SKIPPED:
   case FORM_THEN_ONLY: return then_value;
   case FORM_ELSE_ONLY: return else_value;
   case FORM_SELECT: return nir_bcsel(b, c->condition, then_value, else_value);
   default: break;
   }

   if (nir_bit_size(b, then_value) == 1 &&
       nir_is_const_value(b->shader, then_value, true) &&
       nir_is_const_value(b->shader, else_value, false))
      return c->condition;

   if (c->form == FORM_SWAPPED)
      return join(b, (nir_ref[]){else_value, then_value}, 2);
   return join(b, (nir_ref[]){then_value, else_value}, 2);
}

void
nir_open_loop(nir_builder *b, enum nir_form form)
{
   struct nir_builder_state *state = b->state;
   struct nir_construct *c = open_construct(b, form);
   c->runs_once = c->form != FORM_EMITTED;
   c->outer_loop = state->loop;
   c->first_break = state->breaks.count;
   c->first_back_edge = state->back_edges.count;
   state->loop = state->open.count - 1;
   if (c->form == FORM_EMITTED)
      enter_scope(b, emit_marker(b, nir_op_loop, NIR_NONE, NIR_NONE));
}

void
nir_push_loop(nir_builder *b)
{
   nir_open_loop(b, FORM_EMITTED);
}

nir_ref
nir_loop_phi(nir_builder *b, nir_ref entry_value)
{
   if (vec_top(&b->state->open)->runs_once)
      return entry_value;

   /* Until it is given a back edge, it keeps its value. */
   return emit_phi(b, (nir_ref[]){entry_value, b->shader->instrs.count}, 2);
}

void
nir_set_back_edge(nir_builder *b, nir_ref phi, nir_ref value)
{
   const struct nir_builder_state *state = b->state;
   if (state->unreachable)
      return;

   /* In a loop that runs once, `phi` is just the entry value. */
   if (state->loop != NO_LOOP) {
      const struct nir_construct *loop = &state->open.data[state->loop];
      if (loop->runs_once &&
          (phi < loop->start || nir_is_literal(b->shader, phi)))
         return;
   }

   assert(nir_op_at(b->shader, phi) == nir_op_phi);
   b->shader->instrs.data[phi].src[1] = value;
}

uint32_t
nir_emit_break(nir_builder *b, nir_ref condition)
{
   struct nir_construct *loop = &b->state->open.data[b->state->loop];
   if (loop->emitted_breaks == UINT16_MAX) {
      error_raise(b->arena->exit, ERROR_LIMIT, ERROR_NO_PLACE,
                  "a loop has more exits than the limit of %u", UINT16_MAX);
   }
   if (loop->form == FORM_EMITTED)
      emit_marker(b, nir_op_break_if, condition, loop->start);
   return loop->emitted_breaks++;
}

nir_ref
nir_guard_exit(nir_builder *b, nir_ref condition)
{
   if (!b->state->open.count)
      return condition;

   const struct nir_construct *c = vec_top(&b->state->open);
   if (c->form != FORM_SELECT)
      return condition;
   return nir_iand(b, c->in_else ? nir_inot(b, c->condition) : c->condition,
                   condition);
}

void
nir_break_if(nir_builder *b, nir_ref condition)
{
   vec_push(b->scratch, &b->state->breaks,
            b->state->unreachable
               ? NO_BREAK
               : nir_emit_break(b, nir_guard_exit(b, condition)));
}

void
nir_pop_loop(nir_builder *b)
{
   struct nir_builder_state *state = b->state;
   struct nir_construct *c = vec_top(&state->open);
   if (c->form == FORM_EMITTED) {
      nir_ref endloop = emit_marker(b, nir_op_endloop, NIR_NONE, c->start);
      b->shader->instrs.data[c->start].value =
         (uint64_t)c->emitted_breaks << 32 | endloop;
      leave_scope(b);
   }

   /* The loop's breaks stay readable for its phis, past the end. */
   state->breaks.count = c->first_break;
   state->back_edges.count = c->first_back_edge;
   state->loop = c->outer_loop;
   state->unreachable = c->form == FORM_SKIPPED;
   state->closed = vec_pop(&state->open);
}

nir_ref
nir_exit_phi(nir_builder *b, const nir_ref *values, unsigned count)
{
   const struct nir_construct *c = &b->state->closed;
   assert(count > 0 && count >= c->emitted_breaks);
   if (!c->emitted_breaks)
      return values[0] ? nir_undef(b, nir_bit_size(b, values[0])) : NIR_NONE;

   const uint32_t *numbers = &b->state->breaks.data[c->first_break];
   nir_ref *kept = arena_zalloc(b->scratch, nir_ref, c->emitted_breaks);
   for (unsigned i = 0; i < count; i++) {
      if (numbers[i] != NO_BREAK)
         kept[numbers[i]] = values[i];
   }
   return c->form == FORM_BODY ? kept[0] : join(b, kept, c->emitted_breaks);
}

void
nir_link_markers(nir_shader *s)
{
   /* An open marker links to the one around it until it is closed. */
   nir_instr *instrs = s->instrs.data;
   nir_ref open = NIR_NONE, loops[NIR_MAX_DEPTH + 1] = {NIR_NONE};
   unsigned num_loops = 0;

   nir_foreach_ref(s, ref) {
      nir_ref first = open;
      switch (instrs[ref].op) {
      case nir_op_loop: loops[++num_loops] = ref; /* fallthrough */
      case nir_op_if:
      case nir_op_else:
         instrs[ref].value = open;
         open = ref;
         break;
      case nir_op_phi:
         instrs[ref].value =
            instrs[ref - 1].op == nir_op_phi ? instrs[ref - 1].value : ref - 1;
         break;
      case nir_op_break_if:
         instrs[ref].value = loops[num_loops];
         instrs[loops[num_loops]].value += (uint64_t)1 << 32;
         break;
      case nir_op_endif:
         first = nir_marker_link(s, open);
         instrs[ref].value = first;
         instrs[open].value = ref;
         nir_ref else_marker = open;
         open = nir_marker_link(s, first);
         instrs[first].value = else_marker;
         break;
      case nir_op_endloop:
         open = nir_marker_link(s, first);
         instrs[ref].value = first;
         instrs[first].value += (uint64_t)ref - open;
         num_loops--;
         break;
      default: break;
      }
   }
}
