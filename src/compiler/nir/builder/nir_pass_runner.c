/* Runs passes. Two arrays take turns at holding the shader, so memory does not
 * grow with the number of passes and stays in the cache.
 */
#include "compiler/nir/builder/nir_builder_state.h"
#include "compiler/nir/nir_passes.h"
#include "compiler/nir/nir_text.h"
#include "compiler/nir/nir_validate.h"

void
nir_begin_pass(struct nir_pass_runner *r, nir_builder *b)
{
   arena_reset(r->scratch);
   nir_builder_init_reusing(b, r->shader, r->spare, r->arena, r->scratch);
   r->spare = NULL;
}

void
nir_end_pass(struct nir_pass_runner *r, nir_builder *b, const char *name)
{
   if (r->shader == r->newest)
      r->spare = r->shader;
   r->shader = r->newest = b->shader;
   nir_inspect(r, name);
}

bool
nir_try_pass(struct nir_pass_runner *r, bool (*pass)(nir_builder *),
             const char *name)
{
   nir_builder b;
   nir_begin_pass(r, &b);
   if (!pass(&b)) {
      r->spare = b.shader;
      return false;
   }

   nir_end_pass(r, &b, name);
   return true;
}

void
nir_inspect(const struct nir_pass_runner *r, const char *name)
{
   if (r->print) {
      fprintf(r->print, "; after %s\n", name);
      nir_print(r->shader, r->print, r->scratch);
   }

   struct error error;
   if (r->validate && !nir_validate(r->shader, r->scratch, &error)) {
      error_raise(r->arena->exit, ERROR_INTERNAL, ERROR_NO_PLACE,
                  "invalid IR after %s: %s", name, error.message);
   }
}
