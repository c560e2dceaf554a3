/* Compiles a pipeline with probes, and keeps what reports will need of it: the
 * application may destroy the modules and the layout at once.
 */
#include <spirv/unified1/spirv.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "compiler/spirv/spirv_info.h"
#include "intel/vulkan/check/checker.h"
#include "intel/vulkan/core/instance.h"
#include "intel/vulkan/pipeline/compiler.h"

#define WORD_GRAIN 2

static void
keep_module(struct check_shader *shader, const struct tvk_job *job,
            uint32_t index, arena *a)
{
   const struct tvk_shader_module *module =
      tvk_shader_module(job->stages[index]->module);
   struct text name =
      module->object.name
         ? text("%s", module->object.name)
         : text("shader-%08x.spv",
                (uint32_t)XXH3_64bits(module->code, module->size));

   shader->stage = tvk_stage(job->stages[index]->stage);
   shader->name = arena_copy(a, name.s, strlen(name.s) + 1);
   shader->module =
      spirv_parse(arena_copy(a, module->code, module->size), module->size,
                  &job->device->physical->capabilities, a);
   shader->source = spirv_read_source(shader->module, a);
}

static struct check_binding
find_binding(const struct gen_pipeline_layout *layout,
             const struct nir_resource *resource)
{
   for (uint32_t i = 0; i < layout->num_bindings; i++) {
      const struct gen_binding_layout *b = &layout->bindings[i];
      if (b->set == resource->set && b->binding == resource->binding) {
         return (struct check_binding){
            b->set, b->binding, b->offset / sizeof(struct gen_descriptor),
            MIN2(b->count, resource->array_size ?: UINT32_MAX)};
      }
   }
   return (struct check_binding){0};
}

static unsigned
count_resources(const struct nir_probe *probe)
{
   return probe->kind == NIR_PROBE_UNRELATED_POINTERS
             ? 2
             : probe->kind == NIR_PROBE_DESCRIPTOR ||
                  probe->use == NIR_USE_TEXEL;
}

static void
describe_resources(struct check_site *site, struct check_shader *shader,
                   const struct gen_pipeline_layout *layout)
{
   const struct nir_probe *probe = &site->probe;

   for (unsigned i = 0; i < count_resources(probe); i++) {
      if (probe->resources[i] >= NIR_PROBE_NO_RESOURCE)
         continue;

      const struct nir_resource *resource =
         &shader->kernel.probes->resources[probe->resources[i]];
      site->bindings[i] = find_binding(layout, resource);
      site->can_race &= resource->type != NIR_RESOURCE_UNIFORM_BUFFER;
   }
   if (probe->kind != NIR_PROBE_DESCRIPTOR)
      return;

   site->non_uniform = spirv_find_non_uniform(shader->module, probe->place.word,
                                              probe->is_sampler);
   shader->selects_buffers |=
      probe->resources[0] == NIR_PROBE_SELECTED && !probe->is_texel;
}

/* An access is aligned to its scalars. */
static void
note_grain(struct tvk_check_program *program, const struct check_site *site)
{
   const struct nir_probe *probe = &site->probe;

   if (probe->kind == NIR_PROBE_SHARED)
      program->shared_grain =
         MIN2(program->shared_grain, probe->scalar_bytes / 2);
   else if (site->can_race && probe->bytes && !probe->is_texel)
      program->buffer_grain =
         MIN2(program->buffer_grain, probe->scalar_bytes / 2);
}

static void
add_sites(struct tvk_check_program *program, struct check_shader *shader,
          bool finds_races)
{
   vec_foreach(&shader->kernel.probes->list, probe) {
      struct check_site *site = &program->sites[program->num_sites++];

      site->probe = *probe;
      site->shader = shader;
      site->opcode = spirv_opcode_at(shader->module, probe->place.word);
      site->is_atomic =
         spirv_op_info(site->opcode)->op_class == SPIRV_CLASS_ATOMIC;
      site->can_race = finds_races && shader->stage == TVK_COMPUTE &&
                       (probe->kind == NIR_PROBE_DESCRIPTOR ||
                        probe->kind == NIR_PROBE_ADDRESS);
      site->synchronizes =
         site->is_atomic && (site->can_race || probe->kind == NIR_PROBE_SHARED);
      describe_resources(site, shader, &program->layout);
      note_grain(program, site);
   }
}

static void
fill_program(struct tvk_check_program *program, const struct tvk_job *job)
{
   const struct gen_pipeline_layout *layout = job->request.layout;
   uint32_t count = job->request.num_stages;
   const struct nir_probes *last = job->kernels[count - 1].probes;
   arena *a = &program->memory;

   program->layout.num_bindings = layout->num_bindings;
   program->layout.bindings = arena_copy(
      a, layout->bindings, layout->num_bindings * sizeof(*layout->bindings));
   program->sites =
      arena_zalloc(a, struct check_site, last->first + last->list.count);
   program->shared_grain = program->buffer_grain = WORD_GRAIN;
   for (uint32_t i = 0; i < count; i++) {
      program->shaders[i].kernel = job->kernels[i];
      keep_module(&program->shaders[i], job, i, a);
      add_sites(program, &program->shaders[i], job->request.check_races);
   }
}

static bool
try_to_fill(struct tvk_check_program *program, const struct tvk_job *job)
{
   struct error error;
   struct error_exit exit = {.error = &error};

   program->memory.exit = &exit;
   if (setjmp(exit.jump))
      return false;
   fill_program(program, job);
   program->memory.exit = NULL;
   return true;
}

VkResult
tvk_check_compile(struct tvk_job *job)
{
   const struct tvk_checker *checker = job->device->checker;
   struct gen_compile_request *request = &job->request;

   if (!checker || !request->num_stages ||
       tvk_shader_module(job->stages[0]->module)->is_internal)
      return VK_SUCCESS;

   job->check = calloc(1, sizeof(*job->check));
   if (!job->check)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   arena_init(&job->check->memory, NULL);

   request->check = request->source_map = true;
   request->check_bounds = checker->finds_overruns;
   request->check_races = checker->finds_races;
   for (uint32_t i = 0; i < request->num_stages; i++) {
      request->stages[i].simd = job->kernels[i].simd;
      request->stages[i].simd_is_wish = true;
   }

   VkResult result = tvk_job_compile(job, &job->check->memory);
   if (result == VK_SUCCESS && !try_to_fill(job->check, job))
      result = VK_ERROR_OUT_OF_HOST_MEMORY;
   return result;
}

void
tvk_check_program_destroy(struct tvk_check_program *program)
{
   if (program)
      arena_finish(&program->memory);
   free(program);
}
