/* Workgroup barriers, which every invocation must reach, and the same one. The
 * simulator lets the threads go on if they do not.
 */
#include "intel/vulkan/check/checker.h"

/* `absence` says what the other invocation does instead. */
static void
report(const struct check_event *e, struct check_site *barrier,
       const struct check_thread *waiter, uint32_t waiting,
       const struct check_thread *absentee, uint32_t absent,
       const char *absence, const struct check_site *other_barrier)
{
   struct finding *finding =
      check_count(e, barrier, RULE_DIVERGENT_BARRIER, waiting);
   if (!finding)
      return;

   check_report(
      e, barrier, finding,
      (struct check_account){
         .what = "not all invocations of the workgroup reach this barrier",
         .invocation = text("%s, which waits",
                            name_invocation(e, waiter, first_bit(waiting)).s)
                          .s,
         .values =
            text("%s %s", name_invocation(e, absentee, first_bit(absent)).s,
                 absence)
               .s,
         .related = other_barrier,
         .relation = "this is the other barrier",
      });
}

static uint64_t
own_bit(const struct check_event *e)
{
   return (uint64_t)1 << e->message->thread.number;
}

static void
pass_if_complete(struct check_group *group)
{
   if (group->waiting && (group->waiting | group->ended) == group->all) {
      group->waiting = 0;
      race_pass_barrier(&group->order);
   }
}

uint32_t
check_barrier(const struct check_event *e)
{
   struct check_group *group = &e->worker->group;
   const struct check_thread *own = e->thread, *other;
   uint32_t active = e->message->thread.active;

   if (active != own->dispatched) {
      report(e, e->site, own, active, own, own->dispatched & ~active,
             "has taken another branch, or has returned", NULL);
      group->is_divergent = true;
   } else if (group->is_divergent) {
      /* What follows from a mistake is no mistake of its own. */
   } else if (group->ended) {
      other = &e->worker->threads[first_bit(group->ended)];
      report(e, e->site, own, active, other, other->dispatched,
             "has ended without reaching it", NULL);
   } else if (group->waiting && group->barrier != e->site) {
      other = &e->worker->threads[first_bit(group->waiting)];
      report(e, group->barrier, other, other->dispatched, own, active,
             "waits at another barrier", e->site);
      group->is_divergent = true;
   }

   if (!group->waiting)
      group->barrier = e->site;
   group->waiting |= own_bit(e);
   pass_if_complete(group);
   return 0;
}

uint32_t
check_end(const struct check_event *e)
{
   struct check_group *group = &e->worker->group;

   foreach_bit(number,
               group->ended || group->is_divergent ? 0 : group->waiting) {
      const struct check_thread *waiter = &e->worker->threads[number];
      report(e, group->barrier, waiter, waiter->dispatched, e->thread,
             e->thread->dispatched, "has ended without reaching it", NULL);
   }
   group->ended |= own_bit(e);
   pass_if_complete(group);
   return 0;
}
