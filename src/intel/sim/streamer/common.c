/* What both pipelines share: their selection, base addresses, scratch space
 * and PIPE_CONTROL. Work is over when its packet is, so a flush has only its
 * write left to do.
 */
#include "intel/sim/streamer/streamer_private.h"

#define SURFACE_STATE_BYTES 64
#define SURFACE_BASE_REACH ((uint64_t)1 << 32)
#define MAX_SCRATCH_SIZE_FIELD 11

static void
pipeline_select(struct streamer *s, const uint32_t *dw, UNUSED unsigned length)
{
   struct gen_pipeline_select p = gen_unpack_pipeline_select(s->ver, dw);

   if ((p.mask & 3) != 3)
      streamer_fault(s, "its mask does not let the selection through");
   if (p.pipeline != PIPELINE_3D && p.pipeline != PIPELINE_COMPUTE)
      streamer_unmodelled(s, "pipeline %u", p.pipeline);
   rules_select_pipeline(s, p.pipeline);
   s->pipeline = p.pipeline;
}

static void
set_base(struct streamer *s, enum sim_base base, bool set_address,
         uint64_t address, bool set_size, uint64_t size)
{
   struct sim_range *range = &s->sim->bases[base];

   address &= bit_mask(SIM_ADDRESS_BITS);
   if (set_address && range->address != address) {
      rules_move_base(s, base);
      range->address = address;
   }
   if (set_size)
      range->size = size;
}

static void
default_binding_tables(struct streamer *s)
{
   const struct sim_range *surface = &s->sim->bases[SIM_BASE_SURFACE];

   if (!s->has_binding_table_pool) {
      set_base(s, SIM_BASE_BINDING_TABLE, true, surface->address, true,
               surface->size);
   }
}

static void
base_addresses(struct streamer *s, const uint32_t *dw, UNUSED unsigned length)
{
   struct gen_base_addresses p = gen_unpack_base_addresses(s->ver, dw);

   rules_base_packet(s);
   set_base(s, SIM_BASE_GENERAL, p.set_general, p.general, p.set_general_size,
            p.general_size);
   set_base(s, SIM_BASE_SURFACE, p.set_surface, p.surface, p.set_surface,
            SURFACE_BASE_REACH);
   set_base(s, SIM_BASE_DYNAMIC, p.set_dynamic, p.dynamic, p.set_dynamic_size,
            p.dynamic_size);
   set_base(s, SIM_BASE_INDIRECT, p.set_indirect, p.indirect,
            p.set_indirect_size, p.indirect_size);
   set_base(s, SIM_BASE_INSTRUCTION, p.set_instruction, p.instruction,
            p.set_instruction_size, p.instruction_size);
   set_base(s, SIM_BASE_BINDLESS_SURFACE, p.set_bindless_surface,
            p.bindless_surface, p.set_bindless_surface,
            (uint64_t)p.bindless_surfaces * SURFACE_STATE_BYTES);
   set_base(s, SIM_BASE_BINDLESS_SAMPLER, p.set_bindless_sampler,
            p.bindless_sampler, p.set_bindless_sampler,
            p.bindless_sampler_size);
   default_binding_tables(s);
}

static void
binding_table_pool(struct streamer *s, const uint32_t *dw,
                   UNUSED unsigned length)
{
   struct gen_binding_table_pool p = gen_unpack_binding_table_pool(s->ver, dw);

   rules_base_packet(s);
   s->has_binding_table_pool = p.enable;
   set_base(s, SIM_BASE_BINDING_TABLE, p.enable, p.address, p.enable, p.size);
   default_binding_tables(s);
}

static void
pipe_control(struct streamer *s, const uint32_t *dw, UNUSED unsigned length)
{
   struct gen_pipe_control p = gen_unpack_pipe_control(s->ver, dw);

   rules_pipe_control(s, &p);
   if (p.write == PIPE_WRITE_DEPTH_COUNT)
      p.value = streamer_register_64(s, REG_DEPTH_COUNT);
   else if (p.write == PIPE_WRITE_TIMESTAMP)
      p.value = streamer_timestamp(s->sim->device);
   if (p.write != PIPE_WRITE_NOTHING)
      streamer_store(s, p.address, p.value, sizeof(p.value));
}

/* Each thread gets memory of its own that tracks poison, so the buffer itself
 * is never touched.
 */
uint32_t
streamer_scratch(struct streamer *s, uint64_t offset, unsigned size_field)
{
   if (!offset)
      return 0;
   if (size_field > MAX_SCRATCH_SIZE_FIELD)
      streamer_fault(s, "there is no scratch size %u", size_field);

   uint32_t size = 1024u << size_field;
   streamer_state(s, SIM_BASE_GENERAL, offset & bit_mask(SIM_ADDRESS_BITS),
                  size, "the scratch space");
   return size;
}

bool
streamer_begin_draw(struct streamer *s, bool predicated)
{
   rules_start_work(s, PIPELINE_3D);
   return !predicated || streamer_predicate(s);
}

static const struct packet_handler handlers[] = {
   {GEN_CMD_PIPELINE_SELECT, pipeline_select},
   {GEN_CMD_BASE_ADDRESSES, base_addresses},
   {GEN_CMD_BINDING_TABLE_POOL, binding_table_pool},
   {GEN_CMD_PIPE_CONTROL, pipe_control},
};

const struct streamer_client common_client = STREAMER_CLIENT(handlers);
