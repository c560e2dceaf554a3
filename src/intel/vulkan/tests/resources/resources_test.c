/* Descriptors and images, as a compute shader sees them. Each goes once through
 * a binding table and once through the set's memory.
 */
#include <limits.h>

#include "intel/vulkan/tests/fixture.h"

#include "buffers_comp.h"
#include "sampler_comp.h"
#include "textures_comp.h"

#define BINDING(number, type, count)                                           \
   {                                                                           \
      number, VK_DESCRIPTOR_TYPE_##type, count, VK_SHADER_STAGE_COMPUTE_BIT,   \
         NULL                                                                  \
   }

/* Puts the later bindings far into the set. */
#define MANY 600000

struct job {
   const struct fixture *f;
   struct mapped_buffer buffer;
   VkDescriptorSetLayout set_layout;
   VkDescriptorPool pool;
   VkDescriptorSet set; /* Or null, to push these. */
   const VkWriteDescriptorSet *pushes;
   uint32_t push_count;
};

static VkResult
allocate_sets(const struct job *job, uint32_t count, VkDescriptorSet *sets)
{
   const VkDescriptorSetLayout layouts[] = {job->set_layout, job->set_layout};
   const VkDescriptorSetAllocateInfo info = {
      TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorPool = job->pool,
      .descriptorSetCount = count, .pSetLayouts = layouts};
   return vkAllocateDescriptorSets(job->f->device, &info, sets);
}

/* The pool has room for one more set. */
static struct job
begin_job(const struct fixture *f, const VkDescriptorSetLayoutBinding *bindings,
          const VkDescriptorBindingFlags *flags, uint32_t count)
{
   struct job job = {.f = f, .buffer = fixture_create_buffer(f, 1024)};
   const VkDescriptorSetLayoutCreateInfo layout = {
      TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
      .pNext =
         &(VkDescriptorSetLayoutBindingFlagsCreateInfo){
            TYPE(DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO),
            .bindingCount = flags ? count : 0, .pBindingFlags = flags},
      .bindingCount = count,
      .pBindings = bindings,
   };
   const VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO),
                                            .maxSets = 2};

   assert_vk(
      vkCreateDescriptorSetLayout(f->device, &layout, NULL, &job.set_layout));
   assert_vk(vkCreateDescriptorPool(f->device, &pool, NULL, &job.pool));
   assert_vk(allocate_sets(&job, 1, &job.set));
   return job;
}

static void
end_job(const struct job *job)
{
   vkDestroyDescriptorSetLayout(job->f->device, job->set_layout, NULL);
   vkDestroyDescriptorPool(job->f->device, job->pool, NULL);
   fixture_destroy_buffer(job->f, job->buffer);
}

static void
write_descriptors(const struct job *job, uint32_t binding,
                  VkWriteDescriptorSet write)
{
   write.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET;
   write.dstSet = job->set;
   write.dstBinding = binding;
   vkUpdateDescriptorSets(job->f->device, 1, &write, 0, NULL);
}

static void
write_results(const struct job *job, VkDescriptorType type)
{
   const VkDescriptorBufferInfo results = {job->buffer.buffer, 0, 64};
   write_descriptors(job, 0,
                     (VkWriteDescriptorSet){.descriptorCount = 1,
                                            .descriptorType = type,
                                            .pBufferInfo = &results});
}

static void
submit(const struct job *job, VkPipeline pipeline, VkPipelineLayout layout,
       const uint32_t *offset)
{
   const struct fixture *f = job->f;
   VkCommandBufferAllocateInfo info = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                       .commandBufferCount = 1};
   VkCommandBuffer cmd;

   assert_vk(vkCreateCommandPool(
      f->device, &(VkCommandPoolCreateInfo){TYPE(COMMAND_POOL_CREATE_INFO)},
      NULL, &info.commandPool));
   assert_vk(vkAllocateCommandBuffers(f->device, &info, &cmd));
   assert_vk(vkBeginCommandBuffer(
      cmd, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
   vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
   if (job->set) {
      vkCmdBindDescriptorSets(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1,
                              &job->set, offset != NULL, offset);
   } else {
      PFN_vkCmdPushDescriptorSetKHR push =
         FUNCTION(f, vkCmdPushDescriptorSetKHR);
      push(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, job->push_count,
           job->pushes);
   }
   vkCmdDispatch(cmd, 1, 1, 1);
   assert_vk(vkEndCommandBuffer(cmd));

   const VkSubmitInfo work = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                              .pCommandBuffers = &cmd};
   assert_vk(vkQueueSubmit(f->queue, 1, &work, VK_NULL_HANDLE));
   assert_vk(vkQueueWaitIdle(f->queue));
   vkDestroyCommandPool(f->device, info.commandPool, NULL);
}

/* The set's layout is destroyed first, as it may be. */
static void
run(struct job *job, const uint32_t *code, size_t size, const uint32_t *offset)
{
   VkDevice device = job->f->device;
   const VkShaderModuleCreateInfo module = {TYPE(SHADER_MODULE_CREATE_INFO),
                                            .codeSize = size, .pCode = code};
   const VkPipelineLayoutCreateInfo layout = {TYPE(PIPELINE_LAYOUT_CREATE_INFO),
                                              .setLayoutCount = 1,
                                              .pSetLayouts = &job->set_layout};
   VkComputePipelineCreateInfo info = {
      TYPE(COMPUTE_PIPELINE_CREATE_INFO),
      .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"}};
   VkPipeline pipeline;

   assert_vk(vkCreatePipelineLayout(device, &layout, NULL, &info.layout));
   vkDestroyDescriptorSetLayout(device, job->set_layout, NULL);
   job->set_layout = VK_NULL_HANDLE;
   assert_vk(vkCreateShaderModule(device, &module, NULL, &info.stage.module));
   assert_vk(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL,
                                      &pipeline));
   submit(job, pipeline, info.layout, offset);
   vkDestroyPipeline(device, pipeline, NULL);
   vkDestroyShaderModule(device, info.stage.module, NULL);
   vkDestroyPipelineLayout(device, info.layout, NULL);
}

/* One write runs from binding 10, over the empty 11, into 12. */
static void
write_buffers(const struct job *job)
{
   VkBuffer buffer = job->buffer.buffer;
   const VkDescriptorBufferInfo buffers[] = {
      {buffer, 256, 4}, {buffer, 512, 4}, {buffer, 768, 23}};
   const VkWriteDescriptorSetInlineUniformBlock block = {
      TYPE(WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK), .dataSize = 8,
      .pData = (uint32_t[]){40, 50}};
   const VkCopyDescriptorSet copy = {
      TYPE(COPY_DESCRIPTOR_SET), .srcSet = job->set,  .srcBinding = 20,
      .srcArrayElement = 4,      .dstSet = job->set,  .dstBinding = 20,
      .dstArrayElement = 8,      .descriptorCount = 4};

   for (size_t i = 0; i < ARRAY_SIZE(buffers); i++)
      job->buffer.words[buffers[i].offset / 4] = 7 + i;
   write_descriptors(job, 10,
                     (VkWriteDescriptorSet){
                        .descriptorCount = 3,
                        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                        .pBufferInfo = buffers});
   write_descriptors(
      job, 20,
      (VkWriteDescriptorSet){.pNext = &block,
                             .descriptorCount = 8,
                             .descriptorType =
                                VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK});
   vkUpdateDescriptorSets(job->f->device, 0, NULL, 1, &copy);
}

static void
check_buffers(const struct fixture *f, bool bindless)
{
   const uint32_t expected[] = {7, 8, 9, 5, 40, 50}, offset = 128;
   VkDescriptorSetLayoutBinding bindings[] = {
      BINDING(20, INLINE_UNIFORM_BLOCK, 16),
      BINDING(12, STORAGE_BUFFER, 2),
      BINDING(10, STORAGE_BUFFER, 1),
      BINDING(11, SAMPLER, 0),
      BINDING(1, SAMPLED_IMAGE, bindless ? MANY : 1),
      BINDING(0, STORAGE_BUFFER_DYNAMIC, 1),
   };
   VkDescriptorBindingFlags flags[ARRAY_SIZE(bindings)] = {0};

   for (unsigned i = 0; bindless && i < ARRAY_SIZE(flags); i++)
      flags[i] = VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT;
   if (bindless)
      bindings[5].descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;

   struct job job = begin_job(f, bindings, flags, ARRAY_SIZE(bindings));
   write_results(&job, bindings[5].descriptorType);
   write_buffers(&job);
   run(&job, buffers_comp, sizeof(buffers_comp), bindless ? NULL : &offset);
   assert_memory_equal(job.buffer.words + (bindless ? 0 : offset / 4), expected,
                       sizeof(expected));
   end_job(&job);
}

static void
buffers_reach_the_shader(void **state)
{
   check_buffers(*state, false);
   check_buffers(*state, true);
}

struct texture {
   VkImage image;
   VkDeviceMemory memory;
   VkDescriptorImageInfo descriptor;
};

/* The hardware lacks this format's order of channels. Only the last texel of
 * level 1 of layer 2 is set.
 */
static void
create_image(VkDevice device, struct texture *t)
{
   const VkImageCreateInfo image = {
      TYPE(IMAGE_CREATE_INFO),
      .format = VK_FORMAT_A4B4G4R4_UNORM_PACK16,
      .extent = {10, 1, 1},
      .mipLevels = 2,
      .arrayLayers = 3,
      .samples = 1,
      .tiling = VK_IMAGE_TILING_LINEAR,
      .usage = VK_IMAGE_USAGE_SAMPLED_BIT,
   };
   VkMemoryRequirements needs;
   VkSubresourceLayout place;
   uint16_t *texels;

   assert_vk(vkCreateImage(device, &image, NULL, &t->image));
   vkGetImageMemoryRequirements(device, t->image, &needs);
   const VkMemoryAllocateInfo memory = {TYPE(MEMORY_ALLOCATE_INFO),
                                        .allocationSize =
                                           needs.alignment + needs.size};
   assert_vk(vkAllocateMemory(device, &memory, NULL, &t->memory));
   assert_vk(vkBindImageMemory(device, t->image, t->memory, needs.alignment));
   assert_vk(vkMapMemory(device, t->memory, needs.alignment, needs.size, 0,
                         (void **)&texels));

   vkGetImageSubresourceLayout(
      device, t->image, &(VkImageSubresource){VK_IMAGE_ASPECT_COLOR_BIT, 1, 2},
      &place);
   assert_in_range(place.offset + place.size, place.offset + 10, needs.size);
   texels[place.offset / 2 + 4] = 0x4321;

   const VkImageViewCreateInfo view = {
      TYPE(IMAGE_VIEW_CREATE_INFO),
      .image = t->image,
      .viewType = VK_IMAGE_VIEW_TYPE_1D_ARRAY,
      .format = image.format,
      .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0,
                           VK_REMAINING_MIP_LEVELS, 0,
                           VK_REMAINING_ARRAY_LAYERS},
   };
   assert_vk(vkCreateImageView(device, &view, NULL, &t->descriptor.imageView));
}

static void
destroy_image(VkDevice device, const struct texture *t)
{
   vkDestroyImageView(device, t->descriptor.imageView, NULL);
   vkDestroyImage(device, t->image, NULL);
   vkFreeMemory(device, t->memory, NULL);
}

static void
check_texture(const struct fixture *f, VkDescriptorBindingFlags flags)
{
   const VkSamplerCreateInfo sampler = {
      TYPE(SAMPLER_CREATE_INFO),
      .pNext =
         &(VkSamplerCustomBorderColorCreateInfoEXT){
            TYPE(SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT),
            .customBorderColor.float32 = {1, 0.2f, 0, 1}},
      .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
      .maxLod = VK_LOD_CLAMP_NONE,
      .borderColor = VK_BORDER_COLOR_FLOAT_CUSTOM_EXT,
   };
   struct texture t = {0};
   VkSampler immutable;

   create_image(f->device, &t);
   assert_vk(vkCreateSampler(f->device, &sampler, NULL, &immutable));

   VkDescriptorSetLayoutBinding bindings[] = {
      BINDING(0, STORAGE_BUFFER, 1), BINDING(2, COMBINED_IMAGE_SAMPLER, 1)};
   bindings[1].pImmutableSamplers = &immutable;
   struct job job =
      begin_job(f, bindings, (VkDescriptorBindingFlags[]){0, flags}, 2);
   write_results(&job, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
   write_descriptors(
      &job, 2,
      (VkWriteDescriptorSet){.descriptorCount = 1,
                             .descriptorType = bindings[1].descriptorType,
                             .pImageInfo = &t.descriptor});
   run(&job, textures_comp, sizeof(textures_comp), NULL);
   assert_int_equal(job.buffer.words[0], 0x44332211);
   assert_int_equal(job.buffer.words[1], 0xff0033ff);

   end_job(&job);
   vkDestroySampler(f->device, immutable, NULL);
   destroy_image(f->device, &t);
}

static void
texels_and_borders_keep_their_channels(void **state)
{
   check_texture(*state, 0);
   check_texture(*state, VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT);
}

#define PUSH(binding, type, ...)                                               \
   {                                                                           \
      TYPE(WRITE_DESCRIPTOR_SET),                                              \
         .dstBinding = (binding), .descriptorCount = 1,                        \
         .descriptorType = VK_DESCRIPTOR_TYPE_##type, __VA_ARGS__              \
   }

static void
an_immutable_sampler_is_pushed_without_image_info(void **state)
{
   struct fixture *f = *state;
   const VkSamplerCreateInfo sampler = {TYPE(SAMPLER_CREATE_INFO),
                                        .maxLod = VK_LOD_CLAMP_NONE};
   VkDescriptorSetLayoutBinding bindings[] = {BINDING(0, STORAGE_BUFFER, 1),
                                              BINDING(1, SAMPLED_IMAGE, 1),
                                              BINDING(2, SAMPLER, 1)};
   const VkDescriptorSetLayoutCreateInfo layout = {
      TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
      .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
      .bindingCount = ARRAY_SIZE(bindings), .pBindings = bindings};
   struct texture t = {0};
   VkSampler immutable;

   fixture_close_device(f);
   assert_vk(fixture_open_device(f, NULL, "VK_KHR_push_descriptor"));
   create_image(f->device, &t);
   assert_vk(vkCreateSampler(f->device, &sampler, NULL, &immutable));
   bindings[2].pImmutableSamplers = &immutable;

   struct job job = {.f = f, .buffer = fixture_create_buffer(f, 64)};
   const VkDescriptorBufferInfo results = {job.buffer.buffer, 0, 64};
   const VkWriteDescriptorSet pushes[] = {
      PUSH(0, STORAGE_BUFFER, .pBufferInfo = &results),
      PUSH(1, SAMPLED_IMAGE, .pImageInfo = &t.descriptor),
      PUSH(2, SAMPLER, .pImageInfo = NULL),
   };
   job.pushes = pushes;
   job.push_count = ARRAY_SIZE(pushes);
   assert_vk(
      vkCreateDescriptorSetLayout(f->device, &layout, NULL, &job.set_layout));
   run(&job, sampler_comp, sizeof(sampler_comp), NULL);
   assert_int_equal(job.buffer.words[0], 0x44332211);

   end_job(&job);
   vkDestroySampler(f->device, immutable, NULL);
   destroy_image(f->device, &t);
}

static void
a_failed_allocation_keeps_no_set(void **state)
{
   struct fixture *f = *state;
   const VkDescriptorSetLayoutBinding binding = BINDING(0, SAMPLER, 4);
   struct job job = begin_job(f, &binding, NULL, 1);
   VkDescriptorSet sets[2];

   assert_int_equal(allocate_sets(&job, 2, sets), VK_ERROR_OUT_OF_POOL_MEMORY);
   assert_null(sets[0]);
   assert_vk(vkResetDescriptorPool(f->device, job.pool, 0));

   f->blocks_allowed = 1;
   assert_int_equal(allocate_sets(&job, 2, sets), VK_ERROR_OUT_OF_HOST_MEMORY);
   f->blocks_allowed = LONG_MAX;
   assert_vk(allocate_sets(&job, 2, sets));
   end_job(&job);
}

static void
extended_usage_counts_the_formats_of_views(void **state)
{
   const struct fixture *f = *state;
   VkImageFormatProperties properties;
   VkImageCreateFlags flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;

   for (unsigned extended = 0; extended < 2; extended++) {
      assert_int_equal(vkGetPhysicalDeviceImageFormatProperties(
                          f->gpu, VK_FORMAT_R8G8B8A8_SRGB, VK_IMAGE_TYPE_2D,
                          VK_IMAGE_TILING_OPTIMAL, VK_IMAGE_USAGE_STORAGE_BIT,
                          flags, &properties),
                       extended ? VK_SUCCESS : VK_ERROR_FORMAT_NOT_SUPPORTED);
      flags |= VK_IMAGE_CREATE_EXTENDED_USAGE_BIT;
   }
   assert_int_equal(properties.sampleCounts, VK_SAMPLE_COUNT_1_BIT);
}

static void
targets_take_the_usage_that_zink_always_asks_for(void **state)
{
   const struct fixture *f = *state;
   const VkFormat formats[] = {VK_FORMAT_R8G8B8A8_UNORM,
                               VK_FORMAT_D24_UNORM_S8_UINT};
   VkImageFormatProperties properties;

   for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
      assert_vk(vkGetPhysicalDeviceImageFormatProperties(
         f->gpu, formats[i], VK_IMAGE_TYPE_2D, VK_IMAGE_TILING_OPTIMAL,
         VK_IMAGE_USAGE_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT, 0, &properties));
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      FIXTURE_TEST(buffers_reach_the_shader),
      FIXTURE_TEST(texels_and_borders_keep_their_channels),
      FIXTURE_TEST(an_immutable_sampler_is_pushed_without_image_info),
      FIXTURE_TEST(a_failed_allocation_keeps_no_set),
      FIXTURE_TEST(extended_usage_counts_the_formats_of_views),
      FIXTURE_TEST(targets_take_the_usage_that_zink_always_asks_for),
   };

   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
