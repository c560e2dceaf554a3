/* A program for the tests of `tarn sweep`, with names on everything. Its second
 * dispatch gets another constant on Skylake.
 */
#include "intel/vulkan/tests/pipelines/stamp.h"

#define SKYLAKE_ID 0x1912

static void
stamps_depend_on_the_generation(void **state)
{
   const struct rig *rig = *state;
   PFN_vkCmdBeginDebugUtilsLabelEXT begin_label =
      FUNCTION(&rig->f, vkCmdBeginDebugUtilsLabelEXT);
   VkWriteDescriptorSet write = {
      TYPE(WRITE_DESCRIPTOR_SET), .dstSet = rig->set, .descriptorCount = 1,
      .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
      .pBufferInfo = &(VkDescriptorBufferInfo){rig->buffer.buffer, 128, 64}};
   VkPhysicalDeviceProperties gpu;
   VkPipeline pipeline;

   vkGetPhysicalDeviceProperties(rig->f.gpu, &gpu);
   vkUpdateDescriptorSets(rig->f.device, 1, &write, 0, NULL);
   assert_vk(stamp_create(rig, (struct stamp){0}, &pipeline));
   rig_name(rig, VK_OBJECT_TYPE_PIPELINE, pipeline, "two\nlines");
   rig_name(rig, VK_OBJECT_TYPE_BUFFER, rig->buffer.buffer, "stamps");

   stamp_dispatch(rig, pipeline, rig->set, 0);
   begin_label(rig->commands,
               &(VkDebugUtilsLabelEXT){TYPE(DEBUG_UTILS_LABEL_EXT),
                                       .pLabelName = "lighting"});
   stamp_dispatch(rig, pipeline, rig->set, gpu.deviceID == SKYLAKE_ID);
   rig_run(rig);
   vkDestroyPipeline(rig->f.device, pipeline, NULL);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(stamps_depend_on_the_generation,
                                      rig_setup, rig_teardown),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
