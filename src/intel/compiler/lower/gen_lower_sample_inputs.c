/* Settles the inputs that depend on the sample count. With one sample, every
 * place in the pixel is its centre; when each sample is shaded on its own,
 * inputs are interpolated at that sample.
 */
#include "intel/compiler/lower/gen_lower.h"

static nir_ref
with_one_sample(nir_builder *b, const nir_instr *instr)
{
   switch (instr->op) {
   case nir_op_load_barycentric:
   case nir_op_load_barycentric_at_sample:
      return nir_load_barycentric(b, nir_index_interp(instr), NIR_AT_PIXEL);
   case nir_op_load_sample_id: return nir_imm_int(b, 0);
   default: return NIR_UNCHANGED;
   }
}

static nir_ref
for_each_sample(nir_builder *b, const nir_instr *instr)
{
   switch (instr->op) {
   case nir_op_load_barycentric:
      return nir_load_barycentric(b, nir_index_interp(instr), NIR_AT_SAMPLE);
   case nir_op_load_sample_mask_in:
      /* The payload has the whole pixel's coverage. */
      return nir_iand(b, nir_load_sample_mask_in(b),
                      nir_ishl(b, nir_imm_int(b, 1), nir_load_sample_id(b)));
   default: return NIR_UNCHANGED;
   }
}

nir_ref
gen_lower_sample_inputs(nir_builder *b, const nir_instr *instr,
                        UNUSED const nir_ref *srcs, void *data)
{
   const struct gen_lowering *l = data;

   if (l->request->samples <= 1)
      return with_one_sample(b, instr);
   return l->kernel->fragment.per_sample ? for_each_sample(b, instr)
                                         : NIR_UNCHANGED;
}
