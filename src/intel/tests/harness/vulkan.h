/* What the files that run a scene through Vulkan share. Errors leave through
 * the arena's exit, and whoever armed it destroys the objects.
 */
#pragma once

#include <vulkan/vulkan.h>

#include "intel/tests/harness/run.h"

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(job, call) vulkan_check(job, call, #call)

struct vulkan {
   VkInstance instance;
   VkPhysicalDevice gpu;
   VkDevice device;
   uint32_t subgroup_size;
   VkDebugUtilsMessengerEXT messenger;
   struct error complaint; /* The run's first, from the layer or the driver. */
};

/* Each resource has a mapped buffer. An image is copied from it and back. */
struct vulkan_resource {
   VkBuffer buffer;
   VkBufferView buffer_view;
   VkImage image;
   VkImageView image_view;
   VkSampler sampler;
   VkDeviceMemory buffer_memory, image_memory;
   VkImageSubresourceRange range;
   VkBufferImageCopy *regions; /* One for each level. */
};

struct vulkan_job {
   VkPhysicalDevice gpu;
   VkDevice device;
   const struct scene *scene;
   arena *arena;

   struct vulkan_resource *resources;
   struct contents mapped;
   VkDescriptorSetLayout set_layouts[SHADER_MAX_SETS];
   VkDescriptorSet sets[SHADER_MAX_SETS];
   uint32_t
      num_sets; /* Up to the last in use. GPU-assisted validation needs one. */
   VkDescriptorPool descriptor_pool;
   VkPipelineLayout layout;

   VkShaderModule modules[SCENE_STAGES];
   VkRenderPass pass;
   VkFramebuffer framebuffer;
   VkPipeline pipeline;
   VkQueryPool queries;
   VkCommandPool command_pool;
};

void vulkan_check(const struct vulkan_job *job, VkResult result,
                  const char *call);
VkFormat vulkan_format(const struct resource *r);

/* Also makes the descriptor sets and the pipeline layout. */
void vulkan_create_resources(struct vulkan_job *job);
void vulkan_destroy_resources(struct vulkan_job *job);

void vulkan_create_pipeline(struct vulkan_job *job);
void vulkan_destroy_pipeline(struct vulkan_job *job);
