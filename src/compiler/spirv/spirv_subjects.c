/* Follows an instruction's operand back to its variable. Parsing has checked
 * the lengths of instructions, but nothing may have checked their ids.
 */
#include "compiler/spirv/spirv_subjects.h"

#include "compiler/spirv/spirv_module.h"

/* Ids may form a cycle. */
#define MAX_STEPS 64
#define MAX_PRINTED_WORDS 16

uint32_t
spirv_opcode_at(const struct spirv_module *module, uint32_t word)
{
   return word ? spirv_opcode(&module->words[word]) : SpvOpNop;
}

void
spirv_print_instruction(const struct spirv_module *module, uint32_t word,
                        FILE *out)
{
   const uint32_t *w = &module->words[word];
   const struct spirv_op_info *info = spirv_op_info(spirv_opcode(w));

   if (info->result_word)
      fprintf(out, "%%%u = ", w[info->result_word]);
   fputs(info->name, out);
   for (uint32_t i = 1; i < MIN2(spirv_length(w), MAX_PRINTED_WORDS); i++) {
      bool is_id = i < info->result_word || spirv_word_is_id(info, i);
      if (i != info->result_word)
         fprintf(out, is_id ? " %%%u" : " %u", w[i]);
   }
   if (spirv_length(w) > MAX_PRINTED_WORDS)
      fputs(" ...", out);
}

static const uint32_t *
definition(const struct spirv_module *m, uint32_t id)
{
   return &m->words[spirv_def(m, id)->offset];
}

static const char *
debug_name(const struct spirv_module *m, uint32_t id)
{
   for (const uint32_t *w = &m->words[SPIRV_HEADER_WORDS];
        w != &m->words[m->globals_end]; w += spirv_length(w)) {
      if (spirv_opcode(w) != SpvOpName || w[1] != id)
         continue;

      const char *name = (const char *)&w[2];
      if (*name && memchr(name, 0, (spirv_length(w) - 2) * sizeof(*w)))
         return name;
   }
   return NULL;
}

/* A block that has no instance name goes by its type's. */
static const char *
variable_name(const struct spirv_module *m, uint32_t id)
{
   const char *name = debug_name(m, id);
   if (name || spirv_def(m, id)->op != SpvOpVariable)
      return name;

   uint32_t pointer = definition(m, id)[1];
   return spirv_def(m, pointer)->op == SpvOpTypePointer
             ? debug_name(m, definition(m, pointer)[3])
             : NULL;
}

/* The id of the pointer or image that an instruction works on, or 0. */
static uint32_t
subject(const struct spirv_module *m, uint32_t word, unsigned operand)
{
   const uint32_t *w = &m->words[word];
   uint32_t first = 1 + spirv_op_info(spirv_opcode_at(m, word))->result_word;

   if (spirv_opcode_at(m, word) == SpvOpExtInst)
      first = SPIRV_FIRST_EXT_OPERAND;
   return word && first + operand < spirv_length(w) ? w[first + operand] : 0;
}

/* What a pointer, an image or a sampler was made from, or 0. */
static uint32_t
parent(const struct spirv_module *m, uint32_t id, bool of_sampler)
{
   switch (spirv_def(m, id)->op) {
   case SpvOpSampledImage: return definition(m, id)[3 + of_sampler];
   case SpvOpAccessChain:
   case SpvOpInBoundsAccessChain:
   case SpvOpPtrAccessChain:
   case SpvOpInBoundsPtrAccessChain:
   case SpvOpCopyObject:
   case SpvOpImage:
   case SpvOpImageTexelPointer:
   case SpvOpLoad: return definition(m, id)[3];
   default: return 0;
   }
}

const char *
spirv_accessed_name(const struct spirv_module *m, uint32_t word,
                    unsigned operand)
{
   uint32_t id = subject(m, word, operand);

   for (unsigned i = 0; i < MAX_STEPS && parent(m, id, false); i++)
      id = parent(m, id, false);

   SpvOp op = spirv_def(m, id)->op;
   return op == SpvOpVariable || op == SpvOpFunctionParameter
             ? variable_name(m, id)
             : NULL;
}

static bool
has_decoration(const struct spirv_module *m, const struct spirv_def *def,
               uint32_t kind, uint32_t operand)
{
   for (uint32_t i = def->decorations; i; i = m->decorations.data[i].next) {
      if (m->decorations.data[i].kind == kind &&
          m->decorations.data[i].operand == operand)
         return true;
   }
   return false;
}

const char *
spirv_binding_name(const struct spirv_module *m, uint32_t set, uint32_t binding)
{
   vec_foreach(&m->defs, def) {
      if (def->op == SpvOpVariable &&
          has_decoration(m, def, SpvDecorationDescriptorSet, set) &&
          has_decoration(m, def, SpvDecorationBinding, binding))
         return variable_name(m, m->words[def->offset + 2]);
   }
   return NULL;
}

const char *
spirv_printf_format(const struct spirv_module *m, uint32_t word)
{
   uint32_t id = subject(m, word, 0);
   const struct spirv_def *def = spirv_def(m, id);

   return def->op == SpvOpString && def->offset < m->globals_end
             ? (const char *)&definition(m, id)[2]
             : NULL;
}

static bool
is_non_uniform(const struct spirv_module *m, uint32_t id)
{
   return spirv_def(m, id)->flags & SPIRV_DEF_NON_UNIFORM;
}

static bool
has_non_uniform_index(const struct spirv_module *m, uint32_t id)
{
   const uint32_t *w = definition(m, id);
   SpvOp op = spirv_def(m, id)->op;
   bool found = false;

   if (op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain) {
      for (uint32_t i = 4; i < spirv_length(w); i++)
         found |= is_non_uniform(m, w[i]);
   }
   return found;
}

/* Vulkan asks for it on the operand itself, but drivers look along the chain.
 */
enum spirv_non_uniform
spirv_find_non_uniform(const struct spirv_module *m, uint32_t word,
                       bool of_sampler)
{
   if (spirv_opcode_at(m, word) == SpvOpCopyMemory)
      return SPIRV_MAYBE_DECORATED;

   enum spirv_non_uniform found = SPIRV_NOT_DECORATED;
   uint32_t id = subject(m, word, 0);
   for (unsigned i = 0; i < MAX_STEPS; i++) {
      if (is_non_uniform(m, id))
         return SPIRV_DECORATED;
      if (has_non_uniform_index(m, id))
         found = SPIRV_INDEX_DECORATED;
      if (!parent(m, id, of_sampler))
         break;
      id = parent(m, id, of_sampler);
   }

   bool is_binding = spirv_def(m, id)->op == SpvOpVariable &&
                     definition(m, id)[3] != SpvStorageClassFunction &&
                     definition(m, id)[3] != SpvStorageClassPrivate;
   return is_binding ? found : SPIRV_MAYBE_DECORATED;
}
