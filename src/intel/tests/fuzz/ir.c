/* Fuzzes the IR's text. What parses must print, read back the same, and stay
 * valid through the passes that need no back end.
 */
#include "compiler/nir/nir_passes.h"
#include "compiler/nir/nir_text.h"
#include "intel/tests/fuzz/fuzz.h"

static const char *
print(const nir_shader *shader, arena *a, arena *scratch)
{
   char *text;
   size_t length;
   FILE *stream = open_memstream(&text, &length);

   nir_print(shader, stream, scratch);
   fclose(stream);
   const char *copy = arena_copy(a, text, length + 1);
   free(text);
   return copy;
}

static void
check_round_trip(const nir_shader *shader, arena *a, arena *scratch)
{
   const char *first = print(shader, a, scratch);

   if (setjmp(a->exit->jump))
      fuzz_fail("%s, in what was printed:\n%s", a->exit->error->message, first);

   const char *second = print(nir_parse(first, a, scratch), a, scratch);
   fuzz_require(!strcmp(first, second), "it reads back differently:\n%s\n%s",
                first, second);
}

static bool
parse_and_optimize(const uint8_t *data, size_t size, arena *a, arena *scratch)
{
   if (setjmp(a->exit->jump))
      return false;

   const char *text = memcpy(arena_zalloc(a, char, size + 1), data, size);
   struct nir_pass_runner r = {
      .shader = nir_parse(text, a, scratch),
      .arena = a,
      .scratch = scratch,
      .validate = true,
   };
   check_round_trip(r.shader, a, scratch);

   if (setjmp(a->exit->jump))
      return false;
   NIR_PASS(&r, nir_lower, NULL, 0);
   nir_optimize(&r);
   return true;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   struct error error = {0};
   struct error_exit exit = {.error = &error};
   arena a, scratch;

   arena_init(&a, &exit);
   arena_init(&scratch, &exit);
   if (parse_and_optimize(data, size, &a, &scratch))
      fuzz_accepted++;
   else
      fuzz_check_refusal(&error);
   arena_finish(&a);
   arena_finish(&scratch);
   return 0;
}
