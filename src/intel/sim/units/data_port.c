/* Data ports 0 and 1 and the constant cache: which messages each takes, and
 * those that have an address for each channel.
 */
#include "intel/sim/units/data_port.h"
#include "intel/sim/units/surface.h"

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
   PORT1_TYPED_READ = 0x05,
   PORT1_TYPED_ATOMIC = 0x06,
   PORT1_UNTYPED_WRITE = 0x09,
   PORT1_TYPED_WRITE = 0x0d,
   PORT1_SCATTERED_READ_64 = 0x10,
   PORT1_UNTYPED_READ_64 = 0x11,
   PORT1_ATOMIC_64 = 0x12,
   PORT1_BLOCK_READ_64 = 0x14,
   PORT1_BLOCK_WRITE_64 = 0x15,
   PORT1_UNTYPED_WRITE_64 = 0x19,
   PORT1_SCATTERED_WRITE_64 = 0x1a,
   PORT1_FLOAT_ATOMIC = 0x1b,
   PORT1_FLOAT_ATOMIC_64 = 0x1d,
};

#define TYPED_WIDTH 8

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

   foreach_bit(channel, m->enable) {
      uint64_t address = port_address(space, m->has_header, channel) + s.offset;
      unsigned reg = s.write ? data : 0;

      address *= s.dword_addresses ? 4 : 1;
      port_check_alignment(m, address, s.alignment);
      foreach_bit(element, s.elements) {
         for (unsigned i = 0; i < dwords; i++) {
            port_transfer(space, address + element * s.size + (uint64_t)4 * i,
                          MIN2(s.size, 4), s.write, reg, dwords * channel + i);
         }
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

/* The header of a surface message has a pixel mask that also disables. */
static void
apply_pixel_mask(struct message *m, bool high_half)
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
   if (space.surface && space.surface->type == SIM_SURFACE_BUFFER &&
       space.surface->format != SIM_FORMAT_RAW)
      eu_fault(m->thread, "an untyped message needs a raw buffer");
   apply_pixel_mask(m, false);
   return space;
}

/* The descriptor lists the components that are left out. */
static unsigned
components(const struct message *m, bool write)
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
                      .elements = components(m, write),
                      .alignment = 4,
                      .write = write,
                   });
}

static void
atomic_untyped(struct message *m, bool wide_addresses, bool is_float)
{
   struct port_space space = open_untyped(m, wide_addresses);
   bool variant = sim_bit(m->desc, 12);
   struct atomic atomic = {
      .operation = sim_field(m->desc, 11, 8),
      .size = wide_addresses && variant && !is_float ? 8 : 4,
      .is_float = is_float,
   };
   unsigned width = wide_addresses || variant ? 8 : 16;
   unsigned registers = width * atomic.size / GEN_GRF_BYTES;
   unsigned data = m->has_header + port_address_registers(&space, width);

   message_check_width(m, width);
   message_check_lengths(m, data + atomic_operand_count(m, atomic) * registers,
                         sim_bit(m->desc, 13) ? registers : 0);

   foreach_bit(channel, m->enable) {
      uint64_t address = port_address(&space, m->has_header, channel);
      port_check_alignment(m, address, atomic.size);
      atomic_apply(m, atomic, port_locate(&space, address, atomic.size, true),
                   data, width, channel);
   }
}

/* A typed message has u, v, r and a level, or the first few, before its data.
 */
struct typed {
   const struct sim_surface *surface;
   unsigned data; /* The first register after the coordinates. */
};

static struct typed
open_typed(struct message *m, bool high_half, unsigned data_registers,
           unsigned reply_length)
{
   const struct sim_surface *surface = message_surface(m);
   unsigned others = m->has_header + data_registers;
   unsigned given = m->length > others ? MIN2(m->length - others, 4) : 1;

   if (surface->type != SIM_SURFACE_NULL && surface->format == SIM_FORMAT_RAW)
      eu_fault(m->thread, "a typed message needs a surface with a format");
   message_check_width(m, TYPED_WIDTH);
   message_check_lengths(m, others + given, reply_length);
   apply_pixel_mask(m, high_half);
   return (struct typed){surface, m->has_header + given};
}

/* Returns NULL out of bounds. */
static uint8_t *
locate_texel(const struct message *m, struct typed typed, unsigned channel)
{
   uint32_t position[4] = {0};
   uint64_t address;

   for (unsigned i = 0; m->has_header + i < typed.data; i++) {
      if (i == 3 || i < surface_coordinates(typed.surface)) {
         position[i] = message_control(m, m->has_header + i, channel,
                                       UINT32_MAX, "a texel address");
      }
   }
   if (!surface_locate(typed.surface, position[3], position, &address))
      return NULL;
   return message_memory(m, address, surface_texel_bytes(typed.surface));
}

static void
move_typed(struct message *m, bool write)
{
   unsigned wanted = components(m, write), count = bit_count(wanted);
   unsigned slots = sim_field(m->desc, 13, 12);

   if (slots != 1 && slots != 2)
      eu_unmodelled(m->thread, "typed slot group %u", slots);
   struct typed typed =
      open_typed(m, slots == 2, write ? count : 0, write ? 0 : count);

   foreach_bit(channel, m->enable) {
      uint8_t *bytes = locate_texel(m, typed, channel);
      struct texel texel = {{0}};
      unsigned reg = 0;

      if (write) {
         /* The components that are left out are undefined. */
         for (unsigned i = 0; i < 4; i++) {
            texel.channels[i] =
               i < count ? message_data(m, typed.data + i, channel).value
                         : SIM_POISON;
         }
         if (bytes)
            surface_pack(typed.surface, texel, bytes);
         continue;
      }

      if (bytes)
         texel = surface_unpack(typed.surface, bytes);
      foreach_bit(i, wanted) {
         message_reply(m, reg++, channel,
                       (struct message_dword){.value = texel.channels[i]});
      }
   }
}

static void
atomic_typed(struct message *m)
{
   struct atomic atomic = {.operation = sim_field(m->desc, 11, 8), .size = 4};
   struct typed typed =
      open_typed(m, sim_bit(m->desc, 12), atomic_operand_count(m, atomic),
                 sim_bit(m->desc, 13));
   enum sim_format format = typed.surface->format;

   if (typed.surface->type != SIM_SURFACE_NULL &&
       (format < SIM_FORMAT_R32_UINT || format > SIM_FORMAT_R32_FLOAT))
      eu_fault(m->thread, "a typed atomic needs one 32-bit channel");

   foreach_bit(channel, m->enable) {
      struct port_cell cell = {.data = locate_texel(m, typed, channel)};
      atomic_apply(m, atomic, cell, typed.data, TYPED_WIDTH, channel);
   }
}

/* Memory is always coherent here. The reply is only for waiting on. */
static void
fence(const struct message *m)
{
   message_check_lengths(m, 1, sim_bit(m->desc, 13));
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
   case PORT1_UNTYPED_ATOMIC: atomic_untyped(m, false, false); break;
   case PORT1_FLOAT_ATOMIC: atomic_untyped(m, false, true); break;
   case PORT1_ATOMIC_64: atomic_untyped(m, true, false); break;
   case PORT1_FLOAT_ATOMIC_64: atomic_untyped(m, true, true); break;
   case PORT1_TYPED_READ: move_typed(m, false); break;
   case PORT1_TYPED_WRITE: move_typed(m, true); break;
   case PORT1_TYPED_ATOMIC: atomic_typed(m); break;
   case PORT1_SCATTERED_READ_64: scatter_64(m, false); break;
   case PORT1_SCATTERED_WRITE_64: scatter_64(m, true); break;
   case PORT1_BLOCK_READ_64: port_oword_block_64(m, false); break;
   case PORT1_BLOCK_WRITE_64: port_oword_block_64(m, true); break;
   default: eu_unmodelled(m->thread, "data port 1 message type %u", type);
   }
}
