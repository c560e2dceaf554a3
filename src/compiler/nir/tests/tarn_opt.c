/* tarn-opt: reads the IR as text, runs passes over it and prints the result, so
 * that the tests of passes can be written in that text.
 */
#include <getopt.h>
#include <stdlib.h>

#include "compiler/nir/nir_passes.h"
#include "compiler/nir/nir_text.h"
#include "compiler/nir/opt/nir_known_bits.h"
#include "compiler/nir/opt/nir_opt.h"

static void
copy(nir_builder *b)
{
   nir_lower(b, NULL, 0);
}

static void
lower_alu(nir_builder *b)
{
   nir_lower(b, &(struct nir_lowering){nir_lower_alu, NULL}, 1);
}

static void
lower_system_values_told(nir_builder *b, uint32_t subgroup_size)
{
   struct nir_system_value_options options = {subgroup_size};
   nir_lower(b, &(struct nir_lowering){nir_lower_system_values, &options}, 1);
}

static void
lower_system_values(nir_builder *b)
{
   lower_system_values_told(b, 0);
}

static void
lower_system_values_16(nir_builder *b)
{
   lower_system_values_told(b, 16);
}

/* Makes each store_scratch store 1 if its value is divergent, else 0. */
static void
show_divergence(nir_builder *b)
{
   const bool *divergent = nir_analyze_divergence(b->from, b->scratch);
   nir_foreach_ref(b->from, ref) {
      const nir_instr *instr = nir_instr_at(b->from, ref);
      if (instr->op == nir_op_store_scratch) {
         nir_store_scratch(b, b->map[instr->src[0]],
                           nir_imm_int(b, divergent[instr->src[1]]));
      } else {
         nir_copy(b, ref);
      }
   }
}

/* A row has a single pass, one that may decline, or a function that runs
 * several.
 */
static const struct pass {
   const char *name;
   void (*build)(nir_builder *b);
   bool (*step)(nir_builder *b);
   void (*run)(struct nir_pass_runner *r);
} passes[] = {
   {"copy", .build = copy},
   {"dce", .build = nir_opt_dce},
   {"late", .build = nir_opt_late},
   {"direct_vars", .step = nir_opt_direct_vars},
   {"divergence", .build = show_divergence},
   {"flatten", .step = nir_opt_flatten},
   {"bits", .run = nir_opt_bits},
   {"hoist", .step = nir_opt_hoist},
   {"join_narrow_loads", .step = nir_join_narrow_loads},
   {"join_narrow_stores", .build = nir_join_narrow_stores},
   {"load_store", .build = nir_opt_load_store},
   {"robust_load_store", .build = nir_opt_robust_load_store},
   {"lower_alu", .build = lower_alu},
   {"lower_int64", .build = nir_lower_int64},
   {"lower_system_values", .build = lower_system_values},
   {"lower_system_values_16", .build = lower_system_values_16},
   {"one_trip", .step = nir_opt_one_trip},
   {"optimize", .run = nir_optimize},
   {"sink", .step = nir_opt_sink},
   {"split_vars", .step = nir_split_vars},
   {"unroll", .step = nir_opt_unroll},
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
      if (pass->build)
         pass->build(&b);
      else if (!pass->step(&b))
         return;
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
