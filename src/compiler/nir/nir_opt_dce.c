/* Dead code elimination. Folding strands the sources of what it rewrites, and
 * the front end loads whole vectors of which a shader may read one component.
 */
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

void
nir_copy_live(nir_builder *b, nir_ref ref, unsigned live_components)
{
   const nir_instr *instr = nir_instr_at(b->from, ref);
   if (likely(live_components >= instr->num_components) || !can_narrow(instr)) {
      nir_copy(b, ref);
      return;
   }

   nir_ref srcs[NIR_TEX_SRC_COUNT];
   unsigned count = 0;
   nir_foreach_src(b->from, ref, src)
      srcs[count++] = b->map[src];

   b->line = instr->line;
   b->flags = instr->flags;
   b->map[ref] = nir_build(b, instr->op, live_components, instr->bit_size, srcs,
                           count, instr->value);
}

void
nir_opt_dce(nir_builder *b)
{
   const uint8_t *live = nir_find_live(b->from, b->scratch);
   nir_foreach_ref(b->from, ref) {
      if (live[ref])
         nir_copy_live(b, ref, live[ref]);
   }
}
