#include "intel/tools/run/check_log.h"

#include <stdlib.h>

#include "intel/tools/cli.h"

/* Returns false at the end, or at a record that was cut short. */
static bool
read_record(const char **at, const char *end, struct logged_finding *finding)
{
   const char *fields[LOG_FIELD_COUNT];

   for (unsigned i = 0; i < LOG_FIELD_COUNT; i++) {
      if (*at >= end)
         return false;
      fields[i] = *at;
      *at += strlen(*at) + 1;
   }
   *finding = (struct logged_finding){
      .rule = check_find_rule(fields[LOG_RULE]),
      .file = fields[LOG_FILE],
      .source = fields[LOG_SOURCE],
      .what = fields[LOG_WHAT],
      .details = fields[LOG_DETAILS],
      .line = strtoul(fields[LOG_LINE], NULL, 10),
      .count = strtoull(fields[LOG_COUNT], NULL, 10),
   };
   return finding->rule != RULE_COUNT;
}

static int
compare_places(const struct logged_finding *a, const struct logged_finding *b)
{
   return strcmp(a->file, b->file) ?: (a->line > b->line) - (a->line < b->line)
          ?: (int)a->rule - (int)b->rule ?: strcmp(a->source, b->source);
}

/* Of one place, the first in the log comes first. */
static int
compare_findings(const void *left, const void *right)
{
   const struct logged_finding *a = left, *b = right;
   return compare_places(a, b) ?: (a->file > b->file) - (a->file < b->file);
}

struct check_log
parse_check_log(struct bytes text)
{
   const char *end = text.data + text.size;
   struct logged_finding finding;
   size_t records = 0;

   for (const char *at = text.data; read_record(&at, end, &finding);)
      records++;

   struct check_log log = {checked_memory(calloc(records + 1, sizeof(finding))),
                           0};
   const char *at = text.data;
   for (size_t i = 0; i < records; i++)
      read_record(&at, end, &log.findings[i]);
   qsort(log.findings, records, sizeof(finding), compare_findings);

   for (size_t i = 0; i < records; i++) {
      if (log.count &&
          !compare_places(&log.findings[log.count - 1], &log.findings[i]))
         log.findings[log.count - 1].count += log.findings[i].count;
      else
         log.findings[log.count++] = log.findings[i];
   }
   return log;
}
