/* The order of the passes that leave only booleans and words. Each hands its
 * wider results to the next, and most shaders need none.
 */
#include "compiler/nir/opt/nir_opt_util.h"

static bool
has_doubles(const nir_shader *s)
{
   nir_foreach_ref(s, ref) {
      if (nir_has_floats(s, nir_instr_at(s, ref), 64))
         return true;
   }
   return false;
}

void
nir_lower_sizes(struct nir_pass_runner *r, bool has_native_doubles,
                bool is_robust)
{
   unsigned sizes = 0; /* Powers of two, so this is a set. */
   nir_foreach_ref(r->shader, ref)
      sizes |= nir_instr_at(r->shader, ref)->bit_size;

   if (sizes & (8 | 16) && !is_robust) {
      nir_try_pass(r, nir_join_narrow_loads, "nir_join_narrow_loads");
      NIR_PASS(r, nir_join_narrow_stores);
   }
   if (sizes & (8 | 16))
      NIR_PASS(r, nir_lower_narrow);
   if (!(sizes & 64))
      return;

   if (has_doubles(r->shader))
      NIR_PASS(r, nir_lower_doubles, has_native_doubles);
   NIR_PASS(r, nir_lower_int64);
}
