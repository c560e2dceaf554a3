/* Finds what side effects depend on. An if or a loop is needed only if it holds
 * something that is, or has a phi that is, so values that only feed themselves
 * around a loop are dead, and so are stores to variables that nothing reads.
 *
 * One backward sweep meets nearly every user before its sources. What turns out
 * to be needed after the sweep has passed it (a back edge, a break, a store)
 * goes on a stack, so each instruction is visited at most once.
 */
#include "compiler/nir/nir_liveness.h"

struct sweep {
   const nir_shader *s;
   uint8_t *live;
   nir_ref at;

   nir_ref *construct; /* The if or loop around each instruction passed. */
   nir_ref *next;      /* Chains a loop's breaks and a variable's stores. */
   struct variable_use {
      nir_ref stores;
      bool read;
   } * variables;

   nir_ref *missed;
   uint32_t num_missed;
};

static inline void
mark(struct sweep *w, nir_ref ref, unsigned components)
{
   if (unlikely(ref > w->at) && !w->live[ref])
      w->missed[w->num_missed++] = ref;
   w->live[ref] = MAX2(w->live[ref], components);
}

static void
mark_chain(struct sweep *w, nir_ref first)
{
   for (nir_ref ref = first; ref; ref = w->next[ref])
      mark(w, ref, 1);
}

static void
mark_special_needs(struct sweep *w, nir_ref ref, const nir_instr *instr)
{
   const nir_shader *s = w->s;
   switch (instr->op) {
   case nir_op_extract:
      mark(w, instr->src[0], nir_index_component(instr) + 1);
      break;
   case nir_op_phi: {
      nir_ref marker = nir_marker_link(s, ref);
      if (nir_op_at(s, marker) != nir_op_loop)
         mark(w, nir_marker_link(s, marker), 1);
      break;
   }
   case nir_op_if:
      w->live[nir_marker_link(s, ref)] = 1;
      w->live[nir_marker_link(s, nir_marker_link(s, ref))] = 1;
      break;
   case nir_op_loop:
      w->live[nir_marker_link(s, ref)] = 1;
      mark_chain(w, w->next[ref]);
      break;
   case nir_op_load_var: {
      struct variable_use *variable = &w->variables[nir_index_variable(instr)];
      if (!variable->read)
         mark_chain(w, variable->stores);
      variable->read = true;
      break;
   }
   default: break;
   }
}

static inline void
mark_needs(struct sweep *w, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(w->s, ref);
   if (nir_is_literal(w->s, ref))
      return;

   mark(w, w->construct[ref], 1);
   if (likely(instr->num_srcs <= NIR_INLINE_SRCS)) {
      for (unsigned i = 0; i < NIR_INLINE_SRCS; i++)
         mark(w, instr->src[i], 1);
   } else {
      nir_foreach_src(w->s, ref, src)
         mark(w, src, 1);
   }
   if (!(nir_op_infos[instr->op].flags & NIR_OP_ALU))
      mark_special_needs(w, ref, instr);
}

static void
add_to_chain(struct sweep *w, nir_ref *first, nir_ref ref)
{
   w->next[ref] = *first;
   *first = ref;
}

/* Passes an instruction that is no mere value. Returns the construct around the
 * one before it.
 */
static nir_ref
pass_statement(struct sweep *w, nir_ref ref, nir_ref construct)
{
   const nir_instr *instr = nir_instr_at(w->s, ref);
   nir_ref link = nir_marker_link(w->s, ref);

   switch (instr->op) {
   case nir_op_endloop:
   case nir_op_endif:
      w->next[link] = NIR_NONE;
      w->construct[link] = construct;
      return link;
   case nir_op_loop:
      /* It may never end, which a check must see. */
      w->live[ref] |= w->s->info.is_checked;
      return w->construct[ref];
   case nir_op_if: return w->construct[ref];
   case nir_op_else: break;
   case nir_op_break_if: add_to_chain(w, &w->next[link], ref); break;
   case nir_op_store_var: {
      struct variable_use *variable = &w->variables[nir_index_variable(instr)];
      add_to_chain(w, &variable->stores, ref);
      w->live[ref] = variable->read;
      break;
   }
   default: w->live[ref] = MAX2(w->live[ref], 1); break;
   }
   return construct;
}

uint8_t *
nir_find_live(const nir_shader *s, arena *scratch)
{
   uint32_t count = s->instrs.count;
   struct sweep w = {
      .s = s,
      .live = arena_zalloc(scratch, uint8_t, count),
      .construct = arena_alloc(scratch, nir_ref, count),
      .next = arena_alloc(scratch, nir_ref, count),
      .variables =
         arena_zalloc(scratch, struct variable_use, s->variables.count),
      .missed = arena_alloc(scratch, nir_ref, count),
   };

   nir_ref construct = NIR_NONE;
   nir_foreach_ref_reverse(s, ref) {
      const nir_instr *instr = nir_instr_at(s, ref);
      w.at = ref;
      if (likely(nir_op_infos[instr->op].flags & NIR_OP_ALU &&
                 instr->num_srcs <= NIR_INLINE_SRCS)) {
         /* All that it needs is scalar and still ahead. */
         w.construct[ref] = construct;
         if (w.live[ref]) {
            w.live[construct] = w.live[instr->src[0]] = 1;
            w.live[instr->src[1]] = w.live[instr->src[2]] = 1;
         }
         continue;
      }

      if (!(nir_op_infos[instr->op].flags & NIR_OP_CAN_ELIMINATE) ||
          instr->flags & NIR_VOLATILE)
         construct = pass_statement(&w, ref, construct);
      w.construct[ref] = construct;
      if (!w.live[ref])
         continue;

      mark_needs(&w, ref);
      while (unlikely(w.num_missed))
         mark_needs(&w, w.missed[--w.num_missed]);
   }
   return w.live;
}
