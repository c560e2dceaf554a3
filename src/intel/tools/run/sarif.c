/* Findings as SARIF 2.1.0, which editors and code review read. */
#include <ctype.h>
#include <stdlib.h>

#include "intel/tools/cli.h"
#include "intel/tools/json_text.h"
#include "intel/tools/run/check_log.h"

static json_t *
uri_of(const char *file)
{
   char *uri = checked_memory(calloc(3 * strlen(file) + sizeof("file://"), 1));
   char *end = stpcpy(uri, *file == '/' ? "file://" : "");

   for (const unsigned char *c = (const unsigned char *)file; *c; c++) {
      if (isalnum(*c) || strchr("/-._~", *c))
         *end++ = (char)*c;
      else
         end += snprintf(end, sizeof("%00"), "%%%02X", *c);
   }

   json_t *result = json_string(uri);
   free(uri);
   return result;
}

static json_t *
describe_rule(enum check_rule rule)
{
   const struct check_rule_info *info = &check_rules[rule];

   return json_pack("{ss s{ss} s{ss} s{ss}}", "id", info->name,
                    "shortDescription", "text", info->summary, "help", "text",
                    info->fix, "defaultConfiguration", "level",
                    check_severity(rule));
}

static json_t *
describe_place(const struct logged_finding *f)
{
   json_t *region =
      json_pack("{sI}", "startLine", (json_int_t)MAX2(f->line, 1));

   if (*f->source)
      json_object_set_new(region, "snippet",
                          json_pack("{so}", "text", json_text(f->source)));
   return json_pack("{s{s{so} so}}", "physicalLocation", "artifactLocation",
                    "uri", uri_of(f->file), "region", region);
}

/* In a message, single braces stand around a placeholder. */
static char *
double_braces(const char *text)
{
   char *doubled = checked_memory(calloc(2 * strlen(text) + 1, 1));

   for (char *end = doubled; *text; text++) {
      *end++ = *text;
      if (*text == '{' || *text == '}')
         *end++ = *text;
   }
   return doubled;
}

static json_t *
describe_finding(const struct logged_finding *f)
{
   char *report = format_text("%s\n%s", f->what, f->details);
   char *message = double_braces(report);
   json_t *result =
      json_pack("{ss si ss s{so} s[o] sI}", "ruleId", check_rules[f->rule].name,
                "ruleIndex", f->rule, "level", check_severity(f->rule),
                "message", "text", json_text(message), "locations",
                describe_place(f), "occurrenceCount", (json_int_t)f->count);
   free(message);
   free(report);
   return checked_memory(result);
}

bool
write_sarif(const struct check_log *log, bool command_succeeded,
            const char *path, struct error *error)
{
   json_t *rules = json_array(), *results = json_array();

   for (enum check_rule rule = 0; rule < RULE_COUNT; rule++)
      json_array_append_new(rules, describe_rule(rule));
   for (size_t i = 0; i < log->count; i++) {
      if (json_array_append_new(results, describe_finding(&log->findings[i])))
         checked_memory(NULL);
   }

   json_t *root =
      json_pack("{ss s[{s{s{ss ss so}} s[{sb}] so}]}", "version", "2.1.0",
                "runs", "tool", "driver", "name", "Tarn", "version",
                tarn_version(), "rules", rules, "invocations",
                "executionSuccessful", command_succeeded, "results", results);
   char *text = checked_memory(json_dumps(root, JSON_INDENT(2)));
   bool written = write_file(path, text, strlen(text), error);

   free(text);
   json_decref(root);
   return written;
}
