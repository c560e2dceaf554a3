/* What the expressions in nir_opcodes.py are written with. */
#pragma once

#include <tgmath.h>

#include "compiler/nir/nir.h"

#define FLOAT_SIGN 0x80000000u
#define FLOAT_EXPONENT 0x7f800000u

/* nir_eval_alu(), with the host's rounding in place of the mode's. */
uint64_t nir_eval_rounding_as_host(unsigned mode, nir_op op,
                                   unsigned result_bits, unsigned bits,
                                   const uint64_t *srcs);

/* Of the mode, only the rounding counts. */
uint16_t nir_to_half(double value, unsigned mode);
float nir_from_half(uint16_t half);

static inline uint64_t
flush_denormal(uint64_t bits, unsigned size, unsigned mode)
{
   if (likely(size == 32)) {
      return bits & FLOAT_EXPONENT || mode & FLOAT_KEEP_DENORMALS_32
                ? bits
                : bits & FLOAT_SIGN;
   }

   uint64_t sign = 1ull << (size - 1);
   bool is_denormal = (bits & ~sign) >> (size == 16 ? 10 : 52) == 0;
   bool flushes = mode & (size == 16 ? FLOAT_FLUSH_16 : FLOAT_FLUSH_64);
   return is_denormal && flushes ? bits & sign : bits;
}

static inline float
float_operand(uint64_t bits, unsigned size, unsigned mode)
{
   bits = flush_denormal(bits, size, mode);
   return likely(size == 32) ? bits_to_float(bits) : nir_from_half(bits);
}

static inline double
double_operand(uint64_t bits, unsigned size, unsigned mode)
{
   return size == 64 ? bits_to_double(flush_denormal(bits, size, mode))
                     : float_operand(bits, size, mode);
}

/* Hosts differ in the NaNs that they make, and the output must not. */
static inline uint64_t
double_result(double value, unsigned size, unsigned mode)
{
   value = isnan(value) ? NAN : value;
   uint64_t bits = size == 32   ? float_to_bits((float)value)
                   : size == 64 ? double_to_bits(value)
                                : nir_to_half(value, mode);
   return flush_denormal(bits, size, mode);
}

static inline uint64_t
float_result(float value, unsigned size, unsigned mode)
{
   return double_result(value, size, mode);
}

static inline double
min_number(double a, double b)
{
   return isnan(b) || a < b || (a == b && signbit(a)) ? a : b;
}

static inline double
max_number(double a, double b)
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
saturate_to_int(double value, unsigned bits)
{
   int64_t max = (int64_t)bit_mask(bits - 1);
   double limit = ldexp(1.0, (int)bits - 1);
   if (isnan(value))
      return 0;
   return value >= limit ? max : value <= -limit ? -max - 1 : (int64_t)value;
}

static inline uint64_t
saturate_to_uint(double value, unsigned bits)
{
   if (!(value > 0))
      return 0;
   return value >= ldexp(1.0, (int)bits) ? bit_mask(bits) : (uint64_t)value;
}

static inline uint64_t
dot_bytes(uint32_t a, uint32_t b, bool a_is_signed, bool b_is_signed)
{
   int64_t sum = 0;
   for (; a; a >>= 8, b >>= 8) {
      sum += (a_is_signed ? sign_extend(a, 8) : a & 0xff) *
             (b_is_signed ? sign_extend(b, 8) : b & 0xff);
   }
   return sum;
}
