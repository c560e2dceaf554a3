/* The printer. Literals are written where they are used and the other values
 * are numbered afresh, so the text does not depend on where constants sit.
 */
#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "compiler/nir/nir_text.h"
#include "compiler/nir/text/nir_syntax.h"
#include "util/c_locale.h"

#define INDENT 3
#define LARGEST_DECIMAL 65535

struct printer {
   const nir_shader *s;
   FILE *out;
   uint32_t *names;
};

static void
print_string(FILE *out, const char *string)
{
   fputs(" \"", out);
   for (const char *c = string ? string : ""; *c; c++) {
      if (iscntrl((unsigned char)*c) || *c == '"' || *c == '\\')
         fprintf(out, "\\%02x", (unsigned char)*c);
      else
         fputc(*c, out);
   }
   fputc('"', out);
}

static void
print_property(const struct printer *p, const struct nir_property *property)
{
   const uint8_t *field = (const uint8_t *)p->s + property->offset;
   uint32_t values[3] = {*field};
   if (property->size == sizeof(uint32_t))
      memcpy(values, field, property->count * sizeof(uint32_t));
   if (!values[0])
      return;

   fputs(property->name, p->out);
   for (unsigned i = 0; i < property->count; i++)
      fprintf(p->out, " %u", values[i]);
   fputc('\n', p->out);
}

static void
print_header(const struct printer *p)
{
   const nir_shader *s = p->s;
   fprintf(p->out, "shader %s", shader_stage_name(s->info.stage));
   if (s->info.entry)
      print_string(p->out, s->info.entry);
   fputc('\n', p->out);

   for (unsigned i = 0; i < NIR_NUM_PROPERTIES; i++)
      print_property(p, &nir_properties[i]);
   vec_foreach(&s->resources, resource) {
      fprintf(p->out, "resource %s set=%u binding=%u array_size=%u\n",
              nir_resource_type_names[resource->type], resource->set,
              resource->binding, resource->array_size);
   }
   vec_foreach(&s->variables, variable)
      fprintf(p->out, "variable %u\n", variable->num_cells);

   if (s->constant_data.count) {
      fputs("constant_data", p->out);
      vec_foreach(&s->constant_data, word)
         fprintf(p->out, " %#x", *word);
      fputc('\n', p->out);
   }
   for (uint32_t i = 1; i < s->lines.count; i++) {
      fputs("line", p->out);
      print_string(p->out, s->lines.data[i].file);
      fprintf(p->out, " %u\n", s->lines.data[i].number);
   }
}

/* With the fewest digits that read back the same. */
static void
print_float(FILE *out, float value)
{
   char text[32];
   for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) {
      snprintf(text, sizeof(text), "%.*g", digits, value);
      if (strtof(text, NULL) == value)
         break;
   }
   fprintf(out, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
}

/* Where the user has no type, the bits are taken for a float of everyday size.
 */
static bool
reads_as_float(const nir_instr *constant, enum nir_alu_type type)
{
   float magnitude = fabsf(bits_to_float(constant->value));
   if (constant->bit_size != 32)
      return false;
   if (type == NIR_TYPE_FLOAT)
      return isfinite(magnitude);
   return type == NIR_TYPE_NONE && magnitude >= 1e-6f && magnitude <= 1e6f;
}

static void
print_src(const struct printer *p, nir_ref src, enum nir_alu_type type)
{
   if (!src || src >= p->s->instrs.count) {
      fputc('_', p->out);
      return;
   }
   if (!nir_is_literal(p->s, src)) {
      fprintf(p->out, "%%%u", p->names[src]);
      return;
   }

   const nir_instr *literal = nir_instr_at(p->s, src);
   int64_t number = sign_extend(literal->value, literal->bit_size);
   if (literal->op == nir_op_undef) {
      fputs("undef", p->out);
   } else if (literal->bit_size == 1) {
      fputs(number ? "true" : "false", p->out);
      return;
   } else if (reads_as_float(literal, type)) {
      print_float(p->out, bits_to_float(literal->value));
   } else if (number >= -LARGEST_DECIMAL && number <= LARGEST_DECIMAL) {
      fprintf(p->out, "%" PRId64, number);
   } else {
      fprintf(p->out, "%#" PRIx64, literal->value);
   }
   if (literal->bit_size != 32)
      fprintf(p->out, ":%u", literal->bit_size);
}

static void
print_tex_srcs(const struct printer *p, const nir_instr *tex)
{
   const nir_ref *srcs = nir_srcs(p->s, tex);
   for (unsigned first = 0, end; first < tex->num_srcs; first = end) {
      unsigned used_end = srcs[first] ? first + 1 : first;
      for (end = first + 1; end < tex->num_srcs && !nir_tex_src_names[end];
           end++)
         used_end = srcs[end] ? end + 1 : used_end;

      for (unsigned i = first; i < used_end; i++) {
         if (i == first)
            fprintf(p->out, " %s=", nir_tex_src_names[i]);
         else
            fputs(", ", p->out);
         print_src(p, srcs[i], NIR_TYPE_NONE);
      }
   }
}

static void
print_srcs(const struct printer *p, const nir_instr *instr)
{
   const struct nir_op_info *info = &nir_op_infos[instr->op];
   bool typed = info->flags & NIR_OP_ALU && instr->op != nir_op_bcsel;
   for (unsigned i = 0; i < instr->num_srcs; i++) {
      fputs(i ? ", " : " ", p->out);
      print_src(p, nir_srcs(p->s, instr)[i],
                typed ? info->src_types[i] : NIR_TYPE_NONE);
   }
}

static void
print_attributes(const struct printer *p, const nir_instr *instr)
{
   foreach_bit(i, nir_op_infos[instr->op].indices) {
      const struct nir_index_info *index = &nir_index_infos[i];
      uint32_t value = instr->value >> index->shift & bit_mask(index->bits);
      if (index->value_names && value <= index->max)
         fprintf(p->out, " %s=%s", index->name, index->value_names[value]);
      else if (value || index->is_printed_if_zero)
         fprintf(p->out, " %s=%u", index->name, value);
   }
   foreach_bit(i, instr->flags & bit_mask(NIR_NUM_FLAG_NAMES))
      fprintf(p->out, " %s", nir_flag_names[i]);
}

static void
print_instr(const struct printer *p, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(p->s, ref);
   if (instr->bit_size)
      fprintf(p->out, "%%%u = ", p->names[ref]);
   fputs(nir_op_infos[instr->op].name, p->out);
   if (instr->num_components > 1)
      fprintf(p->out, ".%ux%u", instr->num_components, instr->bit_size);
   else if (instr->bit_size)
      fprintf(p->out, ".%u", instr->bit_size);

   if (instr->op == nir_op_tex && instr->num_srcs == NIR_TEX_SRC_COUNT)
      print_tex_srcs(p, instr);
   else
      print_srcs(p, instr);
   print_attributes(p, instr);
}

static struct printer
name_values(const nir_shader *s, arena *scratch)
{
   uint32_t *names = arena_zalloc(scratch, uint32_t, s->instrs.count);
   uint32_t num_names = 0;

   nir_foreach_ref(s, ref) {
      if (nir_instr_at(s, ref)->bit_size && !nir_is_literal(s, ref))
         names[ref] = ++num_names;
   }
   return (struct printer){.s = s, .names = names};
}

static void
print_instrs(const struct printer *p, bool with_lines)
{
   const nir_shader *s = p->s;
   int depth = 0;

   nir_foreach_ref(s, ref) {
      nir_op op = nir_op_at(s, ref);
      if (nir_is_literal(s, ref))
         continue;

      depth -= op == nir_op_else || op == nir_op_endif || op == nir_op_endloop;
      fprintf(p->out, "%*s", INDENT * depth, "");
      print_instr(p, ref);
      if (with_lines && nir_instr_at(s, ref)->line)
         fprintf(p->out, " line=%u", nir_instr_at(s, ref)->line);
      fputc('\n', p->out);
      depth += op == nir_op_if || op == nir_op_else || op == nir_op_loop;
   }
}

void
nir_print(const nir_shader *s, FILE *out, arena *scratch)
{
   struct printer p = name_values(s, scratch);

   locale_t host = use_c_locale();
   p.out = out;
   print_header(&p);
   print_instrs(&p, true);
   uselocale(host);
}

/* A stream that only counts, so that the text can then go into an arena. */
static ssize_t
count_bytes(void *total, UNUSED const char *data, size_t size)
{
   *(size_t *)total += size;
   return (ssize_t)size;
}

/* Printing allocates nothing, so no error can leave the stream open. */
static void
print_and_close(struct printer *p, FILE *stream, struct error_exit *exit)
{
   if (!stream)
      error_raise(exit, ERROR_MEMORY, ERROR_NO_PLACE, "out of memory");

   locale_t host = use_c_locale();
   p->out = stream;
   print_instrs(p, false);
   uselocale(host);
   fclose(stream);
}

char *
nir_instrs_text(const nir_shader *s, arena *results, arena *scratch)
{
   const cookie_io_functions_t counter = {.write = count_bytes};
   struct printer p = name_values(s, scratch);
   size_t size = 1;

   print_and_close(&p, fopencookie(&size, "w", counter), scratch->exit);
   char *text = arena_zalloc(results, char, size);
   print_and_close(&p, fmemopen(text, size, "w"), scratch->exit);
   return text;
}
