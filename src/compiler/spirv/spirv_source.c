/* Gathers source text from OpSource and DebugSource, and numbers its lines as
 * the compiler that read it did. The text is the file before preprocessing, so
 * #line directives have to be followed: they renumber what comes next, and may
 * give it another file's name. An included file has an instruction of its own.
 *
 * Which conditions held is not known. After a #line under one, a line has each
 * number that it could have had.
 */
#include "compiler/spirv/spirv_source.h"

#include <ctype.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <stdlib.h>

#include "compiler/spirv/spirv_module.h"
#include "util/utf8.h"

/* Before this version, desktop GLSL's #line numbers its own line. */
#define FIRST_GLSL_TO_NUMBER_NEXT_LINE 330

/* Strings may be named many times, so a small module could ask for more. */
#define MAX_TEXT_BYTES ((size_t)SPIRV_MAX_WORDS * sizeof(uint32_t))
#define MAX_NAME_BYTES 4096
#define MAX_NUMBERINGS 16

/* After a #line, several lines can have one number. Code is likeliest to have
 * come from the one of the highest kind.
 */
enum line_kind {
   LINE_WITHOUT_CODE,
   LINE_OF_DECLARATIONS,
   LINE_OF_A_FUNCTION,
};

struct candidate {
   struct spirv_source_line line;
   enum line_kind kind;
   uint32_t order;
   bool is_doubtful; /* It has other numbers too. */
};

struct reader {
   const struct spirv_module *module;
   arena *arena;
   VEC(struct candidate) candidates;
   size_t text_bytes;
   bool has_given_up; /* Some line could have any name and number. */

   /* The file that is being gathered, if it has a name. */
   const char *file;
   VEC(char) text;
};

/* A name and number that the next line may have. */
struct numbering {
   const char *file;
   uint32_t number;
   /* Counts of open conditions. It has been in force since that many branches
    * were open; and unless `hidden` is 0, a #line replaces it until the branch
    * of that level ends.
    */
   uint32_t level, hidden;
};

/* What has to be known of the text before a line. */
struct scanner {
   struct numbering numberings[MAX_NUMBERINGS];
   uint32_t num_numberings;
   uint32_t conditions; /* That are open. */
   bool is_continued;   /* The line before ends with a backslash. */
   bool in_comment, in_function, numbers_own_line;
   bool lost_count;
   uint32_t depth;      /* Of braces. */
   bool has_parameters; /* A `)` has come since the last `;` or `}`. */
   bool is_block;       /* And so has a word that starts a block. */
};

static const char *
skip_blanks(const char *text)
{
   return text + strspn(text, " \t");
}

/* Returns what follows `#name`, or NULL if the line is something else. */
static const char *
directive(const char *line, const char *name)
{
   line = skip_blanks(line);
   if (*line != '#')
      return NULL;

   line = skip_blanks(line + 1);
   size_t length = strlen(name);
   return !strncmp(line, name, length) && !isalnum((unsigned char)line[length])
             ? skip_blanks(line + length)
             : NULL;
}

static const char *
keep_name(struct reader *r, const char *name, size_t length)
{
   length = MIN2(length, MAX_NAME_BYTES);
   return memcpy(arena_zalloc(r->arena, char, length + 1), name, length);
}

/* Returns false if there is no room for it. */
static bool
renumber(struct scanner *s, const char *file, uint32_t number)
{
   struct numbering added[MAX_NUMBERINGS];
   uint32_t num_added = 0, num_kept = 0;

   for (uint32_t i = 0; i < s->num_numberings; i++) {
      struct numbering old = s->numberings[i];
      if (!old.hidden) {
         const char *name = file ?: old.file;
         if (!num_added || added[num_added - 1].file != name)
            added[num_added++] =
               (struct numbering){name, number, s->conditions, 0};
         if (old.level == s->conditions)
            continue;
         old.hidden = s->conditions;
      }
      s->numberings[num_kept++] = old;
   }
   if (num_kept + num_added > MAX_NUMBERINGS)
      return false;

   memcpy(s->numberings + num_kept, added, num_added * sizeof(*added));
   s->num_numberings = num_kept + num_added;
   return true;
}

static void
end_branch(struct scanner *s)
{
   for (uint32_t i = 0; i < s->num_numberings; i++) {
      struct numbering *n = &s->numberings[i];
      n->level = MIN2(n->level, s->conditions - 1);
      n->hidden = n->hidden == s->conditions ? 0 : n->hidden;
   }
}

/* Returns false for a macro or an expression. */
static bool
follow_line(struct reader *r, struct scanner *s, const char *operands)
{
   char *end;
   uint32_t number = strtoul(operands, &end, 0) + s->numbers_own_line;
   const char *rest = skip_blanks(end);

   if (!isdigit((unsigned char)*operands) ||
       (*rest && !strchr("\"0123456789", *rest) && strncmp(rest, "//", 2) &&
        strncmp(rest, "/*", 2)))
      return false;

   s->lost_count = false;
   return renumber(
      s, *rest == '"' ? keep_name(r, rest + 1, strcspn(rest + 1, "\"")) : NULL,
      number);
}

static void
follow_directive(struct reader *r, struct scanner *s, const char *line)
{
   const char *version = directive(line, "version");
   const char *operands = directive(line, "line");
   bool ends_condition = directive(line, "endif");
   char *end;

   if (version) {
      s->numbers_own_line =
         strtoul(version, &end, 10) < FIRST_GLSL_TO_NUMBER_NEXT_LINE &&
         strncmp(skip_blanks(end), "es", 2) != 0;
   } else if (operands) {
      r->has_given_up |= !follow_line(r, s, operands);
   } else if (directive(line, "if") || directive(line, "ifdef") ||
              directive(line, "ifndef")) {
      s->conditions++;
   } else if (s->conditions && (ends_condition || directive(line, "else") ||
                                directive(line, "elif"))) {
      end_branch(s);
      s->conditions -= ends_condition;
   }
}

static bool
starts_block(const char *text)
{
   static const char *const words[] = {"uniform", "buffer", "cbuffer"};

   for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
      size_t length = strlen(words[i]);
      if (!strncmp(text, words[i], length) &&
          isspace((unsigned char)text[length]))
         return true;
   }
   return false;
}

static void
follow_braces(struct scanner *s, const char *c)
{
   if (*c == '{' && s->depth++ == 0)
      s->in_function = s->has_parameters && !s->is_block;
   if (*c == '}' && s->depth && --s->depth == 0)
      s->in_function = false;
   if (*c == ';' || *c == '}')
      s->has_parameters = s->is_block = false;
   s->has_parameters |= *c == ')';
   s->is_block |= !s->depth && starts_block(c);
}

static enum line_kind
scan_line(struct scanner *s, const char *line)
{
   bool is_directive = !s->in_comment && *skip_blanks(line) == '#';
   enum line_kind kind = LINE_WITHOUT_CODE;

   for (const char *c = line; *c; c++) {
      if (c[0] == (s->in_comment ? '*' : '/') &&
          c[1] == (s->in_comment ? '/' : '*')) {
         s->in_comment = !s->in_comment;
         c++;
      } else if (!s->in_comment && c[0] == '/' && c[1] == '/') {
         break;
      } else if (!s->in_comment && !is_directive &&
                 !isspace((unsigned char)*c)) {
         kind = MAX2(kind, s->in_function ? LINE_OF_A_FUNCTION
                                          : LINE_OF_DECLARATIONS);
         follow_braces(s, c);
      }
   }
   return kind;
}

/* After a byte outside ASCII, glslang 12 makes the rest of the word 0xff. A
 * line feed may have been among those, unless mere words follow.
 */
static bool
may_hide_line_feed(const char *line)
{
   const char *gap = strchr(line, 0xff);
   return gap && (strrchr(gap, 0xff)[1] == '\0' || strpbrk(gap, ";{}(#/*\t") ||
                  strstr(gap, "  "));
}

/* Ends the first line of *rest with a NUL, and returns it. */
static char *
take_line(char **rest)
{
   char *line = *rest, *end = line + strcspn(line, "\r\n");

   *rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
   *end = '\0';
   return line;
}

static void
add_candidates(struct reader *r, struct scanner *s, const char *line,
               enum line_kind kind)
{
   uint32_t in_force = 0;
   for (uint32_t i = 0; i < s->num_numberings; i++)
      in_force += !s->numberings[i].hidden;

   for (uint32_t i = 0; i < s->num_numberings; i++) {
      struct numbering *n = &s->numberings[i];
      if (!n->hidden && !s->lost_count) {
         vec_push(r->arena, &r->candidates,
                  (struct candidate){{n->file, n->number, line},
                                     kind,
                                     r->candidates.count,
                                     in_force > 1});
      }
      n->number++;
   }
}

static void
finish_file(struct reader *r)
{
   if (!r->file)
      return;

   struct scanner s = {.numberings = {{.file = r->file, .number = 1}},
                       .num_numberings = 1};
   vec_push(r->arena, &r->text, '\0');
   for (char *rest = r->text.data;
        *rest && r->candidates.count < SPIRV_MAX_SOURCE_LINES;) {
      const char *line = skip_byte_order_mark(take_line(&rest));
      bool may_be_directive = !s.in_comment && !s.is_continued;

      add_candidates(r, &s, line, scan_line(&s, line));
      if (may_be_directive)
         follow_directive(r, &s, line);
      s.lost_count |= may_hide_line_feed(line);
      s.is_continued = *line && line[strlen(line) - 1] == '\\';
   }
   r->file = NULL;
   memset(&r->text, 0, sizeof(r->text));
}

/* ---- Instructions ---- */

static const uint32_t *
string_instruction(const struct reader *r, uint32_t id)
{
   const struct spirv_def *def = spirv_def(r->module, id);
   return def->op == SpvOpString && def->offset < r->module->globals_end
             ? &r->module->words[def->offset]
             : NULL;
}

static void
begin_file(struct reader *r, uint32_t name_id)
{
   const uint32_t *w = string_instruction(r, name_id);

   finish_file(r);
   if (w && r->text_bytes < MAX_TEXT_BYTES) {
      const char *name = (const char *)&w[2];
      size_t length = strnlen(name, MAX_NAME_BYTES);
      r->file = keep_name(r, name, length);
      r->text_bytes += length;
   }
}

/* Appends the string that starts at that word of the instruction, if any. */
static void
add_text(struct reader *r, const uint32_t *w, uint32_t word)
{
   if (!r->file || !w || word >= spirv_length(w) ||
       r->text_bytes >= MAX_TEXT_BYTES)
      return;

   const char *text = (const char *)&w[word];
   uint32_t length = strnlen(text, (spirv_length(w) - word) * sizeof(*w));
   for (uint32_t i = 0; i < length; i++)
      vec_push(r->arena, &r->text, text[i]);
   r->text_bytes += length;
}

static void
read_instruction(struct reader *r, const uint32_t *w)
{
   const struct spirv_module *m = r->module;
   const uint32_t first = SPIRV_FIRST_EXT_OPERAND;

   if (spirv_opcode(w) == SpvOpSource) {
      begin_file(r, spirv_length(w) > 3 ? w[3] : 0);
      add_text(r, w, 4);
   } else if (spirv_opcode(w) == SpvOpSourceContinued) {
      add_text(r, w, 1);
   } else if (spirv_is_debug_info(
                 m, w, NonSemanticShaderDebugInfo100DebugSource, 1)) {
      begin_file(r, w[first]);
      if (spirv_length(w) > first + 1)
         add_text(r, string_instruction(r, w[first + 1]), 2);
   } else if (spirv_is_debug_info(
                 m, w, NonSemanticShaderDebugInfo100DebugSourceContinued, 1)) {
      add_text(r, string_instruction(r, w[first]), 2);
   }
}

/* ---- The index ---- */

static int
compare_lines(const void *left, const void *right)
{
   const struct spirv_source_line *a = left, *b = right;
   int by_file = a->file == b->file ? 0 : strcmp(a->file, b->file);
   return by_file ? by_file : (a->number > b->number) - (a->number < b->number);
}

/* Of those with one number, the highest kind comes first, and then the latest.
 */
static int
compare_candidates(const void *left, const void *right)
{
   const struct candidate *a = left, *b = right;
   int by_line = compare_lines(&a->line, &b->line);
   return by_line              ? by_line
          : a->kind != b->kind ? (int)b->kind - (int)a->kind
                               : (int)b->order - (int)a->order;
}

static bool
is_rival(const struct candidate *other, const struct candidate *best)
{
   enum line_kind least = other->is_doubtful || best->is_doubtful
                             ? LINE_OF_DECLARATIONS
                             : LINE_OF_A_FUNCTION;
   return other->kind >= least &&
          strcmp(other->line.text, best->line.text) != 0;
}

/* Where code may have come from either of two lines, no text is better than the
 * wrong one.
 */
static struct spirv_source
choose_lines(struct reader *r)
{
   struct candidate *all = r->candidates.data;
   uint32_t total = r->candidates.count, count = 0;
   struct spirv_source_line *lines =
      arena_alloc(r->arena, struct spirv_source_line, total);

   if (total)
      qsort(all, total, sizeof(*all), compare_candidates);
   for (uint32_t best = 0, i = 0; best < total; best = i) {
      bool is_ambiguous = false;
      while (++i < total && !compare_lines(&all[best].line, &all[i].line))
         is_ambiguous |= is_rival(&all[i], &all[best]);
      if (!is_ambiguous)
         lines[count++] = all[best].line;
   }
   return (struct spirv_source){lines, count};
}

struct spirv_source
spirv_read_source(const struct spirv_module *module, arena *a)
{
   struct reader r = {.module = module, .arena = a};

   for (uint32_t at = SPIRV_HEADER_WORDS; at < module->num_words;
        at += spirv_length(&module->words[at]))
      read_instruction(&r, &module->words[at]);
   finish_file(&r);
   return r.has_given_up ? (struct spirv_source){0} : choose_lines(&r);
}

const char *
spirv_source_text(const struct spirv_source *source, const char *file,
                  uint32_t number)
{
   if (!file || !source->count)
      return NULL;

   const struct spirv_source_line key = {file, number, NULL};
   const struct spirv_source_line *found =
      bsearch(&key, source->lines, source->count, sizeof(key), compare_lines);
   return found ? found->text : NULL;
}
