/* What happens to a value on its way into and out of an operation: modifiers,
 * denormals, rounding, conversion and saturation. The caller has put the host
 * into cr0's rounding mode.
 */
#include <float.h>
#include <fp16.h>
#include <math.h>

#include "intel/sim/eu/alu.h"

#define FLOAT_SIGN 0x80000000u
#define FLOAT_EXPONENT 0x7f800000u
#define HALF_MIN 0x1p-14
#define HALF_MAX 65504.0
#define HALF_DIGITS 11

/* Magnitudes below this are flushed to zero. */
static double
flush_limit(const struct eu_alu *alu, enum gen_type type)
{
   const struct gen_inst *inst = &alu->op->inst;

   if (type == GEN_TYPE_DF)
      return sim_bit(alu->control, CR0_DOUBLE_DENORMALS) ? 0 : DBL_MIN;
   if (type != GEN_TYPE_HF)
      return sim_bit(alu->control, CR0_FLOAT_DENORMALS) ? 0 : FLT_MIN;

   bool converts =
      inst->dst.type != inst->src[0].type || alu->op->exec_type != GEN_TYPE_HF;
   return converts || sim_bit(alu->control, CR0_HALF_DENORMALS) ? 0 : HALF_MIN;
}

/* Floats are the common case, and have loops of their own. This has no branch,
 * so that they vectorise.
 */
static uint32_t
flush_float(uint32_t bits, uint32_t denormal_bits)
{
   return bits & (bits & FLOAT_EXPONENT ? UINT32_MAX : denormal_bits);
}

/* The bits that a denormal float keeps. */
static uint32_t
denormal_bits(const struct eu_alu *alu)
{
   return sim_bit(alu->control, CR0_FLOAT_DENORMALS) ? UINT32_MAX : FLOAT_SIGN;
}

static void
flush(const struct eu_alu *alu, enum gen_type type, struct eu_lanes *lanes)
{
   double limit = flush_limit(alu, type);
   for (unsigned i = 0, count = alu->count; i < count; i++) {
      double value = lanes->f[i];
      lanes->f[i] = fabs(value) < limit ? copysign(0, value) : value;
   }
}

void
eu_unpack_floats(const struct eu_alu *alu, enum gen_type type,
                 struct eu_lanes *lanes)
{
   unsigned count = alu->count;

   if (gen_type_size(type) == 4) {
      uint32_t kept = denormal_bits(alu);
      for (unsigned i = 0; i < count; i++)
         lanes->f[i] = bits_to_float(flush_float(lanes->u[i], kept));
      return;
   }
   for (unsigned i = 0; type == GEN_TYPE_HF && i < count; i++)
      lanes->f[i] = fp16_ieee_to_fp32_value(lanes->u[i]);
   flush(alu, type, lanes);
}

/* Integers keep the bit that negation can add: -INT32_MIN is positive. */
void
eu_apply_modifiers(const struct eu_alu *alu, const struct gen_operand *reg,
                   struct eu_lanes *lanes)
{
   if (!reg->abs && !reg->negate)
      return;

   unsigned count = alu->count;
   if (gen_type_is_float(reg->type)) {
      uint64_t sign = (uint64_t)1 << 63;
      uint64_t kept = reg->abs ? ~sign : UINT64_MAX;
      uint64_t flipped = reg->negate ? sign : 0;
      for (unsigned i = 0; i < count; i++)
         lanes->u[i] = (lanes->u[i] & kept) ^ flipped;
      return;
   }

   bool logic = gen_opcode_infos[alu->op->inst.opcode].flags & GEN_OPF_LOGIC;
   bool abs = reg->abs && eu_type_is_signed(reg->type);
   for (unsigned i = 0; i < count; i++) {
      if (abs && lanes->i[i] < 0)
         lanes->u[i] = -lanes->u[i];
      if (reg->negate)
         lanes->u[i] = logic ? ~lanes->u[i] : -lanes->u[i];
   }
   if (!logic)
      eu_poison_channels(lanes, lanes->poisoned);
}

static double
round_to_half(double value)
{
   if (!isfinite(value) || value == 0)
      return value;

   int exponent = ilogb(fmax(fabs(value), HALF_MIN)) - (HALF_DIGITS - 1);
   double rounded = ldexp(nearbyint(ldexp(value, -exponent)), exponent);
   if (fabs(rounded) <= HALF_MAX)
      return rounded;

   /* The rounding mode decides between infinity and the largest number. */
   bool away = fabs(nearbyint(copysign(0.75, value))) == 1;
   return copysign(away ? INFINITY : HALF_MAX, value);
}

static void
round_to(const struct eu_alu *alu, enum gen_type type, struct eu_lanes *lanes)
{
   unsigned count = alu->count;

   if (type == GEN_TYPE_HF) {
      for (unsigned i = 0; i < count; i++)
         lanes->f[i] = round_to_half(lanes->f[i]);
   } else if (type == GEN_TYPE_F) {
      for (unsigned i = 0; i < count; i++)
         lanes->f[i] = (float)lanes->f[i];
   }
   flush(alu, type, lanes);
}

static uint16_t
half_bits(double value)
{
   /* The library needs an overflow that not every rounding mode gives. */
   if (isinf(value))
      return value < 0 ? 0xfc00 : 0x7c00;
   return fp16_ieee_from_fp32_value((float)value);
}

static void
pack_floats(const struct eu_alu *alu, struct eu_lanes *lanes)
{
   enum gen_type type = alu->op->inst.dst.type;
   unsigned count = alu->count;

   if (type == GEN_TYPE_F && !alu->op->inst.saturate) {
      uint32_t kept = denormal_bits(alu);
      for (unsigned i = 0; i < count; i++)
         lanes->u[i] = flush_float(float_to_bits((float)lanes->f[i]), kept);
      return;
   }

   round_to(alu, type, lanes);
   if (alu->op->inst.saturate) {
      for (unsigned i = 0; i < count; i++)
         lanes->f[i] = lanes->f[i] > 0 ? MIN2(lanes->f[i], 1) : 0;
   }

   if (type == GEN_TYPE_HF) {
      for (unsigned i = 0; i < count; i++)
         lanes->u[i] = half_bits(lanes->f[i]);
   } else if (type == GEN_TYPE_F) {
      for (unsigned i = 0; i < count; i++)
         lanes->u[i] = float_to_bits((float)lanes->f[i]);
   }
}

static uint64_t
largest_integer(enum gen_type type)
{
   return bit_mask(8 * gen_type_size(type) - eu_type_is_signed(type));
}

static int64_t
smallest_integer(enum gen_type type)
{
   return eu_type_is_signed(type) ? -(int64_t)largest_integer(type) - 1 : 0;
}

static uint64_t
truncate_float(double value, enum gen_type type)
{
   if (isnan(value))
      return 0;
   if (value <= (double)smallest_integer(type))
      return smallest_integer(type);
   if (value >= ldexp(1, (int)last_bit(largest_integer(type))))
      return largest_integer(type);
   return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

void
eu_floats_to_destination(const struct eu_alu *alu, struct eu_lanes *lanes)
{
   enum gen_type type = alu->op->inst.dst.type;

   if (type != alu->op->exec_type)
      round_to(alu, alu->op->exec_type, lanes);

   if (gen_type_is_float(type)) {
      pack_floats(alu, lanes);
      return;
   }
   for (unsigned i = 0; i < alu->count; i++)
      lanes->u[i] = truncate_float(lanes->f[i], type);
}

/* Straight to a float, since 64 bits could round twice through a double. */
static double
integer_to_float(uint64_t value, bool is_unsigned, enum gen_type type)
{
   if (type == GEN_TYPE_F)
      return is_unsigned ? (float)value : (float)(int64_t)value;
   return is_unsigned ? (double)value : (double)(int64_t)value;
}

/* Leaves the bits above the destination's for the accumulator. */
void
eu_integers_to_destination(const struct eu_alu *alu, struct eu_lanes *lanes)
{
   const struct eu_op *op = alu->op;
   enum gen_type type = op->inst.dst.type;
   bool is_unsigned = op->exec_type == GEN_TYPE_UQ;

   if (gen_type_is_float(op->exec_type))
      return; /* A raw move. */

   if (gen_type_is_float(type)) {
      for (unsigned i = 0; i < alu->count; i++)
         lanes->f[i] = integer_to_float(lanes->u[i], is_unsigned, type);
      pack_floats(alu, lanes);
   } else if (op->inst.saturate) {
      for (unsigned i = 0; i < alu->count; i++) {
         if (!is_unsigned && lanes->i[i] < 0)
            lanes->i[i] = MAX2(lanes->i[i], smallest_integer(type));
         else
            lanes->u[i] = MIN2(lanes->u[i], largest_integer(type));
      }
   }
}
