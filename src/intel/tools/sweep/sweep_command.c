/* `tarn sweep`: runs a program under each behaviour, and judges what the driver
 * found when it compared the draws and dispatches with a reference run's.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "intel/tools/cli.h"
#include "intel/tools/compile/folders.h"
#include "intel/tools/sweep/findings.h"

/* A test suite may have thousands of devices, and one cause for all. */
#define MAX_SHOWN 10

struct sweep {
   char *const *command;
   const char *pictures; /* Their folder, or NULL for the current one. */
   uint32_t skipped;     /* A bit for each of sweep_runs. */
   char *folder;
   struct outcome reference, repeat;
   unsigned differing, incomplete; /* Behaviours. */
   bool has_failed;
};

enum verdict {
   SAME,
   FINDING,
   UNREPEATABLE,
   NOT_COMPARED,
   FAILED,
   VERDICT_COUNT,
};

static bool
stops_by(const struct device_result *other, const struct device_result *device)
{
   return other && other->facts.state != SWEEP_SAME &&
          count_work(other) <= count_work(device);
}

static enum verdict
judge(const struct sweep *s, const struct device_result *device)
{
   enum sweep_state state = device->facts.state;

   if (state == SWEEP_SAME || state == SWEEP_FAILED)
      return state == SWEEP_SAME ? SAME : FAILED;
   if (stops_by(find_device(&s->reference, device), device))
      return NOT_COMPARED;

   if (stops_by(find_device(&s->repeat, device), device))
      return UNREPEATABLE;
   return state == SWEEP_OTHER_WORK ? NOT_COMPARED : FINDING;
}

static void
show_picture(const struct sweep *s, const struct outcome *outcome,
             const struct device_result *device, unsigned earlier)
{
   char number[16] = "";
   if (earlier)
      snprintf(number, sizeof(number), "-%u", earlier + 1);

   char *path = format_text("%s%starn-sweep-%s%s.png", s->pictures ?: "",
                            s->pictures ? "/" : "", outcome->run->name, number);
   save_picture(device, path);
   free(path);
}

static void
show_devices(const struct sweep *s, const struct outcome *outcome,
             enum verdict verdict)
{
   static const char *const openings[VERDICT_COUNT] = {
      [FINDING] = "first difference: ",
      [UNREPEATABLE] = "it differs even between two reference runs: ",
      [NOT_COMPARED] = "the reference has no such work: ",
      [FAILED] = "the sweep failed at ",
   };
   unsigned count = 0, pictures = 0;

   for (size_t i = 0; i < outcome->count; i++) {
      const struct device_result *device = &outcome->devices[i];
      if (judge(s, device) != verdict || ++count > MAX_SHOWN)
         continue;

      printf("  %s", openings[verdict]);
      print_work(device);
      putchar('\n');
      if (verdict == FINDING || verdict == FAILED)
         print_details(device);
      if (verdict == FINDING && device->facts.picture_width)
         show_picture(s, outcome, device, pictures++);
   }
   if (count > MAX_SHOWN)
      printf("  and so on %u more devices\n", count - MAX_SHOWN);
}

struct tally {
   unsigned verdicts[VERDICT_COUNT];
   uint64_t draws, dispatches, rounded, too_large;
};

static struct tally
add_up(const struct sweep *s, const struct outcome *outcome)
{
   struct tally tally = {0};

   for (size_t i = 0; i < outcome->count; i++) {
      const struct device_result *device = &outcome->devices[i];
      tally.verdicts[judge(s, device)]++;
      tally.draws += device->facts.draws;
      tally.dispatches += device->facts.dispatches;
      tally.rounded += device->facts.rounded;
      tally.too_large += device->facts.too_large;
   }
   return tally;
}

/* Whether a run did all that the reference did, and nothing else. */
static bool
matches_reference(const struct sweep *s, const struct outcome *outcome)
{
   struct tally t = add_up(s, outcome), all = add_up(s, &s->reference);

   return outcome->status == s->reference.status &&
          t.verdicts[SAME] == outcome->count &&
          t.draws + t.dispatches == all.draws + all.dispatches;
}

static void
print_row(const struct sweep_run *run)
{
   printf("%-10s %-27s ", run->name, run->description);
}

static void
print_counts(const struct tally *t)
{
   printf("%" PRIu64 " draw%s and %" PRIu64 " dispatch%s", t->draws,
          t->draws == 1 ? "" : "s", t->dispatches,
          t->dispatches == 1 ? "" : "es");
}

static void
show_status(const struct outcome *outcome, bool with_log)
{
   fputs("  the command ends with ", stdout);
   print_status(outcome->status);
   putchar('\n');
   if (with_log)
      print_end_of_log(outcome);
}

static void
show_behaviour(struct sweep *s, const struct outcome *outcome)
{
   struct tally t = add_up(s, outcome);
   bool other_status = outcome->status != s->reference.status;
   bool is_flaky = s->repeat.run && s->repeat.status != s->reference.status;
   bool differs = t.verdicts[FINDING] || (other_status && !is_flaky);
   bool is_whole = matches_reference(s, outcome);

   print_row(outcome->run);
   fputs(differs ? "DIFFERS" : is_whole ? "same" : "same for only ", stdout);
   if (!differs && !is_whole)
      print_counts(&t);
   if (!differs && t.rounded)
      printf(", %" PRIu64 " within precision", t.rounded);
   if (!differs && t.too_large)
      printf(", %" PRIu64 " too large to compare", t.too_large);
   putchar('\n');

   for (enum verdict verdict = FINDING; verdict < VERDICT_COUNT; verdict++)
      show_devices(s, outcome, verdict);
   if (other_status)
      show_status(outcome, !t.verdicts[FINDING]);

   s->differing += differs;
   s->incomplete += !differs && !is_whole;
   s->has_failed |= t.verdicts[FAILED] ||
                    (s->repeat.run && !matches_reference(s, &s->repeat));
}

/* Only a program that does the same twice can show what a behaviour does. */
static bool
repeat_if_in_doubt(struct sweep *s, const struct outcome *outcome)
{
   return s->repeat.run || matches_reference(s, outcome) ||
          run_once(s->command, s->folder, &sweep_runs[SWEEP_REPEAT],
                   &s->repeat);
}

static bool
try_behaviour(struct sweep *s, const struct sweep_run *run)
{
   struct outcome outcome;

   fflush(stdout);
   bool ran = run_once(s->command, s->folder, run, &outcome) &&
              repeat_if_in_doubt(s, &outcome);
   if (ran)
      show_behaviour(s, &outcome);
   free_outcome(&outcome);
   return ran;
}

static bool
run_reference(struct sweep *s)
{
   const struct outcome *outcome = &s->reference;
   if (!run_once(s->command, s->folder, &sweep_runs[SWEEP_REFERENCE],
                 &s->reference))
      return false;

   struct tally tally = add_up(s, outcome);
   print_row(outcome->run);
   print_counts(&tally);
   putchar('\n');
   for (size_t i = 0, shown = 0; i < outcome->count && shown < MAX_SHOWN; i++) {
      if (outcome->devices[i].facts.state != SWEEP_SAME) {
         shown++;
         fputs("  it stops at ", stdout);
         print_work(&outcome->devices[i]);
         putchar('\n');
         print_details(&outcome->devices[i]);
         s->has_failed = true;
      }
   }
   if (outcome->status || !outcome->count)
      show_status(outcome, true);
   s->has_failed |= outcome->status != 0;

   fflush(stdout);
   if (!outcome->count)
      print_complaint(stderr, s->command[0],
                      "it made no draw or dispatch with Tarn's driver");
   return outcome->count && !tally.verdicts[FAILED];
}

static bool
run_sweep(struct sweep *s)
{
   unsigned tried = 0;

   if (!run_reference(s))
      return false;
   for (size_t i = SWEEP_FIRST_BEHAVIOUR; i < ARRAY_SIZE(sweep_runs); i++) {
      if (s->skipped >> i & 1)
         continue;
      if (!try_behaviour(s, &sweep_runs[i]))
         return false;
      tried++;
   }

   if (s->differing)
      printf("Differences under %u of %u behaviours", s->differing, tried);
   else
      printf("No difference under %u behaviour%s", tried,
             tried == 1 ? "" : "s");
   if (s->incomplete)
      printf("; %u compared only in part", s->incomplete);
   puts(s->has_failed && !s->differing
           ? ", but the command fails or does not repeat itself."
           : ".");
   return !s->differing && !s->has_failed;
}

static uint32_t
parse_skipped(const char *list)
{
   uint32_t bits = 0;

   do {
      size_t length = strcspn(list, ",");
      const struct sweep_run *run = sweep_run_by_name(list, length);
      if (!run || run - sweep_runs < SWEEP_FIRST_BEHAVIOUR) {
         usage_error(
            "--skip takes simd16, simd8, narrow16, narrow8, terminate, "
            "skl or backwards, not '%.*s'",
            (int)length, list);
      }
      bits |= 1u << (run - sweep_runs);
      list += length;
   } while (*list++);
   return bits;
}

enum exit_status
sweep_command(int argc, char **argv)
{
   struct sweep s = {.skipped = bit_mask(SWEEP_FIRST_BEHAVIOUR)};

   for (int option; (option = next_option(argc, argv, &sweep_syntax)) != -1;) {
      if (option == OPTION_SKIP)
         s.skipped |= parse_skipped(optarg);
      else
         s.pictures = optarg;
   }
   if (optind == argc)
      usage_error("sweep needs a command to run");
   if (s.skipped == bit_mask(ARRAY_SIZE(sweep_runs)))
      usage_error("--skip leaves no behaviour to try");
   if (s.pictures && !is_folder(s.pictures))
      usage_error("--pictures takes a folder that exists, not '%s'",
                  s.pictures);

   s.command = argv + optind;
   if (!set_up_driver() || !(s.folder = begin_runs()))
      return STATUS_BAD_INPUT;

   bool found_nothing = run_sweep(&s);
   free_outcome(&s.reference);
   free_outcome(&s.repeat);
   end_runs(s.folder);
   return found_nothing ? STATUS_DONE : STATUS_BAD_INPUT;
}
