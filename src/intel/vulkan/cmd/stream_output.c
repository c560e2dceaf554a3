/* The stream-output stage, which captures transform feedback and stops
 * primitives that are discarded.
 */
#include "intel/vulkan/cmd/emit.h"

#define MAX_PARTS 128

/* A stream's parts fill their buffers in order. Each is some components of one
 * slot, or a hole of up to four words.
 */
struct layout {
   struct gen_so_decl_list list;
   struct gen_stream_part parts[MAX_PARTS];
   bool overflows;
};

static void
add_part(struct layout *l, unsigned stream, unsigned buffer, int slot,
         unsigned components)
{
   if (l->list.parts[stream] == MAX_PARTS) {
      l->overflows = true;
      return;
   }

   struct gen_stream_part *part = &l->parts[l->list.parts[stream]++];
   part->buffer[stream] = buffer;
   part->hole[stream] = slot < 0;
   part->slot[stream] = MAX2(slot, 0);
   part->components[stream] = components;
}

static void
add_word(struct layout *l, unsigned stream, unsigned buffer, int word)
{
   uint32_t count = l->list.parts[stream];
   struct gen_stream_part *last = &l->parts[count ? count - 1 : 0];

   if (count && last->buffer[stream] == buffer && !last->hole[stream] &&
       (int)last->slot[stream] == word / 4 &&
       !(last->components[stream] >> word % 4))
      last->components[stream] |= 1 << word % 4;
   else
      add_part(l, stream, buffer, word / 4, 1 << word % 4);
}

/* An output that the shader never writes is left out, like any other gap. */
static void
lay_out(struct layout *l, const struct gen_kernel *kernel)
{
   const struct shader_feedback *feedback = &kernel->info.feedback;
   unsigned filled[TVK_MAX_XFB_BUFFERS] = {0};

   foreach_bit(buffer, feedback->buffers)
      l->list.buffers[feedback->streams[buffer]] |= 1 << buffer;

   for (unsigned i = 0; i < feedback->num_captures; i++) {
      const struct shader_capture *c = &feedback->captures[i];
      unsigned stream = feedback->streams[c->buffer];
      int word = gen_vertex_word(&kernel->vertex, c->slot, c->component);
      if (word < 0)
         continue;

      for (int gap = c->offset / 4 - (int)filled[c->buffer]; gap > 0; gap -= 4)
         add_part(l, stream, c->buffer, -1, bit_mask(MIN2(gap, 4)));
      add_word(l, stream, c->buffer, word);
      filled[c->buffer] = c->offset / 4 + 1;
   }
}

static void
emit_layout(struct tvk_cmd *cmd, const struct gen_kernel *kernel)
{
   struct layout l = {0};
   unsigned ver = cmd->device->ver, count = 0;

   lay_out(&l, kernel);
   if (l.overflows) {
      tvk_cmd_fail(
         cmd, tvk_error(
                 cmd->device, VK_ERROR_UNKNOWN,
                 "a stream of transform feedback has over %u outputs and gaps",
                 MAX_PARTS));
   }
   for (unsigned stream = 0; stream < SHADER_MAX_STREAMS; stream++)
      count = MAX2(count, l.list.parts[stream]);

   unsigned dwords = GEN_SO_DECL_LIST_DWORDS + count * GEN_STREAM_PART_DWORDS;
   uint32_t *start = tvk_cmd_dwords(cmd, dwords);
   uint32_t *dw = gen_pack_so_decl_list(ver, start, &l.list);
   *start = gen_command_header(GEN_CMD_SO_DECL_LIST, dwords);
   for (unsigned i = 0; i < count; i++)
      dw = gen_pack_stream_part(ver, dw, &l.parts[i]);
}

/* Generated primitives are counted at the clipper, which then discards them.
 * The stage stays on between captures, to keep other streams from being drawn.
 */
void
tvk_emit_stream_output(struct tvk_cmd *cmd)
{
   const struct gen_kernel *kernel = tvk_cmd_last_kernel(cmd);
   const struct shader_feedback *feedback = &kernel->info.feedback;
   struct gen_streamout out = {
      .enable = feedback->buffers,
      .statistics = cmd->bound.xfb_active,
      .trailing_order = cmd->bound.state.last_vertex_provokes,
      .no_rendering = cmd->bound.state.discard && !cmd->counts_primitives,
   };

   for (unsigned i = 0; out.enable && i < SHADER_MAX_STREAMS; i++) {
      out.read_length[i] = DIV_ROUND_UP(kernel->vertex.num_urb_slots, 2);
      out.stride[i] = feedback->strides[i];
   }
   if (out.enable && cmd->hardware.dirty & TVK_DIRTY_SHADERS)
      emit_layout(cmd, kernel);
   gen_pack_streamout(cmd->device->ver,
                      tvk_cmd_dwords(cmd, GEN_STREAMOUT_DWORDS), &out);
}
