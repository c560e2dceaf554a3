/* Mutates valid modules, keeps what the SPIRV-Tools validator accepts, and
 * holds the simulator to what the interpreter makes of the front end's output.
 *
 * Each seed starts a line of descent. A mutant that was compared is the next
 * one's parent, so that changes pile up.
 */
#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <spirv-tools/libspirv.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include "intel/compiler/gen_compile.h"
#include "intel/tests/harness/case_file.h"
#include "intel/tests/mutate/mutate.h"
#include "intel/tests/random/random_program.h"

#define EXIT_USAGE 2
#define GENERATIONS 25
#define HANG_SECONDS 60
#define MAX_REASONS 32

/* Mutations of a small program are quicker, and likelier to meet each other. */
#define LARGE_PROGRAM_PERIOD 8

/* A run of this many seeds must compare a third of its valid mutants. */
#define ENOUGH_SEEDS 10

static const char usage[] =
   "usage: mutants --seeds FIRST[..END] [OPTION]... [CASE]...\n"
   "Mutates the shaders of the cases in turn, or else random programs.\n"
   "  --write FILE         write each mutant there before it is tried\n"
   "  -S, --nir, --mir     print the assembly or IR of a mutant that fails\n"
   "  --sabotage terminate|stores   miscompile demote on purpose\n";

struct tester {
   uint64_t first, end;
   const char *file;
   uint32_t debug, print;
   bool print_assembly;
   VEC(struct test_case) cases;

   spv_context validator;
   spv_validator_options validator_options;
   arena lasting, line, run;

   unsigned invalid, compared, like_parent, failures;
   struct reason {
      struct error error;
      unsigned count;
   } reasons[MAX_REASONS]; /* Why others were not compared. */
};

struct line {
   uint64_t random;
   struct scene scene;
   struct module *module; /* In the scene. */
   struct configuration config;
   struct contents parent_results;
};

/* The mutant at hand, for the signal handler. */
static char name[128];

static void
report_signal(int number)
{
   const char *what = number == SIGVTALRM ? " hangs\n" : " crashes\n";
   (void)!write(STDOUT_FILENO, name, strlen(name));
   (void)!write(STDOUT_FILENO, what, strlen(what));
   _exit(EXIT_FAILURE);
}

static bool
is_valid(const struct tester *t, struct module module)
{
   spv_const_binary_t binary = {module.words, module.size / sizeof(uint32_t)};
   return spvValidateWithOptions(t->validator, t->validator_options, &binary,
                                 NULL) == SPV_SUCCESS;
}

static void
count_reason(struct tester *t, const struct error *error)
{
   struct reason *r = t->reasons;
   while (r->count && strcmp(r->error.message, error->message) != 0 &&
          r < &t->reasons[MAX_REASONS - 1])
      r++;
   r->error = *error;
   r->count++;
}

static void
write_module(const struct tester *t, const struct module *module)
{
   FILE *file = fopen(t->file, "wb");
   if (!file || fwrite(module->words, module->size, 1, file) != 1 ||
       fclose(file)) {
      perror(t->file);
      exit(EXIT_FAILURE);
   }
}

enum verdict {
   AGREES,
   NOT_COMPARED,
   FAILS,
};

static enum verdict
fail(struct tester *t, const struct line *line, const char *what)
{
   printf("%s (", name);
   print_configuration(&line->config, stdout);
   printf("): %s\n", what);
   t->failures++;
   return FAILS;
}

static bool
matches(struct tester *t, const struct line *line, struct contents got,
        struct contents expected, const char *otherwise)
{
   if (scene_contents_match(&line->scene, got, expected, NULL))
      return true;
   fail(t, line, otherwise);
   return scene_contents_match(&line->scene, got, expected, stdout);
}

/* A changed layout can outgrow the push constants. */
static bool
is_same_limit(const struct error *a, const struct error *b)
{
   return a->kind == ERROR_LIMIT && !strcmp(a->message, b->message);
}

static enum verdict
try_module(struct tester *t, struct line *line, bool keeps_meaning)
{
   struct configuration config = line->config;
   struct interpretation how = {
      .simd = config.simd, .size_mode = config.size_mode, .audit = true};
   struct contents reference, got;
   struct error open, error;

   config.compile_only =
      !run_in_interpreter(&line->scene, &how, &t->run, &reference, &open);
   bool ran =
      run_on_simulator(&line->scene, &config, &t->run, &got, NULL, &error);
   if (!ran && !(config.compile_only && is_same_limit(&open, &error)))
      return fail(t, line, error.message);
   if (config.compile_only) {
      count_reason(t, &open);
      return NOT_COMPARED;
   }

   if (!matches(t, line, got, reference, "the simulator differs"))
      return FAILS;
   if (keeps_meaning && line->parent_results.words) {
      t->like_parent++;
      if (!matches(t, line, reference, line->parent_results,
                   "it differs from its parent"))
         return FAILS;
   }
   t->compared++;
   line->parent_results = scene_initial_contents(&line->scene, &t->line);
   for (uint32_t i = 0; i < line->scene.resources.count; i++)
      memcpy(line->parent_results.words[i], reference.words[i],
             line->scene.resources.data[i].count * sizeof(uint32_t));
   return AGREES;
}

static void
start_line(struct tester *t, struct line *line, uint64_t seed)
{
   *line = (struct line){.random = ~seed};
   line->config = random_configuration(&line->random);
   line->config.device =
      next_random(&line->random) % 2 ? &gen_device_skl : &gen_device_tgl;
   line->config.sim.fused &= line->config.device->has_fused_eus;
   line->config.sim.fused_loops = line->config.sim.fused;
   line->config.debug |= t->debug;

   if (t->cases.count) {
      const struct test_case *c = &t->cases.data[seed % t->cases.count];
      line->scene = c->scene;
      if (c->too_wide)
         line->config.simd = 8;
   } else {
      struct program_options options = {.seed = seed,
                                        .small = seed % LARGE_PROGRAM_PERIOD};
      line->scene = generate_program(&options, &t->line).scene;
   }
   line->module =
      &line->scene.modules[scene_is_draw(&line->scene) ? SHADER_FRAGMENT
                                                       : SHADER_COMPUTE];
}

static void
print_code(struct tester *t, const struct line *line)
{
   struct configuration config = line->config;
   struct contents unused;
   struct error error;

   config.debug |= t->print;
   config.print_assembly = t->print_assembly;
   config.compile_only = true;
   run_on_simulator(&line->scene, &config, &t->run, &unused, NULL, &error);
}

static void
test_seed(struct tester *t, uint64_t seed)
{
   const struct itimerval patience = {.it_value.tv_sec = HANG_SECONDS};
   struct line line;

   arena_reset(&t->line);
   start_line(t, &line, seed);
   for (unsigned generation = 0; generation < GENERATIONS; generation++) {
      snprintf(name, sizeof(name), "FAIL seed %" PRIu64 ", mutant %u", seed,
               generation);
      setitimer(ITIMER_VIRTUAL, &patience, NULL);
      arena_reset(&t->run);

      struct module parent = *line.module;
      struct mutant mutant = mutate(parent, &line.random, &t->line);
      if (!is_valid(t, mutant.module)) {
         t->invalid++;
         continue;
      }
      *line.module = mutant.module;
      if (t->file)
         write_module(t, line.module);

      enum verdict verdict = try_module(t, &line, mutant.keeps_meaning);
      if (verdict == FAILS) {
         print_code(t, &line);
         return;
      }
      if (verdict == NOT_COMPARED)
         *line.module = parent;
   }
}

/* Returns whether enough mutants were compared for the run to mean much. */
static bool
report(const struct tester *t)
{
   unsigned valid = t->compared + t->failures;
   for (unsigned i = 0; i < MAX_REASONS && t->reasons[i].count; i++) {
      printf("%7u not compared: %s\n", t->reasons[i].count,
             t->reasons[i].error.message);
      valid += t->reasons[i].count;
   }
   printf("%u valid mutants, %u failed; %u compared, %u also with their parent;"
          " %u more were invalid\n",
          valid, t->failures, t->compared, t->like_parent, t->invalid);
   return t->end - t->first < ENOUGH_SEEDS || 3 * t->compared > valid;
}

/* Keeps a case only if the interpreter finds its results defined. */
static void
add_case(struct tester *t, const char *path)
{
   struct test_case c = read_case(path, &t->lasting);
   struct interpretation how = {.simd = 16, .audit = true};
   struct contents unused;
   struct error error;

   if (scene_needs_vulkan(&c.scene))
      printf("%s is left out: it needs a Vulkan driver\n", path);
   else if (!run_in_interpreter(&c.scene, &how, &t->run, &unused, &error))
      printf("%s is left out: %s\n", path, error.message);
   else
      vec_push(&t->lasting, &t->cases, c);
}

static bool
test_seeds(struct tester *t, char **paths)
{
   if (setjmp(t->run.exit->jump)) {
      printf("%s\n", t->run.exit->error->message);
      return false;
   }
   for (char **path = paths; *path; path++)
      add_case(t, *path);
   if (*paths) {
      printf("%u cases can be mutated\n", t->cases.count);
      if (!t->cases.count)
         return false;
   }
   for (uint64_t seed = t->first; seed < t->end; seed++)
      test_seed(t, seed);
   return report(t) && !t->failures;
}

static bool
apply_option(struct tester *t, int option)
{
   switch (option) {
   case 'r': return parse_seeds(optarg, &t->first, &t->end);
   case 'W': return (t->file = optarg);
   case 'S': return t->print_assembly = true;
   case 'n': t->print |= GEN_DEBUG_PRINT_NIR; return true;
   case 'm': t->print |= GEN_DEBUG_PRINT_MIR; return true;
   case 'B': return (t->debug = sabotage_flag(optarg));
   default: return false;
   }
}

static bool
parse_options(struct tester *t, int argc, char **argv)
{
   static const struct option options[] = {
      {"seeds", required_argument, NULL, 'r'},
      {"write", required_argument, NULL, 'W'},
      {"sabotage", required_argument, NULL, 'B'},
      {"nir", no_argument, NULL, 'n'},
      {"mir", no_argument, NULL, 'm'},
      {0},
   };
   int option;
   do
      option = getopt_long(argc, argv, "S", options, NULL);
   while (option != -1 && apply_option(t, option));
   return option == -1 && t->first < t->end;
}

int
main(int argc, char **argv)
{
   static struct tester t;
   if (!parse_options(&t, argc, argv)) {
      fputs(usage, stderr);
      return EXIT_USAGE;
   }
   setvbuf(stdout, NULL, _IOLBF, 0);
   signal(SIGVTALRM, report_signal);
   signal(SIGABRT, report_signal);
   signal(SIGSEGV, report_signal);

   struct error error;
   struct error_exit exit = {.error = &error};
   arena_init(&t.lasting, &exit);
   arena_init(&t.line, &exit);
   arena_init(&t.run, &exit);
   t.validator = spvContextCreate(SPV_ENV_VULKAN_1_3);
   t.validator_options = spvValidatorOptionsCreate();
   spvValidatorOptionsSetScalarBlockLayout(t.validator_options, true);
   spvValidatorOptionsSetFriendlyNames(t.validator_options, false);

   bool passed = test_seeds(&t, argv + optind);

   spvValidatorOptionsDestroy(t.validator_options);
   spvContextDestroy(t.validator);
   arena_finish(&t.run);
   arena_finish(&t.line);
   arena_finish(&t.lasting);
   return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
