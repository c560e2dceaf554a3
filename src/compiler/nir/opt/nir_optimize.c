/* The order of the passes that reshape control flow and variables.
 *
 * Most shaders need one round or none. Another follows only when a loop was
 * unrolled, since that may fix the indices of a variable, the condition of an
 * if or the trip count of an inner loop.
 */
#include "compiler/nir/opt/nir_opt.h"

#define MAX_ROUNDS 4

struct optimizer {
   struct nir_pass_runner *runner;
   bool has_dead_code;
   bool has_if, has_loop, has_variable;
};

static void
survey(struct optimizer *o)
{
   const nir_shader *s = o->runner->shader;

   *o = (struct optimizer){.runner = o->runner};
   nir_foreach_ref(s, ref) {
      nir_op op = nir_op_at(s, ref);
      o->has_if |= op == nir_op_if;
      o->has_loop |= op == nir_op_loop;
      o->has_variable |= op == nir_op_load_var || op == nir_op_store_var;
   }
}

/* Dead code would make arms and bodies look longer than they are. */
static void
clean(struct optimizer *o)
{
   if (o->has_dead_code) {
      NIR_PASS(o->runner, nir_opt_dce);
      survey(o);
   }
}

static bool
run_step(struct optimizer *o, bool (*step)(nir_builder *), const char *name)
{
   bool has_run = nir_try_pass(o->runner, step, name);
   o->has_dead_code |= has_run;
   return has_run;
}

#define RUN(o, step) run_step(o, step, #step)

static void
simplify(struct optimizer *o)
{
   if (o->has_variable && RUN(o, nir_opt_direct_vars))
      clean(o);
   if (o->has_loop && RUN(o, nir_opt_one_trip))
      o->has_if = true;
   if (o->has_if)
      RUN(o, nir_opt_flatten);
   clean(o);
}

void
nir_optimize(struct nir_pass_runner *r)
{
   struct optimizer o = {.runner = r, .has_dead_code = true};
   clean(&o);
   simplify(&o);

   for (unsigned round = 1; round < MAX_ROUNDS; round++) {
      if (!o.has_loop || !RUN(&o, nir_opt_unroll))
         break;
      clean(&o);
      simplify(&o);
   }

   if (o.has_variable && RUN(&o, nir_opt_small_vars)) {
      clean(&o);
      if (o.has_if)
         RUN(&o, nir_opt_flatten);
   }
   if (o.has_variable && RUN(&o, nir_split_vars))
      clean(&o);
   if (o.has_variable)
      RUN(&o, nir_lower_vars_to_memory);
   clean(&o);
   r->shader->variables.count = 0;
}

void
nir_move_values(struct nir_pass_runner *r)
{
   struct optimizer o = {.runner = r};

   survey(&o);
   if (o.has_if || o.has_loop)
      RUN(&o, nir_opt_hoist);
   if (o.has_if)
      RUN(&o, nir_opt_sink);
}
