/* Random pipelines, attachments and vertices. It keeps to what Vulkan defines
 * exactly, so it draws no lines.
 */
#include "intel/tools/tests/vulkan_scene.h"

#include <stdlib.h>

#include "scene_frag.h"
#include "scene_vert.h"

#define LAYERS 4
#define INFO(type, ...)                                                        \
   {                                                                           \
      .sType = VK_STRUCTURE_TYPE_##type, __VA_ARGS__                           \
   }
#define STATE(type, ...) INFO(PIPELINE_##type##_STATE_CREATE_INFO, __VA_ARGS__)

#define ONE_OF(s, ...)                                                         \
   ((const int[]){                                                             \
      __VA_ARGS__})[below(s, sizeof((int[]){__VA_ARGS__}) / sizeof(int))]

struct scene {
   const struct vulkan_rig *rig;
   unsigned seed;
   VkFormat color_format, depth_format;
   VkImageAspectFlags depth_aspects;
   VkSampleCountFlagBits samples;
   uint32_t level, layer, views;
};

struct image {
   VkImage image;
   VkImageView view;
};

static unsigned
below(struct scene *s, unsigned limit)
{
   return rand_r(&s->seed) / 7 % limit;
}

static uint32_t
view_mask(const struct scene *s)
{
   return s->views > 1 ? bit_mask(s->views) : 0;
}

/* The view is of a level and layers inside the image, to exercise its layout.
 */
static struct image
create_image(const struct scene *s, VkFormat format, VkImageAspectFlags aspects,
             VkSampleCountFlagBits samples)
{
   VkDevice device = s->rig->device;
   uint32_t level = s->level;
   VkImageCreateInfo info =
      INFO(IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .format = format,
           .extent = {SCENE_WIDTH << level | (level > 0),
                      SCENE_HEIGHT << level | (level > 0), 1},
           .mipLevels = level + 1, .arrayLayers = LAYERS, .samples = samples,
           .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                    VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                    (aspects == VK_IMAGE_ASPECT_COLOR_BIT
                        ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                        : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT));
   VkImageSubresourceRange range = {aspects, level, 1, s->layer, s->views};
   VkMemoryRequirements needs;
   struct image image;

   assert_vk(vkCreateImage(device, &info, NULL, &image.image));
   vkGetImageMemoryRequirements(device, image.image, &needs);
   assert_vk(
      vkBindImageMemory(device, image.image, rig_allocate(s->rig, needs), 0));

   VkImageViewCreateInfo view =
      INFO(IMAGE_VIEW_CREATE_INFO, .image = image.image, .format = format,
           .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY, .subresourceRange = range);
   assert_vk(vkCreateImageView(device, &view, NULL, &image.view));

   VkImageMemoryBarrier barrier = INFO(
      IMAGE_MEMORY_BARRIER, .newLayout = VK_IMAGE_LAYOUT_GENERAL,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
      .image = image.image, .subresourceRange = range);
   vkCmdPipelineBarrier(s->rig->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL,
                        1, &barrier);
   return image;
}

static VkStencilOpState
random_stencil(struct scene *s)
{
   VkStencilOpState face = {.compareOp = ONE_OF(s, 1, 3, 4, 5, 6, 7, 7)};

   face.failOp = below(s, 8);
   face.passOp = below(s, 8);
   face.depthFailOp = below(s, 8);
   face.compareMask = below(s, 256);
   face.writeMask = below(s, 256);
   face.reference = below(s, 256);
   return face;
}

static VkPipelineDepthStencilStateCreateInfo
random_tests(struct scene *s)
{
   VkPipelineDepthStencilStateCreateInfo tests =
      STATE(DEPTH_STENCIL, .depthCompareOp = ONE_OF(s, 1, 3, 4, 6, 7));

   tests.depthTestEnable = below(s, 4) > 0;
   tests.depthWriteEnable = below(s, 4) > 0;
   tests.stencilTestEnable = below(s, 2);
   tests.front = random_stencil(s);
   tests.back = random_stencil(s);
   return tests;
}

static VkPipelineColorBlendAttachmentState
random_blend(struct scene *s)
{
   VkPipelineColorBlendAttachmentState blend = {.blendEnable = below(s, 2)};

   blend.srcColorBlendFactor = below(s, VK_BLEND_FACTOR_SRC1_COLOR);
   blend.dstColorBlendFactor = below(s, VK_BLEND_FACTOR_SRC_ALPHA_SATURATE);
   blend.srcAlphaBlendFactor = below(s, VK_BLEND_FACTOR_SRC1_COLOR);
   blend.dstAlphaBlendFactor = below(s, VK_BLEND_FACTOR_SRC_ALPHA_SATURATE);
   blend.colorBlendOp = below(s, 5);
   blend.alphaBlendOp = below(s, 5);
   blend.colorWriteMask = ONE_OF(s, 0xf, 0xf, 0xd, 0x6);
   return blend;
}

static VkPipelineRasterizationStateCreateInfo
random_raster(struct scene *s)
{
   VkPipelineRasterizationStateCreateInfo raster =
      STATE(RASTERIZATION, .lineWidth = 1);

   raster.cullMode = ONE_OF(s, 0, 0, 1, 2);
   raster.frontFace = below(s, 2);
   return raster;
}

static VkPipeline
random_pipeline(struct scene *s)
{
   const struct vulkan_rig *rig = s->rig;
   unsigned flags = below(s, 64);
   bool points = below(s, 8) == 0, flipped = flags & 1;
   VkBool32 constants[2] = {(flags & 6) == 6, flags >> 3 & 1};
   VkSpecializationMapEntry entries[2] = {{0, 0, 4}, {1, 4, 4}};
   VkSpecializationInfo specialisation = {2, entries, sizeof(constants),
                                          constants};
   VkPipelineShaderStageCreateInfo stages[2] = {
      rig_stage(rig, VK_SHADER_STAGE_VERTEX_BIT, scene_vert,
                sizeof(scene_vert)),
      rig_stage(rig, VK_SHADER_STAGE_FRAGMENT_BIT, scene_frag,
                sizeof(scene_frag)),
   };
   stages[0].pSpecializationInfo = stages[1].pSpecializationInfo =
      &specialisation;

   VkVertexInputBindingDescription binding = {.stride =
                                                 sizeof(struct scene_vertex)};
   VkVertexInputAttributeDescription attributes[2] = {
      {0, 0, VK_FORMAT_R32G32B32A32_SFLOAT, 0},
      {1, 0, VK_FORMAT_R8G8B8A8_UNORM, offsetof(struct scene_vertex, color)},
   };
   VkPipelineVertexInputStateCreateInfo input =
      STATE(VERTEX_INPUT, NULL, 0, 1, &binding, 2, attributes);
   VkPipelineInputAssemblyStateCreateInfo assembly =
      STATE(INPUT_ASSEMBLY, .topology = points ? 0 : ONE_OF(s, 3, 4, 5));

   VkViewport viewport = {0,           flipped ? SCENE_HEIGHT : 0,
                          SCENE_WIDTH, flipped ? -SCENE_HEIGHT : SCENE_HEIGHT,
                          0.125f,      0.875f};
   VkRect2D scissor = {{flags & 16 ? 3 : 0, 1},
                       {SCENE_WIDTH - 3, SCENE_HEIGHT - 2}};
   /* Lavapipe 22.3 lets samples through at the edge of a scissor. */
   if (s->samples > 1)
      scissor = (VkRect2D){.extent = {SCENE_WIDTH, SCENE_HEIGHT}};

   VkPipelineViewportStateCreateInfo viewports =
      STATE(VIEWPORT, NULL, 0, 1, &viewport, 1, &scissor);
   VkPipelineRasterizationStateCreateInfo raster = random_raster(s);
   VkPipelineMultisampleStateCreateInfo multisample =
      STATE(MULTISAMPLE, .rasterizationSamples = s->samples,
            .pSampleMask = &(uint32_t){flags & 32 ? 0xd : 0xf});
   VkPipelineDepthStencilStateCreateInfo tests = random_tests(s);
   VkPipelineColorBlendAttachmentState target = random_blend(s);
   VkPipelineColorBlendStateCreateInfo blend =
      STATE(COLOR_BLEND, .attachmentCount = 1, .pAttachments = &target,
            .blendConstants = {0.2f, 0.4f, 0.6f, 0.8f});
   VkPipelineRenderingCreateInfo rendering = INFO(
      PIPELINE_RENDERING_CREATE_INFO, NULL, view_mask(s), 1, &s->color_format,
      s->depth_format,
      s->depth_aspects & VK_IMAGE_ASPECT_STENCIL_BIT ? s->depth_format : 0);
   VkGraphicsPipelineCreateInfo info =
      INFO(GRAPHICS_PIPELINE_CREATE_INFO, &rendering, 0, 2, stages, &input,
           &assembly, NULL, &viewports, &raster, &multisample, &tests, &blend,
           .layout = rig->layout);
   VkPipeline pipeline;

   assert_vk(vkCreateGraphicsPipelines(rig->device, VK_NULL_HANDLE, 1, &info,
                                       NULL, &pipeline));
   return pipeline;
}

/* Most lie within the view, on the subpixel grid. */
static void
random_vertices(struct scene *s, struct scene_memory *memory)
{
   for (unsigned i = 0; i < SCENE_VERTICES; i++) {
      struct scene_vertex *vertex = &memory->vertices[i];
      float w = (float)ONE_OF(s, 1, 1, 2, 4);

      for (unsigned c = 0; c < 2; c++)
         vertex->position[c] = w * ((float)below(s, 2400) - 1200) / 1024;
      vertex->position[2] = w * ((float)below(s, 1100) - 50) / 1000;
      vertex->position[3] = w;
      for (unsigned c = 0; c < 4; c++)
         vertex->color[c] = below(s, 256);
      memory->indices[i] = i * 5 % SCENE_VERTICES;
   }
}

/* Returns the image that holds the result: the attachment, or its resolve. */
static VkImage
attach(const struct scene *s, VkRenderingAttachmentInfo *attachment,
       VkFormat format, VkImageAspectFlags aspects, VkClearValue clear)
{
   struct image image = create_image(s, format, aspects, s->samples);

   *attachment = (VkRenderingAttachmentInfo)INFO(
      RENDERING_ATTACHMENT_INFO, .imageView = image.view,
      .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
      .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR, .clearValue = clear);
   if (s->samples == VK_SAMPLE_COUNT_1_BIT)
      return image.image;

   image = create_image(s, format, aspects, VK_SAMPLE_COUNT_1_BIT);
   attachment->resolveImageView = image.view;
   attachment->resolveImageLayout = VK_IMAGE_LAYOUT_GENERAL;
   attachment->resolveMode = aspects == VK_IMAGE_ASPECT_COLOR_BIT
                                ? VK_RESOLVE_MODE_AVERAGE_BIT
                                : VK_RESOLVE_MODE_SAMPLE_ZERO_BIT;
   return image.image;
}

static void
copy_out(const struct scene *s, VkImage image, VkImageAspectFlags aspect,
         VkBuffer buffer, VkDeviceSize offset)
{
   VkBufferImageCopy region = {
      .bufferOffset = offset,
      .imageSubresource = {aspect, s->level, s->layer, s->views},
      .imageExtent = {SCENE_WIDTH, SCENE_HEIGHT, 1},
   };
   vkCmdCopyImageToBuffer(s->rig->commands, image, VK_IMAGE_LAYOUT_GENERAL,
                          buffer, 1, &region);
}

static VkImage
to_floats(const struct scene *s, VkImage image)
{
   VkImageSubresourceLayers layers = {VK_IMAGE_ASPECT_COLOR_BIT, s->level,
                                      s->layer, s->views};
   VkOffset3D end = {SCENE_WIDTH, SCENE_HEIGHT, 1};
   VkImageBlit region = {layers, {{0}, end}, layers, {{0}, end}};
   struct image floats = create_image(s, VK_FORMAT_R32G32B32A32_SFLOAT,
                                      layers.aspectMask, VK_SAMPLE_COUNT_1_BIT);

   vkCmdBlitImage(s->rig->commands, image, VK_IMAGE_LAYOUT_GENERAL,
                  floats.image, VK_IMAGE_LAYOUT_GENERAL, 1, &region,
                  VK_FILTER_NEAREST);
   rig_barrier(s->rig);
   return floats.image;
}

static struct scene
random_scene(const struct vulkan_rig *rig, unsigned seed, unsigned views)
{
   struct scene s = {rig, seed, .depth_aspects = VK_IMAGE_ASPECT_DEPTH_BIT};

   s.color_format =
      ONE_OF(&s, VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_B8G8R8A8_SRGB,
             VK_FORMAT_R8G8_UNORM, VK_FORMAT_R16G16B16A16_UNORM,
             VK_FORMAT_R16G16B16A16_SFLOAT, VK_FORMAT_R32_SFLOAT);
   s.depth_format =
      ONE_OF(&s, VK_FORMAT_D16_UNORM, VK_FORMAT_D32_SFLOAT,
             VK_FORMAT_D24_UNORM_S8_UINT, VK_FORMAT_D32_SFLOAT_S8_UINT);
   if (s.depth_format > VK_FORMAT_S8_UINT)
      s.depth_aspects |= VK_IMAGE_ASPECT_STENCIL_BIT;
   s.samples = ONE_OF(&s, 1, 1, 4);
   s.level = below(&s, 4);
   s.layer = below(&s, LAYERS - 1);
   s.views = views;

   /* Lavapipe resolves only to the first level and layer. */
   if (s.samples > 1) {
      s.level = s.layer = 0;
      s.views = 1;
   }
   return s;
}

void
scene_record(const struct vulkan_rig *rig, unsigned seed, unsigned views,
             VkBuffer buffer, VkDeviceSize offset, struct scene_memory *memory)
{
   struct scene s = random_scene(rig, seed, views);
   bool has_stencil = s.depth_aspects & VK_IMAGE_ASPECT_STENCIL_BIT;
   VkRenderingAttachmentInfo color, depth;
   VkImage colors =
      attach(&s, &color, s.color_format, VK_IMAGE_ASPECT_COLOR_BIT,
             (VkClearValue){.color = {{0.2f, 0.4f, 0.6f, 0.8f}}});
   VkImage depths = attach(&s, &depth, s.depth_format, s.depth_aspects,
                           (VkClearValue){.depthStencil = {0.5f, 0x80}});
   VkRenderingInfo rendering =
      INFO(RENDERING_INFO, NULL, 0, {{0, 0}, {SCENE_WIDTH, SCENE_HEIGHT}}, 1,
           view_mask(&s), 1, &color, &depth, has_stencil ? &depth : NULL);
   VkDeviceSize vertices = offset + offsetof(struct scene_memory, vertices);

   *memory = (struct scene_memory){.depth_format = s.depth_format};
   random_vertices(&s, memory);
   vkCmdBeginRendering(rig->commands, &rendering);
   vkCmdBindPipeline(rig->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                     random_pipeline(&s));
   vkCmdBindVertexBuffers(rig->commands, 0, 1, &buffer, &vertices);
   vkCmdBindIndexBuffer(rig->commands, buffer,
                        offset + offsetof(struct scene_memory, indices),
                        VK_INDEX_TYPE_UINT16);
   if (below(&s, 2))
      vkCmdDrawIndexed(rig->commands, SCENE_VERTICES, 1, 0, 0, 1);
   else
      vkCmdDraw(rig->commands, SCENE_VERTICES / 2, 2, 3, 0);
   vkCmdEndRendering(rig->commands);

   rig_barrier(rig);
   copy_out(&s, to_floats(&s, colors), VK_IMAGE_ASPECT_COLOR_BIT, buffer,
            offset);
   copy_out(&s, depths, VK_IMAGE_ASPECT_DEPTH_BIT, buffer,
            offset + offsetof(struct scene_memory, depth));
   if (has_stencil) {
      copy_out(&s, depths, VK_IMAGE_ASPECT_STENCIL_BIT, buffer,
               offset + offsetof(struct scene_memory, stencil));
   }
}
