/* Vertex threads, and the URB writes that carry their outputs. */
#include "intel/sim/stage.h"
#include "intel/sim/units/message.h"

#define URB_SIMD8_WRITE 7
#define URB_MAX_DATA_REGISTERS 8

/* Handles are not the channel numbers, so a kernel has to use those in r1. */
#define FIRST_HANDLE 0x140u
#define HANDLE_STEP 0x10u

static struct sim_urb_entry *
find_entry(const struct message *m, unsigned channel)
{
   const struct sim_vertices *vertices = m->thread->vertices;
   uint32_t handle = message_control(m, 0, channel, UINT16_MAX, "a URB handle");
   uint32_t index = (handle - FIRST_HANDLE) / HANDLE_STEP;

   if (handle % HANDLE_STEP || index >= vertices->count)
      eu_fault(m->thread, "0x%x is not a URB handle of this thread", handle);
   return &vertices->entries[index];
}

static void
write_entry(const struct message *m, unsigned channel, unsigned data)
{
   struct sim_urb_entry *entry = find_entry(m, channel);
   uint64_t first = sim_field(m->desc, 14, 4);
   unsigned reg = 1, written = 0xff;

   if (sim_bit(m->desc, 17))
      first += message_control(m, reg++, channel, UINT32_MAX, "a URB offset");
   if (sim_bit(m->desc, 15))
      written = message_control(m, reg, channel, 0xff0000, "a URB mask") >> 16;

   foreach_bit(i, written & bit_mask(m->length - data)) {
      uint64_t slot = first + i / 4;
      if (slot >= m->thread->vertices->slots) {
         eu_fault(m->thread, "it writes past the %u slots of a URB entry",
                  m->thread->vertices->slots);
      }
      struct message_dword dword = message_data(m, data + i, channel);
      entry->data[slot][i % 4] = dword.value;
      entry->poison[slot][i % 4] = dword.poison;
   }
}

void
urb_receive(struct message *m)
{
   unsigned opcode = sim_field(m->desc, 3, 0);
   unsigned data = 1 + sim_bit(m->desc, 17) + sim_bit(m->desc, 15);

   if (opcode != URB_SIMD8_WRITE)
      eu_unmodelled(m->thread, "URB opcode %u", opcode);
   if (!m->thread->vertices)
      eu_fault(m->thread, "only vertex threads have URB entries");
   if (!m->has_header || m->length > data + URB_MAX_DATA_REGISTERS)
      eu_fault(m->thread, "a URB write needs a header and at most two slots");
   message_check_width(m, SIM_VERTEX_SIMD);
   message_check_lengths(m, MAX2(m->length, data), 0);

   foreach_bit(channel, m->enable)
      write_entry(m, channel, data);
}

static void
run_vertices(struct sim *sim, const struct sim_vertex_thread *thread,
             struct sim_urb_entry *entries)
{
   struct sim_vertices vertices = {
      .entries = entries,
      .count = thread->vertices,
      .slots = thread->entry_slots ? thread->entry_slots : SIM_MAX_URB_SLOTS,
   };
   sim_require(sim, vertices.count >= 1 && vertices.count <= SIM_VERTEX_SIMD,
               "a thread cannot shade %u vertices", vertices.count);
   sim_require(sim, vertices.slots <= SIM_MAX_URB_SLOTS,
               "a URB entry cannot have %u slots", vertices.slots);
   sim_require(sim, thread->grf_start != 1, "constants cannot start at r1");

   arena_reset(&sim->run);
   struct eu_thread *t =
      eu_thread_alloc(sim, thread->kernel, thread->scratch_bytes);
   t->vertices = &vertices;
   t->bindings = thread->bindings;
   eu_thread_start(t, bit_mask(vertices.count), bit_mask(vertices.count),
                   false);

   for (unsigned i = 0; i < vertices.count; i++) {
      eu_set_dword(t, 1, i, FIRST_HANDLE + i * HANDLE_STEP);
      sim_fill_poison(entries[i].data, entries[i].poison,
                      sizeof(entries->data));
   }

   unsigned grf = thread->grf_start ? thread->grf_start : 2;
   grf = eu_load_payload(t, grf, thread->push.data,
                         (size_t)thread->push.registers * GEN_GRF_BYTES);
   eu_load_payload(t, grf, thread->inputs.data,
                   (size_t)thread->inputs.registers * GEN_GRF_BYTES);
   eu_run(t, UINT64_MAX);
}

bool
sim_run_vertex(struct sim *sim, const struct sim_vertex_thread *thread,
               struct sim_urb_entry *entries, struct error *error)
{
   SIM_CATCH(sim, error);
   run_vertices(sim, thread, entries);
   return true;
}
