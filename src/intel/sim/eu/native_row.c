/* Host code for one row of an instruction. It gives the same bits as vector.c,
 * in the default floating-point mode.
 */
#include "intel/sim/eu/native.h"

enum {
   RESULT,
   FIRST_TEMPORARY = NATIVE_SPARE,
   SECOND_TEMPORARY,
   THIRD_TEMPORARY,
};

static void
apply(struct x86_code *code, enum x86_avx op, unsigned to, unsigned with)
{
   x86_avx(code, op, to, to, x86_ymm(with));
}

static void
apply_constant(struct x86_code *code, enum x86_avx op, unsigned to,
               enum native_constant with)
{
   x86_avx(code, op, to, to, native_constant(with));
}

static void
replace_where(struct x86_code *code, unsigned mask, unsigned to,
              struct x86_operand with)
{
   x86_blend(code, to, to, with, mask);
}

static void
find_nans(struct x86_code *code, unsigned mask, unsigned value)
{
   x86_avx(code, X86_FLOAT_COMPARE, mask, value, x86_ymm(value));
   x86_bytes(code, X86_UNORDERED, 1);
}

static void
flush(struct native_run *run, unsigned value)
{
   struct x86_code *code = &run->code;

   if (run->host_flushes) {
      apply_constant(code, X86_FLOAT_MULTIPLY, value, NATIVE_FLOAT_ONE);
      return;
   }
   x86_avx(code, X86_AND, FIRST_TEMPORARY, value,
           native_constant(NATIVE_EXPONENT));
   apply_constant(code, X86_EQUAL, FIRST_TEMPORARY, NATIVE_ZERO);
   apply_constant(code, X86_AND, FIRST_TEMPORARY, NATIVE_MAGNITUDE);
   x86_avx(code, X86_AND_NOT, value, FIRST_TEMPORARY, x86_ymm(value));
}

static void
round_row(struct x86_code *code, unsigned to, unsigned mode)
{
   x86_avx(code, X86_FLOAT_ROUND, to, 0, x86_ymm(RESULT));
   x86_bytes(code, mode, 1);
}

/* Integers that are in the order of the floats, with -0 below +0. */
static void
order(struct x86_code *code, unsigned to, unsigned value)
{
   x86_avx(code, X86_SHIFT_SIGNED, to, value, native_constant(NATIVE_31));
   apply_constant(code, X86_SHIFT_RIGHT, to, NATIVE_ONE_BIT);
   apply(code, X86_XOR, to, value);
}

static void
float_extreme(struct x86_code *code, bool is_least)
{
   const unsigned x = SECOND_TEMPORARY, y = THIRD_TEMPORARY,
                  takes_y = FIRST_TEMPORARY;

   order(code, x, 0);
   order(code, y, 1);
   x86_avx(code, X86_GREATER, takes_y, is_least ? x : y,
           x86_ymm(is_least ? y : x));
   find_nans(code, x, 0);
   find_nans(code, y, 1);
   apply(code, X86_OR, takes_y, x);
   x86_avx(code, X86_AND_NOT, takes_y, y, x86_ymm(takes_y));
   replace_where(code, takes_y, RESULT, x86_ymm(1));
}

static void
math(struct x86_code *code, enum gen_math function)
{
   if (function != GEN_MATH_INV)
      x86_avx(code, X86_FLOAT_ROOT, RESULT, 0, x86_ymm(RESULT));
   if (function != GEN_MATH_SQRT) {
      x86_avx(code, X86_LOAD, 1, 0, native_constant(NATIVE_FLOAT_ONE));
      x86_avx(code, X86_FLOAT_DIVIDE, RESULT, 1, x86_ymm(RESULT));
   }
}

static void
float_arithmetic(struct x86_code *code, const struct eu_op *op)
{
   switch (op->operation) {
   case EU_FLOAT_ADD: apply(code, X86_FLOAT_ADD, RESULT, 1); break;
   case EU_FLOAT_MULTIPLY: apply(code, X86_FLOAT_MULTIPLY, RESULT, 1); break;
   case EU_PLANE:
      x86_avx(code, X86_FLOAT_ACCUMULATE, RESULT, 3, x86_ymm(4));
      /* fall through */
   case EU_FLOAT_MULTIPLY_ADD:
      x86_avx(code, X86_FLOAT_ACCUMULATE, RESULT, 1, x86_ymm(2));
      break;
   case EU_FRACTION:
      round_row(code, 1, X86_DOWN);
      apply(code, X86_FLOAT_SUBTRACT, RESULT, 1);
      break;
   case EU_FLOOR: round_row(code, RESULT, X86_DOWN); break;
   case EU_TRUNCATE: round_row(code, RESULT, X86_TO_ZERO); break;
   case EU_ROUND: round_row(code, RESULT, X86_TO_NEAREST); break;
   case EU_MATH_UNARY: math(code, op->inst.function); break;
   default: float_extreme(code, op->inst.cmod == GEN_CMOD_LT);
   }
}

/* Of ymm0 and ymm1. */
static void
compare_floats(struct x86_code *code, enum gen_cmod cmod)
{
   static const uint8_t relations[] = {
      [GEN_CMOD_EQ] = X86_IS_EQUAL,   [GEN_CMOD_NE] = X86_IS_UNEQUAL,
      [GEN_CMOD_GT] = X86_IS_GREATER, [GEN_CMOD_GE] = X86_IS_NOT_LESS,
      [GEN_CMOD_LT] = X86_IS_LESS,    [GEN_CMOD_LE] = X86_IS_NOT_GREATER,
   };

   apply(code, X86_FLOAT_COMPARE, RESULT, 1);
   x86_bytes(code, relations[cmod], 1);
}

static void
compare_integers(struct x86_code *code, enum gen_cmod cmod, bool is_signed)
{
   for (unsigned s = 0; s < 2 && !is_signed; s++)
      apply_constant(code, X86_XOR, s, NATIVE_SIGN);

   if (cmod == GEN_CMOD_EQ || cmod == GEN_CMOD_NE)
      apply(code, X86_EQUAL, RESULT, 1);
   else if (cmod == GEN_CMOD_GT || cmod == GEN_CMOD_LE)
      apply(code, X86_GREATER, RESULT, 1);
   else
      x86_avx(code, X86_GREATER, RESULT, 1, x86_ymm(RESULT));
   if (cmod == GEN_CMOD_NE || cmod == GEN_CMOD_LE || cmod == GEN_CMOD_GE)
      apply_constant(code, X86_XOR, RESULT, NATIVE_ALL_BITS);
}

void
native_test_row(struct x86_code *code, const struct eu_op *op)
{
   if (op->inst.opcode == GEN_OP_CMP)
      return;

   native_extend(code, &op->output, RESULT);
   apply(code, X86_XOR, 1, 1);
   if (op->inst.dst.type == GEN_TYPE_F)
      compare_floats(code, op->inst.cmod);
   else
      compare_integers(code, op->inst.cmod, op->output.is_signed);
}

static bool
may_be_denormal(const struct eu_access *input)
{
   bool may = input->shape != EU_SHAPE_CONSTANT;

   for (unsigned i = 0; !may && i < EU_ROW_LANES; i++)
      may = (input->constant[i] & INT32_MAX) - 1 < 0x7fffff;
   return may;
}

static void
compare_with(struct x86_code *code, unsigned mask, unsigned value,
             unsigned relation, enum native_constant constant)
{
   x86_avx(code, X86_FLOAT_COMPARE, mask, value, native_constant(constant));
   x86_bytes(code, relation, 1);
}

/* Saturates. It changes the first temporary. */
static void
to_signed(struct x86_code *code, unsigned value)
{
   find_nans(code, FIRST_TEMPORARY, value);
   x86_avx(code, X86_AND_NOT, value, FIRST_TEMPORARY, x86_ymm(value));
   compare_with(code, FIRST_TEMPORARY, value, X86_IS_NOT_LESS,
                NATIVE_FLOAT_2_31);
   x86_avx(code, X86_TO_INTEGER, value, 0, x86_ymm(value));
   apply(code, X86_XOR, value, FIRST_TEMPORARY);
}

static void
to_unsigned(struct x86_code *code)
{
   apply_constant(code, X86_FLOAT_MAX, RESULT, NATIVE_ZERO);
   x86_avx(code, X86_FLOAT_SUBTRACT, 1, RESULT,
           native_constant(NATIVE_FLOAT_2_31));
   apply_constant(code, X86_FLOAT_MAX, 1, NATIVE_ZERO);
   to_signed(code, 1);
   x86_avx(code, X86_TO_INTEGER, RESULT, 0, x86_ymm(RESULT));
   apply(code, X86_OR, RESULT, 1);
}

/* Both halves convert exactly, so their sum rounds once. */
static void
to_float(struct x86_code *code, const struct eu_access *input)
{
   if (input->is_signed || input->unused_bits) {
      x86_avx(code, X86_TO_FLOAT, RESULT, 0, x86_ymm(RESULT));
      return;
   }
   x86_avx(code, X86_SHIFT_RIGHT, 1, RESULT, native_constant(NATIVE_16));
   apply_constant(code, X86_AND, RESULT, NATIVE_LOW_WORD);
   x86_avx(code, X86_TO_FLOAT, 1, 0, x86_ymm(1));
   x86_avx(code, X86_TO_FLOAT, RESULT, 0, x86_ymm(RESULT));
   x86_avx(code, X86_FLOAT_ACCUMULATE, RESULT, 1,
           native_constant(NATIVE_FLOAT_2_16));
}

static void
compute_floats(struct native_run *run, const struct eu_op *op, unsigned flushed)
{
   struct x86_code *code = &run->code;

   /* These two work on the bits, so the host's mode does nothing for them. */
   if (run->host_flushes && op->operation != EU_FLOAT_MOVE &&
       op->operation != EU_EXTREME_FLOAT)
      flushed = UINT32_MAX;

   for (unsigned s = 0; s < op->num_srcs; s++) {
      if (!(flushed >> s & 1) && may_be_denormal(&op->inputs[s]))
         flush(run, s);
      if (op->inputs[s].abs)
         apply_constant(code, X86_AND, s, NATIVE_MAGNITUDE);
      if (op->inputs[s].negate)
         apply_constant(code, X86_XOR, s, NATIVE_SIGN);
   }

   if (op->operation == EU_COMPARE_FLOAT) {
      compare_floats(code, op->inst.cmod);
      return;
   }
   if (op->operation == EU_TO_INTEGER) {
      if (op->output.is_signed)
         to_signed(code, RESULT);
      else
         to_unsigned(code);
      return;
   }
   if (op->operation == EU_FLOAT_MOVE) {
      find_nans(code, FIRST_TEMPORARY, RESULT);
      apply_constant(code, X86_AND, FIRST_TEMPORARY, NATIVE_QUIET);
      apply(code, X86_OR, RESULT, FIRST_TEMPORARY);
   } else {
      float_arithmetic(code, op);
      find_nans(code, FIRST_TEMPORARY, RESULT);
      replace_where(code, FIRST_TEMPORARY, RESULT, native_constant(NATIVE_NAN));
      flush(run, RESULT);
   }
   if (op->inst.saturate) {
      apply_constant(code, X86_FLOAT_MAX, RESULT, NATIVE_ZERO);
      apply_constant(code, X86_FLOAT_MIN, RESULT, NATIVE_FLOAT_ONE);
   }
}

static void
negate_integer(struct x86_code *code, unsigned value, bool is_logic)
{
   apply_constant(code, X86_XOR, value, NATIVE_ALL_BITS);
   if (!is_logic)
      apply_constant(code, X86_ADD, value, NATIVE_ONE_BIT);
}

/* The one instruction that does it, or 0. */
static enum x86_avx
binary_form(const struct eu_op *op)
{
   bool is_least = op->inst.cmod == GEN_CMOD_LT;

   switch (op->operation) {
   case EU_AND: return X86_AND;
   case EU_OR: return X86_OR;
   case EU_XOR: return X86_XOR;
   case EU_ADD: return X86_ADD;
   case EU_MULTIPLY: return X86_MULTIPLY;
   case EU_SHIFT_LEFT: return X86_SHIFT_LEFT;
   case EU_SHIFT_RIGHT: return X86_SHIFT_RIGHT;
   case EU_SHIFT_SIGNED: return X86_SHIFT_SIGNED;
   case EU_EXTREME_SIGNED: return is_least ? X86_MIN_SIGNED : X86_MAX_SIGNED;
   case EU_EXTREME_UNSIGNED:
      return is_least ? X86_MIN_UNSIGNED : X86_MAX_UNSIGNED;
   default: return 0;
   }
}

static void
compute_integers(struct x86_code *code, const struct eu_op *op)
{
   enum eu_operation operation = op->operation;

   for (unsigned s = 0; s < op->num_srcs; s++) {
      if (op->inputs[s].negate)
         negate_integer(code, s, operation >= EU_NOT && operation <= EU_XOR);
   }
   if (operation >= EU_SHIFT_LEFT && operation <= EU_SHIFT_SIGNED)
      apply_constant(code, X86_AND, 1, NATIVE_31);

   if (binary_form(op)) {
      apply(code, binary_form(op), RESULT, 1);
   } else if (op->inst.opcode == GEN_OP_CMP) {
      compare_integers(code, op->inst.cmod, operation == EU_COMPARE_SIGNED);
   } else if (operation == EU_SELECT) {
      x86_blend(code, RESULT, 1, x86_ymm(RESULT), NATIVE_PREDICATE);
   } else if (operation == EU_NOT) {
      negate_integer(code, RESULT, true);
   } else if (operation == EU_MULTIPLY_ADD) {
      apply(code, X86_MULTIPLY, 1, 2);
      apply(code, X86_ADD, RESULT, 1);
   } else if (operation == EU_TO_FLOAT) {
      to_float(code, op->inputs);
   }
}

void
native_compute_row(struct native_run *run, const struct eu_op *op,
                   unsigned flushed)
{
   if (op->operation >= EU_FIRST_FLOAT_OPERATION)
      compute_floats(run, op, flushed);
   else if (op->operation != EU_COPY)
      compute_integers(&run->code, op);
}

bool
native_can_compute(const struct eu_op *op)
{
   enum gen_math function = op->inst.function;

   switch (op->operation) {
   case EU_COPY:
   case EU_COMPARE_SIGNED:
   case EU_COMPARE_UNSIGNED:
   case EU_COMPARE_FLOAT:
   case EU_FLOAT_MOVE:
   case EU_FLOAT_ADD:
   case EU_FLOAT_MULTIPLY:
   case EU_FLOAT_MULTIPLY_ADD:
   case EU_PLANE:
   case EU_FRACTION:
   case EU_FLOOR:
   case EU_TRUNCATE:
   case EU_ROUND:
   case EU_TO_INTEGER:
   case EU_EXTREME_FLOAT: return true;
   case EU_MATH_UNARY:
      return function == GEN_MATH_INV || function == GEN_MATH_SQRT ||
             function == GEN_MATH_RSQRT;
   case EU_TO_FLOAT: return !op->inputs[0].abs && !op->inputs[0].negate;
   default: break;
   }

   for (unsigned s = 0; s < op->num_srcs; s++) {
      if (op->inputs[s].abs)
         return false;
   }
   return binary_form(op) || op->operation == EU_MOVE ||
          op->operation == EU_SELECT || op->operation == EU_NOT ||
          op->operation == EU_MULTIPLY_ADD;
}
