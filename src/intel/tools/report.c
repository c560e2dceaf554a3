/* What `tarn compile` prints. Text goes out shader by shader, and JSON as one
 * document at the end.
 */
#include "intel/tools/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define JSON_FORMAT_VERSION 1
#define LONGEST_UTF8_SEQUENCE 4
#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

static const struct {
   const char *name;
   enum tarn_stat stat;
} statistics[] = {
   {"simd", TARN_STAT_SIMD},     {"instructions", TARN_STAT_INSTRUCTIONS},
   {"sends", TARN_STAT_SENDS},   {"loops", TARN_STAT_LOOPS},
   {"spills", TARN_STAT_SPILLS}, {"fills", TARN_STAT_FILLS},
   {"cycles", TARN_STAT_CYCLES},
};

/* ---- JSON ---- */

/* The size of the character at `text`, or 0 if jansson accepts none there. */
static size_t
character_size(const char *text)
{
   for (size_t size = 1; size <= strnlen(text, LONGEST_UTF8_SEQUENCE); size++) {
      json_t *character = json_stringn(text, size);
      if (character) {
         json_decref(character);
         return size;
      }
   }
   return 0;
}

/* File names are bytes but JSON is Unicode, so stray bytes become U+FFFD. */
static json_t *
json_text(const char *text)
{
   json_t *string = json_string(text);
   if (string)
      return string;

   char *clean =
      checked_memory(calloc(strlen(text) + 1, strlen(REPLACEMENT_CHARACTER)));
   for (char *end = clean; *text;) {
      size_t size = character_size(text);
      end =
         size ? mempcpy(end, text, size) : stpcpy(end, REPLACEMENT_CHARACTER);
      text += MAX2(size, 1);
   }
   string = checked_memory(json_string(clean));
   free(clean);
   return string;
}

static json_t *
add_json_entry(struct report *report, const char *file, const char *entry)
{
   json_t *object = checked_memory(json_object());
   json_object_set_new(object, "file", json_text(file));
   if (entry)
      json_object_set_new(object, "entry", json_text(entry));
   json_array_append_new(report->shaders, object);
   return object;
}

static void
add_json_shader(struct report *report, const struct compiled_shader *result,
                const char *assembly)
{
   json_t *object = add_json_entry(report, result->file, result->entry);
   json_object_set_new(object, "stage",
                       json_string(tarn_shader_get_stage(result->shader)));
   json_object_set_new(object, "platform", json_string(report->platform));
   for (size_t i = 0; i < ARRAY_SIZE(statistics); i++) {
      int64_t value = tarn_shader_get_stat(result->shader, statistics[i].stat);
      json_object_set_new(object, statistics[i].name, json_integer(value));
   }
   json_object_set_new(object, "compile_ms",
                       json_real(round(result->compile_ms * 1e3) / 1e3));
   if (assembly)
      json_object_set_new(object, "assembly", json_string(assembly));
}

/* ---- Text ---- */

static void
print_heading(const struct report *report, const struct compiled_shader *result,
              const char *prefix)
{
   fputs(prefix, stdout);
   print_escaped(stdout, result->file);
   fputs(": ", stdout);
   print_escaped(stdout, result->entry);
   printf(" (%s, %s)", tarn_shader_get_stage(result->shader), report->platform);
}

static void
print_summary(const struct report *report, const struct compiled_shader *result)
{
   print_heading(report, result, "");
   printf(": SIMD%" PRId64 ", %" PRId64 " instructions, %" PRId64
          " sends, %" PRId64 " spills\n",
          tarn_shader_get_stat(result->shader, TARN_STAT_SIMD),
          tarn_shader_get_stat(result->shader, TARN_STAT_INSTRUCTIONS),
          tarn_shader_get_stat(result->shader, TARN_STAT_SENDS),
          tarn_shader_get_stat(result->shader, TARN_STAT_SPILLS));
}

static void
print_stats(const struct compiled_shader *result, const char *prefix)
{
   for (size_t i = 0; i < ARRAY_SIZE(statistics); i++) {
      enum tarn_stat stat = statistics[i].stat;
      printf("%s  %-12s %" PRId64 "%s\n", prefix, statistics[i].name,
             tarn_shader_get_stat(result->shader, stat),
             stat == TARN_STAT_CYCLES ? " (estimated)" : "");
   }
   printf("%s  %-12s %.3f\n", prefix, "compile_ms", result->compile_ms);
}

static void
print_shader(const struct report *report, const struct compiled_shader *result,
             const char *assembly)
{
   /* Beside a listing all else is a comment, so that it still assembles. */
   const char *prefix = assembly ? "// " : "";
   if (report->summary)
      print_summary(report, result);
   if (report->stats || (assembly && report->headings)) {
      print_heading(report, result, prefix);
      putchar('\n');
   }
   if (report->stats)
      print_stats(result, prefix);
   if (assembly)
      fputs(assembly, stdout);
}

/* ---- Either ---- */

void
report_begin(struct report *report)
{
   if (report->json)
      report->shaders = checked_memory(json_array());
}

void
report_shader(struct report *report, const struct compiled_shader *result)
{
   size_t size;
   const void *code = tarn_shader_get_code(result->shader, &size);
   char *assembly = NULL;
   struct error error;
   if (report->assembly &&
       !succeeded(tarn_disassemble(report->platform, code, size, &assembly),
                  &error)) {
      error.place = ERROR_NO_PLACE; /* It is no word of the file. */
      report_failure(report, result->file, result->entry, &error);
   } else if (report->json) {
      add_json_shader(report, result, assembly);
   } else {
      print_shader(report, result, assembly);
   }
   free(assembly);
}

void
report_failure(struct report *report, const char *file, const char *entry,
               const struct error *error)
{
   report->failed = true;
   print_error(file, error, "word");
   if (report->json) {
      char text[ERROR_TEXT_SIZE];
      describe_error(error, "word", text);
      json_object_set_new(add_json_entry(report, file, entry), "error",
                          json_text(text));
   }
}

void
report_unlinked(struct report *report, const char *file)
{
   if (report->json) {
      json_object_set_new(add_json_entry(report, file, NULL), "error",
                          json_string("another file of its pipeline failed"));
   }
}

enum exit_status
report_end(struct report *report)
{
   if (report->json) {
      json_t *document =
         checked_memory(json_pack("{s:i, s:o}", "format", JSON_FORMAT_VERSION,
                                  "shaders", report->shaders));
      json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
      putchar('\n');
      json_decref(document);
   }
   return report->failed ? STATUS_BAD_INPUT : STATUS_DONE;
}
