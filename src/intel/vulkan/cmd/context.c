/* What draws and dispatches share: the choice of pipeline, the L3 cache and the
 * base addresses. A batch assumes nothing about those that ran before it.
 */
#include "intel/vulkan/cmd/emit.h"

#define REG_DEBUG_MODE_2 0x20d8
#define REG_L3_GEN9 0x7034
#define REG_L3_GEN12 0xb134

/* The top half is the mask of bits to change. */
#define CONSTANT_ADDRESSES_ARE_ABSOLUTE 0x00100010

#define L3_SHARED_MEMORY 1u
#define L3_URB(ways) ((uint32_t)(ways) << 1)
#define L3_CACHE(ways) ((uint32_t)(ways) << 25)

#define SELECTION_BITS 3
#define WHOLE_RANGE 0xfffff000u
#define BINDLESS_SURFACES (1u << 20)

void
tvk_cmd_forget_hardware(struct tvk_cmd *cmd)
{
   cmd->hardware = (struct tvk_hardware){
      .pipeline = TVK_PIPELINE_UNKNOWN,
      .dirty = TVK_DIRTY_ALL,
   };
}

static void
flush_now(struct tvk_cmd *cmd)
{
   tvk_cmd_barrier(cmd);
   tvk_cmd_apply_barrier(cmd);
}

/* Gen9 takes shared memory out of the L3 cache, at the URB's expense. */
static void
divide_l3(struct tvk_cmd *cmd, enum tvk_hardware_pipeline pipeline)
{
   if (cmd->device->ver == 12)
      tvk_mi_set(cmd, REG_L3_GEN12, L3_URB(32) | L3_CACHE(88), 4);
   else if (pipeline == TVK_PIPELINE_3D)
      tvk_mi_set(cmd, REG_L3_GEN9, L3_URB(48) | L3_CACHE(48), 4);
   else
      tvk_mi_set(cmd, REG_L3_GEN9, L3_SHARED_MEMORY | L3_URB(16) | L3_CACHE(48),
                 4);
}

static void
work_around_gen9_switch(struct tvk_cmd *cmd,
                        enum tvk_hardware_pipeline pipeline)
{
   if (pipeline == TVK_PIPELINE_COMPUTE) {
      tvk_emit(cmd, cc_state_pointers, .valid = false);
   } else if (cmd->hardware.pipeline == TVK_PIPELINE_COMPUTE) {
      tvk_emit(cmd, compute_state, .urb_entries = 2, .urb_entry_size = 2,
               .max_threads = tvk_max_threads(cmd->device, TVK_COMPUTE));
   }
}

void
tvk_cmd_select_pipeline(struct tvk_cmd *cmd,
                        enum tvk_hardware_pipeline pipeline)
{
   struct tvk_hardware *hardware = &cmd->hardware;

   if (hardware->pipeline == pipeline)
      return;
   if (cmd->device->ver == 9)
      work_around_gen9_switch(cmd, pipeline);
   flush_now(cmd);
   tvk_emit(cmd, pipeline_select, .pipeline = pipeline, .mask = SELECTION_BITS);
   divide_l3(cmd, pipeline);
   if (hardware->pipeline == TVK_PIPELINE_UNKNOWN)
      tvk_mi_set(cmd, REG_DEBUG_MODE_2, CONSTANT_ADDRESSES_ARE_ABSOLUTE, 4);

   hardware->pipeline = pipeline;
   hardware->dirty = TVK_DIRTY_ALL;
   hardware->compute_shader = NULL;
   memset(hardware->urb_lines, 0, sizeof(hardware->urb_lines));
}

static void
emit_bases(struct tvk_cmd *cmd, uint64_t surface)
{
   struct gen_base_addresses bases = {
      .set_general = true,
      .general_mocs = TVK_MOCS,
      .stateless_mocs = TVK_MOCS,
      .set_general_size = true,
      .general_size = WHOLE_RANGE,
      .set_surface = true,
      .surface = surface,
      .surface_mocs = TVK_MOCS,
      .set_dynamic = true,
      .dynamic = TVK_DYNAMIC_BASE,
      .dynamic_mocs = TVK_MOCS,
      .set_dynamic_size = true,
      .dynamic_size = WHOLE_RANGE,
      .set_indirect = true,
      .indirect_mocs = TVK_MOCS,
      .set_indirect_size = true,
      .indirect_size = WHOLE_RANGE,
      .set_instruction = true,
      .instruction = TVK_INSTRUCTION_BASE,
      .instruction_mocs = TVK_MOCS,
      .set_instruction_size = true,
      .instruction_size = WHOLE_RANGE,
      .set_bindless_surface = true,
      .bindless_surface = TVK_BINDLESS_BASE,
      .bindless_surface_mocs = TVK_MOCS,
      .bindless_surfaces = BINDLESS_SURFACES,
      .set_bindless_sampler = true,
      .bindless_sampler = TVK_DYNAMIC_BASE,
      .bindless_sampler_mocs = TVK_MOCS,
      .bindless_sampler_size = WHOLE_RANGE,
   };
   unsigned ver = cmd->device->ver;

   gen_pack_base_addresses(
      ver, tvk_cmd_dwords(cmd, gen_base_addresses_dwords(ver)), &bases);
}

/* Tables must lie within 64 KiB of the surface state base, so the base follows
 * them from block to block. All surface state lies above any block.
 */
void
tvk_cmd_prepare_tables(struct tvk_cmd *cmd, unsigned count)
{
   const uint32_t largest_table = 256 * sizeof(uint32_t);

   if (!tvk_cmd_reserve_tables(cmd, count * largest_table) ||
       cmd->hardware.surface_base == cmd->tables.current.address)
      return;

   /* Gen12 ignores base addresses in the compute pipeline. */
   if (cmd->device->ver == 12)
      tvk_cmd_select_pipeline(cmd, TVK_PIPELINE_3D);
   flush_now(cmd);
   cmd->hardware.surface_base = cmd->tables.current.address;
   emit_bases(cmd, cmd->hardware.surface_base);
   flush_now(cmd);
}
