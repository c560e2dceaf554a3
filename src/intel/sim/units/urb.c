/* The URB's messages. A thread reaches only the entries whose handles are in
 * its payload, and writes only its own outputs.
 */
#include "intel/sim/stage.h"
#include "intel/sim/units/message.h"

#define URB_SIMD8_WRITE 7
#define URB_SIMD8_READ 8
#define URB_MAX_DATA_REGISTERS 8

/* Handles are not the channel numbers, so a kernel has to use its payload's. */
#define FIRST_HANDLE 0x140u
#define HANDLE_STEP 0x10u

/* Bits of the descriptor. */
enum {
   HAS_MASKS = 15,
   HAS_OFFSETS = 17,
};

uint32_t
sim_urb_handle(struct sim_vertices *vertices, struct sim_urb_span entry)
{
   assert(vertices->count < ARRAY_SIZE(vertices->entries));
   vertices->entries[vertices->count] = entry;
   return FIRST_HANDLE + vertices->count++ * HANDLE_STEP;
}

/* NULL unless the channel has a handle of this thread. */
static const struct sim_urb_span *
look_up(const struct message *m, unsigned channel)
{
   const struct sim_vertices *vertices = m->thread->vertices;
   struct message_dword handle = message_data(m, 0, channel);
   uint32_t index = ((handle.value & UINT16_MAX) - FIRST_HANDLE) / HANDLE_STEP;

   return handle.poison & UINT16_MAX || handle.value % HANDLE_STEP ||
                index >= vertices->count
             ? NULL
             : &vertices->entries[index];
}

static const struct sim_urb_span *
find_entry(const struct message *m, unsigned channel)
{
   const struct sim_urb_span *entry = look_up(m, channel);

   if (!entry) {
      eu_fault(m->thread, "0x%x is not a URB handle of this thread",
               message_control(m, 0, channel, UINT16_MAX, "a URB handle"));
   }
   return entry;
}

/* Where a channel's access of `dwords` starts in its entry. */
static size_t
first_dword(const struct message *m, unsigned channel,
            const struct sim_urb_span *entry, unsigned dwords, const char *verb)
{
   uint64_t slot = sim_field(m->desc, 14, 4);

   if (sim_bit(m->desc, HAS_OFFSETS))
      slot += message_control(m, 1, channel, UINT32_MAX, "a URB offset");
   if (dwords && slot + DIV_ROUND_UP(dwords, 4) > entry->slots) {
      eu_fault(m->thread, "it %s past the %u slots of a URB entry", verb,
               entry->slots);
   }
   return 4 * slot;
}

static void
write_entry(const struct message *m, unsigned channel, unsigned header)
{
   const struct sim_urb_span *entry = find_entry(m, channel);
   unsigned written = bit_mask(m->length - header);

   if (!entry->output)
      eu_fault(m->thread, "it writes to the URB entry of an earlier stage");
   if (sim_bit(m->desc, HAS_MASKS))
      written &=
         message_control(m, header - 1, channel, 0xff0000, "a URB mask") >> 16;

   size_t first = first_dword(m, channel, entry, last_bit(written), "writes");
   foreach_bit(i, written) {
      struct message_dword dword = message_data(m, header + i, channel);
      entry->output[first + i] = dword.value;
      entry->poison[first + i] = dword.poison;
   }
}

static struct message_dword
read_dword(const struct sim_urb_span *entry, size_t index)
{
   if (index / 4 >= entry->slots)
      return (struct message_dword){SIM_POISON, UINT32_MAX};
   if (entry->output)
      return (struct message_dword){entry->output[index], entry->poison[index]};
   return (struct message_dword){entry->input[index], 0};
}

static void
read_entry(const struct message *m, unsigned channel)
{
   /* A hull shader may read a control point that its patch lacks. */
   if (m->thread->workgroup && !look_up(m, channel)) {
      for (unsigned i = 0; i < m->reply_length; i++)
         message_reply(m, i, channel, (struct message_dword){0, UINT32_MAX});
      return;
   }

   /* Code that selects among control points reads past an input's end. */
   const struct sim_urb_span *entry = find_entry(m, channel);
   bool must_fit = entry->output || m->thread->sim->options.cautious;
   size_t first =
      first_dword(m, channel, entry, must_fit ? m->reply_length : 0, "reads");

   for (unsigned i = 0; i < m->reply_length; i++)
      message_reply(m, i, channel, read_dword(entry, first + i));
}

static void
receive_write(const struct message *m, unsigned header)
{
   if (!m->has_header || m->length > header + URB_MAX_DATA_REGISTERS)
      eu_fault(m->thread, "a URB write needs a header and at most two slots");
   message_check_lengths(m, MAX2(m->length, header), 0);

   foreach_bit(channel, m->enable)
      write_entry(m, channel, header);
}

static void
receive_read(const struct message *m, unsigned header)
{
   if (!m->has_header || !m->reply_length ||
       m->reply_length > URB_MAX_DATA_REGISTERS)
      eu_fault(m->thread, "a URB read needs a header and one or two slots");
   if (sim_bit(m->desc, HAS_MASKS) || m->ends_thread)
      eu_fault(m->thread, "a URB read cannot have masks or end the thread");
   message_check_lengths(m, header, m->reply_length);

   foreach_bit(channel, m->enable)
      read_entry(m, channel);
}

void
urb_receive(struct message *m)
{
   unsigned opcode = sim_field(m->desc, 3, 0);
   unsigned header =
      1 + sim_bit(m->desc, HAS_OFFSETS) + sim_bit(m->desc, HAS_MASKS);

   if (opcode != URB_SIMD8_WRITE && opcode != URB_SIMD8_READ)
      eu_unmodelled(m->thread, "URB opcode %u", opcode);
   if (!m->thread->vertices)
      eu_fault(m->thread, "a thread of this stage has no URB entries");
   message_check_width(m, SIM_VERTEX_SIMD);

   if (opcode == URB_SIMD8_WRITE)
      receive_write(m, header);
   else
      receive_read(m, header);
}
