/* Control flow and SSA construction. Each function goes through three steps:
 *
 *    vtn_structurize.c   blocks become a tree of ifs, loops and breaks
 *    vtn_analyze.c       where values and variables live in that tree
 *    vtn_flow.c          the tree is emitted, once for each call
 *
 * Whatever changes along the way is kept in the cells of vtn_cells.c, which
 * makes the phis.
 */
#pragma once

#include "compiler/spirv/vtn_private.h"

/* Nodes are numbered from 1 in the order of emission. */
typedef uint32_t vtn_position;

struct vtn_case {
   uint64_t literal;
   struct vtn_block *target;
};

/* Where a block can go, given the module's constants. */
struct vtn_successors {
   struct vtn_block *otherwise; /* NULL if it leaves the function. */
   struct vtn_block *if_true;   /* Of a conditional branch. */
   struct vtn_case *cases;      /* Of a switch; none goes to `otherwise`. */
   uint32_t num_cases;
};

struct vtn_block {
   const uint32_t *label, *merge, *terminator;
   struct vtn_label *open_label;      /* While a branch to it is a jump. */
   const struct vtn_block *listed_by; /* The last switch to go there. */
   uint32_t forward_edges;            /* That can be taken to get here. */
   bool is_reachable, is_on_path, is_placed;
   bool repeats;  /* A loop header whose back edge can be taken. */
   bool is_empty; /* It only moves values between cells. */
   struct vtn_successors next;
   uint32_t reached_in; /* The last call that emitted an edge to it. */
};

/* Where jumps go: a merge block, a continue target, a case, a join, a loop's
 * header or the end of the function.
 */
struct vtn_label {
   struct vtn_block *block;
   struct vtn_loop *loop;      /* The innermost one around it. */
   uint32_t jumps;             /* That still wait for it. */
   struct vtn_node *last_jump; /* NULL if that came out of a loop. */
   uint32_t last_depth;
   bool is_case;
   uint32_t case_index;
   uint32_t join_number; /* From 1, by first jump; 0 if it is no join. */

   /* Set if a node asks which lanes have jumped here. */
   bool has_flag;
   uint32_t flag; /* The cell, counted from the call's first. */
   vtn_position first_jump, last_test;
};

enum vtn_node_kind {
   VTN_NODE_BLOCK, /* The instructions of `block`, but for the last. */
   VTN_NODE_EDGE,  /* From `block` to `target`: gives phis their values. */
   VTN_NODE_RETURN,
   VTN_NODE_KILL,
   VTN_NODE_JUMP, /* Sets the flag of `label`, if it has one. */
   VTN_NODE_BREAK,
   VTN_NODE_IF,
   VTN_NODE_LOOP,
};

enum vtn_test {
   VTN_TEST_BRANCH,  /* The condition of `block`. */
   VTN_TEST_CASE,    /* Whether the switch of `block` goes to `target`. */
   VTN_TEST_ARRIVED, /* The flag of `label`. */
};

struct vtn_arm {
   struct vtn_node *first;
   bool is_open; /* While the analysis is inside it. */
};

struct vtn_node {
   enum vtn_node_kind kind;
   enum vtn_test test;
   bool is_negated;
   /* An if without else, whose lanes all break, die or cannot exist. */
   bool is_dead_end;
   struct vtn_node *next;
   struct vtn_block *block, *target;
   struct vtn_label *label;
   struct vtn_arm arms[2]; /* Then and else, or a loop's body. */

   vtn_position start, end;
   uint32_t first_write, end_write; /* A loop's part of vtn_function.writes. */
};

/* Words of a variable, or of what a parameter points to. */
struct vtn_range {
   uint32_t root; /* The definition; 0 if it is neither. */
   uint32_t first, count;
};

/* What the analysis knows of a definition. Uses of a pointer into a variable
 * also count as uses of the variable.
 */
struct vtn_usage {
   const struct vtn_function *function; /* NULL for a global. */
   const struct vtn_arm *arm;           /* Where it is born. */
   /* Nothing reads what it held before `born`, or holds after `last_use`. */
   vtn_position born, last_use;
   struct vtn_range range;
   uint32_t cell;           /* The first, counted from the call's first. */
   uint32_t phi_cell;       /* Where the edges put an OpPhi's value. */
   vtn_position first_edge; /* To that OpPhi. */
   uint32_t end_parent;     /* Of its part of vtn_flow.parents, or 0. */
   uint32_t summary;        /* Scratch for merging a function's writes. */
   bool is_used, is_loaded, is_written, is_indexed, escapes;
   bool is_inexact; /* A pointer that may be anywhere in its range. */
};

/* One scalar of a variable, a phi, a flag or a value that leaves its arm. */
struct vtn_cell {
   nir_ref ref;  /* NIR_NONE until it is written. */
   uint32_t arm; /* The last arm that saved its old value. */
   vtn_position born, last_use;
   uint32_t row; /* Scratch for merges. */
   uint8_t bit_size;
};

struct vtn_function {
   const uint32_t *declaration;
   const struct vtn_type *type;
   struct vtn_block *blocks;
   uint32_t first_block, num_blocks;
   uint32_t depth; /* The most that its arms and calls nest. */
   bool is_analyzed;

   struct vtn_arm body;
   VEC(const uint32_t *) parameters;
   VEC(struct vtn_label *) flags;
   VEC(struct vtn_range) writes;  /* In the order of the nodes. */
   VEC(struct vtn_range) summary; /* Those to globals, one for each. */
   VEC(struct vtn_cell) cells;    /* The result's come first. */
};

struct vtn_cell_value {
   uint32_t cell;
   nir_ref ref;
};

struct vtn_saved_cell {
   uint32_t cell;
   nir_ref ref;
   uint32_t arm;
};

struct vtn_phi_parent {
   uint32_t id;
   uint32_t word; /* Of the OpPhi, with the value for that block. */
};

/* The call being emitted. */
struct vtn_frame {
   const struct vtn_function *function;
   uint32_t first_cell;
   struct vtn_open_loop *loop;
   vtn_position loop_start; /* 0 outside this function's loops. */
};

struct vtn_flow {
   struct vtn_function *functions;
   struct vtn_usage *usage; /* One for each of the module's definitions. */
   VEC(struct vtn_phi_parent) parents;

   struct vtn_frame frame;
   uint32_t num_calls, nesting, loop_depth;

   VEC(struct vtn_cell) cells;
   VEC(struct vtn_saved_cell) trail;
   uint32_t arm, num_arms;
   bool has_killed;
};

/* True in the lanes that OpKill has demoted. */
#define VTN_KILLED_CELL 0

static inline struct vtn_usage *
vtn_usage(const struct vtn_builder *b, uint32_t id)
{
   return &b->flow->usage[spirv_def_index(b->module, id)];
}

#define vtn_foreach_instruction(block, w)                                      \
   for (const uint32_t *w = (block)->label + 2; w != (block)->terminator;      \
        w += spirv_length(w))

/* vtn_blocks.c */

void vtn_find_blocks(struct vtn_builder *b, struct vtn_function *function);
struct vtn_block *vtn_block_operand(const struct vtn_builder *b,
                                    const struct vtn_function *function,
                                    uint32_t word);
/* The next OpPhi of a block after `w`, which starts as its label; or NULL. */
const uint32_t *vtn_next_phi(struct vtn_builder *b, const uint32_t *w);
/* The word of the OpPhi at hand that holds its value for an edge. */
uint32_t vtn_phi_source(struct vtn_builder *b, const struct vtn_block *from);

/* `callee_depth` is that of the deepest function that it calls. */
void vtn_structurize(struct vtn_builder *b, struct vtn_function *function,
                     uint32_t callee_depth);

/* Structurizes and analyses the function that an operand names, and those it
 * calls, unless that has been done.
 */
const struct vtn_function *vtn_analyze(struct vtn_builder *b, uint32_t word);

/* Starts to track a variable, or a parameter that is a pointer. */
void vtn_define_root(struct vtn_builder *b, uint32_t id);

/* vtn_flow.c */

/* Counts one more level in vtn_flow.nesting, which bounds our recursion. */
void vtn_nest(struct vtn_builder *b);
/* Returns false if all its lanes break out of the loop around it. */
bool vtn_emit_arm(struct vtn_builder *b, const struct vtn_arm *arm);

/* vtn_function.c */

void vtn_emit_block(struct vtn_builder *b, const struct vtn_block *block);
void vtn_emit_entry_point(struct vtn_builder *b,
                          const struct vtn_function *function);

/* vtn_cells.c */

void vtn_check_cells(struct vtn_builder *b, uint32_t in_use, uint32_t more);
/* Returns the first. `cells` may be NULL for unwritten ones that never die. */
uint32_t vtn_add_cells(struct vtn_builder *b, const struct vtn_cell *cells,
                       uint32_t count);
/* Gives an undef for an unwritten cell. */
nir_ref vtn_read_cell(struct vtn_builder *b, uint32_t cell, unsigned bit_size);

static inline void
vtn_write_cell(struct vtn_builder *b, uint32_t index, nir_ref ref)
{
   struct vtn_flow *flow = b->flow;
   struct vtn_cell *cell = &flow->cells.data[index];

   if (cell->arm != flow->arm) {
      vec_push(b->scratch, &flow->trail, {index, cell->ref, cell->arm});
      cell->arm = flow->arm;
   }
   cell->ref = ref;
}

/* Where the trail stood when an arm began. */
struct vtn_mark {
   uint32_t trail, arm;
};

struct vtn_mark vtn_enter_arm(struct vtn_builder *b);
/* Gives the cells back the values that they had before the arm. */
void vtn_leave_arm(struct vtn_builder *b, struct vtn_mark mark);

/* One way out of a construct, with what was written on the way there. */
struct vtn_path {
   struct vtn_cell_value *changes;
   uint32_t count;
   bool is_dead;
};

/* Records the writes since `mark` that matter after the construct. */
struct vtn_path vtn_record_path(struct vtn_builder *b, struct vtn_mark mark,
                                const struct vtn_node *construct,
                                vtn_position outer_loop_start);

/* Ends the if or loop that starts at `marker`, and joins the paths in phis. */
void vtn_close_construct(struct vtn_builder *b, nir_ref marker,
                         const struct vtn_path *paths, uint32_t num_paths);
