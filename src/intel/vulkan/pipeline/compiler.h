/* The way from shader modules to a pipeline's kernels. */
#pragma once

#include "intel/vulkan/pipeline/cache.h"
#include "intel/vulkan/pipeline/pipeline.h"

TVK_HANDLE(shader_module, VkShaderModule)

struct tvk_shader_module {
   struct tvk_object object;
   const struct spirv_module *spirv;
   arena memory;
   bool is_internal; /* The driver's own shaders are never checked. */
   size_t size;
   uint32_t code[];
};

struct tvk_compiler {
   uint32_t debug; /* enum gen_debug_flags */
   /* Names the build and the GPU. */
   VkPipelineCacheHeaderVersionOne identity;
   struct tvk_disk_cache *disk; /* NULL if it is off. */

   pthread_mutex_t lock;
   struct tvk_workspace *idle;
};

/* One pipeline in the making. It starts zeroed, padding included, because the
 * caches' key is a hash of the request's bytes.
 */
struct tvk_job {
   struct tvk_device *device;
   struct tvk_pipeline_cache *cache; /* Or NULL. */
   VkPipelineCreateFlags flags;
   struct gen_compile_request request;
   const VkPipelineShaderStageCreateInfo *stages[GEN_MAX_STAGES];

   /* The results, which last until tvk_job_finish(). */
   struct tvk_workspace *workspace;
   struct gen_kernel kernels[GEN_MAX_STAGES];
   char *nir[GEN_MAX_STAGES];
   struct tvk_check_program *check; /* Or NULL. */
   bool found_in_cache;             /* The application's. */
};

static inline enum tvk_stage
tvk_stage(VkShaderStageFlagBits stage)
{
   static_assert(VK_SHADER_STAGE_COMPUTE_BIT == 1 << TVK_COMPUTE, "in order");
   return __builtin_ctz(stage);
}

const char *tvk_stage_name(enum tvk_stage stage);

/* Gives the job its kernels, from a cache or from the compiler. The caller has
 * set `stages`, and the request's count of them, layout and pipeline state.
 */
VkResult tvk_job_run(struct tvk_job *job);
void tvk_job_finish(struct tvk_job *job);

/* Runs the compiler on the request as it stands. */
VkResult tvk_job_compile(struct tvk_job *job, arena *results);

/* Reports what the compiler said about `subject`. */
VkResult tvk_compiler_error(struct tvk_device *device, const char *subject,
                            const struct error *error);
