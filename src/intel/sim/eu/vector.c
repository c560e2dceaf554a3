/* The common instructions, eight channels at a time. alu.c defines what they
 * do; a routine here gives the same bits, or declines before it has changed
 * anything, as it does for poison. The build compiles this file twice, for
 * AVX2 and for any host.
 */
#include "intel/sim/eu/alu.h"
#include "intel/sim/eu/row.h"
#include "intel/sim/eu/scoreboard.h"

#define MAX_ROWS (EU_CHANNELS / EU_ROW_LANES)
#define SIGN 0x80000000u
#define EXPONENT 0x7f800000u
#define QUIET 0x00400000u

ROW_INLINE uint32_t
dword_at(const uint8_t *bytes)
{
   uint32_t value;
   memcpy(&value, bytes, sizeof(value));
   return value;
}

/* Cuts lanes to the operand's type and widens them again. */
ROW_INLINE row
extend(const struct eu_access *access, row values)
{
   unsigned shift = access->unused_bits;
   if (likely(!shift))
      return values;
   values <<= shift;
   return access->is_signed ? (row)((signed_row)values >> shift)
                            : values >> shift;
}

static row
gather(const struct eu_access *access, const uint8_t *base, unsigned r)
{
   if (access->shape == EU_SHAPE_WORDS) {
      word_row words;
      memcpy(&words, base + r * access->row_bytes, sizeof(words));
      return __builtin_convertvector(words, row);
   }

   row values = {0};
   foreach_lane(i)
      values[i] = dword_at(base + access->offsets[r * EU_ROW_LANES + i]);
   return values;
}

/* Adds the row's undefined bits to `poison`. A row may reach past its operand,
 * but not past the registers.
 */
ROW_INLINE row
fetch(const struct eu_thread *t, const struct eu_access *access, unsigned r,
      bool plain, row *poison)
{
   const uint8_t *data = (const uint8_t *)t->regs + access->base;
   const uint8_t *undefined = (const uint8_t *)t->poison + access->base;
   row values, bad;

   if (likely(access->shape == EU_SHAPE_DWORDS)) {
      unsigned offset = r * (plain ? sizeof(row) : access->row_bytes);
      values = row_load(data + offset);
      bad = row_load(undefined + offset);
   } else if (access->shape == EU_SHAPE_SCALAR) {
      values = row_of(dword_at(data));
      bad = row_of(dword_at(undefined));
   } else if (plain || access->shape == EU_SHAPE_CONSTANT) {
      return row_load(access->constant);
   } else {
      values = gather(access, data, r);
      bad = gather(access, undefined, r);
   }
   *poison |= plain ? bad : extend(access, bad);
   return plain ? values : extend(access, values);
}

static void
scatter(const struct eu_access *access, uint32_t *registers, const row *values,
        uint32_t enable)
{
   foreach_bit(i, enable) {
      uint8_t *place = (uint8_t *)registers + access->base + access->offsets[i];
      uint32_t value = values[i / EU_ROW_LANES][i % EU_ROW_LANES];
      if (!access->unused_bits)
         memcpy(place, &value, 4);
      else if (access->unused_bits == 16)
         memcpy(place, &value, 2);
      else
         *place = value;
   }
}

static void
store_words(const struct eu_access *access, uint32_t *registers,
            const row *values, unsigned rows, uint32_t enable)
{
   for (unsigned r = 0; r < rows; r++) {
      uint8_t *base = (uint8_t *)registers + access->base;
      row merged = row_select(row_from_bits(enable >> r * EU_ROW_LANES),
                              values[r], gather(access, base, r));
      word_row words = __builtin_convertvector(merged, word_row);

      memcpy(base + r * access->row_bytes, &words, sizeof(words));
   }
}

static void
store(struct eu_thread *t, const struct eu_access *access, const row *values,
      const row *poison, unsigned rows, uint32_t enable)
{
   if (access->shape == EU_SHAPE_WORDS) {
      store_words(access, t->regs, values, rows, enable);
      store_words(access, t->poison, poison, rows, enable);
      return;
   }
   if (unlikely(access->shape != EU_SHAPE_DWORDS)) {
      if (access->shape != EU_SHAPE_NONE) {
         scatter(access, t->regs, values, enable);
         scatter(access, t->poison, poison, enable);
      }
      return;
   }

   for (unsigned r = 0; r < rows; r++) {
      unsigned offset = access->base + r * access->row_bytes;
      uint8_t *data = (uint8_t *)t->regs + offset;
      uint8_t *undefined = (uint8_t *)t->poison + offset;
      row mask =
         row_from_bits(enable >> r * EU_ROW_LANES) >> access->unused_bits;

      row_store(data, row_select(mask, values[r], row_load(data)));
      row_store(undefined, row_select(mask, poison[r], row_load(undefined)));
   }
}

#define COMPARE(cmod, x, y)                                                    \
   (row)((cmod) == GEN_CMOD_EQ   ? (x) == (y)                                  \
         : (cmod) == GEN_CMOD_NE ? (x) != (y)                                  \
         : (cmod) == GEN_CMOD_GT ? (x) > (y)                                   \
         : (cmod) == GEN_CMOD_GE ? (x) >= (y)                                  \
         : (cmod) == GEN_CMOD_LT ? (x) < (y)                                   \
                                 : (x) <= (y))

ROW_INLINE row
compare_signed(enum gen_cmod cmod, row x, row y)
{
   return COMPARE(cmod, (signed_row)x, (signed_row)y);
}

ROW_INLINE row
compare_unsigned(enum gen_cmod cmod, row x, row y)
{
   return compare_signed(cmod, x ^ SIGN, y ^ SIGN);
}

ROW_INLINE row
compare_floats(enum gen_cmod cmod, row x, row y)
{
   return COMPARE(cmod, (float_row)x, (float_row)y);
}

ROW_INLINE row
is_nan(row bits)
{
   return (row)((signed_row)(bits & ~SIGN) > (int32_t)EXPONENT);
}

/* Widening to a double does this in the general code. */
ROW_INLINE row
quieten(float_row x)
{
   return (row)x | (is_nan((row)x) & QUIET);
}

ROW_INLINE row
flush(const struct eu_thread *t, row bits)
{
   if (sim_bit(t->regs[EU_CONTROL / 4], CR0_FLOAT_DENORMALS))
      return bits;
   return bits & ~((row)((bits & EXPONENT) == 0) >> 1);
}

ROW_INLINE row
saturate(const struct eu_op *op, row bits)
{
   if (likely(!op->inst.saturate))
      return bits;
   return row_select((row)((float_row)bits > 1), row_of(float_to_bits(1)),
                     bits & (row)((float_row)bits > 0));
}

ROW_INLINE row
modify_integer(const struct eu_access *access, row values, bool is_logic)
{
   if (unlikely(access->abs) && access->is_signed)
      values = row_select((row)((signed_row)values < 0), -values, values);
   if (unlikely(access->negate))
      values = is_logic ? ~values : -values;
   return values;
}

ROW_INLINE row
modify_float(const struct eu_access *access, row bits)
{
   if (unlikely(access->abs))
      bits &= ~SIGN;
   return unlikely(access->negate) ? bits ^ SIGN : bits;
}

/* The modifiers come after the conversion, as -INT32_MIN has 33 bits. */
ROW_INLINE row
to_float(const struct eu_access *access, row values)
{
   float_row x = access->is_signed
                    ? __builtin_convertvector((signed_row)values, float_row)
                    : __builtin_convertvector(values, float_row);
   return modify_float(access, (row)x) & (row)(values != 0);
}

ROW_INLINE row
to_integer(bool is_signed, float_row x)
{
   if (is_signed) {
      row high = (row)(x >= 0x1p31f), low = (row)(x <= -0x1p31f);
      x = (float_row)((row)x & ~(high | low | is_nan((row)x)));
      return (row) __builtin_convertvector(x, signed_row) | high >> 1 |
             (low & SIGN);
   }
   row high = (row)(x >= 0x1p32f);
   x = (float_row)((row)x & (row)(x > 0) & ~high);
   return __builtin_convertvector(x, row) | high;
}

ROW_INLINE row
integer_result(enum eu_operation operation, const struct eu_op *op, row *x,
               unsigned sources, uint32_t predicate)
{
   enum gen_cmod cmod = op->inst.cmod;

   if (operation == EU_TO_FLOAT)
      return to_float(&op->inputs[0], x[0]);

#pragma GCC unroll 5
   for (unsigned s = 0; s < sources; s++) {
      x[s] = modify_integer(&op->inputs[s], x[s],
                            operation >= EU_NOT && operation <= EU_XOR);
   }

   switch (operation) {
   case EU_NOT: return ~x[0];
   case EU_AND: return x[0] & x[1];
   case EU_OR: return x[0] | x[1];
   case EU_XOR: return x[0] ^ x[1];
   case EU_ADD: return x[0] + x[1];
   case EU_MULTIPLY: return x[0] * x[1];
   case EU_MULTIPLY_ADD: return x[0] + x[1] * x[2];
   case EU_SHIFT_LEFT: return x[0] << (x[1] & 31);
   case EU_SHIFT_RIGHT: return x[0] >> (x[1] & 31);
   case EU_SHIFT_SIGNED:
      return (row)((signed_row)x[0] >> (signed_row)(x[1] & 31));
   case EU_SELECT: return row_select(row_from_bits(predicate), x[0], x[1]);
   case EU_EXTREME_SIGNED:
      return row_select(compare_signed(cmod, x[0], x[1]), x[0], x[1]);
   case EU_EXTREME_UNSIGNED:
      return row_select(compare_unsigned(cmod, x[0], x[1]), x[0], x[1]);
   case EU_COMPARE_SIGNED: return compare_signed(cmod, x[0], x[1]);
   case EU_COMPARE_UNSIGNED: return compare_unsigned(cmod, x[0], x[1]);
   default: return x[0];
   }
}

/* Integers that are in the order of the floats, with -0 below +0. */
ROW_INLINE row
ordered(row bits)
{
   return bits ^ (row)((signed_row)bits >> 31) >> 1;
}

ROW_INLINE row
float_extreme(enum gen_cmod cmod, row x, row y)
{
   row first = compare_signed(cmod, ordered(x), ordered(y)) & ~is_nan(x);
   return row_select(first | is_nan(y), x, y);
}

ROW_INLINE float_row
blend(float_row weight, float_row x, float_row y)
{
   double_row rest = (1 - __builtin_convertvector(weight, double_row)) *
                     __builtin_convertvector(y, double_row);
   return row_fma(weight, x, __builtin_convertvector(rest, float_row));
}

static float_row
math(enum gen_math function, float_row x, float_row y)
{
   switch (function) {
   case GEN_MATH_INV: return 1 / x;
   case GEN_MATH_SQRT: return row_sqrt(x);
   case GEN_MATH_RSQRT: return 1 / row_sqrt(x);
   case GEN_MATH_FDIV: return x / y;
   case GEN_MATH_LOG: return row_map(log2f, x);
   case GEN_MATH_EXP: return row_map(exp2f, x);
   case GEN_MATH_SIN: return row_map(sinf, x);
   case GEN_MATH_COS: return row_map(cosf, x);
   default: return row_map(exp2f, row_map(log2f, x) * y);
   }
}

ROW_INLINE float_row
float_arithmetic(enum eu_operation operation, const struct gen_inst *inst,
                 const float_row *x)
{
   switch (operation) {
   case EU_FLOAT_ADD: return x[0] + x[1];
   case EU_FLOAT_MULTIPLY: return x[0] * x[1];
   case EU_FLOAT_MULTIPLY_ADD: return row_fma(x[1], x[2], x[0]);
   case EU_BLEND: return blend(x[0], x[1], x[2]);
   case EU_PLANE: return row_fma(x[1], x[2], row_fma(x[3], x[4], x[0]));
   case EU_FRACTION: return x[0] - row_floor(x[0]);
   case EU_FLOOR: return row_floor(x[0]);
   case EU_TRUNCATE: return row_trunc(x[0]);
   case EU_ROUND: return row_roundeven(x[0]);
   case EU_MATH_UNARY: return math(inst->function, x[0], x[0]);
   case EU_MATH_BINARY:
      return math(inst->function, (float_row)quieten(x[0]),
                  (float_row)quieten(x[1]));
   default: return (float_row)float_extreme(inst->cmod, (row)x[0], (row)x[1]);
   }
}

ROW_INLINE row
float_result(enum eu_operation operation, const struct eu_thread *t,
             const row *bits, unsigned sources)
{
   const struct eu_op *op = t->op;
   float_row x[EU_MAX_SOURCES] = {0};

#pragma GCC unroll 5
   for (unsigned s = 0; s < sources; s++)
      x[s] = (float_row)modify_float(&op->inputs[s], flush(t, bits[s]));

   switch (operation) {
   case EU_FLOAT_MOVE: return saturate(op, quieten(x[0]));
   case EU_COMPARE_FLOAT:
      return compare_floats(op->inst.cmod, (row)x[0], (row)x[1]);
   case EU_SELECT_BY_FLOAT:
      return row_select(compare_floats(op->inst.cmod, (row)x[2], row_of(0)),
                        bits[0], bits[1]);
   case EU_TO_INTEGER: return to_integer(op->output.is_signed, x[0]);
   default: break;
   }

   row result = (row)float_arithmetic(operation, &op->inst, x);
   result = row_select(is_nan(result), row_of(EXPONENT | QUIET), result);
   return saturate(op, flush(t, result));
}

static void
set_flags(struct eu_thread *t, const row *results, unsigned rows,
          uint32_t enable)
{
   const struct eu_op *op = t->op;
   uint32_t flags = 0;

   for (unsigned r = 0; r < rows; r++) {
      row holds = results[r];
      if (op->inst.opcode != GEN_OP_CMP) {
         row stored = extend(&op->output, results[r]), zero = {0};
         holds = op->inst.dst.type == GEN_TYPE_F
                    ? compare_floats(op->inst.cmod, stored, zero)
                 : op->output.is_signed
                    ? compare_signed(op->inst.cmod, stored, zero)
                    : compare_unsigned(op->inst.cmod, stored, zero);
      }
      flags |= row_to_bits(holds) << r * EU_ROW_LANES;
   }
   eu_write_flags(t, enable, (struct eu_mask){flags, 0});
}

ROW_INLINE bool
run(enum eu_operation operation, unsigned sources, bool plain,
    struct eu_thread *t, uint32_t enable, uint32_t predicate)
{
   const struct eu_op *op = t->op;
   unsigned rows = DIV_ROUND_UP(op->inst.exec_size, EU_ROW_LANES);
   bool is_math = operation == EU_MATH_UNARY || operation == EU_MATH_BINARY;
   row results[MAX_ROWS], poison[MAX_ROWS];

   if (is_math && t->sim->options.perturb_math)
      return false;

   for (unsigned r = 0; r < rows; r++) {
      row x[EU_MAX_SOURCES] = {0}, bad = {0};
#pragma GCC unroll 5
      for (unsigned s = 0; s < sources; s++)
         x[s] = fetch(t, &op->inputs[s], r, plain, &bad);

      if (operation == EU_COPY) {
         results[r] = row_select(bad, row_of(SIM_POISON), x[0]);
         poison[r] = bad;
         continue;
      }
      if (unlikely(!row_is_zero(bad)) &&
          !row_is_zero(bad & row_from_bits(enable >> r * EU_ROW_LANES)))
         return false;

      poison[r] = row_of(0);
      results[r] = operation >= EU_FIRST_FLOAT_OPERATION
                      ? float_result(operation, t, x, sources)
                      : integer_result(operation, op, x, sources,
                                       predicate >> r * EU_ROW_LANES);
   }

   if (!t->interlocked)
      eu_scoreboard_use_operands(t);
   if (plain && enable == bit_mask(rows * EU_ROW_LANES)) {
      for (unsigned r = 0; r < rows; r++) {
         unsigned dword = op->output.base / 4 + r * EU_ROW_LANES;
         row_store(t->regs + dword, results[r]);
         row_store(t->poison + dword, poison[r]);
      }
   } else {
      store(t, &op->output, results, poison, rows, enable);
   }
   if (op->inst.cmod && op->inst.opcode != GEN_OP_SEL &&
       operation != EU_SELECT_BY_FLOAT)
      set_flags(t, results, rows, enable);
   return true;
}

/* One routine serves every operation and form. */
static __attribute__((noinline)) bool
run_any(struct eu_thread *t, uint32_t enable, uint32_t predicate)
{
   unsigned sources = MIN2(t->op->num_srcs, EU_MAX_SOURCES);
   return run(t->op->operation, sources, false, t, enable, predicate);
}

/* With AVX2, each operation is also worth a copy for the plain form. */
#ifdef __AVX2__
#define DEFINE_ROUTINE(name, sources)                                          \
   static bool run_##name(struct eu_thread *t, uint32_t enable,                \
                          uint32_t predicate)                                  \
   {                                                                           \
      return t->op->is_plain                                                   \
                ? run(EU_##name, sources, true, t, enable, predicate)          \
                : run_any(t, enable, predicate);                               \
   }
#define NAME_ROUTINE(name, sources) [EU_##name] = run_##name,
EU_OPERATIONS(DEFINE_ROUTINE)
#else
#define NAME_ROUTINE(name, sources) [EU_##name] = run_any,
#endif

eu_routine *const EU_ROUTINES[EU_OPERATION_COUNT] = {
   EU_OPERATIONS(NAME_ROUTINE)};
