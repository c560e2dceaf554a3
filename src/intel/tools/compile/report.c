/* What `tarn compile` prints. Text goes out shader by shader, and JSON as one
 * document at the end, as does the page.
 */
#include "intel/tools/compile/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "intel/compiler/tarn_private.h"
#include "intel/tools/compile/listing.h"
#include "intel/tools/json_text.h"
#include "intel/tools/page/page.h"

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

static json_t *
add_json_entry(json_t *list, const char *file, const char *entry)
{
   json_t *object = checked_memory(json_object());
   json_object_set_new(object, "file", json_text(file));
   if (entry)
      json_object_set_new(object, "entry", json_text(entry));
   json_array_append_new(list, object);
   return object;
}

static json_t *
add_json_shader(json_t *list, const struct report *report,
                const struct compiled_shader *result)
{
   json_t *object = add_json_entry(list, result->file, result->entry);
   json_object_set_new(object, "stage",
                       json_string(tarn_shader_get_stage(result->shader)));
   json_object_set_new(object, "platform", json_string(report->platform));
   for (size_t i = 0; i < ARRAY_SIZE(statistics); i++) {
      int64_t value = tarn_shader_get_stat(result->shader, statistics[i].stat);
      json_object_set_new(object, statistics[i].name, json_integer(value));
   }
   return object;
}

static void
add_json_result(struct report *report, const struct compiled_shader *result,
                const char *assembly)
{
   json_t *object = add_json_shader(report->shaders, report, result);
   json_object_set_new(object, "compile_ms",
                       json_real(round(result->compile_ms * 1e3) / 1e3));
   if (report->assembly)
      json_object_set_new(object, "assembly", json_string(assembly));
}

static void
add_json_error(struct report *report, const char *file, const char *entry,
               const char *text)
{
   json_t *lists[] = {report->shaders, report->pages};
   for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
      if (lists[i]) {
         json_object_set_new(add_json_entry(lists[i], file, entry), "error",
                             json_text(text));
      }
   }
}

/* ---- Text ---- */

static void
print_heading(const struct report *report, const struct compiled_shader *result,
              const char *prefix)
{
   fputs(prefix, report->out);
   print_escaped(report->out, result->file);
   fputs(": ", report->out);
   print_escaped(report->out, result->entry);
   fprintf(report->out, " (%s, %s)", tarn_shader_get_stage(result->shader),
           report->platform);
}

static void
print_summary(const struct report *report, const struct compiled_shader *result)
{
   print_heading(report, result, "");
   fprintf(report->out,
           ": SIMD%" PRId64 ", %" PRId64 " instructions, %" PRId64
           " sends, %" PRId64 " spills\n",
           tarn_shader_get_stat(result->shader, TARN_STAT_SIMD),
           tarn_shader_get_stat(result->shader, TARN_STAT_INSTRUCTIONS),
           tarn_shader_get_stat(result->shader, TARN_STAT_SENDS),
           tarn_shader_get_stat(result->shader, TARN_STAT_SPILLS));
}

static void
print_stats(FILE *out, const struct compiled_shader *result, const char *prefix)
{
   for (size_t i = 0; i < ARRAY_SIZE(statistics); i++) {
      enum tarn_stat stat = statistics[i].stat;
      fprintf(out, "%s  %-12s %" PRId64 "%s\n", prefix, statistics[i].name,
              tarn_shader_get_stat(result->shader, stat),
              stat == TARN_STAT_CYCLES ? " (estimated)" : "");
   }
   fprintf(out, "%s  %-12s %.3f\n", prefix, "compile_ms", result->compile_ms);
}

static void
print_shader(const struct report *report, const struct compiled_shader *result,
             const struct listing *listing)
{
   /* Beside a listing all else is a comment, so that it still assembles. */
   const char *prefix = report->assembly ? "// " : "";
   if (report->summary)
      print_summary(report, result);
   if (report->stats || (report->assembly && report->headings)) {
      print_heading(report, result, prefix);
      putc('\n', report->out);
   }
   if (report->stats)
      print_stats(report->out, result, prefix);
   if (report->assembly)
      print_listing(report->out, listing);
}

/* ---- Either ---- */

void
report_begin(struct report *report, FILE *out, FILE *err)
{
   report->out = out;
   report->err = err;
   report->failed = false;
   report->shaders = report->json ? checked_memory(json_array()) : NULL;
   report->pages = report->page ? checked_memory(json_array()) : NULL;
}

bool
report_needs_source(const struct report *report)
{
   return report->page || (report->assembly && !report->json);
}

void
report_shader(struct report *report, const struct compiled_shader *result)
{
   size_t size;
   const void *code = tarn_shader_get_code(result->shader, &size);
   char *assembly = NULL;
   struct error error;
   if ((report->assembly || report->page) &&
       !succeeded(tarn_disassemble(report->platform, code, size, &assembly),
                  &error)) {
      error.place = ERROR_NO_PLACE; /* It is no word of the file. */
      report_failure(report, result->file, result->entry, &error);
      return;
   }

   const struct listing listing = {result->file, assembly,
                                   tarn_shader_get_map(result->shader),
                                   result->source};
   if (report->json)
      add_json_result(report, result, assembly);
   else
      print_shader(report, result, &listing);
   if (report->page)
      page_add_listing(add_json_shader(report->pages, report, result),
                       &listing);
   free(assembly);
}

void
report_failure(struct report *report, const char *file, const char *entry,
               const struct error *error)
{
   char text[ERROR_TEXT_SIZE];

   report->failed = true;
   fflush(report->out); /* Keeps the order when both go to one place. */
   describe_error(error, "word", text);
   print_complaint(report->err, file, text);
   add_json_error(report, file, entry, text);
}

void
report_unlinked(struct report *report, const char *file)
{
   add_json_error(report, file, NULL, "another file of its pipeline failed");
}

void
report_merge(struct report *report, struct report *part)
{
   report->failed |= part->failed;
   if (report->json)
      json_array_extend(report->shaders, part->shaders);
   if (report->page)
      json_array_extend(report->pages, part->pages);
   json_decref(part->shaders);
   json_decref(part->pages);
}

enum exit_status
report_end(struct report *report)
{
   struct error error;
   if (report->page && !page_write(report->page, report->pages, &error)) {
      print_error(report->page, &error, "");
      report->failed = true;
   }
   json_decref(report->pages);

   if (report->json) {
      json_t *document =
         checked_memory(json_pack("{s:i, s:o}", "format", JSON_FORMAT_VERSION,
                                  "shaders", report->shaders));
      json_dumpf(document, report->out,
                 JSON_INDENT(2) | JSON_REAL_PRECISION(12));
      putc('\n', report->out);
      json_decref(document);
   }
   return report->failed ? STATUS_BAD_INPUT : STATUS_DONE;
}
