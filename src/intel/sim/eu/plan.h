/* What plan.c decides about an instruction, for vector.c to carry out. */
#pragma once

#include "util/macros.h"

/* An instruction runs in rows, each as wide as an AVX2 register. */
#define EU_ROW_LANES 8

/* The operations, each with its number of sources. Integer ones come first. */
/* clang-format off */
#define EU_OPERATIONS(X) \
   X(COPY, 1) X(MOVE, 1) X(NOT, 1) \
   X(AND, 2) X(OR, 2) X(XOR, 2) \
   X(ADD, 2) X(MULTIPLY, 2) X(MULTIPLY_ADD, 3) \
   X(SHIFT_LEFT, 2) X(SHIFT_RIGHT, 2) X(SHIFT_SIGNED, 2) \
   X(SELECT, 2) X(EXTREME_SIGNED, 2) X(EXTREME_UNSIGNED, 2) \
   X(COMPARE_SIGNED, 2) X(COMPARE_UNSIGNED, 2) X(TO_FLOAT, 1) \
   X(FLOAT_MOVE, 1) X(FLOAT_ADD, 2) X(FLOAT_MULTIPLY, 2) \
   X(FLOAT_MULTIPLY_ADD, 3) X(BLEND, 3) X(PLANE, 5) \
   X(FRACTION, 1) X(FLOOR, 1) X(TRUNCATE, 1) \
   X(ROUND, 1) X(MATH_UNARY, 1) X(MATH_BINARY, 2) \
   X(EXTREME_FLOAT, 2) X(COMPARE_FLOAT, 2) X(SELECT_BY_FLOAT, 3) \
   X(TO_INTEGER, 1)
/* clang-format on */

#define EU_OPERATION_NAME(name, sources) EU_##name,

enum eu_operation {
   EU_GENERAL, /* Left to alu.c. */
   EU_OPERATIONS(EU_OPERATION_NAME) EU_OPERATION_COUNT,
   EU_FIRST_FLOAT_OPERATION = EU_FLOAT_MOVE,
};

/* How the elements of a row lie in the registers. */
enum eu_shape {
   EU_SHAPE_NONE,
   EU_SHAPE_CONSTANT,
   EU_SHAPE_SCALAR,
   EU_SHAPE_DWORDS, /* Four bytes apart, whatever their size. */
   EU_SHAPE_WORDS,
   EU_SHAPE_SCATTERED,
};

struct eu_access {
   uint16_t base, row_bytes;
   uint8_t shape;       /* enum eu_shape */
   uint8_t unused_bits; /* Of a 32-bit lane. */
   bool is_signed, abs, negate;
   union {
      uint32_t constant[EU_ROW_LANES];
      uint8_t offsets[4 * EU_ROW_LANES]; /* From `base`, for each channel. */
   };
};
