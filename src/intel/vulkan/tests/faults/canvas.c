#include "intel/vulkan/tests/faults/canvas.h"

#include "cover_frag.h"
#include "cover_geom.h"
#include "cover_tesc.h"
#include "cover_tese.h"
#include "cover_vert.h"
#include "intel/vulkan/tests/faults/retry.h"

#define FORMAT VK_FORMAT_R32_UINT
#define LAYOUT VK_IMAGE_LAYOUT_GENERAL
#define COLOUR VK_IMAGE_ASPECT_COLOR_BIT
#define HALF (CANVAS_SIDE / 2)

static const VkRect2D whole = {.extent = {CANVAS_SIDE, CANVAS_SIDE}};

struct rig *
canvas_open_rig(void)
{
   VkPhysicalDeviceVulkan13Features v13 = {
      TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES), .maintenance4 = true};
   VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR executables = {
      TYPE(PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR), &v13,
      .pipelineExecutableInfo = true};
   VkPhysicalDeviceFeatures2 features = {
      TYPE(PHYSICAL_DEVICE_FEATURES_2), &executables,
      .features = {.geometryShader = true, .tessellationShader = true}};

   return rig_open_with(&features, "VK_KHR_pipeline_executable_properties");
}

static void
create_image(struct canvas *c, VkDevice device)
{
   const VkImageCreateInfo image = {
      TYPE(IMAGE_CREATE_INFO),
      .imageType = VK_IMAGE_TYPE_2D,
      .format = FORMAT,
      .extent = {CANVAS_SIDE, CANVAS_SIDE, 1},
      .mipLevels = 2,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
               VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
               VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_STORAGE_BIT,
   };
   VkMemoryRequirements needs;
   RETRY(vkCreateImage(device, &image, NULL, &c->image));
   vkGetImageMemoryRequirements(device, c->image, &needs);

   const VkMemoryAllocateInfo memory = {TYPE(MEMORY_ALLOCATE_INFO),
                                        .allocationSize = needs.size};
   RETRY(vkAllocateMemory(device, &memory, NULL, &c->memory));
   RETRY(vkBindImageMemory(device, c->image, c->memory, 0));

   const VkImageViewCreateInfo view = {
      TYPE(IMAGE_VIEW_CREATE_INFO), .image = c->image,
      .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = FORMAT,
      .subresourceRange = {COLOUR, 0, 1, 0, 1}};
   RETRY(vkCreateImageView(device, &view, NULL, &c->view));
}

static void
create_pass(struct canvas *c, VkDevice device)
{
   const VkRenderPassCreateInfo pass = {
      TYPE(RENDER_PASS_CREATE_INFO),
      .attachmentCount = 1,
      .pAttachments =
         &(VkAttachmentDescription){.format = FORMAT,
                                    .samples = VK_SAMPLE_COUNT_1_BIT,
                                    .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                    .finalLayout = LAYOUT},
      .subpassCount = 1,
      .pSubpasses =
         &(VkSubpassDescription){.colorAttachmentCount = 1,
                                 .pColorAttachments =
                                    &(VkAttachmentReference){0, LAYOUT}},
   };
   RETRY(vkCreateRenderPass(device, &pass, NULL, &c->pass));

   const VkFramebufferCreateInfo framebuffer = {
      TYPE(FRAMEBUFFER_CREATE_INFO),
      .renderPass = c->pass,
      .attachmentCount = 1,
      .pAttachments = &c->view,
      .width = CANVAS_SIDE,
      .height = CANVAS_SIDE,
      .layers = 1,
   };
   RETRY(vkCreateFramebuffer(device, &framebuffer, NULL, &c->framebuffer));
}

struct canvas
canvas_create(const struct rig *rig)
{
#define MODULE(code)                                                           \
   {                                                                           \
      TYPE(SHADER_MODULE_CREATE_INFO), NULL, 0, sizeof(code), code             \
   }
   static const VkShaderModuleCreateInfo modules[CANVAS_STAGES] = {
      MODULE(cover_vert), MODULE(cover_tesc), MODULE(cover_tese),
      MODULE(cover_geom), MODULE(cover_frag)};
   VkDevice device = rig->f.device;
   struct canvas c = {.rig = rig};

   create_image(&c, device);
   create_pass(&c, device);
   for (unsigned i = 0; i < CANVAS_STAGES; i++)
      RETRY(vkCreateShaderModule(device, &modules[i], NULL, &c.modules[i]));
   return c;
}

void
canvas_destroy(const struct canvas *canvas)
{
   VkDevice device = canvas->rig->f.device;

   for (unsigned i = 0; i < CANVAS_STAGES; i++)
      vkDestroyShaderModule(device, canvas->modules[i], NULL);
   vkDestroyFramebuffer(device, canvas->framebuffer, NULL);
   vkDestroyRenderPass(device, canvas->pass, NULL);
   vkDestroyImageView(device, canvas->view, NULL);
   vkDestroyImage(device, canvas->image, NULL);
   vkFreeMemory(device, canvas->memory, NULL);
}

#define STATE(type, name, ...)                                                 \
   &(const VkPipeline##type##StateCreateInfo)                                  \
   {                                                                           \
      TYPE(PIPELINE_##name##_STATE_CREATE_INFO), __VA_ARGS__                   \
   }

static const VkViewport viewport = {0, 0, CANVAS_SIDE, CANVAS_SIDE, 0, 1};
static const VkPipelineColorBlendAttachmentState red_only = {
   .colorWriteMask = VK_COLOR_COMPONENT_R_BIT};

static const VkGraphicsPipelineCreateInfo patches = {
   TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
   .stageCount = CANVAS_STAGES,
   .pVertexInputState = STATE(VertexInput, VERTEX_INPUT, .flags = 0),
   .pInputAssemblyState = STATE(InputAssembly, INPUT_ASSEMBLY,
                                .topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST),
   .pTessellationState =
      STATE(Tessellation, TESSELLATION, .patchControlPoints = 3),
   .pViewportState =
      STATE(Viewport, VIEWPORT, .viewportCount = 1, .pViewports = &viewport,
            .scissorCount = 1, .pScissors = &whole),
   .pRasterizationState = STATE(Rasterization, RASTERIZATION, .lineWidth = 1),
   .pMultisampleState =
      STATE(Multisample, MULTISAMPLE, .rasterizationSamples = 1),
   .pColorBlendState = STATE(ColorBlend, COLOR_BLEND, .attachmentCount = 1,
                             .pAttachments = &red_only),
};

VkPipeline
canvas_create_pipeline(const struct canvas *canvas, uint32_t word,
                       VkPipelineCache cache, VkPipelineCreateFlags flags)
{
   const VkSpecializationInfo constant = {
      1, &(VkSpecializationMapEntry){0, 0, sizeof(word)}, sizeof(word), &word};
   VkPipelineShaderStageCreateInfo stages[CANVAS_STAGES];
   VkGraphicsPipelineCreateInfo info = patches;
   VkPipeline pipeline;

   for (unsigned i = 0; i < CANVAS_STAGES; i++) {
      stages[i] = (VkPipelineShaderStageCreateInfo){
         TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = 1u << i,
         .module = canvas->modules[i], .pName = "main",
         .pSpecializationInfo = &constant};
   }
   info.flags = flags;
   info.pStages = stages;
   info.layout = canvas->rig->layout;
   info.renderPass = canvas->pass;
   RETRY(vkCreateGraphicsPipelines(canvas->rig->f.device, cache, 1, &info, NULL,
                                   &pipeline));
   return pipeline;
}

static void
barrier(VkCommandBuffer commands)
{
   const VkMemoryBarrier memory = {
      TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};

   vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &memory, 0,
                        NULL, 0, NULL);
}

/* The second clear and the copy are dispatches, and the rest are draws. */
void
canvas_record(const struct canvas *canvas, VkPipeline pipeline)
{
   VkCommandBuffer commands = canvas->rig->commands;
   VkImage image = canvas->image;
   const VkClearValue zero = {0};
   const VkRenderPassBeginInfo pass = {TYPE(RENDER_PASS_BEGIN_INFO),
                                       NULL,
                                       canvas->pass,
                                       canvas->framebuffer,
                                       whole,
                                       1,
                                       &zero};
   const VkImageBlit blit = {{COLOUR, 0, 0, 1},
                             {{0}, {CANVAS_SIDE, CANVAS_SIDE, 1}},
                             {COLOUR, 1, 0, 1},
                             {{0}, {HALF, HALF, 1}}};
   const VkBufferImageCopy copy = {.imageSubresource = blit.dstSubresource,
                                   .imageExtent = {HALF, HALF, 1}};

   vkCmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
   vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
   vkCmdDraw(commands, 3, 1, 0, 0);
   vkCmdEndRenderPass(commands);
   vkCmdClearColorImage(commands, image, LAYOUT, &zero.color, 1,
                        &(VkImageSubresourceRange){COLOUR, 1, 1, 0, 1});
   barrier(commands);
   vkCmdBlitImage(commands, image, LAYOUT, image, LAYOUT, 1, &blit,
                  VK_FILTER_NEAREST);
   barrier(commands);
   vkCmdCopyImageToBuffer(commands, image, LAYOUT, canvas->rig->buffer.buffer,
                          1, &copy);
   barrier(commands);
}

void
canvas_assert_filled(const struct canvas *canvas, uint32_t word)
{
   for (unsigned i = 0; i < HALF * HALF; i++)
      assert_int_equal(canvas->rig->buffer.words[i], word);
}

void
canvas_check(const struct canvas *canvas, VkPipeline pipeline, uint32_t word)
{
   canvas_record(canvas, pipeline);
   rig_run(canvas->rig);
   canvas_assert_filled(canvas, word);
   vkDestroyPipeline(canvas->rig->f.device, pipeline, NULL);
}
