/* `tarn diff`: lists the shaders that are helped and hurt between two compiles,
 * and fails if one no longer compiles or a limit is passed.
 */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "intel/tools/cli.h"
#include "intel/tools/diff/pairing.h"

/* How much worse a statistic may get. */
struct limit {
   const char *text;
   enum diff_stat stat;
   double amount;
   bool is_percent, is_for_total;
};

struct comparison {
   struct diff_input old, new;
   struct limit *limits;
   size_t num_limits;
};

enum verdict {
   HELPED,
   HURT,
   UNCHANGED,
   BROKEN,
   REPAIRED,
   STILL_BROKEN,
   ADDED,
   REMOVED,
   VERDICT_COUNT,
};

static const char *const verdict_names[VERDICT_COUNT] = {
   "helped",   "hurt",         "unchanged", "broken",
   "repaired", "still broken", "added",     "removed",
};

static int64_t
worsening(enum diff_stat stat, int64_t old, int64_t new)
{
   return stat == DIFF_SIMD ? old - new : new - old;
}

static int64_t
worsening_of(const struct diff_shader *new, enum diff_stat stat)
{
   return worsening(stat, new->partner->stats[stat], new->stats[stat]);
}

static bool
is_compared(const struct diff_shader *new)
{
   return new->partner && !new->error && !new->partner->error;
}

static enum verdict
judge(const struct diff_shader *new)
{
   if (new->error)
      return new->partner &&new->partner->error ? STILL_BROKEN : BROKEN;
   if (!is_compared(new))
      return new->partner ? REPAIRED : ADDED;

   for (enum diff_stat stat = 0; stat < DIFF_STAT_COUNT; stat++) {
      if (worsening_of(new, stat))
         return worsening_of(new, stat) > 0 ? HURT : HELPED;
   }
   return UNCHANGED;
}

/* ---- The list ---- */

static void
print_name(FILE *out, const struct diff_shader *shader)
{
   print_escaped(out, shader->file);
   if (shader->entry) {
      fputs(": ", out);
      print_escaped(out, shader->entry);
   }
   if (shader->stage) {
      fputs(" (", out);
      print_escaped(out, shader->stage);
      putc(')', out);
   }
}

static double
percent(int64_t old, int64_t new)
{
   return 100.0 * (double)(new - old) / (double)old;
}

static void
print_change(FILE *out, enum diff_stat stat, int64_t old, int64_t new)
{
   fprintf(out, "%s %" PRId64 " -> %" PRId64, diff_stat_names[stat], old, new);
   if (old && stat != DIFF_SIMD)
      fprintf(out, " (%+.2f%%)", percent(old, new));
}

static void
print_shader(const struct diff_shader *shader, enum verdict verdict)
{
   const char *separator = ": ";

   printf("%s: ", verdict_names[verdict]);
   print_name(stdout, shader);
   if (shader->error) {
      fputs(separator, stdout);
      print_escaped(stdout, shader->error);
   }
   for (enum diff_stat stat = 0; stat < DIFF_STAT_COUNT; stat++) {
      if (is_compared(shader) && worsening_of(shader, stat)) {
         fputs(separator, stdout);
         print_change(stdout, stat, shader->partner->stats[stat],
                      shader->stats[stat]);
         separator = ", ";
      }
   }
   putchar('\n');
}

static void
note_other_platform(const struct diff_input *new)
{
   for (size_t i = 0; i < new->count; i++) {
      const struct diff_shader *shader = &new->shaders[i];
      const char *before = shader->partner ? shader->partner->platform : NULL;
      if (before && shader->platform && strcmp(before, shader->platform)) {
         fputs("note: the old code is for ", stdout);
         print_escaped(stdout, before);
         fputs(", and the new for ", stdout);
         print_escaped(stdout, shader->platform);
         putchar('\n');
         return;
      }
   }
}

static size_t
list_verdict(const struct comparison *c, enum verdict verdict)
{
   const struct diff_input *input = verdict == REMOVED ? &c->old : &c->new;
   size_t count = 0;

   for (size_t i = 0; i < input->count; i++) {
      const struct diff_shader *shader = &input->shaders[i];
      if (verdict == REMOVED ? shader->partner != NULL
                             : judge(shader) != verdict)
         continue;
      count++;
      if (verdict != UNCHANGED)
         print_shader(shader, verdict);
   }
   return count;
}

/* ---- Totals ---- */

struct total {
   int64_t old, new;
   size_t helped, hurt;
};

static struct total
add_up(const struct comparison *c, enum diff_stat stat)
{
   struct total total = {0};

   for (size_t i = 0; i < c->new.count; i++) {
      const struct diff_shader *shader = &c->new.shaders[i];
      if (is_compared(shader)) {
         total.old += shader->partner->stats[stat];
         total.new += shader->stats[stat];
         total.helped += worsening_of(shader, stat) < 0;
         total.hurt += worsening_of(shader, stat) > 0;
      }
   }
   return total;
}

static void
print_totals(const struct comparison *c)
{
   printf("%-12s %12s %12s %9s %7s %7s\n", "total", "old", "new", "change",
          "helped", "hurt");
   for (enum diff_stat stat = DIFF_SIMD + 1; stat < DIFF_STAT_COUNT; stat++) {
      struct total t = add_up(c, stat);
      char change[32] = "";
      if (t.old)
         snprintf(change, sizeof(change), "%+.2f%%", percent(t.old, t.new));
      printf("%-12s %12" PRId64 " %12" PRId64 " %9s %7zu %7zu\n",
             diff_stat_names[stat], t.old, t.new, change, t.helped, t.hurt);
   }
}

static void
print_counts(const size_t counts[VERDICT_COUNT])
{
   for (enum verdict v = 0; v < VERDICT_COUNT; v++) {
      if (counts[v] || v <= UNCHANGED)
         printf("%s%zu %s", v ? ", " : "", counts[v], verdict_names[v]);
   }
   putchar('\n');
}

/* ---- Limits ---- */

static struct limit
parse_limit(const char *text, bool is_for_total)
{
   struct limit limit = {.text = text, .is_for_total = is_for_total};
   size_t length = strcspn(text, "=");

   while (limit.stat < DIFF_STAT_COUNT &&
          (strncmp(diff_stat_names[limit.stat], text, length) ||
           diff_stat_names[limit.stat][length]))
      limit.stat++;
   if (limit.stat == DIFF_STAT_COUNT ||
       (is_for_total && limit.stat == DIFF_SIMD)) {
      usage_error("a limit is on %sspills, fills, cycles, instructions, sends "
                  "or loops, not '%.*s'",
                  is_for_total ? "" : "simd, ", (int)length, text);
   }

   char *end = NULL;
   if (text[length] && isdigit((unsigned char)text[length + 1]))
      limit.amount = strtod(text + length + 1, &end);
   limit.is_percent = end && *end == '%';
   if (!end || end[limit.is_percent])
      usage_error("a limit looks like spills=0 or cycles=2.5%%, not '%s'",
                  text);
   return limit;
}

/* `shader` is NULL for the total. */
static bool
check_limit(const struct limit *limit, const struct diff_shader *shader,
            int64_t old, int64_t new)
{
   double worse = (double)worsening(limit->stat, old, new);
   if (limit->is_percent
          ? worse <= 0 || 100 * worse / (double)old <= limit->amount
          : worse <= limit->amount)
      return true;

   fputs(shader ? "tarn: " : "tarn: total", stderr);
   if (shader)
      print_name(stderr, shader);
   fputs(": ", stderr);
   print_change(stderr, limit->stat, old, new);
   fprintf(stderr, " is past the limit %s\n", limit->text);
   return false;
}

static bool
keeps_limit(const struct comparison *c, const struct limit *limit)
{
   if (limit->is_for_total) {
      struct total total = add_up(c, limit->stat);
      return check_limit(limit, NULL, total.old, total.new);
   }

   bool kept = true;
   for (size_t i = 0; i < c->new.count; i++) {
      const struct diff_shader *shader = &c->new.shaders[i];
      if (is_compared(shader)) {
         kept &= check_limit(limit, shader, shader->partner->stats[limit->stat],
                             shader->stats[limit->stat]);
      }
   }
   return kept;
}

/* ---- The command ---- */

static bool
compare(struct comparison *c)
{
   size_t counts[VERDICT_COUNT], listed = 0;

   diff_pair(&c->old, &c->new);
   note_other_platform(&c->new);
   for (enum verdict v = 0; v < VERDICT_COUNT; v++) {
      counts[v] = list_verdict(c, v);
      listed += v == UNCHANGED ? 0 : counts[v];
   }
   if (listed)
      putchar('\n');
   print_totals(c);
   print_counts(counts);
   fflush(stdout);

   bool ok = true;
   for (size_t i = 0; i < c->num_limits; i++)
      ok &= keeps_limit(c, &c->limits[i]);
   if (counts[BROKEN]) {
      fprintf(stderr, "tarn: shaders that newly fail to compile: %zu\n",
              counts[BROKEN]);
      return false;
   }
   /* Or else a job with a wrong path would pass every limit. */
   if (counts[HELPED] + counts[HURT] + counts[UNCHANGED] + counts[REPAIRED] ==
       0) {
      fputs("tarn: the two files have no compiled shader in common\n", stderr);
      return false;
   }
   return ok;
}

static bool
read_input(const char *path, struct diff_input *input)
{
   struct error error;
   bool ok = diff_read(path, input, &error);
   if (!ok)
      print_error(path, &error, "line");
   return ok;
}

enum exit_status
diff_command(int argc, char **argv)
{
   struct limit limits[argc];
   struct comparison c = {.limits = limits};

   for (int option; (option = next_option(argc, argv, &diff_syntax)) != -1;)
      limits[c.num_limits++] = parse_limit(optarg, option == OPTION_MAX_TOTAL);
   if (argc - optind != 2)
      usage_error("diff takes two files, the old and the new");

   bool ok = read_input(argv[optind], &c.old) &&
             read_input(argv[optind + 1], &c.new) && compare(&c);
   diff_free(&c.old);
   diff_free(&c.new);
   return ok ? STATUS_DONE : STATUS_BAD_INPUT;
}
