/* Reads a pipeline's fixed-function state, and binds it. */
#include "intel/vulkan/cmd/graphics_state.h"

#include "intel/vulkan/pipeline/render_pass.h"

#define NEVER_DYNAMIC VK_DYNAMIC_STATE_MAX_ENUM
#define DYNAMIC(name) VK_DYNAMIC_STATE_##name

#define ROW(member, first, second)                                             \
   {                                                                           \
      offsetof(struct tvk_graphics_state, member),                             \
         sizeof(((struct tvk_graphics_state *)0)->member), {first, second},    \
   }
#define FIXED(member) ROW(member, NEVER_DYNAMIC, NEVER_DYNAMIC)
#define UNLESS(member, name) ROW(member, DYNAMIC(name), NEVER_DYNAMIC)

/* Every member of the state, with what makes it dynamic. */
static const struct {
   uint16_t offset, size;
   VkDynamicState dynamic[2];
} members[] = {
   UNLESS(vertex_input, VERTEX_INPUT_EXT),
   ROW(strides, DYNAMIC(VERTEX_INPUT_EXT),
       DYNAMIC(VERTEX_INPUT_BINDING_STRIDE)),
   UNLESS(topology, PRIMITIVE_TOPOLOGY),
   UNLESS(primitive_restart, PRIMITIVE_RESTART_ENABLE),
   FIXED(patch_control_points),
   UNLESS(domain_origin, TESSELLATION_DOMAIN_ORIGIN_EXT),
   UNLESS(viewport_count, VIEWPORT_WITH_COUNT),
   ROW(viewports, DYNAMIC(VIEWPORT), DYNAMIC(VIEWPORT_WITH_COUNT)),
   ROW(scissors, DYNAMIC(SCISSOR), DYNAMIC(SCISSOR_WITH_COUNT)),
   UNLESS(depth_from_minus_one, DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT),
   UNLESS(discard, RASTERIZER_DISCARD_ENABLE),
   UNLESS(depth_clamp, DEPTH_CLAMP_ENABLE_EXT),
   UNLESS(depth_clip, DEPTH_CLIP_ENABLE_EXT),
   UNLESS(depth_bias_enable, DEPTH_BIAS_ENABLE),
   UNLESS(last_vertex_provokes, PROVOKING_VERTEX_MODE_EXT),
   UNLESS(stipple_enable, LINE_STIPPLE_ENABLE_EXT),
   UNLESS(polygon_mode, POLYGON_MODE_EXT),
   UNLESS(cull_mode, CULL_MODE),
   UNLESS(front_face, FRONT_FACE),
   UNLESS(depth_bias, DEPTH_BIAS),
   UNLESS(line_width, LINE_WIDTH),
   UNLESS(line_mode, LINE_RASTERIZATION_MODE_EXT),
   UNLESS(stipple, LINE_STIPPLE_EXT),
   FIXED(samples),
   UNLESS(sample_mask, SAMPLE_MASK_EXT),
   FIXED(alpha_to_coverage),
   UNLESS(alpha_to_one, ALPHA_TO_ONE_ENABLE_EXT),
   UNLESS(own_sample_places, SAMPLE_LOCATIONS_ENABLE_EXT),
   UNLESS(sample_places, SAMPLE_LOCATIONS_EXT),
   UNLESS(depth_test, DEPTH_TEST_ENABLE),
   UNLESS(depth_write, DEPTH_WRITE_ENABLE),
   UNLESS(depth_bounds_test, DEPTH_BOUNDS_TEST_ENABLE),
   UNLESS(stencil_test, STENCIL_TEST_ENABLE),
   UNLESS(depth_compare, DEPTH_COMPARE_OP),
   UNLESS(depth_bounds, DEPTH_BOUNDS),
   UNLESS(stencil_ops, STENCIL_OP),
   UNLESS(stencil_mask, STENCIL_COMPARE_MASK),
   UNLESS(stencil_write_mask, STENCIL_WRITE_MASK),
   UNLESS(stencil_reference, STENCIL_REFERENCE),
   UNLESS(logic_op_enable, LOGIC_OP_ENABLE_EXT),
   UNLESS(logic_op, LOGIC_OP_EXT),
   UNLESS(blends, COLOR_BLEND_ENABLE_EXT),
   UNLESS(equations, COLOR_BLEND_EQUATION_EXT),
   UNLESS(write_masks, COLOR_WRITE_MASK_EXT),
   UNLESS(color_writes, COLOR_WRITE_ENABLE_EXT),
   UNLESS(blend_constants, BLEND_CONSTANTS),
};

static_assert(ARRAY_SIZE(members) <= 64, "each has a bit");

static uint64_t
dynamic_members(const VkPipelineDynamicStateCreateInfo *info)
{
   uint64_t mask = 0;

   for (uint32_t i = 0; info && i < info->dynamicStateCount; i++) {
      for (unsigned m = 0; m < ARRAY_SIZE(members); m++) {
         if (members[m].dynamic[0] == info->pDynamicStates[i] ||
             members[m].dynamic[1] == info->pDynamicStates[i])
            mask |= (uint64_t)1 << m;
      }
   }
   return mask;
}

static bool
is_fixed_at(const struct tvk_pipeline_state *state, size_t offset)
{
   foreach_bit(m, state->dynamic) {
      if (members[m].offset == offset)
         return false;
   }
   return true;
}

#define is_fixed(state, member)                                                \
   is_fixed_at(state, offsetof(struct tvk_graphics_state, member))

/* A part of the state that a pipeline lacks keeps what commands have set. */
static void
leave_out_between(struct tvk_pipeline_state *state, size_t first, size_t last)
{
   for (unsigned m = 0; m < ARRAY_SIZE(members); m++) {
      if (members[m].offset >= first && members[m].offset <= last &&
          members[m].dynamic[0] != NEVER_DYNAMIC)
         state->dynamic |= (uint64_t)1 << m;
   }
}

#define leave_out(state, first, last)                                          \
   leave_out_between(state, offsetof(struct tvk_graphics_state, first),        \
                     offsetof(struct tvk_graphics_state, last))

void
tvk_pipeline_state_bind(const struct tvk_pipeline_state *state,
                        struct tvk_graphics_state *to)
{
   foreach_bit(m, bit_mask(ARRAY_SIZE(members)) & ~state->dynamic) {
      memcpy((char *)to + members[m].offset,
             (const char *)&state->values + members[m].offset, members[m].size);
   }
}

static void
read_vertex_input(struct tvk_graphics_state *to,
                  const VkPipelineVertexInputStateCreateInfo *info)
{
   const VkPipelineVertexInputDivisorStateCreateInfoEXT *divisors = tvk_find(
      info->pNext, PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT);
   struct tvk_vertex_input *input = &to->vertex_input;

   for (uint32_t i = 0; i < info->vertexBindingDescriptionCount; i++) {
      VkVertexInputBindingDescription b = info->pVertexBindingDescriptions[i];
      to->strides[b.binding] = b.stride;
      input->instanced |= (uint32_t)b.inputRate << b.binding;
      input->divisors[b.binding] = 1;
   }
   for (uint32_t i = 0; divisors && i < divisors->vertexBindingDivisorCount;
        i++) {
      input->divisors[divisors->pVertexBindingDivisors[i].binding] =
         divisors->pVertexBindingDivisors[i].divisor;
   }
   for (uint32_t i = 0; i < info->vertexAttributeDescriptionCount; i++) {
      VkVertexInputAttributeDescription a =
         info->pVertexAttributeDescriptions[i];
      input->attributes[a.location] =
         (struct tvk_vertex_attribute){a.format, a.binding, a.offset};
   }
}

static void
read_tessellation(struct tvk_graphics_state *to,
                  const VkPipelineTessellationStateCreateInfo *info)
{
   const VkPipelineTessellationDomainOriginStateCreateInfo *origin = tvk_find(
      info->pNext, PIPELINE_TESSELLATION_DOMAIN_ORIGIN_STATE_CREATE_INFO);

   to->patch_control_points = info->patchControlPoints;
   if (origin)
      to->domain_origin = origin->domainOrigin;
}

static void
read_viewports(struct tvk_pipeline_state *state,
               const VkPipelineViewportStateCreateInfo *info)
{
   const VkPipelineViewportDepthClipControlCreateInfoEXT *control = tvk_find(
      info->pNext, PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT);
   struct tvk_graphics_state *to = &state->values;

   to->viewport_count = info->viewportCount;
   to->depth_from_minus_one = control && control->negativeOneToOne;
   for (uint32_t i = 0; is_fixed(state, viewports) && i < info->viewportCount;
        i++)
      to->viewports[i] = info->pViewports[i];
   for (uint32_t i = 0; is_fixed(state, scissors) && i < info->scissorCount;
        i++)
      to->scissors[i] = info->pScissors[i];
}

static void
read_raster_extensions(struct tvk_graphics_state *to, const void *chain)
{
   const VkPipelineRasterizationDepthClipStateCreateInfoEXT *clip =
      tvk_find(chain, PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT);
   const VkPipelineRasterizationProvokingVertexStateCreateInfoEXT *provoking =
      tvk_find(chain,
               PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT);
   const VkPipelineRasterizationLineStateCreateInfoEXT *line =
      tvk_find(chain, PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT);

   to->depth_clip = clip ? clip->depthClipEnable : TVK_CLIP_UNLESS_CLAMPED;
   to->last_vertex_provokes =
      provoking && provoking->provokingVertexMode ==
                      VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT;
   if (line) {
      to->line_mode = line->lineRasterizationMode;
      to->stipple_enable = line->stippledLineEnable;
      to->stipple = (struct tvk_line_stipple){line->lineStippleFactor,
                                              line->lineStipplePattern};
   }
}

static void
read_raster(struct tvk_graphics_state *to,
            const VkPipelineRasterizationStateCreateInfo *info)
{
   to->discard = info->rasterizerDiscardEnable;
   to->depth_clamp = info->depthClampEnable;
   to->polygon_mode = info->polygonMode;
   to->cull_mode = info->cullMode;
   to->front_face = info->frontFace;
   to->depth_bias_enable = info->depthBiasEnable;
   to->depth_bias =
      (struct tvk_depth_bias){info->depthBiasConstantFactor,
                              info->depthBiasClamp, info->depthBiasSlopeFactor};
   to->line_width = info->lineWidth;
   read_raster_extensions(to, info->pNext);
}

static unsigned
sixteenths(float place)
{
   return place > 0 ? MIN2((unsigned)(place * 16 + 0.5f), 15) : 0;
}

void
tvk_set_sample_places(struct tvk_graphics_state *state,
                      const VkSampleLocationsInfoEXT *info)
{
   for (uint32_t i = 0; i < MIN2(info->sampleLocationsCount, TVK_MAX_SAMPLES);
        i++) {
      VkSampleLocationEXT place = info->pSampleLocations[i];
      state->sample_places[i] = sixteenths(place.x) << 4 | sixteenths(place.y);
   }
}

static void
read_multisample(struct tvk_pipeline_state *state,
                 const VkPipelineMultisampleStateCreateInfo *info)
{
   const VkPipelineSampleLocationsStateCreateInfoEXT *places =
      tvk_find(info->pNext, PIPELINE_SAMPLE_LOCATIONS_STATE_CREATE_INFO_EXT);
   struct tvk_graphics_state *to = &state->values;

   to->samples = info->rasterizationSamples;
   to->sample_mask = is_fixed(state, sample_mask) && info->pSampleMask
                        ? *info->pSampleMask
                        : UINT32_MAX;
   to->alpha_to_coverage = info->alphaToCoverageEnable;
   to->alpha_to_one = info->alphaToOneEnable;
   to->own_sample_places = places && places->sampleLocationsEnable;
   if (places && is_fixed(state, sample_places) &&
       (to->own_sample_places || !is_fixed(state, own_sample_places)))
      tvk_set_sample_places(to, &places->sampleLocationsInfo);
   state->sample_shading = info->sampleShadingEnable &&
                           info->minSampleShading * (float)to->samples > 1;
}

static void
read_depth_stencil(struct tvk_graphics_state *to,
                   const VkPipelineDepthStencilStateCreateInfo *info)
{
   to->depth_test = info->depthTestEnable;
   to->depth_write = info->depthWriteEnable;
   to->depth_compare = info->depthCompareOp;
   to->depth_bounds_test = info->depthBoundsTestEnable;
   to->depth_bounds[0] = info->minDepthBounds;
   to->depth_bounds[1] = info->maxDepthBounds;
   to->stencil_test = info->stencilTestEnable;

   for (unsigned i = 0; i < 2; i++) {
      const VkStencilOpState *face = i ? &info->back : &info->front;
      to->stencil_ops[i] = (struct tvk_stencil_ops){
         face->failOp, face->passOp, face->depthFailOp, face->compareOp};
      to->stencil_mask[i] = face->compareMask;
      to->stencil_write_mask[i] = face->writeMask;
      to->stencil_reference[i] = face->reference;
   }
}

void
tvk_set_color_writes(struct tvk_graphics_state *state, uint32_t count,
                     const VkBool32 *enables)
{
   state->color_writes = UINT8_MAX;
   for (uint32_t i = 0; i < count; i++)
      state->color_writes &= ~(!enables[i] << i);
}

static void
read_attachment(struct tvk_graphics_state *to, uint32_t index,
                const VkPipelineColorBlendAttachmentState *from)
{
   to->blends[index] = from->blendEnable;
   to->write_masks[index] = from->colorWriteMask;
   to->equations[index] = (VkColorBlendEquationEXT){
      from->srcColorBlendFactor, from->dstColorBlendFactor, from->colorBlendOp,
      from->srcAlphaBlendFactor, from->dstAlphaBlendFactor, from->alphaBlendOp,
   };
}

static void
read_blend(struct tvk_pipeline_state *state,
           const VkPipelineColorBlendStateCreateInfo *info)
{
   const VkPipelineColorWriteCreateInfoEXT *writes =
      tvk_find(info->pNext, PIPELINE_COLOR_WRITE_CREATE_INFO_EXT);
   struct tvk_graphics_state *to = &state->values;

   to->logic_op_enable = info->logicOpEnable;
   to->logic_op = info->logicOp;
   memcpy(to->blend_constants, info->blendConstants,
          sizeof(to->blend_constants));
   if (is_fixed(state, blends) || is_fixed(state, equations) ||
       is_fixed(state, write_masks)) {
      for (uint32_t i = 0; i < info->attachmentCount; i++)
         read_attachment(to, i, &info->pAttachments[i]);
   }
   if (writes && is_fixed(state, color_writes))
      tvk_set_color_writes(to, writes->attachmentCount,
                           writes->pColorWriteEnables);
}

static bool
tessellates(const VkGraphicsPipelineCreateInfo *info)
{
   for (uint32_t i = 0; i < info->stageCount; i++) {
      if (info->pStages[i].stage == VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT)
         return true;
   }
   return false;
}

static struct tvk_attachment_formats
attachment_formats(const VkGraphicsPipelineCreateInfo *info, bool rasterizes)
{
   if (info->renderPass)
      return tvk_subpass_formats(tvk_render_pass(info->renderPass),
                                 info->subpass);

   const VkPipelineRenderingCreateInfo *rendering =
      tvk_find(info->pNext, PIPELINE_RENDERING_CREATE_INFO);
   if (!rendering)
      return (struct tvk_attachment_formats){0};

   struct tvk_attachment_formats formats = {
      .view_mask = rendering->viewMask,
      .color_count = rasterizes ? rendering->colorAttachmentCount : 0,
      .depth = rendering->depthAttachmentFormat,
      .stencil = rendering->stencilAttachmentFormat,
   };
   for (uint32_t i = 0; i < formats.color_count; i++)
      formats.colors[i] = rendering->pColorAttachmentFormats[i];
   return formats;
}

static bool
has_color(const struct tvk_attachment_formats *formats)
{
   for (uint32_t i = 0; i < formats->color_count; i++) {
      if (formats->colors[i])
         return true;
   }
   return false;
}

/* The parts that are ignored if nothing is drawn, or nothing takes it. One that
 * is needed may still be NULL if it is all dynamic, and then what its
 * extensions would say has its default.
 */
static void
read_rasterized_parts(struct tvk_pipeline_state *state,
                      const VkGraphicsPipelineCreateInfo *info)
{
   bool rasterizes = !state->always_discards;
   struct tvk_attachment_formats formats = attachment_formats(info, rasterizes);

   state->multiview = formats.view_mask;
   if (!rasterizes)
      leave_out(state, viewport_count, depth_from_minus_one);
   else if (info->pViewportState)
      read_viewports(state, info->pViewportState);

   if (rasterizes && info->pMultisampleState)
      read_multisample(state, info->pMultisampleState);
   else
      leave_out(state, samples, sample_places);

   if (!rasterizes || !(formats.depth || formats.stencil))
      leave_out(state, depth_test, stencil_reference);
   else if (info->pDepthStencilState)
      read_depth_stencil(&state->values, info->pDepthStencilState);

   if (!rasterizes || !has_color(&formats))
      leave_out(state, logic_op_enable, blend_constants);
   else if (info->pColorBlendState)
      read_blend(state, info->pColorBlendState);
}

void
tvk_pipeline_state_init(struct tvk_pipeline_state *state,
                        const VkGraphicsPipelineCreateInfo *info)
{
   struct tvk_graphics_state *to = &state->values;

   *state = (struct tvk_pipeline_state){
      .dynamic = dynamic_members(info->pDynamicState),
      .values = {.depth_clip = TVK_CLIP_UNLESS_CLAMPED,
                 .samples = 1,
                 .color_writes = UINT8_MAX},
   };
   if (is_fixed(state, vertex_input) && info->pVertexInputState)
      read_vertex_input(to, info->pVertexInputState);
   if (info->pInputAssemblyState) {
      to->topology = info->pInputAssemblyState->topology;
      to->primitive_restart = info->pInputAssemblyState->primitiveRestartEnable;
   }
   if (tessellates(info))
      read_tessellation(to, info->pTessellationState);
   if (info->pRasterizationState)
      read_raster(to, info->pRasterizationState);

   state->always_discards = to->discard && is_fixed(state, discard);
   read_rasterized_parts(state, info);
}
