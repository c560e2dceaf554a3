/* A fused pair of threads sends with the descriptor of one of them, unless the
 * instruction is serialised. Threads do not run in lockstep here, so the nth
 * time that one reaches a send is compared with the nth time of the other.
 */
#include <inttypes.h>

#include "intel/sim/eu/eu.h"

/* The descriptors of one send that only one of the two has used so far. */
struct eu_unmatched {
   bool second_leads;
   VEC(uint64_t) descriptors;
   uint32_t matched;
};

void
eu_fuse(struct eu_thread *a, struct eu_thread *b)
{
   a->unmatched = b->unmatched =
      arena_zalloc(&a->sim->run, struct eu_unmatched, a->kernel->count);
   a->is_second = false;
   b->is_second = true;
}

/* A draw's threads run one after the other, and the first of a pair is gone
 * when the second starts.
 */
void
eu_fuse_with_previous(struct eu_thread *t)
{
   struct sim_own *own = &t->sim->own;

   t->is_second = own->unpaired == t->kernel;
   own->unpaired = t->is_second ? NULL : t->kernel;
   if (!t->is_second) {
      arena_reset(&own->pair);
      own->unmatched =
         arena_zalloc(&own->pair, struct eu_unmatched, t->kernel->count);
   }
   t->unmatched = own->unmatched;
}

void
eu_share_descriptors(struct eu_thread *t, uint32_t desc, uint32_t ex_desc)
{
   struct eu_unmatched *send = &t->unmatched[t->op - t->kernel->ops];
   uint64_t mine = (uint64_t)ex_desc << 32 | desc;

   if (send->matched == send->descriptors.count) {
      send->matched = send->descriptors.count = 0;
      send->second_leads = t->is_second;
   }
   if (send->second_leads == t->is_second) {
      arena *lasting = t->workgroup ? &t->sim->run : &t->sim->own.pair;
      vec_push(lasting, &send->descriptors, mine);
      return;
   }

   uint64_t theirs = send->descriptors.data[send->matched++];
   if (mine != theirs) {
      eu_fault(t,
               "fused threads have the descriptors 0x%" PRIx64 " and 0x%" PRIx64
               ", and the send is not serialised",
               theirs, mine);
   }
}
