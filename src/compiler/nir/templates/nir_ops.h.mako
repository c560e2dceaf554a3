#pragma once

#include "util/macros.h"

typedef enum nir_op {
% for row in rows:
   nir_op_${row.name},
% endfor
   nir_op_count,
} nir_op;

enum nir_op_flags {
% for flag in flags:
   NIR_OP_${flag.upper()} = 1 << ${loop.index},
% endfor
};

enum nir_alu_type {
   NIR_TYPE_NONE,
   NIR_TYPE_FLOAT,
   NIR_TYPE_INT,
   NIR_TYPE_UINT,
   NIR_TYPE_BOOL,
};

#define NIR_MAX_ALU_SRCS 4
#define NIR_MAX_FIXED_SRCS ${max(len(row.srcs) for row in rows)}

/* In place of a number of components or bits in nir_op_info. */
#define NIR_SIZE_OPEN 255
#define NIR_SIZE_OF_SRC 254

struct nir_op_info {
   const char *name;
   uint32_t indices; /* A set of places in nir_index_infos. */
   uint16_t flags;   /* enum nir_op_flags */
   uint8_t instr_flags; /* The nir_instr_flags that suit it. */
   uint8_t num_srcs; /* Without the list. */
   bool has_src_list;
   uint8_t num_components, bit_size;
   uint8_t sized_src; /* The source that gives the unsized types their size. */
   uint8_t src_bits[NIR_MAX_FIXED_SRCS]; /* 0 if unsized. */

   /* ALU only. */
   uint8_t result_type; /* enum nir_alu_type */
   uint8_t src_types[NIR_MAX_ALU_SRCS];
};

extern const struct nir_op_info nir_op_infos[nir_op_count];

struct nir_index_info {
   const char *name;
   const char *const *value_names; /* NULL if it is a plain number. */
   uint32_t max;
   uint8_t shift, bits;
   bool is_printed_if_zero;
};

#define NIR_NUM_INDICES ${len(indices)}
extern const struct nir_index_info nir_index_infos[NIR_NUM_INDICES];

/* Folds an ALU operation under an enum shader_float_mode. Values are
 * zero-extended; src_bits is the size of the unsized sources.
 */
uint64_t nir_eval_alu(unsigned mode, nir_op op, unsigned result_bits, unsigned src_bits,
                      const uint64_t *srcs);
% for name, index in indices.items():

% if index.values:
enum nir_${name} {
% for value in index.values:
   NIR_${name.upper()}_${value.upper()},
% endfor
};

% endif
#define NIR_INDEX_MAX_${name.upper()} ${(1 << index.bits) - 1}u
#define NIR_INDEX_MASK_${name.upper()} ((uint64_t)NIR_INDEX_MAX_${name.upper()} << ${shifts[name]})
#define nir_index_${name}(instr) nir_unpack_${name}((instr)->value)

static inline ${index_type(name)}
nir_unpack_${name}(uint64_t packed)
{
   return (${index_type(name)})(packed >> ${shifts[name]} & NIR_INDEX_MAX_${name.upper()});
}

static inline uint64_t
nir_pack_${name}(${index_type(name)} value)
{
   assert(value <= NIR_INDEX_MAX_${name.upper()});
   return (uint64_t)value << ${shifts[name]};
}
% endfor
