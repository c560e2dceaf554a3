/* The short way for `mul` into the accumulator and the `mach` after it, with
 * which compilers make wide products and divide by constants. alu.c defines the
 * results.
 */
#include "intel/sim/eu/alu.h"

#define ACCUMULATOR_SLOTS 2 /* Of a dword. */

static bool
is_dword(enum gen_type type)
{
   return type == GEN_TYPE_D || type == GEN_TYPE_UD;
}

static bool
is_simple_factor(const struct eu_operand *src)
{
   return !src->reg.negate && !src->reg.abs &&
          (is_dword(src->reg.type) || src->reg.type == GEN_TYPE_UW) &&
          (src->kind == EU_IMMEDIATE ||
           (src->kind >= EU_SCALAR && src->kind <= EU_REGION &&
            src->base < EU_GRF_END));
}

bool
eu_is_simple_product(const struct eu_op *op)
{
   const struct gen_inst *inst = &op->inst;
   bool fits_opcode =
      inst->opcode == GEN_OP_MUL
         ? op->dst.kind == EU_ACCUMULATOR && !op->dst.base && !inst->acc_write
         : inst->opcode == GEN_OP_MACH && op->dst.kind == EU_PACKED &&
              op->dst.base < EU_GRF_END;

   return fits_opcode && inst->exec_size == EU_ROW_LANES &&
          inst->channel % EU_ROW_LANES == 0 && !inst->predicate &&
          !inst->cmod && !inst->saturate && !inst->align16 &&
          inst->dst.hstride <= 1 && is_dword(inst->dst.type) &&
          is_dword(op->src[0].reg.type) && is_simple_factor(&op->src[0]) &&
          is_simple_factor(&op->src[1]);
}

/* Returns the poison in the enabled channels. */
static ALWAYS_INLINE uint32_t
fetch_factors(const struct eu_thread *t, const struct eu_operand *src,
              uint32_t enable, uint64_t factors[EU_ROW_LANES])
{
   uint32_t bits = bit_mask(8 * src->size), poison = 0;
   uint64_t sign = src->reg.type == GEN_TYPE_D ? 0x80000000u : 0;

   for (unsigned i = 0; i < EU_ROW_LANES; i++) {
      uint32_t value = src->reg.imm;

      if (src->kind != EU_IMMEDIATE) {
         unsigned offset =
            src->base + (src->kind == EU_PACKED ? i * src->size
                                                : eu_element_offset(src, i));
         value = t->regs[offset / 4] >> offset % 4 * 8;
         poison |= t->poison[offset / 4] >> offset % 4 * 8 & -(enable >> i & 1);
      }
      factors[i] = ((value & bits) ^ sign) - sign;
   }
   return poison & bits;
}

static void
set_accumulator(struct eu_thread *t, unsigned channel, uint64_t value)
{
   t->acc[ACCUMULATOR_SLOTS * channel] = value;
   t->acc_poison[ACCUMULATOR_SLOTS * channel] = 0;
   t->acc_poison[ACCUMULATOR_SLOTS * channel + 1] = UINT64_MAX;
}

static bool
finish_product(struct eu_thread *t, uint32_t enable, const uint64_t *a,
               const uint64_t *b)
{
   const struct eu_op *op = t->op;
   bool low = t->sim->device->ver >= 10 && !op->inst.acc_write;

   foreach_bit(i, enable) {
      if (t->acc_poison[ACCUMULATOR_SLOTS * i])
         return false;
   }
   foreach_bit(i, enable) {
      uint64_t sum =
         t->acc[ACCUMULATOR_SLOTS * i] + a[i] * (b[i] & ~(uint64_t)UINT16_MAX);

      t->regs[op->dst.base / 4 + i] = low ? sum : sum >> 32;
      t->poison[op->dst.base / 4 + i] = 0;
      if (op->inst.acc_write)
         set_accumulator(t, i, sum);
   }
   return true;
}

bool
eu_multiply_simply(struct eu_thread *t, uint32_t enable)
{
   const struct eu_op *op = t->op;
   uint64_t a[EU_ROW_LANES], b[EU_ROW_LANES];

   if (fetch_factors(t, &op->src[0], enable, a) ||
       fetch_factors(t, &op->src[1], enable, b))
      return false;
   if (op->inst.opcode == GEN_OP_MACH)
      return finish_product(t, enable, a, b);

   foreach_bit(i, enable)
      set_accumulator(t, i, a[i] * b[i]);
   return true;
}
