/* One machine instruction with its fields unpacked, the same for every
 * generation. Fields hold meanings (a stride of 4, a byte offset), never
 * encodings, and zero is always the plain case.
 */
#pragma once

#include "intel/dev/gen_device.h"
#include "intel/isa/gen_opcodes.h"

enum gen_file {
   GEN_FILE_ARF, /* With GEN_ARF_NULL, a zeroed operand is the null one. */
   GEN_FILE_GRF,
   GEN_FILE_IMM,
};

/* Architecture register numbers. The low four bits pick one of a kind. */
enum gen_arf {
   GEN_ARF_NULL = 0x00,
   GEN_ARF_ADDRESS = 0x10,
   GEN_ARF_ACCUMULATOR = 0x20,
   GEN_ARF_FLAG = 0x30,
   GEN_ARF_CHANNEL_ENABLE = 0x40,
   GEN_ARF_STATE = 0x70,
   GEN_ARF_CONTROL = 0x80,
   GEN_ARF_NOTIFICATION = 0x90,
   GEN_ARF_IP = 0xa0,
   GEN_ARF_THREAD_DEPENDENCY = 0xb0,
   GEN_ARF_TIMESTAMP = 0xc0,
};

enum gen_type {
   GEN_TYPE_UD,
   GEN_TYPE_D,
   GEN_TYPE_F,
   GEN_TYPE_UW,
   GEN_TYPE_W,
   GEN_TYPE_HF,
   GEN_TYPE_UB,
   GEN_TYPE_B,
   GEN_TYPE_UQ,
   GEN_TYPE_Q,
   GEN_TYPE_DF,
   /* Immediates only: eight 4-bit integers, or four 8-bit floats. */
   GEN_TYPE_UV,
   GEN_TYPE_V,
   GEN_TYPE_VF,
   GEN_TYPE_COUNT,
};

/* In bytes. For a vector immediate, that of an expanded element. */
static inline unsigned
gen_type_size(enum gen_type type)
{
   static const uint8_t sizes[] = {4, 4, 4, 2, 2, 2, 1, 1, 8, 8, 8, 2, 2, 4};
   return sizes[type];
}

static inline bool
gen_type_is_float(enum gen_type type)
{
   return type == GEN_TYPE_F || type == GEN_TYPE_HF || type == GEN_TYPE_DF ||
          type == GEN_TYPE_VF;
}

/* The vertical stride of an indirect region with an address for each row. */
#define GEN_VSTRIDE_PER_ROW 0xff

#define GEN_SWIZZLE(x, y, z, w) ((x) | (y) << 2 | (z) << 4 | (w) << 6)
#define GEN_SWIZZLE_XYZW GEN_SWIZZLE(0, 1, 2, 3)

/* Sources always spell out <vstride;width,hstride>, also in forms that encode
 * less. An Align16 source is <4;4,1> with a swizzle, or <0;1,0> when a
 * three-source instruction replicates a scalar. A destination has only
 * hstride.
 */
struct gen_operand {
   uint8_t file; /* enum gen_file */
   uint8_t type; /* enum gen_type */
   uint8_t nr;
   uint8_t subnr; /* In bytes. If indirect, the index of the word of a0. */
   uint8_t vstride, width, hstride;
   uint8_t swizzle; /* Align16 only. For a destination, the write mask. */
   bool negate, abs;
   bool indirect;
   int16_t indirect_offset;
   uint64_t imm; /* Zero-extended; the encoder repeats a 16-bit value. */
};

static inline bool
gen_is_null(const struct gen_operand *operand)
{
   return operand->file == GEN_FILE_ARF && operand->nr == GEN_ARF_NULL;
}

enum gen_predicate {
   GEN_PRED_NONE,
   GEN_PRED_NORMAL,
   GEN_PRED_ANYV,
   GEN_PRED_ALLV,
   GEN_PRED_ANY2H,
   GEN_PRED_ALL2H,
   GEN_PRED_ANY4H,
   GEN_PRED_ALL4H,
   GEN_PRED_ANY8H,
   GEN_PRED_ALL8H,
   GEN_PRED_ANY16H,
   GEN_PRED_ALL16H,
   GEN_PRED_ANY32H,
   GEN_PRED_ALL32H,
};

enum gen_cmod {
   GEN_CMOD_NONE,
   GEN_CMOD_EQ,
   GEN_CMOD_NE,
   GEN_CMOD_GT,
   GEN_CMOD_GE,
   GEN_CMOD_LT,
   GEN_CMOD_LE,
   GEN_CMOD_OVERFLOW = 8,
   GEN_CMOD_UNORDERED,
};

enum gen_math {
   GEN_MATH_INV = 1,
   GEN_MATH_LOG,
   GEN_MATH_EXP,
   GEN_MATH_SQRT,
   GEN_MATH_RSQRT,
   GEN_MATH_SIN,
   GEN_MATH_COS,
   GEN_MATH_FDIV = 9,
   GEN_MATH_POW,
   GEN_MATH_INT_DIV_BOTH,
   GEN_MATH_INT_QUOTIENT,
   GEN_MATH_INT_REMAINDER,
   GEN_MATH_INVM,
   GEN_MATH_RSQRTM,
};

enum gen_sync {
   GEN_SYNC_NOP,
   GEN_SYNC_ALLRD = 2,
   GEN_SYNC_ALLWR,
   GEN_SYNC_BAR = 14,
   GEN_SYNC_HOST,
};

enum gen_sfid {
   GEN_SFID_NULL,
   GEN_SFID_SAMPLER = 2,
   GEN_SFID_GATEWAY,
   GEN_SFID_SAMPLER_CACHE,
   GEN_SFID_RENDER_CACHE,
   GEN_SFID_URB,
   GEN_SFID_THREAD_SPAWNER,
   GEN_SFID_CONSTANT_CACHE = 9,
   GEN_SFID_DATA_PORT_0,
   GEN_SFID_PIXEL_INTERPOLATOR,
   GEN_SFID_DATA_PORT_1,
};

enum gen_token_mode {
   GEN_TOKEN_NONE,
   GEN_TOKEN_SET,      /* $t */
   GEN_TOKEN_WAIT_DST, /* $t.dst */
   GEN_TOKEN_WAIT_SRC, /* $t.src */
};

#define GEN_TOKEN_COUNT 16

/* Gen12's software scoreboard byte. */
struct gen_swsb {
   uint8_t distance;   /* @n, or 0. */
   uint8_t token_mode; /* enum gen_token_mode */
   uint8_t token;
};

/* A send takes its payloads in src[0] and src[1], which may be null. */
struct gen_send {
   uint32_t desc;
   uint32_t ex_desc; /* Without the unit and end-of-thread bits (5:0). */
   uint8_t sfid;     /* enum gen_sfid */
   bool eot;
   bool desc_in_a0; /* Read from a0.0. */
   bool ex_desc_in_a0;
   uint8_t ex_desc_subnr; /* In bytes. */
};

/* The lengths that immediate descriptors give, in registers. */
static inline unsigned
gen_payload_length(const struct gen_send *send)
{
   return send->desc >> 25 & 0xf;
}

static inline unsigned
gen_second_payload_length(const struct gen_send *send)
{
   return send->ex_desc >> 6 & 0x1f;
}

static inline unsigned
gen_reply_length(const struct gen_send *send)
{
   return send->desc >> 20 & 0x1f;
}

struct gen_inst {
   uint8_t opcode; /* enum gen_opcode */
   uint8_t exec_size;
   uint8_t channel;   /* The offset of the first channel. */
   uint8_t predicate; /* enum gen_predicate */
   uint8_t flag;      /* 0 to 3: f0.0, f0.1, f1.0, f1.1. */
   uint8_t cmod;      /* enum gen_cmod */
   uint8_t function;  /* enum gen_math or enum gen_sync */
   bool no_mask;
   bool predicate_inverse;
   bool saturate;
   bool acc_write;
   bool align16;
   bool branch_control;
   bool serialize; /* Gen12 sends: do not fuse with the other thread's. */
   bool atomic, thread_switch, no_dd_clear, no_dd_check, breakpoint;
   bool compacted;
   struct gen_swsb swsb;
   int32_t jip, uip; /* Signed byte offsets from this instruction. */
   struct gen_send send;
   /* A jump through a register has it in src[0]. */
   struct gen_operand dst, src[3];
   /* Where decoded code differs from ours in bits that the hardware ignores.
    * The encoder flips them, and so gives back the same bytes.
    */
   uint64_t idle_bits[2];
};

static inline bool
gen_has_flag(const struct gen_inst *inst, enum gen_opcode_flag flag)
{
   return gen_opcode_infos[inst->opcode].flags & flag;
}

/* Whether the instruction finishes out of order, and so takes a token. */
static inline bool
gen_is_out_of_order(const struct gen_inst *inst)
{
   return inst->opcode == GEN_OP_MATH || gen_has_flag(inst, GEN_OPF_SEND);
}
