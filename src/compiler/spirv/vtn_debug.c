/* Source lines, from OpLine and NonSemantic.Shader.DebugInfo.100. Nothing else
 * is read of a non-semantic instruction, and one that makes no sense is passed
 * over: it must not change whether a module compiles, nor to what.
 */
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "compiler/spirv/vtn_private.h"

#define FIRST 5 /* The word of an extended instruction's first operand. */

static const char *
file_name(struct vtn_builder *b, uint32_t id)
{
   const struct spirv_def *def = spirv_def(b->module, id);
   struct vtn_value *value = vtn_value(b, id);

   if (def->op != SpvOpString || def->offset >= b->module->globals_end)
      return NULL;
   if (value->kind == VTN_VALUE_NONE) {
      const char *text = (const char *)&b->module->words[def->offset + 2];
      value->kind = VTN_VALUE_STRING;
      value->string = arena_copy(b->nb.arena, text, strlen(text) + 1);
   }
   return value->string;
}

static void
set_line(struct vtn_builder *b, const char *file, uint32_t number)
{
   nir_shader *shader = b->nb.shader;

   b->nb.line = 0;
   if (!file)
      return;
   if (shader->lines.count == 0)
      vec_push(b->nb.arena, &shader->lines, {0});

   const struct nir_line *last = vec_top(&shader->lines);
   if (last->file != file || last->number != number)
      vec_push(b->nb.arena, &shader->lines, {file, number});
   b->nb.line = shader->lines.count - 1;
}

static bool
is_debug_info(const struct vtn_builder *b, const uint32_t *w, uint32_t number,
              uint32_t num_operands)
{
   return spirv_is_non_semantic(b->module, w) &&
          spirv_def(b->module, w[3])->flags & SPIRV_DEF_DEBUG_INFO_SET &&
          w[4] == number && spirv_length(w) >= FIRST + num_operands;
}

static void
read_debug_line(struct vtn_builder *b)
{
   const uint32_t *w = b->in.w;
   uint32_t offset = spirv_def(b->module, w[FIRST])->offset;
   const uint32_t *source = &b->module->words[offset];
   uint64_t number;

   if (offset &&
       is_debug_info(b, source, NonSemanticShaderDebugInfo100DebugSource, 1) &&
       vtn_constant_bits(b, w[FIRST + 1], &number))
      set_line(b, file_name(b, source[FIRST]), number);
}

void
vtn_handle_remark(struct vtn_builder *b)
{
   const uint32_t *w = b->in.w;

   if (b->in.op == SpvOpLine)
      set_line(b, file_name(b, w[1]), w[2]);
   else if (is_debug_info(b, w, NonSemanticShaderDebugInfo100DebugLine, 2))
      read_debug_line(b);
   else if (b->in.op == SpvOpNoLine ||
            is_debug_info(b, w, NonSemanticShaderDebugInfo100DebugNoLine, 0))
      b->nb.line = 0;
}
