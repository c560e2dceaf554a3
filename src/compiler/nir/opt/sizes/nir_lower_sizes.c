/* The order of the passes that leave only booleans and words. Each hands its
 * wider results to the next, and most shaders need none.
 */
#include "compiler/nir/opt/nir_opt_util.h"

/* About how many instructions an operation on doubles becomes. */
static unsigned
double_cost(nir_op op, bool is_native)
{
   switch (op) {
   case nir_op_frsq: return 520;
   case nir_op_fdiv:
   case nir_op_frcp:
   case nir_op_fsqrt: return 290;
   case nir_op_ffma: return is_native ? 5 : 400;
   case nir_op_fadd:
   case nir_op_fmul: return is_native ? 5 : 180;
   case nir_op_ffract: return is_native ? 50 : 220;
   case nir_op_f2f: return is_native ? 10 : 110;
   case nir_op_fneg:
   case nir_op_fabs: return 2;
   default: return nir_is_scan(op) && !is_native ? 200 : 50;
   }
}

static unsigned
cost(const nir_instr *instr)
{
   if (instr->bit_size != 64)
      return 1;
   return instr->op >= nir_op_udiv && instr->op <= nir_op_imod ? 80 : 4;
}

/* Returns whether there are doubles. The passes would take seconds to reach the
 * limit, so a shader that is bound for it is refused here.
 */
static bool
survey_wide_operations(const struct nir_pass_runner *r, bool has_native_doubles)
{
   const nir_shader *s = r->shader;
   bool has_doubles = false;
   uint64_t size = 0;

   nir_foreach_ref(s, ref) {
      const nir_instr *instr = nir_instr_at(s, ref);
      bool is_double = nir_has_floats(s, instr, 64);
      has_doubles |= is_double;
      size +=
         is_double ? double_cost(instr->op, has_native_doubles) : cost(instr);
   }
   if (size > NIR_MAX_PLANNED_INSTRS) {
      error_raise(r->arena->exit, ERROR_LIMIT, ERROR_NO_PLACE,
                  "64-bit arithmetic would take the shader past the limit of "
                  "%u instructions",
                  NIR_MAX_PLANNED_INSTRS);
   }
   return has_doubles;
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

   if (survey_wide_operations(r, has_native_doubles))
      NIR_PASS(r, nir_lower_doubles, has_native_doubles);
   NIR_PASS(r, nir_lower_int64);
}
