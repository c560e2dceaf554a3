/* Dead code elimination. Folding strands the sources of what it rewrites, and
 * the front end loads whole vectors of which a shader may read one component.
 *
 * What is left has been through the builder before, so most of it is moved as
 * it is, at a fraction of the cost of matching rules and numbering values.
 */
#include "compiler/nir/builder/nir_builder_state.h"
#include "compiler/nir/nir_liveness.h"
#include "compiler/nir/nir_passes.h"

static bool
can_narrow(const nir_instr *instr)
{
   /* The hardware returns all of a gather or a query, whatever is asked. */
   if (instr->op == nir_op_tex)
      return nir_index_texop(instr) < NIR_TEXOP_GATHER;

   return nir_op_infos[instr->op].num_components == NIR_SIZE_OPEN &&
          instr->op != nir_op_vec && !(instr->flags & NIR_VOLATILE);
}

/* Whether nir_copy() has no more to do for it than to map its sources. */
static inline bool
is_plain(const nir_instr *instr)
{
   static_assert(nir_op_const < nir_op_phi && nir_op_undef < nir_op_phi,
                 "literals are not plain: each must stay unique");
   return nir_op_infos[instr->op].flags & NIR_OP_CAN_ELIMINATE &&
          instr->op > nir_op_phi && instr->num_srcs <= NIR_INLINE_SRCS;
}

/* Returns whether the result is something other than a new copy. */
static bool
rebuild(nir_builder *b, nir_ref ref, unsigned live_components)
{
   const nir_instr *instr = nir_instr_at(b->from, ref);
   nir_ref first_new = b->shader->instrs.count;

   if (live_components < instr->num_components && can_narrow(instr)) {
      nir_ref srcs[NIR_TEX_SRC_COUNT];
      unsigned count = 0;
      nir_foreach_src(b->from, ref, src)
         srcs[count++] = b->map[src];

      b->line = instr->line;
      b->flags = instr->flags;
      b->map[ref] = nir_build(b, instr->op, live_components, instr->bit_size,
                              srcs, count, instr->value);
      return live_components == 1 ||
             nir_op_at(b->shader, b->map[ref]) != instr->op;
   }

   nir_copy(b, ref);
   return b->map[ref] != first_new ||
          nir_op_at(b->shader, first_new) != instr->op;
}

void
nir_copy_live(nir_builder *b, const uint8_t *live, nir_replace_fn replace,
              void *data)
{
   nir_shader *s = b->shader;
   nir_ref *map = b->map;
   bool *changed = arena_zalloc(b->scratch, bool, b->from->instrs.count);

   nir_foreach_ref(b->from, ref) {
      if (!live[ref])
         continue;

      const nir_instr *instr = nir_instr_at(b->from, ref);
      const nir_ref *src = instr->src;
      bool reachable = !b->state->unreachable;
      if (replace && reachable && nir_op_infos[instr->op].flags & NIR_OP_ALU) {
         map[ref] = replace(b, ref, data);
         if (map[ref]) {
            changed[ref] =
               nir_is_literal(s, map[ref]) || map[ref] + 1 < s->instrs.count;
            continue;
         }
      }

      bool has_room =
         s->instrs.count < MIN2(s->instrs.capacity, NIR_MAX_INSTRS);
      if (likely(reachable && has_room && is_plain(instr) &&
                 live[ref] == instr->num_components &&
                 !(changed[src[0]] | changed[src[1]] | changed[src[2]]))) {
         nir_instr *moved = &s->instrs.data[s->instrs.count];
         *moved = *instr;
         for (unsigned i = 0; i < NIR_INLINE_SRCS; i++)
            moved->src[i] = map[src[i]];
         map[ref] = s->instrs.count++;
      } else {
         changed[ref] = rebuild(b, ref, live[ref]);
      }
   }
}

void
nir_opt_dce(nir_builder *b)
{
   nir_copy_live(b, nir_find_live(b->from, b->scratch), NULL, NULL);
}
