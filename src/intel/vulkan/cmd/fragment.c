/* The state of the fragment stage: where its inputs come from, how its threads
 * start, and when the depth test may run.
 */
#include "intel/vulkan/cmd/emit.h"

#define ALL_COMPONENTS 0xf
#define ACTIVE_XYZW 3
#define OFFSET_OF_SAMPLE 3
#define COVERAGE_BEFORE_TESTS 1
#define COVERAGE_AFTER_TESTS 3
#define FORCE_ON 2

enum {
   EARLY_IF_POSSIBLE,
   EARLY_NEVER,
   EARLY_ALWAYS,
};

/* In pairs of slots: the first that the fragment shader reads. */
static unsigned
first_pair(const struct gen_fragment_info *inputs,
           const struct gen_vertex_info *outputs)
{
   unsigned first = outputs->num_urb_slots - 1;

   for (unsigned slot = 0; slot < SLOT_COUNT; slot++) {
      if (inputs->attribute[slot] >= 0 && outputs->urb_slot[slot] >= 0)
         first = MIN2(first, (unsigned)outputs->urb_slot[slot]);
   }
   return first / 2;
}

/* Only the first attributes can be moved. The compiler puts others in place. */
static void
route_input(struct gen_sbe *sbe, struct gen_sbe_swiz *swizzles, unsigned slot,
            unsigned attribute, int urb_slot)
{
   bool can_move = attribute < GEN_MOVABLE_ATTRIBUTES;

   if (slot == SLOT_POINT_COORD) {
      sbe->sprite |= 1u << attribute;
   } else if (urb_slot >= 0) {
      unsigned source = urb_slot - 2 * sbe->read_offset;
      sbe->read_length = MAX2(sbe->read_length, source / 2 + 1);
      if (can_move)
         swizzles->source[attribute] = source;
   } else if (slot == SLOT_PRIMITIVE_ID) {
      sbe->id_attribute = attribute;
      sbe->id_components = ALL_COMPONENTS;
   } else if (can_move) {
      swizzles->overridden[attribute] = ALL_COMPONENTS;
   }
}

static void
emit_inputs(struct tvk_cmd *cmd, const struct gen_fragment_info *inputs)
{
   const struct gen_vertex_info *outputs = &tvk_cmd_last_kernel(cmd)->vertex;
   struct gen_sbe_swiz swizzles = {0};
   struct gen_sbe sbe = {
      .swizzle = true,
      .force_offset = true,
      .force_length = true,
      .read_offset = first_pair(inputs, outputs),
      .read_length = 1,
      .attributes = inputs->num_attributes,
      .flat = inputs->flat_attributes,
   };
   unsigned ver = cmd->device->ver;

   for (unsigned i = 0; i < ARRAY_SIZE(sbe.active); i++)
      sbe.active[i] = ACTIVE_XYZW;
   for (unsigned slot = 0; slot < SLOT_COUNT; slot++) {
      if (inputs->attribute[slot] >= 0) {
         route_input(&sbe, &swizzles, slot, inputs->attribute[slot],
                     outputs->urb_slot[slot]);
      }
   }
   gen_pack_sbe(ver, tvk_cmd_dwords(cmd, GEN_SBE_DWORDS), &sbe);
   gen_pack_sbe_swiz(ver, tvk_cmd_dwords(cmd, GEN_SBE_SWIZ_DWORDS), &swizzles);
}

static unsigned
depth_mode(const struct gen_kernel *kernel)
{
   if (!kernel->fragment.writes_depth)
      return 0;
   switch (kernel->info.depth_layout) {
   case DEPTH_LAYOUT_GREATER: return 2;
   case DEPTH_LAYOUT_LESS: return 3;
   default: return 1;
   }
}

static void
emit_threads(struct tvk_cmd *cmd, const struct tvk_shader *shader)
{
   const struct gen_kernel *kernel = &shader->kernel;
   const struct gen_fragment_info *info = &kernel->fragment;
   struct tvk_scratch_space scratch =
      tvk_cmd_scratch(cmd, TVK_FRAGMENT, kernel);

   tvk_emit(cmd, ps, .kernel_0 = shader->code,
            .grf_start_0 = kernel->fixed_payload_grfs, .vector_mask = true,
            .simd8 = kernel->simd == 8, .simd16 = kernel->simd == 16,
            .simd32 = kernel->simd == 32, .scratch = scratch.address,
            .scratch_size = scratch.size,
            .position_offset = info->uses_sample_offsets ? OFFSET_OF_SAMPLE : 0,
            .push_constants = kernel->num_push_ranges,
            .max_threads = tvk_max_threads(cmd->device, TVK_FRAGMENT));
   tvk_emit(cmd, ps_extra, .valid = true, .attributes = info->num_attributes,
            .input_coverage = !info->uses_input_coverage ? 0
                              : kernel->info.post_depth_coverage
                                 ? COVERAGE_AFTER_TESTS
                                 : COVERAGE_BEFORE_TESTS,
            .side_effects = info->has_side_effects,
            .pulls_barycentrics = info->uses_pixel_interpolator,
            .per_sample = info->per_sample, .uses_w = info->uses_w,
            .uses_depth = info->uses_depth, .writes_depth = depth_mode(kernel),
            .writes_stencil = info->writes_stencil, .kills = info->kills_pixels,
            .writes_sample_mask = info->writes_sample_mask);
}

void
tvk_emit_fragment_stage(struct tvk_cmd *cmd)
{
   const struct tvk_shader *shader =
      cmd->bound.graphics.pipeline->shaders[TVK_FRAGMENT];

   if (shader) {
      emit_inputs(cmd, &shader->kernel.fragment);
      emit_threads(cmd, shader);
   } else {
      tvk_emit(cmd, sbe, 0);
      tvk_emit(cmd, ps, 0);
      tvk_emit(cmd, ps_extra, .valid = false);
   }
}

void
tvk_emit_windower(struct tvk_cmd *cmd)
{
   const struct gen_kernel *kernel = tvk_cmd_kernel(cmd, TVK_FRAGMENT);
   struct gen_wm wm = {
      .statistics = !cmd->bound.internal,
      .line_stipple = cmd->bound.state.stipple_enable,
   };

   if (kernel) {
      const struct gen_fragment_info *info = &kernel->fragment;
      wm.barycentrics = info->barycentric_modes;
      wm.early_tests = kernel->info.early_fragment_tests ? EARLY_ALWAYS
                       : info->has_side_effects          ? EARLY_NEVER
                                                         : EARLY_IF_POSSIBLE;
      if (info->has_side_effects || info->kills_pixels)
         wm.force_dispatch = FORCE_ON;
   }
   gen_pack_wm(cmd->device->ver, tvk_cmd_dwords(cmd, GEN_WM_DWORDS), &wm);
}
