#include "intel/vulkan/tests/pipelines/rig.h"

#include <stdlib.h>

static void
create_layouts(struct rig *rig)
{
   VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                           1, VK_SHADER_STAGE_COMPUTE_BIT,
                                           NULL};
   VkDescriptorSetLayoutCreateInfo set = {
      TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .bindingCount = 1,
      .pBindings = &binding};
   VkPipelineLayoutCreateInfo pipeline = {
      TYPE(PIPELINE_LAYOUT_CREATE_INFO),
      .setLayoutCount = 1,
      .pSetLayouts = &rig->set_layout,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &(VkPushConstantRange){binding.stageFlags, 0, 4},
   };

   assert_vk(
      vkCreateDescriptorSetLayout(rig->f.device, &set, NULL, &rig->set_layout));
   assert_vk(
      vkCreatePipelineLayout(rig->f.device, &pipeline, NULL, &rig->layout));
}

static void
create_set(struct rig *rig)
{
   VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1};
   VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO),
                                      .maxSets = 1, .poolSizeCount = 1,
                                      .pPoolSizes = &size};
   assert_vk(vkCreateDescriptorPool(rig->f.device, &pool, NULL,
                                    &rig->descriptor_pool));

   VkDescriptorSetAllocateInfo set = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), NULL,
                                      rig->descriptor_pool, 1,
                                      &rig->set_layout};
   assert_vk(vkAllocateDescriptorSets(rig->f.device, &set, &rig->set));

   VkDescriptorBufferInfo buffer = {rig->buffer.buffer, 0, VK_WHOLE_SIZE};
   VkWriteDescriptorSet write = {
      TYPE(WRITE_DESCRIPTOR_SET), .dstSet = rig->set, .descriptorCount = 1,
      .descriptorType = size.type, .pBufferInfo = &buffer};
   vkUpdateDescriptorSets(rig->f.device, 1, &write, 0, NULL);
}

static void
begin_commands(const struct rig *rig)
{
   VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO)};

   assert_vk(vkResetCommandPool(rig->f.device, rig->command_pool, 0));
   assert_vk(vkBeginCommandBuffer(rig->commands, &begin));
}

static void
create_commands(struct rig *rig)
{
   VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO)};
   assert_vk(
      vkCreateCommandPool(rig->f.device, &pool, NULL, &rig->command_pool));

   VkCommandBufferAllocateInfo buffer = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                         .commandPool = rig->command_pool,
                                         .commandBufferCount = 1};
   assert_vk(vkAllocateCommandBuffers(rig->f.device, &buffer, &rig->commands));
   begin_commands(rig);
}

struct rig *
rig_open_with(const void *features, const char *extension)
{
   struct rig *rig = calloc(1, sizeof(*rig));

   fixture_open_instance(&rig->f, VK_API_VERSION_1_3);
   assert_vk(fixture_open_device(&rig->f, features, extension));
   rig->buffer = fixture_create_buffer(&rig->f, RIG_BUFFER_BYTES);
   create_layouts(rig);
   create_set(rig);
   create_commands(rig);
   return rig;
}

struct rig *
rig_open(void)
{
   VkPhysicalDeviceVulkan13Features v13 = {
      TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
      .pipelineCreationCacheControl = true,
      .subgroupSizeControl = true,
      .computeFullSubgroups = true,
      .maintenance4 = true,
   };
   VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR executables = {
      TYPE(PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR), &v13,
      .pipelineExecutableInfo = true};

   return rig_open_with(&executables, "VK_KHR_pipeline_executable_properties");
}

struct rig *
rig_open_with_extension(const char *extension)
{
   const VkPhysicalDeviceTimelineSemaphoreFeatures timelines = {
      TYPE(PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES),
      .timelineSemaphore = true};
   return rig_open_with(&timelines, extension);
}

void
rig_close(struct rig *rig)
{
   PFN_vkDestroyDebugUtilsMessengerEXT stop_listening =
      FUNCTION(&rig->f, vkDestroyDebugUtilsMessengerEXT);

   stop_listening(rig->f.instance, rig->listener, NULL);
   vkDestroyCommandPool(rig->f.device, rig->command_pool, NULL);
   vkDestroyDescriptorPool(rig->f.device, rig->descriptor_pool, NULL);
   vkDestroyPipelineLayout(rig->f.device, rig->layout, NULL);
   vkDestroyDescriptorSetLayout(rig->f.device, rig->set_layout, NULL);
   fixture_destroy_buffer(&rig->f, rig->buffer);
   fixture_close_device(&rig->f);
   fixture_close_instance(&rig->f);
   free(rig);
}

int
rig_setup(void **state)
{
   *state = rig_open();
   return 0;
}

int
rig_teardown(void **state)
{
   rig_close(*state);
   return 0;
}

void
rig_run(const struct rig *rig)
{
   VkMemoryBarrier barrier = {
      TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
   VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                          .pCommandBuffers = &rig->commands};

   vkCmdPipelineBarrier(rig->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT |
                           VK_PIPELINE_STAGE_HOST_BIT,
                        0, 1, &barrier, 0, NULL, 0, NULL);
   assert_vk(vkEndCommandBuffer(rig->commands));
   assert_vk(vkQueueSubmit(rig->f.queue, 1, &submit, VK_NULL_HANDLE));
   assert_vk(vkQueueWaitIdle(rig->f.queue));
   begin_commands(rig);
}

void
rig_name(const struct rig *rig, VkObjectType type, void *handle,
         const char *name)
{
   VkDebugUtilsObjectNameInfoEXT info = {TYPE(DEBUG_UTILS_OBJECT_NAME_INFO_EXT),
                                         NULL, type, (uintptr_t)handle, name};
   assert_vk(
      FUNCTION(&rig->f, vkSetDebugUtilsObjectNameEXT)(rig->f.device, &info));
}

void
rig_begin_label(const struct rig *rig, const char *name)
{
   PFN_vkCmdBeginDebugUtilsLabelEXT begin =
      FUNCTION(&rig->f, vkCmdBeginDebugUtilsLabelEXT);
   begin(rig->commands, &(VkDebugUtilsLabelEXT){TYPE(DEBUG_UTILS_LABEL_EXT),
                                                .pLabelName = name});
}

void
rig_listen(struct rig *rig, VkDebugUtilsMessageSeverityFlagsEXT severities,
           PFN_vkDebugUtilsMessengerCallbackEXT callback, void *data)
{
   const VkDebugUtilsMessengerCreateInfoEXT info = {
      TYPE(DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT),
      .messageSeverity = severities,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = callback,
      .pUserData = data,
   };
   assert_vk(FUNCTION(&rig->f, vkCreateDebugUtilsMessengerEXT)(
      rig->f.instance, &info, NULL, &rig->listener));
}

void
rig_begin_secondary(struct rig *rig)
{
   const VkCommandBufferAllocateInfo buffer = {
      TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
      .commandPool = rig->command_pool,
      .level = VK_COMMAND_BUFFER_LEVEL_SECONDARY,
      .commandBufferCount = 1,
   };
   const VkCommandBufferBeginInfo begin = {
      TYPE(COMMAND_BUFFER_BEGIN_INFO),
      .pInheritanceInfo = &(VkCommandBufferInheritanceInfo){
         TYPE(COMMAND_BUFFER_INHERITANCE_INFO)}};

   rig->primary = rig->commands;
   assert_vk(vkAllocateCommandBuffers(rig->f.device, &buffer, &rig->commands));
   assert_vk(vkBeginCommandBuffer(rig->commands, &begin));
}

void
rig_end_secondary(struct rig *rig)
{
   assert_vk(vkEndCommandBuffer(rig->commands));
   vkCmdExecuteCommands(rig->primary, 1, &rig->commands);
   rig->commands = rig->primary;
}
