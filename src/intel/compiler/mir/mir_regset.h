/* Sets of the 128 general registers. */
#pragma once

#include "intel/compiler/mir/mir.h"

__extension__ typedef unsigned __int128 mir_regset;

static inline mir_regset
mir_regset_range(unsigned first, unsigned count)
{
   return (count < GEN_GRF_COUNT ? ((mir_regset)1 << count) - 1
                                 : ~(mir_regset)0)
          << first;
}

static inline mir_regset
mir_regset_of(struct mir_units units)
{
   return mir_regset_range(units.first, units.count);
}

/* The set must not be empty. */
static inline unsigned
mir_regset_first(mir_regset set)
{
   return (uint64_t)set ? __builtin_ctzll((uint64_t)set)
                        : 64 + __builtin_ctzll((uint64_t)(set >> 64));
}

static inline unsigned
mir_regset_pop(mir_regset *set)
{
   unsigned first = mir_regset_first(*set);
   *set &= *set - 1;
   return first;
}
