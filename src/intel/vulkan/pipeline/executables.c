/* VK_KHR_pipeline_executable_properties: one executable for each stage. */
#include <stdio.h>
#include <stdlib.h>

#include "intel/isa/gen_isa.h"
#include "intel/vulkan/pipeline/compiler.h"
#include "util/text_stream.h"

#define SET_TEXT(array, ...) snprintf(array, sizeof(array), __VA_ARGS__)
#define MEMBER(name) offsetof(struct gen_kernel, name)

static const struct statistic {
   const char *name, *description;
   size_t offset; /* Of a uint32_t. */
} statistics[] = {
   {"Instruction count", "Instructions in the listing, without no-ops",
    MEMBER(stats.instructions)},
   {"Send count", "Messages to shared functions, without spills and fills",
    MEMBER(stats.sends)},
   {"Loop count", "Loops that were not unrolled", MEMBER(stats.loops)},
   {"Cycle count", "A static model's estimate of the cycles of one thread",
    MEMBER(stats.cycles)},
   {"Spill count", "Writes of registers to scratch memory",
    MEMBER(stats.spills)},
   {"Fill count", "Reads of registers from scratch memory",
    MEMBER(stats.fills)},
   {"Code size", "Bytes of machine code", MEMBER(code_size)},
   {"Scratch size", "Bytes of scratch memory for each thread",
    MEMBER(scratch_bytes)},
   {"Workgroup memory size", "Bytes of memory that a workgroup shares",
    MEMBER(info.shared_bytes)},
};

/* TVK_STAGE_COUNT past the last. */
static enum tvk_stage
stage_of(const struct tvk_pipeline *pipeline, uint32_t executable)
{
   unsigned stage = 0;
   while (stage < TVK_STAGE_COUNT &&
          (!pipeline->shaders[stage] || executable--))
      stage++;
   return stage;
}

static const struct tvk_shader *
find_shader(const VkPipelineExecutableInfoKHR *info)
{
   const struct tvk_pipeline *pipeline = tvk_pipeline(info->pipeline);
   return pipeline->shaders[stage_of(pipeline, info->executableIndex)];
}

VkResult
tvk_GetPipelineExecutablePropertiesKHR(
   UNUSED VkDevice device, const VkPipelineInfoKHR *info, uint32_t *count,
   VkPipelineExecutablePropertiesKHR *properties)
{
   const struct tvk_pipeline *pipeline = tvk_pipeline(info->pipeline);
   uint32_t total = 0;
   while (stage_of(pipeline, total) < TVK_STAGE_COUNT)
      total++;

   VkResult result = tvk_enumerate(count, properties, total);
   for (uint32_t i = 0; properties && i < *count; i++) {
      enum tvk_stage stage = stage_of(pipeline, i);
      uint32_t simd = pipeline->shaders[stage]->kernel.simd;

      properties[i].stages = 1u << stage;
      properties[i].subgroupSize = simd;
      SET_TEXT(properties[i].name, "%s", tvk_stage_name(stage));
      SET_TEXT(properties[i].description, "SIMD%u %s", simd,
               tvk_stage_name(stage));
   }
   return result;
}

VkResult
tvk_GetPipelineExecutableStatisticsKHR(UNUSED VkDevice device,
                                       const VkPipelineExecutableInfoKHR *info,
                                       uint32_t *count,
                                       VkPipelineExecutableStatisticKHR *values)
{
   const char *kernel = (const char *)&find_shader(info)->kernel;

   VkResult result = tvk_enumerate(count, values, ARRAY_SIZE(statistics));
   for (uint32_t i = 0; values && i < *count; i++) {
      SET_TEXT(values[i].name, "%s", statistics[i].name);
      SET_TEXT(values[i].description, "%s", statistics[i].description);
      values[i].format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR;
      values[i].value.u64 = *(const uint32_t *)(kernel + statistics[i].offset);
   }
   return result;
}

/* The caller frees it. NULL if memory runs out. */
static char *
disassemble(const struct gen_device *gpu, const struct gen_kernel *kernel)
{
   struct text_stream stream;
   struct error error = {0};
   FILE *out = text_stream_open(&stream);

   if (out &&
       !gen_disassemble(gpu, kernel->code, kernel->code_size, out, &error))
      fprintf(out, "// At byte %u: %s\n", error.place, error.message);

   char *text = text_stream_close(&stream);
   if (error.kind != ERROR_MEMORY)
      return text;
   free(text);
   return NULL;
}

/* Returns whether the whole text fits. */
static bool
give_text(VkPipelineExecutableInternalRepresentationKHR *to, const char *text)
{
   size_t size = strlen(text) + 1;

   to->isText = VK_TRUE;
   to->dataSize = to->pData ? MIN2(to->dataSize, size) : size;
   if (to->pData)
      snprintf(to->pData, to->dataSize, "%s", text);
   return to->dataSize == size;
}

VkResult
tvk_GetPipelineExecutableInternalRepresentationsKHR(
   VkDevice device, const VkPipelineExecutableInfoKHR *info, uint32_t *count,
   VkPipelineExecutableInternalRepresentationKHR *representations)
{
   const struct tvk_shader *shader = find_shader(info);
   VkResult result = tvk_enumerate(count, representations, shader->nir ? 2 : 1);
   if (!representations)
      return result;

   char *assembly = disassemble(tvk_device(device)->gpu, &shader->kernel);
   if (!assembly)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   const struct {
      const char *name, *description, *text;
   } texts[] =
      {
         {"NIR", "The IR from which instructions were selected", shader->nir},
         {"Assembly", "The machine code, in iga64's syntax", assembly},
      },
     *first = &texts[!shader->nir];

   for (uint32_t i = 0; i < *count; i++) {
      SET_TEXT(representations[i].name, "%s", first[i].name);
      SET_TEXT(representations[i].description, "%s", first[i].description);
      if (!give_text(&representations[i], first[i].text))
         result = VK_INCOMPLETE;
   }
   free(assembly);
   return result;
}
