/* One compute shader, from which the tests of pipelines and their caches make
 * as many different pipelines as they need.
 */
#pragma once

#include "intel/vulkan/tests/pipelines/rig.h"

struct stamp {
   uint32_t value;
   uint32_t workgroup_size;         /* 0 means 8. */
   uint32_t required_subgroup_size; /* Or 0. */
   VkPipelineCreateFlags flags;
   VkPipelineShaderStageCreateFlags stage_flags;
   VkPipelineCache cache;
   VkPipelineLayout layout; /* The rig's if it is null. */
   const char *entry;       /* NULL means "main". */
   VkPipelineCreationFeedback *feedback;
};

extern const VkShaderModuleCreateInfo stamp_module;

/* It asserts nothing, so any thread may call it. */
VkResult stamp_create(const struct rig *rig, struct stamp stamp,
                      VkPipeline *pipeline);

/* Creates and destroys it. */
void stamp_compile(const struct rig *rig, struct stamp stamp);

/* Whether it can be made without compiling. If so, it is run and checked. */
bool stamp_is_cached(const struct rig *rig, struct stamp stamp);

/* Runs the pipeline, checks that it writes that value, and destroys it. */
void stamp_check(const struct rig *rig, VkPipeline pipeline, uint32_t value);

/* Records two workgroups, which read that prime. `set` may be null. */
void stamp_dispatch(const struct rig *rig, VkPipeline pipeline,
                    VkDescriptorSet set, uint32_t index);
