/* A module as a list of instructions, which mutations edit in place. */
#pragma once

#include "compiler/spirv/spirv_module.h"
#include "intel/tests/random/spirv_writer.h"

struct draft {
   arena *arena;
   uint64_t *random;
   uint32_t *header;
   VEC(uint32_t *) code;
   VEC(uint32_t *) defs; /* By id; NULL until it is defined. */
   /* Declarations and decorations that join the code at the end, so that places
    * in it hold meanwhile.
    */
   VEC(uint32_t *) globals, decorations;
   uint32_t first_global, first_function;
   bool is_fragment, keeps_meaning;
};

uint32_t draft_below(struct draft *d, uint32_t limit);
#define DRAFT_ONE_OF(d, array) ((array)[draft_below(d, ARRAY_SIZE(array))])

static inline SpvOp
op_at(const struct draft *d, uint32_t at)
{
   return spirv_opcode(d->code.data[at]);
}

/* These give 0 if there is none. */
spv_id result_of(const uint32_t *w);
spv_id type_of(const struct draft *d, spv_id id);

/* Of a scalar or a vector: its components' type, as an instruction. */
const uint32_t *scalar_of(const struct draft *d, spv_id type);

spv_id new_id(struct draft *d);
uint32_t *make(struct draft *d, SpvOp op, struct operands operands);
void insert(struct draft *d, uint32_t at, uint32_t *w);
uint32_t *take_out(struct draft *d, uint32_t at);

#define MAKE(d, op, ...) make(d, SpvOp##op, OPERANDS(__VA_ARGS__))

/* A type or a constant, which is declared only if it is new. */
spv_id declare(struct draft *d, SpvOp op, spv_id type,
               struct operands operands);
spv_id bool_type(struct draft *d);
spv_id word_type(struct draft *d);

bool ends_block(SpvOp op);
uint32_t block_start(const struct draft *d, uint32_t at);
uint32_t block_end(const struct draft *d, uint32_t at);
uint32_t function_start(const struct draft *d, uint32_t at);

/* Whether an ordinary instruction may be put before the one at `at`. */
bool is_gap(const struct draft *d, uint32_t at);

/* A value that is visible at `at`, or a new constant; 0 if there is neither. */
spv_id choose_value(struct draft *d, uint32_t at, spv_id type);
spv_id choose_constant(struct draft *d, spv_id type);

/* The mutations. Each returns false if it does not suit the instruction at
 * `at`, which is in a function.
 */
bool change_operand(struct draft *d, uint32_t at);
bool nudge_constant(struct draft *d, uint32_t at);
bool change_opcode(struct draft *d, uint32_t at);
bool change_literal(struct draft *d, uint32_t at);
bool change_declaration(struct draft *d, uint32_t at);
bool insert_operation(struct draft *d, uint32_t at);
bool add_decoration(struct draft *d, uint32_t at);
bool drop_statement(struct draft *d, uint32_t at);
bool repeat_statement(struct draft *d, uint32_t at);
bool move_up(struct draft *d, uint32_t at);
bool invert_branch(struct draft *d, uint32_t at);
bool redirect_branch(struct draft *d, uint32_t at);
bool add_jump(struct draft *d, uint32_t at);
bool wrap_in_loop(struct draft *d, uint32_t at);
bool wrap_in_if(struct draft *d, uint32_t at);
