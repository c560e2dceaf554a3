/* Probes, as messages to the null function with their number for a descriptor.
 * They keep their order among themselves and the accesses to memory.
 */
#include "intel/compiler/select/select.h"

void
select_probe(struct selector *sel, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);
   const nir_ref *srcs = nir_srcs(sel->nir, instr);
   bool is_once = instr->op == nir_op_probe_thread;
   struct select_message m = {
      .b = mir_kept(is_once ? mir_unmasked(sel->s, 1) : mir_lanes(sel->s)),
      .sfid = GEN_SFID_NULL,
      .desc = nir_index_base(instr),
      .filler = sel->r0,
      .reply_components = instr->num_components,
   };
   m.width = MIN2(m.b.ctl.exec_size, MIR_MAX_WIDTH);
   m.b.ctl.memory = MIR_MEMORY_WRITE;

   if (instr->op == nir_op_probe) {
      nir_ref condition = *srcs++;
      if (!nir_is_const_value(sel->nir, condition, true))
         m.predicate = select_condition(sel, mir_lanes(sel->s), condition);
   }
   for (unsigned i = 0; !is_once && i < nir_index_component(instr); i++)
      select_add_param(&m, sel->values[srcs[i]]);

   mir_reg reply;
   select_send_message(sel, &m, &reply);
   if (m.reply_components)
      select_set_components(sel, ref, &reply);
}
