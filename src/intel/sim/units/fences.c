/* A thread lists its writes until it fences them. A barrier marks what is still
 * listed with the thread's number, so correct code leaves no marks to look up.
 */
#include "intel/sim/units/fences.h"

#include "intel/sim/stage.h"

/* A thread's later writes are not followed, to bound the memory. */
#define MAX_LISTED_WRITES 4096

/* Intel's compiler sends no fence for shared memory on Gen9. No hardware is
 * known to need one for other memory within a workgroup, but Vulkan does.
 */
static bool
needs_fence(const struct eu_thread *t, enum eu_memory memory)
{
   return memory == EU_SHARED ? t->sim->device->ver >= 12
                              : t->sim->options.cautious;
}

static void
list_write(struct eu_thread *t, struct eu_unfenced *unfenced,
           const uint8_t *host, unsigned size)
{
   if (unfenced->writes.count > unfenced->marked) {
      struct eu_write *last = vec_top(&unfenced->writes);
      if (last->host + last->size == host) {
         last->size += size;
         return;
      }
   }
   if (unfenced->writes.count < MAX_LISTED_WRITES)
      vec_push(&t->sim->run, &unfenced->writes, (struct eu_write){host, size});
}

static void
check_read(const struct eu_thread *t, enum eu_memory memory, uintptr_t address,
           unsigned size)
{
   for (; size; size--, address++) {
      const struct shadow_page *page =
         shadow_page(&t->sim->own.unfenced, address);
      unsigned mark = page ? shadow_read(page, address) : 0;

      if (mark && mark != t->number + 1u) {
         eu_fault(t, "thread %u's write to %s needs a fence before the barrier",
                  mark - 1, memory == EU_SHARED ? "shared memory" : "memory");
      }
   }
}

/* An atomic that replies is over. */
void
fences_check(const struct message *m, enum eu_memory memory,
             const uint8_t *host, unsigned size, bool write)
{
   struct eu_thread *t = m->thread;

   if (!t->workgroup->has_barrier || !needs_fence(t, memory))
      return;
   if (write && !m->reply_length)
      list_write(t, &t->unfenced[memory], host, size);
   else if (!write && t->workgroup->marked_writes[memory])
      check_read(t, memory, (uintptr_t)host, size);
}

static void
mark_writes(struct eu_thread *t, const struct eu_write *writes, uint32_t count,
            uint16_t mark)
{
   for (uint32_t i = 0; i < count; i++)
      shadow_set(&t->sim->own.unfenced, writes[i].host, writes[i].size, mark);
}

void
fences_send(struct eu_thread *t, enum eu_memory memory)
{
   struct eu_unfenced *unfenced = &t->unfenced[memory];

   if (!t->workgroup)
      return;
   mark_writes(t, unfenced->writes.data, unfenced->marked, 0);
   t->workgroup->marked_writes[memory] -= unfenced->marked;
   unfenced->writes.count = unfenced->marked = 0;
}

void
fences_reach_barrier(struct eu_thread *t)
{
   for (unsigned memory = 0; memory < EU_MEMORY_COUNT; memory++) {
      struct eu_unfenced *unfenced = &t->unfenced[memory];
      uint32_t count = unfenced->writes.count - unfenced->marked;

      if (count) {
         mark_writes(t, unfenced->writes.data + unfenced->marked, count,
                     t->number + 1);
      }
      t->workgroup->marked_writes[memory] += count;
      unfenced->marked += count;
   }
}
