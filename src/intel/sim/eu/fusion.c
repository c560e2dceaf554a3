/* A fused pair of threads sends with the descriptor of one of them, unless the
 * instruction is serialised. Threads do not run in lockstep here, so the nth
 * time that one reaches a send is compared with the nth time of the other.
 */
#include <inttypes.h>

#include "intel/sim/eu/eu.h"

/* The descriptors of one send that only one of the two has used so far. */
struct eu_unmatched {
   const struct eu_thread *leader;
   VEC(uint64_t) descriptors;
   uint32_t matched;
};

void
eu_fuse(struct eu_thread *a, struct eu_thread *b)
{
   a->unmatched = b->unmatched =
      arena_zalloc(&a->sim->run, struct eu_unmatched, a->kernel->count);
}

void
eu_share_descriptors(struct eu_thread *t, uint32_t desc, uint32_t ex_desc)
{
   struct eu_unmatched *send = &t->unmatched[t->op - t->kernel->ops];
   uint64_t mine = (uint64_t)ex_desc << 32 | desc;

   if (send->matched == send->descriptors.count) {
      send->matched = send->descriptors.count = 0;
      send->leader = t;
   }
   if (send->leader == t) {
      vec_push(&t->sim->run, &send->descriptors, mine);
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
