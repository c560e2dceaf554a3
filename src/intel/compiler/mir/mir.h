/* The machine IR: hardware instructions over virtual registers, in one array
 * and in the order that the hardware steps through them.
 *
 * It is not SSA. A register may be written in pieces (a message payload) or
 * many times (the values that phis join). Liveness is tracked in units, the
 * 32-byte pieces of a register, so a long reply dies piece by piece.
 */
#pragma once

#include "intel/isa/gen_inst.h"
#include "util/vec.h"

#include <stdio.h>

enum mir_opcode {
   MIR_OP_DO = GEN_OP_COUNT, /* The top of a loop. */
   MIR_OP_HALT_TARGET,
   MIR_OP_UNDEF, /* Starts the life of dst without writing it. */
   /* dst = the dword at byte src[1] of the `size` registers at src[0]. */
   MIR_OP_MOV_INDIRECT,
   /* Move `size` registers to or from the scratch offset in `desc`. */
   MIR_OP_SPILL,
   MIR_OP_FILL,
};

enum mir_file {
   MIR_NULL,
   MIR_VREG,
   MIR_GRF, /* `offset` counts from r0. */
   MIR_ARF,
   MIR_IMM,
};

typedef struct mir_reg {
   uint32_t
      nr; /* A virtual register, an enum gen_arf or an immediate's bits. */
   uint16_t offset; /* In bytes. */
   uint8_t file;    /* enum mir_file */
   uint8_t type;    /* enum gen_type */
   uint8_t stride;  /* In elements; 0 gives every channel the same one. */
   /* A width other than 0 makes the region <vstride;width,stride>. */
   uint8_t vstride, width;
   uint8_t modifiers; /* enum mir_modifier */
} mir_reg;

enum mir_modifier {
   MIR_NEGATE = 1 << 0,
   MIR_ABS = 1 << 1,
};

/* f0.0 and f0.1 hold conditions; in a fragment shader f1 is the live mask. */
#define MIR_FLAG_LIVE 2

/* Where in a0 a computed extended descriptor goes; the descriptor is at 0. */
#define MIR_EX_DESC_OFFSET 4

/* Which channels an instruction runs on, and what it does besides. */
struct mir_control {
   uint8_t exec_size, channel;
   uint8_t predicate, flag, cmod, function;
   bool no_mask : 1, inverse : 1, saturate : 1, acc_write : 1;
   /* Gen9's fine y derivative: Align16, sources .xyxy and .zwzw. */
   bool quad_rows : 1;
   bool is_copy : 1; /* Fills a payload; the coalescer may remove it. */
   bool keep : 1;    /* Has an effect other than on its destination. */
   uint8_t memory;   /* enum mir_memory */
};

/* How an instruction is ordered against others that touch memory. */
enum mir_memory {
   MIR_MEMORY_NONE,
   MIR_MEMORY_READ,
   MIR_MEMORY_WRITE,
};

typedef struct mir_inst {
   struct mir_control ctl;
   mir_reg dst, src[3];
   uint8_t opcode; /* enum gen_opcode or enum mir_opcode */
   uint8_t num_srcs;

   /* A send's dst, src[0] and src[1] are this many whole registers. */
   uint8_t reply_size, size, extra_size;
   uint8_t sfid;
   bool eot : 1, desc_in_a0 : 1, ex_desc_in_a0 : 1, serialize : 1;
   bool is_scratch_traffic : 1; /* Counted as a spill or a fill. */
   struct gen_swsb swsb;
   uint32_t desc, ex_desc; /* A spill or fill has its first unit in ex_desc. */
   uint32_t origin;        /* The nir_ref that it was selected for, or 0. */
} mir_inst;

#define MIR_NOT_FIXED 0xff

struct mir_vreg {
   uint32_t first_unit;
   uint8_t num_units;
   uint8_t fixed_grf; /* Where the thread payload has it, or MIR_NOT_FIXED. */
   bool is_scalar;    /* One dword, which may share a register. */
   /* SIMD32: channels 16 to 31 are in the next virtual register. */
   bool is_paired;
};

/* Bits of cr0, which starts as 0. */
enum mir_control_bits {
   MIR_ROUND_TO_ZERO = 3 << 4,
   MIR_KEEP_DOUBLE_DENORMALS = 1 << 6,
   MIR_KEEP_FLOAT_DENORMALS = 1 << 7,
};

typedef struct mir_shader {
   const struct gen_device *device;
   arena *arena;
   VEC(mir_inst) insts, spare; /* mir_restart() has the two take turns. */
   VEC(struct mir_vreg) vregs;
   uint32_t num_units;
   uint8_t simd;
   bool uses_live_mask, has_spills;
   uint32_t control_bits;  /* To be set for the whole thread. */
   uint32_t origin;        /* Given to new instructions. */
   uint32_t scratch_bytes; /* Per thread. */
} mir_shader;

/* Kept out of allocation: the header of spills and fills. */
#define MIR_SCRATCH_HEADER_GRF (GEN_GRF_COUNT - 1)
#define MIR_ALLOCATABLE_GRFS MIR_SCRATCH_HEADER_GRF

#define mir_foreach_inst(s, inst)                                              \
   for (mir_inst *inst = (s)->insts.data,                                      \
                 *inst##_end = inst + (s)->insts.count;                        \
        inst < inst##_end; inst++)

#define mir_foreach_src(inst, i) for (unsigned i = 0; i < (inst)->num_srcs; i++)

static inline bool
mir_is_send(const mir_inst *inst)
{
   return inst->opcode == GEN_OP_SEND || inst->opcode == GEN_OP_SENDC;
}

/* Branches and the places that they jump to; nothing moves across one. */
static inline bool
mir_is_control_flow(const mir_inst *inst)
{
   switch (inst->opcode) {
   case GEN_OP_IF:
   case GEN_OP_ELSE:
   case GEN_OP_ENDIF:
   case GEN_OP_WHILE:
   case GEN_OP_BREAK:
   case GEN_OP_HALT:
   case MIR_OP_DO:
   case MIR_OP_HALT_TARGET: return true;
   default: return false;
   }
}

static inline bool
mir_is_register(mir_reg reg)
{
   return reg.file == MIR_VREG || reg.file == MIR_GRF;
}

/* The units that an operand touches. After allocation they are registers. */
struct mir_units {
   uint32_t first, count;
};

static inline struct mir_units
mir_units_of(const mir_shader *s, const mir_reg *reg, unsigned bytes)
{
   unsigned base =
      reg->file == MIR_VREG ? s->vregs.data[reg->nr].first_unit : 0;
   return (struct mir_units){
      base + reg->offset / GEN_GRF_BYTES,
      DIV_ROUND_UP(reg->offset % GEN_GRF_BYTES + bytes, GEN_GRF_BYTES),
   };
}

static inline unsigned
mir_region_bytes(const mir_reg *reg, unsigned exec_size)
{
   unsigned last = (exec_size - 1) * reg->stride;
   if (unlikely(reg->width)) {
      last = (exec_size - 1) / reg->width * reg->vstride +
             (MIN2(reg->width, exec_size) - 1) * reg->stride;
   }
   return (last + 1) * gen_type_size(reg->type);
}

static inline struct mir_units
mir_dst_units(const mir_shader *s, const mir_inst *inst)
{
   if (!mir_is_register(inst->dst))
      return (struct mir_units){0};
   return mir_units_of(s, &inst->dst,
                       inst->reply_size
                          ? inst->reply_size * GEN_GRF_BYTES
                          : mir_region_bytes(&inst->dst, inst->ctl.exec_size));
}

static inline struct mir_units
mir_src_units(const mir_shader *s, const mir_inst *inst, unsigned i)
{
   const mir_reg *src = &inst->src[i];
   if (!mir_is_register(*src))
      return (struct mir_units){0};

   unsigned whole = i == 0 ? inst->size : i == 1 ? inst->extra_size : 0;
   return mir_units_of(s, src,
                       whole ? whole * GEN_GRF_BYTES
                             : mir_region_bytes(src, inst->ctl.exec_size));
}

/* Sets of the four 16-bit flag registers. */
unsigned mir_flags_read(const mir_inst *inst);
unsigned mir_flags_written(const mir_inst *inst);

static inline bool
mir_is_arf(mir_reg reg, enum gen_arf kind)
{
   return reg.file == MIR_ARF && (reg.nr & 0xf0) == kind;
}

static inline bool
mir_reads_address(const mir_inst *inst)
{
   return inst->desc_in_a0 || inst->ex_desc_in_a0 ||
          (inst->opcode == GEN_OP_MOV &&
           mir_is_arf(inst->src[1], GEN_ARF_ADDRESS));
}

/* Drops the instructions that a pass has turned into GEN_OP_ILLEGAL. */
void mir_sweep(mir_shader *s);

/* Empties the shader for a pass that inserts about `extra` instructions, and
 * returns what it was, which lasts until the next restart.
 */
mir_shader mir_restart(mir_shader *s, uint32_t extra);

mir_shader mir_clone(const mir_shader *s);

void mir_print(const mir_shader *s, const char *title, FILE *out);

/* Raises ERROR_INTERNAL for bad nesting or an operand outside its register. */
void mir_validate(const mir_shader *s, const char *pass);
