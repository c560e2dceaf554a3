/* The commands that set dynamic state. */
#include "intel/vulkan/cmd/emit.h"

/* The state, for a change that concerns these packets. */
static struct tvk_graphics_state *
change(VkCommandBuffer handle, enum tvk_dirty dirty)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);

   cmd->hardware.dirty |= dirty;
   return &cmd->bound.state;
}

#define SETTER(command, Type, member, dirty)                                   \
   void tvk_CmdSet##command(VkCommandBuffer cmd, Type value)                   \
   {                                                                           \
      change(cmd, TVK_DIRTY_##dirty)->member = value;                          \
   }

SETTER(PrimitiveTopology, VkPrimitiveTopology, topology, ASSEMBLY)
SETTER(PrimitiveRestartEnable, VkBool32, primitive_restart, ASSEMBLY)
SETTER(PatchControlPointsEXT, uint32_t, patch_control_points, ASSEMBLY)
SETTER(RasterizerDiscardEnable, VkBool32, discard, RASTER)
SETTER(DepthBiasEnable, VkBool32, depth_bias_enable, RASTER)
SETTER(CullMode, VkCullModeFlags, cull_mode, RASTER)
SETTER(FrontFace, VkFrontFace, front_face, RASTER)
SETTER(LineWidth, float, line_width, RASTER)
SETTER(DepthTestEnable, VkBool32, depth_test, DEPTH_STENCIL)
SETTER(DepthWriteEnable, VkBool32, depth_write, DEPTH_STENCIL)
SETTER(DepthCompareOp, VkCompareOp, depth_compare, DEPTH_STENCIL)
SETTER(DepthBoundsTestEnable, VkBool32, depth_bounds_test, DEPTH_STENCIL)
SETTER(StencilTestEnable, VkBool32, stencil_test, DEPTH_STENCIL)
SETTER(LogicOpEXT, VkLogicOp, logic_op, BLEND)
SETTER(LogicOpEnableEXT, VkBool32, logic_op_enable, BLEND)
SETTER(AlphaToOneEnableEXT, VkBool32, alpha_to_one, BLEND)
SETTER(TessellationDomainOriginEXT, VkTessellationDomainOrigin, domain_origin,
       SHADERS)
SETTER(DepthClampEnableEXT, VkBool32, depth_clamp, VIEWPORT)
SETTER(DepthClipNegativeOneToOneEXT, VkBool32, depth_from_minus_one, VIEWPORT)
SETTER(DepthClipEnableEXT, VkBool32, depth_clip, RASTER)
SETTER(PolygonModeEXT, VkPolygonMode, polygon_mode, RASTER)
/* A geometry shader's strips are ordered by it too. */
SETTER(ProvokingVertexModeEXT, VkProvokingVertexModeEXT, last_vertex_provokes,
       RASTER | TVK_DIRTY_SHADERS)
SETTER(LineRasterizationModeEXT, VkLineRasterizationModeEXT, line_mode, RASTER)
SETTER(LineStippleEnableEXT, VkBool32, stipple_enable, RASTER)
SETTER(SampleLocationsEnableEXT, VkBool32, own_sample_places, SAMPLES)

#define TARGETS_SETTER(command, Type, member)                                  \
   void tvk_CmdSet##command(VkCommandBuffer cmd, uint32_t first,               \
                            uint32_t count, const Type *values)                \
   {                                                                           \
      memcpy(change(cmd, TVK_DIRTY_BLEND)->member + first, values,             \
             count * sizeof(Type));                                            \
   }

TARGETS_SETTER(ColorBlendEnableEXT, VkBool32, blends)
TARGETS_SETTER(ColorBlendEquationEXT, VkColorBlendEquationEXT, equations)
TARGETS_SETTER(ColorWriteMaskEXT, VkColorComponentFlags, write_masks)

void
tvk_CmdSetSampleMaskEXT(VkCommandBuffer cmd,
                        UNUSED VkSampleCountFlagBits samples,
                        const VkSampleMask *mask)
{
   change(cmd, TVK_DIRTY_SAMPLES)->sample_mask = *mask;
}

void
tvk_CmdSetVertexInputEXT(
   VkCommandBuffer cmd, uint32_t binding_count,
   const VkVertexInputBindingDescription2EXT *bindings,
   uint32_t attribute_count,
   const VkVertexInputAttributeDescription2EXT *attributes)
{
   struct tvk_graphics_state *state = change(cmd, TVK_DIRTY_VERTEX_INPUT);
   struct tvk_vertex_input *input = &state->vertex_input;

   *input = (struct tvk_vertex_input){0};
   for (uint32_t i = 0; i < binding_count; i++) {
      const VkVertexInputBindingDescription2EXT *b = &bindings[i];
      state->strides[b->binding] = b->stride;
      input->instanced |= (uint32_t)b->inputRate << b->binding;
      input->divisors[b->binding] = b->divisor;
   }
   for (uint32_t i = 0; i < attribute_count; i++) {
      const VkVertexInputAttributeDescription2EXT *a = &attributes[i];
      input->attributes[a->location] =
         (struct tvk_vertex_attribute){a->format, a->binding, a->offset};
   }
}

void
tvk_CmdSetViewport(VkCommandBuffer cmd, uint32_t first, uint32_t count,
                   const VkViewport *viewports)
{
   memcpy(change(cmd, TVK_DIRTY_VIEWPORT)->viewports + first, viewports,
          count * sizeof(*viewports));
}

void
tvk_CmdSetViewportWithCount(VkCommandBuffer cmd, uint32_t count,
                            const VkViewport *viewports)
{
   change(cmd, TVK_DIRTY_VIEWPORT)->viewport_count = count;
   tvk_CmdSetViewport(cmd, 0, count, viewports);
}

void
tvk_CmdSetScissor(VkCommandBuffer cmd, uint32_t first, uint32_t count,
                  const VkRect2D *scissors)
{
   memcpy(change(cmd, TVK_DIRTY_VIEWPORT)->scissors + first, scissors,
          count * sizeof(*scissors));
}

void
tvk_CmdSetScissorWithCount(VkCommandBuffer cmd, uint32_t count,
                           const VkRect2D *scissors)
{
   tvk_CmdSetScissor(cmd, 0, count, scissors);
}

void
tvk_CmdSetDepthBias(VkCommandBuffer cmd, float constant, float clamp,
                    float slope)
{
   change(cmd, TVK_DIRTY_RASTER)->depth_bias =
      (struct tvk_depth_bias){constant, clamp, slope};
}

void
tvk_CmdSetLineStippleEXT(VkCommandBuffer cmd, uint32_t factor, uint16_t pattern)
{
   change(cmd, TVK_DIRTY_RASTER)->stipple =
      (struct tvk_line_stipple){factor, pattern};
}

void
tvk_CmdSetSampleLocationsEXT(VkCommandBuffer cmd,
                             const VkSampleLocationsInfoEXT *info)
{
   tvk_set_sample_places(change(cmd, TVK_DIRTY_SAMPLES), info);
}

void
tvk_CmdSetDepthBounds(VkCommandBuffer cmd, float low, float high)
{
   float *bounds = change(cmd, TVK_DIRTY_DEPTH_STENCIL)->depth_bounds;

   bounds[0] = low;
   bounds[1] = high;
}

void
tvk_CmdSetStencilOp(VkCommandBuffer cmd, VkStencilFaceFlags faces,
                    VkStencilOp fail, VkStencilOp pass, VkStencilOp depth_fail,
                    VkCompareOp compare)
{
   foreach_bit(face, faces) {
      change(cmd, TVK_DIRTY_DEPTH_STENCIL)->stencil_ops[face] =
         (struct tvk_stencil_ops){fail, pass, depth_fail, compare};
   }
}

void
tvk_CmdSetStencilCompareMask(VkCommandBuffer cmd, VkStencilFaceFlags faces,
                             uint32_t value)
{
   foreach_bit(face, faces)
      change(cmd, TVK_DIRTY_DEPTH_STENCIL)->stencil_mask[face] = value;
}

void
tvk_CmdSetStencilWriteMask(VkCommandBuffer cmd, VkStencilFaceFlags faces,
                           uint32_t value)
{
   foreach_bit(face, faces)
      change(cmd, TVK_DIRTY_DEPTH_STENCIL)->stencil_write_mask[face] = value;
}

void
tvk_CmdSetStencilReference(VkCommandBuffer cmd, VkStencilFaceFlags faces,
                           uint32_t value)
{
   foreach_bit(face, faces)
      change(cmd, TVK_DIRTY_DEPTH_STENCIL)->stencil_reference[face] = value;
}

void
tvk_CmdSetBlendConstants(VkCommandBuffer cmd, const float constants[4])
{
   memcpy(change(cmd, TVK_DIRTY_BLEND)->blend_constants, constants,
          4 * sizeof(float));
}

void
tvk_CmdSetColorWriteEnableEXT(VkCommandBuffer cmd, uint32_t count,
                              const VkBool32 *enables)
{
   tvk_set_color_writes(change(cmd, TVK_DIRTY_BLEND), count, enables);
}

void
tvk_refuse_command(VkCommandBuffer handle)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);

   tvk_cmd_fail(
      cmd,
      tvk_error(cmd->device, VK_ERROR_FEATURE_NOT_PRESENT,
                "a command sets dynamic state whose feature is not supported"));
}
