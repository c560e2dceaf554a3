/* Sets of small integers, as arrays of words. */
#pragma once

#include "util/macros.h"

typedef uint64_t bitset_word;

static inline bool
bitset_test(const bitset_word *set, uint32_t bit)
{
   return set[bit / 64] >> (bit % 64) & 1;
}

static inline void
bitset_set(bitset_word *set, uint32_t bit)
{
   set[bit / 64] |= (bitset_word)1 << (bit % 64);
}

/* From `first` up to, but not including, `end`. */
static inline void
bitset_set_range(bitset_word *set, uint32_t first, uint32_t end)
{
   for (uint32_t bit = first; bit < end; bit++)
      bitset_set(set, bit);
}

static inline void
bitset_clear(bitset_word *set, uint32_t bit)
{
   set[bit / 64] &= ~((bitset_word)1 << (bit % 64));
}
