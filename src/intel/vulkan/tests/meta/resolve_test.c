/* Draws a value of its own to each sample, copies random boxes of those, and
 * resolves the result in each mode.
 */
#include "intel/vulkan/tests/meta/model_image.h"

#include "samples_frag.h"
#include "samples_vert.h"

#define WIDTH 21
#define HEIGHT 14
#define LAYERS 2
#define STATE(type, ...)                                                       \
   &(VkPipeline##type##StateCreateInfo)                                        \
   {                                                                           \
      __VA_ARGS__                                                              \
   }
#define TYPE(name) .sType = VK_STRUCTURE_TYPE_PIPELINE_##name##_CREATE_INFO

static const struct model_format color = {VK_FORMAT_R8_UNORM,
                                          VK_IMAGE_ASPECT_COLOR_BIT, 1, 1, 0};
static const struct model_format depth = {VK_FORMAT_D16_UNORM,
                                          VK_IMAGE_ASPECT_DEPTH_BIT, 2, 1, 0};
static const struct model_format stencil = {
   VK_FORMAT_S8_UINT, VK_IMAGE_ASPECT_STENCIL_BIT, 1, 1, 0};

static VkFormat
format_if(const struct model_image *image, struct model_format wanted)
{
   return image->format.format == wanted.format ? wanted.format
                                                : VK_FORMAT_UNDEFINED;
}

static VkPipeline
create_pipeline(const struct vulkan_rig *rig, const struct model_image *image)
{
   const VkPipelineShaderStageCreateInfo stages[] = {
      rig_stage(rig, VK_SHADER_STAGE_VERTEX_BIT, samples_vert,
                sizeof(samples_vert)),
      rig_stage(rig, VK_SHADER_STAGE_FRAGMENT_BIT, samples_frag,
                sizeof(samples_frag)),
   };
   const VkStencilOpState replace = {.passOp = VK_STENCIL_OP_REPLACE,
                                     .compareOp = VK_COMPARE_OP_ALWAYS,
                                     .writeMask = UINT8_MAX};
   const VkPipelineColorBlendAttachmentState blend = {.colorWriteMask = 0xf};
   const VkGraphicsPipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext =
         &(VkPipelineRenderingCreateInfo){
            TYPE(RENDERING), .viewMask = bit_mask(LAYERS),
            .colorAttachmentCount = 1,
            .pColorAttachmentFormats = &(VkFormat){format_if(image, color)},
            .depthAttachmentFormat = format_if(image, depth),
            .stencilAttachmentFormat = format_if(image, stencil)},
      .stageCount = ARRAY_SIZE(stages),
      .pStages = stages,
      .pVertexInputState = STATE(VertexInput, TYPE(VERTEX_INPUT_STATE)),
      .pInputAssemblyState =
         STATE(InputAssembly, TYPE(INPUT_ASSEMBLY_STATE),
               .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
      .pViewportState = STATE(
         Viewport, TYPE(VIEWPORT_STATE), .viewportCount = 1,
         .pViewports = &(VkViewport){0, 0, WIDTH, HEIGHT, 0, 1},
         .scissorCount = 1, .pScissors = &(VkRect2D){{0}, {WIDTH, HEIGHT}}),
      .pRasterizationState =
         STATE(Rasterization, TYPE(RASTERIZATION_STATE), .lineWidth = 1),
      .pMultisampleState = STATE(Multisample, TYPE(MULTISAMPLE_STATE),
                                 .rasterizationSamples = image->info.samples),
      .pDepthStencilState =
         STATE(DepthStencil, TYPE(DEPTH_STENCIL_STATE), .depthTestEnable = true,
               .depthWriteEnable = true, .depthCompareOp = VK_COMPARE_OP_ALWAYS,
               .stencilTestEnable = true, .front = replace, .back = replace),
      .pColorBlendState = STATE(ColorBlend, TYPE(COLOR_BLEND_STATE),
                                .attachmentCount = 1, .pAttachments = &blend),
      .layout = rig->layout,
   };
   VkPipeline pipeline;

   assert_vk(vkCreateGraphicsPipelines(rig->device, VK_NULL_HANDLE, 1, &info,
                                       NULL, &pipeline));
   return pipeline;
}

static void
create_image(const struct vulkan_rig *rig, struct model_image *image,
             struct model_format format, uint32_t samples)
{
   model_create(rig, image, format,
                (VkImageCreateInfo){
                   .imageType = VK_IMAGE_TYPE_2D,
                   .extent = {WIDTH, HEIGHT, 1},
                   .mipLevels = 1,
                   .arrayLayers = LAYERS,
                   .samples = samples,
                   .usage = format.aspect == color.aspect
                               ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                               : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT,
                });
}

/* `resolved` may be NULL. */
static void
begin_rendering(const struct vulkan_rig *rig, const struct model_image *image,
                const struct model_image *resolved, VkResolveModeFlagBits mode,
                uint32_t view_mask)
{
   const VkRenderingAttachmentInfo absent = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
   };
   const VkRenderingAttachmentInfo target = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
      .imageView = model_view(rig, image, 0),
      .imageLayout = GENERAL,
      .resolveMode = mode,
      .resolveImageView = resolved ? model_view(rig, resolved, 0) : NULL,
      .resolveImageLayout = GENERAL,
   };
   const VkRenderingInfo info = {
      .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
      .renderArea.extent = {WIDTH, HEIGHT},
      .layerCount = LAYERS,
      .viewMask = view_mask,
      .colorAttachmentCount = 1,
      .pColorAttachments = format_if(image, color) ? &target : &absent,
      .pDepthAttachment = format_if(image, depth) ? &target : NULL,
      .pStencilAttachment = format_if(image, stencil) ? &target : NULL,
   };
   vkCmdBeginRendering(rig->commands, &info);
}

/* Every value is a multiple of 16 below 256, so every mean is whole. */
static void
create_drawn(const struct vulkan_rig *rig, struct model_image *image,
             struct model_format format, uint32_t samples)
{
   create_image(rig, image, format, samples);
   begin_rendering(rig, image, NULL, VK_RESOLVE_MODE_NONE, bit_mask(LAYERS));
   vkCmdBindPipeline(rig->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                     create_pipeline(rig, image));
   vkCmdDraw(rig->commands, 3, 1, 0, 0);
   vkCmdEndRendering(rig->commands);
   rig_barrier(rig);

   for (uint32_t n = 0; n < WIDTH * HEIGHT * LAYERS; n++) {
      uint8_t *pixel = model_block(image, model_whole(image, 0), n);
      uint32_t place =
         n % WIDTH * 31 + n / WIDTH % HEIGHT * 57 + n / WIDTH / HEIGHT * 11 + 1;
      for (uint32_t s = 0; s < samples; s++)
         pixel[s * format.bytes] = place * (s * 73 + 19) >> 3 & 0xf0;
   }
}

static void
resolve_model(const struct model_image *from, struct model_box source,
              struct model_image *to, struct model_box target,
              VkResolveModeFlagBits mode)
{
   for (uint32_t n = 0; n < model_blocks(source); n++) {
      const uint8_t *pixel = model_block(from, source, n);
      uint32_t sum = 0, least = UINT8_MAX, most = 0;

      for (uint32_t s = 0; s < from->info.samples; s++) {
         uint32_t value = pixel[s * from->format.bytes];
         sum += value;
         least = MIN2(least, value);
         most = MAX2(most, value);
      }
      *model_block(to, target, n) =
         mode == VK_RESOLVE_MODE_AVERAGE_BIT
            ? sum >> __builtin_ctz(from->info.samples)
         : mode == VK_RESOLVE_MODE_MIN_BIT ? least
         : mode == VK_RESOLVE_MODE_MAX_BIT ? most
                                           : pixel[0];
   }
}

static void
resolve_box(const struct vulkan_rig *rig, const struct model_image *from,
            struct model_image *to)
{
   struct model_box source = model_random_box(from);
   struct model_box target = model_random_place(to, &source);
   const VkImageResolve region = {
      model_layers(from, source), model_offset(from, source),
      model_layers(to, target),   model_offset(to, target),
      model_extent(from, source),
   };

   vkCmdResolveImage(rig->commands, from->handle, GENERAL, to->handle, GENERAL,
                     1, &region);
   rig_barrier(rig);
   resolve_model(from, source, to, target, VK_RESOLVE_MODE_AVERAGE_BIT);
   model_check(rig, to, model_whole(to, 0));
}

static void
copy_and_resolve(const struct vulkan_rig *rig, struct model_format format,
                 VkResolveModeFlags modes)
{
   for (uint32_t samples = 2; samples <= 16; samples *= 2) {
      struct model_image drawn, copied, resolved;

      create_drawn(rig, &drawn, format, samples);
      create_drawn(rig, &copied, format, samples);
      create_image(rig, &resolved, format, 1);
      for (unsigned i = 0; i < 6; i++)
         model_copy(rig, &drawn, &copied);

      struct model_box whole = model_whole(&resolved, 0);
      foreach_bit(mode, modes) {
         begin_rendering(rig, &copied, &resolved, 1u << mode,
                         random_below(2) * bit_mask(LAYERS));
         vkCmdEndRendering(rig->commands);
         rig_barrier(rig);
         resolve_model(&copied, whole, &resolved, whole, 1u << mode);
         model_check(rig, &resolved, whole);
      }
      if (format.aspect == color.aspect)
         resolve_box(rig, &drawn, &resolved);

      model_destroy(rig, &drawn);
      model_destroy(rig, &copied);
      model_destroy(rig, &resolved);
   }
}

#define PICKS                                                                  \
   (VK_RESOLVE_MODE_SAMPLE_ZERO_BIT | VK_RESOLVE_MODE_MIN_BIT |                \
    VK_RESOLVE_MODE_MAX_BIT)

static void
resolves_color(void **state)
{
   copy_and_resolve(*state, color, VK_RESOLVE_MODE_AVERAGE_BIT);
}

static void
resolves_depth(void **state)
{
   copy_and_resolve(*state, depth, PICKS | VK_RESOLVE_MODE_AVERAGE_BIT);
}

static void
resolves_stencil(void **state)
{
   copy_and_resolve(*state, stencil, PICKS);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(resolves_color),
      cmocka_unit_test(resolves_depth),
      cmocka_unit_test(resolves_stencil),
   };
   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, vulkan_rig_create, vulkan_rig_destroy);
}
