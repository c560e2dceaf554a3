/* Tarn's side of bin/benchmark: times each pipeline of a manifest, and prints
 * the table that pipeline-stats prints for a Vulkan driver.
 *
 * A manifest line is a name, SPIR-V files, then 32-bit constants as ID=VALUE.
 * The table has one more column, `note`. It is "chosen" for the width that the
 * compiler picks, "forced" for each other width that the shader can have, and
 * the cause in a row whose stage is FAILED. Only the chosen widths are timed.
 */
#include <errno.h>
#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "intel/compiler/gen_compile.h"
#include "intel/tools/cli.h"
#include "intel/tools/cpu_time.h"
#include "intel/tools/files.h"

#define MAX_MODULES 8
#define MAX_CONSTANTS 64
#define BLANKS " \t"

struct pipeline {
   const char *name;
   struct bytes modules[MAX_MODULES];
   uint32_t num_modules;
   struct spirv_specialization constants[MAX_CONSTANTS];
   uint32_t num_constants;
};

struct benchmark {
   const struct gen_device *device;
   struct spirv_supported_capabilities capabilities;
   long runs;
};

static bool
read_pipeline(char *line, struct pipeline *p, struct error *error)
{
   p->name = strtok_r(line, BLANKS, &line);
   for (char *word; (word = strtok_r(NULL, BLANKS, &line));) {
      if (p->num_modules == MAX_MODULES || p->num_constants == MAX_CONSTANTS)
         return error_set(error, ERROR_LIMIT, ERROR_NO_PLACE, "too many words");

      const char *equals = strchr(word, '=');
      if (equals) {
         p->constants[p->num_constants++] = (struct spirv_specialization){
            .id = strtoul(word, NULL, 0),
            .kind = SPIRV_SPEC_BITS,
            .bits = (uint32_t)strtoul(equals + 1, NULL, 0),
         };
      } else if (!read_file(word, &p->modules[p->num_modules++], error)) {
         return false;
      }
   }
   return p->num_modules > 0 ||
          error_set(error, ERROR_INVALID, ERROR_NO_PLACE, "it names no module");
}

static bool
compile_in_arena(const struct benchmark *b, const struct pipeline *p,
                 uint32_t simd, arena *a, struct gen_kernel *kernels)
{
   /* All are parsed first, so that a stage we lack is refused by name. */
   const struct spirv_module *modules[MAX_MODULES];
   for (uint32_t i = 0; i < p->num_modules; i++) {
      modules[i] = spirv_parse(p->modules[i].data, p->modules[i].size,
                               &b->capabilities, a);
   }
   if (p->num_modules > GEN_MAX_STAGES)
      error_raise(a->exit, ERROR_LIMIT, ERROR_NO_PLACE, "too many stages");

   struct gen_compile_request request = {
      .device = b->device,
      .num_stages = p->num_modules,
   };
   for (uint32_t i = 0; i < p->num_modules; i++) {
      request.stages[i] = (struct gen_stage_request){
         .module = modules[i],
         .options.specializations = p->constants,
         .options.num_specializations = p->num_constants,
         .simd = simd,
      };
   }
   uint32_t failed_stage;
   return gen_compile(&request, a, kernels, a->exit->error, &failed_stage);
}

/* Not inlined, so that the caller's arena is not a local across setjmp(). */
static __attribute__((noinline)) bool
try_compile(const struct benchmark *b, const struct pipeline *p, uint32_t simd,
            arena *a, struct gen_kernel *kernels)
{
   if (setjmp(a->exit->jump))
      return false;
   return compile_in_arena(b, p, simd, a, kernels);
}

/* All that is timed. The kernels' pointers do not outlive the call. */
static bool
compile(const struct benchmark *b, const struct pipeline *p, uint32_t simd,
        struct gen_kernel *kernels, struct error *error)
{
   struct error_exit exit = {.error = error};
   arena a;
   arena_init(&a, &exit);
   bool ok = try_compile(b, p, simd, &a, kernels);
   arena_finish(&a);
   return ok;
}

static void
print_row(const struct pipeline *p, const struct gen_kernel *kernel, double ms,
          const char *note)
{
   const struct gen_stats *s = &kernel->stats;
   printf("%s\t%s\t%u\t%.4f\t%u\t%u\t%u\t%u\t%u\t%u\t%s\n", p->name,
          shader_stage_name(kernel->info.stage), kernel->simd, ms,
          s->instructions, s->sends, s->loops, s->cycles, s->spills, s->fills,
          note);
}

static bool
measure(const struct benchmark *b, const struct pipeline *p,
        struct error *error)
{
   struct gen_kernel chosen[GEN_MAX_STAGES] = {0}, forced[GEN_MAX_STAGES];
   double best = INFINITY;
   for (long run = 0; run < b->runs; run++) {
      double start = cpu_ms();
      if (!compile(b, p, 0, chosen, error))
         return false;
      best = fmin(best, cpu_ms() - start);
   }
   for (uint32_t i = 0; i < p->num_modules; i++)
      print_row(p, &chosen[i], best, "chosen");

   for (uint32_t simd = 8; simd <= 32; simd *= 2) {
      if (!compile(b, p, simd, forced, error))
         continue;
      for (uint32_t i = 0; i < p->num_modules; i++) {
         if (forced[i].simd != chosen[i].simd)
            print_row(p, &forced[i], best, "forced");
      }
   }
   return true;
}

static void
run_line(const struct benchmark *b, char *line)
{
   struct pipeline p = {0};
   struct error error;
   if (!read_pipeline(line, &p, &error) || !measure(b, &p, &error)) {
      printf("%s\tFAILED\t-\t-\t-\t-\t-\t-\t-\t-\t", p.name);
      print_escaped(stdout, error.message);
      putchar('\n');
   }
   fflush(stdout);
   for (uint32_t i = 0; i < p.num_modules; i++)
      free(p.modules[i].data);
}

static void
run_manifest(const struct benchmark *b, char *text, const char *prefix)
{
   printf("# Tarn %s, %s\n", TARN_VERSION, b->device->full_name);
   puts("pipeline\tstage\tsimd\tcpu_ms\tinstructions\tsends\tloops\tcycles\t"
        "spills\tfills\tnote");
   for (char *line; (line = strtok_r(text, "\r\n", &text));) {
      line += strspn(line, BLANKS);
      if (*line && *line != '#' && !strncmp(line, prefix, strlen(prefix)))
         run_line(b, line);
   }
}

int
main(int argc, char **argv)
{
   struct benchmark b = {0};
   if (argc == 4 || argc == 5) {
      b.device = gen_device_by_name(argv[1]);
      b.runs = strtol(argv[2], NULL, 10);
   }
   if (!b.device || b.runs < 1) {
      fputs("usage: tarn-benchmark skl|tgl RUNS MANIFEST [NAME-PREFIX]\n",
            stderr);
      return STATUS_BAD_USAGE;
   }
   gen_supported_capabilities(b.device, &b.capabilities);

   struct bytes manifest;
   struct error error;
   bool ok = read_file(argv[3], &manifest, &error) &&
             (chdir(dirname(argv[3])) == 0 ||
              error_set(&error, ERROR_INVALID, ERROR_NO_PLACE,
                        "cannot enter: %s", strerror(errno)));
   if (ok)
      run_manifest(&b, manifest.data, argc == 5 ? argv[4] : "");
   else
      print_error(argv[3], &error, "byte");
   free(manifest.data);
   return ok ? STATUS_DONE : STATUS_BAD_INPUT;
}
