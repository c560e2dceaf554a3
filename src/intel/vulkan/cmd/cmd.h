/* A command buffer: its batch, its memory and the state that is bound. */
#pragma once

#include "intel/genxml/gen_3d.h"
#include "intel/genxml/gen_streamer.h"
#include "intel/vulkan/pipeline/pipeline.h"
#include "intel/vulkan/resources/descriptor.h"

#define TVK_MAX_XFB_BUFFERS 4

/* What must be emitted again before the next draw. */
enum tvk_dirty {
   TVK_DIRTY_SHADERS = 1 << 0,
   TVK_DIRTY_RESOURCES = 1 << 1, /* Descriptor sets and push constants. */
   TVK_DIRTY_VERTEX_INPUT = 1 << 2,
   TVK_DIRTY_VERTEX_BUFFERS = 1 << 3,
   TVK_DIRTY_ASSEMBLY = 1 << 4,
   TVK_DIRTY_VIEWPORT = 1 << 5,
   TVK_DIRTY_RASTER = 1 << 6,
   TVK_DIRTY_SAMPLES = 1 << 7,
   TVK_DIRTY_DEPTH_STENCIL = 1 << 8,
   TVK_DIRTY_BLEND = 1 << 9,
   TVK_DIRTY_STREAM_OUTPUT = 1 << 10,
   TVK_DIRTY_ALL = (1 << 11) - 1,
};

struct tvk_bind_point {
   const struct tvk_pipeline *pipeline;
   const struct tvk_descriptor_set *sets[SHADER_MAX_SETS];
};

struct tvk_range {
   uint64_t address, size;
};

/* All that the application has bound or set. */
struct tvk_bound {
   struct tvk_bind_point graphics, compute;
   uint8_t graphics_constants[SHADER_MAX_PUSH_BYTES];
   uint8_t compute_constants[SHADER_MAX_PUSH_BYTES];
   struct tvk_graphics_state state;
   struct tvk_range vertex_buffers[TVK_MAX_VERTEX_BINDINGS], index_buffer;
   uint8_t log2_index_bytes;

   struct tvk_range xfb_buffers[TVK_MAX_XFB_BUFFERS];
   bool xfb_active;
   bool conditional; /* Draws and dispatches obey conditional rendering. */
   bool internal; /* The work is the driver's, whose draws no query counts. */
};

struct tvk_resolve {
   struct tvk_image_view from, to;
   VkImageAspectFlagBits aspect;
   VkResolveModeFlagBits mode;
};

/* A secondary command buffer knows only the formats and the samples. */
struct tvk_rendering {
   bool active;
   struct tvk_attachment_formats formats;
   uint32_t samples; /* Of the attachments; 0 if there are none. */
   VkRect2D area;
   uint32_t layers;
   /* Surface state: a null target, and then each colour attachment. */
   struct tvk_state targets;
   struct tvk_resolve *resolves;
   uint32_t resolve_count;
};

enum tvk_hardware_pipeline {
   TVK_PIPELINE_3D = 0,
   TVK_PIPELINE_COMPUTE = 2,
   TVK_PIPELINE_UNKNOWN,
};

/* What the batch has told the hardware so far. */
struct tvk_hardware {
   enum tvk_hardware_pipeline pipeline;
   uint64_t surface_base;
   bool needs_barrier;
   uint32_t dirty; /* enum tvk_dirty */
   uint16_t urb_lines[TVK_FRAGMENT];
   bool has_invariants, release_singly;
   uint16_t vertex_buffer_highs[TVK_MAX_VERTEX_BINDINGS + 3];
   const struct tvk_shader *compute_shader;
   uint32_t view;
};

/* Blocks of GPU memory that are filled in order, and freed together. */
struct tvk_stream {
   struct tvk_block *blocks;
   struct tvk_state current;
   uint32_t used;
};

#define TVK_SPARE_BYTES 4096

struct tvk_cmd {
   struct tvk_object object;
   struct tvk_device *device;
   struct tvk_cmd_pool *pool;
   struct tvk_cmd *previous, *next; /* In the pool. */
   VkCommandBufferLevel level;

   /* From here on, everything is zeroed when recording begins. */
   VkResult result; /* The first failure. */
   uint64_t batch_address;
   struct tvk_stream batch, states, tables;
   struct tvk_host_block *host_memory;

   struct tvk_bound bound;
   struct tvk_rendering rendering;
   struct tvk_hardware hardware;
   struct tvk_pass_instance *pass; /* The render pass in progress. */
   bool counts_primitives;         /* A primitives-generated query is active. */

   /* For the sanitizer's reports. */
   const struct check_label *label;
   uint32_t draws, dispatches;

   /* Takes the writes of a recording that has run out of memory. */
   _Alignas(16) uint32_t spare[TVK_SPARE_BYTES / 4];
};

/* ---- Memory that lasts until the command buffer is reset ---- */

/* vkEndCommandBuffer returns the first of these. */
void tvk_cmd_fail(struct tvk_cmd *cmd, VkResult result);

/* Zeroed. NULL if it fails. */
void *tvk_cmd_host_alloc(struct tvk_cmd *cmd, size_t size);

/* In TVK_ZONE_STREAM, aligned to 64 bytes, and not zeroed. If it fails, `map`
 * is still writable for sizes up to TVK_SPARE_BYTES, and NULL for others.
 */
struct tvk_state tvk_cmd_state(struct tvk_cmd *cmd, uint32_t size);

/* Room in the batch for one packet. Never NULL. */
uint32_t *tvk_cmd_dwords(struct tvk_cmd *cmd, unsigned count);

/* tvk_emit(cmd, pipe_control, .stall = true); */
#define tvk_emit(cmd, packet, ...)                                             \
   gen_pack_##packet(                                                          \
      (cmd)->device->ver,                                                      \
      tvk_cmd_dwords(cmd, gen_##packet##_dwords((cmd)->device->ver)),          \
      &(struct gen_##packet){__VA_ARGS__})

/* ---- Order ---- */

/* What a PIPE_CONTROL writes. */
enum {
   TVK_WRITE_VALUE = 1,
   TVK_WRITE_DEPTH_COUNT,
   TVK_WRITE_TIMESTAMP,
};

/* Adds what the errata ask of such a packet. */
void tvk_cmd_pipe_control(struct tvk_cmd *cmd, struct gen_pipe_control control);

/* All later work will see the results of all earlier work. Nothing is emitted
 * until tvk_cmd_apply_barrier(), which every draw and dispatch calls, and which
 * must come before the command streamer itself touches the application's
 * memory.
 */
static inline void
tvk_cmd_barrier(struct tvk_cmd *cmd)
{
   cmd->hardware.needs_barrier = true;
}

void tvk_cmd_apply_barrier(struct tvk_cmd *cmd);
void tvk_cmd_select_pipeline(struct tvk_cmd *cmd,
                             enum tvk_hardware_pipeline pipeline);

/* ---- Bound state ---- */

/* For changing it: the next draw or dispatch will read the sets again. */
static inline struct tvk_bind_point *
tvk_cmd_bind_point(struct tvk_cmd *cmd, VkPipelineBindPoint point)
{
   cmd->hardware.dirty |= TVK_DIRTY_RESOURCES;
   return point == VK_PIPELINE_BIND_POINT_COMPUTE ? &cmd->bound.compute
                                                  : &cmd->bound.graphics;
}

/* The driver's own work goes between these two, and uses the vkCmd entry
 * points. Its draws are not counted, captured or conditional, unless it sets
 * `bound.conditional` again.
 */
void tvk_cmd_save(struct tvk_cmd *cmd, struct tvk_bound *saved);
void tvk_cmd_restore(struct tvk_cmd *cmd, const struct tvk_bound *saved);

/* `area`, unless the chain gives the one device an area of its own. */
VkRect2D tvk_render_area(VkRect2D area, const void *chain);

/* ---- Scratch space, which a device's command buffers share ---- */

VkResult tvk_scratch_init(struct tvk_device *device);
void tvk_scratch_finish(struct tvk_device *device);
