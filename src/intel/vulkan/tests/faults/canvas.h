/* An image with a render pass, and pipelines of all five stages that fill it
 * with a word. Whatever runs out of memory here is tried again.
 */
#pragma once

#include "intel/vulkan/tests/pipelines/rig.h"

#define CANVAS_SIDE 8
#define CANVAS_STAGES 5

struct canvas {
   const struct rig *rig;
   VkImage image; /* R32_UINT, with two levels. */
   VkDeviceMemory memory;
   VkImageView view;
   VkRenderPass pass;
   VkFramebuffer framebuffer;
   VkShaderModule modules[CANVAS_STAGES];
};

/* With the features that a canvas needs, and pipelines' executables. */
struct rig *canvas_open_rig(void);

struct canvas canvas_create(const struct rig *rig);
void canvas_destroy(const struct canvas *canvas);

/* `cache` may be null. */
VkPipeline canvas_create_pipeline(const struct canvas *canvas, uint32_t word,
                                  VkPipelineCache cache,
                                  VkPipelineCreateFlags flags);

/* Records a clear, a draw, a blit to the second level, and a copy of that to
 * the rig's buffer.
 */
void canvas_record(const struct canvas *canvas, VkPipeline pipeline);

/* Fails the test unless the rig's buffer has that copy. */
void canvas_assert_filled(const struct canvas *canvas, uint32_t word);

/* Draws with the pipeline, checks the result, and destroys the pipeline. */
void canvas_check(const struct canvas *canvas, VkPipeline pipeline,
                  uint32_t word);
