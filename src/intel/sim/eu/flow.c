/* Control flow. A branch parks channels at a later instruction, and they wake
 * when the thread gets there. The thread itself jumps only when no channel is
 * left, or to repeat a loop.
 */
#include "intel/sim/eu/eu.h"
#include "intel/sim/stage.h"

static void
park(struct eu_thread *t, uint32_t channels, uint32_t index)
{
   if (!channels)
      return;
   if (index < t->next)
      eu_fault(t, "it parks channels behind the thread");

   unsigned place = t->park_count;
   while (place && t->parks[place - 1].index < index)
      place--;

   if (place && t->parks[place - 1].index == index) {
      t->parks[place - 1].channels |= channels;
   } else {
      struct eu_park carried = {index, channels};
      for (; place < t->park_count; place++) {
         struct eu_park later = carried;
         carried = t->parks[place];
         t->parks[place] = later;
      }
      t->parks[t->park_count++] = carried;
   }
   t->first_park = MIN2(t->first_park, index);
   t->active &= ~channels;
   t->sim->stats.divergent_branches += t->active != 0;
}

void
eu_wake_channels(struct eu_thread *t, uint32_t index)
{
   if (index > t->first_park) {
      eu_fault(t, "the jump passes channels that are parked at offset %u",
               t->kernel->ops[t->first_park].offset);
   }

   uint32_t woken = t->parks[--t->park_count].channels;
   t->first_park =
      t->park_count ? t->parks[t->park_count - 1].index : EU_NOWHERE;
   t->active |= woken;

   if ((woken & t->halted) && (t->active & ~t->halted)) {
      t->op = &t->kernel->ops[index];
      eu_fault(t,
               "the last halt is missing: channels 0x%x reach the target of a "
               "halt without halting",
               t->active & ~t->halted);
   }
   t->halted &= ~woken;
}

static void
jump(struct eu_thread *t, uint32_t index)
{
   t->next = index;
   if (t->sim->options.trust_timing && !t->interlocked)
      t->scoreboard.retired = t->scoreboard.issued;
}

static void
skip_if_empty(struct eu_thread *t)
{
   if (!t->active && !t->sim->options.fused)
      jump(t, t->op->jip);
}

/* The active channels whose predicate holds. */
static uint32_t
taken_channels(const struct eu_thread *t)
{
   const struct gen_inst *inst = &t->op->inst;
   struct eu_mask predicate = eu_predicate(t);
   bool uniform = inst->opcode == GEN_OP_JMPI ||
                  (inst->opcode == GEN_OP_GOTO && inst->exec_size == 1);
   uint32_t asked = uniform ? 1 : t->active >> inst->channel;

   if (!uniform && (t->active & ~(t->op->channels << inst->channel)))
      eu_fault(t, "the branch leaves out some of the channels 0x%x", t->active);
   /* A valid shader may branch on an atomic, which a helper does not run. */
   if (unlikely(predicate.poison & asked) && !uniform && t->fragments &&
       !t->sim->options.cautious)
      predicate.poison &= t->fragments->lit >> inst->channel;
   if (predicate.poison & asked) {
      eu_fault(t, "poison decides the branch of channels 0x%x",
               (predicate.poison & asked) << inst->channel);
   }
   if (uniform)
      return predicate.bits & 1 ? UINT32_MAX : 0;
   return (predicate.bits & asked) << inst->channel;
}

/* Whether the other thread of a fused pair wants this loop once more. */
static bool
partner_repeats(struct eu_thread *t)
{
   if (t->empty_loop == EU_NOWHERE && t->sim->options.fused_loops) {
      t->empty_loop = t->next;
      return true;
   }
   if (t->empty_loop == t->next)
      t->empty_loop = EU_NOWHERE;
   return false;
}

static void
close_loop(struct eu_thread *t, uint32_t top)
{
   uint32_t again = taken_channels(t) & t->active;
   if (again || partner_repeats(t)) {
      park(t, t->active & ~again, t->next);
      jump(t, top);
   }
}

static void
leave(struct eu_thread *t, uint32_t channels, uint32_t target)
{
   park(t, channels & t->active, target);
   skip_if_empty(t);
}

static void
halt(struct eu_thread *t)
{
   uint32_t channels = taken_channels(t);
   t->halted |= channels;
   leave(t, channels, t->op->uip);
}

/* Before Gen12, a forward goto is like an if: a true predicate stays. */
static void
go_to(struct eu_thread *t)
{
   const struct eu_op *op = t->op;

   if (op->uip < t->next)
      close_loop(t, op->uip);
   else if (op->inst.predicate && t->sim->device->ver < 12)
      leave(t, ~taken_channels(t), op->uip);
   else
      leave(t, taken_channels(t), op->uip);
}

void
eu_branch(struct eu_thread *t)
{
   const struct eu_op *op = t->op;

   switch (op->inst.opcode) {
   case GEN_OP_IF: leave(t, ~taken_channels(t), op->jip); break;
   case GEN_OP_ELSE:
      park(t, t->active, op->inst.branch_control ? op->uip : op->jip);
      if (t->first_park != t->next)
         skip_if_empty(t);
      break;
   case GEN_OP_ENDIF:
   case GEN_OP_JOIN: skip_if_empty(t); break;
   case GEN_OP_WHILE: close_loop(t, op->jip); break;
   case GEN_OP_BREAK: leave(t, taken_channels(t), op->uip + 1); break;
   case GEN_OP_CONT: leave(t, taken_channels(t), op->uip); break;
   case GEN_OP_HALT: halt(t); break;
   case GEN_OP_GOTO: go_to(t); break;
   case GEN_OP_JMPI:
      if (taken_channels(t))
         jump(t, op->jip);
      break;
   default: eu_unmodelled(t, "%s", gen_opcode_infos[op->inst.opcode].name);
   }
}
