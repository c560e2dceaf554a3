/* The packets of the stages that come before the rasteriser. */
#include "intel/vulkan/cmd/emit.h"

enum {
   DISPATCH_HULL_OF_EIGHT = 2,
   DISPATCH_DOMAIN_OF_ONE = 1,
   DISPATCH_GEOMETRY_OF_EIGHT = 3,
};

enum tessellator_topology {
   TESSELLATE_POINTS,
   TESSELLATE_LINES,
   TESSELLATE_CLOCKWISE,
   TESSELLATE_COUNTER_CLOCKWISE,
};

unsigned
tvk_entry_slots(const struct tvk_cmd *cmd, enum tvk_stage stage)
{
   const struct gen_kernel *kernel = tvk_cmd_kernel(cmd, stage);
   if (!kernel)
      return 0;

   /* A vertex's outputs replace its inputs. */
   return MAX2(kernel->entry.output_bytes / 16,
               DIV_ROUND_UP(tvk_input_components(kernel), 4));
}

unsigned
tvk_primitive_vertices(const struct tvk_cmd *cmd)
{
   const struct shader_info *last = &tvk_cmd_last_kernel(cmd)->info;

   if (last->stage != SHADER_VERTEX)
      return last->point_mode ? 1 : MIN2(last->primitive, PRIMITIVE_TRIANGLES);

   switch (cmd->bound.state.topology) {
   case VK_PRIMITIVE_TOPOLOGY_POINT_LIST: return 1;
   case VK_PRIMITIVE_TOPOLOGY_LINE_LIST:
   case VK_PRIMITIVE_TOPOLOGY_LINE_STRIP:
   case VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY:
   case VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY: return 2;
   default: return 3;
   }
}

static uint32_t
clip_mask(const struct gen_kernel *kernel)
{
   return bit_mask(kernel->info.clip_distances);
}

static uint32_t
cull_mask(const struct gen_kernel *kernel)
{
   return bit_mask(kernel->info.cull_distances) << kernel->info.clip_distances;
}

static void
emit_vertex(struct tvk_cmd *cmd, const struct tvk_shader *shader)
{
   const struct gen_kernel *kernel = &shader->kernel;
   struct tvk_scratch_space scratch = tvk_cmd_scratch(cmd, TVK_VERTEX, kernel);

   tvk_emit(cmd, vs, .enable = true, .simd8 = true, .kernel = shader->code,
            .scratch = scratch.address, .scratch_size = scratch.size,
            .read_length = DIV_ROUND_UP(tvk_input_components(kernel), 8),
            .grf_start = kernel->fixed_payload_grfs,
            .statistics = !cmd->bound.internal,
            .max_threads = tvk_max_threads(cmd->device, TVK_VERTEX),
            .clip_distances = clip_mask(kernel),
            .cull_distances = cull_mask(kernel));
}

/* Waiting for eight large patches could take all the vertex entries. */
static uint32_t
patch_threshold(uint32_t points)
{
   return points <= 4    ? 0
          : points <= 10 ? 8 - DIV_ROUND_UP(points, 2)
          : points <= 14 ? 2
                         : 1;
}

void
tvk_emit_hull(struct tvk_cmd *cmd)
{
   const struct tvk_shader *shader =
      cmd->bound.graphics.pipeline->shaders[TVK_TESS_CONTROL];
   const struct gen_kernel *kernel = &shader->kernel;
   struct tvk_scratch_space scratch =
      tvk_cmd_scratch(cmd, TVK_TESS_CONTROL, kernel);
   bool has_eight = gen_has_patch_per_lane(cmd->device->gpu);

   tvk_emit(cmd, hs, .enable = true, .kernel = shader->code,
            .scratch = scratch.address, .scratch_size = scratch.size,
            .dispatch = has_eight ? DISPATCH_HULL_OF_EIGHT : 0,
            .instances = kernel->entry.patch_threads, .vertex_handles = true,
            .primitive_id = has_eight && kernel->entry.uses_primitive_id,
            .patch_threshold =
               has_eight ? patch_threshold(kernel->info.input_vertices) : 0,
            .grf_start = kernel->fixed_payload_grfs % 32,
            .grf_start_high = kernel->fixed_payload_grfs / 32,
            .statistics = !cmd->bound.internal,
            .max_threads = tvk_max_threads(cmd->device, TVK_TESS_CONTROL));
}

/* The hardware's domain has its origin at the upper left. */
static enum tessellator_topology
tessellated_topology(const struct tvk_cmd *cmd, const struct shader_info *info)
{
   bool is_flipped = cmd->bound.state.domain_origin ==
                     VK_TESSELLATION_DOMAIN_ORIGIN_LOWER_LEFT;

   if (info->point_mode)
      return TESSELLATE_POINTS;
   if (info->primitive == PRIMITIVE_LINES)
      return TESSELLATE_LINES;
   return (info->winding == WINDING_CLOCKWISE) != is_flipped
             ? TESSELLATE_CLOCKWISE
             : TESSELLATE_COUNTER_CLOCKWISE;
}

static void
emit_domain(struct tvk_cmd *cmd, const struct tvk_shader *shader)
{
   const struct gen_kernel *kernel = &shader->kernel;
   const struct shader_info *info = &kernel->info;
   struct tvk_scratch_space scratch =
      tvk_cmd_scratch(cmd, TVK_TESS_EVALUATION, kernel);

   tvk_emit(cmd, te, .enable = true,
            .domain = PRIMITIVE_QUADS - info->primitive,
            .topology = tessellated_topology(cmd, info),
            .partitioning = info->spacing ? info->spacing - SPACING_EQUAL : 0,
            .max_odd_factor = 63, .max_factor = 64);
   tvk_emit(cmd, ds, .enable = true, .kernel = shader->code,
            .scratch = scratch.address, .scratch_size = scratch.size,
            .dispatch = DISPATCH_DOMAIN_OF_ONE,
            .compute_w = info->primitive == PRIMITIVE_TRIANGLES,
            .read_length = kernel->entry.pushed_patch_grfs,
            .grf_start = kernel->fixed_payload_grfs,
            .statistics = !cmd->bound.internal,
            .max_threads = tvk_max_threads(cmd->device, TVK_TESS_EVALUATION),
            .clip_distances = clip_mask(kernel),
            .cull_distances = cull_mask(kernel));
}

static void
emit_geometry(struct tvk_cmd *cmd, const struct tvk_shader *shader)
{
   static const uint8_t topologies[] = {
      [PRIMITIVE_POINTS] = 1,
      [PRIMITIVE_LINES] = 3,
      [PRIMITIVE_TRIANGLES] = 5,
   };
   const struct gen_kernel *kernel = &shader->kernel;
   const struct shader_info *info = &kernel->info;
   struct tvk_scratch_space scratch =
      tvk_cmd_scratch(cmd, TVK_GEOMETRY, kernel);

   tvk_emit(
      cmd, gs, .enable = true, .kernel = shader->code,
      .scratch = scratch.address, .scratch_size = scratch.size,
      .dispatch = DISPATCH_GEOMETRY_OF_EIGHT, .instances = info->invocations,
      .input_vertices = info->input_vertices, .vertex_handles = true,
      .primitive_id = kernel->entry.uses_primitive_id,
      .trailing_order = cmd->bound.state.last_vertex_provokes,
      .grf_start = kernel->fixed_payload_grfs,
      .topology = topologies[info->primitive],
      .vertex_slots = ALIGN_UP(kernel->vertex.num_urb_slots, 2),
      .control_size = kernel->entry.control_grfs,
      .control_is_stream = info->primitive == PRIMITIVE_POINTS,
      .statistics = !cmd->bound.internal, .invocation_step = 1,
      .max_threads = tvk_max_threads(cmd->device, TVK_GEOMETRY),
      .clip_distances = clip_mask(kernel), .cull_distances = cull_mask(kernel));
}

void
tvk_emit_geometry_stages(struct tvk_cmd *cmd)
{
   const struct tvk_shader *const *shaders =
      cmd->bound.graphics.pipeline->shaders;

   emit_vertex(cmd, shaders[TVK_VERTEX]);
   if (shaders[TVK_TESS_CONTROL]) {
      tvk_emit_hull(cmd);
      emit_domain(cmd, shaders[TVK_TESS_EVALUATION]);
   } else {
      tvk_emit(cmd, hs, .enable = false);
      tvk_emit(cmd, te, .enable = false);
      tvk_emit(cmd, ds, .enable = false);
   }

   if (shaders[TVK_GEOMETRY])
      emit_geometry(cmd, shaders[TVK_GEOMETRY]);
   else
      tvk_emit(cmd, gs, .enable = false);
}
