/* Gets a pipeline's kernels: from the application's cache, else from the disk,
 * else from the compiler. With no cache, nothing is hashed or packed.
 */
#include "intel/vulkan/pipeline/compiler.h"
#include "intel/vulkan/sweep/sweep.h"

#include <stdio.h>
#include <stdlib.h>

#include "intel/vulkan/check/check.h"
#include "util/text_stream.h"

#define KEPT_RESULT_BYTES ((size_t)1 << 20)

/* The memory of one job. There are as many as have ever run at once. */
struct tvk_workspace {
   struct tvk_workspace *next;
   struct gen_workspace compiler;
   arena results;
};

VkResult
tvk_compiler_init(struct tvk_device *device)
{
   struct tvk_compiler *compiler = tvk_alloc(device, NULL, sizeof(*compiler),
                                             VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
   if (!compiler)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   VkPhysicalDeviceProperties properties;
   tvk_GetPhysicalDeviceProperties(tvk_physical_device_handle(device->physical),
                                   &properties);
   compiler->identity = (VkPipelineCacheHeaderVersionOne){
      .headerSize = sizeof(compiler->identity),
      .headerVersion = VK_PIPELINE_CACHE_HEADER_VERSION_ONE,
      .vendorID = properties.vendorID,
      .deviceID = properties.deviceID,
   };
   memcpy(compiler->identity.pipelineCacheUUID, properties.pipelineCacheUUID,
          VK_UUID_SIZE);

   compiler->debug = device->debug & ~GEN_DEBUG_PRINT_ERRORS;
   pthread_mutex_init(&compiler->lock, NULL);
   device->compiler = compiler;

   VkResult result = tvk_disk_cache_open(device, &compiler->disk);
   if (result != VK_SUCCESS)
      tvk_compiler_finish(device);
   return result;
}

void
tvk_compiler_finish(struct tvk_device *device)
{
   struct tvk_compiler *compiler = device->compiler;

   while (compiler->idle) {
      struct tvk_workspace *workspace = compiler->idle;
      compiler->idle = workspace->next;
      arena_finish(&workspace->compiler.work);
      arena_finish(&workspace->compiler.scratch);
      arena_finish(&workspace->results);
      free(workspace);
   }
   tvk_disk_cache_close(device, compiler->disk);
   pthread_mutex_destroy(&compiler->lock);
   tvk_free(device, NULL, compiler);
   device->compiler = NULL;
}

static struct tvk_workspace *
take_workspace(struct tvk_compiler *compiler)
{
   pthread_mutex_lock(&compiler->lock);
   struct tvk_workspace *workspace = compiler->idle;
   if (workspace)
      compiler->idle = workspace->next;
   pthread_mutex_unlock(&compiler->lock);
   if (workspace)
      return workspace;

   workspace = malloc(sizeof(*workspace));
   if (workspace) {
      arena_init(&workspace->compiler.work, NULL);
      arena_init(&workspace->compiler.scratch, NULL);
      arena_init(&workspace->results, NULL);
   }
   return workspace;
}

void
tvk_job_finish(struct tvk_job *job)
{
   struct tvk_compiler *compiler = job->device->compiler;

   for (uint32_t i = 0; i < job->request.num_stages; i++)
      free(job->nir[i]);
   tvk_check_program_destroy(job->check);
   if (!job->workspace)
      return;

   arena_trim(&job->workspace->results, KEPT_RESULT_BYTES);
   pthread_mutex_lock(&compiler->lock);
   job->workspace->next = compiler->idle;
   compiler->idle = job->workspace;
   pthread_mutex_unlock(&compiler->lock);
}

const char *
tvk_stage_name(enum tvk_stage stage)
{
   static const char *const names[TVK_STAGE_COUNT] = {
      [TVK_VERTEX] = "vertex shader",
      [TVK_TESS_CONTROL] = "tessellation control shader",
      [TVK_TESS_EVALUATION] = "tessellation evaluation shader",
      [TVK_GEOMETRY] = "geometry shader",
      [TVK_FRAGMENT] = "fragment shader",
      [TVK_COMPUTE] = "compute shader",
   };
   return names[stage];
}

VkResult
tvk_compiler_error(struct tvk_device *device, const char *subject,
                   const struct error *error)
{
   VkResult result = error->kind == ERROR_MEMORY ? VK_ERROR_OUT_OF_HOST_MEMORY
                     : error->kind == ERROR_INTERNAL
                        ? VK_ERROR_UNKNOWN
                        : VK_ERROR_INVALID_SHADER_NV;

   if (error->place == ERROR_NO_PLACE)
      return tvk_error(device, result, "%s: %s", subject, error->message);
   return tvk_error(device, result, "%s: word %u: %s", subject, error->place,
                    error->message);
}

static void
specialize(struct spirv_to_nir_options *options,
           const VkSpecializationInfo *info, arena *a)
{
   struct spirv_specialization *constants =
      arena_zalloc(a, struct spirv_specialization, info->mapEntryCount);

   for (uint32_t i = 0; i < info->mapEntryCount; i++) {
      const VkSpecializationMapEntry *entry = &info->pMapEntries[i];
      constants[i].id = entry->constantID;
      constants[i].kind = SPIRV_SPEC_BITS;
      if (entry->size) {
         memcpy(&constants[i].bits, (const char *)info->pData + entry->offset,
                MIN2(entry->size, sizeof(constants[i].bits)));
      }
   }
   options->specializations = constants;
   options->num_specializations = info->mapEntryCount;
}

static void
choose_subgroups(struct gen_stage_request *stage,
                 const VkPipelineShaderStageCreateInfo *info,
                 uint32_t forced_simd)
{
   const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *required =
      tvk_find(info->pNext,
               PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
   bool full =
      info->flags & VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;

   stage->varying_subgroup_size |=
      info->flags &
      VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT;
   if (required) {
      stage->required_subgroup_size = required->requiredSubgroupSize;
   } else if (full && !stage->varying_subgroup_size) {
      /* A narrower kernel would be a subgroup with its upper lanes off. */
      stage->required_subgroup_size = GEN_DEFAULT_SUBGROUP_SIZE;
   } else {
      stage->simd = forced_simd;
      stage->simd_is_wish = true;
   }
}

static VkResult
add_stage(struct tvk_job *job, uint32_t index)
{
   const VkPipelineShaderStageCreateInfo *info = job->stages[index];
   struct gen_stage_request *stage = &job->request.stages[index];
   /* Stages are numbered as SPIR-V's execution models are. */
   enum tvk_stage model = tvk_stage(info->stage);

   stage->module = tvk_shader_module(info->module)->spirv;
   if (!spirv_find_entry_point(stage->module, info->pName, model,
                               &stage->options.entry_point)) {
      return tvk_error(job->device, VK_ERROR_INVALID_SHADER_NV,
                       "the module has no %s named \"%.100s\"",
                       tvk_stage_name(model), info->pName);
   }
   if (info->pSpecializationInfo) {
      specialize(&stage->options, info->pSpecializationInfo,
                 &job->workspace->results);
   }
   stage->options.view_is_device =
      job->flags & VK_PIPELINE_CREATE_VIEW_INDEX_FROM_DEVICE_INDEX_BIT;
   tvk_sweep_adjust_stage(job->device, stage, model == TVK_COMPUTE);
   choose_subgroups(stage, info, job->device->forced_simd);
   return VK_SUCCESS;
}

static bool
keeps_nir(const struct tvk_job *job)
{
   return job->flags &
          VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
}

/* Returns false if memory ran out. */
static bool
keep_nir(struct tvk_job *job, struct text_stream *logs)
{
   bool is_whole = true;

   for (uint32_t i = 0; i < job->request.num_stages; i++) {
      free(job->nir[i]);
      job->nir[i] = text_stream_close(&logs[i]);
      is_whole &= job->nir[i] != NULL;
   }
   return is_whole;
}

VkResult
tvk_job_compile(struct tvk_job *job, arena *results)
{
   struct gen_compile_request *request = &job->request;
   struct text_stream logs[GEN_MAX_STAGES];
   struct error error;
   uint32_t failed;

   request->device = job->device->gpu;
   request->workspace = &job->workspace->compiler;
   request->log = stderr;
   for (uint32_t i = 0; keeps_nir(job) && i < request->num_stages; i++)
      request->stages[i].nir_log = text_stream_open(&logs[i]);

   bool compiled = gen_compile(request, results, job->kernels, &error, &failed);
   if (keeps_nir(job) && !keep_nir(job, logs))
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   if (compiled)
      return VK_SUCCESS;
   return tvk_compiler_error(
      job->device, tvk_stage_name(tvk_stage(job->stages[failed]->stage)),
      &error);
}

static VkResult
compile(struct tvk_job *job)
{
   if (job->flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT)
      return VK_PIPELINE_COMPILE_REQUIRED;
   return tvk_job_compile(job, &job->workspace->results);
}

static bool
unpack(struct tvk_job *job, const struct tvk_binary *binary)
{
   return binary &&
          tvk_binary_unpack(binary, job->kernels, job->request.num_stages);
}

static VkResult
find_or_compile(struct tvk_job *job)
{
   struct tvk_disk_cache *disk = job->device->compiler->disk;
   arena *a = &job->workspace->results;
   struct tvk_key key = tvk_job_key(job);

   job->found_in_cache =
      job->cache && unpack(job, tvk_pipeline_cache_find(job->cache, key));
   if (job->found_in_cache)
      return VK_SUCCESS;

   const struct tvk_binary *binary =
      disk ? tvk_disk_cache_read(disk, key, a) : NULL;
   if (!unpack(job, binary)) {
      VkResult result = compile(job);
      if (result != VK_SUCCESS)
         return result;

      binary = tvk_binary_pack(key, job->kernels, job->request.num_stages, a);
      if (disk)
         tvk_disk_cache_write(disk, binary, a);
   }
   if (job->cache)
      tvk_pipeline_cache_add(job->cache, binary);
   return VK_SUCCESS;
}

static VkResult
get_kernels(struct tvk_job *job)
{
   const struct tvk_compiler *compiler = job->device->compiler;

   job->request.debug = compiler->debug;
   job->request.robust_buffers = job->device->robust_buffers;
   for (uint32_t i = 0; i < job->request.num_stages; i++) {
      VkResult result = add_stage(job, i);
      if (result != VK_SUCCESS)
         return result;
   }

   /* The caches do not hold what a compile prints. */
   bool prints =
      keeps_nir(job) ||
      compiler->debug & (GEN_DEBUG_PRINT_NIR | GEN_DEBUG_PRINT_MIR |
                         GEN_DEBUG_PRINT_CODE | GEN_DEBUG_PRINT_TIME);
   return (job->cache || compiler->disk) && !prints ? find_or_compile(job)
                                                    : compile(job);
}

VkResult
tvk_job_run(struct tvk_job *job)
{
   struct error error;
   struct error_exit exit = {.error = &error};

   job->workspace = take_workspace(job->device->compiler);
   if (!job->workspace)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   job->workspace->results.exit = &exit;
   if (setjmp(exit.jump))
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   VkResult result = get_kernels(job);
   return result == VK_SUCCESS ? tvk_check_compile(job) : result;
}
