/* Lays out the report of a finding. */
#include <ctype.h>
#include <stdlib.h>
#include <unistr.h>

#include "intel/vulkan/check/checker.h"
#include "intel/vulkan/pipeline/compiler.h"
#include "util/text_stream.h"

#define MAX_SOURCE_BYTES 300

void
check_write_escaped(FILE *out, const char *text)
{
   for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
      if (iscntrl(*c) && *c != '\t')
         fprintf(out, "\\x%02x", *c);
      else
         putc(*c, out);
   }
}

char *
check_make_utf8(char *text)
{
   for (char *c = text; *c;) {
      int size = u8_strmblen((const uint8_t *)c);
      if (size < 0)
         *c = '?';
      c += MAX2(size, 1);
   }
   return text;
}

static void
write_field(FILE *out, const char *label, const char *value)
{
   if (!value || !*value)
      return;

   fprintf(out, "%12s: ", label);
   check_write_escaped(out, value);
   putc('\n', out);
}

static void
write_source(FILE *out, const struct check_site *site)
{
   const struct nir_line *place = &site->probe.place;
   const char *line =
      spirv_source_text(&site->shader->source, place->file, place->number);

   if (line) {
      fprintf(out, "%11u | ", place->number);
      check_write_escaped(out, text("%.*s", MAX_SOURCE_BYTES, line).s);
      putc('\n', out);
   } else if (place->word) {
      fprintf(out, "%11s | ", text("word %u", place->word).s);
      spirv_print_instruction(site->shader->module, place->word, out);
      putc('\n', out);
   }
}

static struct text
name_shader(const struct check_event *e, const struct check_shader *shader)
{
   const char *pipeline = e->checker->work->bound.pipeline->object.name;

   return text("%s %s%s%s, SIMD%u", tvk_stage_name(shader->stage),
               name_or(shader->kernel.info.entry, "").s,
               pipeline ? " of pipeline " : "", name_or(pipeline, "").s,
               shader->kernel.simd);
}

static void
write_details(FILE *out, const struct check_event *e,
              const struct check_site *site,
              const struct check_account *account)
{
   write_source(out, site);
   write_field(out, "object", account->object);
   write_field(out, "command", name_work(e->checker).s);
   write_field(out, "shader", name_shader(e, site->shader).s);
   write_field(out, "invocation", account->invocation);
   write_field(out, "values", account->values);
   write_field(out, "note", account->use);
   if (account->related) {
      struct text place = name_place(account->related);
      write_field(out, "note", text("%s: %s", place.s, account->relation).s);
      if (strcmp(place.s, name_place(site).s) != 0)
         write_source(out, account->related);
   }
   if (!site->probe.place.file) {
      write_field(out, "note",
                  site->shader->source.count
                     ? "the module gives this instruction no line"
                     : "the module has no lines here; compile it with -g");
   }
}

void
check_report(const struct check_event *e, const struct check_site *site,
             struct finding *finding, struct check_account account)
{
   struct text_stream details;

   if (text_stream_open(&details))
      write_details(details.file, e, site, &account);
   check_file_finding(finding, strdup(account.what),
                      text_stream_close(&details));
}
