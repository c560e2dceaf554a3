/* How poison passes through arithmetic. A channel is usually poisoned whole.
 * Code does mask, shift and narrow values that are only partly defined, such
 * as flags and byte loads, so those operations follow each bit.
 */
#include "intel/sim/eu/alu.h"

void
eu_poison_channels(struct eu_lanes *lanes, uint32_t channels)
{
   lanes->poisoned |= channels;
   foreach_bit(i, channels)
      lanes->poison[i] = UINT64_MAX;
}

/* A carry takes poison upwards only. */
static uint64_t
smear_up(uint64_t poison)
{
   return poison | -poison;
}

static uint64_t
shifted_poison(const struct eu_alu *alu, unsigned i)
{
   const struct eu_op *op = alu->op;
   uint64_t poison = eu_poison_of(&alu->src[0], i);
   unsigned shift = alu->src[1].u[i] & 31;

   if (op->src[0].size == 8 || op->dst.size == 8 ||
       (eu_poison_of(&alu->src[1], i) & 31))
      return UINT64_MAX;
   if (op->inst.opcode == GEN_OP_SHL)
      return poison << shift;
   if (op->inst.opcode == GEN_OP_SHR)
      return (uint32_t)poison >> shift;
   return (int64_t)poison >> shift;
}

static uint64_t
integer_poison(const struct eu_alu *alu, unsigned i)
{
   const struct eu_lanes *src = alu->src;
   uint64_t a = eu_poison_of(&src[0], i);
   uint64_t b = alu->op->num_srcs > 1 ? eu_poison_of(&src[1], i) : 0;

   switch (alu->op->inst.opcode) {
   case GEN_OP_MOV:
   case GEN_OP_MOVI:
   case GEN_OP_SMOV:
   case GEN_OP_NOT: return a;
   case GEN_OP_XOR: return a | b;
   case GEN_OP_AND: return (a | b) & (a | src[0].u[i]) & (b | src[1].u[i]);
   case GEN_OP_OR: return (a | b) & (a | ~src[0].u[i]) & (b | ~src[1].u[i]);
   case GEN_OP_ADD:
   case GEN_OP_MUL: return smear_up(a | b);
   case GEN_OP_SHL:
   case GEN_OP_SHR:
   case GEN_OP_ASR: return shifted_poison(alu, i);
   default: return UINT64_MAX;
   }
}

/* How many neighbouring channels each result is computed from. */
static unsigned
group_size(enum gen_opcode opcode)
{
   switch (opcode) {
   case GEN_OP_DP2:
   case GEN_OP_DP3:
   case GEN_OP_DP4:
   case GEN_OP_DPH: return 4;
   case GEN_OP_SAD2:
   case GEN_OP_SADA2: return 2;
   default: return 1;
   }
}

void
eu_propagate_poison(struct eu_alu *alu)
{
   const struct eu_op *op = alu->op;
   uint32_t channels = alu->acc.poisoned;

   for (unsigned s = 0; s < op->num_srcs; s++)
      channels |= alu->src[s].poisoned;
   if (likely(!channels))
      return;

   unsigned size = group_size(op->inst.opcode);
   foreach_bit(i, size > 1 ? channels : 0)
      channels |= bit_mask(size) << (i - i % size);
   channels &= alu->enable;

   bool converts =
      gen_type_is_float(op->inst.dst.type) != gen_type_is_float(op->exec_type);
   if (op->is_float || converts || op->inst.saturate) {
      eu_poison_channels(&alu->result, channels);
      return;
   }
   foreach_bit(i, channels) {
      alu->result.poison[i] = integer_poison(alu, i);
      if (alu->result.poison[i])
         alu->result.poisoned |= 1u << i;
   }
}
