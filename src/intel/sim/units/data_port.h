/* What the data ports share: the places that a message can address. */
#pragma once

#include "intel/sim/units/fences.h"

enum port_space_kind {
   PORT_SURFACE,
   PORT_SHARED,
   PORT_STATELESS_32, /* Holds the scratch space too. */
   PORT_STATELESS_64,
};

struct port_space {
   const struct message *message;
   enum port_space_kind kind;
   uint64_t base;
   uint64_t size; /* Of a surface, in bytes. */
   bool has_format;
};

/* Out of bounds, `data` is NULL. Only some memory keeps `poison`. */
struct port_cell {
   uint8_t *data, *poison;
};

/* The space that the descriptor's binding table index names. */
struct port_space port_open(const struct message *m);
struct port_space port_open_64(const struct message *m);
struct port_space port_open_scratch(const struct message *m);

/* A channel's address, 32 or 64 bits wide as the space needs. */
static inline uint64_t
port_address(const struct port_space *space, unsigned reg, unsigned channel)
{
   const struct message *m = space->message;

   if (space->kind != PORT_STATELESS_64)
      return message_control(m, reg, channel, UINT32_MAX, "an address");

   uint64_t low =
      message_control(m, reg, 2 * channel, UINT32_MAX, "an address");
   uint64_t high =
      message_control(m, reg, 2 * channel + 1, UINT32_MAX, "an address");
   return high << 32 | low;
}

/* A surface's bounds make a read harmless whatever its address, so poison there
 * need only poison the result.
 */
static inline bool
port_read_is_stray(const struct message *m, unsigned reg, unsigned dword)
{
   return unlikely(message_data(m, reg, dword).poison) &&
          !m->thread->sim->options.cautious;
}

/* Gives poison to each channel whose address in `reg` is stray, and returns
 * those channels.
 */
uint32_t port_answer_strays(const struct message *m, unsigned reg,
                            unsigned width);

unsigned port_address_registers(const struct port_space *space, unsigned width);
void port_check_alignment(const struct message *m, uint64_t address,
                          unsigned alignment);

static inline enum flush_reader
port_reader(const struct eu_thread *t, bool write)
{
   return t->workgroup && !write ? READER_DISPATCH : READER_DATA_PORT;
}

/* Host memory for bytes of a surface or of the 64-bit space. NULL unless they
 * are all in bounds and in one mapping.
 */
static inline uint8_t *
port_window(const struct port_space *space, uint64_t address, uint64_t size)
{
   if (space->kind == PORT_SURFACE && address + size > space->size)
      return NULL;
   return message_window(space->message, space->base + address, size);
}

/* Host memory for an access to a GPU address. An atomic counts as a write. */
static inline uint8_t *
port_memory(const struct message *m, uint64_t address, unsigned size,
            bool write)
{
   const struct eu_thread *t = m->thread;
   uint8_t *host = message_memory(m, port_reader(t, write), address, size);

   if (write && t->sim->watch)
      flush_note_write(t->sim->watch, CACHE_DATA, host, size);
   if (unlikely(t->sim->options.cautious) && t->workgroup)
      fences_check(m, EU_GLOBAL, host, size, write);
   return host;
}

struct port_cell port_locate_local(const struct port_space *space,
                                   uint64_t address, unsigned size, bool write);

static inline struct port_cell
port_locate(const struct port_space *space, uint64_t address, unsigned size,
            bool write)
{
   if (space->kind == PORT_SHARED || space->kind == PORT_STATELESS_32)
      return port_locate_local(space, address, size, write);
   if (space->kind == PORT_SURFACE && address + size > space->size)
      return (struct port_cell){0};

   return (struct port_cell){
      .data = port_memory(space->message, space->base + address, size, write)};
}

#define PORT_CHANNELS 16

/* The usual message: all that its channels touch is in one piece of memory. */
struct port_reach {
   struct port_cell first;
   size_t offsets[PORT_CHANNELS];
};

struct port_access {
   unsigned size, alignment; /* In bytes, for each channel. */
   bool write;
   bool dword_addresses;
};

/* Does what port_locate() does, for every channel at once. It returns false,
 * with nothing done, if any of them needs a closer look.
 */
bool port_reach(const struct port_space *space, struct port_access access,
                struct port_reach *reach);

struct port_range {
   uint64_t low, high; /* The least and the greatest address. */
   bool is_packed;     /* Each channel starts where the one before it ends. */
};

/* The same, if the caller has put the addresses in the place of the offsets. */
bool port_reach_range(const struct port_space *space, struct port_access access,
                      const struct port_range *range, struct port_reach *reach);

static inline struct port_cell
port_cell_of(const struct port_reach *reach, unsigned channel)
{
   size_t offset = reach->offsets[channel];
   return (struct port_cell){reach->first.data + offset,
                             reach->first.poison ? reach->first.poison + offset
                                                 : NULL};
}

/* Moves a dword, or part of one, between memory and the message. A write takes
 * it from payload register `reg`, and a read puts it in that of the reply. The
 * bytes that a read does not fill are poison.
 */
static ALWAYS_INLINE void
port_transfer(const struct port_space *space, uint64_t address, unsigned size,
              bool write, unsigned reg, unsigned dword)
{
   struct port_cell cell = port_locate(space, address, size, write);
   struct message_dword data = {0, ~bit_mask(8 * size)};

   if (write) {
      data = message_data(space->message, reg, dword);
      if (cell.data)
         memcpy(cell.data, &data.value, size);
      if (cell.poison)
         memcpy(cell.poison, &data.poison, size);
      return;
   }

   if (cell.data)
      memcpy(&data.value, cell.data, size);
   if (cell.poison)
      memcpy(&data.poison, cell.poison, size);
   message_reply(space->message, reg, dword, data);
}

/* The descriptor lists the components that are left out. */
unsigned port_components(const struct message *m, bool write);

/* The header of a surface message has a pixel mask that also disables. */
void port_apply_pixel_mask(struct message *m, bool high_half);

/* data_port_typed.c: texels. */
void port_move_typed(struct message *m, bool write);
void port_atomic_typed(struct message *m);

/* data_port_block.c: consecutive dwords. */
void port_oword_block(struct message *m, bool write, bool aligned);
void port_oword_block_64(struct message *m, bool write);
void port_scratch_block(struct message *m);

/* atomic.c */
struct atomic {
   unsigned operation;
   unsigned size; /* In bytes. */
   bool is_float;
};

unsigned atomic_operand_count(const struct message *m, struct atomic atomic);

/* Does each channel's operation. The operands start at payload register `reg`,
 * and the old values are returned if the message has a reply.
 */
void atomic_apply(const struct message *m, struct atomic atomic,
                  const struct port_cell *cells, unsigned reg, unsigned width);
