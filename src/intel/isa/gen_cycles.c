/* One thread issues every instruction once, in order, with no other thread to
 * fill its stalls. On Gen9 an instruction waits for the registers that it
 * touches. On Gen12 it waits for what its scoreboard annotation names, so a
 * needless annotation costs cycles.
 *
 * The latencies are round guesses, and on purpose not the scheduler's: a
 * schedule should not do well only because it was made for these numbers.
 * docs/performance.md lists them.
 */
#include "intel/isa/gen_cycles.h"

#include <stdlib.h>

#include "intel/isa/gen_rules.h"

#define CYCLES_PER_REGISTER 2
#define BRANCH_CYCLES 8
#define ALU_LATENCY 12
#define MATH_LATENCY 24
#define PAYLOAD_LATENCY 16
#define SAMPLER_LATENCY 300
#define MEMORY_LATENCY 200
#define CONSTANT_LATENCY 100
#define NEARBY_LATENCY 50

#define SHARED_MEMORY_INDEX 254
#define LOOP_ITERATIONS 10
#define MAX_WEIGHTED_DEPTH 4
#define DISTANCES 8

/* What the hardware tracks: each GRF, and then these. */
enum {
   SLOT_FLAG = GEN_GRF_COUNT,
   SLOT_ADDRESS = SLOT_FLAG + 2,
   SLOT_ACCUMULATOR,
   SLOT_COUNT,
};

struct slots {
   unsigned first, count;
};

/* When an instruction has read its sources, and written its result. */
struct finish {
   uint64_t read, written;
};

struct timeline {
   const struct gen_device *device;
   uint64_t now;
   struct finish slots[SLOT_COUNT], tokens[GEN_TOKEN_COUNT];
   uint64_t in_order[DISTANCES]; /* A ring of the latest results. */
   unsigned num_in_order;
};

static unsigned
issue_cycles(const struct gen_inst *inst)
{
   if (gen_has_flag(inst, GEN_OPF_BRANCH))
      return BRANCH_CYCLES;
   if (!gen_is_alu(inst))
      return CYCLES_PER_REGISTER;

   unsigned size =
      MAX2(gen_execution_type_size(inst), gen_type_size(inst->dst.type));
   unsigned registers = DIV_ROUND_UP(inst->exec_size * size, GEN_GRF_BYTES);
   bool is_double = inst->opcode == GEN_OP_MATH || inst->opcode == GEN_OP_PLN;
   return registers * CYCLES_PER_REGISTER * (is_double ? 2 : 1);
}

static unsigned
message_latency(const struct gen_send *send)
{
   switch (send->sfid) {
   case GEN_SFID_SAMPLER: return SAMPLER_LATENCY;
   case GEN_SFID_CONSTANT_CACHE: return CONSTANT_LATENCY;
   case GEN_SFID_DATA_PORT_0:
   case GEN_SFID_DATA_PORT_1:
      return (send->desc & 0xff) == SHARED_MEMORY_INDEX ? NEARBY_LATENCY
                                                        : MEMORY_LATENCY;
   default: return NEARBY_LATENCY;
   }
}

static struct finish
finish_of(const struct gen_inst *inst, uint64_t issued)
{
   if (gen_has_flag(inst, GEN_OPF_SEND)) {
      return (struct finish){issued + PAYLOAD_LATENCY,
                             issued + message_latency(&inst->send)};
   }
   return (struct finish){
      issued,
      issued + (inst->opcode == GEN_OP_MATH ? MATH_LATENCY : ALU_LATENCY)};
}

static struct slots
slots_of(const struct timeline *t, const struct gen_operand *operand,
         unsigned bytes)
{
   if (operand->indirect || gen_is_arf(operand, GEN_ARF_ADDRESS))
      return (struct slots){SLOT_ADDRESS, 1};
   if (gen_is_arf(operand, GEN_ARF_FLAG))
      return (struct slots){SLOT_FLAG + (operand->nr & 1), 1};
   if (gen_is_arf(operand, GEN_ARF_ACCUMULATOR))
      return (struct slots){SLOT_ACCUMULATOR, 1};
   if (operand->file != GEN_FILE_GRF || operand->nr >= GEN_GRF_COUNT ||
       t->device->has_software_scoreboard)
      return (struct slots){0};

   unsigned count = DIV_ROUND_UP(operand->subnr + bytes, GEN_GRF_BYTES);
   unsigned room = GEN_GRF_COUNT - operand->nr;
   return (struct slots){operand->nr, MIN2(count, room)};
}

/* A descriptor in a0 hides its lengths, and one register stands for them. */
static unsigned
message_bytes(unsigned registers)
{
   return MAX2(registers, 1) * GEN_GRF_BYTES;
}

static unsigned
src_bytes(const struct gen_inst *inst, unsigned n)
{
   const struct gen_operand *src = &inst->src[n];

   if (gen_has_flag(inst, GEN_OPF_SEND)) {
      return message_bytes(n ? gen_second_payload_length(&inst->send)
                             : gen_payload_length(&inst->send));
   }
   if (inst->opcode == GEN_OP_PLN && n == 1)
      return 2 * inst->exec_size * gen_type_size(src->type);

   unsigned last = inst->exec_size - 1, width = MAX2(src->width, 1);
   return (last / width * src->vstride + last % width * src->hstride + 1) *
          gen_type_size(src->type);
}

static unsigned
dst_bytes(const struct gen_inst *inst)
{
   if (gen_has_flag(inst, GEN_OPF_SEND))
      return message_bytes(gen_reply_length(&inst->send));
   return ((inst->exec_size - 1) * inst->dst.hstride + 1) *
          gen_type_size(inst->dst.type);
}

static void
wait_until(struct timeline *t, uint64_t cycle)
{
   t->now = MAX2(t->now, cycle);
}

static void
wait_for_registers(struct timeline *t, const struct gen_inst *inst)
{
   for (unsigned n = 0; n < gen_num_srcs(inst); n++) {
      struct slots src = slots_of(t, &inst->src[n], src_bytes(inst, n));
      for (unsigned i = src.first; i < src.first + src.count; i++)
         wait_until(t, t->slots[i].written);
   }
   if (inst->predicate)
      wait_until(t, t->slots[SLOT_FLAG + inst->flag / 2].written);
   if (inst->send.desc_in_a0 || inst->send.ex_desc_in_a0)
      wait_until(t, t->slots[SLOT_ADDRESS].written);

   struct slots dst = slots_of(t, &inst->dst, dst_bytes(inst));
   if (dst.first < GEN_GRF_COUNT && !inst->no_dd_check) {
      for (unsigned i = dst.first; i < dst.first + dst.count; i++)
         wait_until(t, MAX2(t->slots[i].read, t->slots[i].written));
   }
}

static void
wait_for_token(struct timeline *t, unsigned token, bool only_read)
{
   wait_until(t, only_read ? t->tokens[token].read : t->tokens[token].written);
}

static void
wait_for_annotation(struct timeline *t, const struct gen_inst *inst)
{
   const struct gen_swsb *swsb = &inst->swsb;

   if (swsb->distance)
      wait_until(t,
                 t->in_order[(t->num_in_order - swsb->distance) % DISTANCES]);
   if (swsb->token_mode != GEN_TOKEN_NONE)
      wait_for_token(t, swsb->token, swsb->token_mode == GEN_TOKEN_WAIT_SRC);
   if (inst->opcode == GEN_OP_SYNC && gen_syncs_tokens(inst)) {
      uint16_t tokens =
         gen_is_null(&inst->src[0]) ? UINT16_MAX : inst->src[0].imm;
      foreach_bit(token, tokens)
         wait_for_token(t, token, inst->function == GEN_SYNC_ALLRD);
   }
}

static void
record(struct timeline *t, const struct gen_inst *inst, struct finish finish)
{
   for (unsigned n = 0; n < gen_num_srcs(inst); n++) {
      struct slots src = slots_of(t, &inst->src[n], src_bytes(inst, n));
      for (unsigned i = src.first; i < src.first + src.count; i++)
         t->slots[i].read = MAX2(t->slots[i].read, finish.read);
   }
   if (!inst->dst.indirect) {
      struct slots dst = slots_of(t, &inst->dst, dst_bytes(inst));
      for (unsigned i = dst.first; i < dst.first + dst.count; i++)
         t->slots[i].written = finish.written;
   }
   if (inst->cmod && inst->opcode != GEN_OP_SEL && inst->opcode != GEN_OP_CSEL)
      t->slots[SLOT_FLAG + inst->flag / 2].written = finish.written;

   if (inst->swsb.token_mode == GEN_TOKEN_SET)
      t->tokens[inst->swsb.token] = finish;
   if (!gen_is_out_of_order(inst) && inst->opcode != GEN_OP_SYNC)
      t->in_order[t->num_in_order++ % DISTANCES] = finish.written;
}

/* Returns what the instruction adds. */
static struct gen_estimate
advance(struct timeline *t, const struct gen_inst *inst)
{
   uint64_t before = t->now;

   wait_for_registers(t, inst);
   wait_for_annotation(t, inst);
   uint64_t stalls = t->now - before;
   t->now += issue_cycles(inst);
   record(t, inst, finish_of(inst, t->now));
   return (struct gen_estimate){t->now - before, stalls};
}

/* For each instruction, how many more loops it is in than the one before. */
static void
mark_loops(const struct gen_listing *kernel, int32_t *depth_changes)
{
   gen_listing_foreach(kernel, at) {
      if (at->inst.opcode != GEN_OP_WHILE || at->inst.jip > 0)
         continue;
      const struct gen_listed_inst *head =
         gen_listing_find(kernel, (int64_t)at->offset + at->inst.jip);
      if (head) {
         depth_changes[head - kernel->insts]++;
         depth_changes[at - kernel->insts + 1]--;
      }
   }
}

static struct gen_estimate
walk(const struct gen_listing *kernel, int32_t *depth_changes)
{
   struct timeline timeline = {.device = kernel->device};
   struct gen_estimate total = {0};
   int32_t depth = 0;

   mark_loops(kernel, depth_changes);
   gen_listing_foreach(kernel, at) {
      uint64_t weight = 1;
      depth += depth_changes[at - kernel->insts];
      for (int32_t i = 0; i < MIN2(depth, MAX_WEIGHTED_DEPTH); i++)
         weight *= LOOP_ITERATIONS;
      if (at->inst.opcode == GEN_OP_ILLEGAL) /* Padding. */
         continue;

      struct gen_estimate step = advance(&timeline, &at->inst);
      total.cycles += weight * step.cycles;
      total.stalls += weight * step.stalls;
   }
   return total;
}

bool
gen_estimate_cycles(const struct gen_device *device, const uint8_t *code,
                    size_t size, struct gen_estimate *estimate,
                    struct error *error)
{
   struct gen_listing kernel;
   if (!gen_listing_decode(device, code, size, &kernel, error))
      return false;

   int32_t *depth_changes = calloc(kernel.count + 1, sizeof(*depth_changes));
   bool has_memory = depth_changes;
   if (has_memory)
      *estimate = walk(&kernel, depth_changes);
   free(depth_changes);
   free(kernel.insts);
   return has_memory ||
          error_set(error, ERROR_MEMORY, ERROR_NO_PLACE, "out of memory");
}
