/* The parser. Literals are emitted as they are met and the statements after
 * them all, when every name is known, since a loop's phi names a later value.
 */
#include <errno.h>
#include <stdlib.h>

#include "compiler/nir/builder/nir_builder_state.h"
#include "compiler/nir/nir_text.h"
#include "compiler/nir/nir_validate.h"
#include "compiler/nir/text/nir_syntax.h"

#define BLANKS " \t\r,"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct operand {
   const char *name; /* NULL for a literal or an absent source. */
   nir_ref ref;
};

struct statement {
   nir_instr instr;
   uint32_t first_operand, line;
};

struct definition {
   const char *name;
   uint32_t statement;
};

struct parser {
   nir_builder b;
   const char *at;
   uint32_t line;
   VEC(struct statement) statements;
   VEC(struct operand) operands;
   VEC(struct definition) definitions;
};

#define fail(p, ...)                                                           \
   error_raise((p)->b.arena->exit, ERROR_INVALID, (p)->line, __VA_ARGS__)

static bool
at_line_end(struct parser *p)
{
   p->at += strspn(p->at, BLANKS);
   return !*p->at || *p->at == '\n' || *p->at == ';';
}

static bool
accept(struct parser *p, char c)
{
   if (at_line_end(p) || *p->at != c)
      return false;
   p->at++;
   return true;
}

static char *
next_word(struct parser *p)
{
   size_t length = at_line_end(p) ? 0 : strcspn(p->at, BLANKS "=;\n");
   if (!length)
      fail(p, "expected a word");

   char *word = arena_copy(p->b.scratch, p->at, length + 1);
   word[length] = '\0';
   p->at += length;
   return word;
}

static const char *
next_string(struct parser *p)
{
   if (!accept(p, '"'))
      fail(p, "expected a string");

   const char *end = p->at + strcspn(p->at, "\"\n");
   if (*end != '"')
      fail(p, "the string has no end");

   char *string = arena_zalloc(p->b.arena, char, end - p->at + 1);
   for (char *out = string; p->at < end; p->at++) {
      if (*p->at == '\\' && end - p->at > 2) {
         *out++ = (char)strtoul((char[]){p->at[1], p->at[2], '\0'}, NULL, 16);
         p->at += 2;
      } else {
         *out++ = *p->at;
      }
   }
   p->at++;
   return string;
}

/* Returns `count` if it is not there. */
static unsigned
find_name(const char *word, const char *const *names, unsigned count)
{
   unsigned i = 0;
   while (i < count && (!names[i] || strcmp(word, names[i]) != 0))
      i++;
   return i;
}

static unsigned
next_choice(struct parser *p, const char *const *names, unsigned count)
{
   const char *word = next_word(p);
   unsigned choice = find_name(word, names, count);
   if (choice == count)
      fail(p, "unexpected '%s'", word);
   return choice;
}

/* An integer, signed or not, or a 32-bit float. */
static uint64_t
to_bits(struct parser *p, const char *word, unsigned bits)
{
   char *end;
   bool negative = word[0] == '-';
   errno = 0;
   uint64_t value = strtoull(word + negative, &end, 0);
   if (*end && bits == 32) {
      value = float_to_bits(strtof(word, &end));
      errno = 0;
      negative = false;
   }
   if (*end || !word[negative])
      fail(p, "unexpected '%s'", word);
   if (errno || value > bit_mask(bits))
      fail(p, "%s does not fit in %u bits", word, bits);
   return (negative ? -value : value) & bit_mask(bits);
}

static uint32_t
to_number(struct parser *p, const char *word, uint32_t max)
{
   uint64_t value = to_bits(p, word, 64);
   if (value > max)
      fail(p, "%s is more than %u", word, max);
   return (uint32_t)value;
}

static uint32_t
next_number(struct parser *p, uint32_t max)
{
   return to_number(p, next_word(p), max);
}

/* Ends `word` at a separator. Returns what followed it, or NULL. */
static char *
split(char *word, char separator)
{
   char *rest = strchr(word, separator);
   if (rest)
      *rest++ = '\0';
   return rest;
}

static struct operand
to_operand(struct parser *p, char *word)
{
   if (word[0] == '%')
      return (struct operand){.name = word};
   if (!strcmp(word, "_"))
      return (struct operand){0};
   if (!strcmp(word, "true") || !strcmp(word, "false"))
      return (struct operand){.ref = nir_imm_bool(&p->b, word[0] == 't')};

   const char *size = split(word, ':');
   unsigned bits = size ? to_number(p, size, 64) : 32;
   if (!is_power_of_two(bits) || bits == 2 || bits == 4)
      fail(p, "no value has %u bits", bits);
   if (!strcmp(word, "undef"))
      return (struct operand){.ref = nir_undef(&p->b, bits)};
   return (struct operand){.ref = nir_imm(&p->b, bits, to_bits(p, word, bits))};
}

static void
parse_stage(struct parser *p)
{
   const char *stages[SHADER_STAGE_COUNT];
   for (unsigned i = 0; i < SHADER_STAGE_COUNT; i++)
      stages[i] = shader_stage_name(i);
   p->b.shader->info.stage = next_choice(p, stages, ARRAY_SIZE(stages));
   if (!at_line_end(p))
      p->b.shader->info.entry = next_string(p);
}

static void
parse_resource(struct parser *p)
{
   static const char *const keys[] = {"set", "binding", "array_size"};
   struct nir_resource resource = {.array_size = 1};
   uint32_t *fields[] = {&resource.set, &resource.binding,
                         &resource.array_size};

   resource.type =
      next_choice(p, nir_resource_type_names, NIR_NUM_RESOURCE_TYPES);
   while (!at_line_end(p)) {
      unsigned key = next_choice(p, keys, ARRAY_SIZE(keys));
      if (!accept(p, '='))
         fail(p, "expected '=' after '%s'", keys[key]);
      *fields[key] = next_number(p, UINT32_MAX);
   }
   vec_push(p->b.arena, &p->b.shader->resources, resource);
}

static bool
parse_property(struct parser *p, const char *word)
{
   for (unsigned i = 0; i < NIR_NUM_PROPERTIES; i++) {
      const struct nir_property *property = &nir_properties[i];
      if (strcmp(word, property->name) != 0)
         continue;

      uint8_t *field = (uint8_t *)p->b.shader + property->offset;
      for (size_t n = 0; n < property->count; n++) {
         uint32_t value = next_number(p, property->max);
         if (property->size == sizeof(value))
            memcpy(field + n * sizeof(value), &value, sizeof(value));
         else
            field[n] = value;
      }
      return true;
   }
   return false;
}

static bool
parse_declaration(struct parser *p, const char *word)
{
   nir_shader *s = p->b.shader;
   arena *a = p->b.arena;

   if (!strcmp(word, "shader")) {
      parse_stage(p);
   } else if (!strcmp(word, "resource")) {
      parse_resource(p);
   } else if (!strcmp(word, "variable")) {
      vec_push(a, &s->variables,
               (struct nir_variable){next_number(p, UINT32_MAX)});
   } else if (!strcmp(word, "constant_data")) {
      while (!at_line_end(p))
         vec_push(a, &s->constant_data, to_bits(p, next_word(p), 32));
   } else if (!strcmp(word, "line")) {
      const char *file = next_string(p);
      vec_push(a, &s->lines,
               (struct nir_line){file, next_number(p, UINT32_MAX), 0});
   } else {
      return parse_property(p, word);
   }
   return true;
}

/* NAME, NAME.BITS or NAME.COMPONENTSxBITS. */
static nir_instr
to_instr(struct parser *p, char *word)
{
   char *size = split(word, '.');
   nir_op op = nir_op_nop;
   while (op < nir_op_count && strcmp(word, nir_op_infos[op].name) != 0)
      op++;
   if (op == nir_op_count)
      fail(p, "unknown instruction '%s'", word);
   if (op == nir_op_const || op == nir_op_undef)
      fail(p, "a literal is written where it is used");

   const struct nir_op_info *info = &nir_op_infos[op];
   nir_instr instr = {.op = op};
   if (!info->bit_size)
      return instr;

   bool fixed_bits = info->bit_size < NIR_SIZE_OF_SRC;
   bool fixed_components = info->num_components != NIR_SIZE_OPEN;
   instr.bit_size = fixed_bits ? info->bit_size : 32;
   instr.num_components = fixed_components ? info->num_components : 1;
   if (size) {
      const char *bits = split(size, 'x');
      instr.bit_size = to_number(p, bits ? bits : size, 64);
      if (bits)
         instr.num_components = to_number(p, size, NIR_MAX_COMPONENTS);
   }
   return instr;
}

static void
parse_index(struct parser *p, nir_instr *instr, const char *key)
{
   if (!strcmp(key, "line")) {
      instr->line = next_number(p, UINT32_MAX);
      return;
   }

   foreach_bit(i, nir_op_infos[instr->op].indices) {
      const struct nir_index_info *index = &nir_index_infos[i];
      if (strcmp(key, index->name) != 0)
         continue;

      uint64_t value = index->value_names
                          ? next_choice(p, index->value_names, index->max + 1)
                          : next_number(p, index->max);
      instr->value |= value << index->shift;
      return;
   }
   fail(p, "%s has no index '%s'", nir_op_infos[instr->op].name, key);
}

static void
extend_srcs(struct parser *p, nir_instr *instr, unsigned count)
{
   if (count > UINT16_MAX)
      fail(p, "too many sources");
   for (; instr->num_srcs < count; instr->num_srcs++)
      vec_push(p->b.scratch, &p->operands, (struct operand){0});
}

static void
parse_instr(struct parser *p, char *opcode)
{
   struct statement statement = {to_instr(p, opcode), p->operands.count,
                                 p->line};
   nir_instr *instr = &statement.instr;
   if (instr->op == nir_op_tex)
      extend_srcs(p, instr, NIR_TEX_SRC_COUNT);

   for (unsigned src = 0; !at_line_end(p);) {
      char *word = next_word(p);
      unsigned flag = find_name(word, nir_flag_names, NIR_NUM_FLAG_NAMES);
      if (accept(p, '=')) {
         unsigned group = find_name(word, nir_tex_src_names, NIR_TEX_SRC_COUNT);
         if (instr->op == nir_op_tex && group < NIR_TEX_SRC_COUNT)
            src = group;
         else
            parse_index(p, instr, word);
      } else if (flag < NIR_NUM_FLAG_NAMES) {
         instr->flags |= 1u << flag;
      } else {
         extend_srcs(p, instr, src + 1);
         p->operands.data[statement.first_operand + src++] =
            to_operand(p, word);
      }
   }
   vec_push(p->b.scratch, &p->statements, statement);
}

static void
parse_line(struct parser *p)
{
   char *word = next_word(p);
   if (word[0] == '%') {
      if (!accept(p, '='))
         fail(p, "expected '=' after %s", word);
      vec_push(p->b.scratch, &p->definitions,
               (struct definition){word, p->statements.count});
      parse_instr(p, next_word(p));
   } else if (!parse_declaration(p, word)) {
      parse_instr(p, word);
   }
   if (!at_line_end(p))
      fail(p, "unexpected '%s'", next_word(p));
}

static int
compare_definitions(const void *left, const void *right)
{
   const struct definition *a = left, *b = right;
   return strcmp(a->name, b->name);
}

static void
sort_definitions(struct parser *p)
{
   vec_reserve(p->b.scratch, &p->definitions, 1);
   struct definition *sorted = p->definitions.data;
   qsort(sorted, p->definitions.count, sizeof(*sorted), compare_definitions);

   for (uint32_t i = 1; i < p->definitions.count; i++) {
      if (!compare_definitions(&sorted[i - 1], &sorted[i])) {
         uint32_t later = MAX2(sorted[i - 1].statement, sorted[i].statement);
         p->line = p->statements.data[later].line;
         fail(p, "%s is defined twice", sorted[i].name);
      }
   }
}

static nir_ref
resolve(struct parser *p, struct operand operand, nir_ref first_statement)
{
   if (!operand.name)
      return operand.ref;

   const struct definition *definition =
      bsearch(&(struct definition){.name = operand.name}, p->definitions.data,
              p->definitions.count, sizeof(*definition), compare_definitions);
   if (!definition)
      fail(p, "%s is not defined", operand.name);
   return first_statement + definition->statement;
}

static void
emit_statements(struct parser *p)
{
   nir_shader *s = p->b.shader;
   nir_ref first = s->instrs.count;
   vec_foreach(&p->statements, statement) {
      unsigned count = statement->instr.num_srcs;
      nir_ref *srcs = arena_alloc(p->b.scratch, nir_ref, count);
      p->line = statement->line;
      for (unsigned i = 0; i < count; i++)
         srcs[i] =
            resolve(p, p->operands.data[statement->first_operand + i], first);
      nir_append(&p->b, statement->instr, srcs);
   }

   struct error error;
   if (nir_validate_nesting(s, &error)) {
      nir_link_markers(s);
      if (nir_validate(s, p->b.scratch, &error))
         return;
   }
   p->line = p->statements.data[error.place - first].line;
   fail(p, "%s", error.message);
}

nir_shader *
nir_parse(const char *text, arena *a, arena *scratch)
{
   struct parser p = {.at = text};
   nir_builder_init(&p.b, a, scratch);
   if (!strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
      p.at += strlen(BYTE_ORDER_MARK);

   while (*p.at) {
      p.line++;
      if (!at_line_end(&p))
         parse_line(&p);
      p.at += strcspn(p.at, "\n");
      p.at += *p.at == '\n';
   }

   sort_definitions(&p);
   emit_statements(&p);
   return p.b.shader;
}
