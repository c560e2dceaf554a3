/* What the files of this folder share about encoded instructions. */
#pragma once

#include "intel/isa/gen_isa.h"

/* For code that is written once and compiled for each generation. */
#define GEN_INLINE static inline __attribute__((always_inline))

#define GEN_COMPACTED_BIT (1u << 29)

struct gen_bits {
   uint64_t word[2];
};

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "instructions are copied to and from words");

/* The scoreboard byte holds a distance alone, a token alone or both. */
enum {
   GEN_SWSB_WAIT_DST = 0x20,
   GEN_SWSB_WAIT_SRC = 0x30,
   GEN_SWSB_SET = 0x40,
   GEN_SWSB_BOTH = 0x80,
};

#define GEN_VSTRIDE_CODE_PER_ROW 0xf
#define GEN_WRITE_MASK_XYZW 0xf

/* A bit for each value of enum gen_cmod, enum gen_math and enum gen_sync. */
#define GEN_CMOD_CODES 0x037f
#define GEN_MATH_CODES 0xfefe
#define GEN_SYNC_CODES 0xc00d

static inline bool
gen_is_split_send(unsigned ver, enum gen_opcode opcode)
{
   return ver == 12 || opcode == GEN_OP_SENDS || opcode == GEN_OP_SENDSC;
}

/* These may take their target from a register, which Gen9 encodes as src1. */
static inline bool
gen_has_register_target(enum gen_opcode opcode)
{
   return opcode == GEN_OP_JMPI || opcode == GEN_OP_CALL ||
          opcode == GEN_OP_CALLA;
}

/* The steps of a correctly rounded division or root. Each operand names an
 * extra accumulator in place of its swizzle (Gen9) or subregister (Gen12).
 */
static inline bool
gen_is_math_macro(const struct gen_inst *inst)
{
   return inst->opcode == GEN_OP_MADM ||
          (inst->opcode == GEN_OP_MATH && (inst->function == GEN_MATH_INVM ||
                                           inst->function == GEN_MATH_RSQRTM));
}

/* Eight of them can be named; this number stands for none. */
#define GEN_MACRO_ACCUMULATORS 8

/* The sources that this instruction reads, of those that its opcode has. */
static inline unsigned
gen_num_srcs(const struct gen_inst *inst)
{
   if (inst->opcode == GEN_OP_MATH &&
       (inst->function < GEN_MATH_FDIV || inst->function == GEN_MATH_RSQRTM))
      return 1;
   if (inst->opcode == GEN_OP_MOVI && gen_is_null(&inst->src[1]))
      return 1;
   return gen_opcode_infos[inst->opcode].num_srcs;
}

static inline bool
gen_syncs_tokens(const struct gen_inst *inst)
{
   return inst->function == GEN_SYNC_ALLRD || inst->function == GEN_SYNC_ALLWR;
}

/* Turns JIP and UIP into offsets in the kernel. Returns how many there are. */
static inline unsigned
gen_jump_targets(const struct gen_inst *inst, size_t offset, int64_t targets[2])
{
   const int64_t base = inst->opcode == GEN_OP_CALLA ? 0 : (int64_t)offset;
   targets[0] = base + inst->jip;
   targets[1] = base + inst->uip;

   if (!gen_has_flag(inst, GEN_OPF_JIP) || !gen_is_null(&inst->src[0]))
      return 0;
   return gen_has_flag(inst, GEN_OPF_UIP) ? 2 : 1;
}

/* The distance between channels of a region that steps evenly. */
static inline unsigned
gen_linear_stride(const struct gen_operand *src)
{
   return src->width == 1 ? src->vstride : src->hstride;
}

/* A null destination with no stride is one that the caller left open. It
 * follows the first source, which is always legal and compacts best.
 */
static inline struct gen_operand
gen_settled_dst(const struct gen_inst *inst)
{
   struct gen_operand dst = inst->dst;
   if (unlikely(dst.hstride == 0)) {
      if (gen_is_null(&dst) && dst.type == GEN_TYPE_UD &&
          inst->src[0].type < GEN_TYPE_UV)
         dst.type = inst->src[0].type;
      dst.hstride = gen_is_null(&dst) && gen_type_size(dst.type) == 1 ? 2 : 1;
   }
   return dst;
}

/* Returns false if a reserved bit is set. */
bool gen_uncompact(const struct gen_device *device, uint64_t compact,
                   struct gen_bits *bits);
