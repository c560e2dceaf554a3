/* Reads and writes operands: regions, indirect addresses, immediates and the
 * accumulator.
 */
#include "intel/sim/eu/alu.h"
#include "intel/sim/eu/scoreboard.h"

#define POISON_64 ((uint64_t)SIM_POISON << 32 | SIM_POISON)

static uint64_t
load(const uint32_t *registers, unsigned offset, unsigned size)
{
   uint64_t value = registers[offset / 4] >> (8 * (offset % 4));
   return size == 8 ? value | (uint64_t)registers[offset / 4 + 1] << 32 : value;
}

static void
store(uint32_t *registers, unsigned offset, unsigned size, uint64_t value)
{
   uint32_t *dword = &registers[offset / 4];
   unsigned shift = 8 * (offset % 4);
   uint32_t mask = bit_mask(8 * size) << shift;

   dword[0] = (dword[0] & ~mask) | (value << shift & mask);
   if (size == 8)
      dword[1] = value >> 32;
}

static void
set_lane(struct eu_lanes *lanes, unsigned channel, enum gen_type type,
         uint64_t value, uint64_t poison)
{
   lanes->u[channel] = eu_wrap(value, type);
   if (poison && (lanes->poison[channel] = eu_wrap(poison, type)))
      lanes->poisoned |= 1u << channel;
}

static void
fetch_element(const struct eu_alu *alu, const struct eu_operand *src,
              unsigned offset, struct eu_lanes *lanes, unsigned channel)
{
   const struct eu_thread *t = alu->thread;
   set_lane(lanes, channel, src->reg.type, load(t->regs, offset, src->size),
            load(t->poison, offset, src->size));
}

static void
broadcast(struct eu_lanes *lanes, unsigned count)
{
   uint64_t value = lanes->u[0];
   for (unsigned i = 1; i < count; i++)
      lanes->u[i] = value;

   if (lanes->poisoned) {
      lanes->poisoned = bit_mask(count);
      for (unsigned i = 1; i < count; i++)
         lanes->poison[i] = lanes->poison[0];
   }
}

/* A sign, three bits of exponent with a bias of 3, and four of mantissa. */
static uint32_t
expand_vector_float(uint8_t packed)
{
   uint32_t sign = (packed & 0x80u) << 24, magnitude = packed & 0x7fu;
   return magnitude ? sign | ((magnitude << 19) + ((127u - 3) << 23)) : sign;
}

void
eu_fetch_immediate(const struct gen_operand *reg, unsigned count,
                   struct eu_lanes *lanes)
{
   if (reg->type < GEN_TYPE_UV) {
      lanes->u[0] = eu_wrap(reg->imm, reg->type);
      broadcast(lanes, count);
      return;
   }

   for (unsigned i = 0; i < count; i++) {
      uint64_t nibble = (reg->imm >> (4 * (i % 8))) & 0xf;
      if (reg->type == GEN_TYPE_VF)
         lanes->u[i] = expand_vector_float(reg->imm >> (8 * (i % 4)));
      else if (reg->type == GEN_TYPE_V)
         lanes->i[i] = sign_extend(nibble, 4);
      else
         lanes->u[i] = nibble;
   }
}

static void
fetch_packed_dwords(const struct eu_alu *alu, const struct eu_operand *src,
                    struct eu_lanes *lanes)
{
   const uint32_t *values = alu->thread->regs + src->base / 4;
   const uint32_t *poison = alu->thread->poison + src->base / 4;
   unsigned count = alu->count;
   uint32_t any_poison = 0;

   if (src->reg.type == GEN_TYPE_D) {
      for (unsigned i = 0; i < count; i++)
         lanes->i[i] = (int32_t)values[i];
   } else {
      for (unsigned i = 0; i < count; i++)
         lanes->u[i] = values[i];
   }
   for (unsigned i = 0; i < count; i++)
      any_poison |= poison[i];

   for (unsigned i = 0; any_poison && i < count; i++) {
      if (poison[i])
         set_lane(lanes, i, src->reg.type, values[i], poison[i]);
   }
}

/* It may be past the last register. */
static unsigned
indirect_address(const struct eu_thread *t, const struct eu_operand *operand,
                 unsigned channel)
{
   const struct gen_operand *reg = &operand->reg;
   bool per_row = reg->vstride == GEN_VSTRIDE_PER_ROW;
   unsigned word = operand->base + (per_row ? 2 * (channel / reg->width) : 0);

   if ((uint16_t)load(t->poison, word, 2))
      eu_fault(t, "poison in the register address of channel %u", channel);

   uint16_t start = load(t->regs, word, 2) + reg->indirect_offset;
   unsigned offset =
      start +
      eu_element_offset(operand, per_row ? channel % reg->width : channel);
   if (offset % operand->size) {
      eu_fault(t, "the register address %u of channel %u is not aligned",
               offset, channel);
   }
   return offset;
}

static unsigned
indirect_offset(const struct eu_alu *alu, const struct eu_operand *operand,
                unsigned channel)
{
   unsigned offset = indirect_address(alu->thread, operand, channel);
   if (offset >= EU_GRF_END) {
      eu_fault(alu->thread,
               "the register address %u of channel %u is past r127", offset,
               channel);
   }
   return offset;
}

/* A shuffle may name an invocation that does not exist, and Mesa's code then
 * reads whatever lies there. The value is undefined, and that is all.
 */
static bool
is_stray_read(const struct eu_thread *t, const struct eu_operand *src,
              unsigned channel)
{
   unsigned offset = indirect_address(t, src, channel);
   return offset >= EU_GRF_END ||
          eu_scoreboard_is_busy(t, eu_span(offset, src->size));
}

static void
fetch_indirect(const struct eu_alu *alu, const struct eu_operand *src,
               struct eu_lanes *lanes)
{
   struct eu_thread *t = alu->thread;

   /* Gen12 decodes the addresses of disabled channels too. */
   if (t->sim->device->ver >= 12 && src->reg.vstride == GEN_VSTRIDE_PER_ROW) {
      foreach_bit(i, t->op->channels & ~alu->enable)
         indirect_address(t, src, i);
   }

   for (unsigned i = 0; i < alu->count; i++)
      lanes->u[i] = 0;
   foreach_bit(i, alu->enable) {
      if (!t->sim->options.cautious && is_stray_read(t, src, i)) {
         set_lane(lanes, i, src->reg.type, POISON_64, UINT64_MAX);
         continue;
      }
      unsigned offset = indirect_offset(alu, src, i);
      eu_scoreboard_read(t, eu_span(offset, src->size));
      fetch_element(alu, src, offset, lanes, i);
   }
}

static void
fetch(const struct eu_alu *alu, const struct eu_operand *src,
      struct eu_lanes *lanes)
{
   const struct eu_thread *t = alu->thread;

   lanes->poisoned = 0;
   eu_scoreboard_read(alu->thread, src->footprint);

   if (src->kind == EU_PACKED && src->size == 4) {
      fetch_packed_dwords(alu, src, lanes);
   } else if (src->kind == EU_IMMEDIATE) {
      eu_fetch_immediate(&src->reg, alu->count, lanes);
   } else if (src->kind == EU_SCALAR) {
      fetch_element(alu, src, src->base, lanes, 0);
      broadcast(lanes, alu->count);
   } else if (src->kind == EU_INDIRECT) {
      fetch_indirect(alu, src, lanes);
   } else if (src->kind == EU_NULL) {
      set_lane(lanes, 0, src->reg.type, POISON_64, UINT64_MAX);
      broadcast(lanes, alu->count);
   } else {
      for (unsigned i = 0; i < alu->count; i++) {
         unsigned offset = src->base + eu_element_offset(src, i);
         if (src->kind == EU_ACCUMULATOR) {
            set_lane(lanes, i, src->reg.type, t->acc[offset / 2],
                     t->acc_poison[offset / 2]);
         } else {
            fetch_element(alu, src, offset, lanes, i);
         }
      }
   }
}

void
eu_fetch_sources(struct eu_alu *alu)
{
   for (unsigned s = 0; s < alu->op->num_srcs; s++)
      fetch(alu, &alu->op->src[s], &alu->src[s]);
}

static void
store_in_accumulator(const struct eu_alu *alu, unsigned offset, unsigned size,
                     unsigned stride, const struct eu_lanes *lanes)
{
   struct eu_thread *t = alu->thread;

   foreach_bit(i, alu->enable) {
      unsigned slot = (offset + i * stride) / 2;

      for (unsigned word = 1; word < size / 2; word++)
         t->acc_poison[(slot + word) % ARRAY_SIZE(t->acc)] = UINT64_MAX;
      t->acc[slot] = lanes->u[i];
      t->acc_poison[slot] = eu_poison_of(lanes, i);
   }
}

static unsigned
implicit_element_size(const struct eu_alu *alu)
{
   return MAX2(gen_type_size(alu->op->exec_type), 2);
}

/* An instruction narrower than the accumulator uses its own channels' part. */
static unsigned
implicit_offset(const struct eu_alu *alu, unsigned size, unsigned last_channel)
{
   unsigned offset = alu->op->inst.channel * size % GEN_GRF_BYTES;

   if (offset + last_channel * size >= EU_ACCUMULATOR_BYTES)
      eu_fault(alu->thread, "channel %u is past the accumulator", last_channel);
   return offset;
}

void
eu_fetch_accumulator(const struct eu_alu *alu, struct eu_lanes *lanes)
{
   const struct eu_thread *t = alu->thread;
   unsigned size = implicit_element_size(alu), count = alu->count;
   unsigned slot = implicit_offset(alu, size, count - 1) / 2;
   uint32_t poisoned = 0;

   for (unsigned i = 0; i < count; i++, slot += size / 2) {
      lanes->u[i] = t->acc[slot];
      lanes->poison[i] = t->acc_poison[slot];
      poisoned |= (uint32_t)(t->acc_poison[slot] != 0) << i;
   }
   lanes->poisoned = poisoned;
}

void
eu_store_accumulator(const struct eu_alu *alu, const struct eu_lanes *lanes)
{
   unsigned size = implicit_element_size(alu);
   unsigned offset = implicit_offset(alu, size, last_bit(alu->enable | 1) - 1);

   store_in_accumulator(alu, offset, size, size, lanes);
}

static void
store_packed_dwords(const struct eu_alu *alu, const struct eu_operand *dst,
                    const struct eu_lanes *lanes)
{
   uint32_t *values = alu->thread->regs + dst->base / 4;
   uint32_t *poison = alu->thread->poison + dst->base / 4;
   unsigned count = alu->count;

   if (alu->enable == bit_mask(count) && !lanes->poisoned) {
      for (unsigned i = 0; i < count; i++)
         values[i] = lanes->u[i];
      memset(poison, 0, count * sizeof(*poison));
      return;
   }
   foreach_bit(i, alu->enable) {
      values[i] = lanes->u[i];
      poison[i] = eu_poison_of(lanes, i);
   }
}

static struct eu_footprint
indirect_footprint(const struct eu_alu *alu, const struct eu_operand *dst)
{
   unsigned first = indirect_offset(alu, dst, __builtin_ctz(alu->enable));
   unsigned last = indirect_offset(alu, dst, last_bit(alu->enable) - 1);
   return eu_span(first, last + dst->size - first);
}

void
eu_store(const struct eu_alu *alu, const struct eu_operand *dst,
         struct eu_lanes *lanes)
{
   struct eu_thread *t = alu->thread;

   if (dst->kind == EU_INDIRECT) {
      eu_scoreboard_read(t, dst->footprint);
      eu_scoreboard_write(t, indirect_footprint(alu, dst));
   } else {
      eu_scoreboard_write(t, dst->footprint);
   }
   if (dst->kind == EU_NULL)
      return;

   lanes->poisoned &= alu->enable;
   foreach_bit(i, lanes->poisoned)
      lanes->u[i] ^= (lanes->u[i] ^ POISON_64) & lanes->poison[i];

   if (dst->kind == EU_PACKED && dst->size == 4) {
      store_packed_dwords(alu, dst, lanes);
      return;
   }
   if (dst->kind == EU_ACCUMULATOR) {
      store_in_accumulator(alu, dst->base, dst->size, eu_element_offset(dst, 1),
                           lanes);
      return;
   }

   foreach_bit(i, alu->enable) {
      unsigned offset = dst->kind == EU_INDIRECT
                           ? indirect_offset(alu, dst, i)
                           : dst->base + eu_element_offset(dst, i);
      store(t->regs, offset, dst->size, lanes->u[i]);
      store(t->poison, offset, dst->size, eu_poison_of(lanes, i));
   }
}
