/* Vertex threads. */
#include "intel/sim/stage.h"

static void
run_vertices(struct sim *sim, const struct sim_vertex_thread *thread,
             struct sim_urb_entry *entries)
{
   unsigned count = thread->vertices;
   unsigned slots =
      thread->entry_slots ? thread->entry_slots : SIM_MAX_URB_SLOTS;
   struct sim_vertices vertices;

   sim_require(sim, count >= 1 && count <= SIM_VERTEX_SIMD,
               "a thread cannot shade %u vertices", count);
   sim_require(sim, slots <= SIM_MAX_URB_SLOTS,
               "a URB entry cannot have %u slots", slots);
   sim_require(sim, thread->grf_start != 1, "constants cannot start at r1");

   arena_reset(&sim->run);
   struct eu_thread *t =
      eu_thread_alloc(sim, thread->kernel, thread->scratch_bytes);
   t->vertices = &vertices;
   t->bindings = thread->bindings;
   eu_thread_start(t, bit_mask(count), bit_mask(count), false);

   vertices.count = 0;
   for (unsigned i = 0; i < count; i++) {
      struct sim_urb_span entry = {.output = (uint32_t *)entries[i].data,
                                   .poison = (uint32_t *)entries[i].poison,
                                   .slots = slots};
      eu_set_dword(t, 1, i, sim_urb_handle(&vertices, entry));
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
