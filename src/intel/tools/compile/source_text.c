#include "intel/tools/compile/source_text.h"

#include <stdlib.h>

#include "compiler/spirv/spirv_module.h"
#include "intel/tools/compile/source.h"

#define LOST_BYTE '\xff'

struct module {
   uint32_t *words, *end;
};

/* NULL after the last whole instruction. */
static uint32_t *
instruction_at(const struct module *m, uint32_t *w)
{
   return w < m->end && spirv_length(w) && spirv_length(w) <= m->end - w ? w
                                                                         : NULL;
}

#define foreach_instruction(m, w, first)                                       \
   for (uint32_t *w = first; instruction_at(m, w); w += spirv_length(w))

static const char *
find_string(const struct module *m, uint32_t id)
{
   foreach_instruction(m, w, m->words + SPIRV_HEADER_WORDS) {
      if (spirv_opcode(w) == SpvOpString && w[1] == id)
         return (const char *)&w[2];
   }
   return "";
}

/* Returns the text that is left for the next instruction. */
static const char *
restore_string(uint32_t *w, uint32_t word, const char *text)
{
   char *bytes = (char *)&w[word];
   size_t size = (spirv_length(w) - word) * sizeof(*w);
   size_t length = strnlen(text, size - 1);

   for (size_t i = 0; i < size; i++) {
      if (bytes[i] == LOST_BYTE)
         bytes[i] = i < length ? text[i] : '\0';
   }
   return text + length;
}

static void
restore_file(const struct module *m, uint32_t *source, const char *text)
{
   text = restore_string(source, 4, text);
   foreach_instruction(m, w, source + spirv_length(source)) {
      if (spirv_opcode(w) != SpvOpSourceContinued)
         break;
      text = restore_string(w, 1, text);
   }
}

void
restore_source_text(struct bytes *spirv, const char *text)
{
   uint32_t *words = (uint32_t *)spirv->data;
   const struct module m = {words, words + spirv->size / sizeof(*words)};

   foreach_instruction(&m, w, m.words + SPIRV_HEADER_WORDS) {
      if (spirv_opcode(w) != SpvOpSource || spirv_length(w) <= 4)
         continue;

      const char *name = find_string(&m, w[3]);
      struct bytes included = {0};
      struct error error;
      if (!strcmp(name, TRANSLATED_FILE_NAME))
         restore_file(&m, w, text);
      else if (read_file(included_file_name(name), &included, &error))
         restore_file(&m, w, included.data);
      free(included.data);
   }
}
