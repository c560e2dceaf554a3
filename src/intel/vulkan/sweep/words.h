/* Reads a module's instructions. A module may declare what its entry point
 * never uses, and the compiler has not checked that, so nothing here trusts an
 * operand.
 */
#pragma once

#include "compiler/spirv/spirv_module.h"

#define MAX_TYPE_DEPTH 64

#define foreach_word(m, w, end)                                                \
   for (const uint32_t *w = (m)->words + SPIRV_HEADER_WORDS;                   \
        w < (m)->words + (end); w += spirv_length(w))

static inline uint32_t
operand(const uint32_t *w, uint32_t word)
{
   return word < spirv_length(w) ? w[word] : 0;
}

/* An OpNop if there is none. */
static inline const uint32_t *
definition(const struct spirv_module *m, uint32_t id)
{
   static const uint32_t nop = 1 << SpvWordCountShift | SpvOpNop;
   uint32_t offset = spirv_def(m, id)->offset;
   return offset ? &m->words[offset] : &nop;
}

/* The type of a value. */
static inline const uint32_t *
type_of(const struct spirv_module *m, uint32_t id)
{
   return definition(m, operand(definition(m, id), 1));
}

static inline bool
is_array(const uint32_t *type)
{
   return spirv_opcode(type) == SpvOpTypeArray ||
          spirv_opcode(type) == SpvOpTypeRuntimeArray;
}

/* The scalar of a vector or a matrix, or the like of an array of them. */
static inline const uint32_t *
innermost(const struct spirv_module *m, const uint32_t *type)
{
   for (unsigned depth = 0; depth < MAX_TYPE_DEPTH; depth++) {
      if (!is_array(type) && spirv_opcode(type) != SpvOpTypeVector &&
          spirv_opcode(type) != SpvOpTypeMatrix)
         break;
      type = definition(m, operand(type, 2));
   }
   return type;
}
