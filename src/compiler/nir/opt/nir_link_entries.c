/* Links the stages before the rasteriser. A run-time index may reach a range of
 * slots, so their varyings keep their locations, and only the unread ones go.
 */
#include "compiler/nir/opt/nir_opt_util.h"

struct slots {
   unsigned first, last;
};

/* Unrolling may have made the offset a constant. */
static struct slots
slots_of(const nir_shader *s, const nir_instr *instr)
{
   unsigned slot = nir_index_slot(instr);
   if (instr->op == nir_op_store_output)
      return (struct slots){slot, slot};
   if (!nir_is_literal(s, instr->src[1]))
      return (struct slots){slot, slot + nir_index_span(instr)};

   slot += MIN2(nir_const_value(s, instr->src[1]), nir_index_span(instr));
   return (struct slots){slot, slot};
}

void
nir_add_entry_usage(struct nir_entry_usage *usage, const nir_shader *s,
                    nir_op op)
{
   nir_foreach_ref(s, ref) {
      const nir_instr *instr = nir_instr_at(s, ref);
      if (instr->op != op)
         continue;

      struct slots slots = slots_of(s, instr);
      bool is_patch = op != nir_op_store_output && nir_index_patch(instr);
      for (unsigned slot = slots.first; slot <= slots.last; slot++)
         usage->components[is_patch][slot] |= 1 << nir_index_component(instr);
   }
}

static nir_ref
link_output(nir_builder *b, const nir_instr *instr, nir_ref value,
            const struct nir_entry_usage *needed)
{
   unsigned position = 4 * nir_index_slot(instr) + nir_index_component(instr);
   unsigned distance = position - 4 * SLOT_CLIP_CULL_0;
   unsigned clip_distances = b->from->info.clip_distances;

   if (distance < SHADER_MAX_DISTANCES && distance >= clip_distances)
      position = 4 * SLOT_CULL_0 + distance - clip_distances;
   if (needed->components[0][position / 4] >> position % 4 & 1)
      nir_store_output(b, value, position / 4, position % 4);
   return NIR_NONE;
}

static nir_ref
link_store(nir_builder *b, const nir_instr *instr, const nir_ref *srcs,
           void *data)
{
   const struct nir_entry_usage *needed = data;

   if (instr->op == nir_op_store_output)
      return link_output(b, instr, srcs[0], needed);
   if (instr->op != nir_op_store_entry_output)
      return NIR_UNCHANGED;

   struct slots slots = slots_of(b->from, instr);
   for (unsigned slot = slots.first; slot <= slots.last; slot++) {
      if (needed->components[nir_index_patch(instr)][slot] >>
             nir_index_component(instr) &
          1)
         return NIR_UNCHANGED;
   }
   return NIR_NONE;
}

void
nir_link_entries(nir_builder *b, const struct nir_entry_usage *needed)
{
   struct shader_info *info = &b->shader->info;

   nir_lower(b, &(struct nir_lowering){link_store, (void *)needed}, 1);
   info->clip_distances = info->cull_distances = 0;
   info->feedback = (struct shader_feedback){0};
}

static nir_ref
settle(nir_builder *b, const nir_instr *instr, UNUSED const nir_ref *srcs,
       UNUSED void *data)
{
   return instr->op == nir_op_load_patch_vertices
             ? nir_imm_int(b, b->from->info.input_vertices)
             : NIR_UNCHANGED;
}

void
nir_settle_patch_vertices(struct nir_pass_runner *r)
{
   nir_foreach_ref(r->shader, ref) {
      if (nir_op_at(r->shader, ref) == nir_op_load_patch_vertices) {
         NIR_PASS(r, nir_lower, &(struct nir_lowering){.run = settle}, 1);
         nir_optimize(r);
         return;
      }
   }
}
