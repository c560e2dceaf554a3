/* Which lanes of a quad are still there, and the derivatives that need them
 * all.
 */
#include <spirv/unified1/spirv.h>

#include "intel/vulkan/check/checker.h"

#define QUAD 0xfu
#define FIRST_OF_EACH_QUAD 0x11111111u

/* OpKill demotes here, but any driver may terminate instead. */
uint32_t
check_leaving(const struct check_event *e)
{
   struct check_thread *t = e->thread;

   t->helpers |= e->lanes;
   if (e->site->probe.kind == NIR_PROBE_TERMINATE ||
       e->site->opcode == SpvOpKill) {
      foreach_bit(lane, e->lanes & ~t->lost)
         t->lost_at[lane] = e->site;
      t->lost |= e->lanes;
   }
   return 0;
}

static uint32_t
whole_quads(uint32_t lanes)
{
   lanes |= lanes >> 1;
   lanes |= lanes >> 2;
   return (lanes & FIRST_OF_EACH_QUAD) * QUAD;
}

uint32_t
check_derivative(const struct check_event *e)
{
   const struct check_thread *t = e->thread;
   uint32_t active = e->message->thread.active;
   uint32_t missing = (t->dispatched & ~active) | t->lost;
   uint32_t wrong = whole_quads(missing) & active & ~t->helpers;
   struct finding *finding =
      check_count(e, e->site, RULE_NONUNIFORM_DERIVATIVE, wrong);
   if (!finding)
      return 0;

   unsigned lane = first_bit(wrong);
   unsigned absent = first_bit(missing & whole_quads(1u << lane));
   bool is_lost = t->lost >> absent & 1;
   bool is_plain =
      e->site->opcode >= SpvOpDPdx && e->site->opcode <= SpvOpFwidthCoarse;
   check_report(
      e, e->site, finding,
      (struct check_account){
         .what = text("%s in a quad that has lost a lane to %s",
                      is_plain ? "derivative" : "implicit level of detail",
                      is_lost ? "a discard" : "a branch")
                    .s,
         .object = is_plain ? NULL : name_accessed(e->site, "an image").s,
         .invocation = name_invocation(e, t, lane).s,
         .values =
            text("its neighbour, %s, %s", name_invocation(e, t, absent).s,
                 is_lost ? "has ended" : "is not in this branch or iteration")
               .s,
         .related = is_lost ? t->lost_at[absent] : NULL,
         .relation = "it ended here",
      });
   return 0;
}
