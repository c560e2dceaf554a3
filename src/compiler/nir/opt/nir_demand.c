/* A rough count of live values, for passes that would lengthen their lives. The
 * back end measures the real demand for registers, but too late for those.
 */
#include "compiler/nir/opt/nir_demand.h"

/* A value that a loop reads from outside is needed on every trip. */
static nir_ref *
find_last_uses(const nir_shader *s, const uint8_t *live, arena *a)
{
   nir_ref *last_use = arena_zalloc(a, nir_ref, s->instrs.count);
   nir_ref loops[NIR_MAX_DEPTH];
   unsigned depth = 0;

   nir_foreach_ref(s, ref) {
      if (nir_op_at(s, ref) == nir_op_loop)
         loops[depth++] = ref;
      depth -= depth && nir_op_at(s, ref) == nir_op_endloop;
      if (!live[ref])
         continue;

      nir_foreach_src(s, ref, src) {
         nir_ref end = ref;
         for (unsigned i = depth; i > 0 && loops[i - 1] > src; i--)
            end = nir_marker_link(s, loops[i - 1]);
         last_use[src] = MAX2(last_use[src], end);
      }
   }
   return last_use;
}

uint32_t *
nir_estimate_demand(const nir_shader *s, const uint8_t *live, arena *a)
{
   const nir_ref *last_use = find_last_uses(s, live, a);
   uint32_t *ending = arena_zalloc(a, uint32_t, s->instrs.count);
   uint32_t *demand = arena_zalloc(a, uint32_t, s->instrs.count);
   nir_ref open[NIR_MAX_DEPTH + 1] = {NIR_NONE}, *construct = open;
   uint32_t now = 0;

   nir_foreach_ref(s, ref) {
      nir_op op = nir_op_at(s, ref);
      if (last_use[ref] > ref && !nir_is_literal(s, ref) &&
          op != nir_op_load_pushed) {
         now++;
         ending[last_use[ref]]++;
      }
      now -= ending[ref];

      if (op == nir_op_if || op == nir_op_loop)
         *++construct = ref;
      demand[*construct] = MAX2(demand[*construct], now);
      if ((op == nir_op_endif || op == nir_op_endloop) && construct > open) {
         construct--;
         demand[*construct] = MAX2(demand[*construct], demand[construct[1]]);
      }
   }
   return demand;
}
