/* The fixed-function state of a draw. All of it is kept as if it were dynamic:
 * a pipeline is a set of values, and a mask of those that binding it sets.
 */
#pragma once

#include "compiler/shader_info.h"
#include "intel/vulkan/core/device.h"

#define TVK_MAX_VIEWPORTS 16
#define TVK_MAX_VERTEX_BINDINGS 31
#define TVK_MAX_VERTEX_ATTRIBUTES 28
#define TVK_MAX_SAMPLES 16

/* An absent attachment has VK_FORMAT_UNDEFINED. */
struct tvk_attachment_formats {
   uint32_t view_mask, color_count;
   VkFormat colors[SHADER_MAX_COLOR_TARGETS], depth, stencil;
};

struct tvk_vertex_input {
   struct tvk_vertex_attribute {
      VkFormat format; /* VK_FORMAT_UNDEFINED if the location has none. */
      uint16_t binding, offset;
   } attributes[SHADER_MAX_LOCATIONS];
   uint32_t instanced; /* A bit for each binding. */
   uint32_t divisors[TVK_MAX_VERTEX_BINDINGS];
};

struct tvk_stencil_ops {
   VkStencilOp fail, pass, depth_fail;
   VkCompareOp compare;
};

struct tvk_depth_bias {
   float constant, clamp, slope;
};

struct tvk_line_stipple {
   uint32_t factor, pattern;
};

enum tvk_depth_clip {
   TVK_CLIP_NEVER = VK_FALSE,
   TVK_CLIP_ALWAYS = VK_TRUE,
   TVK_CLIP_UNLESS_CLAMPED,
};

/* Pairs are for the front face and then the back. */
struct tvk_graphics_state {
   struct tvk_vertex_input vertex_input;
   uint32_t strides[TVK_MAX_VERTEX_BINDINGS];
   VkPrimitiveTopology topology;
   bool primitive_restart;
   uint32_t patch_control_points;
   VkTessellationDomainOrigin domain_origin;

   uint32_t viewport_count;
   VkViewport viewports[TVK_MAX_VIEWPORTS];
   VkRect2D scissors[TVK_MAX_VIEWPORTS];
   bool depth_from_minus_one;

   bool discard, depth_clamp, depth_bias_enable;
   bool last_vertex_provokes, stipple_enable;
   enum tvk_depth_clip depth_clip;
   VkPolygonMode polygon_mode;
   VkCullModeFlags cull_mode;
   VkFrontFace front_face;
   struct tvk_depth_bias depth_bias;
   float line_width;
   VkLineRasterizationModeEXT line_mode;
   struct tvk_line_stipple stipple;

   uint32_t samples, sample_mask;
   bool alpha_to_coverage, alpha_to_one, own_sample_places;
   uint8_t sample_places[TVK_MAX_SAMPLES]; /* x and y, in sixteenths. */

   bool depth_test, depth_write, depth_bounds_test, stencil_test;
   VkCompareOp depth_compare;
   float depth_bounds[2];
   struct tvk_stencil_ops stencil_ops[2];
   uint8_t stencil_mask[2], stencil_write_mask[2], stencil_reference[2];

   bool logic_op_enable;
   VkLogicOp logic_op;
   VkBool32 blends[SHADER_MAX_COLOR_TARGETS];
   VkColorBlendEquationEXT equations[SHADER_MAX_COLOR_TARGETS];
   VkColorComponentFlags write_masks[SHADER_MAX_COLOR_TARGETS];
   uint8_t color_writes; /* A bit for each attachment. */
   float blend_constants[4];
};

struct tvk_pipeline_state {
   struct tvk_graphics_state values;
   /* A bit for each row of graphics_state.c's table that binding leaves. */
   uint64_t dynamic;
   /* Rasterisation is statically off, so no fragment shader is needed. */
   bool always_discards;
   bool sample_shading, multiview;
};

/* Reads only the parts of `info` that the specification says are valid. */
void tvk_pipeline_state_init(struct tvk_pipeline_state *state,
                             const VkGraphicsPipelineCreateInfo *info);

/* Sets what the pipeline does not leave dynamic. */
void tvk_pipeline_state_bind(const struct tvk_pipeline_state *state,
                             struct tvk_graphics_state *to);

void tvk_set_color_writes(struct tvk_graphics_state *state, uint32_t count,
                          const VkBool32 *enables);
void tvk_set_sample_places(struct tvk_graphics_state *state,
                           const VkSampleLocationsInfoEXT *info);
