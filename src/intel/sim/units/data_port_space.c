/* Turns the addresses of data-port messages into memory. Surfaces check bounds
 * as the hardware does. Leaving shared memory or scratch space would silently
 * reach another thread's, so that is a fault.
 */
#include <inttypes.h>

#include "intel/sim/stage.h"
#include "intel/sim/units/data_port.h"

/* The hardware ignores the other bits, and Intel's code sets one of them. */
#define SHARED_OFFSET_BITS 0x0fffffffu

struct port_space
port_open_scratch(const struct message *m)
{
   struct port_space space = {.message = m, .kind = PORT_STATELESS_32};
   if (m->has_header)
      space.base = message_control(m, 0, 5, ~0x3ffu, "the base address");
   return space;
}

struct port_space
port_open(const struct message *m)
{
   unsigned index = sim_field(m->desc, 7, 0);

   if (index == MESSAGE_STATELESS || index == MESSAGE_STATELESS_INCOHERENT)
      return port_open_scratch(m);
   if (index == MESSAGE_SHARED_MEMORY) {
      if (!m->thread->workgroup || m->thread->vertices)
         eu_fault(m->thread, "only compute threads have shared memory");
      return (struct port_space){.message = m, .kind = PORT_SHARED};
   }

   const struct surface *surface = &message_surface(m)->surface;
   if (surface->kind == SURFACE_NULL)
      return (struct port_space){.message = m, .kind = PORT_SURFACE};
   if (surface->kind != SURFACE_BUFFER)
      eu_fault(m->thread, "the message needs a buffer surface");
   return (struct port_space){m, PORT_SURFACE, surface->isl.address,
                              surface->elements * surface->stride,
                              surface->isl.format->format != ISL_FORMAT_RAW};
}

struct port_space
port_open_64(const struct message *m)
{
   unsigned index = sim_field(m->desc, 7, 0);
   if (index != MESSAGE_STATELESS && index != MESSAGE_STATELESS_INCOHERENT)
      eu_fault(m->thread, "a message with 64-bit addresses must be stateless");
   return (struct port_space){.message = m, .kind = PORT_STATELESS_64};
}

unsigned
port_address_registers(const struct port_space *space, unsigned width)
{
   return (space->kind == PORT_STATELESS_64 ? 2 : 1) * width / EU_GRF_DWORDS;
}

void
port_check_alignment(const struct message *m, uint64_t address,
                     unsigned alignment)
{
   if (unlikely(address & (alignment - 1))) {
      eu_fault(m->thread, "the address 0x%" PRIx64 " is not a multiple of %u",
               address, alignment);
   }
}

static struct port_cell
locate_tracked(const struct message *m, const struct sim_tracked *memory,
               const char *name, uint64_t offset, unsigned size)
{
   if (offset + size > memory->size) {
      eu_fault(m->thread, "offset %" PRIu64 " is outside the %u bytes of %s",
               offset, memory->size, name);
   }
   return (struct port_cell){memory->data + offset, memory->poison + offset};
}

/* The hardware drops what is beyond the size that the header gives. */
static uint32_t
allowed_scratch(const struct message *m)
{
   uint32_t size = m->thread->scratch.size;
   if (!m->has_header)
      return size;

   uint32_t allowed = 1024u
                      << message_control(m, 0, 3, 0xf, "the scratch size");
   return MIN2(allowed, size);
}

static struct port_cell
locate_scratch(const struct message *m, uint64_t offset, unsigned size,
               bool write)
{
   struct eu_thread *t = m->thread;
   uint32_t allowed = allowed_scratch(m);

   if (offset + size > allowed && allowed < t->scratch.size)
      eu_fault(t, "the header allows only %u bytes of scratch space", allowed);

   t->sim->stats.scratch_writes += write;
   t->sim->stats.scratch_reads += !write;
   return locate_tracked(m, &t->scratch, "scratch space", offset, size);
}

static struct port_cell
locate_shared(const struct message *m, uint64_t offset, unsigned size,
              bool write)
{
   struct eu_thread *t = m->thread;
   const struct sim_workgroup *group = t->workgroup;

   /* An observer has been told, and wants the program to go on. */
   bool goes_on =
      t->sim->options.observer || (t->sim->options.zero_shared && !write);
   if (goes_on && offset + size > group->shared.size)
      return (struct port_cell){0};

   struct port_cell cell =
      locate_tracked(m, &group->shared, "shared memory", offset, size);

   t->sim->stats.shared_accesses++;
   fences_check(m, EU_SHARED, cell.data, size, write);
   return cell;
}

struct port_cell
port_locate_local(const struct port_space *space, uint64_t address,
                  unsigned size, bool write)
{
   const struct message *m = space->message;

   if (space->kind == PORT_SHARED)
      return locate_shared(m, address & SHARED_OFFSET_BITS, size, write);

   address += space->base;
   if (address >= SIM_SCRATCH_BASE)
      return locate_scratch(m, address - SIM_SCRATCH_BASE, size, write);

   address += m->thread->sim->bases[SIM_BASE_GENERAL].address;
   return (struct port_cell){.data = port_memory(m, address, size, write)};
}

/* Returns false if one has poison or is not aligned. */
static ALWAYS_INLINE bool
read_addresses(const struct message *m, bool wide, struct port_access access,
               size_t *restrict addresses, struct port_range *range)
{
   const uint32_t *data = m->data + (size_t)m->has_header * EU_GRF_DWORDS;
   const uint32_t *poison = m->poison + (size_t)m->has_header * EU_GRF_DWORDS;
   uint64_t low = UINT64_MAX, high = 0, bits = 0, gaps = 0, undefined = 0;
   unsigned first = __builtin_ctz(m->enable), bytes = wide ? 8 : 4;
   uint64_t next = 0;

   memcpy(&next, data + (first << wide), bytes);
   next <<= 2 * access.dword_addresses;
   foreach_bit(channel, m->enable) {
      uint64_t address = 0, bad = 0;

      memcpy(&address, data + (channel << wide), bytes);
      memcpy(&bad, poison + (channel << wide), bytes);
      address <<= 2 * access.dword_addresses;
      addresses[channel] = address;
      low = MIN2(low, address);
      high = MAX2(high, address);
      bits |= address;
      undefined |= bad;
      gaps |= address ^ next;
      next = address + access.size;
   }
   *range = (struct port_range){low, high, !gaps};
   return !undefined && !(bits & (access.alignment - 1));
}

static struct port_cell
find_piece(const struct port_space *space, uint64_t address, uint64_t size)
{
   struct eu_thread *t = space->message->thread;

   if (space->kind == PORT_SHARED) {
      const struct sim_tracked *shared = &t->workgroup->shared;
      if (address + size > shared->size ||
          t->workgroup->marked_writes[EU_SHARED])
         return (struct port_cell){0};
      return (struct port_cell){shared->data + address,
                                shared->poison + address};
   }
   if (space->kind == PORT_STATELESS_32) {
      address += space->base - SIM_SCRATCH_BASE;
      if (address > INT32_MAX ||
          address + size > allowed_scratch(space->message))
         return (struct port_cell){0};
      return (struct port_cell){t->scratch.data + address,
                                t->scratch.poison + address};
   }
   if (t->sim->options.cautious && t->workgroup)
      return (struct port_cell){0};
   return (struct port_cell){.data = port_window(space, address, size)};
}

static ALWAYS_INLINE void
note_writes(struct flush_watch *watch, const struct port_reach *reach,
            uint32_t pieces, unsigned size)
{
   uint16_t mark = flush_mark(watch, CACHE_DATA);
   uintptr_t first = (uintptr_t)reach->first.data, known = 0;
   struct shadow_page *page = NULL;

   foreach_bit(i, pieces) {
      uintptr_t address = first + reach->offsets[i];

      if (!page || (address ^ known) >= SHADOW_SLOTS)
         page = shadow_page(&watch->marks, known = address);
      shadow_set_in(&watch->marks, page, address, size, mark);
   }
}

/* `pieces` has a bit for each channel where `size` bytes start. */
static bool
watch_pieces(const struct port_space *space, const struct port_reach *reach,
             uint32_t pieces, unsigned size, bool write)
{
   const struct message *m = space->message;
   const struct eu_thread *t = m->thread;
   struct flush_watch *watch = t->sim->watch;
   enum flush_reader reader = port_reader(t, write);

   if (space->kind == PORT_STATELESS_32) {
      t->sim->stats.scratch_writes += write;
      t->sim->stats.scratch_reads += !write;
      return true;
   }
   if (space->kind == PORT_SHARED) {
      t->sim->stats.shared_accesses++;
      foreach_bit(i, write ? pieces : 0)
         fences_check(m, EU_SHARED, port_cell_of(reach, i).data, size, true);
      return true;
   }
   foreach_bit(i, watch && sim_bit(watch->waiting, reader) ? pieces : 0) {
      if (flush_may_miss(watch, reader, port_cell_of(reach, i).data, size))
         return false;
   }
   if (watch && write && size == sizeof(uint32_t))
      note_writes(watch, reach, pieces, sizeof(uint32_t));
   else if (watch && write)
      note_writes(watch, reach, pieces, size);
   return true;
}

bool
port_reach_range(const struct port_space *space, struct port_access access,
                 const struct port_range *range, struct port_reach *reach)
{
   uint32_t channels = space->message->enable;
   uint64_t low = range->low, span = range->high - low;

   if (span > INT32_MAX ||
       space->message->thread->sim->options.interpreter == SIM_REFERENCE)
      return false;

   reach->first = find_piece(space, low, span + access.size);
   if (!reach->first.data)
      return false;
   foreach_bit(channel, channels)
      reach->offsets[channel] -= low;

   bool is_one_piece = range->is_packed || !span;
   return watch_pieces(space, reach,
                       is_one_piece ? channels & -channels : channels,
                       (is_one_piece ? span : 0) + access.size, access.write);
}

bool
port_reach(const struct port_space *space, struct port_access access,
           struct port_reach *reach)
{
   const struct message *m = space->message;
   struct port_range range;

   return m->enable &&
          (space->kind == PORT_STATELESS_64
              ? read_addresses(m, true, access, reach->offsets, &range)
              : read_addresses(m, false, access, reach->offsets, &range)) &&
          port_reach_range(space, access, &range, reach);
}
