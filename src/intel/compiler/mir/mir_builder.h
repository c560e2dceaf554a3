/* Operands, and a builder that is passed by value: each modifier returns a
 * changed copy, as in mir_mov(mir_predicated(b, p), dst, src).
 */
#pragma once

#include "intel/compiler/mir/mir.h"

/* ---- Operands ---- */

static inline mir_reg
mir_null(enum gen_type type)
{
   return (mir_reg){.type = type, .stride = 1};
}

static inline mir_reg
mir_imm(enum gen_type type, uint32_t bits)
{
   return (mir_reg){.file = MIR_IMM, .type = type, .nr = bits};
}

static inline mir_reg
mir_ud(uint32_t value)
{
   return mir_imm(GEN_TYPE_UD, value);
}

static inline mir_reg
mir_arf(unsigned nr, unsigned offset, enum gen_type type)
{
   return (mir_reg){.file = MIR_ARF, .type = type, .nr = nr, .offset = offset};
}

static inline mir_reg
mir_flag(unsigned flag, enum gen_type type)
{
   return mir_arf(GEN_ARF_FLAG + flag / 2, flag % 2 * 2, type);
}

static inline mir_reg
mir_grf(unsigned nr)
{
   return (mir_reg){.file = MIR_GRF, .offset = nr * GEN_GRF_BYTES, .stride = 1};
}

static inline mir_reg
mir_retype(mir_reg reg, enum gen_type type)
{
   reg.type = type;
   return reg;
}

static inline mir_reg
mir_offset(mir_reg reg, unsigned bytes)
{
   reg.offset += bytes;
   return reg;
}

static inline mir_reg
mir_strided(mir_reg reg, unsigned stride)
{
   reg.stride = stride;
   return reg;
}

static inline mir_reg
mir_region(mir_reg reg, unsigned vstride, unsigned width, unsigned stride)
{
   reg.vstride = vstride;
   reg.width = width;
   reg.stride = stride;
   return reg;
}

/* One element of a packed register, for every channel. */
static inline mir_reg
mir_element(mir_reg reg, unsigned index)
{
   return mir_strided(mir_offset(reg, index * gen_type_size(reg.type)), 0);
}

/* The index-th narrower piece of each channel's dword. */
static inline mir_reg
mir_piece(mir_reg reg, enum gen_type type, unsigned index)
{
   unsigned size = gen_type_size(type);
   if (reg.file == MIR_IMM)
      return mir_imm(type, reg.nr >> (8 * size * index) & bit_mask(8 * size));

   reg.stride *= 4 / size;
   return mir_offset(mir_retype(reg, type), index * size);
}

static inline mir_reg
mir_negate(mir_reg reg)
{
   if (reg.file != MIR_IMM)
      reg.modifiers ^= MIR_NEGATE;
   else
      reg.nr = reg.type == GEN_TYPE_F ? reg.nr ^ 0x80000000u : -reg.nr;
   return reg;
}

static inline bool
mir_is_zero(mir_reg reg)
{
   return reg.file == MIR_IMM && !reg.nr;
}

static inline bool
mir_same_place(mir_reg a, mir_reg b)
{
   return a.file == b.file && a.nr == b.nr && a.offset == b.offset;
}

/* A dword for each channel, one after the other, taken as it is. */
static inline bool
mir_is_packed(mir_reg reg)
{
   return reg.file == MIR_VREG && reg.stride == 1 && !reg.width &&
          !reg.modifiers && gen_type_size(reg.type) == 4;
}

/* Registers that follow each other whatever the SIMD width. */
mir_reg mir_new_block(mir_shader *s, unsigned num_grfs);
mir_reg mir_new_scalar(mir_shader *s);

/* A block for each 16 channels. */
mir_reg mir_new_per_half(mir_shader *s, unsigned num_grfs);

/* The registers that one 32-bit component takes in each such block. */
static inline unsigned
mir_component_grfs(const mir_shader *s)
{
   return s->simd == 8 ? 1 : 2;
}

/* What the operand is for the channels from `channel` on. */
mir_reg mir_slice(const mir_shader *s, mir_reg reg, unsigned channel);

/* ---- Instructions ---- */

typedef struct mir_builder {
   mir_shader *shader;
   struct mir_control ctl;
} mir_builder;

struct mir_predicate {
   uint8_t kind; /* enum gen_predicate */
   uint8_t flag;
   bool inverse;
};

static inline mir_builder
mir_lanes(mir_shader *s)
{
   return (mir_builder){s, {.exec_size = s->simd}};
}

static inline mir_builder
mir_unmasked(mir_shader *s, unsigned exec_size)
{
   return (mir_builder){s, {.exec_size = exec_size, .no_mask = true}};
}

static inline mir_builder
mir_group(mir_builder b, unsigned exec_size, unsigned channel)
{
   b.ctl.exec_size = exec_size;
   b.ctl.channel = channel;
   return b;
}

static inline mir_builder
mir_predicated(mir_builder b, struct mir_predicate predicate)
{
   b.ctl.predicate = predicate.kind;
   b.ctl.flag = predicate.flag;
   b.ctl.inverse = predicate.inverse;
   return b;
}

static inline mir_builder
mir_with_cmod(mir_builder b, enum gen_cmod cmod, unsigned flag)
{
   b.ctl.cmod = cmod;
   b.ctl.flag = flag;
   return b;
}

static inline mir_builder
mir_kept(mir_builder b)
{
   b.ctl.keep = true;
   return b;
}

/* A register for what `b` computes: a scalar, or a dword for each channel. */
mir_reg mir_new_temp(mir_builder b, enum gen_type type);

/* One instruction, as given. The pointer lasts until the next is added. */
mir_inst *mir_append(mir_builder b, unsigned opcode, mir_reg dst,
                     const mir_reg *srcs, unsigned num_srcs);

/* As many instructions as it takes to keep each within `max_width` channels. */
void mir_emit_split(mir_builder b, unsigned max_width, unsigned opcode,
                    mir_reg dst, const mir_reg *srcs, unsigned num_srcs);

/* No operand may touch more than two registers. */
#define MIR_MAX_WIDTH 16

static inline mir_inst *
mir_op0(mir_builder b, unsigned opcode)
{
   return mir_append(b, opcode, mir_null(GEN_TYPE_UD), NULL, 0);
}

static inline void
mir_op1(mir_builder b, unsigned opcode, mir_reg dst, mir_reg x)
{
   mir_emit_split(b, MIR_MAX_WIDTH, opcode, dst, &x, 1);
}

static inline void
mir_op2(mir_builder b, unsigned opcode, mir_reg dst, mir_reg x, mir_reg y)
{
   mir_emit_split(b, MIR_MAX_WIDTH, opcode, dst, (mir_reg[]){x, y}, 2);
}

static inline void
mir_op3(mir_builder b, unsigned opcode, mir_reg dst, mir_reg x, mir_reg y,
        mir_reg z)
{
   mir_emit_split(b, MIR_MAX_WIDTH, opcode, dst, (mir_reg[]){x, y, z}, 3);
}

/* Converts if the types differ. */
static inline void
mir_mov(mir_builder b, mir_reg dst, mir_reg src)
{
   mir_op1(b, GEN_OP_MOV, dst, src);
}

/* Moves a dword's bits, whatever the destination's type. */
static inline void
mir_copy(mir_builder b, mir_reg dst, mir_reg src)
{
   if (!src.modifiers)
      src.type = GEN_TYPE_UD;
   mir_mov(b, mir_retype(dst, src.type), src);
}

/* The same as mir_op2(), into a new register of x's type. */
static inline mir_reg
mir_compute(mir_builder b, unsigned opcode, mir_reg x, mir_reg y)
{
   mir_reg dst = mir_new_temp(b, x.type);
   mir_op2(b, opcode, dst, x, y);
   return dst;
}

/* Fills the header of a message to the thread's scratch space, offset 0. */
void mir_scratch_header(mir_shader *s, mir_reg header, mir_reg r0);

/* Puts the execution mask in a flag register of this type, and returns that. */
mir_reg mir_enabled_channels(mir_shader *s, unsigned flag, enum gen_type type);
