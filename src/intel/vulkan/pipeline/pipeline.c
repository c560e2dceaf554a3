/* Pipelines. Each is one block of host memory, with its shaders and its state,
 * and one of GPU memory.
 */
#include <stdlib.h>

#include "intel/vulkan/check/check.h"
#include "intel/vulkan/core/clock.h"
#include "intel/vulkan/pipeline/compiler.h"
#include "intel/vulkan/resources/descriptor.h"
#include "intel/vulkan/sweep/sweep.h"

#define KERNEL_ALIGNMENT 64

static void
begin_job(struct tvk_job *job, VkDevice device, VkPipelineCache cache,
          VkPipelineCreateFlags flags, VkPipelineLayout layout)
{
   memset(job, 0, sizeof(*job));
   job->device = tvk_device(device);
   job->cache = tvk_pipeline_cache(cache);
   job->flags = flags;
   job->request.layout = &tvk_pipeline_layout(layout)->compiler;
}

static uint32_t
gpu_bytes(const struct gen_kernel *kernel)
{
   return ALIGN_UP(kernel->code_size, KERNEL_ALIGNMENT) +
          ALIGN_UP(kernel->constant_data_size, KERNEL_ALIGNMENT);
}

static void
upload(struct tvk_shader *shader, const struct tvk_state *memory,
       uint32_t offset)
{
   const struct gen_kernel *kernel = &shader->kernel;
   uint32_t constants = offset + ALIGN_UP(kernel->code_size, KERNEL_ALIGNMENT);
   char *map = memory->map;

   memcpy(map + offset, kernel->code, kernel->code_size);
   if (kernel->constant_data_size)
      memcpy(map + constants, kernel->constant_data,
             kernel->constant_data_size);
   shader->code = memory->address + offset - TVK_INSTRUCTION_BASE;
   shader->constant_data = memory->address + constants;
}

/* `space` has room for each shader and its arrays. */
static void
take_shaders(struct tvk_pipeline *pipeline, struct tvk_job *job, char *space)
{
   uint32_t offset = 0;

   for (uint32_t i = 0; i < job->request.num_stages; i++) {
      struct tvk_shader *shader = (struct tvk_shader *)space;
      shader->kernel = job->kernels[i];
      shader->nir = job->nir[i];
      job->nir[i] = NULL;
      space = tvk_kernel_move_arrays(&shader->kernel, (char *)(shader + 1));

      upload(shader, &pipeline->memory, offset);
      offset += gpu_bytes(&shader->kernel);
      pipeline->shaders[tvk_stage(job->stages[i]->stage)] = shader;
   }
}

static VkResult
assemble(struct tvk_job *job, const struct tvk_pipeline_state *state,
         const VkAllocationCallbacks *callbacks, VkPipeline *handle)
{
   size_t fixed = sizeof(struct tvk_pipeline) + (state ? sizeof(*state) : 0);
   size_t host_size = fixed, gpu_size = 0;
   for (uint32_t i = 0; i < job->request.num_stages; i++) {
      host_size +=
         sizeof(struct tvk_shader) + tvk_kernel_array_bytes(&job->kernels[i]);
      gpu_size += gpu_bytes(&job->kernels[i]);
   }

   struct tvk_pipeline *pipeline =
      tvk_object_create(job->device, callbacks, host_size);
   if (!pipeline)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   VkResult result = tvk_state_alloc(job->device, TVK_ZONE_SHADERS, gpu_size,
                                     &pipeline->memory);
   if (result != VK_SUCCESS) {
      tvk_object_destroy(job->device, callbacks, pipeline);
      return result;
   }

   pipeline->bind_point =
      state ? VK_PIPELINE_BIND_POINT_GRAPHICS : VK_PIPELINE_BIND_POINT_COMPUTE;
   if (state)
      pipeline->graphics = memcpy(pipeline + 1, state, sizeof(*state));
   take_shaders(pipeline, job, (char *)pipeline + fixed);
   pipeline->check = job->check;
   job->check = NULL;

   result = tvk_sweep_add_pipeline(pipeline, job);
   if (result == VK_SUCCESS)
      *handle = tvk_pipeline_handle(pipeline);
   else
      tvk_DestroyPipeline(tvk_device_handle(job->device),
                          tvk_pipeline_handle(pipeline), callbacks);
   return result;
}

/* Stages are linked and compiled together, so they have no feedback each. */
static void
give_feedback(const VkPipelineCreationFeedbackCreateInfo *info,
              const struct tvk_job *job, uint64_t duration)
{
   VkPipelineCreationFeedback *whole = info->pPipelineCreationFeedback;

   whole->duration = duration;
   whole->flags = VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT;
   if (job->found_in_cache) {
      whole->flags |=
         VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT;
   }
   for (uint32_t i = 0; i < info->pipelineStageCreationFeedbackCount; i++)
      info->pPipelineStageCreationFeedbacks[i] =
         (VkPipelineCreationFeedback){0};
}

static VkResult
create(struct tvk_job *job, const struct tvk_pipeline_state *state,
       const void *chain, const VkAllocationCallbacks *callbacks,
       VkPipeline *handle)
{
   const VkPipelineCreationFeedbackCreateInfo *feedback =
      tvk_find(chain, PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
   uint64_t start = feedback ? tvk_host_time(CLOCK_MONOTONIC) : 0;

   VkResult result = tvk_job_run(job);
   if (result == VK_SUCCESS)
      result = assemble(job, state, callbacks, handle);
   tvk_job_finish(job);
   if (feedback)
      give_feedback(feedback, job, tvk_host_time(CLOCK_MONOTONIC) - start);
   return result;
}

static VkResult
create_compute(VkDevice device, VkPipelineCache cache,
               const VkComputePipelineCreateInfo *info,
               const VkAllocationCallbacks *callbacks, VkPipeline *handle)
{
   struct tvk_job job;

   begin_job(&job, device, cache, info->flags, info->layout);
   job.stages[job.request.num_stages++] = &info->stage;
   job.request.dispatch_base =
      info->flags & VK_PIPELINE_CREATE_DISPATCH_BASE_BIT;
   return create(&job, NULL, info->pNext, callbacks, handle);
}

/* Only the state that a stage's code depends on goes into the request, so that
 * pipelines which differ in the rest share an entry of the cache.
 */
static void
add_graphics_stage(struct tvk_job *job,
                   const VkPipelineShaderStageCreateInfo *stage,
                   const struct tvk_pipeline_state *state)
{
   struct gen_compile_request *request = &job->request;

   if (stage->stage == VK_SHADER_STAGE_FRAGMENT_BIT) {
      if (state->always_discards)
         return;
      request->samples = state->values.samples;
      request->alpha_to_coverage = state->values.alpha_to_coverage;
      request->sample_shading = state->sample_shading;
   } else if (stage->stage == VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT) {
      request->patch_control_points = state->values.patch_control_points;
   }
   job->stages[request->num_stages++] = stage;
}

static VkResult
create_graphics(VkDevice device, VkPipelineCache cache,
                const VkGraphicsPipelineCreateInfo *info,
                const VkAllocationCallbacks *callbacks, VkPipeline *handle)
{
   struct tvk_pipeline_state state;
   struct tvk_job job;

   if (info->stageCount < 1 || info->stageCount > TVK_GRAPHICS_STAGES) {
      return tvk_error(tvk_device(device), VK_ERROR_UNKNOWN,
                       "a graphics pipeline has 1 to %u stages, not %u",
                       TVK_GRAPHICS_STAGES, info->stageCount);
   }

   tvk_pipeline_state_init(&state, info);
   begin_job(&job, device, cache, info->flags, info->layout);
   job.request.multiview = state.multiview;
   for (uint32_t i = 0; i < info->stageCount; i++)
      add_graphics_stage(&job, &info->pStages[i], &state);
   return create(&job, &state, info->pNext, callbacks, handle);
}

/* Adds one pipeline's result to the call's, in which an error outranks the
 * need for a compile. Returns whether to go on to the next.
 */
static bool
note_result(VkResult *overall, VkResult result, VkPipelineCreateFlags flags)
{
   if (result == VK_SUCCESS)
      return true;
   if (*overall >= VK_SUCCESS)
      *overall = result;
   return !(flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT);
}

VkResult
tvk_CreateComputePipelines(VkDevice device, VkPipelineCache cache,
                           uint32_t count,
                           const VkComputePipelineCreateInfo *infos,
                           const VkAllocationCallbacks *callbacks,
                           VkPipeline *handles)
{
   VkResult overall = VK_SUCCESS;

   memset(handles, 0, count * sizeof(VkPipeline));
   for (uint32_t i = 0; i < count; i++) {
      VkResult result =
         create_compute(device, cache, &infos[i], callbacks, &handles[i]);
      if (!note_result(&overall, result, infos[i].flags))
         break;
   }
   return overall;
}

VkResult
tvk_CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache,
                            uint32_t count,
                            const VkGraphicsPipelineCreateInfo *infos,
                            const VkAllocationCallbacks *callbacks,
                            VkPipeline *handles)
{
   VkResult overall = VK_SUCCESS;

   memset(handles, 0, count * sizeof(VkPipeline));
   for (uint32_t i = 0; i < count; i++) {
      VkResult result =
         create_graphics(device, cache, &infos[i], callbacks, &handles[i]);
      if (!note_result(&overall, result, infos[i].flags))
         break;
   }
   return overall;
}

void
tvk_DestroyPipeline(VkDevice _device, VkPipeline handle,
                    const VkAllocationCallbacks *callbacks)
{
   struct tvk_device *device = tvk_device(_device);
   struct tvk_pipeline *pipeline = tvk_pipeline(handle);
   if (!pipeline)
      return;

   for (unsigned stage = 0; stage < TVK_STAGE_COUNT; stage++) {
      if (pipeline->shaders[stage])
         free(pipeline->shaders[stage]->nir);
   }
   tvk_check_program_destroy(pipeline->check);
   tvk_sweep_free_pipeline(pipeline);
   tvk_state_free(device, TVK_ZONE_SHADERS, &pipeline->memory);
   tvk_object_destroy(device, callbacks, pipeline);
}
