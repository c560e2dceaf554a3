/* The steps of an arithmetic instruction, from its sources to its destination
 * and flags. Comparisons and selections are here too, as they differ in shape.
 */
#include <fenv.h>
#include <math.h>

#include "intel/sim/eu/alu.h"
#include "intel/sim/eu/scoreboard.h"

/* The channels in which one value is less than, equal to or greater than
 * another. With a NaN it is none of them.
 */
struct order {
   uint32_t less, equal, greater;
};

static const struct eu_lanes zeros;

#define FIND_ORDER(x, y)                                                       \
   for (unsigned i = 0; i < count; i++) {                                      \
      order.less |= (uint32_t)((x)[i] < (y)[i]) << i;                          \
      order.equal |= (uint32_t)((x)[i] == (y)[i]) << i;                        \
      order.greater |= (uint32_t)((x)[i] > (y)[i]) << i;                       \
   }

static struct order
find_order(const struct eu_lanes *x, const struct eu_lanes *y, unsigned count,
           enum gen_type type)
{
   struct order order = {0};

   if (gen_type_is_float(type)) {
      FIND_ORDER(x->f, y->f)
   } else if (type == GEN_TYPE_UQ) {
      FIND_ORDER(x->u, y->u)
   } else {
      FIND_ORDER(x->i, y->i)
   }
   return order;
}

static uint32_t
test_condition(const struct eu_alu *alu, struct order order)
{
   switch (alu->op->inst.cmod) {
   case GEN_CMOD_EQ: return order.equal;
   case GEN_CMOD_NE: return ~order.equal;
   case GEN_CMOD_GT: return order.greater;
   case GEN_CMOD_GE: return order.greater | order.equal;
   case GEN_CMOD_LT: return order.less;
   case GEN_CMOD_LE: return order.less | order.equal;
   case GEN_CMOD_UNORDERED: return ~(order.less | order.equal | order.greater);
   default: eu_unmodelled(alu->thread, "this condition on this instruction");
   }
}

static uint32_t
nan_channels(const struct eu_alu *alu, const struct eu_lanes *lanes)
{
   if (!alu->op->is_float)
      return 0;
   return ~find_order(lanes, lanes, alu->count, GEN_TYPE_DF).equal;
}

void
eu_write_flags(struct eu_thread *t, uint32_t enable, struct eu_mask flags)
{
   const struct gen_inst *inst = &t->op->inst;
   unsigned dword = EU_FLAGS / 4 + inst->flag / 2;
   unsigned shift = 16 * (inst->flag % 2) + inst->channel;

   if (shift + inst->exec_size > EU_CHANNELS)
      eu_fault(t, "it writes past the end of its flag register");

   uint32_t written = enable << shift;
   t->regs[dword] ^= (t->regs[dword] ^ flags.bits << shift) & written;
   t->poison[dword] ^= (t->poison[dword] ^ flags.poison << shift) & written;
}

/* The condition sees the result as it is stored: converted and saturated. */
static struct eu_mask
test_result(const struct eu_alu *alu)
{
   enum gen_type type = alu->op->inst.dst.type;
   struct eu_mask flags = {0};
   struct eu_lanes stored;

   for (unsigned i = 0; i < alu->count; i++)
      stored.u[i] = eu_wrap(alu->result.u[i], type);
   foreach_bit(i, alu->result.poisoned)
      flags.poison |= (uint32_t)(eu_wrap(alu->result.poison[i], type) != 0)
                      << i;

   if (gen_type_is_float(type)) {
      eu_unpack_floats(alu, type, &stored);
   } else if (alu->op->inst.cmod == GEN_CMOD_OVERFLOW) {
      flags.bits = ~find_order(&stored, &alu->result, alu->count, type).equal;
      return flags;
   }
   flags.bits =
      test_condition(alu, find_order(&stored, &zeros, alu->count, type));
   return flags;
}

/* Turns fetched bits into the values that the operation sees. */
static void
interpret_sources(struct eu_alu *alu)
{
   for (unsigned s = 0; s < alu->op->num_srcs; s++) {
      const struct gen_operand *reg = &alu->op->src[s].reg;
      if (alu->op->is_float && gen_type_is_float(reg->type))
         eu_unpack_floats(alu, reg->type, &alu->src[s]);
      eu_apply_modifiers(alu, reg, &alu->src[s]);
   }
}

/* Returns whether the host's mode has to be restored. */
static bool
enter_rounding_mode(const struct eu_alu *alu)
{
   static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD,
                               FE_TOWARDZERO};
   unsigned mode = sim_field(alu->control, CR0_ROUNDING + 1, CR0_ROUNDING);

   if (likely(!mode) || alu->op->inst.opcode == GEN_OP_MATH)
      return false;
   fesetround(modes[mode]);
   return true;
}

static bool
is_extreme(const struct eu_op *op)
{
   return op->inst.opcode == GEN_OP_SEL && op->inst.cmod;
}

/* Hosts differ in the NaNs that they make, and results must not. */
static void
use_one_nan(struct eu_alu *alu)
{
   for (unsigned i = 0, count = alu->count; i < count; i++)
      alu->result.f[i] = isnan(alu->result.f[i]) ? NAN : alu->result.f[i];
}

static void
convert_result(struct eu_alu *alu)
{
   enum gen_opcode opcode = alu->op->inst.opcode;
   bool copies = opcode == GEN_OP_MOV || opcode == GEN_OP_CSEL ||
                 (opcode == GEN_OP_SEL && !is_extreme(alu->op));

   if (alu->op->is_float && !copies)
      use_one_nan(alu);
   if (alu->op->is_float)
      eu_floats_to_destination(alu, &alu->result);
   else
      eu_integers_to_destination(alu, &alu->result);
}

static void
calculate(struct eu_alu *alu)
{
   const struct eu_op *op = alu->op;

   interpret_sources(alu);
   if (gen_opcode_infos[op->inst.opcode].flags & GEN_OPF_READS_ACC) {
      eu_fetch_accumulator(alu, &alu->acc);
      if (op->is_float)
         eu_unpack_floats(alu, op->exec_type, &alu->acc);
   }

   bool directed = enter_rounding_mode(alu);
   bool known =
      op->is_float ? eu_compute_floats(alu) : eu_compute_integers(alu);
   if (known)
      convert_result(alu);
   if (directed)
      fesetround(FE_TONEAREST);

   if (!known)
      eu_unmodelled(alu->thread, "this operation on this type");
   eu_propagate_poison(alu);
}

static struct eu_mask
compare(struct eu_alu *alu)
{
   const struct eu_op *op = alu->op;
   const struct eu_lanes *x = &alu->src[0], *y = &alu->src[1];

   interpret_sources(alu);
   uint32_t holds =
      test_condition(alu, find_order(x, y, alu->count, op->exec_type));
   if (op->inst.opcode == GEN_OP_CMPN) {
      uint32_t nans = nan_channels(alu, y);
      holds = op->inst.cmod == GEN_CMOD_NE ? holds & ~nans : holds | nans;
   }

   for (unsigned i = 0; i < alu->count; i++)
      alu->result.i[i] = -(int64_t)sim_bit(holds, i);
   eu_poison_channels(&alu->result, x->poisoned | y->poisoned);
   return (struct eu_mask){holds, alu->result.poisoned};
}

/* The channels in which a minimum or maximum is src0. */
static struct eu_mask
choose_extreme(const struct eu_alu *alu)
{
   const struct eu_lanes *x = &alu->src[0], *y = &alu->src[1];
   struct order order = find_order(x, y, alu->count, alu->op->exec_type);

   foreach_bit(i, alu->op->is_float ? order.equal : 0) {
      if (x->u[i] != y->u[i]) { /* Zeros of different signs. */
         order.equal &= ~(1u << i);
         *(signbit(x->f[i]) ? &order.less : &order.greater) |= 1u << i;
      }
   }
   return (struct eu_mask){test_condition(alu, order) | nan_channels(alu, y),
                           x->poisoned | y->poisoned};
}

static struct eu_mask
choose(const struct eu_alu *alu, struct eu_mask predicate)
{
   const struct eu_lanes *third = &alu->src[2];

   if (alu->op->inst.opcode == GEN_OP_CSEL) {
      struct order order =
         find_order(third, &zeros, alu->count, alu->op->exec_type);
      return (struct eu_mask){test_condition(alu, order), third->poisoned};
   }
   return alu->op->inst.cmod ? choose_extreme(alu) : predicate;
}

/* Whether a float that is chosen keeps its bits, denormal or not. */
static bool
passes_untouched(const struct eu_op *op, unsigned source)
{
   const struct gen_operand *reg = &op->src[source].reg;

   return op->is_float && !is_extreme(op) && !op->inst.saturate &&
          !reg->negate && !reg->abs && reg->type == op->inst.dst.type;
}

static void
select_source(struct eu_alu *alu, struct eu_mask predicate)
{
   const struct eu_op *op = alu->op;
   struct eu_lanes *result = &alu->result;
   uint64_t fetched[2][EU_CHANNELS];

   for (unsigned s = 0; s < 2; s++)
      memcpy(fetched[s], alu->src[s].u, alu->count * sizeof(uint64_t));
   interpret_sources(alu);

   struct eu_mask first = choose(alu, predicate);
   for (unsigned i = 0; i < alu->count; i++)
      result->u[i] = alu->src[!sim_bit(first.bits, i)].u[i];

   bool directed = enter_rounding_mode(alu);
   convert_result(alu);
   if (directed)
      fesetround(FE_TONEAREST);

   for (unsigned s = 0; s < 2; s++) {
      uint32_t chosen = (s ? ~first.bits : first.bits) & alu->enable;
      foreach_bit(i, passes_untouched(op, s) ? chosen : 0)
         result->u[i] = fetched[s][i];
      eu_poison_channels(result, chosen & alu->src[s].poisoned);
   }
   eu_poison_channels(result, first.poison & alu->enable);
}

static void
write_results(struct eu_alu *alu)
{
   const struct eu_op *op = alu->op;

   eu_store(alu, &op->dst, &alu->result);
   if (!op->in_order)
      eu_scoreboard_hold(alu->thread, op->src[0].footprint,
                         op->src[1].footprint);

   if (op->inst.acc_write && alu->acc_is_result) {
      eu_store_accumulator(alu, &alu->result);
   } else if (op->inst.acc_write) {
      eu_poison_channels(&alu->acc, alu->result.poisoned);
      eu_store_accumulator(alu, &alu->acc);
   }
}

static void
check_preconditions(const struct eu_thread *t)
{
   const struct sim *sim = t->sim;

   if (unlikely(t->op->halves_collide) &&
       !(sim->options.trust_timing && sim->device->ver < 12))
      eu_fault(t, "the first half overwrites a source of the second");
   if (unlikely(t->poison[EU_CONTROL / 4]))
      eu_fault(t, "poison in cr0");
   if (unlikely(sim_bit(t->regs[EU_CONTROL / 4], CR0_ALTERNATE_FLOATS)))
      eu_unmodelled(t, "cr0's alternate float mode");
}

void
eu_compute(struct eu_thread *t, uint32_t enable, struct eu_mask predicate)
{
   const struct eu_op *op = t->op;
   enum gen_opcode opcode = op->inst.opcode;
   struct eu_alu alu; /* Too large to clear for each instruction. */

   /* A channel that may or may not write gets poison. */
   uint32_t doubtful = 0;
   if (opcode != GEN_OP_SEL) {
      enable &= predicate.bits | predicate.poison;
      doubtful = enable & predicate.poison;
   }
   if (opcode == GEN_OP_SMOV && !(enable &= op->inst.src[1].imm))
      return;

   check_preconditions(t);
   if (op->is_simple_product && t->interlocked && t->routines &&
       eu_multiply_simply(t, enable))
      return;

   alu.thread = t;
   alu.op = op;
   alu.count = op->inst.exec_size;
   alu.enable = enable;
   alu.control = t->regs[EU_CONTROL / 4];
   alu.acc.poisoned = alu.result.poisoned = 0;
   alu.acc_is_result = true;

   eu_fetch_sources(&alu);

   struct eu_mask flags = {0};
   bool selects = opcode == GEN_OP_SEL || opcode == GEN_OP_CSEL;
   if (selects) {
      select_source(&alu, predicate);
   } else if (opcode == GEN_OP_CMP || opcode == GEN_OP_CMPN) {
      flags = compare(&alu);
   } else {
      calculate(&alu);
      if (op->inst.cmod)
         flags = test_result(&alu);
   }

   eu_poison_channels(&alu.result, doubtful);
   write_results(&alu);
   if (op->inst.cmod && !selects)
      eu_write_flags(t, enable,
                     (struct eu_mask){flags.bits, flags.poison | doubtful});
}
