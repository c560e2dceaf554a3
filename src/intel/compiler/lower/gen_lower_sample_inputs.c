/* Settles the inputs and outputs that depend on the sample count. With one
 * sample, every place in the pixel is its centre; when each sample is shaded on
 * its own, inputs are interpolated at that sample.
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

/* The hardware ignores alpha when the shader writes a mask. Colours are stored
 * before the mask is.
 */
static nir_ref
apply_alpha_to_mask(nir_builder *b, struct gen_lowering *l,
                    const nir_instr *store, nir_ref value)
{
   if (nir_index_slot(store) == 0 && nir_index_component(store) == 3)
      l->alpha = value;
   if (nir_index_slot(store) != SLOT_SAMPLE_MASK || !l->alpha)
      return NIR_UNCHANGED;

   nir_ref samples = nir_imm_float(b, (float)MAX2(l->request->samples, 1u));
   nir_ref covered = nir_f2u(
      b, 32,
      nir_ffma(b, nir_fsat(b, l->alpha), samples, nir_imm_float(b, 0.5f)));
   nir_ref uncovered = nir_ishl(b, nir_imm_int(b, UINT32_MAX), covered);
   nir_store_output(b, nir_iand(b, value, nir_inot(b, uncovered)),
                    SLOT_SAMPLE_MASK, 0);
   return NIR_NONE;
}

nir_ref
gen_lower_sample_inputs(nir_builder *b, const nir_instr *instr,
                        const nir_ref *srcs, void *data)
{
   struct gen_lowering *l = data;

   if (instr->op == nir_op_store_output && l->request->alpha_to_coverage &&
       b->from->info.stage == SHADER_FRAGMENT)
      return apply_alpha_to_mask(b, l, instr, srcs[0]);
   if (l->request->samples <= 1)
      return with_one_sample(b, instr);
   return l->kernel->fragment.per_sample ? for_each_sample(b, instr)
                                         : NIR_UNCHANGED;
}
