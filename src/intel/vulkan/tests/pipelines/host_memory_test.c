/* Recording, and making pipelines, when the application's allocator fails. */
#include <limits.h>

#include "intel/vulkan/tests/pipelines/stamp.h"

#define SIDE 8
#define FILLED 0x01020304u

struct image {
   VkImage image;
   VkDeviceMemory memory;
};

static struct image
create_image(const struct rig *rig)
{
   const VkImageCreateInfo info = {
      TYPE(IMAGE_CREATE_INFO),
      .imageType = VK_IMAGE_TYPE_2D,
      .format = VK_FORMAT_R8G8B8A8_UINT,
      .extent = {SIDE, SIDE, 1},
      .mipLevels = 2,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage =
         VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
   };
   VkMemoryAllocateInfo memory = {TYPE(MEMORY_ALLOCATE_INFO)};
   VkMemoryRequirements needs;
   struct image made;

   assert_vk(vkCreateImage(rig->f.device, &info, NULL, &made.image));
   vkGetImageMemoryRequirements(rig->f.device, made.image, &needs);
   memory.allocationSize = needs.size;
   assert_vk(vkAllocateMemory(rig->f.device, &memory, NULL, &made.memory));
   assert_vk(vkBindImageMemory(rig->f.device, made.image, made.memory, 0));
   return made;
}

static void
barrier(const struct rig *rig)
{
   const VkMemoryBarrier memory = {TYPE(MEMORY_BARRIER),
                                   .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                   .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT};

   vkCmdPipelineBarrier(rig->commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                        VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 1, &memory, 0, NULL,
                        0, NULL);
}

/* The clear and the copy are dispatches, and the blit is a draw. */
static void
record(const struct rig *rig, VkImage image)
{
   const VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL;
   const VkImageSubresourceRange range = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0,
                                          1};
   const VkImageBlit blit = {
      {range.aspectMask, 0, 0, 1},
      {{0, 0, 0}, {SIDE, SIDE, 1}},
      {range.aspectMask, 1, 0, 1},
      {{0, 0, 0}, {SIDE / 2, SIDE / 2, 1}},
   };
   const VkBufferImageCopy copy = {.imageSubresource = blit.dstSubresource,
                                   .imageExtent = {SIDE / 2, SIDE / 2, 1}};

   vkCmdClearColorImage(rig->commands, image, layout,
                        &(VkClearColorValue){.uint32 = {4, 3, 2, 1}}, 1,
                        &range);
   barrier(rig);
   vkCmdBlitImage(rig->commands, image, layout, image, layout, 1, &blit,
                  VK_FILTER_NEAREST);
   barrier(rig);
   vkCmdCopyImageToBuffer(rig->commands, image, layout, rig->buffer.buffer, 1,
                          &copy);
}

/* Returns how many blocks were enough. */
static long
record_with_ever_more_memory(struct rig *rig, VkImage image)
{
   const VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO)};
   VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
   long allowed = 0;

   for (; result == VK_ERROR_OUT_OF_HOST_MEMORY; allowed++) {
      rig->f.blocks_allowed = allowed;
      record(rig, image);
      result = vkEndCommandBuffer(rig->commands);
      rig->f.blocks_allowed = LONG_MAX;
      assert_vk(vkResetCommandPool(rig->f.device, rig->command_pool, 0));
      assert_vk(vkBeginCommandBuffer(rig->commands, &begin));
   }
   assert_vk(result);
   return allowed - 1;
}

static void
a_recording_fails_cleanly_at_any_allocation(void **state)
{
   struct rig *rig = *state;
   struct image made = create_image(rig);

   /* The first round also makes the driver's own pipelines. */
   for (unsigned round = 0; round < 2; round++)
      assert_true(record_with_ever_more_memory(rig, made.image) > 3);

   record(rig, made.image);
   rig_run(rig);
   for (unsigned i = 0; i < SIDE / 2 * SIDE / 2; i++)
      assert_int_equal(rig->buffer.words[i], FILLED);
   vkDestroyImage(rig->f.device, made.image, NULL);
   vkFreeMemory(rig->f.device, made.memory, NULL);
}

static void
a_pipeline_fails_cleanly_at_any_allocation(void **state)
{
   struct rig *rig = *state;
   VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
   VkPipeline pipeline = VK_NULL_HANDLE;
   long allowed = 0;

   while (result == VK_ERROR_OUT_OF_HOST_MEMORY) {
      assert_null(pipeline);
      rig->f.blocks_allowed = allowed++;
      result = stamp_create(rig, (struct stamp){.value = 5}, &pipeline);
   }
   rig->f.blocks_allowed = LONG_MAX;
   assert_vk(result);
   assert_true(allowed > 2);
   stamp_check(rig, pipeline, 5);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(
         a_recording_fails_cleanly_at_any_allocation, rig_setup, rig_teardown),
      cmocka_unit_test_setup_teardown(
         a_pipeline_fails_cleanly_at_any_allocation, rig_setup, rig_teardown),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
