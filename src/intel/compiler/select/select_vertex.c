/* A vertex thread: eight vertices, whose attributes arrive a component to a
 * register and whose outputs are written to their URB entries.
 */
#include "intel/compiler/select/select.h"

struct element {
   int index; /* Or -1 if the instruction reads none. */
   unsigned component;
};

static struct element
element_read_by(const nir_instr *instr)
{
   switch (instr->op) {
   case nir_op_load_input:
      return (struct element){nir_index_slot(instr) < SHADER_MAX_LOCATIONS
                                 ? (int)nir_index_slot(instr)
                                 : -1,
                              nir_index_component(instr)};
   case nir_op_load_first_vertex: return (struct element){GEN_ELEMENT_IDS, 0};
   case nir_op_load_base_instance: return (struct element){GEN_ELEMENT_IDS, 1};
   case nir_op_load_vertex_id_zero_base:
      return (struct element){GEN_ELEMENT_IDS, 2};
   case nir_op_load_instance_id: return (struct element){GEN_ELEMENT_IDS, 3};
   case nir_op_load_draw_id: return (struct element){GEN_ELEMENT_DRAW_ID, 0};
   default: return (struct element){-1, 0};
   }
}

static void
describe(const nir_shader *nir, struct gen_kernel *kernel, UNUSED arena *a)
{
   nir_foreach_ref(nir, ref) {
      const nir_instr *instr = nir_instr_at(nir, ref);
      struct element element = element_read_by(instr);
      if (element.index >= 0)
         kernel->vertex.element_components[element.index] |=
            1 << element.component;
   }
}

static unsigned
registers_before(const struct selector *sel, struct element element)
{
   const uint8_t *components = sel->kernel->vertex.element_components;
   unsigned count =
      bit_count(components[element.index] & bit_mask(element.component));

   for (int i = 0; i < element.index; i++)
      count += bit_count(components[i]);
   return count;
}

static void
begin(struct selector *sel)
{
   sel->output_handles = select_payload(sel, 1);
   select_pushed_payload(sel);
   sel->inputs = select_payload(
      sel, registers_before(sel, (struct element){GEN_ELEMENT_COUNT - 1, 4}));
}

static bool
select_input(struct selector *sel, nir_ref ref)
{
   struct element element = element_read_by(nir_instr_at(sel->nir, ref));
   if (element.index < 0)
      return false;

   sel->values[ref] =
      mir_offset(sel->inputs, registers_before(sel, element) * GEN_GRF_BYTES);
   return true;
}

const struct select_stage select_vertex = {describe, begin, select_input,
                                           select_write_vertices};
