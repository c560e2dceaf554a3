/* Data ports 0 and 1 and the constant cache: which messages each takes, and
 * those that have an address for each channel.
 */
#include "intel/sim/units/data_port.h"

enum {
   PORT0_BLOCK_READ = 0x00,
   PORT0_UNALIGNED_BLOCK_READ = 0x01,
   PORT0_DWORD_READ = 0x03,
   PORT0_BYTE_READ = 0x04,
   PORT0_FENCE = 0x07,
   PORT0_BLOCK_WRITE = 0x08,
   PORT0_DWORD_WRITE = 0x0b,
   PORT0_BYTE_WRITE = 0x0c,
};

enum {
   PORT1_UNTYPED_READ = 0x01,
   PORT1_UNTYPED_ATOMIC = 0x02,
   PORT1_HALF_ATOMIC = 0x03,
   PORT1_TYPED_READ = 0x05,
   PORT1_TYPED_ATOMIC = 0x06,
   PORT1_UNTYPED_WRITE = 0x09,
   PORT1_TYPED_WRITE = 0x0d,
   PORT1_SCATTERED_READ_64 = 0x10,
   PORT1_UNTYPED_READ_64 = 0x11,
   PORT1_ATOMIC_64 = 0x12,
   PORT1_HALF_ATOMIC_64 = 0x13,
   PORT1_BLOCK_READ_64 = 0x14,
   PORT1_BLOCK_WRITE_64 = 0x15,
   PORT1_UNTYPED_WRITE_64 = 0x19,
   PORT1_SCATTERED_WRITE_64 = 0x1a,
   PORT1_FLOAT_ATOMIC = 0x1b,
   PORT1_HALF_FLOAT_ATOMIC = 0x1c,
   PORT1_FLOAT_ATOMIC_64 = 0x1d,
   PORT1_HALF_FLOAT_ATOMIC_64 = 0x1e,
};

/* What each channel moves. Elements lie one after the other in memory, and in
 * the message each has registers of its own.
 */
struct scatter {
   unsigned width;
   unsigned size;      /* Of an element: 1, 2, 4 or 8 bytes. */
   unsigned elements;  /* A bit for each that is moved. */
   unsigned alignment; /* Of an address, in bytes. */
   bool dword_addresses;
   uint32_t offset; /* Added to every address. */
   bool write;
};

/* One element of each channel, from dword `index` of the payload. */
static ALWAYS_INLINE void
write_elements(const struct message *m, const struct port_reach *reach,
               size_t skipped, size_t index, unsigned size)
{
   struct port_cell first = reach->first;

   foreach_bit(i, m->enable) {
      size_t offset = skipped + reach->offsets[i];

      memcpy(first.data + offset, &m->data[index + i], size);
      if (first.poison)
         memcpy(first.poison + offset, &m->poison[index + i], size);
   }
}

/* Likewise, to the thread's registers. */
static ALWAYS_INLINE void
read_elements(const struct message *m, const struct port_reach *reach,
              size_t skipped, size_t index, unsigned size)
{
   uint32_t *values = m->thread->regs + index;
   uint32_t *poison = m->thread->poison + index;
   struct port_cell first = reach->first;

   if (size == sizeof(uint32_t) && !first.poison) {
      foreach_bit(i, m->enable) {
         memcpy(&values[i], first.data + skipped + reach->offsets[i], size);
         poison[i] = 0;
      }
      return;
   }

   foreach_bit(i, m->enable) {
      size_t offset = skipped + reach->offsets[i];
      uint32_t value = 0, bad = 0;

      memcpy(&value, first.data + offset, size);
      if (first.poison)
         memcpy(&bad, first.poison + offset, size);
      bad |= ~bit_mask(8 * size);
      values[i] = value ^ ((value ^ SIM_POISON) & bad);
      poison[i] = bad;
   }
}

/* A copy of this for each size has no calls left. */
static ALWAYS_INLINE void
move_elements(const struct message *m, const struct port_reach *reach,
              size_t skipped, size_t index, unsigned size, bool write)
{
   if (write)
      write_elements(m, reach, skipped, index, size);
   else
      read_elements(m, reach, skipped, index, size);
}

/* The short way, for consecutive elements of up to a dword. It returns false
 * with nothing done.
 */
static bool
move_vectors(const struct message *m, const struct port_space *space,
             const struct scatter *s, unsigned data)
{
   unsigned count = last_bit(s->elements);
   struct port_access access = {s->size * count, s->alignment, s->write,
                                s->dword_addresses};
   struct port_reach reach;

   if (s->size > 4 || s->elements != bit_mask(count) || s->offset ||
       (!s->write && m->reply_grf == EU_NOWHERE) ||
       !port_reach(space, access, &reach))
      return false;

   size_t index = (size_t)(s->write ? data : m->reply_grf) * EU_GRF_DWORDS;
   for (size_t i = 0; i < count; i++, index += s->width) {
      if (s->size == 4)
         move_elements(m, &reach, 4 * i, index, 4, s->write);
      else if (s->size == 2)
         move_elements(m, &reach, 2 * i, index, 2, s->write);
      else
         move_elements(m, &reach, i, index, 1, s->write);
   }
   return true;
}

uint32_t
port_answer_strays(const struct message *m, unsigned reg, unsigned width)
{
   uint32_t strays = 0;

   foreach_bit(channel, m->enable) {
      if (!port_read_is_stray(m, reg, channel))
         continue;
      strays |= 1u << channel;
      for (unsigned i = channel; i < m->reply_length * EU_GRF_DWORDS;
           i += width)
         message_reply(m, 0, i, (struct message_dword){.poison = UINT32_MAX});
   }
   return strays;
}

static void
scatter(const struct port_space *space, struct scatter s)
{
   const struct message *m = space->message;
   unsigned dwords = DIV_ROUND_UP(s.size, 4);
   unsigned element_registers = dwords * s.width / EU_GRF_DWORDS;
   unsigned data_registers = bit_count(s.elements) * element_registers;
   unsigned data = m->has_header + port_address_registers(space, s.width);

   message_check_width(m, s.width);
   message_check_lengths(m, data + (s.write ? data_registers : 0),
                         s.write ? 0 : data_registers);
   if (move_vectors(m, space, &s, data))
      return;

   uint32_t channels = m->enable;
   if (space->kind == PORT_SURFACE && !s.write)
      channels &= ~port_answer_strays(m, m->has_header, s.width);

   foreach_bit(channel, channels) {
      uint64_t address = port_address(space, m->has_header, channel) + s.offset;
      unsigned reg = s.write ? data : 0;

      address *= s.dword_addresses ? 4 : 1;
      port_check_alignment(m, address, s.alignment);
      foreach_bit(element, s.elements) {
         uint64_t start = address + element * s.size;

         if (s.size < 4)
            port_transfer(space, start, s.size, s.write, reg, channel);
         for (uint64_t i = 0; i < s.size / 4; i++)
            port_transfer(space, start + 4 * i, 4, s.write, reg,
                          dwords * channel + i);
         reg += element_registers;
      }
   }
}

static void
scatter_port_0(struct message *m, bool dwords, bool write)
{
   struct port_space space = port_open(m);
   unsigned size = dwords ? 4 : 1 << sim_field(m->desc, 11, 10);

   if (size > 4 || (dwords && space.kind == PORT_SHARED))
      eu_fault(m->thread, "there is no such scattered message");
   scatter(&space, (struct scatter){
                      .width = sim_bit(m->desc, 8) ? 16 : 8,
                      .size = size,
                      .elements = 1,
                      .alignment = 1,
                      .dword_addresses = dwords,
                      .offset = m->has_header ? port_address(&space, 0, 2) : 0,
                      .write = write,
                   });
}

static void
scatter_64(struct message *m, bool write)
{
   struct port_space space = port_open_64(m);
   unsigned subtype = sim_field(m->desc, 9, 8);
   unsigned count = 1 << sim_field(m->desc, 11, 10);

   if (subtype == 3 || (subtype == 0 && count == 8))
      eu_unmodelled(m->thread, "this size of 64-bit scattered message");
   scatter(&space, (struct scatter){
                      .width = sim_bit(m->desc, 12) ? 16 : 8,
                      .size = subtype ? 4 * subtype : count,
                      .elements = subtype ? bit_mask(count) : 1,
                      .alignment = subtype ? 4 * subtype : 1,
                      .write = write,
                   });
}

void
port_apply_pixel_mask(struct message *m, bool high_half)
{
   if (m->has_header) {
      unsigned shift = high_half ? 8 : 0;
      m->enable &=
         message_control(m, 0, 7, m->enable << shift, "the pixel mask") >>
         shift;
   }
}

static struct port_space
open_untyped(struct message *m, bool wide_addresses)
{
   if (wide_addresses && m->has_header)
      eu_fault(m->thread, "this message takes no header");

   struct port_space space = wide_addresses ? port_open_64(m) : port_open(m);
   if (space.has_format)
      eu_fault(m->thread, "an untyped message needs a raw buffer");
   port_apply_pixel_mask(m, false);
   return space;
}

unsigned
port_components(const struct message *m, bool write)
{
   unsigned wanted = ~sim_field(m->desc, 11, 8) & 0xf;
   if (!wanted || (write && !is_power_of_two(wanted + 1)))
      eu_fault(m->thread, "the message cannot move the components 0x%x",
               wanted);
   return wanted;
}

static void
move_untyped(struct message *m, bool wide_addresses, bool write)
{
   struct port_space space = open_untyped(m, wide_addresses);
   unsigned mode = sim_field(m->desc, 13, 12);

   if (mode != 1 && mode != 2)
      eu_unmodelled(m->thread, "untyped SIMD mode %u", mode);
   scatter(&space, (struct scatter){
                      .width = mode == 1 ? 16 : 8,
                      .size = 4,
                      .elements = port_components(m, write),
                      .alignment = 4,
                      .write = write,
                   });
}

static void
atomic_untyped(struct message *m, bool wide_addresses, bool is_float, bool half)
{
   if (half && m->thread->sim->device->ver < 12)
      eu_fault(m->thread, "this data port has no 16-bit atomics");

   struct port_space space = open_untyped(m, wide_addresses);
   bool variant = sim_bit(m->desc, 12);
   struct atomic atomic = {
      .operation = sim_field(m->desc, 11, 8),
      .size = half                                     ? 2
              : wide_addresses && variant && !is_float ? 8
                                                       : 4,
      .is_float = is_float,
   };
   unsigned width = wide_addresses || variant ? 8 : 16;
   unsigned registers = width * MAX2(atomic.size, 4) / GEN_GRF_BYTES;
   unsigned data = m->has_header + port_address_registers(&space, width);

   message_check_width(m, width);
   message_check_lengths(m, data + atomic_operand_count(m, atomic) * registers,
                         sim_bit(m->desc, 13) ? registers : 0);

   struct port_cell cells[PORT_CHANNELS];
   struct port_reach reach;
   bool is_usual = port_reach(
      &space, (struct port_access){atomic.size, atomic.size, .write = true},
      &reach);

   foreach_bit(channel, m->enable) {
      if (is_usual) {
         cells[channel] = port_cell_of(&reach, channel);
         continue;
      }
      uint64_t address = port_address(&space, m->has_header, channel);
      port_check_alignment(m, address, atomic.size);
      cells[channel] = port_locate(&space, address, atomic.size, true);
   }
   atomic_apply(m, atomic, cells, data, width);
}

/* There are no caches, but other workgroups run on other host threads. The
 * reply is only for waiting on.
 */
static void
fence(const struct message *m)
{
   message_check_lengths(m, 1, sim_bit(m->desc, 13));

   bool shared = m->thread->sim->device->ver >= 12 &&
                 sim_field(m->desc, 7, 0) == MESSAGE_SHARED_MEMORY;
   fences_send(m->thread, shared ? EU_SHARED : EU_GLOBAL);
   __atomic_thread_fence(__ATOMIC_SEQ_CST);
   for (unsigned i = 0; i < m->reply_length * EU_GRF_DWORDS; i++)
      message_reply(m, 0, i, (struct message_dword){.poison = UINT32_MAX});
}

void
data_port_0_receive(struct message *m)
{
   unsigned type = sim_field(m->desc, 17, 14);

   if (sim_bit(m->desc, 18)) {
      port_scratch_block(m);
      return;
   }

   switch (type) {
   case PORT0_BLOCK_READ: port_oword_block(m, false, true); break;
   case PORT0_UNALIGNED_BLOCK_READ: port_oword_block(m, false, false); break;
   case PORT0_BLOCK_WRITE: port_oword_block(m, true, true); break;
   case PORT0_DWORD_READ: scatter_port_0(m, true, false); break;
   case PORT0_DWORD_WRITE: scatter_port_0(m, true, true); break;
   case PORT0_BYTE_READ: scatter_port_0(m, false, false); break;
   case PORT0_BYTE_WRITE: scatter_port_0(m, false, true); break;
   case PORT0_FENCE: fence(m); break;
   default: eu_unmodelled(m->thread, "data port 0 message type %u", type);
   }
}

void
constant_cache_receive(struct message *m)
{
   unsigned type = sim_field(m->desc, 18, 14);

   if (type != PORT0_BLOCK_READ && type != PORT0_UNALIGNED_BLOCK_READ &&
       type != PORT0_DWORD_READ)
      eu_unmodelled(m->thread, "constant cache message type %u", type);
   if (sim_field(m->desc, 7, 0) == MESSAGE_SHARED_MEMORY)
      eu_fault(m->thread, "the constant cache cannot read shared memory");
   data_port_0_receive(m);
}

void
data_port_1_receive(struct message *m)
{
   unsigned type = sim_field(m->desc, 18, 14);

   switch (type) {
   case PORT1_UNTYPED_READ: move_untyped(m, false, false); break;
   case PORT1_UNTYPED_WRITE: move_untyped(m, false, true); break;
   case PORT1_UNTYPED_READ_64: move_untyped(m, true, false); break;
   case PORT1_UNTYPED_WRITE_64: move_untyped(m, true, true); break;
   case PORT1_UNTYPED_ATOMIC: atomic_untyped(m, false, false, false); break;
   case PORT1_FLOAT_ATOMIC: atomic_untyped(m, false, true, false); break;
   case PORT1_HALF_ATOMIC: atomic_untyped(m, false, false, true); break;
   case PORT1_HALF_FLOAT_ATOMIC: atomic_untyped(m, false, true, true); break;
   case PORT1_ATOMIC_64: atomic_untyped(m, true, false, false); break;
   case PORT1_FLOAT_ATOMIC_64: atomic_untyped(m, true, true, false); break;
   case PORT1_HALF_ATOMIC_64: atomic_untyped(m, true, false, true); break;
   case PORT1_HALF_FLOAT_ATOMIC_64: atomic_untyped(m, true, true, true); break;
   case PORT1_TYPED_READ: port_move_typed(m, false); break;
   case PORT1_TYPED_WRITE: port_move_typed(m, true); break;
   case PORT1_TYPED_ATOMIC: port_atomic_typed(m); break;
   case PORT1_SCATTERED_READ_64: scatter_64(m, false); break;
   case PORT1_SCATTERED_WRITE_64: scatter_64(m, true); break;
   case PORT1_BLOCK_READ_64: port_oword_block_64(m, false); break;
   case PORT1_BLOCK_WRITE_64: port_oword_block_64(m, true); break;
   default: eu_unmodelled(m->thread, "data port 1 message type %u", type);
   }
}
