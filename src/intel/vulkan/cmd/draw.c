/* Draws. With multiview, each is repeated for every view. */
#include "intel/vulkan/check/check.h"
#include "intel/vulkan/cmd/emit.h"
#include "intel/vulkan/sweep/sweep.h"

enum {
   REG_FIRST_VERTEX = 0x2430,
   REG_VERTICES = 0x2434,
   REG_INSTANCES = 0x2438,
   REG_FIRST_INSTANCE = 0x243c,
   REG_BASE_VERTEX = 0x2440,
};

/* General registers. */
enum {
   DRAW_COUNT,
   DRAW_RUNS,
};

struct draw {
   struct gen_primitive primitive;
   uint32_t id;
   /* If not 0, where the GPU finds the first vertex and instance. */
   uint64_t ids_address;
};

/* Features that no Vulkan state turns on. */
static void
emit_invariants(struct tvk_cmd *cmd)
{
   tvk_emit_push_allocation(cmd);
   tvk_emit(cmd, wm_chromakey, 0);
   tvk_emit(cmd, wm_hz_op, 0);
   tvk_emit(cmd, aa_line_parameters, 0);
   if (cmd->device->ver == 12) {
      tvk_emit(cmd, primitive_replication, 0);
      tvk_emit(cmd, vf_sgvs_2, 0);
   }
   cmd->hardware.has_invariants = true;
}

/* In the order of emitting, each with the changes that concern it. */
static const struct {
   void (*emit)(struct tvk_cmd *cmd);
   uint32_t dirty;
} emitters[] = {
   {tvk_emit_urb, TVK_DIRTY_SHADERS},
   {tvk_emit_geometry_stages, TVK_DIRTY_SHADERS},
   {tvk_emit_fragment_stage, TVK_DIRTY_SHADERS},
   {tvk_emit_graphics_resources, TVK_DIRTY_RESOURCES},
   {tvk_emit_vertex_input, TVK_DIRTY_VERTEX_INPUT},
   {tvk_emit_vertex_buffers, TVK_DIRTY_VERTEX_INPUT | TVK_DIRTY_VERTEX_BUFFERS},
   {tvk_emit_assembly, TVK_DIRTY_ASSEMBLY},
   {tvk_emit_stream_output, TVK_DIRTY_STREAM_OUTPUT | TVK_DIRTY_RASTER},
   {tvk_emit_viewports, TVK_DIRTY_VIEWPORT},
   {tvk_emit_raster,
    TVK_DIRTY_RASTER | TVK_DIRTY_VIEWPORT | TVK_DIRTY_ASSEMBLY},
   {tvk_emit_windower, TVK_DIRTY_RASTER},
   {tvk_emit_samples, TVK_DIRTY_SAMPLES},
   {tvk_emit_depth_stencil, TVK_DIRTY_DEPTH_STENCIL},
   {tvk_emit_blend, TVK_DIRTY_BLEND},
};

static void
emit_state(struct tvk_cmd *cmd, uint32_t view)
{
   struct tvk_hardware *hardware = &cmd->hardware;

   if (hardware->view != view)
      hardware->dirty |= TVK_DIRTY_RESOURCES;
   hardware->view = view;

   tvk_cmd_select_pipeline(cmd, TVK_PIPELINE_3D);
   tvk_cmd_apply_barrier(cmd);
   if (!hardware->dirty)
      return;
   tvk_cmd_prepare_tables(cmd, TVK_GRAPHICS_STAGES);
   if (!hardware->has_invariants)
      emit_invariants(cmd);

   for (unsigned i = 0; i < ARRAY_SIZE(emitters); i++) {
      if (hardware->dirty & emitters[i].dirty)
         emitters[i].emit(cmd);
   }
   hardware->dirty = 0;
}

/* Shaders get these as attributes, from buffers with a stride of 0. */
static void
emit_parameters(struct tvk_cmd *cmd, const struct draw *draw)
{
   const struct gen_primitive *p = &draw->primitive;
   const uint8_t *read = tvk_components_read(cmd);
   bool reads_ids = read[GEN_ELEMENT_IDS] & 3;

   if (!reads_ids && !read[GEN_ELEMENT_DRAW_ID])
      return;

   const uint32_t words[] = {
      p->indexed ? (uint32_t)p->base_vertex : p->first_vertex,
      p->first_instance,
      draw->id,
   };
   struct tvk_state state = tvk_cmd_state(cmd, sizeof(words));
   uint64_t ids = draw->ids_address ? draw->ids_address : state.address;

   memcpy(state.map, words, sizeof(words));
   if (reads_ids)
      tvk_emit_vertex_buffer(cmd, TVK_BUFFER_IDS, (struct tvk_range){ids, 8},
                             0);
   if (read[GEN_ELEMENT_DRAW_ID]) {
      tvk_emit_vertex_buffer(cmd, TVK_BUFFER_DRAW_ID,
                             (struct tvk_range){state.address + 8, 4}, 0);
   }
}

static void
emit_draw(struct tvk_cmd *cmd, struct draw draw)
{
   const uint32_t counts[] = {draw.primitive.vertices,
                              draw.primitive.instances};

   tvk_check_draw(cmd, draw.primitive.indirect ? NULL : counts,
                  draw.primitive.indexed, draw.id);
   if (cmd->bound.conditional && !draw.primitive.predicated) {
      tvk_mi_predicate(cmd, TVK_CONDITION_REGISTER);
      draw.primitive.predicated = true;
   }
   foreach_bit(view, MAX2(cmd->rendering.formats.view_mask, 1u)) {
      emit_state(cmd, view);
      emit_parameters(cmd, &draw);
      /* An erratum: Gen12 needs this packet again for each draw. */
      if (cmd->device->ver == 12 && tvk_cmd_kernel(cmd, TVK_TESS_CONTROL))
         tvk_emit_hull(cmd);
      gen_pack_primitive(cmd->device->ver,
                         tvk_cmd_dwords(cmd, GEN_PRIMITIVE_DWORDS),
                         &draw.primitive);
   }
}

static void
draw_once(struct tvk_cmd *cmd, struct draw draw)
{
   const uint32_t counts[3] = {draw.primitive.vertices,
                               draw.primitive.instances};

   tvk_sweep_begin(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, counts);
   emit_draw(cmd, draw);
   tvk_sweep_end(cmd);
}

void
tvk_CmdDrawMultiEXT(VkCommandBuffer cmd, uint32_t count,
                    const VkMultiDrawInfoEXT *draws, uint32_t instances,
                    uint32_t first_instance, uint32_t stride)
{
   for (uint32_t i = 0; i < count; i++) {
      const VkMultiDrawInfoEXT *info =
         (const void *)((const char *)draws + (size_t)i * stride);
      struct gen_primitive primitive = {
         .vertices = info->vertexCount,
         .first_vertex = info->firstVertex,
         .instances = instances,
         .first_instance = first_instance,
      };
      draw_once(tvk_cmd(cmd), (struct draw){primitive, .id = i});
   }
}

void
tvk_CmdDrawMultiIndexedEXT(VkCommandBuffer cmd, uint32_t count,
                           const VkMultiDrawIndexedInfoEXT *draws,
                           uint32_t instances, uint32_t first_instance,
                           uint32_t stride, const int32_t *base_vertex)
{
   for (uint32_t i = 0; i < count; i++) {
      const VkMultiDrawIndexedInfoEXT *info =
         (const void *)((const char *)draws + (size_t)i * stride);
      struct gen_primitive primitive = {
         .indexed = true,
         .vertices = info->indexCount,
         .first_vertex = info->firstIndex,
         .base_vertex = base_vertex ? *base_vertex : info->vertexOffset,
         .instances = instances,
         .first_instance = first_instance,
      };
      draw_once(tvk_cmd(cmd), (struct draw){primitive, .id = i});
   }
}

void
tvk_CmdDraw(VkCommandBuffer cmd, uint32_t vertices, uint32_t instances,
            uint32_t first_vertex, uint32_t first_instance)
{
   VkMultiDrawInfoEXT draw = {first_vertex, vertices};
   tvk_CmdDrawMultiEXT(cmd, 1, &draw, instances, first_instance, 0);
}

void
tvk_CmdDrawIndexed(VkCommandBuffer cmd, uint32_t indices, uint32_t instances,
                   uint32_t first_index, int32_t base_vertex,
                   uint32_t first_instance)
{
   VkMultiDrawIndexedInfoEXT draw = {first_index, indices, base_vertex};
   tvk_CmdDrawMultiIndexedEXT(cmd, 1, &draw, instances, first_instance, 0,
                              NULL);
}

struct indirect {
   uint64_t address;
   uint32_t stride, most;
   uint64_t count_address; /* Or 0, to draw the most. */
   bool indexed;
};

static void
load_parameters(struct tvk_cmd *cmd, uint64_t address, bool indexed)
{
   tvk_mi_load(cmd, REG_VERTICES, address, 8);
   tvk_mi_load(cmd, REG_FIRST_VERTEX, address + 8, 4);
   tvk_mi_load(cmd, REG_FIRST_INSTANCE, address + (indexed ? 16 : 12), 4);
   if (indexed)
      tvk_mi_load(cmd, REG_BASE_VERTEX, address + 12, 4);
   else
      tvk_mi_set(cmd, REG_BASE_VERTEX, 0, 4);
}

static void
predicate_on_count(struct tvk_cmd *cmd, uint32_t index)
{
   tvk_mi_set(cmd, TVK_REG_GENERAL(DRAW_RUNS), index, 8);
   tvk_mi_math(cmd, DRAW_RUNS, DRAW_RUNS, TVK_MATH_BELOW, DRAW_COUNT);
   if (cmd->bound.conditional) {
      tvk_mi_math(cmd, DRAW_RUNS, DRAW_RUNS, TVK_MATH_AND,
                  TVK_CONDITION_REGISTER);
   }
   tvk_mi_predicate(cmd, DRAW_RUNS);
}

static void
draw_indirect(struct tvk_cmd *cmd, struct indirect indirect)
{
   if (!indirect.most)
      return;

   tvk_sweep_begin(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, NULL);
   tvk_cmd_apply_barrier(cmd);
   if (indirect.count_address)
      tvk_mi_load_word(cmd, DRAW_COUNT, indirect.count_address);

   for (uint32_t i = 0; i < indirect.most; i++) {
      uint64_t address = indirect.address + (uint64_t)i * indirect.stride;
      struct draw draw = {
         .primitive = {.indirect = true,
                       .indexed = indirect.indexed,
                       .predicated = indirect.count_address},
         .id = i,
         .ids_address = address + (indirect.indexed ? 12 : 8),
      };

      load_parameters(cmd, address, indirect.indexed);
      if (indirect.count_address)
         predicate_on_count(cmd, i);
      emit_draw(cmd, draw);
   }
   tvk_sweep_end(cmd);
}

/* The most may be far more than the buffer holds, and each is a packet. */
static struct indirect
describe_indirect(VkBuffer handle, uint64_t offset, uint32_t most,
                  uint32_t stride, bool indexed)
{
   const struct tvk_buffer *buffer = tvk_buffer(handle);
   uint64_t size = indexed ? sizeof(VkDrawIndexedIndirectCommand)
                           : sizeof(VkDrawIndirectCommand);

   if (offset + size > buffer->size)
      most = 0;
   else if (stride)
      most = MIN2(most, (buffer->size - offset - size) / stride + 1);
   return (struct indirect){buffer->address + offset, stride, most, 0, indexed};
}

void
tvk_CmdDrawIndirect(VkCommandBuffer cmd, VkBuffer buffer, VkDeviceSize offset,
                    uint32_t count, uint32_t stride)
{
   draw_indirect(tvk_cmd(cmd),
                 describe_indirect(buffer, offset, count, stride, false));
}

void
tvk_CmdDrawIndexedIndirect(VkCommandBuffer cmd, VkBuffer buffer,
                           VkDeviceSize offset, uint32_t count, uint32_t stride)
{
   draw_indirect(tvk_cmd(cmd),
                 describe_indirect(buffer, offset, count, stride, true));
}

void
tvk_CmdDrawIndirectCount(VkCommandBuffer cmd, VkBuffer buffer,
                         VkDeviceSize offset, VkBuffer count,
                         VkDeviceSize count_offset, uint32_t most,
                         uint32_t stride)
{
   struct indirect indirect =
      describe_indirect(buffer, offset, most, stride, false);
   indirect.count_address = tvk_buffer(count)->address + count_offset;
   draw_indirect(tvk_cmd(cmd), indirect);
}

void
tvk_CmdDrawIndexedIndirectCount(VkCommandBuffer cmd, VkBuffer buffer,
                                VkDeviceSize offset, VkBuffer count,
                                VkDeviceSize count_offset, uint32_t most,
                                uint32_t stride)
{
   struct indirect indirect =
      describe_indirect(buffer, offset, most, stride, true);
   indirect.count_address = tvk_buffer(count)->address + count_offset;
   draw_indirect(tvk_cmd(cmd), indirect);
}

void
tvk_cmd_draw_counted(struct tvk_cmd *cmd, unsigned general, uint32_t instances,
                     uint32_t first_instance)
{
   struct gen_primitive primitive = {.indirect = true,
                                     .first_instance = first_instance};

   tvk_emit(cmd, copy_register, .from = TVK_REG_GENERAL(general),
            .to = REG_VERTICES);
   tvk_mi_set(cmd, REG_INSTANCES, instances, 4);
   tvk_mi_set(cmd, REG_FIRST_INSTANCE, first_instance, 4);
   tvk_mi_set(cmd, REG_FIRST_VERTEX, 0, 4);
   tvk_mi_set(cmd, REG_BASE_VERTEX, 0, 4);
   draw_once(cmd, (struct draw){.primitive = primitive});
}
