/* tarn-opt: reads the IR as text, runs passes over it and prints the result, so
 * that the tests of passes can be written in that text.
 */
#include <getopt.h>
#include <stdlib.h>

#include "compiler/nir/nir_passes.h"
#include "compiler/nir/nir_text.h"

static void
copy(nir_builder *b)
{
   nir_lower(b, NULL, 0);
}

/* A row has either a single pass or a function that runs several. */
static const struct pass {
   const char *name;
   void (*build)(nir_builder *b);
   void (*run)(struct nir_pass_runner *r);
} passes[] = {
   {"copy", .build = copy},
   {"dce", .build = nir_opt_dce},
};

static void
run_pass(struct nir_pass_runner *r, const char *name)
{
   const struct pass *pass = passes;
   while (strcmp(pass->name, name) != 0) {
      if (++pass == passes + ARRAY_SIZE(passes)) {
         error_raise(r->arena->exit, ERROR_INVALID, ERROR_NO_PLACE,
                     "there is no pass '%s'", name);
      }
   }

   if (pass->run) {
      pass->run(r);
   } else {
      nir_builder b;
      nir_begin_pass(r, &b);
      pass->build(&b);
      nir_end_pass(r, &b, name);
   }
}

static const char *
read_text(const char *path, arena *a)
{
   FILE *file = strcmp(path, "-") != 0 ? fopen(path, "r") : stdin;
   if (!file)
      error_raise(a->exit, ERROR_INVALID, ERROR_NO_PLACE, "cannot be opened");

   char *read = NULL;
   size_t capacity = 0;
   ssize_t length = getdelim(&read, &capacity, '\0', file);
   const char *text = length > 0 ? arena_copy(a, read, length + 1) : "";
   free(read);
   fclose(file);
   return text;
}

static bool
optimize(const char *path, char *names, arena *a, arena *scratch)
{
   if (setjmp(a->exit->jump))
      return false;

   struct nir_pass_runner r = {
      .shader = nir_parse(read_text(path, a), a, scratch),
      .arena = a,
      .scratch = scratch,
      .validate = true,
   };
   for (char *rest = names; rest && *rest;)
      run_pass(&r, strsep(&rest, ","));
   nir_print(r.shader, stdout, scratch);
   return true;
}

int
main(int argc, char **argv)
{
   static const struct option options[] = {
      {"passes", required_argument, NULL, 'p'},
      {0},
   };
   char *names = NULL;
   int option;
   while ((option = getopt_long(argc, argv, "", options, NULL)) == 'p')
      names = optarg;
   if (option != -1 || optind != argc - 1) {
      fputs("usage: tarn-opt [--passes=NAME,...] FILE\n", stderr);
      return 2;
   }

   struct error error;
   struct error_exit exit = {.error = &error};
   arena a, scratch;
   arena_init(&a, &exit);
   arena_init(&scratch, &exit);
   bool done = optimize(argv[optind], names, &a, &scratch);
   arena_finish(&a);
   arena_finish(&scratch);

   if (done)
      return 0;
   if (error.place == ERROR_NO_PLACE)
      fprintf(stderr, "%s: %s\n", argv[optind], error.message);
   else
      fprintf(stderr, "%s:%u: %s\n", argv[optind], error.place, error.message);
   return 1;
}
