/* Writes parts of each primitive's URB entries to buffers. Without a geometry
 * shader there is only stream 0.
 */
#include "intel/sim/raster/stream_output.h"

#define OFFSET_FROM_MEMORY UINT32_MAX

static uint32_t
offset_register(unsigned buffer)
{
   return REG_STREAM_OFFSET + 4 * buffer;
}

static void *
offset_in_memory(struct streamer *s, const struct gen_so_buffer *buffer)
{
   return streamer_memory(s, buffer->offset_address, sizeof(uint32_t),
                          "the stream offset");
}

void
stream_output_set_buffer(struct streamer *s, const uint32_t *dw,
                         UNUSED unsigned length)
{
   struct raster_context *context = streamer_raster_state(s);
   struct gen_so_buffer buffer = gen_unpack_so_buffer(streamer_ver(s), dw);
   unsigned opcode = gen_command_opcode(dw[0]);

   if (opcode != GEN_CMD_SO_BUFFER)
      buffer.index = opcode - GEN_CMD_SO_BUFFER_INDEX_0;
   context->stream_buffers[buffer.index] = buffer;
   if (!buffer.set_offset)
      return;

   if (buffer.offset == OFFSET_FROM_MEMORY)
      memcpy(&buffer.offset, offset_in_memory(s, &buffer),
             sizeof(buffer.offset));
   streamer_set_register(s, offset_register(buffer.index), buffer.offset);
}

void
stream_output_set_layout(struct streamer *s, const uint32_t *dw,
                         unsigned length)
{
   struct raster_context *context = streamer_raster_state(s);
   struct gen_so_decl_list list = gen_unpack_so_decl_list(streamer_ver(s), dw);

   if (list.parts[0] > MAX_STREAM_PARTS ||
       GEN_SO_DECL_LIST_DWORDS + list.parts[0] * GEN_STREAM_PART_DWORDS >
          length)
      streamer_fault(s, "it cannot hold %u declarations", list.parts[0]);

   context->stream_layout = list;
   for (unsigned i = 0; i < list.parts[0]; i++) {
      context->stream_parts[i] =
         gen_unpack_stream_part(streamer_ver(s), dw + GEN_SO_DECL_LIST_DWORDS +
                                                    i * GEN_STREAM_PART_DWORDS);
   }
}

static void
check_parts(const struct stream_output *out)
{
   struct streamer *s = out->streamer;
   const struct raster_context *context = streamer_raster_state(s);
   unsigned bytes[STREAM_BUFFERS] = {0};

   for (unsigned i = 0; i < context->stream_layout.parts[0]; i++) {
      const struct gen_stream_part *part = &context->stream_parts[i];

      bytes[part->buffer[0]] +=
         sizeof(uint32_t) * bit_count(part->components[0]);
      if (out->buffers[part->buffer[0]].memory && !part->hole[0] &&
          bytes[part->buffer[0]] > out->state.stride[part->buffer[0]])
         streamer_fault(s, "a vertex overflows stream buffer %u's stride",
                        part->buffer[0]);
      if (!part->hole[0] &&
          (part->slot[0] >= 2 * out->state.read_length[0] ||
           2 * out->state.read_offset[0] + part->slot[0] >= out->slots))
         streamer_fault(s, "stream output cannot read slot %u", part->slot[0]);
   }
}

void
stream_output_begin(struct stream_output *out, struct streamer *s,
                    enum topology topology, unsigned slots)
{
   const struct raster_context *context = streamer_raster_state(s);

   *out = (struct stream_output){.streamer = s,
                                 .state = LATEST(s, streamout, STREAMOUT),
                                 .topology = topology,
                                 .slots = slots};
   if (!out->state.enable)
      return;

   foreach_bit(i, context->stream_layout.buffers[0]) {
      const struct gen_so_buffer *buffer = &context->stream_buffers[i];
      if (!buffer->enable || !out->state.stride[i])
         continue;

      out->buffers[i].size = (uint64_t)buffer->dwords * sizeof(uint32_t);
      out->buffers[i].offset = streamer_register(s, offset_register(i));
      out->buffers[i].memory = streamer_memory(
         s, buffer->address, out->buffers[i].size, "a stream buffer");
   }
   check_parts(out);
}

static void
write_vertex(struct stream_output *out, const union slot *entry)
{
   const struct raster_context *context = streamer_raster_state(out->streamer);
   unsigned used[STREAM_BUFFERS] = {0};

   for (unsigned i = 0; i < context->stream_layout.parts[0]; i++) {
      const struct gen_stream_part *part = &context->stream_parts[i];
      uint8_t *memory = out->buffers[part->buffer[0]].memory;

      foreach_bit(component, memory ? part->components[0] : 0) {
         if (!part->hole[0]) {
            memcpy(memory + out->buffers[part->buffer[0]].offset +
                      used[part->buffer[0]],
                   &entry[2 * out->state.read_offset[0] + part->slot[0]]
                       .u[component],
                   sizeof(uint32_t));
         }
         used[part->buffer[0]] += sizeof(uint32_t);
      }
   }
   for (unsigned i = 0; i < STREAM_BUFFERS; i++)
      out->buffers[i].offset += out->state.stride[i];
}

/* A primitive goes to all its buffers whole, or to none. */
void
stream_output_write(struct stream_output *out,
                    const struct assembled *primitive,
                    const union slot *entries)
{
   unsigned count = topology_vertices(out->topology), first = 0;

   out->needed++;
   for (unsigned i = 0; i < STREAM_BUFFERS; i++) {
      if (out->buffers[i].memory &&
          out->buffers[i].offset + count * out->state.stride[i] >
             out->buffers[i].size)
         return;
   }

   /* The newest vertex comes last, or else the oldest of the strip first. */
   if (out->state.trailing_order && primitive->is_swapped)
      first = 2;
   else if (!out->state.trailing_order &&
            out->topology == TOPOLOGY_TRIANGLE_FAN)
      first = 1;

   out->written++;
   for (unsigned i = 0; i < count; i++)
      write_vertex(out,
                   entries + (size_t)primitive->indices[(first + i) % count] *
                                out->slots);
}

void
stream_output_end(const struct stream_output *out)
{
   struct streamer *s = out->streamer;
   const struct raster_context *context = streamer_raster_state(s);

   for (unsigned i = 0; i < STREAM_BUFFERS; i++) {
      uint32_t offset = out->buffers[i].offset;
      if (!out->buffers[i].memory)
         continue;

      streamer_set_register(s, offset_register(i), offset);
      if (context->stream_buffers[i].store_offset)
         memcpy(offset_in_memory(s, &context->stream_buffers[i]), &offset,
                sizeof(offset));
   }
   if (out->state.statistics) {
      streamer_count(s, REG_STREAM_NEEDED, out->needed);
      streamer_count(s, REG_STREAM_WRITTEN, out->written);
   }
}
