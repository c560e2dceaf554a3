/* A scene's shaders and fixed-function state as a Vulkan pipeline. */
#include "intel/tests/harness/vulkan.h"

#include "default_vert.h"

enum {
   DEPTH_ATTACHMENT = SHADER_MAX_COLOR_TARGETS,
   INPUT_ATTACHMENT,
   MAX_ATTACHMENTS,
};

static VkPipelineShaderStageCreateInfo
create_stage(struct vulkan_job *job, enum shader_stage stage,
             VkShaderStageFlagBits bit)
{
   struct module module = job->scene->modules[stage];
   if (!module.size)
      module = (struct module){default_vert, sizeof(default_vert)};

   VkShaderModuleCreateInfo info = {TYPE(SHADER_MODULE_CREATE_INFO),
                                    .codeSize = module.size,
                                    .pCode = module.words};
   CHECK(job,
         vkCreateShaderModule(job->device, &info, NULL, &job->modules[stage]));
   return (VkPipelineShaderStageCreateInfo){
      TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = bit,
      .module = job->modules[stage], .pName = "main"};
}

static const struct resource *
find_attachment(const struct scene *scene, uint32_t use)
{
   if (use < DEPTH_ATTACHMENT)
      return scene_find(scene, RESOURCE_COLOUR, use);
   if (use == DEPTH_ATTACHMENT)
      return scene_find(scene, RESOURCE_DEPTH, 0);

   vec_foreach(&scene->resources, r) {
      if (r->is_subpass_input)
         return r;
   }
   return NULL;
}

/* Returns the number of colour locations, unused ones included. */
static uint32_t
create_render_pass(struct vulkan_job *job)
{
   const struct scene *scene = job->scene;
   const VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
   VkAttachmentDescription attachments[MAX_ATTACHMENTS];
   VkAttachmentReference uses[MAX_ATTACHMENTS];
   VkImageView views[MAX_ATTACHMENTS];
   VkSubpassDescription subpass = {
      .pColorAttachments = uses,
      .pDepthStencilAttachment = &uses[DEPTH_ATTACHMENT],
      .inputAttachmentCount = 1,
      .pInputAttachments = &uses[INPUT_ATTACHMENT],
   };
   uint32_t count = 0;

   for (uint32_t i = 0; i < MAX_ATTACHMENTS; i++) {
      const struct resource *r = find_attachment(scene, i);
      uses[i] =
         (VkAttachmentReference){r ? count : VK_ATTACHMENT_UNUSED, general};
      if (!r)
         continue;
      if (r->kind == RESOURCE_COLOUR)
         subpass.colorAttachmentCount = i + 1;
      views[count] = job->resources[resource_number(scene, r)].image_view;
      attachments[count++] = (VkAttachmentDescription){
         .format = vulkan_format(r),
         .samples = scene->samples,
         .initialLayout = general,
         .finalLayout = general,
      };
   }

   VkRenderPassCreateInfo pass = {
      TYPE(RENDER_PASS_CREATE_INFO), .attachmentCount = count,
      .pAttachments = attachments, .subpassCount = 1, .pSubpasses = &subpass};
   CHECK(job, vkCreateRenderPass(job->device, &pass, NULL, &job->pass));
   VkFramebufferCreateInfo framebuffer = {
      TYPE(FRAMEBUFFER_CREATE_INFO),
      .renderPass = job->pass,
      .attachmentCount = count,
      .pAttachments = views,
      .width = scene->width,
      .height = scene->height,
      .layers = 1,
   };
   CHECK(job, vkCreateFramebuffer(job->device, &framebuffer, NULL,
                                  &job->framebuffer));
   return subpass.colorAttachmentCount;
}

/* Each attribute has a vertex buffer of its own, numbered as its location. */
static VkPipelineVertexInputStateCreateInfo
describe_attributes(struct vulkan_job *job)
{
   VkVertexInputBindingDescription *bindings = arena_alloc(
      job->arena, VkVertexInputBindingDescription, SHADER_MAX_LOCATIONS);
   VkVertexInputAttributeDescription *attributes = arena_alloc(
      job->arena, VkVertexInputAttributeDescription, SHADER_MAX_LOCATIONS);
   uint32_t count = 0;

   for (uint32_t i = 0; i < SHADER_MAX_LOCATIONS; i++) {
      const struct resource *r = scene_find(job->scene, RESOURCE_ATTRIBUTE, i);
      if (!r)
         continue;
      bindings[count] = (VkVertexInputBindingDescription){
         i, 4 * r->shape.width, VK_VERTEX_INPUT_RATE_VERTEX};
      attributes[count++] =
         (VkVertexInputAttributeDescription){i, i, vulkan_format(r), 0};
   }
   return (VkPipelineVertexInputStateCreateInfo){
      TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
      .vertexBindingDescriptionCount = count,
      .pVertexBindingDescriptions = bindings,
      .vertexAttributeDescriptionCount = count,
      .pVertexAttributeDescriptions = attributes,
   };
}

static uint32_t
create_graphics_stages(struct vulkan_job *job,
                       VkPipelineShaderStageCreateInfo *stages)
{
   static const VkShaderStageFlagBits bits[SCENE_STAGES] = {
      [SHADER_VERTEX] = VK_SHADER_STAGE_VERTEX_BIT,
      [SHADER_TESS_CONTROL] = VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
      [SHADER_TESS_EVALUATION] = VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
      [SHADER_GEOMETRY] = VK_SHADER_STAGE_GEOMETRY_BIT,
      [SHADER_FRAGMENT] = VK_SHADER_STAGE_FRAGMENT_BIT,
   };
   uint32_t count = 0;

   for (enum shader_stage stage = 0; stage < SCENE_STAGES; stage++) {
      if (stage == SHADER_VERTEX || job->scene->modules[stage].size)
         stages[count++] = create_stage(job, stage, bits[stage]);
   }
   return count;
}

static void
create_graphics_pipeline(struct vulkan_job *job)
{
   const struct scene *scene = job->scene;
   bool has_depth = scene_find(scene, RESOURCE_DEPTH, 0);
   VkPipelineColorBlendAttachmentState blends[SHADER_MAX_COLOR_TARGETS];
   for (unsigned i = 0; i < ARRAY_SIZE(blends); i++)
      blends[i] = (VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf};
   blends[0].blendEnable = scene->blends;
   if (scene->blends) {
      blends[0].srcColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC1_COLOR;
      blends[0].srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC1_ALPHA;
   }

   VkPipelineShaderStageCreateInfo stages[SCENE_STAGES];
   VkPipelineTessellationStateCreateInfo tessellation = {
      TYPE(PIPELINE_TESSELLATION_STATE_CREATE_INFO),
      .patchControlPoints = scene->patch_vertices};
   VkPipelineVertexInputStateCreateInfo input = describe_attributes(job);
   VkPipelineInputAssemblyStateCreateInfo assembly = {
      TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
      .topology = scene->patch_vertices ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST
                                        : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
   VkPipelineViewportStateCreateInfo viewport = {
      TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),
      .viewportCount = 1,
      .pViewports = &(VkViewport){0, 0, SCENE_VIEWPORT, SCENE_VIEWPORT, 0, 1},
      .scissorCount = 1,
      .pScissors = &(VkRect2D){.extent = {scene->width, scene->height}},
   };
   VkPipelineRasterizationStateCreateInfo raster = {
      TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1};
   VkPipelineMultisampleStateCreateInfo multisample = {
      TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
      .rasterizationSamples = scene->samples,
      .sampleShadingEnable = scene->sample_shading, .minSampleShading = 1,
      .alphaToCoverageEnable = scene->alpha_to_coverage};
   VkPipelineDepthStencilStateCreateInfo depth = {
      TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO),
      .depthTestEnable = has_depth, .depthWriteEnable = has_depth,
      .depthCompareOp = VK_COMPARE_OP_LESS};
   VkPipelineColorBlendStateCreateInfo blend = {
      TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
      .attachmentCount = create_render_pass(job), .pAttachments = blends};

   VkGraphicsPipelineCreateInfo info = {
      TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
      .stageCount = create_graphics_stages(job, stages),
      .pStages = stages,
      .pVertexInputState = &input,
      .pInputAssemblyState = &assembly,
      .pTessellationState = &tessellation,
      .pViewportState = &viewport,
      .pRasterizationState = &raster,
      .pMultisampleState = &multisample,
      .pDepthStencilState = &depth,
      .pColorBlendState = &blend,
      .layout = job->layout,
      .renderPass = job->pass,
   };
   CHECK(job, vkCreateGraphicsPipelines(job->device, VK_NULL_HANDLE, 1, &info,
                                        NULL, &job->pipeline));
}

void
vulkan_create_pipeline(struct vulkan_job *job)
{
   if (scene_is_draw(job->scene)) {
      create_graphics_pipeline(job);
      return;
   }
   VkComputePipelineCreateInfo info = {
      TYPE(COMPUTE_PIPELINE_CREATE_INFO),
      .stage = create_stage(job, SHADER_COMPUTE, VK_SHADER_STAGE_COMPUTE_BIT),
      .layout = job->layout,
   };
   CHECK(job, vkCreateComputePipelines(job->device, VK_NULL_HANDLE, 1, &info,
                                       NULL, &job->pipeline));
}

void
vulkan_destroy_pipeline(struct vulkan_job *job)
{
   vkDestroyPipeline(job->device, job->pipeline, NULL);
   vkDestroyFramebuffer(job->device, job->framebuffer, NULL);
   vkDestroyRenderPass(job->device, job->pass, NULL);
   for (unsigned stage = 0; stage < SCENE_STAGES; stage++)
      vkDestroyShaderModule(job->device, job->modules[stage], NULL);
}
