/* What the generated pack and unpack functions share. `ver` is 9 or 12. */
#pragma once

#include <math.h>

#include "util/macros.h"

struct gen_command {
   const char *name; /* As Intel's manuals have it. */
   uint16_t opcode;
   bool variable; /* It may be longer than `dwords`. */
   /* On Gen9, then Gen12. A length of 0 means that it does not exist there. */
   uint8_t dwords[2];
   const uint32_t *known_bits[2]; /* Unless NULL, no others may be set. */
};

/* The top half of a header, less the flags that MI commands keep there. */
static inline uint16_t
gen_command_opcode(uint32_t header)
{
   return header >> 16 & (header >> 29 ? 0xffff : 0xff80);
}

/* The header's length field, which counts the dwords past the second. Commands
 * of one dword have none.
 */
static inline uint32_t
gen_command_length_mask(uint16_t opcode)
{
   if (opcode < 0x0800 || opcode >> 11 == 0xd)
      return 0;
   /* MI_STORE_DATA_IMM and 3DSTATE_SO_DECL_LIST can be long. */
   return opcode == 0x1000 ? 0x3ff : opcode == 0x7917 ? 0x1ff : 0xff;
}

static inline unsigned
gen_command_length(uint32_t header)
{
   uint32_t mask = gen_command_length_mask(gen_command_opcode(header));
   return mask ? (header & mask) + 2 : 1;
}

static inline uint32_t
gen_command_header(uint16_t opcode, unsigned length)
{
   return (uint32_t)opcode << 16 |
          ((length - 2) & gen_command_length_mask(opcode));
}

/* A field lies within two dwords. */
static inline uint64_t
gen_get_bits(const uint32_t *dw, unsigned first, unsigned width)
{
   uint64_t bits = dw[first / 32];
   if (first % 32 + width > 32)
      bits |= (uint64_t)dw[first / 32 + 1] << 32;
   return bits >> first % 32 & bit_mask(width);
}

static inline void
gen_set_bits(uint32_t *dw, unsigned first, unsigned width, uint64_t value)
{
   uint64_t bits = (value & bit_mask(width)) << first % 32;
   dw[first / 32] |= (uint32_t)bits;
   if (first % 32 + width > 32)
      dw[first / 32 + 1] |= bits >> 32;
}
