/* The page is the files in page/ and one JSON document, from which the script
 * builds text nodes. So nothing of the user's is ever parsed as markup.
 */
#include "intel/tools/page/page.h"

#include <stdlib.h>

#include "intel/tools/cli.h"
#include "intel/tools/files.h"
#include "intel/tools/json_text.h"
#include "intel/tools/page_template.h"
#include "util/text_stream.h"

#define NO_FILE (-1)

/* Numbers the files in the order in which they come up. */
struct file_list {
   const struct listing *listing;
   json_t *names, *numbers;
};

static int
file_number(struct file_list *files, const char *file)
{
   if (!file)
      return NO_FILE;

   if (!json_object_get(files->numbers, file)) {
      json_object_set_new_nocheck(files->numbers, file,
                                  json_integer(json_array_size(files->names)));
      json_array_append_new(files->names,
                            json_text(listing_file_name(files->listing, file)));
   }
   return json_integer_value(json_object_get(files->numbers, file));
}

static void
append(json_t *list, json_t *row)
{
   if (json_array_append_new(list, row))
      checked_memory(NULL);
}

/* [file, number, text] */
static json_t *
source_rows(struct file_list *files, const struct spirv_source *source)
{
   json_t *rows = json_array();
   for (uint32_t i = 0; i < source->count; i++) {
      const struct spirv_source_line *line = &source->lines[i];
      append(rows, json_pack("[iIo]", file_number(files, line->file),
                             (json_int_t)line->number, json_text(line->text)));
   }
   return rows;
}

/* [file, number, registers, text or null] */
static json_t *
ir_rows(struct file_list *files, const struct gen_source_map *map)
{
   json_t *rows = json_array();
   for (uint32_t i = 0; i < map->num_ir; i++) {
      const struct gen_ir_line *ir = &map->ir[i];
      append(rows, json_pack("[iIio]", file_number(files, ir->source.file),
                             (json_int_t)ir->source.number, ir->registers,
                             ir->text ? json_text(ir->text) : json_null()));
   }
   return rows;
}

/* [text] for a label, or [text, IR row, instructions, sends, spills and fills,
 * cycles]
 */
static json_t *
assembly_rows(const struct listing *listing)
{
   json_t *rows = json_array();
   for (struct listing_row row = {0}; listing_next(listing, &row);) {
      if (!row.code) {
         append(rows, json_pack("[s#]", row.text, row.length));
         continue;
      }
      const struct gen_stats *cost = &row.code->cost;
      append(rows,
             json_pack("[s#iiiiI]", row.text, row.length, row.code->ir,
                       cost->instructions, cost->sends,
                       cost->spills + cost->fills, (json_int_t)cost->cycles));
   }
   return rows;
}

void
page_add_listing(json_t *shader, const struct listing *listing)
{
   struct file_list files = {listing, checked_memory(json_array()),
                             checked_memory(json_object())};

   json_object_set_new(shader, "ir", ir_rows(&files, listing->map));
   json_object_set_new(shader, "source", source_rows(&files, listing->source));
   json_object_set_new(shader, "assembly", assembly_rows(listing));
   json_object_set_new(shader, "files", files.names);
   json_decref(files.numbers);
}

/* Only a `<` can end a script element, and JSON has it only within strings. */
static int
write_json(const char *text, size_t size, void *out)
{
   for (size_t i = 0; i < size; i++) {
      if (text[i] == '<')
         fputs("\\u003c", out);
      else
         putc_unlocked(text[i], out);
   }
   return 0;
}

/* Copies the template up to a marker, and returns what follows that. */
static const char *
copy_until(FILE *out, const char *template, const char *marker)
{
   const char *found = strstr(template, marker);
   fwrite(template, 1, found - template, out);
   return found + strlen(marker);
}

bool
page_write(const char *path, const json_t *shaders, struct error *error)
{
   struct text_stream stream;
   FILE *out = checked_memory(text_stream_open(&stream));

   const char *rest = copy_until(out, (const char *)page_html, "@STYLE@");
   fputs((const char *)page_css, out);
   rest = copy_until(out, rest, "@SHADERS@");
   json_dump_callback(shaders, write_json, out, JSON_COMPACT);
   rest = copy_until(out, rest, "@SCRIPT@");
   fputs((const char *)page_js, out);
   fputs(rest, out);

   char *page = checked_memory(text_stream_close(&stream));
   bool written = write_file(path, page, stream.length, error);
   free(page);
   return written;
}
