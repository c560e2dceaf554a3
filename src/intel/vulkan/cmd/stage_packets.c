/* The packets of the stages that come before the rasteriser. */
#include "intel/vulkan/cmd/emit.h"

unsigned
tvk_entry_slots(const struct tvk_cmd *cmd, enum tvk_stage stage)
{
   const struct gen_kernel *kernel = tvk_cmd_kernel(cmd, stage);
   if (!kernel)
      return 0;

   /* A vertex's outputs replace its inputs. */
   return MAX2(kernel->vertex.num_urb_slots,
               DIV_ROUND_UP(tvk_input_components(kernel), 4));
}

unsigned
tvk_primitive_vertices(const struct tvk_cmd *cmd)
{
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

void
tvk_emit_geometry_stages(struct tvk_cmd *cmd)
{
   emit_vertex(cmd, cmd->bound.graphics.pipeline->shaders[TVK_VERTEX]);
   tvk_emit(cmd, hs, .enable = false);
   tvk_emit(cmd, te, .enable = false);
   tvk_emit(cmd, ds, .enable = false);
   tvk_emit(cmd, gs, .enable = false);
}
