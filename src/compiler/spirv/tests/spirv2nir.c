/* Prints the validated NIR of SPIR-V modules, for tests to check.
 *
 *    spirv2nir [--raw] [--quiet] [--spec ID=VALUE]... FILE...
 *
 * Dead code is dropped unless --raw is given. Exit status 1 is a refusal and 3
 * is invalid NIR.
 */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "compiler/nir/nir_passes.h"
#include "compiler/nir/nir_text.h"
#include "compiler/spirv/tests/harness.h"

#define MAX_SPECIALIZATIONS 16

struct settings {
   bool raw, quiet;
   struct spirv_specialization specializations[MAX_SPECIALIZATIONS];
   unsigned num_specializations;
};

static void
print_shader(nir_shader *shader, arena *a, arena *scratch, void *data)
{
   const struct settings *settings = data;
   struct nir_pass_runner runner = {shader, a, scratch, .validate = true};

   if (!settings->raw)
      NIR_PASS(&runner, nir_opt_dce);
   if (!settings->quiet)
      nir_print(runner.shader, stdout, scratch);
}

static int
run_file(const char *path, struct settings *settings)
{
   struct module_file file = read_module_file(path);
   struct spirv_to_nir_options options = {
      .specializations = settings->specializations,
      .num_specializations = settings->num_specializations,
   };
   struct error error = translate_all(file, options, print_shader, settings);

   free(file.words);
   if (error.kind == ERROR_NONE)
      return 0;
   printf("%s: word %u: %s\n", path, error.place, error.message);
   return error.kind == ERROR_INTERNAL ? 3 : 1;
}

static bool
add_specialization(struct settings *settings, const char *text)
{
   char *end;
   uint32_t id = strtoul(text, &end, 10);

   if (*end != '=' || settings->num_specializations == MAX_SPECIALIZATIONS)
      return false;
   settings->specializations[settings->num_specializations++] =
      (struct spirv_specialization){id, SPIRV_SPEC_TEXT, .text = end + 1};
   return true;
}

int
main(int argc, char **argv)
{
   static const struct option options[] = {
      {"raw", no_argument, NULL, 'r'},
      {"quiet", no_argument, NULL, 'q'},
      {"spec", required_argument, NULL, 's'},
      {0},
   };
   struct settings settings = {0};
   int option, status = 0;

   while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
      if (option == 'r')
         settings.raw = true;
      else if (option == 'q')
         settings.quiet = true;
      else if (option != 's' || !add_specialization(&settings, optarg))
         return 2;
   }

   for (int i = optind; i < argc; i++) {
      int file_status = run_file(argv[i], &settings);
      status = MAX2(status, file_status);
   }
   return status;
}
