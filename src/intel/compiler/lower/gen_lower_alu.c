/* Rewrites the arithmetic that one generation has no instruction for. */
#include "compiler/nir/nir_passes.h"
#include "intel/compiler/lower/gen_lower.h"

nir_ref
gen_lower_alu(nir_builder *b, const nir_instr *instr, const nir_ref *srcs,
              void *data)
{
   const struct gen_lowering *l = data;

   if (instr->op == nir_op_fpow && !l->request->device->has_pow)
      return nir_fexp2(b, nir_fmul(b, nir_flog2(b, srcs[0]), srcs[1]));
   return nir_lower_alu(b, instr, srcs, NULL);
}
