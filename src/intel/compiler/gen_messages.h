/* Message descriptors: the function bits, without the lengths. */
#pragma once

#include "util/macros.h"

#define GEN_DESC_HEADER (1u << 19)

/* Render target and interpolator: the message is for pixels 16 to 31. */
#define GEN_DESC_UPPER_PIXELS (1u << 11)

static inline uint32_t
gen_desc_lengths(unsigned payload_grfs, unsigned reply_grfs)
{
   return payload_grfs << 25 | reply_grfs << 20;
}

static inline uint32_t
gen_ex_desc_length(unsigned payload_grfs)
{
   return payload_grfs << 6;
}

/* Binding table indices that name no entry. */
enum {
   GEN_BTI_BINDLESS = 252,
   GEN_BTI_STATELESS = 253,
   GEN_BTI_SHARED = 254,
};

enum gen_data_port_0_message {
   GEN_DP0_BLOCK_READ = 0,
   GEN_DP0_UNALIGNED_BLOCK_READ = 1, /* The constant cache has it too. */
   GEN_DP0_SCATTERED_READ = 3,
   GEN_DP0_BYTE_READ = 4,
   GEN_DP0_FENCE = 7,
   GEN_DP0_BLOCK_WRITE = 8,
   GEN_DP0_SCATTERED_WRITE = 11,
   GEN_DP0_BYTE_WRITE = 12,
};

enum gen_data_port_1_message {
   GEN_DP1_UNTYPED_READ = 1,
   GEN_DP1_UNTYPED_ATOMIC = 2,
   GEN_DP1_TYPED_READ = 5,
   GEN_DP1_TYPED_ATOMIC = 6,
   GEN_DP1_UNTYPED_WRITE = 9,
   GEN_DP1_TYPED_WRITE = 13,
   GEN_DP1_A64_BYTE_READ = 0x10,
   GEN_DP1_A64_READ = 0x11,
   GEN_DP1_A64_ATOMIC = 0x12,
   GEN_DP1_A64_BLOCK_READ = 0x14,
   GEN_DP1_A64_WRITE = 0x19,
   GEN_DP1_A64_BYTE_WRITE = 0x1a,
   GEN_DP1_FLOAT_ATOMIC = 0x1b,
   GEN_DP1_A64_FLOAT_ATOMIC = 0x1d,
};

enum gen_atomic {
   GEN_ATOMIC_AND = 1,
   GEN_ATOMIC_OR,
   GEN_ATOMIC_XOR,
   GEN_ATOMIC_MOV,
   GEN_ATOMIC_INC,
   GEN_ATOMIC_DEC,
   GEN_ATOMIC_ADD,
   GEN_ATOMIC_IMAX = 10,
   GEN_ATOMIC_IMIN,
   GEN_ATOMIC_UMAX,
   GEN_ATOMIC_UMIN,
   GEN_ATOMIC_COMPARE_WRITE,

   /* Of the messages for floats. */
   GEN_ATOMIC_FMAX = 1,
   GEN_ATOMIC_FMIN,
};

/* In the control field of an atomic or a fence. */
#define GEN_DP_WANTS_REPLY (1u << 5)

static inline uint32_t
gen_data_port_desc(unsigned message, unsigned control)
{
   return message << 14 | control << 8;
}

/* The control field of a block message of 4, 8, 16 or 32 dwords. */
static inline unsigned
gen_block_size_control(unsigned dwords)
{
   return dwords <= 4 ? 0 : last_bit(dwords) - 2;
}

/* Reads and writes list the components that they leave out. */
static inline unsigned
gen_unused_components(unsigned count)
{
   return 0xf & ~bit_mask(count);
}

enum gen_sampler_message {
   GEN_SAMPLE = 0,
   GEN_SAMPLE_BIAS = 1,
   GEN_SAMPLE_LOD = 2,
   GEN_SAMPLE_COMPARE = 3,
   GEN_SAMPLE_GRAD = 4,
   GEN_SAMPLE_BIAS_COMPARE = 5,
   GEN_SAMPLE_LOD_COMPARE = 6,
   GEN_SAMPLE_FETCH = 7,
   GEN_SAMPLE_GATHER = 8,
   GEN_SAMPLE_QUERY_LOD = 9,
   GEN_SAMPLE_SIZE = 10,
   GEN_SAMPLE_INFO = 11,
   GEN_SAMPLE_GATHER_COMPARE = 16,
   GEN_SAMPLE_GATHER_OFFSET = 17,
   GEN_SAMPLE_GATHER_OFFSET_COMPARE = 18,
   GEN_SAMPLE_GRAD_COMPARE = 20,
   GEN_SAMPLE_LOD_ZERO = 24,
   GEN_SAMPLE_LOD_ZERO_COMPARE = 25,
   GEN_SAMPLE_FETCH_LOD_ZERO = 26,
   GEN_SAMPLE_FETCH_MULTISAMPLE = 28,
   GEN_SAMPLE_FETCH_CONTROL_SURFACE = 29,
};

#define GEN_MAX_SAMPLER_PAYLOAD_GRFS 11

static inline uint32_t
gen_sampler_desc(enum gen_sampler_message message, unsigned exec_size)
{
   return message << 12 | exec_size / 8 << 17;
}

enum gen_urb_message {
   GEN_URB_WRITE = 7,
   GEN_URB_READ = 8,
};

/* Each adds a register to the handles. A mask is in bits 23:16. */
#define GEN_URB_HAS_MASKS (1u << 15)
#define GEN_URB_HAS_OFFSETS (1u << 17)
#define GEN_URB_MAX_SLOT 2047u

static inline uint32_t
gen_urb_desc(enum gen_urb_message message, unsigned slot)
{
   return GEN_DESC_HEADER | slot << 4 | message;
}

enum gen_target_write_control {
   GEN_TARGET_SIMD16 = 0,
   GEN_TARGET_DUAL_SOURCE_LOW = 2,
   GEN_TARGET_DUAL_SOURCE_HIGH = 3,
   GEN_TARGET_SIMD8 = 4,
};

static inline uint32_t
gen_target_write_desc(enum gen_target_write_control control,
                      bool is_last_target)
{
   return 12 << 14 | is_last_target << 12 | control << 8;
}

enum gen_interpolator_message {
   GEN_INTERPOLATE_AT_SAMPLE = 1,
   GEN_INTERPOLATE_AT_OFFSETS = 3,
};

static inline uint32_t
gen_interpolator_desc(enum gen_interpolator_message message, bool is_linear,
                      unsigned exec_size)
{
   return exec_size / 16 << 16 | is_linear << 14 | message << 12;
}

#define GEN_GATEWAY_BARRIER 4
