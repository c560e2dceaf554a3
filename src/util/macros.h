/* Small helpers that every folder uses. */
#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MIN2(a, b) ((a) < (b) ? (a) : (b))
#define MAX2(a, b) ((a) > (b) ? (a) : (b))
#define DIV_ROUND_UP(n, d) (((n) + (d)-1) / (d))
#define ALIGN_UP(n, alignment) (DIV_ROUND_UP(n, alignment) * (alignment))

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define UNUSED __attribute__((unused))
#define PRINTFLIKE(string, first) __attribute__((format(printf, string, first)))

/* For our own mistakes only: bad input gets an error. */
#define unreachable(why) (assert(!why), __builtin_unreachable())

/* Visits the index of each set bit of a mask of up to 64 bits. */
#define foreach_bit(bit, mask)                                                 \
   for (uint64_t bit##_left = (mask), bit;                                     \
        bit##_left && (bit = __builtin_ctzll(bit##_left), true);               \
        bit##_left &= bit##_left - 1)

/* The lowest `count` bits, for a count of 0 to 64. */
static inline uint64_t
bit_mask(unsigned count)
{
   return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

static inline unsigned
bit_count(uint64_t bits)
{
   return __builtin_popcountll(bits);
}

/* One more than the index of the highest set bit; 0 for 0. */
static inline unsigned
last_bit(uint64_t bits)
{
   return bits ? 64 - __builtin_clzll(bits) : 0;
}

static inline bool
is_power_of_two(uint64_t n)
{
   return n && !(n & (n - 1));
}

static inline int64_t
sign_extend(uint64_t value, unsigned bits)
{
   return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline uint32_t
float_to_bits(float value)
{
   uint32_t bits;
   memcpy(&bits, &value, sizeof(bits));
   return bits;
}

static inline float
bits_to_float(uint32_t bits)
{
   float value;
   memcpy(&value, &bits, sizeof(value));
   return value;
}

static inline uint64_t
double_to_bits(double value)
{
   uint64_t bits;
   memcpy(&bits, &value, sizeof(bits));
   return bits;
}

static inline double
bits_to_double(uint64_t bits)
{
   double value;
   memcpy(&value, &bits, sizeof(value));
   return value;
}
