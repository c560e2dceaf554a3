/* The binary form of SPIR-V, with no knowledge of what instructions mean. */
#include "intel/tests/random/spirv_writer.h"

void
spv_append(struct spirv_writer *w, struct section *section, uint32_t start,
           struct operands operands)
{
   for (unsigned i = 0; i < operands.count; i++)
      vec_push(w->arena, &section->words, operands.words[i]);
   section->words.data[start] += operands.count << SpvWordCountShift;
}

void
spv_append_string(struct spirv_writer *w, struct section *section,
                  uint32_t start, const char *text)
{
   unsigned count = strlen(text) / 4 + 1;
   uint32_t *words = arena_zalloc(w->arena, uint32_t, count);
   memcpy(words, text, strlen(text) + 1);
   spv_append(w, section, start, (struct operands){words, count});
}

void
spv_emit(struct spirv_writer *w, struct section *section, SpvOp op,
         struct operands operands)
{
   vec_push(w->arena, &section->words, 1u << SpvWordCountShift | op);
   spv_append(w, section, section->words.count - 1, operands);
   section->instructions++;
}

spv_id
spv_define(struct spirv_writer *w, struct section *section, SpvOp op,
           spv_id type, struct operands operands)
{
   uint32_t start = section->words.count;
   spv_id id = spv_new_id(w);
   spv_emit(w, section, op, type ? OPERANDS(type, id) : OPERANDS(id));
   spv_append(w, section, start, operands);
   return id;
}

spv_id
spv_declare(struct spirv_writer *w, SpvOp op, spv_id type,
            struct operands operands)
{
   unsigned result = type ? 2 : 1;
   uint32_t head = (result + 1 + operands.count) << SpvWordCountShift | op;

   for (uint32_t at = 0; at < w->globals.words.count;
        at += w->globals.words.data[at] >> SpvWordCountShift) {
      const uint32_t *words = &w->globals.words.data[at];
      if (words[0] == head && (!type || words[1] == type) &&
          (!operands.count || !memcmp(words + result + 1, operands.words,
                                      operands.count * sizeof(uint32_t))))
         return words[result];
   }
   return spv_define(w, &w->globals, op, type, operands);
}

struct module
spv_finish(struct spirv_writer *w, uint32_t version)
{
   const uint32_t header[] = {SpvMagicNumber, version, 0, w->last_id + 1, 0};
   const struct section *sections[] = {&w->preamble, &w->decorations,
                                       &w->globals, &w->code};
   VEC(uint32_t) all = {0};

   for (unsigned i = 0; i < ARRAY_SIZE(header); i++)
      vec_push(w->arena, &all, header[i]);
   for (unsigned i = 0; i < ARRAY_SIZE(sections); i++) {
      vec_foreach(&sections[i]->words, word)
         vec_push(w->arena, &all, *word);
   }
   return (struct module){all.data, all.count * sizeof(uint32_t)};
}
