/* Gives a kernel what gen_compile.h says it expects: a binding table, samplers
 * and push ranges.
 */
#include "intel/vulkan/cmd/emit.h"

#define SAMPLER_BYTES (GEN_SAMPLER_STATE_DWORDS * sizeof(uint32_t))

static const struct {
   uint16_t constants, table, samplers;
} opcodes[TVK_GRAPHICS_STAGES] = {
#define OPCODES(stage)                                                         \
   {                                                                           \
      GEN_CMD_CONSTANT_##stage, GEN_CMD_BINDING_TABLE_POINTERS_##stage,        \
         GEN_CMD_SAMPLER_STATE_POINTERS_##stage                                \
   }
   OPCODES(VS), OPCODES(HS), OPCODES(DS), OPCODES(GS), OPCODES(PS),
#undef OPCODES
};

struct tvk_state
tvk_cmd_push_block(struct tvk_cmd *cmd, const uint8_t *constants)
{
   struct tvk_state state = tvk_cmd_state(cmd, sizeof(struct gen_push_block));
   struct gen_push_block *block = state.map;

   *block = (struct gen_push_block){.view_index = cmd->hardware.view};
   memcpy(block->constants, constants, sizeof(block->constants));
   return state;
}

static const struct tvk_descriptor *
descriptor_of(const struct tvk_bind_point *point,
              const struct gen_table_entry *entry)
{
   return tvk_set_descriptor(point->sets[entry->set], entry->binding,
                             entry->element);
}

static uint64_t
raw_surface(struct tvk_cmd *cmd, uint64_t address, uint64_t size)
{
   struct tvk_state state = tvk_cmd_state(cmd, TVK_SURFACE_BYTES);
   tvk_pack_raw_surface(cmd->device, state.map, address, size);
   return state.address;
}

static uint64_t
descriptor_surface(struct tvk_cmd *cmd, const struct tvk_descriptor *descriptor,
                   bool as_bits)
{
   uint32_t surface = as_bits ? descriptor->bits_surface : descriptor->surface;
   return surface ? TVK_DYNAMIC_BASE + surface
                  : raw_surface(cmd, descriptor->address, descriptor->size);
}

static uint64_t
target_surface(const struct tvk_rendering *rendering, uint32_t location)
{
   bool exists = location < rendering->formats.color_count;
   return rendering->targets.address +
          (exists ? 1 + location : 0) * TVK_SURFACE_BYTES;
}

static uint64_t
surface_of(struct tvk_cmd *cmd, const struct tvk_bind_point *point,
           const struct tvk_shader *shader, struct tvk_state push_block,
           const struct gen_table_entry *entry)
{
   const struct tvk_descriptor_set *set = point->sets[entry->set];

   switch ((enum gen_surface_kind)entry->kind) {
   case GEN_SURFACE_COLOR_TARGET:
      return target_surface(&cmd->rendering, entry->element);
   case GEN_SURFACE_DESCRIPTOR:
   case GEN_SURFACE_IMAGE_BITS:
      return descriptor_surface(cmd, descriptor_of(point, entry),
                                entry->kind == GEN_SURFACE_IMAGE_BITS);
   case GEN_SURFACE_SET_MEMORY:
      return set ? raw_surface(cmd, set->memory.address,
                               set->count * sizeof(struct gen_descriptor))
                 : raw_surface(cmd, 0, 0);
   case GEN_SURFACE_PUSH_BLOCK:
      return raw_surface(cmd, push_block.address, push_block.size);
   case GEN_SURFACE_CONSTANT_DATA:
      return raw_surface(cmd, shader->constant_data,
                         shader->kernel.constant_data_size);
   }
   unreachable("a kind of surface");
}

static uint32_t
sampler_table(struct tvk_cmd *cmd, const struct tvk_bind_point *point,
              const struct gen_kernel *kernel)
{
   if (!kernel->num_samplers)
      return 0;

   struct tvk_state table =
      tvk_cmd_state(cmd, kernel->num_samplers * SAMPLER_BYTES);
   for (uint32_t i = 0; i < kernel->num_samplers; i++) {
      memcpy((char *)table.map + i * SAMPLER_BYTES,
             descriptor_of(point, &kernel->samplers[i])->sampler,
             SAMPLER_BYTES);
   }
   return tvk_dynamic_offset(table);
}

struct tvk_bindings
tvk_cmd_bindings(struct tvk_cmd *cmd, const struct tvk_bind_point *point,
                 const struct tvk_shader *shader, struct tvk_state push_block)
{
   const struct gen_kernel *kernel = &shader->kernel;
   uint64_t base = cmd->hardware.surface_base;
   struct tvk_state table =
      tvk_cmd_table(cmd, kernel->num_surfaces * sizeof(uint32_t));
   uint32_t *entries = table.map;

   for (uint32_t i = 0; i < kernel->num_surfaces; i++) {
      entries[i] =
         surface_of(cmd, point, shader, push_block, &kernel->surfaces[i]) -
         base;
   }
   return (struct tvk_bindings){table.address - base,
                                sampler_table(cmd, point, kernel)};
}

static uint64_t
push_address(const struct tvk_cmd *cmd, const struct gen_push_range *range,
             struct tvk_state push_block)
{
   uint32_t start = range->start * GEN_GRF_BYTES;
   if (range->source.kind == GEN_SURFACE_PUSH_BLOCK)
      return push_block.address + start;

   const struct tvk_descriptor *buffer =
      descriptor_of(&cmd->bound.graphics, &range->source);
   return start < buffer->size ? buffer->address + start
                               : cmd->device->zeros.address;
}

/* Gen9 can hang if the first buffer is used after the last was not, so ranges
 * take the last ones.
 */
static void
emit_constants(struct tvk_cmd *cmd, enum tvk_stage stage,
               const struct gen_kernel *kernel, struct tvk_state push_block)
{
   struct gen_constant_vs packet = {.mocs = TVK_MOCS};
   unsigned count = kernel ? kernel->num_push_ranges : 0;

   for (unsigned i = 0; i < count; i++) {
      const struct gen_push_range *range = &kernel->push_ranges[i];
      unsigned buffer = GEN_MAX_PUSH_RANGES - count + i;
      packet.registers[buffer] = range->length;
      packet.address[buffer] = push_address(cmd, range, push_block);
   }

   uint32_t *dw = tvk_cmd_dwords(cmd, GEN_CONSTANT_VS_DWORDS);
   gen_pack_constant_vs(cmd->device->ver, dw, &packet);
   dw[0] = (uint32_t)opcodes[stage].constants << 16 | (dw[0] & UINT16_MAX);
}

/* The table comes last, because on Gen9 it is what commits the constants. */
void
tvk_emit_graphics_resources(struct tvk_cmd *cmd)
{
   const struct tvk_bind_point *point = &cmd->bound.graphics;
   struct tvk_state push_block =
      tvk_cmd_push_block(cmd, cmd->bound.graphics_constants);

   for (enum tvk_stage stage = 0; stage < TVK_GRAPHICS_STAGES; stage++) {
      const struct tvk_shader *shader = point->pipeline->shaders[stage];
      struct tvk_bindings bindings = {0};

      if (shader)
         bindings = tvk_cmd_bindings(cmd, point, shader, push_block);
      else if (!(cmd->hardware.dirty & TVK_DIRTY_SHADERS))
         continue;
      emit_constants(cmd, stage, tvk_cmd_kernel(cmd, stage), push_block);
      tvk_emit_as(cmd, opcodes[stage].samplers, sampler_state_pointers_vs,
                  .offset = bindings.samplers);
      tvk_emit_as(cmd, opcodes[stage].table, binding_table_pointers_vs,
                  .offset = bindings.table);
   }
}
