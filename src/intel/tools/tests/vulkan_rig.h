/* The Vulkan boilerplate of the tests: a device, one buffer that the host can
 * see, and one command buffer that is being recorded.
 */
#pragma once

#include <vulkan/vulkan.h>

#include "intel/sim/tests/check.h"

#define RIG_BUFFER_BYTES 8192
#define RIG_CORNER 32
#define RIG_STAGES (VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_FRAGMENT_BIT)

#define assert_vk(call) assert_int_equal(call, VK_SUCCESS)

struct vulkan_rig {
   VkInstance instance;
   VkPhysicalDevice gpu;
   VkDevice device;
   VkQueue queue;
   VkCommandPool pool;
   VkCommandBuffer commands;
   VkBuffer buffer;
   uint32_t *words;         /* The buffer's, which start as zeros. */
   VkPipelineLayout layout; /* The buffer at binding 0, and one constant. */
   VkDescriptorSetLayout set_layout;
   VkDescriptorSet set;
};

/* For cmocka. The objects of a device go with it. */
int vulkan_rig_create(void **state);
int vulkan_rig_destroy(void **state);

VkDeviceMemory rig_allocate(const struct vulkan_rig *rig,
                            VkMemoryRequirements needs);

/* Returns its memory. */
void *rig_create_buffer(const struct vulkan_rig *rig,
                        const VkBufferCreateInfo *info, VkBuffer *buffer);

VkPipelineShaderStageCreateInfo rig_stage(const struct vulkan_rig *rig,
                                          VkShaderStageFlagBits stage,
                                          const uint32_t *code, size_t size);

/* Binds the rig's set too. */
void rig_bind_compute_pipeline(const struct vulkan_rig *rig,
                               const uint32_t *code, size_t size,
                               VkPipelineCreateFlags flags);

/* Likewise, and pushes the constant. */
void rig_bind_compute(const struct vulkan_rig *rig, const uint32_t *code,
                      size_t size, uint32_t constant);

/* Draws triangles on a blue square of RGBA8, and copies its top left corner to
 * the buffer.
 */
void rig_draw(const struct vulkan_rig *rig,
              const VkPipelineShaderStageCreateInfo stages[2], uint32_t size,
              uint32_t vertices);

/* Likewise. With more than two stages, it draws patches of three vertices. */
void rig_draw_stages(const struct vulkan_rig *rig,
                     const VkPipelineShaderStageCreateInfo *stages,
                     uint32_t stage_count, uint32_t size, uint32_t vertices);

/* Makes all earlier writes visible to everything later. */
void rig_barrier(const struct vulkan_rig *rig);

void rig_submit(const struct vulkan_rig *rig);
