/* Finds the surface of a message, and reads its state once for each job. */
#include "intel/sim/units/message.h"

#define OPEN_SURFACES 251

static void
read_state(const struct message *m, unsigned index, uint32_t handle,
           struct surface *surface)
{
   const struct eu_thread *t = m->thread;
   const char *problem =
      index == MESSAGE_BINDLESS
         ? surface_from_handle(t->sim, handle, surface)
         : surface_from_table(t->sim, t->bindings.binding_table, index,
                              t->op->inst.send.sfid == GEN_SFID_RENDER_CACHE,
                              surface);

   if (likely(!problem))
      return;

   enum error_kind kind =
      strstr(problem, "not modelled") ? ERROR_UNSUPPORTED : ERROR_INVALID;
   if (index == MESSAGE_BINDLESS)
      eu_raise(t, kind, "the bindless handle 0x%x: %s", handle, problem);
   eu_raise(t, kind, "binding table index %u: %s", index, problem);
}

struct open_surface *
message_surface(const struct message *m)
{
   const struct eu_thread *t = m->thread;
   struct sim_own *own = &t->sim->own;
   unsigned index = sim_field(m->desc, 7, 0);
   uint32_t handle = index == MESSAGE_BINDLESS ? m->ex_desc & ~0xfffu : 0;
   bool is_target = t->op->inst.send.sfid == GEN_SFID_RENDER_CACHE;
   uint64_t key = (uint64_t)t->bindings.binding_table << 32 | handle |
                  is_target << 8 | index;

   if (unlikely(!own->surfaces)) {
      own->surfaces =
         arena_zalloc(&t->sim->state, struct open_surface, OPEN_SURFACES);
   }

   struct open_surface *open =
      &own->surfaces[(index + (handle >> 12)) % OPEN_SURFACES];
   if (likely(own->job && open->job == own->job && open->key == key))
      return open;

   open->job = 0;
   read_state(m, index, handle, &open->surface);
   open->job = own->job;
   open->key = key;
   open->ready = 0;
   open->knows_memory = false;
   return open;
}

static bool
may_be_stale(const struct flush_watch *watch, const uint8_t *host, size_t size)
{
   for (size_t run; watch && size; host += run, size -= run) {
      run = shadow_run((uintptr_t)host, size);
      if (flush_may_miss(watch, READER_SAMPLER, host, run))
         return true;
   }
   return false;
}

const uint8_t *
open_surface_memory(struct open_surface *open, const struct sim *sim)
{
   const struct surface *surface = &open->surface;
   uint64_t end = 0;

   if (likely(open->knows_memory))
      return open->memory;

   if (surface->kind == SURFACE_BUFFER)
      end = surface->elements * surface->stride;
   for (unsigned i = 0; surface->kind == SURFACE_IMAGE && i < surface->levels;
        i++) {
      const struct isl_level *level = open_surface_level(open, i);
      uint64_t level_end = isl_level_end(&surface->isl, level,
                                         surface->first_layer + level->depth);
      end = MAX2(end, level_end);
   }
   open->knows_memory = true;
   open->memory = sim_translate(sim, surface->isl.address, end);
   if (open->memory && may_be_stale(sim->watch, open->memory, end))
      open->memory = NULL;
   return open->memory;
}
