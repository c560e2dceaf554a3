/* Creates and destroys what every Vulkan test needs. */
#include "intel/tools/tests/vulkan_rig.h"

#include <stdlib.h>

/* Debian 12's lavapipe lacks these, and what runs there needs neither. */
static void
ask_for_optional(VkPhysicalDevice gpu, VkBool32 *partially_bound,
                 VkBool32 *inherited_condition)
{
   VkPhysicalDeviceConditionalRenderingFeaturesEXT conditional = {
      .sType =
         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT,
   };
   VkPhysicalDeviceVulkan12Features core = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      .pNext = &conditional,
   };
   VkPhysicalDeviceFeatures2 all = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
      .pNext = &core,
   };
   vkGetPhysicalDeviceFeatures2(gpu, &all);
   *partially_bound = core.descriptorBindingPartiallyBound;
   *inherited_condition = conditional.inheritedConditionalRendering;
}

static void
create_instance(struct vulkan_rig *rig)
{
   VkApplicationInfo application = {
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
      .apiVersion = VK_API_VERSION_1_3,
   };
   VkInstanceCreateInfo instance = {
      .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
      .pApplicationInfo = &application,
   };
   uint32_t count = 1;
   assert_vk(vkCreateInstance(&instance, NULL, &rig->instance));
   assert_vk(vkEnumeratePhysicalDevices(rig->instance, &count, &rig->gpu));
   assert_int_equal(count, 1);
}

static void
create_device(struct vulkan_rig *rig)
{
   VkPhysicalDeviceTransformFeedbackFeaturesEXT feedback = {
      .sType =
         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT,
      .transformFeedback = true,
   };
   VkPhysicalDeviceConditionalRenderingFeaturesEXT conditional = {
      .pNext = &feedback,
      .sType =
         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT,
      .conditionalRendering = true,
   };
   VkPhysicalDeviceVulkan13Features newest = {
      .pNext = &conditional,
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
      .dynamicRendering = true,
   };
   VkPhysicalDeviceVulkan11Features oldest = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
      .pNext = &newest,
      .multiview = true,
      .shaderDrawParameters = true,
   };
   VkPhysicalDeviceVulkan12Features features = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      .pNext = &oldest,
      .bufferDeviceAddress = true,
      .hostQueryReset = true,
      .drawIndirectCount = true,
      .shaderOutputViewportIndex = true,
   };
   VkDeviceQueueCreateInfo queue = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
      .queueCount = 1,
      .pQueuePriorities = &(float){1},
   };
   VkDeviceCreateInfo device = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &features,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .enabledExtensionCount = 3,
      .ppEnabledExtensionNames =
         (const char *[]){VK_EXT_SHADER_STENCIL_EXPORT_EXTENSION_NAME,
                          VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME,
                          VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME},
      .pEnabledFeatures =
         &(VkPhysicalDeviceFeatures){.largePoints = true,
                                     .wideLines = true,
                                     .multiViewport = true,
                                     .multiDrawIndirect = true,
                                     .drawIndirectFirstInstance = true,
                                     .fragmentStoresAndAtomics = true,
                                     .geometryShader = true,
                                     .tessellationShader = true,
                                     .occlusionQueryPrecise = true,
                                     .pipelineStatisticsQuery = true,
                                     .sampleRateShading = true,
                                     .shaderClipDistance = true},
   };
   ask_for_optional(rig->gpu, &features.descriptorBindingPartiallyBound,
                    &conditional.inheritedConditionalRendering);
   assert_vk(vkCreateDevice(rig->gpu, &device, NULL, &rig->device));
   vkGetDeviceQueue(rig->device, 0, 0, &rig->queue);
}

VkDeviceMemory
rig_allocate(const struct vulkan_rig *rig, VkMemoryRequirements needs)
{
   VkPhysicalDeviceMemoryProperties properties;
   VkMemoryAllocateInfo info = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .allocationSize = needs.size,
   };
   VkDeviceMemory memory;

   vkGetPhysicalDeviceMemoryProperties(rig->gpu, &properties);
   foreach_bit(type, needs.memoryTypeBits) {
      if (properties.memoryTypes[type].propertyFlags &
          VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)
         info.memoryTypeIndex = type;
   }
   assert_vk(vkAllocateMemory(rig->device, &info, NULL, &memory));
   return memory;
}

void *
rig_create_buffer(const struct vulkan_rig *rig, const VkBufferCreateInfo *info,
                  VkBuffer *buffer)
{
   VkMemoryRequirements needs;
   void *host;

   assert_vk(vkCreateBuffer(rig->device, info, NULL, buffer));
   vkGetBufferMemoryRequirements(rig->device, *buffer, &needs);
   VkDeviceMemory memory = rig_allocate(rig, needs);
   assert_vk(vkBindBufferMemory(rig->device, *buffer, memory, 0));
   assert_vk(vkMapMemory(rig->device, memory, 0, VK_WHOLE_SIZE, 0, &host));
   return host;
}

static void
create_buffer(struct vulkan_rig *rig)
{
   VkBufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = RIG_BUFFER_BYTES,
      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
               VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT |
               VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT |
               VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT |
               VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
               VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
               VK_BUFFER_USAGE_TRANSFER_DST_BIT,
   };

   rig->words = rig_create_buffer(rig, &info, &rig->buffer);
   memset(rig->words, 0, RIG_BUFFER_BYTES);
}

static void
create_layouts(struct vulkan_rig *rig)
{
   VkDescriptorSetLayoutBinding binding = {
      .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
      .descriptorCount = 1,
      .stageFlags = RIG_STAGES,
   };
   VkDescriptorSetLayoutCreateInfo set = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = 1,
      .pBindings = &binding,
   };
   assert_vk(
      vkCreateDescriptorSetLayout(rig->device, &set, NULL, &rig->set_layout));

   VkPushConstantRange push = {RIG_STAGES, 0, 4};
   VkPipelineLayoutCreateInfo pipeline = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = 1,
      .pSetLayouts = &rig->set_layout,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &push,
   };
   assert_vk(
      vkCreatePipelineLayout(rig->device, &pipeline, NULL, &rig->layout));
}

static void
create_set(struct vulkan_rig *rig)
{
   VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1};
   VkDescriptorPoolCreateInfo pool = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      .maxSets = 1,
      .poolSizeCount = 1,
      .pPoolSizes = &size,
   };
   VkDescriptorSetAllocateInfo set = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorSetCount = 1,
      .pSetLayouts = &rig->set_layout,
   };
   assert_vk(
      vkCreateDescriptorPool(rig->device, &pool, NULL, &set.descriptorPool));
   assert_vk(vkAllocateDescriptorSets(rig->device, &set, &rig->set));

   VkDescriptorBufferInfo buffer = {rig->buffer, 0, VK_WHOLE_SIZE};
   VkWriteDescriptorSet write = {
      .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
      .dstSet = rig->set,
      .descriptorCount = 1,
      .descriptorType = size.type,
      .pBufferInfo = &buffer,
   };
   vkUpdateDescriptorSets(rig->device, 1, &write, 0, NULL);
}

static void
begin_commands(struct vulkan_rig *rig)
{
   VkCommandPoolCreateInfo pool = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
      .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
   };
   VkCommandBufferAllocateInfo buffer = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandBufferCount = 1,
   };
   VkCommandBufferBeginInfo begin = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
   };

   assert_vk(vkCreateCommandPool(rig->device, &pool, NULL, &rig->pool));
   buffer.commandPool = rig->pool;
   assert_vk(vkAllocateCommandBuffers(rig->device, &buffer, &rig->commands));
   assert_vk(vkBeginCommandBuffer(rig->commands, &begin));
}

int
vulkan_rig_create(void **state)
{
   struct vulkan_rig *rig = *state = calloc(1, sizeof(*rig));

   create_instance(rig);
   create_device(rig);
   create_buffer(rig);
   create_layouts(rig);
   create_set(rig);
   begin_commands(rig);
   return 0;
}

int
vulkan_rig_destroy(void **state)
{
   struct vulkan_rig *rig = *state;

   vkDestroyDevice(rig->device, NULL);
   vkDestroyInstance(rig->instance, NULL);
   free(rig);
   return 0;
}

VkPipelineShaderStageCreateInfo
rig_stage(const struct vulkan_rig *rig, VkShaderStageFlagBits stage,
          const uint32_t *code, size_t size)
{
   VkShaderModuleCreateInfo module = {
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
      .codeSize = size,
      .pCode = code,
   };
   VkPipelineShaderStageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .stage = stage,
      .pName = "main",
   };

   assert_vk(vkCreateShaderModule(rig->device, &module, NULL, &info.module));
   return info;
}

void
rig_barrier(const struct vulkan_rig *rig)
{
   VkMemoryBarrier barrier = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
   };
   vkCmdPipelineBarrier(rig->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT |
                           VK_PIPELINE_STAGE_HOST_BIT,
                        0, 1, &barrier, 0, NULL, 0, NULL);
}

void
rig_submit(const struct vulkan_rig *rig)
{
   VkSubmitInfo submit = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
      .commandBufferCount = 1,
      .pCommandBuffers = &rig->commands,
   };

   rig_barrier(rig);
   assert_vk(vkEndCommandBuffer(rig->commands));
   assert_vk(vkQueueSubmit(rig->queue, 1, &submit, VK_NULL_HANDLE));
}
