/* Runs random programs in the NIR interpreter as the front end leaves them, and
 * holds the optimiser, the simulator or lavapipe to the same results.
 */
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>

#include "intel/compiler/gen_compile.h"
#include "intel/tests/harness/run.h"
#include "intel/tests/random/random_program.h"

#define EXIT_USAGE 2
#define EXIT_SKIP 77
#define MAX_SEEDS (1u << 24)
#define LEAST_MEDIAN 200

/* A run of this many seeds must execute every ALU opcode. */
#define FULL_RUN 1000

static const char usage[] =
   "usage: random-programs --seeds FIRST[..END] [OPTION]...\n"
   "Runs the seeds from FIRST up to, but without, END.\n"
   "  -p skl|tgl           only this platform\n"
   "  --simd 8|16|32       this width, and not the seed's own\n"
   "  --no-simulator       only check the optimiser, in the interpreter\n"
   "  --lavapipe           portable programs, checked on lavapipe as well\n"
   "  --shrink             drop every statement that a failure does not need\n"
   "  --write FOLDER       write each module there, as SEED.spv\n"
   "  -S, --nir, --mir     print the assembly, or the IR after each pass\n"
   "  --no-schedule        compile without scheduling\n"
   "  --sabotage terminate|stores   miscompile demote on purpose\n";

enum check {
   CHECK_REFERENCE,
   CHECK_OPTIMIZER,
   CHECK_SKL,
   CHECK_TGL,
   CHECK_LAVAPIPE,
   CHECK_COUNT,
};

static const char *const check_names[] = {
   "in the interpreter", "in the interpreter once optimised",
   "on the simulator",   "on the simulator",
   "on lavapipe",
};

struct tester {
   uint64_t first, end;
   unsigned checks; /* A set of enum check. */
   bool shrink, print_assembly;
   uint32_t simd, debug;
   const char *folder;
   struct vulkan *vulkan;

   arena arena;
   uint64_t executed[nir_op_count];
   struct sim_stats totals;
   uint32_t *sizes;
   unsigned failures, forced_spills;
};

/* One program, and how its seed has it run. */
struct trial {
   struct program program;
   struct configuration config;
   struct contents reference;
   bool quiet; /* While shrinking: print and count nothing. */
};

enum outcome {
   AGREES,
   DIFFERS,
   STOPS,
};

static struct trial
start_trial(struct tester *t, uint64_t seed, const bool *dropped)
{
   uint64_t state = ~seed;
   struct configuration config = random_configuration(&state);
   if (t->simd)
      config.simd = t->simd;
   if (t->vulkan) {
      config.simd = vulkan_subgroup_size(t->vulkan);
      config.size_mode = SIZE_REQUIRED;
   }

   struct program_options options = {
      .seed = seed, .portable = t->vulkan != NULL, .dropped = dropped};
   arena_reset(&t->arena);
   return (struct trial){
      generate_program(&options, &t->arena), config, {0}, false};
}

static struct configuration
configuration_for(const struct tester *t, const struct trial *trial,
                  enum check check)
{
   struct configuration config = trial->config;
   config.device = check == CHECK_SKL ? &gen_device_skl : &gen_device_tgl;
   config.sim.fused &= config.device->has_fused_eus;
   config.sim.fused_loops = config.sim.fused;
   config.debug |= t->debug;
   if (trial->quiet)
      config.debug &= ~(GEN_DEBUG_PRINT_NIR | GEN_DEBUG_PRINT_MIR);
   config.print_assembly = t->print_assembly && !trial->quiet;
   return config;
}

static bool
execute(struct tester *t, const struct trial *trial, enum check check,
        struct contents *contents, struct error *error)
{
   const struct scene *scene = &trial->program.scene;
   struct configuration config = configuration_for(t, trial, check);

   if (check == CHECK_LAVAPIPE)
      return run_on_vulkan(t->vulkan, scene, &t->arena, contents, error);
   if (check == CHECK_SKL || check == CHECK_TGL)
      return run_on_simulator(scene, &config, &t->arena, contents,
                              trial->quiet ? NULL : &t->totals, error);

   struct interpretation how = {
      .simd = config.simd,
      .size_mode = config.size_mode,
      .optimize = check == CHECK_OPTIMIZER,
      .print = config.debug & GEN_DEBUG_PRINT_NIR &&
               !(t->checks & (1u << CHECK_SKL | 1u << CHECK_TGL)),
      .executed = trial->quiet ? NULL : t->executed,
   };
   return run_in_interpreter(scene, &how, &t->arena, contents, error);
}

static enum outcome
run_check(struct tester *t, struct trial *trial, uint64_t seed,
          enum check check)
{
   const struct scene *scene = &trial->program.scene;
   struct contents contents;
   struct error error;
   bool finished = execute(t, trial, check, &contents, &error);
   if (check == CHECK_REFERENCE)
      trial->reference = contents;
   if (finished &&
       scene_contents_match(scene, contents, trial->reference, NULL))
      return AGREES;

   if (!trial->quiet) {
      struct configuration config = configuration_for(t, trial, check);
      printf("FAIL seed %" PRIu64 " %s (%s, %u instructions, ", seed,
             check_names[check], scene_is_draw(scene) ? "frag" : "comp",
             trial->program.instructions);
      print_configuration(&config, stdout);
      printf(")%s\n",
             check > CHECK_OPTIMIZER ? "; the optimised NIR agrees" : "");
      if (finished)
         scene_contents_match(scene, contents, trial->reference, stdout);
      else
         printf("  at %d: %s\n", (int)error.place, error.message);
   }
   return finished ? DIFFERS : STOPS;
}

struct failure {
   enum check check;
   enum outcome outcome;
};

static struct failure
run_checks(struct tester *t, struct trial *trial, uint64_t seed,
           unsigned checks)
{
   foreach_bit(check, checks) {
      enum outcome outcome = run_check(t, trial, seed, check);
      if (outcome != AGREES)
         return (struct failure){check, outcome};
   }
   return (struct failure){CHECK_COUNT, AGREES};
}

static bool
still_fails(struct tester *t, uint64_t seed, const bool *dropped,
            struct failure wanted)
{
   struct trial trial = start_trial(t, seed, dropped);
   trial.quiet = true;
   struct failure got =
      run_checks(t, &trial, seed, 1u << CHECK_REFERENCE | 1u << wanted.check);
   return got.check == wanted.check && got.outcome == wanted.outcome;
}

/* Tries to drop runs of statements, halving their length down to one. */
static void
shrink(struct tester *t, uint64_t seed, struct failure failure, bool *dropped,
       uint32_t count)
{
   bool *attempt = dropped + count;
   for (uint32_t length = count / 2, progress = 0; length > 0;) {
      for (uint32_t at = 0; at < count; at += length) {
         memcpy(attempt, dropped, count);
         memset(attempt + at, true, MIN2(length, count - at));
         if (memcmp(attempt, dropped, count) != 0 &&
             still_fails(t, seed, attempt, failure)) {
            memcpy(dropped, attempt, count);
            progress++;
         }
      }
      if (length > 1 || !progress)
         length /= 2;
      progress = 0;
   }
}

static bool
write_module(const struct tester *t, const struct trial *trial, uint64_t seed)
{
   const struct scene *scene = &trial->program.scene;
   const struct module *module =
      &scene->modules[scene_is_draw(scene) ? SHADER_FRAGMENT : SHADER_COMPUTE];
   char path[4096];
   snprintf(path, sizeof(path), "%s/%" PRIu64 ".spv", t->folder, seed);

   FILE *file = fopen(path, "wb");
   bool written = file && fwrite(module->words, module->size, 1, file) == 1;
   if ((file && fclose(file)) || !written) {
      perror(path);
      return false;
   }
   return true;
}

static void
test_seed(struct tester *t, uint64_t seed)
{
   struct trial trial = start_trial(t, seed, NULL);
   uint32_t statements = trial.program.statements;
   t->sizes[seed - t->first] = trial.program.instructions;
   t->forced_spills += (trial.config.debug & GEN_DEBUG_SPILL) != 0;

   /* Written first, so that the module is there even after a crash. */
   if (t->folder && !write_module(t, &trial, seed))
      exit(EXIT_FAILURE);

   trial.quiet = t->shrink;
   struct failure failure = run_checks(t, &trial, seed, t->checks);
   t->failures += failure.outcome != AGREES;
   if (failure.outcome == AGREES || !t->shrink)
      return;

   bool *dropped = calloc(2, statements);
   if (dropped)
      shrink(t, seed, failure, dropped, statements);
   trial = start_trial(t, seed, dropped);
   free(dropped);
   if (t->folder)
      write_module(t, &trial, seed);
   run_checks(t, &trial, seed, t->checks);
}

static int
compare_sizes(const void *a, const void *b)
{
   return (int)(*(const uint32_t *)a - *(const uint32_t *)b);
}

/* Returns whether the programs were as large and as varied as promised. */
static bool
report_coverage(struct tester *t)
{
   uint64_t count = t->end - t->first;
   qsort(t->sizes, count, sizeof(*t->sizes), compare_sizes);
   uint32_t median = t->sizes[count / 2];
   printf("%" PRIu64 " programs, %u failed; median %u SPIR-V instructions\n",
          count, t->failures, median);
   if (count == 1)
      return true;

   unsigned opcodes = 0, missed = 0;
   for (nir_op op = 0; op < nir_op_count; op++) {
      if (!(nir_op_infos[op].flags & NIR_OP_ALU))
         continue;
      opcodes++;
      if (!t->executed[op])
         printf("%s %s",
                missed++ ? "" : "never executed:", nir_op_infos[op].name);
   }
   printf("%s%u of %u ALU opcodes executed\n", missed ? "\n" : "",
          opcodes - missed, opcodes);

   const struct sim_stats *s = &t->totals;
   if (s->instructions)
      printf("simulated: %" PRIu64 " instructions, %" PRIu64
             " divergent branches, %" PRIu64 " barriers, %" PRIu64
             " atomics, %" PRIu64
             " scratch writes; %u programs forced to spill\n",
             s->instructions, s->divergent_branches, s->barriers, s->atomics,
             s->scratch_writes, t->forced_spills);
   return count < FULL_RUN || t->vulkan || (!missed && median >= LEAST_MEDIAN);
}

static bool
apply_option(struct tester *t, int option)
{
   switch (option) {
   case 'r': return parse_seeds(optarg, &t->first, &t->end);
   case 'p':
      t->checks &= ~(1u << (strcmp(optarg, "skl") ? CHECK_SKL : CHECK_TGL));
      return gen_device_by_name(optarg);
   case 'w':
      t->simd = strtoul(optarg, NULL, 10);
      return t->simd == 8 || t->simd == 16 || t->simd == 32;
   case 'I': t->checks &= ~(1u << CHECK_SKL | 1u << CHECK_TGL); return true;
   case 'L': t->checks |= 1u << CHECK_LAVAPIPE; return true;
   case 'k': return t->shrink = true;
   case 'W': return (t->folder = optarg);
   case 'S': return t->print_assembly = true;
   case 'n': t->debug |= GEN_DEBUG_PRINT_NIR; return true;
   case 'm': t->debug |= GEN_DEBUG_PRINT_MIR; return true;
   case 'B': t->debug |= sabotage_flag(optarg); return sabotage_flag(optarg);
   case 'o': t->debug |= GEN_DEBUG_NO_SCHEDULE; return true;
   default: return false;
   }
}

static bool
parse_options(struct tester *t, int argc, char **argv)
{
   static const struct option options[] = {
      {"seeds", required_argument, NULL, 'r'},
      {"simd", required_argument, NULL, 'w'},
      {"no-simulator", no_argument, NULL, 'I'},
      {"lavapipe", no_argument, NULL, 'L'},
      {"shrink", no_argument, NULL, 'k'},
      {"write", required_argument, NULL, 'W'},
      {"nir", no_argument, NULL, 'n'},
      {"mir", no_argument, NULL, 'm'},
      {"no-schedule", no_argument, NULL, 'o'},
      {"sabotage", required_argument, NULL, 'B'},
      {0},
   };
   for (int option;
        (option = getopt_long(argc, argv, "p:S", options, NULL)) != -1;) {
      if (!apply_option(t, option))
         return false;
   }
   return optind == argc && t->first < t->end && t->end - t->first <= MAX_SEEDS;
}

static bool
test_seeds(struct tester *t)
{
   if (setjmp(t->arena.exit->jump)) {
      printf("%s\n", t->arena.exit->error->message);
      return false;
   }
   for (uint64_t seed = t->first; seed < t->end; seed++)
      test_seed(t, seed);
   return report_coverage(t) && !t->failures;
}

int
main(int argc, char **argv)
{
   struct tester t = {.checks = bit_mask(CHECK_LAVAPIPE)};
   setvbuf(stdout, NULL, _IOLBF, 0);
   if (!parse_options(&t, argc, argv)) {
      fputs(usage, stderr);
      return EXIT_USAGE;
   }

   struct error error;
   if (t.checks >> CHECK_LAVAPIPE &&
       !(t.vulkan = vulkan_open(VULKAN_LAVAPIPE, &error))) {
      printf("%s\n", error.message);
      return error.kind == ERROR_UNSUPPORTED ? EXIT_SKIP : EXIT_FAILURE;
   }

   struct error_exit exit = {.error = &error};
   arena_init(&t.arena, &exit);
   t.sizes = calloc(t.end - t.first, sizeof(*t.sizes));
   bool passed = t.sizes && test_seeds(&t);
   free(t.sizes);
   arena_finish(&t.arena);
   if (t.vulkan)
      vulkan_close(t.vulkan);
   return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
