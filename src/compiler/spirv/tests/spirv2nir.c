/* Prints the validated NIR of SPIR-V modules, for tests to check.
 *
 *    spirv2nir [--raw] [--quiet] [--run] [--spec ID=VALUE]... FILE...
 *
 * Dead code is dropped unless --raw is given. --run interprets one workgroup
 * or 16 by 2 pixels instead, and filters the buffer at binding 0 from stdin to
 * stdout. Exit status 1 is a refusal and 3 is invalid NIR.
 */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "compiler/nir/interp/nir_interp.h"
#include "compiler/nir/nir_passes.h"
#include "compiler/nir/nir_text.h"
#include "compiler/spirv/tests/harness.h"

#define MAX_SPECIALIZATIONS 16
#define MAX_BUFFER_BYTES (1 << 20)
#define BUFFER_ADDRESS 0x1fffffff0 /* So that its offsets carry. */
#define SUBGROUP_SIZE 8
#define STRIP_WIDTH 16

struct settings {
   bool raw, quiet, run;
   struct spirv_specialization specializations[MAX_SPECIALIZATIONS];
   unsigned num_specializations;
};

/* A strip of quads, two pixels high. */
static bool
shade_strip(const struct nir_interp_options *options, struct error *error)
{
   for (unsigned x = 0; x < STRIP_WIDTH; x += SUBGROUP_SIZE / 2) {
      struct nir_interp_pixel pixels[SUBGROUP_SIZE];
      for (unsigned i = 0; i < SUBGROUP_SIZE; i++) {
         pixels[i] = (struct nir_interp_pixel){
            .x = x + i / 4 * 2 + i % 2, .y = i / 2 % 2, .live = true};
      }
      if (!nir_interp_shade(options, pixels, SUBGROUP_SIZE, error))
         return false;
   }
   return true;
}

static void
run_shader(const nir_shader *shader, arena *a)
{
   struct nir_interp_buffer buffer = {.address = BUFFER_ADDRESS,
                                      .data = arena_bytes(a, MAX_BUFFER_BYTES)};
   struct nir_interp_options options = {
      .shader = shader,
      .width = SUBGROUP_SIZE,
      .buffers = &buffer,
      .num_buffers = 1,
      .undefined = 0xdeadbeef,
   };
   struct error error;

   buffer.size = fread(buffer.data, 1, MAX_BUFFER_BYTES, stdin);
   bool ran = shader->info.stage == SHADER_FRAGMENT
                 ? shade_strip(&options, &error)
                 : nir_interp_dispatch(&options, (uint32_t[]){1, 1, 1}, &error);
   if (!ran)
      error_raise(a->exit, ERROR_INTERNAL, error.place, "%s", error.message);
   fwrite(buffer.data, 1, buffer.size, stdout);
}

static void
use_shader(nir_shader *shader, arena *a, arena *scratch, void *data)
{
   const struct settings *settings = data;
   struct nir_pass_runner runner = {shader, a, scratch, .validate = true};

   if (!settings->raw)
      NIR_PASS(&runner, nir_opt_dce);
   if (settings->run)
      run_shader(runner.shader, a);
   else if (!settings->quiet)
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
   struct error error = translate_all(file, options, use_shader, settings);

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
      {"run", no_argument, NULL, 'x'},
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
      else if (option == 'x')
         settings.run = true;
      else if (option != 's' || !add_specialization(&settings, optarg))
         return 2;
   }

   for (int i = optind; i < argc; i++) {
      int file_status = run_file(argv[i], &settings);
      status = MAX2(status, file_status);
   }
   return status;
}
