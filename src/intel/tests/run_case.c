/* Runs self-checking cases in every configuration, or in those that the
 * options leave.
 */
#include <getopt.h>
#include <glob.h>
#include <stdlib.h>

#include "intel/compiler/gen_compile.h"
#include "intel/tests/harness/case_file.h"
#include "intel/tests/harness/run.h"

#define EXIT_USAGE 2
#define EXIT_SKIP 77

static const char usage[] =
   "usage: run-case [OPTION]... CASE-OR-FOLDER...\n"
   "Without options, each case runs in the interpreter, if it can, and on the\n"
   "simulator in every configuration.\n"
   "With any of these, it runs in one:\n"
   "  -p skl|tgl  --simd 0|8|16|32  --size default|varying|required\n"
   "  --bindless  --spill  --fused  --unlinked  --no-schedule\n"
   "  -S, --nir, --mir     print the assembly, or the IR after each pass\n"
   "Other checks:\n"
   "  --interpreter        run in the NIR interpreter, plain and optimised\n"
   "  --driver             under `tarn run`: run on Tarn's driver with the\n"
   "                       validation layer, on each platform at each width\n"
   "  --lavapipe           run on lavapipe, to check the expectations\n"
   "  --vulkan             run on the Vulkan driver of tarn run\n"
   "  --not-robust         run on any driver, without robust buffer access\n"
   "  --sabotage terminate|stores\n"
   "                       miscompile demote; pass if a case notices, on\n"
   "                       each platform at each width\n";

static const uint32_t widths[] = {8, 16, 32, 0};
static const struct gen_device *const devices[] = {&gen_device_skl,
                                                   &gen_device_tgl};
#define FIXED_WIDTHS 3

enum verdict {
   PASSED,
   WRONG_VALUES,
   FAILED,
   SKIPPED,
   VERDICT_COUNT,
};

struct runner {
   enum verdict (*check)(struct runner *r, const struct test_case *c);
   struct configuration config;
   struct vulkan *vulkan, *drivers[ARRAY_SIZE(devices)][ARRAY_SIZE(widths)];
   enum vulkan_choice choice;
   uint32_t sabotage;
   unsigned noticed[ARRAY_SIZE(devices)][FIXED_WIDTHS];

   const char *path;
   arena run_arena;
   unsigned runs, verdicts[VERDICT_COUNT];
};

static void
print_error(const struct error *error)
{
   if (error->place != ERROR_NO_PLACE)
      printf("  at %u:", error->place);
   printf("  %s\n", error->message);
}

/* The outcome of one run. */
struct run {
   bool finished;
   struct contents contents;
   struct error error;
};

static enum verdict
judge(struct runner *r, const struct test_case *c, const struct run *run)
{
   r->runs++;
   if (!run->finished)
      return FAILED;
   return scene_contents_match(&c->scene, run->contents, c->expected, NULL)
             ? PASSED
             : WRONG_VALUES;
}

static void
explain(const struct test_case *c, const struct run *run)
{
   if (run->finished)
      scene_contents_match(&c->scene, run->contents, c->expected, stdout);
   else
      print_error(&run->error);
}

static enum verdict
simulate(struct runner *r, const struct test_case *c,
         const struct configuration *config, bool report)
{
   struct run run;
   arena_reset(&r->run_arena);
   run.finished = run_on_simulator(&c->scene, config, &r->run_arena,
                                   &run.contents, NULL, &run.error);
   enum verdict verdict = judge(r, c, &run);
   if (verdict != PASSED && report) {
      printf("FAIL %s ", r->path);
      print_configuration(config, stdout);
      printf("\n");
      explain(c, &run);
   }
   return verdict;
}

static enum verdict
check_one_configuration(struct runner *r, const struct test_case *c)
{
   return simulate(r, c, &r->config, true);
}

/* Returns how many of the variants fail; only a case's first is reported. */
static unsigned
check_variants(struct runner *r, const struct test_case *c,
               struct configuration config, bool report)
{
   unsigned failures = 0;
   for (unsigned variant = 0; variant < 16; variant++) {
      config.debug = (variant & 1 ? GEN_DEBUG_BINDLESS : 0) |
                     (variant & 2 ? GEN_DEBUG_SPILL : 0);
      config.sim.fused = variant & 4;
      config.unlinked = variant & 8;
      config.sim.fused_loops = config.sim.reverse_threads = config.sim.fused;
      if ((config.sim.fused && !config.device->has_fused_eus) ||
          (config.unlinked && !c->scene.modules[SHADER_VERTEX].size))
         continue;
      failures += simulate(r, c, &config, report && !failures) != PASSED;
   }
   return failures;
}

static bool
is_too_wide(const struct test_case *c, const struct gen_device *device,
            uint32_t simd)
{
   char name[32];
   snprintf(name, sizeof(name), "%s:%u", device->name, simd);
   return c->too_wide && strstr(c->too_wide, name);
}

static enum verdict
check_every_configuration(struct runner *r, const struct test_case *c)
{
   unsigned failures = 0, runs_before = r->runs;
   for (unsigned d = 0; d < ARRAY_SIZE(devices); d++) {
      for (unsigned w = 0; w < ARRAY_SIZE(widths); w++) {
         if (is_too_wide(c, devices[d], widths[w]))
            continue;
         for (enum size_mode mode = 0; mode < SIZE_MODE_COUNT; mode++) {
            struct configuration config = {
               .device = devices[d], .simd = widths[w], .size_mode = mode};
            if (config.simd || mode != SIZE_REQUIRED)
               failures += check_variants(r, c, config, !failures);
         }
      }
   }
   if (failures)
      printf("  it fails in %u of %u configurations\n", failures,
             r->runs - runs_before);
   return failures ? FAILED : PASSED;
}

/* Only wrong values count as noticing, and only in a case that is sound. */
static enum verdict
check_sabotage(struct runner *r, const struct test_case *c)
{
   for (unsigned d = 0; d < ARRAY_SIZE(devices); d++) {
      for (unsigned w = 0; w < FIXED_WIDTHS; w++) {
         struct configuration config = {.device = devices[d],
                                        .simd = widths[w]};
         if (simulate(r, c, &config, true) != PASSED)
            return FAILED;
         config.debug = r->sabotage;
         r->noticed[d][w] += simulate(r, c, &config, false) == WRONG_VALUES;
      }
   }
   return PASSED;
}

static bool
was_sabotage_noticed(const struct runner *r)
{
   bool everywhere = true;
   for (unsigned d = 0; d < ARRAY_SIZE(devices); d++) {
      for (unsigned w = 0; w < FIXED_WIDTHS; w++) {
         printf("%s SIMD%u: %u cases notice\n", devices[d]->name, widths[w],
                r->noticed[d][w]);
         everywhere &= r->noticed[d][w] > 0;
      }
   }
   return everywhere;
}

static enum verdict
check_in_interpreter(struct runner *r, const struct test_case *c)
{
   for (unsigned i = 0; i < FIXED_WIDTHS * SIZE_MODE_COUNT * 2; i++) {
      struct interpretation how = {
         .optimize = i % 2,
         .simd = widths[i / 2 % FIXED_WIDTHS],
         .size_mode = i / 2 / FIXED_WIDTHS,
         .print = r->config.debug & GEN_DEBUG_PRINT_NIR && i < 2,
      };
      struct run run;
      arena_reset(&r->run_arena);
      run.finished = run_in_interpreter(&c->scene, &how, &r->run_arena,
                                        &run.contents, &run.error);
      if (!run.finished && run.error.kind == ERROR_UNSUPPORTED)
         return SKIPPED;
      if (judge(r, c, &run) != PASSED) {
         printf("FAIL %s in the interpreter, %s, %u wide, %s size\n", r->path,
                how.optimize ? "optimised" : "plain", how.simd,
                size_mode_names[how.size_mode]);
         explain(c, &run);
         return FAILED;
      }
   }
   return PASSED;
}

static enum verdict
check_everywhere(struct runner *r, const struct test_case *c)
{
   bool is_misinterpreted = check_in_interpreter(r, c) == FAILED;
   enum verdict verdict = check_every_configuration(r, c);
   return is_misinterpreted ? FAILED : verdict;
}

static enum verdict
check_on_device(struct runner *r, const struct test_case *c,
                struct vulkan *vulkan, const char *name)
{
   struct run run;
   arena_reset(&r->run_arena);
   run.finished = run_on_vulkan(vulkan, &c->scene, &r->run_arena, &run.contents,
                                &run.error);
   enum verdict verdict = judge(r, c, &run);
   if (verdict != PASSED) {
      printf("FAIL %s on %s\n", r->path, name);
      explain(c, &run);
   }
   return verdict;
}

static enum verdict
check_on_lavapipe(struct runner *r, const struct test_case *c)
{
   return c->not_on_lavapipe ? SKIPPED
                             : check_on_device(r, c, r->vulkan, "lavapipe");
}

static enum verdict
check_on_vulkan(struct runner *r, const struct test_case *c)
{
   struct error error;
   if (!r->vulkan && !(r->vulkan = vulkan_open(r->choice, &error))) {
      print_error(&error);
      return FAILED;
   }

   enum verdict verdict = check_on_device(r, c, r->vulkan, "Vulkan");
   if (verdict != PASSED) {
      /* The device may be lost. */
      vulkan_close(r->vulkan);
      r->vulkan = NULL;
   }
   return verdict;
}

/* The driver takes the nearest width where the forced one is not allowed. */
static enum verdict
check_on_driver(struct runner *r, const struct test_case *c)
{
   for (unsigned d = 0; d < ARRAY_SIZE(devices); d++) {
      for (unsigned w = 0; w < ARRAY_SIZE(widths); w++) {
         struct vulkan **driver = &r->drivers[d][w];
         struct error error;
         if (!*driver &&
             !(*driver = vulkan_open_tarn(devices[d], widths[w], &error))) {
            print_error(&error);
            return FAILED;
         }

         char name[64];
         snprintf(name, sizeof(name), "the driver, -p %s --simd %u",
                  devices[d]->name, widths[w]);
         if (check_on_device(r, c, *driver, name) != PASSED) {
            /* The device may be lost. */
            vulkan_close(*driver);
            *driver = NULL;
            return FAILED;
         }
      }
   }
   return PASSED;
}

static void
close_devices(const struct runner *r)
{
   vulkan_close(r->vulkan);
   for (unsigned d = 0; d < ARRAY_SIZE(devices); d++) {
      for (unsigned w = 0; w < ARRAY_SIZE(widths); w++)
         vulkan_close(r->drivers[d][w]);
   }
}

static enum verdict
check_file(struct runner *r, arena *a)
{
   if (setjmp(a->exit->jump)) {
      printf("FAIL %s\n", r->path);
      print_error(a->exit->error);
      return FAILED;
   }
   struct test_case c = read_case(r->path, a);
   bool has_vulkan =
      r->vulkan || r->check == check_on_vulkan || r->check == check_on_driver;
   return scene_needs_vulkan(&c.scene) && !has_vulkan ? SKIPPED
                                                      : r->check(r, &c);
}

static void
check_place(struct runner *r, const char *place)
{
   struct error error;
   struct error_exit exit = {.error = &error};
   arena a;
   arena_init(&a, &exit);
   arena_init(&r->run_arena, &exit);

   char pattern[4096];
   snprintf(pattern, sizeof(pattern), "%s/{,*/}*.case", place);
   glob_t found;
   bool is_folder = !glob(pattern, GLOB_BRACE, NULL, &found);
   for (size_t i = 0; i < (is_folder ? found.gl_pathc : 1); i++) {
      r->path = is_folder ? found.gl_pathv[i] : place;
      r->verdicts[check_file(r, &a)]++;
      arena_reset(&a);
   }
   globfree(&found);
   arena_finish(&a);
   arena_finish(&r->run_arena);
}

/* Returns false if the option is not one of a configuration, or is wrong. */
static bool
configure(struct configuration *config, int option)
{
   switch (option) {
   case 'p': return (config->device = gen_device_by_name(optarg));
   case 'w': config->simd = strtoul(optarg, NULL, 10); return true;
   case 'b': config->debug |= GEN_DEBUG_BINDLESS; return true;
   case 's': config->debug |= GEN_DEBUG_SPILL; return true;
   case 'o': config->debug |= GEN_DEBUG_NO_SCHEDULE; return true;
   case 'n': config->debug |= GEN_DEBUG_PRINT_NIR; return true;
   case 'm': config->debug |= GEN_DEBUG_PRINT_MIR; return true;
   case 'f':
      config->sim.fused_loops = config->sim.reverse_threads = true;
      return config->sim.fused = true;
   case 'u': return config->unlinked = true;
   case 'S': return config->print_assembly = true;
   case 'z':
      for (enum size_mode mode = 0; mode < SIZE_MODE_COUNT; mode++) {
         config->size_mode = mode;
         if (!strcmp(optarg, size_mode_names[mode]))
            return true;
      }
      return false;
   default: return false;
   }
}

static bool
parse_options(struct runner *r, int argc, char **argv)
{
   static const struct option options[] = {
      {"simd", required_argument, NULL, 'w'},
      {"size", required_argument, NULL, 'z'},
      {"bindless", no_argument, NULL, 'b'},
      {"spill", no_argument, NULL, 's'},
      {"fused", no_argument, NULL, 'f'},
      {"unlinked", no_argument, NULL, 'u'},
      {"no-schedule", no_argument, NULL, 'o'},
      {"nir", no_argument, NULL, 'n'},
      {"mir", no_argument, NULL, 'm'},
      {"interpreter", no_argument, NULL, 'I'},
      {"driver", no_argument, NULL, 'D'},
      {"lavapipe", no_argument, NULL, 'L'},
      {"vulkan", no_argument, NULL, 'V'},
      {"not-robust", no_argument, NULL, 'R'},
      {"sabotage", required_argument, NULL, 'B'},
      {0},
   };

   for (int option;
        (option = getopt_long(argc, argv, "p:S", options, NULL)) != -1;) {
      if (option == 'I') {
         r->check = check_in_interpreter;
      } else if (option == 'D') {
         r->check = check_on_driver;
      } else if (option == 'L') {
         r->check = check_on_lavapipe;
         r->choice = VULKAN_LAVAPIPE;
      } else if (option == 'V' || option == 'R') {
         r->check = check_on_vulkan;
         r->choice = option == 'R' ? VULKAN_NOT_ROBUST : VULKAN_OFFERED;
      } else if (option == 'B') {
         r->check = check_sabotage;
         r->sabotage = sabotage_flag(optarg);
         if (!r->sabotage)
            return false;
      } else if (!configure(&r->config, option)) {
         return false;
      } else if (r->check == check_everywhere) {
         r->check = check_one_configuration;
      }
   }
   return optind < argc;
}

int
main(int argc, char **argv)
{
   struct runner r = {
      .check = check_everywhere,
      .config.device = &gen_device_tgl,
   };
   setvbuf(stdout, NULL, _IOLBF, 0);
   if (!parse_options(&r, argc, argv)) {
      fputs(usage, stderr);
      return EXIT_USAGE;
   }

   struct error error;
   bool is_lavapipe = r.check == check_on_lavapipe;
   if ((is_lavapipe || r.check == check_on_vulkan) &&
       !(r.vulkan = vulkan_open(r.choice, &error))) {
      print_error(&error);
      return error.kind == ERROR_UNSUPPORTED ? EXIT_SKIP : EXIT_FAILURE;
   }
   for (int i = optind; i < argc; i++)
      check_place(&r, argv[i]);
   close_devices(&r);

   unsigned failed = r.verdicts[WRONG_VALUES] + r.verdicts[FAILED];
   printf("%u cases passed, %u failed, %u skipped, in %u runs\n",
          r.verdicts[PASSED], failed, r.verdicts[SKIPPED], r.runs);
   if (r.sabotage && !was_sabotage_noticed(&r))
      return EXIT_FAILURE;
   return failed || !r.verdicts[PASSED] ? EXIT_FAILURE : EXIT_SUCCESS;
}
