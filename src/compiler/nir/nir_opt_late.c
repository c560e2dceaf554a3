/* The rewrites that pay only if they make a value dead, which takes use counts.
 * Chief among them is fusing a multiply into the adds that use it. They come
 * last because an ffma hides its parts from the other rules.
 */
#include "compiler/nir/builder/nir_rules.h"
#include "compiler/nir/nir_fuse.h"
#include "compiler/nir/nir_liveness.h"
#include "compiler/nir/nir_passes.h"

static nir_ref
rewrite(nir_builder *b, nir_ref ref, void *data)
{
   struct nir_fuser *fuser = data;
   const nir_instr *instr = nir_instr_at(b->from, ref);
   b->line = instr->line;
   b->flags = instr->flags;
   nir_ref result =
      instr->op == nir_op_fadd ? nir_fuse(fuser, b, ref) : NIR_NONE;
   if (!result && nir_late_rewrites[instr->op]) {
      result = nir_late_rewrites[instr->op](b, instr->bit_size, instr->src[0],
                                            instr->src[1], instr->src[2],
                                            fuser->uses);
   }
   return result;
}

/* Closes the gaps in place: another copy could strand more values. */
static void
remove_dead(nir_shader *s, arena *scratch)
{
   const uint8_t *live = nir_find_live(s, scratch);
   nir_ref *moved = arena_alloc(scratch, nir_ref, s->instrs.count);
   uint32_t count = 1;
   moved[NIR_NONE] = NIR_NONE;
   nir_foreach_ref(s, ref) {
      moved[ref] = count;
      count += live[ref] != 0;
   }

   nir_foreach_ref(s, ref) {
      if (!live[ref])
         continue;

      nir_instr *instr = &s->instrs.data[ref];
      nir_ref *srcs = (nir_ref *)nir_srcs(s, instr);
      for (unsigned i = 0; i < instr->num_srcs; i++)
         srcs[i] = moved[srcs[i]];
      if (instr->op == nir_op_phi ||
          nir_op_infos[instr->op].flags & NIR_OP_CONTROL_FLOW) {
         nir_ref link = nir_marker_link(s, ref);
         instr->value -= link - moved[link];
      }
      s->instrs.data[moved[ref]] = *instr;
   }
   s->instrs.count = count;
}

void
nir_opt_late(nir_builder *b)
{
   const uint8_t *live = nir_find_live(b->from, b->scratch);
   struct nir_fuser fuser = nir_fuser_for(b, live);
   nir_copy_live(b, live, rewrite, &fuser);
   remove_dead(b->shader, b->scratch);
}
