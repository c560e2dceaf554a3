/* What the files that record commands share among themselves. */
#pragma once

#include "intel/vulkan/cmd/mi.h"

/* A binding table's pointer has 16 bits. */
#define TVK_TABLE_BLOCK_BYTES 65536

/* The driver's own vertex buffers, after the application's. */
enum {
   TVK_BUFFER_IDS = TVK_MAX_VERTEX_BINDINGS,
   TVK_BUFFER_DRAW_ID,
   TVK_BUFFER_INDICES, /* Only for tracking what the vertex cache holds. */
};

/* pool.c */
const VkAllocationCallbacks *tvk_cmd_callbacks(const struct tvk_cmd *cmd);

/* memory.c. Tables that were reserved together lie in one block. */
bool tvk_cmd_reserve_tables(struct tvk_cmd *cmd, uint32_t size);
struct tvk_state tvk_cmd_table(struct tvk_cmd *cmd, uint32_t size);
void tvk_cmd_free_memory(struct tvk_cmd *cmd);

static inline uint32_t
tvk_dynamic_offset(struct tvk_state state)
{
   return state.address - TVK_DYNAMIC_BASE;
}

/* A packet of varying length, with its header. Returns what follows that. */
static inline uint32_t *
tvk_cmd_packet(struct tvk_cmd *cmd, uint16_t opcode, unsigned dwords)
{
   uint32_t *dw = tvk_cmd_dwords(cmd, dwords);
   dw[0] = gen_command_header(opcode, dwords);
   return dw + 1;
}

/* Emits the fields of one packet under the opcode of another like it. */
#define tvk_emit_as(cmd, opcode, packet, ...)                                  \
   do {                                                                        \
      uint32_t *header_ = tvk_emit(cmd, packet, __VA_ARGS__) -                 \
                          gen_##packet##_dwords((cmd)->device->ver);           \
      *header_ = (uint32_t)(opcode) << 16 | (*header_ & UINT16_MAX);           \
   } while (0)

/* bind.c: `size` may be VK_WHOLE_SIZE. A null buffer gives an empty range. */
struct tvk_range tvk_range_of(VkBuffer handle, uint64_t offset, uint64_t size);

/* context.c */
void tvk_cmd_forget_hardware(struct tvk_cmd *cmd);
/* Makes room for binding tables, which may move the surface state base. */
void tvk_cmd_prepare_tables(struct tvk_cmd *cmd, unsigned count);

/* secondary.c */
void tvk_cmd_inherit(struct tvk_cmd *cmd, const VkCommandBufferBeginInfo *info);

/* bindings.c */
struct tvk_bindings {
   uint32_t table, samplers; /* From their bases. */
};

struct tvk_state tvk_cmd_push_block(struct tvk_cmd *cmd,
                                    const uint8_t *constants);
struct tvk_bindings tvk_cmd_bindings(struct tvk_cmd *cmd,
                                     const struct tvk_bind_point *point,
                                     const struct tvk_shader *shader,
                                     struct tvk_state push_block);
void tvk_emit_graphics_resources(struct tvk_cmd *cmd);

/* scratch.c: as the stage's packet takes them. */
struct tvk_scratch_space {
   uint64_t address;
   uint32_t size;
};

struct tvk_scratch_space tvk_cmd_scratch(struct tvk_cmd *cmd,
                                         enum tvk_stage stage,
                                         const struct gen_kernel *kernel);
unsigned tvk_max_threads(const struct tvk_device *device, enum tvk_stage stage);

static inline const struct gen_kernel *
tvk_cmd_kernel(const struct tvk_cmd *cmd, enum tvk_stage stage)
{
   const struct tvk_shader *shader =
      cmd->bound.graphics.pipeline->shaders[stage];
   return shader ? &shader->kernel : NULL;
}

/* By the vertex shader, of each element. */
static inline const uint8_t *
tvk_components_read(const struct tvk_cmd *cmd)
{
   const struct tvk_pipeline *pipeline = cmd->bound.graphics.pipeline;
   return pipeline->shaders[TVK_VERTEX]->kernel.vertex.element_components;
}

/* The one whose vertices are rasterised. */
static inline const struct gen_kernel *
tvk_cmd_last_kernel(const struct tvk_cmd *cmd)
{
   enum tvk_stage stage = TVK_GEOMETRY;
   while (stage > TVK_VERTEX && !tvk_cmd_kernel(cmd, stage))
      stage--;
   return tvk_cmd_kernel(cmd, stage);
}

/* vertex_input.c */
void tvk_emit_vertex_input(struct tvk_cmd *cmd);
void tvk_emit_vertex_buffers(struct tvk_cmd *cmd);
void tvk_emit_vertex_buffer(struct tvk_cmd *cmd, unsigned index,
                            struct tvk_range range, uint32_t stride);
void tvk_emit_assembly(struct tvk_cmd *cmd);
unsigned tvk_input_components(const struct gen_kernel *vertex);

/* stage_packets.c */
void tvk_emit_geometry_stages(struct tvk_cmd *cmd);
void tvk_emit_hull(struct tvk_cmd *cmd);
/* The size of a stage's URB entries, in slots of 16 bytes. */
unsigned tvk_entry_slots(const struct tvk_cmd *cmd, enum tvk_stage stage);
/* Of the primitives that reach the clipper: 1, 2 or 3. */
unsigned tvk_primitive_vertices(const struct tvk_cmd *cmd);

/* urb.c */
void tvk_emit_push_allocation(struct tvk_cmd *cmd);
void tvk_emit_urb(struct tvk_cmd *cmd);

/* stream_output.c */
void tvk_emit_stream_output(struct tvk_cmd *cmd);

/* raster.c */
void tvk_emit_viewports(struct tvk_cmd *cmd);
void tvk_emit_raster(struct tvk_cmd *cmd);
void tvk_emit_samples(struct tvk_cmd *cmd);

/* fragment.c */
void tvk_emit_fragment_stage(struct tvk_cmd *cmd);
void tvk_emit_windower(struct tvk_cmd *cmd);

/* output.c */
void tvk_emit_depth_stencil(struct tvk_cmd *cmd);
void tvk_emit_blend(struct tvk_cmd *cmd);

/* depth_buffers.c. Either view may be NULL. */
void tvk_emit_depth_buffers(struct tvk_cmd *cmd,
                            const struct tvk_image_view *depth,
                            const struct tvk_image_view *stencil);

/* draw.c: as many vertices as that general register says. */
void tvk_cmd_draw_counted(struct tvk_cmd *cmd, unsigned general,
                          uint32_t instances, uint32_t first_instance);
