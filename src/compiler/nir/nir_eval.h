/* What the expressions in nir_opcodes.py are written with. */
#pragma once

#include <fp16.h>
#include <math.h>

#include "util/macros.h"

#define FLOAT_SIGN 0x80000000u
#define FLOAT_EXPONENT 0x7f800000u
#define FLOAT_QUIET_NAN 0x7fc00000u

static inline uint32_t
flush_denormal(uint32_t bits)
{
   return bits & FLOAT_EXPONENT ? bits : bits & FLOAT_SIGN;
}

static inline float
float_operand(uint32_t bits)
{
   return bits_to_float(flush_denormal(bits));
}

/* Hosts differ in the NaNs that they make, and the output must not. */
static inline uint32_t
float_result(float value)
{
   return isnan(value) ? FLOAT_QUIET_NAN : flush_denormal(float_to_bits(value));
}

static inline float
min_number(float a, float b)
{
   return isnan(b) || a < b || (a == b && signbit(a)) ? a : b;
}

static inline float
max_number(float a, float b)
{
   return isnan(b) || a > b || (a == b && signbit(b)) ? a : b;
}

/* The remainder that has the divisor's sign. */
static inline int64_t
floor_modulo(int64_t a, int64_t b)
{
   int64_t remainder = b == -1 ? 0 : a % b;
   return remainder && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

static inline uint32_t
reverse_bits(uint32_t bits)
{
   bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
   bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
   bits = (bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f);
   return __builtin_bswap32(bits);
}

static inline int64_t
saturate_to_int(float value, unsigned bits)
{
   int64_t max = (int64_t)bit_mask(bits - 1);
   float limit = ldexpf(1, (int)bits - 1);
   if (isnan(value))
      return 0;
   return value >= limit ? max : value <= -limit ? -max - 1 : (int64_t)value;
}

static inline uint64_t
saturate_to_uint(float value, unsigned bits)
{
   if (!(value > 0))
      return 0;
   return value >= ldexpf(1, (int)bits) ? bit_mask(bits) : (uint64_t)value;
}

static inline uint16_t
to_half(float value)
{
   return fp16_ieee_from_fp32_value(value);
}

static inline float
from_half(uint16_t half)
{
   return fp16_ieee_to_fp32_value(half);
}
