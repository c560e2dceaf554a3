#include "intel/tools/compile/listing.h"

#include "intel/tools/cli.h"
#include "intel/tools/compile/source.h"

/* A line comes up many times, and generated source may have only one. */
#define MAX_QUOTED_BYTES 200

bool
listing_next(const struct listing *listing, struct listing_row *row)
{
   row->text = row->text ? row->text + row->length + 1 : listing->assembly;
   row->length = (int)strcspn(row->text, "\n");
   if (!row->length)
      return false;

   bool is_label = row->text[row->length - 1] == ':';
   row->code = is_label ? NULL : &listing->map->code[row->instructions_seen++];
   assert(row->instructions_seen <= listing->map->num_code);
   return true;
}

const char *
listing_file_name(const struct listing *listing, const char *file)
{
   return strcmp(file, TRANSLATED_FILE_NAME) ? included_file_name(file)
                                             : listing->path;
}

static bool
is_same_line(struct nir_line a, struct nir_line b)
{
   return a.file && b.file ? a.number == b.number && !strcmp(a.file, b.file)
                           : a.file == b.file;
}

static bool
continues_character(char byte)
{
   return (byte & 0xc0) == 0x80;
}

static void
print_quote(FILE *out, const char *text)
{
   char quote[MAX_QUOTED_BYTES + 1] = {0};

   text += strspn(text, " \t");
   size_t length = strnlen(text, MAX_QUOTED_BYTES);
   while (length && continues_character(text[length]))
      length--;
   for (size_t i = 0; i < length; i++)
      quote[i] = text[i] == '\t' ? ' ' : text[i];

   fputs(": ", out);
   print_escaped(out, quote);
   if (text[length])
      fputs("...", out);
}

static void
print_place(FILE *out, const struct listing *listing, struct nir_line place)
{
   if (!place.file) {
      fputs("// (no source line)\n", out);
      return;
   }

   fputs("// ", out);
   print_escaped(out, listing_file_name(listing, place.file));
   fprintf(out, ":%u", place.number);
   const char *text =
      spirv_source_text(listing->source, place.file, place.number);
   if (text)
      print_quote(out, text);
   putc('\n', out);
}

void
print_listing(FILE *out, const struct listing *listing)
{
   struct nir_line shown = {0};

   for (struct listing_row row = {0}; listing_next(listing, &row);) {
      struct nir_line place =
         row.code ? listing->map->ir[row.code->ir].source : shown;
      if (!is_same_line(place, shown))
         print_place(out, listing, place);
      shown = place;
      fprintf(out, "%.*s\n", row.length, row.text);
   }
}
