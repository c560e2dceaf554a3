/* What the SPIRV-Headers grammar says about opcodes and enumerants. The tables
 * behind this header come from spirv_info.py.
 */
#pragma once

#include <spirv/unified1/spirv.h>

#include "compiler/spirv/spirv_additions.h"
#include "util/macros.h"

/* The grammar's classes of instructions, as far as we tell them apart. */
enum spirv_class {
   SPIRV_CLASS_OTHER,
   SPIRV_CLASS_PREAMBLE, /* Modes, annotations and debug text. */
   SPIRV_CLASS_TYPE,
   SPIRV_CLASS_CONSTANT,
   SPIRV_CLASS_ALU,
   SPIRV_CLASS_COMPOSITE,
   SPIRV_CLASS_MEMORY,
   SPIRV_CLASS_ATOMIC,
   SPIRV_CLASS_BARRIER,
   SPIRV_CLASS_IMAGE,
   SPIRV_CLASS_SUBGROUP,
};

struct spirv_op_info {
   const char *name;
   /* Bit n is set if word n is an id that the instruction reads, apart from
    * its result's type. The top bit stands for all later words as well.
    */
   uint16_t id_words;
   uint8_t min_words, max_words; /* max_words is 0 if there is no limit. */
   uint8_t result_word;          /* 0 if none; 2 if it has a type too. */
   uint8_t op_class;             /* enum spirv_class */
};

extern const struct spirv_op_info spirv_op_infos[];
extern const uint16_t spirv_op_rows[SPIRV_OPCODE_END];

/* An unknown opcode has a row without a name. */
static inline const struct spirv_op_info *
spirv_op_info(uint32_t op)
{
   return &spirv_op_infos[op < SPIRV_OPCODE_END ? spirv_op_rows[op] : 0];
}

static inline bool
spirv_word_is_id(const struct spirv_op_info *info, uint32_t word)
{
   return info->id_words >> MIN2(word, 15u) & 1;
}

/* Each gives "unknown" for a value that has no name. */
const char *spirv_addressing_model_name(uint32_t value);
const char *spirv_built_in_name(uint32_t value);
const char *spirv_capability_name(uint32_t value);
const char *spirv_dim_name(uint32_t value);
const char *spirv_execution_mode_name(uint32_t value);
const char *spirv_execution_model_name(uint32_t value);
const char *spirv_storage_class_name(uint32_t value);

struct spirv_glsl_info {
   const char *name; /* NULL if there is no such instruction. */
   uint32_t num_operands;
};

extern const struct spirv_glsl_info spirv_glsl_infos[SPIRV_GLSL_END];
