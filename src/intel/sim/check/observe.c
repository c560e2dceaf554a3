#include "intel/sim/check/observe.h"

#include "intel/sim/stage.h"

#define MAX_WIDTH 16

/* How many more instructions an endless thread is watched for. */
#define LOOP_WINDOW 500000

static struct sim_thread_view
view_of(const struct eu_thread *t)
{
   return (struct sim_thread_view){
      .worker = t->sim->worker,
      .number = t->workgroup ? t->number : 0,
      .dispatched = t->dispatched,
      .active = t->active,
   };
}

void
observe_message(const struct message *m)
{
   const struct eu_thread *t = m->thread;
   const struct gen_inst *inst = &t->op->inst;
   const struct sim_observer *observer = t->sim->options.observer;
   uint32_t reply[MAX_WIDTH] = {0};
   const struct sim_probe probe = {
      .thread = view_of(t),
      .function = sim_field(m->desc, 18, 0),
      .enable = m->enable << inst->channel,
      .first_channel = inst->channel,
      .width = inst->exec_size,
      .data = m->data,
      .poison = m->poison,
      .reply = m->reply_length ? reply : NULL,
   };

   if (!observer)
      eu_unmodelled(t, "shared function %u", GEN_SFID_NULL);
   /* A fused thread may be dragged through code that is not its own. */
   if (!t->active)
      return;

   message_check_width(m, MAX_WIDTH);
   uint32_t poisoned = observer->probe(observer->data, &probe) >> inst->channel;
   foreach_bit(i, m->reply_length ? m->enable : 0) {
      message_reply(m, 0, i,
                    (struct message_dword){reply[i], -(poisoned >> i & 1)});
   }
}

/* The thread may be in an inner loop that does end. It never leaves the endless
 * one, whose end is therefore the furthest that it gets.
 */
void
observe_endless_thread(struct eu_thread *t)
{
   const struct sim_observer *observer = t->sim->options.observer;
   const struct eu_op *ops = t->kernel->ops;
   const struct sim_thread_view view = view_of(t);
   uint32_t furthest = t->op - ops;

   t->instructions = 0;
   while (t->instructions < LOOP_WINDOW && t->status == EU_RUNNING) {
      eu_run(t, 1);
      furthest = MAX2(furthest, t->op - ops);
   }

   uint32_t end = furthest;
   while (end < t->kernel->count &&
          (ops[end].inst.opcode != GEN_OP_WHILE || ops[end].jip > furthest))
      end++;
   observer->endless(observer->data, &view,
                     ops[end < t->kernel->count ? end : furthest].offset);
}

bool
observe_deadlock(struct sim_workgroup *group)
{
   bool any = false;

   group->arrivals = 0;
   for (unsigned i = 0; i < group->thread_count; i++) {
      struct eu_thread *t = group->threads[i];
      if (t->status == EU_AT_BARRIER) {
         t->status = EU_RUNNING;
         t->signalled = false;
         any = true;
      }
   }
   return any;
}
