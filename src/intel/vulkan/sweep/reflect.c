/* What a pipeline's modules can write, and which types and names it has. */
#define XXH_INLINE_ALL
#include <inttypes.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <stdarg.h>
#include <stdlib.h>
#include <xxhash.h>

#include "intel/vulkan/core/instance.h"
#include "intel/vulkan/pipeline/compiler.h"
#include "intel/vulkan/sweep/sweep_private.h"
#include "intel/vulkan/sweep/words.h"

#define IMAGE_IS_STORAGE 2

static const struct spirv_decoration *
find_decoration(const struct spirv_module *m, uint32_t id, uint32_t member,
                SpvDecoration kind)
{
   for (uint32_t i = spirv_def(m, id)->decorations; i;
        i = m->decorations.data[i].next) {
      const struct spirv_decoration *d = &m->decorations.data[i];
      if (d->member == member && d->kind == kind)
         return d;
   }
   return NULL;
}

static uint32_t
decoration_value(const struct spirv_module *m, uint32_t id, SpvDecoration kind)
{
   const struct spirv_decoration *d =
      find_decoration(m, id, SPIRV_NO_MEMBER, kind);
   return d ? d->operand : 0;
}

/* ---- Scalars ---- */

struct walk {
   const struct spirv_module *module;
   const uint32_t *type;
   uint64_t rest; /* From the start of that type to the byte. */
   uint32_t stride;
   uint32_t structure, member; /* The innermost around that type. */
   struct sweep_indices indices;
   char *path;
};

static void PRINTFLIKE(2, 3)
   extend_path(struct walk *walk, const char *format, ...)
{
   if (!walk->path)
      return;

   size_t length = strlen(walk->path);
   va_list arguments;
   va_start(arguments, format);
   vsnprintf(walk->path + length, SWEEP_TEXT_SIZE - length, format, arguments);
   va_end(arguments);
}

static void
name_member(struct walk *walk, uint32_t member)
{
   const char *dot = *walk->path ? "." : "";

   foreach_word(walk->module, w, walk->module->globals_end) {
      if (spirv_opcode(w) == SpvOpMemberName && operand(w, 3) &&
          w[1] == walk->type[1] && w[2] == member) {
         extend_path(walk, "%s%.*s", dot, 4 * ((int)spirv_length(w) - 3),
                     (const char *)&w[3]);
         return;
      }
   }
   extend_path(walk, "%smember%u", dot, member);
}

static bool
enter_struct(struct walk *walk)
{
   const struct spirv_module *m = walk->module;
   const struct spirv_decoration *best = NULL;

   for (uint32_t i = spirv_def(m, walk->type[1])->decorations; i;
        i = m->decorations.data[i].next) {
      const struct spirv_decoration *d = &m->decorations.data[i];
      if (d->kind == SpvDecorationOffset && d->operand <= walk->rest &&
          d->member != SPIRV_NO_MEMBER && (!best || d->operand > best->operand))
         best = d;
   }
   if (!best)
      return false;

   if (walk->path)
      name_member(walk, best->member);
   walk->rest -= best->operand;
   walk->structure = walk->type[1];
   walk->member = best->member;
   sweep_add_index(&walk->indices, best->member);
   walk->type = definition(m, operand(walk->type, 2 + best->member));
   return true;
}

static bool
enter_array(struct walk *walk)
{
   uint32_t stride =
      decoration_value(walk->module, walk->type[1], SpvDecorationArrayStride);
   if (!stride)
      return false;

   extend_path(walk, "[%" PRIu64 "]", walk->rest / stride);
   sweep_add_index(&walk->indices, walk->rest / stride);
   walk->stride = walk->stride ?: stride;
   walk->rest %= stride;
   walk->type = definition(walk->module, operand(walk->type, 2));
   return true;
}

/* Column first, as in GLSL. */
static void
name_matrix_element(struct walk *walk, uint32_t bytes)
{
   const struct spirv_decoration *stride = find_decoration(
      walk->module, walk->structure, walk->member, SpvDecorationMatrixStride);
   if (!stride || !stride->operand)
      return;

   bool by_rows = find_decoration(walk->module, walk->structure, walk->member,
                                  SpvDecorationRowMajor);
   uint64_t major = walk->rest / stride->operand;
   uint64_t minor = walk->rest % stride->operand / bytes;
   extend_path(walk, "[%" PRIu64 "][%" PRIu64 "]", by_rows ? minor : major,
               by_rows ? major : minor);
}

static struct sweep_scalar
walk_to_scalar(struct walk *walk)
{
   const uint64_t offset = walk->rest;

   for (unsigned depth = 0; depth < MAX_TYPE_DEPTH; depth++) {
      if (!(spirv_opcode(walk->type) == SpvOpTypeStruct
               ? enter_struct(walk)
               : is_array(walk->type) && enter_array(walk)))
         break;
   }

   const uint32_t *type = innermost(walk->module, walk->type);
   uint32_t bytes = operand(type, 2) / 8;
   bool is_float = spirv_opcode(type) == SpvOpTypeFloat;
   if ((!is_float && spirv_opcode(type) != SpvOpTypeInt) || bytes < 1 ||
       bytes > sizeof(uint64_t))
      return (struct sweep_scalar){0};

   if (spirv_opcode(walk->type) == SpvOpTypeVector && walk->rest / bytes < 4) {
      extend_path(walk, ".%c", "xyzw"[walk->rest / bytes]);
      sweep_add_index(&walk->indices, walk->rest / bytes);
   }
   if (walk->path && spirv_opcode(walk->type) == SpvOpTypeMatrix)
      name_matrix_element(walk, bytes);
   return (struct sweep_scalar){is_float           ? SWEEP_FLOAT
                                : operand(type, 3) ? SWEEP_SIGNED
                                                   : SWEEP_UNSIGNED,
                                bytes, offset - walk->rest % bytes,
                                walk->stride};
}

struct sweep_scalar
sweep_find_scalar(const struct spirv_module *m, uint32_t block, uint64_t offset,
                  char path[SWEEP_TEXT_SIZE])
{
   return walk_to_scalar(
      &(struct walk){m, definition(m, block), offset, .path = path});
}

static bool
may_meet(const struct sweep_indices *a, const struct sweep_indices *b)
{
   for (uint32_t i = 0; i < MIN2(a->count, b->count); i++) {
      if (a->at[i] != b->at[i] && a->at[i] != SWEEP_ANY_INDEX &&
          b->at[i] != SWEEP_ANY_INDEX)
         return false;
   }
   return true;
}

uint32_t
sweep_cast_forms(const struct sweep_shader *shader,
                 const struct sweep_variable *variable, uint64_t offset)
{
   const struct spirv_module *m = shader->module;
   struct walk walk = {m, definition(m, variable->block), .rest = offset};
   uint32_t forms = 0;

   /* Elements of an array of descriptors may be the same buffer. */
   if (is_array(definition(m, operand(type_of(m, variable->id), 3))))
      sweep_add_index(&walk.indices, SWEEP_ANY_INDEX);
   walk_to_scalar(&walk);
   vec_foreach(&shader->cast_stores, store) {
      if ((!store->variable || store->variable == variable->id) &&
          may_meet(&store->indices, &walk.indices))
         forms |= store->forms;
   }
   return forms;
}

/* ---- What a module writes ---- */

static bool
has_writable_member(const struct spirv_module *m, const uint32_t *block)
{
   for (uint32_t member = 0; member + 2 < spirv_length(block); member++) {
      if (!find_decoration(m, block[1], member, SpvDecorationNonWritable))
         return true;
   }
   return false;
}

static void
note_variable(struct sweep_shader *shader, const uint32_t *w, arena *a)
{
   const struct spirv_module *m = shader->module;
   const uint32_t *type =
      innermost(m, definition(m, operand(definition(m, w[1]), 3)));
   bool is_buffer = spirv_opcode(type) == SpvOpTypeStruct &&
                    (operand(w, 3) == SpvStorageClassStorageBuffer ||
                     find_decoration(m, type[1], SPIRV_NO_MEMBER,
                                     SpvDecorationBufferBlock)) &&
                    has_writable_member(m, type);
   bool is_image = spirv_opcode(type) == SpvOpTypeImage &&
                   operand(type, 7) == IMAGE_IS_STORAGE &&
                   operand(type, 3) != SpvDimSubpassData;

   if ((is_buffer || is_image) &&
       !find_decoration(m, w[2], SPIRV_NO_MEMBER, SpvDecorationNonWritable)) {
      vec_push(a, &shader->variables,
               (struct sweep_variable){
                  w[2], decoration_value(m, w[2], SpvDecorationDescriptorSet),
                  decoration_value(m, w[2], SpvDecorationBinding),
                  is_buffer ? type[1] : 0});
   }
}

/* The first file that it names is the likeliest to be the main one. */
static void
note_file(struct sweep_shader *shader, uint32_t id)
{
   const uint32_t *w = definition(shader->module, id);

   if (!*shader->facts.file && spirv_opcode(w) == SpvOpString) {
      sweep_text(shader->facts.file, "%.*s", 4 * ((int)spirv_length(w) - 2),
                 (const char *)&w[2]);
   }
}

static void
note_instruction(struct sweep_shader *shader, const uint32_t *w, arena *a)
{
   const struct spirv_module *m = shader->module;
   SpvOp op = spirv_opcode(w);

   if (op == SpvOpVariable) {
      note_variable(shader, w, a);
   } else if (op == SpvOpSource || op == SpvOpLine) {
      note_file(shader, operand(w, op == SpvOpSource ? 3 : 1));
   } else if (spirv_is_debug_info(
                 m, w, NonSemanticShaderDebugInfo100DebugSource, 1)) {
      note_file(shader, w[SPIRV_FIRST_EXT_OPERAND]);
   }
}

/* The size that the shader would read if the sweep had not let it vary, or 0.
 */
static uint32_t
promised_subgroup_size(const struct tvk_job *job, uint32_t index)
{
   struct gen_stage_request stage = job->request.stages[index];

   stage.varying_subgroup_size =
      job->stages[index]->flags &
      VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT;
   return gen_subgroup_size(&stage, &job->kernels[index].info);
}

/* The module is parsed anew, as the application may destroy its own. */
static void
add_shader(struct tvk_sweep_pipeline *pipeline, const struct tvk_job *job,
           uint32_t index)
{
   const VkPipelineShaderStageCreateInfo *info = job->stages[index];
   const VkSpecializationInfo *constants = info->pSpecializationInfo;
   const struct tvk_shader_module *module = tvk_shader_module(info->module);
   const struct gen_kernel *kernel = &job->kernels[index];
   struct sweep_shader *shader = &pipeline->shaders[pipeline->num_shaders++];
   arena *a = &pipeline->memory;

   pipeline->code_hash =
      XXH3_64bits_withSeed(module->code, module->size, pipeline->code_hash);
   for (uint32_t i = 0; constants && i < constants->mapEntryCount; i++) {
      const VkSpecializationMapEntry *entry = &constants->pMapEntries[i];
      pipeline->constants_hash =
         XXH3_64bits_withSeed((const char *)constants->pData + entry->offset,
                              entry->size, pipeline->constants_hash);
   }

   shader->module =
      spirv_parse(arena_copy(a, module->code, module->size), module->size,
                  &job->device->physical->capabilities, a);
   sweep_text(shader->facts.stage, "%s",
              tvk_stage_name(tvk_stage(info->stage)));
   sweep_text(shader->facts.file, "%s", module->object.name ?: "");
   shader->facts.simd = kernel->simd;
   shader->facts.subgroup_size =
      gen_subgroup_size(&job->request.stages[index], &kernel->info)
         ?: kernel->simd;
   uint32_t promised = promised_subgroup_size(job, index);
   pipeline->is_too_large |=
      promised && promised != shader->facts.subgroup_size;
   foreach_word(shader->module, w, shader->module->num_words)
      note_instruction(shader, w, a);
   sweep_find_forms(shader, a);
}

static bool
add_shaders(struct tvk_sweep_pipeline *pipeline, const struct tvk_job *job)
{
   struct error error;
   struct error_exit exit = {.error = &error};

   arena_init(&pipeline->memory, &exit);
   if (setjmp(exit.jump))
      return false;
   for (uint32_t i = 0; i < job->request.num_stages; i++)
      add_shader(pipeline, job, i);
   pipeline->memory.exit = NULL;
   return true;
}

VkResult
tvk_sweep_add_pipeline(struct tvk_pipeline *pipeline, const struct tvk_job *job)
{
   if (!job->device->sweep)
      return VK_SUCCESS;

   pipeline->sweep = calloc(1, sizeof(*pipeline->sweep));
   return pipeline->sweep && add_shaders(pipeline->sweep, job)
             ? VK_SUCCESS
             : VK_ERROR_OUT_OF_HOST_MEMORY;
}

void
tvk_sweep_free_pipeline(struct tvk_pipeline *pipeline)
{
   if (pipeline->sweep)
      arena_finish(&pipeline->sweep->memory);
   free(pipeline->sweep);
}
