/* A program for the tests of `tarn sweep`, with names on everything. Its second
 * dispatch gets another constant on Skylake. With an argument, that dispatch is
 * in a secondary command buffer.
 */
#include "intel/vulkan/tests/pipelines/stamp.h"

#define SKYLAKE_ID 0x1912

static bool is_secondary;

/* The rig's buffer outlives its memory, and another gets its address. */
static VkBuffer
replace_buffer(struct rig *rig)
{
   VkBuffer stale = rig->buffer.buffer;

   vkFreeMemory(rig->f.device, rig->buffer.memory, NULL);
   rig->buffer = fixture_create_buffer(&rig->f, RIG_BUFFER_BYTES);
   rig_name(rig, VK_OBJECT_TYPE_BUFFER, stale, "stale");
   rig_name(rig, VK_OBJECT_TYPE_BUFFER, rig->buffer.buffer, "stamps");
   return stale;
}

static void
stamps_depend_on_the_generation(void **state)
{
   struct rig *rig = *state;
   VkBuffer stale = replace_buffer(rig);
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

   stamp_dispatch(rig, pipeline, rig->set, 0);
   rig_begin_label(rig, "lighting");
   if (is_secondary)
      rig_begin_secondary(rig);
   stamp_dispatch(rig, pipeline, rig->set, gpu.deviceID == SKYLAKE_ID);
   if (is_secondary)
      rig_end_secondary(rig);
   rig_run(rig);
   vkDestroyPipeline(rig->f.device, pipeline, NULL);
   vkDestroyBuffer(rig->f.device, stale, NULL);
}

int
main(int argc, UNUSED char **argv)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(stamps_depend_on_the_generation,
                                      rig_setup, rig_teardown),
   };

   is_secondary = argc > 1;
   return cmocka_run_group_tests(tests, NULL, NULL);
}
