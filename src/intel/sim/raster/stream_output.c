/* Writes parts of each primitive's URB entries to the buffers of its stream. */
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
   unsigned parts = 0;

   for (unsigned stream = 0; stream < STREAMS; stream++)
      parts = MAX2(parts, list.parts[stream]);
   if (parts > MAX_STREAM_PARTS ||
       GEN_SO_DECL_LIST_DWORDS + parts * GEN_STREAM_PART_DWORDS > length)
      streamer_fault(s, "it cannot hold %u declarations", parts);

   context->stream_layout = list;
   for (unsigned i = 0; i < parts; i++) {
      context->stream_parts[i] =
         gen_unpack_stream_part(streamer_ver(s), dw + GEN_SO_DECL_LIST_DWORDS +
                                                    i * GEN_STREAM_PART_DWORDS);
   }
}

/* The buffers that a stream writes, a bit each. */
static unsigned
stream_buffers(const struct stream_output *out, unsigned stream)
{
   const struct raster_context *context = streamer_raster_state(out->streamer);
   return context->stream_layout.buffers[stream] & out->bound;
}

static void
check_parts(const struct stream_output *out, unsigned stream)
{
   struct streamer *s = out->streamer;
   const struct raster_context *context = streamer_raster_state(s);
   unsigned bytes[STREAM_BUFFERS] = {0};

   for (unsigned i = 0; i < context->stream_layout.parts[stream]; i++) {
      const struct gen_stream_part *part = &context->stream_parts[i];
      unsigned buffer = part->buffer[stream], slot = part->slot[stream];

      bytes[buffer] += sizeof(uint32_t) * bit_count(part->components[stream]);
      if (part->hole[stream])
         continue;
      if (sim_bit(stream_buffers(out, stream), buffer) &&
          bytes[buffer] > out->state.stride[buffer])
         streamer_fault(s, "a vertex overflows stream buffer %u's stride",
                        buffer);
      if (slot >= 2 * out->state.read_length[stream] ||
          2 * out->state.read_offset[stream] + slot >= out->slots)
         streamer_fault(s, "stream output cannot read slot %u", slot);
   }
}

static void
bind_buffer(struct stream_output *out, unsigned index)
{
   struct streamer *s = out->streamer;
   const struct raster_context *context = streamer_raster_state(s);
   const struct gen_so_buffer *buffer = &context->stream_buffers[index];

   if (!buffer->enable || !out->state.stride[index])
      return;
   if (sim_bit(out->bound, index))
      streamer_fault(s, "two streams write stream buffer %u", index);

   out->bound |= 1u << index;
   out->buffers[index].size = (uint64_t)buffer->dwords * sizeof(uint32_t);
   out->buffers[index].offset = streamer_register(s, offset_register(index));
   out->buffers[index].memory = streamer_memory(
      s, buffer->address, out->buffers[index].size, "a stream buffer");
}

void
stream_output_begin(struct stream_output *out, struct streamer *s,
                    const struct stage_output *input)
{
   const struct raster_context *context = streamer_raster_state(s);

   *out = (struct stream_output){.streamer = s,
                                 .state = LATEST(s, streamout, STREAMOUT),
                                 .topology = input->topology,
                                 .slots = input->slots};
   if (!out->state.enable)
      return;

   for (unsigned stream = 0; stream < STREAMS; stream++) {
      foreach_bit(i, context->stream_layout.buffers[stream])
         bind_buffer(out, i);
      check_parts(out, stream);
   }
}

static void
write_vertex(struct stream_output *out, unsigned stream,
             const union slot *entry)
{
   const struct raster_context *context = streamer_raster_state(out->streamer);
   unsigned buffers = stream_buffers(out, stream);
   unsigned used[STREAM_BUFFERS] = {0};

   entry += 2 * (size_t)out->state.read_offset[stream];
   for (unsigned i = 0; i < context->stream_layout.parts[stream]; i++) {
      const struct gen_stream_part *part = &context->stream_parts[i];
      unsigned buffer = part->buffer[stream];
      if (!sim_bit(buffers, buffer))
         continue;

      uint8_t *vertex =
         out->buffers[buffer].memory + out->buffers[buffer].offset;
      foreach_bit(component, part->components[stream]) {
         if (!part->hole[stream]) {
            memcpy(vertex + used[buffer],
                   &entry[part->slot[stream]].u[component], sizeof(uint32_t));
         }
         used[buffer] += sizeof(uint32_t);
      }
   }
   foreach_bit(i, buffers)
      out->buffers[i].offset += out->state.stride[i];
}

/* A primitive goes to all its buffers whole, or to none. */
void
stream_output_write(struct stream_output *out,
                    const struct assembled *primitive,
                    const union slot *entries)
{
   unsigned count = topology_vertices(out->topology);
   unsigned first = assembled_first_corner(primitive, out->topology,
                                           out->state.trailing_order);

   out->needed[primitive->stream]++;
   foreach_bit(i, stream_buffers(out, primitive->stream)) {
      if (out->buffers[i].offset + count * out->state.stride[i] >
          out->buffers[i].size)
         return;
   }

   out->written[primitive->stream]++;
   for (unsigned i = 0; i < count; i++)
      write_vertex(out, primitive->stream,
                   entries + (size_t)primitive->indices[(first + i) % count] *
                                out->slots);
}

void
stream_output_end(const struct stream_output *out)
{
   struct streamer *s = out->streamer;
   const struct raster_context *context = streamer_raster_state(s);

   foreach_bit(i, out->bound) {
      uint32_t offset = out->buffers[i].offset;

      streamer_set_register(s, offset_register(i), offset);
      if (context->stream_buffers[i].store_offset)
         memcpy(offset_in_memory(s, &context->stream_buffers[i]), &offset,
                sizeof(offset));
   }
   for (unsigned i = 0; out->state.statistics && i < STREAMS; i++) {
      streamer_count(s, REG_STREAM_NEEDED + 8 * i, out->needed[i]);
      streamer_count(s, REG_STREAM_WRITTEN + 8 * i, out->written[i]);
   }
}
