/* The handlers of 3D packets, and the state that every stage's threads have. */
#include "intel/sim/raster/context.h"

#include "intel/sim/raster/depth.h"
#include "intel/sim/raster/stream_output.h"

#define MAX_LOG2_SAMPLES 4
#define MAX_PUSH_REGISTERS 64

/* In REG_DEBUG_MODE_2: without it, constant buffer 0 is dynamic state. */
#define CONSTANT_ADDRESS_IS_ABSOLUTE (1u << 4)

#define STAGE(name, XS)                                                        \
   {                                                                           \
      name, GEN_CMD_CONSTANT_##XS, GEN_CMD_PUSH_CONSTANT_ALLOC_##XS,           \
         GEN_CMD_BINDING_TABLE_POINTERS_##XS,                                  \
         GEN_CMD_SAMPLER_STATE_POINTERS_##XS                                   \
   }

/* In the order of the bits of 3DSTATE_CONSTANT_ALL. */
static const struct {
   const char *name;
   uint16_t constants, allocation, binding_table, samplers;
} stages[STAGE_COUNT] = {
   STAGE("vertex", VS),   STAGE("hull", HS),  STAGE("domain", DS),
   STAGE("geometry", GS), STAGE("pixel", PS),
};

static unsigned
count_parts(struct streamer *s, unsigned dwords, unsigned part_dwords)
{
   if (dwords % part_dwords)
      streamer_fault(s, "it ends within a part of %u dwords", part_dwords);
   return dwords / part_dwords;
}

static void
set_vertex_buffers(struct streamer *s, const uint32_t *dw, unsigned length)
{
   struct raster_context *context = streamer_raster_state(s);
   unsigned count = count_parts(s, length - 1, GEN_VERTEX_BUFFER_DWORDS);

   for (unsigned i = 0; i < count; i++) {
      struct gen_vertex_buffer buffer = gen_unpack_vertex_buffer(
         streamer_ver(s), dw + 1 + i * GEN_VERTEX_BUFFER_DWORDS);
      if (buffer.index >= MAX_VERTEX_BUFFERS)
         streamer_fault(s, "there is no vertex buffer %u", buffer.index);

      if (!buffer.set_address) {
         buffer.address = context->buffers[buffer.index].address;
         buffer.size = context->buffers[buffer.index].size;
      }
      context->buffers[buffer.index] = buffer;
   }
}

static void
set_vertex_elements(struct streamer *s, const uint32_t *dw, unsigned length)
{
   struct raster_context *context = streamer_raster_state(s);
   unsigned count = count_parts(s, length - 1, GEN_VERTEX_ELEMENT_DWORDS);

   if (count > MAX_VERTEX_ELEMENTS)
      streamer_fault(s, "a vertex cannot have %u elements", count);
   context->element_count = count;
   for (unsigned i = 0; i < count; i++) {
      context->elements[i] = gen_unpack_vertex_element(
         streamer_ver(s), dw + 1 + i * GEN_VERTEX_ELEMENT_DWORDS);
   }
}

static void
set_instancing(struct streamer *s, const uint32_t *dw, UNUSED unsigned length)
{
   struct raster_context *context = streamer_raster_state(s);
   struct gen_vf_instancing instancing =
      gen_unpack_vf_instancing(streamer_ver(s), dw);

   if (instancing.element >= MAX_VERTEX_ELEMENTS)
      streamer_fault(s, "there is no vertex element %u", instancing.element);
   context->instancing[instancing.element] = instancing;
}

static void
set_urb(struct streamer *s, const uint32_t *dw, UNUSED unsigned length)
{
   struct raster_context *context = streamer_raster_state(s);

   context->urb[gen_command_opcode(dw[0]) - GEN_CMD_URB_VS] =
      gen_unpack_urb_vs(streamer_ver(s), dw);
}

static void
set_sliced_urb(struct streamer *s, const uint32_t *dw, UNUSED unsigned length)
{
   struct raster_context *context = streamer_raster_state(s);
   struct gen_urb_alloc_vs urb = gen_unpack_urb_alloc_vs(streamer_ver(s), dw);

   context->urb[gen_command_opcode(dw[0]) - GEN_CMD_URB_ALLOC_VS] =
      (struct gen_urb_vs){.entries = urb.entries,
                          .entry_lines = urb.entry_lines,
                          .start = urb.start};
}

/* Gen9 takes a stage's constants only with its next binding table. */
static void
commit_constants(struct streamer *s, const uint32_t *dw, UNUSED unsigned length)
{
   struct raster_context *context = streamer_raster_state(s);
   unsigned ver = streamer_ver(s);

   for (unsigned i = 0; i < STAGE_COUNT; i++) {
      if (gen_command_opcode(dw[0]) !=
          (ver == 9 ? stages[i].binding_table : stages[i].constants))
         continue;

      struct gen_constant_vs packet =
         gen_unpack_constant_vs(ver, streamer_packet(s, stages[i].constants));
      if (!(streamer_register(s, REG_DEBUG_MODE_2) &
            CONSTANT_ADDRESS_IS_ABSOLUTE))
         packet.address[0] += streamer_sim(s)->bases[SIM_BASE_DYNAMIC].address;

      for (unsigned b = 0; b < CONSTANT_BUFFERS; b++) {
         context->constants[i][b] = (struct gen_constant_buffer){
            .registers = packet.registers[b], .address = packet.address[b]};
      }
   }
}

static void
set_all_constants(struct streamer *s, const uint32_t *dw, unsigned length)
{
   struct raster_context *context = streamer_raster_state(s);
   struct gen_constant_all all = gen_unpack_constant_all(streamer_ver(s), dw);
   const uint32_t *next = dw + GEN_CONSTANT_ALL_DWORDS;

   if (bit_count(all.buffers) != count_parts(s,
                                             length - GEN_CONSTANT_ALL_DWORDS,
                                             GEN_CONSTANT_BUFFER_DWORDS))
      streamer_fault(s, "its length does not match its mask of buffers");

   for (unsigned b = 0; b < CONSTANT_BUFFERS; b++) {
      struct gen_constant_buffer buffer = {0};
      if (sim_bit(all.buffers, b)) {
         buffer = gen_unpack_constant_buffer(streamer_ver(s), next);
         next += GEN_CONSTANT_BUFFER_DWORDS;
      } else if (all.keep_others) {
         continue;
      }

      for (unsigned i = 0; i < STAGE_COUNT; i++) {
         if (sim_bit(all.stages, i))
            context->constants[i][b] = buffer;
      }
   }
}

static const struct packet_handler handlers[] = {
   {GEN_CMD_PRIMITIVE, raster_draw},
   {GEN_CMD_VERTEX_BUFFERS, set_vertex_buffers},
   {GEN_CMD_VERTEX_ELEMENTS, set_vertex_elements},
   {GEN_CMD_VF_INSTANCING, set_instancing},
   {GEN_CMD_URB_VS, set_urb},
   {GEN_CMD_URB_HS, set_urb},
   {GEN_CMD_URB_DS, set_urb},
   {GEN_CMD_URB_GS, set_urb},
   {GEN_CMD_URB_ALLOC_VS, set_sliced_urb},
   {GEN_CMD_URB_ALLOC_HS, set_sliced_urb},
   {GEN_CMD_URB_ALLOC_DS, set_sliced_urb},
   {GEN_CMD_URB_ALLOC_GS, set_sliced_urb},
   {GEN_CMD_CONSTANT_VS, commit_constants},
   {GEN_CMD_CONSTANT_HS, commit_constants},
   {GEN_CMD_CONSTANT_DS, commit_constants},
   {GEN_CMD_CONSTANT_GS, commit_constants},
   {GEN_CMD_CONSTANT_PS, commit_constants},
   {GEN_CMD_BINDING_TABLE_POINTERS_VS, commit_constants},
   {GEN_CMD_BINDING_TABLE_POINTERS_HS, commit_constants},
   {GEN_CMD_BINDING_TABLE_POINTERS_DS, commit_constants},
   {GEN_CMD_BINDING_TABLE_POINTERS_GS, commit_constants},
   {GEN_CMD_BINDING_TABLE_POINTERS_PS, commit_constants},
   {GEN_CMD_CONSTANT_ALL, set_all_constants},
   {GEN_CMD_SO_DECL_LIST, stream_output_set_layout},
   {GEN_CMD_SO_BUFFER, stream_output_set_buffer},
   {GEN_CMD_SO_BUFFER_INDEX_0, stream_output_set_buffer},
   {GEN_CMD_SO_BUFFER_INDEX_1, stream_output_set_buffer},
   {GEN_CMD_SO_BUFFER_INDEX_2, stream_output_set_buffer},
   {GEN_CMD_SO_BUFFER_INDEX_3, stream_output_set_buffer},
   {GEN_CMD_WM_HZ_OP, depth_stencil_clear},
};

const struct streamer_client raster_client = {
   .handlers = handlers,
   .handler_count = ARRAY_SIZE(handlers),
   .state_size = sizeof(struct raster_context),
};

const uint32_t *
raster_dynamic_state(struct streamer *s, uint32_t offset, unsigned index,
                     unsigned dwords, const char *what)
{
   size_t size = dwords * sizeof(uint32_t);
   return streamer_state(s, SIM_BASE_DYNAMIC, offset + index * size, size,
                         what);
}

const char *
raster_stage_name(enum stage stage)
{
   return stages[stage].name;
}

unsigned
raster_log2_samples(struct streamer *s)
{
   unsigned log2_samples = LATEST(s, multisample, MULTISAMPLE).log2_samples;
   if (log2_samples > MAX_LOG2_SAMPLES)
      streamer_fault(s, "a pixel cannot have %u samples", 1u << log2_samples);
   return log2_samples;
}

struct sim_constants
raster_push_constants(struct streamer *s, enum stage stage)
{
   const struct raster_context *context = streamer_raster_state(s);
   const struct gen_constant_buffer *buffers = context->constants[stage];
   struct gen_push_constant_alloc_vs allocation =
      gen_unpack_push_constant_alloc_vs(
         streamer_ver(s), streamer_packet(s, stages[stage].allocation));
   unsigned room =
      MIN2(allocation.kilobytes * 1024 / GEN_GRF_BYTES, MAX_PUSH_REGISTERS);
   uint8_t *data = arena_bytes(streamer_arena(s), room * GEN_GRF_BYTES + 1);
   unsigned registers = 0;

   for (unsigned b = 0; b < CONSTANT_BUFFERS; b++) {
      size_t size = buffers[b].registers * GEN_GRF_BYTES;
      if (!size)
         continue;
      if (registers + buffers[b].registers > room) {
         streamer_fault(s, "the %s stage has room for only %u push registers",
                        stages[stage].name, room);
      }
      memcpy(data + registers * GEN_GRF_BYTES,
             streamer_memory(s, buffers[b].address, size, "push constants"),
             size);
      registers += buffers[b].registers;
   }
   return (struct sim_constants){data, registers};
}

struct sim_bindings
raster_bindings(struct streamer *s, enum stage stage)
{
   const uint32_t *table = streamer_packet(s, stages[stage].binding_table);
   const uint32_t *samplers = streamer_packet(s, stages[stage].samplers);

   return (struct sim_bindings){
      gen_unpack_binding_table_pointers_vs(streamer_ver(s), table).offset,
      gen_unpack_sampler_state_pointers_vs(streamer_ver(s), samplers).offset,
   };
}

void
raster_run_jobs(struct streamer *s, uint32_t count, sim_task *job, void *data)
{
   struct error error;
   if (!sim_run_parallel(streamer_sim(s), count, job, data, &error))
      streamer_forward(s, &error);
}
