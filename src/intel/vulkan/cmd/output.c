/* The state of the depth and stencil tests, and of blending. */
#include "intel/vulkan/cmd/emit.h"

#define CLAMP_TO_FORMAT 2

enum factor {
   ONE = 1,
   SOURCE,
   SOURCE_ALPHA,
   DESTINATION_ALPHA,
   DESTINATION,
   SATURATED_ALPHA,
   CONSTANT,
   CONSTANT_ALPHA,
   SECOND,
   SECOND_ALPHA,
   ONE_MINUS = 16,
};

/* The hardware's list is Vulkan's, with "always" moved to the front. */
static unsigned
compare_function(VkCompareOp op)
{
   return (op + 1) % 8;
}

static void
describe_stencil_ops(uint32_t to[3], const struct tvk_stencil_ops *from)
{
   static const uint8_t ops[] = {0, 1, 2, 3, 4, 7, 5, 6};

   to[0] = ops[from->pass];
   to[1] = ops[from->depth_fail];
   to[2] = ops[from->fail];
}

static bool
changes_stencil(const struct tvk_graphics_state *state, unsigned face)
{
   const struct tvk_stencil_ops *ops = &state->stencil_ops[face];
   return state->stencil_write_mask[face] &&
          (ops->pass || ops->fail || ops->depth_fail);
}

void
tvk_emit_depth_stencil(struct tvk_cmd *cmd)
{
   const struct tvk_graphics_state *state = &cmd->bound.state;
   const struct tvk_attachment_formats *formats = &cmd->rendering.formats;
   bool depth = state->depth_test && formats->depth;
   bool stencil = state->stencil_test && formats->stencil;
   struct gen_wm_depth_stencil packet = {
      .depth_test = depth,
      .depth_write = depth && state->depth_write,
      .depth_compare = compare_function(state->depth_compare),
      .stencil_test = stencil,
      .stencil_write =
         stencil && (changes_stencil(state, 0) || changes_stencil(state, 1)),
      .two_sided = true,
      .front_compare = compare_function(state->stencil_ops[0].compare),
      .back_compare = compare_function(state->stencil_ops[1].compare),
      .front_mask = state->stencil_mask[0],
      .back_mask = state->stencil_mask[1],
      .front_write = state->stencil_write_mask[0],
      .back_write = state->stencil_write_mask[1],
      .front_reference = state->stencil_reference[0],
      .back_reference = state->stencil_reference[1],
   };

   if (stencil) {
      describe_stencil_ops(packet.front_ops, &state->stencil_ops[0]);
      describe_stencil_ops(packet.back_ops, &state->stencil_ops[1]);
   }
   gen_pack_wm_depth_stencil(cmd->device->ver,
                             tvk_cmd_dwords(cmd, GEN_WM_DEPTH_STENCIL_DWORDS),
                             &packet);
   if (cmd->device->ver == 12) {
      tvk_emit(cmd, depth_bounds,
               .enable = state->depth_bounds_test && formats->depth,
               .low = state->depth_bounds[0], .high = state->depth_bounds[1]);
   }
}

/* The hardware applies factors to a minimum or maximum, and Vulkan does not. */
static unsigned
blend_factor(VkBlendFactor factor, VkBlendOp op)
{
   static const uint8_t factors[] = {
      ONE_MINUS + ONE,
      ONE,
      SOURCE,
      ONE_MINUS + SOURCE,
      DESTINATION,
      ONE_MINUS + DESTINATION,
      SOURCE_ALPHA,
      ONE_MINUS + SOURCE_ALPHA,
      DESTINATION_ALPHA,
      ONE_MINUS + DESTINATION_ALPHA,
      CONSTANT,
      ONE_MINUS + CONSTANT,
      CONSTANT_ALPHA,
      ONE_MINUS + CONSTANT_ALPHA,
      SATURATED_ALPHA,
      SECOND,
      ONE_MINUS + SECOND,
      SECOND_ALPHA,
      ONE_MINUS + SECOND_ALPHA,
   };
   return op == VK_BLEND_OP_MIN || op == VK_BLEND_OP_MAX ? ONE
                                                         : factors[factor];
}

static bool
needs_second_color(const VkColorBlendEquationEXT *blend)
{
   return MAX2(MAX2(blend->srcColorBlendFactor, blend->dstColorBlendFactor),
               MAX2(blend->srcAlphaBlendFactor, blend->dstAlphaBlendFactor)) >=
          VK_BLEND_FACTOR_SRC1_COLOR;
}

static void
describe_equation(struct gen_blend_entry *entry,
                  const VkColorBlendEquationEXT *blend)
{
   VkBlendOp color = blend->colorBlendOp, alpha = blend->alphaBlendOp;

   entry->enable = true;
   entry->color_function = color;
   entry->color_source = blend_factor(blend->srcColorBlendFactor, color);
   entry->color_destination = blend_factor(blend->dstColorBlendFactor, color);
   entry->alpha_function = alpha;
   entry->alpha_source = blend_factor(blend->srcAlphaBlendFactor, alpha);
   entry->alpha_destination = blend_factor(blend->dstAlphaBlendFactor, alpha);
}

/* Both are truth tables, with their rows in opposite orders. */
static unsigned
logic_table(VkLogicOp op)
{
   return (op & 1) << 3 | (op & 2) << 1 | (op & 4) >> 1 | (op & 8) >> 3;
}

static VkColorComponentFlags
written_channels(const struct tvk_cmd *cmd, unsigned target)
{
   const struct tvk_attachment_formats *formats = &cmd->rendering.formats;
   const struct tvk_graphics_state *state = &cmd->bound.state;

   if (target >= formats->color_count || !formats->colors[target] ||
       !(state->color_writes >> target & 1))
      return 0;
   return state->write_masks[target];
}

/* NULL if there is no such attachment. */
static const struct isl_format_info *
target_format(const struct tvk_cmd *cmd, unsigned target)
{
   return tvk_format(cmd->rendering.formats.colors[target],
                     VK_IMAGE_ASPECT_COLOR_BIT);
}

/* Other formats take the colour as it is, and the hardware must be told so. */
static bool
takes_logic(const struct isl_format_info *format)
{
   return format && format->type != ISL_FLOAT && format->type != ISL_SRGB;
}

/* Blending with a second colour that the shader does not send can hang. */
static bool
can_blend(const struct tvk_cmd *cmd, unsigned target)
{
   const struct gen_kernel *kernel = tvk_cmd_kernel(cmd, TVK_FRAGMENT);
   const struct isl_format_info *format = target_format(cmd, target);

   return kernel && format && !isl_is_integer(format) &&
          (kernel->fragment.dual_source ||
           !needs_second_color(&cmd->bound.state.equations[target]));
}

static struct gen_blend_entry
describe_entry(const struct tvk_cmd *cmd, unsigned target)
{
   const struct tvk_graphics_state *state = &cmd->bound.state;
   VkColorComponentFlags written = written_channels(cmd, target);
   struct gen_blend_entry entry = {
      .keep_red = !(written & VK_COLOR_COMPONENT_R_BIT),
      .keep_green = !(written & VK_COLOR_COMPONENT_G_BIT),
      .keep_blue = !(written & VK_COLOR_COMPONENT_B_BIT),
      .keep_alpha = !(written & VK_COLOR_COMPONENT_A_BIT),
      .clamp_before = true,
      .clamp_after = true,
      .clamp_range = CLAMP_TO_FORMAT,
      .logic =
         state->logic_op_enable && takes_logic(target_format(cmd, target)),
      .logic_table = logic_table(state->logic_op),
   };

   if (written && state->blends[target] && !state->logic_op_enable &&
       can_blend(cmd, target))
      describe_equation(&entry, &state->equations[target]);
   return entry;
}

static void
emit_blend_constants(struct tvk_cmd *cmd)
{
   struct gen_color_calc constants;
   struct tvk_state state = tvk_cmd_state(cmd, GEN_COLOR_CALC_DWORDS * 4);

   memcpy(constants.blend_constant, cmd->bound.state.blend_constants,
          sizeof(constants.blend_constant));
   gen_pack_color_calc(cmd->device->ver, state.map, &constants);
   tvk_emit(cmd, cc_state_pointers, .valid = true,
            .offset = tvk_dynamic_offset(state));
}

void
tvk_emit_blend(struct tvk_cmd *cmd)
{
   unsigned ver = cmd->device->ver;
   struct gen_blend common = {
      .separate_alpha = true,
      .alpha_to_one = cmd->bound.state.alpha_to_one,
      .alpha_to_coverage = cmd->bound.state.alpha_to_coverage,
   };
   struct tvk_state state =
      tvk_cmd_state(cmd, (GEN_BLEND_DWORDS +
                          SHADER_MAX_COLOR_TARGETS * GEN_BLEND_ENTRY_DWORDS) *
                            4);
   uint32_t *dw = gen_pack_blend(ver, state.map, &common);
   bool writes = false;

   for (unsigned target = 0; target < SHADER_MAX_COLOR_TARGETS; target++) {
      struct gen_blend_entry entry = describe_entry(cmd, target);
      dw = gen_pack_blend_entry(ver, dw, &entry);
      writes |= written_channels(cmd, target) != 0;
   }

   struct gen_blend_entry first = describe_entry(cmd, 0);
   tvk_emit(cmd, blend_state_pointers, .valid = true,
            .offset = tvk_dynamic_offset(state));
   tvk_emit(cmd, ps_blend, .has_writable_target = writes,
            .alpha_to_coverage = common.alpha_to_coverage,
            .separate_alpha = true, .enable = first.enable,
            .color_source = first.color_source,
            .color_destination = first.color_destination,
            .alpha_source = first.alpha_source,
            .alpha_destination = first.alpha_destination);
   emit_blend_constants(cmd);
}
