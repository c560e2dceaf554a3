/* Data-port messages that move consecutive dwords from one address. They still
 * obey the channel enables, which repeat every 16 dwords.
 */
#include "intel/sim/units/data_port.h"

#define OWORD_BYTES 16
#define OWORD_DWORDS 4

struct block {
   uint64_t address;
   unsigned first, count; /* Dwords of the data registers. */
   bool write;
   bool whole_owords; /* One enabled channel of four moves all their dwords. */
   bool is_stray;
};

/* Constants are read this way, so it is worth one look-up for them all. */
static bool
read_whole_block(const struct port_space *space, struct block block)
{
   const struct message *m = space->message;
   struct eu_thread *t = m->thread;
   unsigned bytes = 4 * block.count;

   if (space->kind == PORT_SHARED || space->kind == PORT_STATELESS_32 ||
       m->reply_grf == EU_NOWHERE || !port_window(space, block.address, bytes))
      return false;

   const uint8_t *host =
      port_memory(m, space->base + block.address, bytes, false);
   size_t first = (size_t)m->reply_grf * EU_GRF_DWORDS + block.first;
   for (size_t i = 0; i < block.count; i += OWORD_DWORDS) {
      memcpy(t->regs + first + i, host + 4 * i, OWORD_BYTES);
      memset(t->poison + first + i, 0, OWORD_BYTES);
   }
   return true;
}

static void
move_block(const struct port_space *space, struct block block)
{
   const struct message *m = space->message;
   const struct gen_inst *inst = &m->thread->op->inst;
   unsigned registers = DIV_ROUND_UP(block.count, EU_GRF_DWORDS);
   uint32_t enable = inst->no_mask ? UINT32_MAX : m->enable;

   if (!m->has_header)
      eu_fault(m->thread, "a block message needs a header");
   message_check_lengths(m, 1 + (block.write ? registers : 0),
                         block.write ? 0 : registers);
   if (!block.write && !block.is_stray && inst->no_mask &&
       read_whole_block(space, block))
      return;

   for (unsigned i = 0; i < block.count; i++) {
      unsigned channel = (block.first + i) % 16;
      uint32_t deciding =
         block.whole_owords ? 0xfu << (channel & ~3u) : 1u << channel;
      if (!(enable & deciding))
         continue;
      if (block.is_stray) {
         message_reply(m, 0, block.first + i,
                       (struct message_dword){.poison = UINT32_MAX});
      } else {
         port_transfer(space, block.address + (uint64_t)4 * i, 4, block.write,
                       block.write, block.first + i);
      }
   }
}

static struct block
describe_owords(const struct message *m, bool write)
{
   unsigned code = sim_field(m->desc, 10, 8);
   unsigned largest = m->thread->sim->device->ver >= 12 &&
                            sim_field(m->desc, 7, 0) == MESSAGE_SHARED_MEMORY
                         ? 5
                         : 4;

   if (code > largest)
      eu_fault(m->thread, "there is no block size %u", code);
   return (struct block){
      .first = code == 1 ? OWORD_DWORDS : 0,
      .count = code < 2 ? OWORD_DWORDS : OWORD_DWORDS << (code - 1),
      .write = write,
      .whole_owords = !write,
   };
}

void
port_oword_block(struct message *m, bool write, bool aligned)
{
   struct port_space space = port_open(m);
   struct block block = describe_owords(m, write);

   block.is_stray =
      space.kind == PORT_SURFACE && !write && port_read_is_stray(m, 0, 2);
   if (!block.is_stray)
      block.address = port_address(&space, 0, 2) * (aligned ? OWORD_BYTES : 1);
   port_check_alignment(m, block.address, 4);
   move_block(&space, block);
}

void
port_oword_block_64(struct message *m, bool write)
{
   struct port_space space = port_open_64(m);
   struct block block = describe_owords(m, write);
   unsigned subtype = sim_field(m->desc, 12, 11);

   if (subtype > 1)
      eu_unmodelled(m->thread, "64-bit block subtype %u", subtype);
   block.address = port_address(&space, 0, 0);
   port_check_alignment(m, block.address, subtype && !write ? 4 : OWORD_BYTES);
   move_block(&space, block);
}

void
port_scratch_block(struct message *m)
{
   struct port_space space = port_open_scratch(m);
   bool write = sim_bit(m->desc, 17);

   move_block(&space,
              (struct block){
                 .address = (uint64_t)sim_field(m->desc, 11, 0) * GEN_GRF_BYTES,
                 .count = EU_GRF_DWORDS << sim_field(m->desc, 13, 12),
                 .write = write,
                 .whole_owords = !write && !sim_bit(m->desc, 16),
              });
}
