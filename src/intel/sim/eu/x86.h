/* Encodes the few x86-64 instructions that native.c writes. */
#pragma once

#include "util/macros.h"

/* The registers that hold a function's first four arguments. */
enum x86_base {
   X86_RCX = 1,
   X86_RDX = 2,
   X86_RSI = 6,
   X86_RDI = 7,
};

/* An AVX instruction is its implied prefix, its opcode map and its opcode. */
#define X86_AVX(prefix, map, opcode) ((prefix) << 16 | (map) << 8 | (opcode))

enum x86_avx {
   X86_LOAD = X86_AVX(0, 1, 0x10),
   X86_STORE = X86_AVX(0, 1, 0x11),
   X86_STORE_DWORD = X86_AVX(1, 3, 0x16), /* These three name a lane. */
   X86_STORE_WORD = X86_AVX(1, 3, 0x15),
   X86_STORE_BYTE = X86_AVX(1, 3, 0x14),
   X86_BROADCAST = X86_AVX(1, 2, 0x18),
   X86_BROADCAST_BYTE = X86_AVX(1, 2, 0x78),
   X86_BROADCAST_WORD = X86_AVX(1, 2, 0x79),
   X86_WIDEN_BYTES = X86_AVX(1, 2, 0x31),
   X86_WIDEN_WORDS = X86_AVX(1, 2, 0x33),
   X86_WIDEN_DWORDS = X86_AVX(1, 2, 0x35),
   X86_PERMUTE = X86_AVX(1, 2, 0x36),
   X86_SHUFFLE = X86_AVX(1, 1, 0x70),      /* These two take an immediate. */
   X86_EXTRACT_HALF = X86_AVX(1, 3, 0x39), /* To its last operand. */
   X86_SIGNS = X86_AVX(0, 1, 0x50), /* To r8 or r9, as register 8 or 9. */
   X86_TEST = X86_AVX(1, 2, 0x17),
   X86_BLEND = X86_AVX(1, 3, 0x4a),

   X86_AND = X86_AVX(1, 1, 0xdb),
   X86_AND_NOT = X86_AVX(1, 1, 0xdf), /* Inverts its first source. */
   X86_OR = X86_AVX(1, 1, 0xeb),
   X86_XOR = X86_AVX(1, 1, 0xef),
   X86_ADD = X86_AVX(1, 1, 0xfe),
   X86_MULTIPLY = X86_AVX(1, 2, 0x40),
   X86_SHIFT_RIGHT = X86_AVX(1, 2, 0x45),
   X86_SHIFT_SIGNED = X86_AVX(1, 2, 0x46),
   X86_SHIFT_LEFT = X86_AVX(1, 2, 0x47),
   X86_MIN_SIGNED = X86_AVX(1, 2, 0x39),
   X86_MIN_UNSIGNED = X86_AVX(1, 2, 0x3b),
   X86_MAX_SIGNED = X86_AVX(1, 2, 0x3d),
   X86_MAX_UNSIGNED = X86_AVX(1, 2, 0x3f),
   X86_EQUAL = X86_AVX(1, 1, 0x76),
   X86_GREATER = X86_AVX(1, 1, 0x66),

   X86_TO_FLOAT = X86_AVX(0, 1, 0x5b),
   X86_TO_INTEGER = X86_AVX(2, 1, 0x5b), /* Out of range, the lowest. */
   X86_FLOAT_ADD = X86_AVX(0, 1, 0x58),
   X86_FLOAT_SUBTRACT = X86_AVX(0, 1, 0x5c),
   X86_FLOAT_MULTIPLY = X86_AVX(0, 1, 0x59),
   X86_FLOAT_DIVIDE = X86_AVX(0, 1, 0x5e),
   X86_FLOAT_ROOT = X86_AVX(0, 1, 0x51),
   X86_FLOAT_MIN = X86_AVX(0, 1, 0x5d), /* In doubt, the second source. */
   X86_FLOAT_MAX = X86_AVX(0, 1, 0x5f),
   X86_FLOAT_ACCUMULATE = X86_AVX(1, 2, 0xb8),
   X86_FLOAT_COMPARE = X86_AVX(0, 1, 0xc2), /* These two take an immediate. */
   X86_FLOAT_ROUND = X86_AVX(1, 3, 0x08),
};

/* Of a dword in memory and r8d or r9d. */
enum x86_dword_op {
   X86_OR_DWORD = 0x09,
   X86_AND_DWORD = 0x21,
};

enum {
   X86_IS_EQUAL,
   X86_IS_LESS,
   X86_IS_NOT_GREATER,
   X86_UNORDERED,
   X86_IS_UNEQUAL,
   X86_IS_NOT_LESS = 13,
   X86_IS_GREATER,
};

enum {
   X86_TO_NEAREST = 8,
   X86_DOWN,
   X86_TO_ZERO = 11,
};

#define X86_SWAP_PAIRS 0xb1

/* A vector register, or memory. */
struct x86_operand {
   bool in_memory;
   uint8_t reg;
   int32_t offset;
};

static inline struct x86_operand
x86_ymm(unsigned reg)
{
   return (struct x86_operand){.reg = reg};
}

static inline struct x86_operand
x86_at(enum x86_base base, size_t offset)
{
   return (struct x86_operand){true, base, (int32_t)offset};
}

/* Bytes past the capacity are counted, but not written. */
struct x86_code {
   uint8_t *bytes;
   size_t size, capacity;
};

static inline void
x86_bytes(struct x86_code *code, uint32_t value, unsigned count)
{
   for (unsigned i = 0; i < count; i++, code->size++) {
      if (code->size < code->capacity)
         code->bytes[code->size] = value >> 8 * i;
   }
}

static inline void
x86_operands(struct x86_code *code, unsigned reg, struct x86_operand last)
{
   x86_bytes(code, (last.in_memory ? 0x80 : 0xc0) | reg % 8 << 3 | last.reg % 8,
             1);
   x86_bytes(code, last.offset, last.in_memory ? 4 : 0);
}

/* `first` is 0 for an instruction that has one source. */
static inline void
x86_avx(struct x86_code *code, enum x86_avx op, unsigned reg, unsigned first,
        struct x86_operand last)
{
   bool whole_register = op < X86_STORE_BYTE || op > X86_STORE_DWORD;

   x86_bytes(code, 0xc4, 1);
   x86_bytes(code,
             (reg < 8) << 7 | 1 << 6 | (last.reg < 8) << 5 | (op >> 8 & 3), 1);
   x86_bytes(code, (15 - first) << 3 | whole_register << 2 | op >> 16, 1);
   x86_bytes(code, op, 1);
   x86_operands(code, reg, last);
}

/* Takes `if_set` in the lanes whose mask has its sign bit. */
static inline void
x86_blend(struct x86_code *code, unsigned to, unsigned if_clear,
          struct x86_operand if_set, unsigned mask)
{
   x86_avx(code, X86_BLEND, to, if_clear, if_set);
   x86_bytes(code, mask << 4, 1);
}

static inline void
x86_store_first(struct x86_code *code, struct x86_operand place, unsigned reg,
                unsigned bits)
{
   x86_avx(code, X86_STORE_BYTE + bits / 16, reg, 0, place);
   x86_bytes(code, 0, 1);
}

static inline void
x86_compare_with_zero(struct x86_code *code, struct x86_operand dword)
{
   x86_bytes(code, 0x83, 1);
   x86_operands(code, 7, dword);
   x86_bytes(code, 0, 1);
}

static inline void
x86_update_dword(struct x86_code *code, enum x86_dword_op op,
                 struct x86_operand dword, unsigned reg)
{
   x86_bytes(code, op << 8 | 0x44, 2);
   x86_operands(code, reg, dword);
}

/* These two are for r8d or r9d too. */
static inline void
x86_shift_left(struct x86_code *code, unsigned reg, unsigned bits)
{
   x86_bytes(code, bits << 24 | (0xe0 + reg % 8) << 16 | 0xc141, 4);
}

static inline void
x86_invert(struct x86_code *code, unsigned reg)
{
   x86_bytes(code, (0xd0 + reg % 8) << 16 | 0xf741, 3);
}

/* Loads MXCSR. */
static inline void
x86_set_float_mode(struct x86_code *code, struct x86_operand dword)
{
   x86_bytes(code, 0xaef8c5, 3);
   x86_operands(code, 2, dword);
}

static inline void
x86_set_result(struct x86_code *code, uint32_t value)
{
   x86_bytes(code, 0xb8, 1);
   x86_bytes(code, value, 4);
}

static inline void
x86_jump_if_not_zero(struct x86_code *code, size_t target)
{
   x86_bytes(code, 0x850f, 2);
   x86_bytes(code, target - (code->size + 4), 4);
}

/* Clears the vectors' upper halves first, as the calling convention expects. */
static inline void
x86_return(struct x86_code *code)
{
   x86_bytes(code, 0xc377f8c5, 4);
}
