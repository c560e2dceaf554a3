/* The cost model, and the statistics of a finished shader. The figures are
 * rough estimates for one thread running alone, not measurements: they rank
 * schedules, and say little about time.
 */
#include "intel/compiler/mir/mir_passes.h"

#define ALU_LATENCY 10
#define MATH_LATENCY 22
#define SAMPLER_LATENCY 200
#define MEMORY_LATENCY 120
#define CONSTANT_LATENCY 60
#define OTHER_MESSAGE_LATENCY 40

/* What a loop body is taken to run, and the most that nesting may multiply. */
#define LOOP_ITERATIONS 10
#define MAX_WEIGHTED_DEPTH 4

/* An EU works on four channels a cycle, and on two in `math`. */
unsigned
mir_issue_cycles(const mir_inst *inst)
{
   if (inst->opcode == GEN_OP_SYNC || mir_is_send(inst))
      return 2;
   unsigned cycles = MAX2(inst->ctl.exec_size / 4, 1);
   return inst->opcode == GEN_OP_MATH ? 2 * cycles : cycles;
}

static unsigned
message_latency(unsigned sfid)
{
   switch (sfid) {
   case GEN_SFID_SAMPLER: return SAMPLER_LATENCY;
   case GEN_SFID_DATA_PORT_0:
   case GEN_SFID_DATA_PORT_1: return MEMORY_LATENCY;
   case GEN_SFID_CONSTANT_CACHE: return CONSTANT_LATENCY;
   default: return OTHER_MESSAGE_LATENCY;
   }
}

unsigned
mir_latency(const mir_inst *inst)
{
   switch (inst->opcode) {
   case GEN_OP_SEND:
   case GEN_OP_SENDC: return message_latency(inst->sfid);
   case MIR_OP_FILL: return MEMORY_LATENCY;
   case MIR_OP_MOV_INDIRECT: return 3 * ALU_LATENCY;
   case GEN_OP_MATH: return MATH_LATENCY + mir_issue_cycles(inst);
   default: return ALU_LATENCY + mir_issue_cycles(inst);
   }
}

struct timeline {
   uint32_t now;
   uint32_t grf_ready[GEN_GRF_COUNT], flags_ready;
};

/* Returns the cycles that the instruction adds, stalls included. */
static uint32_t
advance(struct timeline *t, const mir_shader *s, const mir_inst *inst)
{
   uint32_t before = t->now;

   mir_foreach_src(inst, i) {
      struct mir_units units = mir_src_units(s, inst, i);
      if (units.count)
         t->now = MAX2(t->now, t->grf_ready[units.first + units.count - 1]);
   }
   if (inst->ctl.predicate)
      t->now = MAX2(t->now, t->flags_ready);

   uint32_t done = t->now + mir_latency(inst);
   struct mir_units units = mir_dst_units(s, inst);
   for (unsigned i = 0; i < units.count; i++)
      t->grf_ready[units.first + i] = done;
   if (inst->ctl.cmod && inst->opcode != GEN_OP_SEL)
      t->flags_ready = done;

   t->now += mir_issue_cycles(inst);
   return t->now - before;
}

static void
count(struct gen_stats *stats, const mir_inst *inst)
{
   bool is_padding =
      inst->opcode == GEN_OP_NOP ||
      (inst->opcode == GEN_OP_SYNC && inst->ctl.function == GEN_SYNC_NOP);

   stats->instructions += !is_padding;
   if (inst->is_scratch_traffic)
      ++*(inst->reply_size ? &stats->fills : &stats->spills);
   else
      stats->sends += mir_is_send(inst);
}

struct gen_stats
mir_measure(const mir_shader *s, struct gen_stats *each)
{
   struct gen_stats stats = {0};
   struct timeline timeline = {0};
   uint64_t cycles = 0, weight = 1;
   unsigned depth = 0;

   mir_foreach_inst(s, inst) {
      if (inst->opcode == MIR_OP_DO) {
         stats.loops++;
         weight *= ++depth <= MAX_WEIGHTED_DEPTH ? LOOP_ITERATIONS : 1;
         continue;
      }
      count(&stats, inst);
      uint64_t added = weight * advance(&timeline, s, inst);
      cycles += added;
      if (each) {
         count(&each[inst - s->insts.data], inst);
         each[inst - s->insts.data].cycles = added;
      }
      if (inst->opcode == GEN_OP_WHILE)
         weight /= depth-- <= MAX_WEIGHTED_DEPTH ? LOOP_ITERATIONS : 1;
   }
   stats.cycles = MIN2(cycles, UINT32_MAX);
   return stats;
}
