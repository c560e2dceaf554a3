/* What the parts of the program generator share.
 *
 * A program is a tree of statements. Each takes its operands from a pool of the
 * values in scope, and adds its results. What nothing has used by the end of a
 * scope is folded into a hash, so that no result goes unchecked.
 *
 * C leaves the order of a call's arguments open, so no expression here draws
 * two random numbers.
 */
#pragma once

#include "intel/tests/random/random_program.h"
#include "intel/tests/random/spirv_writer.h"

enum type {
   TYPE_BOOL,
   TYPE_U32, /* SPIR-V's signed operations take these too. */
   TYPE_U64,
   TYPE_FLOAT,
   TYPE_U8, /* From here on, only in a program that has_all_sizes. */
   TYPE_U16,
   TYPE_HALF,
   TYPE_DOUBLE,
   TYPE_COUNT,
};

enum spread {
   SPREAD_UNIFORM, /* Certainly the same in a whole workgroup or draw. */
   SPREAD_SCALAR,  /* A compiler may find it the same in a subgroup. */
   SPREAD_VARYING,
};

struct value {
   spv_id id;
   enum type type;
   enum spread spread;
   bool used;
};

struct variable {
   spv_id id;
   enum type type;
   enum spread spread; /* Of what may be stored. */
   uint32_t length;    /* 0 if it is no array. */
   uint32_t components;
   bool is_constant;
};

struct function {
   spv_id id;
   enum type type; /* Of its result and its first parameter. */
   bool ends_lanes, demotes;
};

/* What a statement may do where it stands. */
struct flow {
   unsigned depth, loop_depth;
   bool divergent;
   bool straight;            /* It may not start a block. */
   bool in_uniform_loop;     /* Later iterations count on every lane. */
   bool may_reconverge_late; /* Drivers differ on which lanes are together. */
   spv_id loop_merge, loop_continue, switch_merge;
   bool loop_is_divergent, switch_is_divergent;
};

enum binding {
   BINDING_INPUT,
   BINDING_UNIFORM,
   BINDING_OWN, /* OWN_WORDS for each invocation, which no other touches. */
   BINDING_OWN_WIDE,
   BINDING_OWN_NARROW, /* Vectors of narrow_type, with no padding. */
   BINDING_TOTALS,
   BINDING_TABLES, /* An array: half of each is read, and half is added to. */
   BINDING_RESULTS,
   BINDING_APPROXIMATE,
   BINDING_COUNT,
};

/* Read-only memory has integers in its first half and floats in its second. */
#define INPUT_WORDS 256
#define PUSH_WORDS 32
#define OWN_WORDS 8
#define OWN_WIDE_WORDS 2
#define OWN_NARROW_VECTORS 4
#define OWN_SHARED_WORDS 2
#define TOTAL_WORDS 32
#define TABLES 3
#define TABLE_WORDS 16
#define RESULT_ROWS 32

struct generator {
   struct spirv_writer w;
   const struct program_options *options;
   uint64_t random;
   struct program program;

   bool is_fragment, has_helpers, may_demote, may_end_lanes, has_int64;
   bool has_all_sizes, has_pow;
   enum type narrow_type;
   unsigned narrow_length;
   uint32_t workgroup_size, invocations;
   uint8_t *weights; /* Of each kind of statement, in this program. */
   int budget;       /* Statements that the function may still have. */

   spv_id glsl, types[TYPE_COUNT], uvec4;
   spv_id buffers[BINDING_COUNT], push, shared_own, shared_exchange;
   spv_id hash, index; /* Private; `index` numbers the invocations. */
   VEC(spv_id) interface;
   VEC(struct builtin {
      SpvBuiltIn which;
      spv_id variable;
   })
   builtins;
   VEC(struct function) functions;
   uint32_t result_rows, approximate_rows;

   /* The function that is being written; `function` is NULL in main. */
   struct function *function;
   VEC(struct value) pool;
   VEC(struct variable) variables;
   spv_id block;
   struct flow flow;
   bool lanes_ended;

   /* The statement that is being written. */
   enum spread limit;  /* On what it picks. */
   enum spread spread; /* Of what it has picked. */
   bool inexact;       /* Leave out NoContraction. */
};

/* values.c */

uint32_t below(struct generator *g, uint32_t limit);
bool chance(struct generator *g, unsigned percent);
#define ONE_OF(g, array) ((array)[below(g, ARRAY_SIZE(array))])

uint32_t random_word(struct generator *g);
uint32_t random_float_bits(struct generator *g);
enum type random_type(struct generator *g);
enum type random_integer_type(struct generator *g);
enum type random_float_type(struct generator *g);

static inline unsigned
type_bits(enum type type)
{
   static const uint8_t bits[TYPE_COUNT] = {1, 32, 64, 32, 8, 16, 16, 64};
   return bits[type];
}

static inline bool
is_float_type(enum type type)
{
   return type == TYPE_FLOAT || type == TYPE_HALF || type == TYPE_DOUBLE;
}

spv_id emit_op(struct generator *g, SpvOp op, spv_id type,
               struct operands operands);
spv_id emit_ext(struct generator *g, enum GLSLstd450 op, spv_id type,
                struct operands operands);

/* These evaluate their operands once. */
#define OP(g, op, type, ...) emit_op(g, SpvOp##op, type, OPERANDS(__VA_ARGS__))
#define EXT(g, op, type, ...)                                                  \
   emit_ext(g, GLSLstd450##op, type, OPERANDS(__VA_ARGS__))
#define EMIT(g, op, ...)                                                       \
   spv_emit(&(g)->w, &(g)->w.code, SpvOp##op, OPERANDS(__VA_ARGS__))

#define BOOL (g->types[TYPE_BOOL])
#define U32 (g->types[TYPE_U32])
#define U64 (g->types[TYPE_U64])
#define FLOAT (g->types[TYPE_FLOAT])

spv_id vector_type(struct generator *g, spv_id element, unsigned count);
spv_id pointer_type(struct generator *g, SpvStorageClass class, spv_id to);
spv_id array_type(struct generator *g, spv_id element, uint32_t length);

spv_id constant(struct generator *g, enum type type, uint64_t bits);
spv_id u32(struct generator *g, uint32_t value);
spv_id f32(struct generator *g, float value);
spv_id real(struct generator *g, enum type type, double value);
spv_id random_constant(struct generator *g, enum type type);

spv_id pick(struct generator *g, enum type type);
spv_id pick_below(struct generator *g, uint32_t limit);

/* A word whose low bits are likely to differ between lanes, if they may. */
spv_id pick_lively(struct generator *g);
spv_id pick_condition(struct generator *g);
void add_value(struct generator *g, enum type type, spv_id id);

/* A word that tells any two values apart, except two NaNs. */
spv_id fingerprint(struct generator *g, enum type type, spv_id id);
void fold_into_hash(struct generator *g, spv_id word);

/* program.c */

spv_id load_builtin(struct generator *g, SpvBuiltIn which, spv_id type);

/* memory.c */

spv_id declare_global(struct generator *g, SpvStorageClass class, spv_id type);
void declare_memory(struct generator *g);
void declare_variables(struct generator *g);
void initialize_shared_memory(struct generator *g);
void store_result(struct generator *g, enum binding binding, uint32_t row,
                  spv_id word);

/* flow.c */

void start_block(struct generator *g, spv_id label);
void choose_weights(struct generator *g);
void write_statements(struct generator *g, unsigned count);

/* Observes the unused values from `first` on, and takes them out of scope. */
void close_scope(struct generator *g, uint32_t first);

/* Whether all the invocations of a workgroup or a quad are here together. */
bool is_converged(const struct generator *g);
bool may_be_helper(const struct generator *g);

/* Gives helper invocations zero in place of what is undefined for them. */
spv_id zero_in_helpers(struct generator *g, enum type type, spv_id id);

/* Statements. Each returns false, having written nothing, if it cannot stand
 * here.
 */
bool write_alu(struct generator *g);
bool write_composite_alu(struct generator *g);
bool write_dot_product(struct generator *g);
bool write_approximation(struct generator *g);
bool write_whole_numbers(struct generator *g);
bool write_input_load(struct generator *g);
bool write_own_access(struct generator *g);
bool write_variable_access(struct generator *g);
bool write_atomic(struct generator *g);
bool write_non_uniform(struct generator *g);
bool write_exchange(struct generator *g);
bool write_subgroup_op(struct generator *g);
bool write_quad_op(struct generator *g);
bool write_system_value(struct generator *g);
