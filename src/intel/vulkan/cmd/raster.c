/* The state of the clipper, of setup and of the rasteriser. */
#include "intel/vulkan/cmd/emit.h"
#include "intel/vulkan/core/instance.h"

#define LAST_PIXEL 16383
#define CLIP_REJECT_ALL 3
#define MIN_POINT_WIDTH 0.125f
#define MAX_POINT_WIDTH 255.875f

/* Whose rules the rasteriser follows. */
enum {
   API_OPENGL,
   API_DX10_1 = 2,
};

/* The guard band takes in every pixel, and stays within what setup can hold. */
static void
describe_axis(struct gen_viewport *viewport, unsigned axis, float start,
              float size)
{
   float scale = size / 2, centre = start + scale;
   float middle = tvk_clamp(centre, 0, LAST_PIXEL);
   float low = scale != 0 ? (middle - LAST_PIXEL - 1 - centre) / scale : -1;
   float high = scale != 0 ? (middle + LAST_PIXEL + 1 - centre) / scale : 1;

   viewport->scale[axis] = scale;
   viewport->translate[axis] = centre;
   viewport->guard_low[axis] = fminf(low, high);
   viewport->guard_high[axis] = fmaxf(low, high);

   /* Only these cut what the guard band lets through. A pixel goes by its
    * centre, so that viewports which meet within one do not share it.
    */
   viewport->first[axis] = ceilf(fminf(start, start + size) - 0.5f);
   viewport->last[axis] = ceilf(fmaxf(start, start + size) - 0.5f) - 1;
}

static struct gen_viewport
describe_viewport(const VkViewport *from, bool depth_from_minus_one)
{
   struct gen_viewport viewport;
   float depth = from->maxDepth - from->minDepth;

   describe_axis(&viewport, 0, from->x, from->width);
   describe_axis(&viewport, 1, from->y, from->height);
   viewport.scale[2] = depth_from_minus_one ? depth / 2 : depth;
   viewport.translate[2] =
      from->minDepth + (depth_from_minus_one ? depth / 2 : 0);
   return viewport;
}

static struct gen_depth_range
describe_depth_range(const VkViewport *viewport, bool clamps)
{
   if (!clamps)
      return (struct gen_depth_range){.low = 0, .high = 1};
   return (struct gen_depth_range){
      .low = fminf(viewport->minDepth, viewport->maxDepth),
      .high = fmaxf(viewport->minDepth, viewport->maxDepth),
   };
}

static struct gen_scissor
describe_scissor(VkRect2D area)
{
   if (!area.extent.width || !area.extent.height ||
       MAX2(area.offset.x, area.offset.y) > LAST_PIXEL)
      return (struct gen_scissor){.first = {1, 1}};
   return (struct gen_scissor){
      .first = {area.offset.x, area.offset.y},
      .last = {MIN2(area.offset.x + area.extent.width - 1, LAST_PIXEL),
               MIN2(area.offset.y + area.extent.height - 1, LAST_PIXEL)},
   };
}

void
tvk_emit_viewports(struct tvk_cmd *cmd)
{
   const struct tvk_graphics_state *state = &cmd->bound.state;
   unsigned ver = cmd->device->ver, count = MAX2(state->viewport_count, 1);
   struct tvk_state viewports =
      tvk_cmd_state(cmd, count * GEN_VIEWPORT_DWORDS * 4);
   struct tvk_state ranges =
      tvk_cmd_state(cmd, count * GEN_DEPTH_RANGE_DWORDS * 4);
   struct tvk_state scissors =
      tvk_cmd_state(cmd, count * GEN_SCISSOR_DWORDS * 4);

   for (unsigned i = 0; i < count; i++) {
      struct gen_viewport viewport =
         describe_viewport(&state->viewports[i], state->depth_from_minus_one);
      struct gen_depth_range range =
         describe_depth_range(&state->viewports[i], state->depth_clamp);
      struct gen_scissor scissor = describe_scissor(state->scissors[i]);

      viewports.map = gen_pack_viewport(ver, viewports.map, &viewport);
      ranges.map = gen_pack_depth_range(ver, ranges.map, &range);
      scissors.map = gen_pack_scissor(ver, scissors.map, &scissor);
   }
   tvk_emit(cmd, viewport_state_pointers_sf_clip,
            .offset = tvk_dynamic_offset(viewports));
   tvk_emit(cmd, viewport_state_pointers_cc,
            .offset = tvk_dynamic_offset(ranges));
   tvk_emit(cmd, scissor_state_pointers,
            .offset = tvk_dynamic_offset(scissors));
}

/* Whether points, lines or filled triangles are what is drawn in the end. */
static VkPolygonMode
drawn_as(const struct tvk_cmd *cmd)
{
   switch (tvk_primitive_vertices(cmd)) {
   case 1: return VK_POLYGON_MODE_POINT;
   case 2: return VK_POLYGON_MODE_LINE;
   default: return cmd->bound.state.polygon_mode;
   }
}

struct provoking {
   uint32_t fan, line, triangle;
};

static struct provoking
provoking_vertices(const struct tvk_graphics_state *state)
{
   return state->last_vertex_provokes ? (struct provoking){2, 1, 2}
                                      : (struct provoking){1, 0, 0};
}

/* A wide point or line may reach into the viewport from outside. */
static void
emit_clip(struct tvk_cmd *cmd)
{
   const unsigned linear_modes = 7 << 3;
   const struct tvk_graphics_state *state = &cmd->bound.state;
   const struct gen_kernel *fragment = tvk_cmd_kernel(cmd, TVK_FRAGMENT);
   struct provoking provoking = provoking_vertices(state);

   tvk_emit(
      cmd, clip, .enable = true, .statistics = !cmd->bound.internal,
      .mode = state->discard ? CLIP_REJECT_ALL : 0, .early_cull = true,
      .guard_band = true,
      .viewport_test = drawn_as(cmd) == VK_POLYGON_MODE_FILL,
      .depth_from_zero = !state->depth_from_minus_one,
      .linear = fragment && fragment->fragment.barycentric_modes & linear_modes,
      .fan_provoking = provoking.fan, .line_provoking = provoking.line,
      .other_provoking = provoking.triangle,
      .last_viewport = MAX2(state->viewport_count, 1) - 1,
      .min_point_width = MIN_POINT_WIDTH, .max_point_width = MAX_POINT_WIDTH);
}

static bool
draws_bresenham_lines(const struct tvk_cmd *cmd)
{
   const struct tvk_graphics_state *state = &cmd->bound.state;

   if (drawn_as(cmd) != VK_POLYGON_MODE_LINE)
      return false;
   return state->line_mode == VK_LINE_RASTERIZATION_MODE_DEFAULT_EXT
             ? state->samples <= 1
             : state->line_mode == VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT;
}

static float
line_width(const struct tvk_cmd *cmd)
{
   const float *range =
      cmd->device->physical->properties.core.limits.lineWidthRange;
   return tvk_clamp(cmd->bound.state.line_width, range[0], range[1]);
}

void
tvk_emit_raster(struct tvk_cmd *cmd)
{
   static const uint8_t cull_modes[] = {
      [VK_CULL_MODE_NONE] = 1,
      [VK_CULL_MODE_FRONT_BIT] = 2,
      [VK_CULL_MODE_BACK_BIT] = 3,
      [VK_CULL_MODE_FRONT_AND_BACK] = 0,
   };
   const struct tvk_graphics_state *state = &cmd->bound.state;
   struct provoking provoking = provoking_vertices(state);
   bool bresenham = draws_bresenham_lines(cmd), bias = state->depth_bias_enable;
   bool clips = state->depth_clip == TVK_CLIP_UNLESS_CLAMPED
                   ? !state->depth_clamp
                   : state->depth_clip == TVK_CLIP_ALWAYS;

   emit_clip(cmd);
   tvk_emit(cmd, sf, .transform = true, .statistics = !cmd->bound.internal,
            .line_width = line_width(cmd), .point_width = 1,
            .fixed_point_width =
               !tvk_cmd_last_kernel(cmd)->vertex.writes_point_size,
            .release_singly = cmd->hardware.release_singly,
            .fan_provoking = provoking.fan, .line_provoking = provoking.line,
            .triangle_provoking = provoking.triangle);
   tvk_emit(
      cmd, raster, .scissor = true, .clip_near = clips, .clip_far = clips,
      .front_fill = state->polygon_mode, .back_fill = state->polygon_mode,
      .multisample = !bresenham, .api = bresenham ? API_OPENGL : API_DX10_1,
      .cull = cull_modes[state->cull_mode],
      .front_is_ccw = state->front_face == VK_FRONT_FACE_COUNTER_CLOCKWISE,
      .bias_points = bias, .bias_lines = bias, .bias_solid = bias,
      .bias_constant = state->depth_bias.constant,
      .bias_slope = state->depth_bias.slope,
      .bias_clamp = state->depth_bias.clamp);
   if (state->stipple_enable) {
      tvk_emit(cmd, line_stipple, .pattern = state->stipple.pattern,
               .repeat = state->stipple.factor,
               .inverse = 1.0f / (float)MAX2(state->stipple.factor, 1));
   }
}

/* Vulkan's standard places for n samples start at index n - 1. */
static const uint8_t standard_places[2 * TVK_MAX_SAMPLES - 1] = {
   0x88, 0xcc, 0x44, 0x62, 0xe6, 0x2a, 0xae, 0x95, 0x7b, 0xd9, 0x53,
   0x3d, 0x17, 0xbf, 0xf1, 0x99, 0x75, 0x5a, 0xc7, 0x36, 0xad, 0xdb,
   0xb3, 0x6e, 0x81, 0x42, 0x2c, 0x08, 0xf4, 0xef, 0x10,
};

static void
copy_places(uint32_t *to, const struct tvk_graphics_state *state,
            unsigned samples, unsigned first, unsigned count)
{
   const uint8_t *places = state->own_sample_places && state->samples == samples
                              ? state->sample_places
                              : &standard_places[samples - 1];

   for (unsigned i = 0; i < count; i++)
      to[i] = places[first + i];
}

void
tvk_emit_samples(struct tvk_cmd *cmd)
{
   const struct tvk_graphics_state *state = &cmd->bound.state;
   unsigned samples = MAX2(state->samples, 1);
   struct gen_sample_pattern pattern;

   copy_places(&pattern.of_1, state, 1, 0, 1);
   copy_places(pattern.of_2, state, 2, 0, 2);
   copy_places(pattern.of_4, state, 4, 0, 4);
   copy_places(pattern.of_8_low, state, 8, 0, 4);
   copy_places(pattern.of_8_high, state, 8, 4, 4);
   copy_places(pattern.of_16, state, 16, 0, 16);
   gen_pack_sample_pattern(cmd->device->ver,
                           tvk_cmd_dwords(cmd, GEN_SAMPLE_PATTERN_DWORDS),
                           &pattern);
   tvk_emit(cmd, multisample, .log2_samples = last_bit(samples) - 1);
   tvk_emit(cmd, sample_mask, .mask = state->sample_mask & bit_mask(samples));
}
