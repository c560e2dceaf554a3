/* Source lines, from OpLine and NonSemantic.Shader.DebugInfo.100. Nothing else
 * is read of a non-semantic instruction, and one that makes no sense is passed
 * over: it must not change whether a module compiles, nor to what.
 */
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "compiler/spirv/vtn_private.h"

#define FIRST SPIRV_FIRST_EXT_OPERAND

/* The upper half of a module's third word. */
#define GENERATOR_GLSLANG 8
#define GENERATOR_SHADERC 13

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
set_place(struct vtn_builder *b, struct nir_line place)
{
   nir_shader *shader = b->nb.shader;

   b->nb.line = 0;
   if (!place.file && !place.word)
      return;
   if (shader->lines.count == 0)
      vec_push(b->nb.arena, &shader->lines, {0});

   const struct nir_line *last = vec_top(&shader->lines);
   if (last->file != place.file || last->number != place.number ||
       last->word != place.word)
      vec_push(b->nb.arena, &shader->lines, place);
   b->nb.line = shader->lines.count - 1;
}

static void
set_line(struct vtn_builder *b, const char *file, uint32_t number)
{
   set_place(b, (struct nir_line){file, number, 0});
}

void
vtn_locate(struct vtn_builder *b, const uint32_t *w)
{
   struct nir_line place = {0};

   if (b->nb.line)
      place = b->nb.shader->lines.data[b->nb.line];
   place.word = w - b->module->words;
   set_place(b, place);
}

/* A line ends with its block, but glslang names one only when it changes. */
void
vtn_begin_block_lines(struct vtn_builder *b)
{
   uint32_t generator = b->module->words[2] >> 16;

   if (generator != GENERATOR_GLSLANG && generator != GENERATOR_SHADERC)
      b->nb.line = 0;
}

static void
read_debug_line(struct vtn_builder *b)
{
   const uint32_t *w = b->in.w;
   uint32_t offset = spirv_def(b->module, w[FIRST])->offset;
   const uint32_t *source = &b->module->words[offset];
   uint64_t number;

   if (offset &&
       spirv_is_debug_info(b->module, source,
                           NonSemanticShaderDebugInfo100DebugSource, 1) &&
       vtn_constant_bits(b, w[FIRST + 1], &number))
      set_line(b, file_name(b, source[FIRST]), number);
}

void
vtn_handle_remark(struct vtn_builder *b)
{
   const uint32_t *w = b->in.w;

   if (b->in.op == SpvOpLine)
      set_line(b, file_name(b, w[1]), w[2]);
   else if (spirv_is_debug_info(b->module, w,
                                NonSemanticShaderDebugInfo100DebugLine, 2))
      read_debug_line(b);
   else if (vtn_is_printf(b, w))
      vtn_print(b);
   else if (b->in.op == SpvOpNoLine ||
            spirv_is_debug_info(b->module, w,
                                NonSemanticShaderDebugInfo100DebugNoLine, 0))
      b->nb.line = 0;
}
