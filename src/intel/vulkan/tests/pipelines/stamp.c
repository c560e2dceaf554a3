#include "intel/vulkan/tests/pipelines/stamp.h"

#include "stamp_comp.h"

#define PRIME_INDEX 10
#define PRIME 31

const VkShaderModuleCreateInfo stamp_module = {
   TYPE(SHADER_MODULE_CREATE_INFO),
   .codeSize = sizeof(stamp_comp),
   .pCode = stamp_comp,
};

VkResult
stamp_create(const struct rig *rig, struct stamp stamp, VkPipeline *pipeline)
{
   static const VkSpecializationMapEntry entries[] = {{0, 0, 4}, {1, 4, 4}};
   uint32_t values[] = {stamp.value,
                        stamp.workgroup_size ? stamp.workgroup_size : 8};
   VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required = {
      .sType =
         VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = stamp.required_subgroup_size,
   };
   VkPipelineCreationFeedbackCreateInfo feedback = {
      TYPE(PIPELINE_CREATION_FEEDBACK_CREATE_INFO),
      .pPipelineCreationFeedback = stamp.feedback,
   };
   VkComputePipelineCreateInfo info = {
      TYPE(COMPUTE_PIPELINE_CREATE_INFO),
      .pNext = stamp.feedback ? &feedback : NULL,
      .flags = stamp.flags,
      .stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .stage.pNext = stamp.required_subgroup_size ? &required : NULL,
      .stage.flags = stamp.stage_flags,
      .stage.stage = VK_SHADER_STAGE_COMPUTE_BIT,
      .stage.pName = stamp.entry ? stamp.entry : "main",
      .stage.pSpecializationInfo =
         &(VkSpecializationInfo){2, entries, sizeof(values), values},
      .layout = stamp.layout ? stamp.layout : rig->layout,
   };

   VkResult result = vkCreateShaderModule(rig->f.device, &stamp_module, NULL,
                                          &info.stage.module);
   if (result == VK_SUCCESS) {
      result = vkCreateComputePipelines(rig->f.device, stamp.cache, 1, &info,
                                        NULL, pipeline);
   }
   vkDestroyShaderModule(rig->f.device, info.stage.module, NULL);
   return result;
}

void
stamp_compile(const struct rig *rig, struct stamp stamp)
{
   VkPipeline pipeline = VK_NULL_HANDLE;

   assert_vk(stamp_create(rig, stamp, &pipeline));
   vkDestroyPipeline(rig->f.device, pipeline, NULL);
}

void
stamp_check(const struct rig *rig, VkPipeline pipeline, uint32_t value)
{
   VkCommandBuffer commands = rig->commands;

   rig->buffer.words[0] = 0;
   vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
   vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                           rig->layout, 0, 1, &rig->set, 0, NULL);
   vkCmdPushConstants(commands, rig->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                      sizeof(uint32_t), &(uint32_t){PRIME_INDEX});
   vkCmdDispatch(commands, 1, 1, 1);
   rig_run(rig);
   assert_int_equal(rig->buffer.words[0], value + PRIME);
   vkDestroyPipeline(rig->f.device, pipeline, NULL);
}

bool
stamp_is_cached(const struct rig *rig, struct stamp stamp)
{
   VkPipeline pipeline = VK_NULL_HANDLE;

   stamp.flags |= VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
   VkResult result = stamp_create(rig, stamp, &pipeline);
   if (result == VK_PIPELINE_COMPILE_REQUIRED) {
      assert_null(pipeline);
      return false;
   }
   assert_vk(result);
   stamp_check(rig, pipeline, stamp.value);
   return true;
}

void
stamp_dispatch(const struct rig *rig, VkPipeline pipeline, VkDescriptorSet set,
               uint32_t index)
{
   vkCmdBindPipeline(rig->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
   if (set) {
      vkCmdBindDescriptorSets(rig->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                              rig->layout, 0, 1, &set, 0, NULL);
   }
   vkCmdPushConstants(rig->commands, rig->layout, VK_SHADER_STAGE_COMPUTE_BIT,
                      0, sizeof(index), &index);
   vkCmdDispatch(rig->commands, 2, 1, 1);
}
