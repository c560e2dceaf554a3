/* Turns a function's blocks into a tree of ifs, loops and single-level breaks.
 *
 * A branch to a merge block, a continue target, a later case or the function's
 * end is a jump to a label. A jump that leaves a loop breaks. Any other one
 * just ends its arm, and is "pending" until its construct is complete. The
 * code at the label then goes
 *
 *  - after the construct, if no other jump out of it is pending;
 *  - else right after the jump, if there was only one, so that what follows
 *    `if (c) return;` lands in the else arm;
 *  - else after the construct, under a test of a flag that the jumps set.
 *
 * A "join" is any other block where paths meet. It becomes a label at the first
 * branch to it, and is placed like a merge block of the innermost branching
 * that holds all the branches to it.
 *
 * No block is copied, so lanes meet again wherever SPIR-V says that they do,
 * and only loops that can repeat are loops.
 */
#include "compiler/spirv/flow/vtn_flow.h"

/* Past this depth, code is put beside what precedes it and not inside. */
#define DEEP 48

struct vtn_loop {
   struct vtn_loop *outer;
   VEC(struct vtn_label *) exits;
};

/* A conditional branch or a switch whose arms are being built. */
struct branching {
   struct branching *outer;
   uint32_t earlier_joins;
   VEC(struct vtn_label *) complete_joins; /* That wait to be placed. */
};

struct structurizer {
   struct vtn_builder *b;
   struct vtn_function *function;
   struct vtn_label *end;
   struct vtn_loop *loop;
   struct vtn_label *fallen_into; /* The last case that a jump went to. */
   struct branching *branching;
   VEC(struct vtn_label *) joins;
   uint32_t pending;
   uint32_t recursion;
};

/* A list of nodes, as any of its links. New nodes go at its end. */
struct cursor {
   struct vtn_node **link;
   uint32_t depth;
};

/* A label, and the state when its construct began. */
struct scope {
   struct vtn_label *label; /* NULL if the block is an outer label already. */
   struct cursor start;
   uint32_t pending;
};

static void build_sequence(struct structurizer *s, struct cursor *at,
                           struct vtn_block *block);

static void
move_to_end(struct cursor *at)
{
   while (*at->link)
      at->link = &(*at->link)->next;
}

static struct vtn_node *
append(struct structurizer *s, struct cursor *at, enum vtn_node_kind kind,
       struct vtn_block *block)
{
   struct vtn_node *node = arena_zalloc(s->b->scratch, struct vtn_node, 1);

   vtn_spend(s->b, 1);
   node->kind = kind;
   node->block = block;
   move_to_end(at);
   *at->link = node;
   at->link = &node->next;
   return node;
}

static struct cursor
inside(const struct cursor *at, struct vtn_node *node, unsigned arm)
{
   return (struct cursor){&node->arms[arm].first, at->depth + 1};
}

static struct vtn_node *
append_flag_test(struct structurizer *s, struct cursor *at,
                 struct vtn_label *label)
{
   struct vtn_node *node = append(s, at, VTN_NODE_IF, NULL);

   node->test = VTN_TEST_ARRIVED;
   node->label = label;
   if (!label->has_flag)
      vec_push(s->b->scratch, &s->function->flags, label);
   label->has_flag = true;
   return node;
}

static struct vtn_label *
new_label(struct structurizer *s, struct vtn_block *block)
{
   struct vtn_label *label = arena_zalloc(s->b->scratch, struct vtn_label, 1);

   label->block = block;
   label->loop = s->loop;
   if (block)
      block->open_label = label;
   return label;
}

/* Sends the lanes at the cursor on their way to a label. */
static void
depart(struct structurizer *s, struct cursor *at, struct vtn_label *label,
       struct vtn_node *jump)
{
   if (label->loop == s->loop) {
      label->jumps++;
      label->last_jump = jump;
      label->last_depth = at->depth;
      s->pending++;
      return;
   }

   assert(s->loop);
   append(s, at, VTN_NODE_BREAK, NULL);
   vtn_spend(s->b, s->loop->exits.count);
   for (uint32_t i = 0; i < s->loop->exits.count; i++) {
      if (s->loop->exits.data[i] == label)
         return;
   }
   vec_push(s->b->scratch, &s->loop->exits, label);
}

static void
require_structure(const struct structurizer *s, const struct vtn_block *block,
                  bool holds)
{
   vtn_seek(s->b, block->label);
   vtn_require(s->b, holds,
               "the control flow into this block is not structured");
}

static bool
is_new_join(const struct vtn_block *block)
{
   return block->forward_edges > 1 && !block->open_label && !block->is_placed;
}

/* After the last jump, hands the join to the branching that saw them all. */
static void
note_jump_to_join(struct structurizer *s, struct vtn_label *join)
{
   if (join->jumps != join->block->forward_edges)
      return;

   struct branching *owner = s->branching;
   while (owner && owner->earlier_joins >= join->join_number)
      owner = owner->outer;
   if (owner)
      vec_push(s->b->scratch, &owner->complete_joins, join);
}

static void
jump(struct structurizer *s, struct cursor *at, struct vtn_label *label)
{
   struct vtn_node *node = append(s, at, VTN_NODE_JUMP, NULL);

   node->label = label;
   if (label->join_number) {
      assert(label->block);
      require_structure(s, label->block, label->loop == s->loop);
   }
   if (label->is_case)
      s->fallen_into = label;
   depart(s, at, label, node);
   if (label->join_number)
      note_jump_to_join(s, label);
}

/* Returns the target, unless the edge is a jump. */
static struct vtn_block *
take_edge(struct structurizer *s, struct cursor *at, struct vtn_block *from,
          struct vtn_block *to)
{
   append(s, at, VTN_NODE_EDGE, from)->target = to;
   if (is_new_join(to)) {
      struct vtn_label *join = new_label(s, to);
      vec_push(s->b->scratch, &s->joins, join);
      join->join_number = s->joins.count;
   }
   if (!to->open_label)
      return to;
   jump(s, at, to->open_label);
   return NULL;
}

static struct scope
open_scope(struct structurizer *s, const struct cursor *at,
           struct vtn_block *block)
{
   bool is_new = block && !block->open_label;
   return (struct scope){is_new ? new_label(s, block) : NULL, *at, s->pending};
}

/* Returns the label's block if anything jumps there, with the cursor at its
 * place. `shallow` is in the outermost list that the block could go in.
 */
static struct vtn_block *
close_scope(struct structurizer *s, const struct scope *scope,
            struct cursor *at, struct cursor *shallow)
{
   struct vtn_label *label = scope->label;
   if (!label)
      return NULL;

   label->block->open_label = NULL;
   s->pending -= label->jumps;
   if (label->jumps == 0)
      return NULL;

   if (s->pending == scope->pending) {
      *at = scope->start;
   } else if (label->jumps == 1 && label->last_jump &&
              label->last_depth < DEEP) {
      *at = (struct cursor){&label->last_jump->next, label->last_depth};
   } else {
      struct cursor here = scope->start;
      struct cursor *list = here.depth < DEEP - 1 ? &here : shallow;
      *at = inside(list, append_flag_test(s, list, label), 0);
   }
   return label->block;
}

/* Returns whether any of its lanes are left pending. */
static bool
build_arm(struct structurizer *s, struct cursor at, struct vtn_block *from,
          struct vtn_block *to)
{
   uint32_t pending = s->pending;
   build_sequence(s, &at, take_edge(s, &at, from, to));
   return s->pending != pending;
}

/* If one arm is a dead end, the other needs no condition. */
static void
simplify_if(struct vtn_node *node, bool then_goes_on, bool else_goes_on)
{
   if (then_goes_on && else_goes_on)
      return;

   node->is_dead_end = true;
   node->is_negated = then_goes_on;
   node->next = node->arms[!then_goes_on].first;
   node->arms[0] = node->arms[then_goes_on];
   node->arms[1].first = NULL;
}

static void
build_if(struct structurizer *s, struct cursor *at, struct vtn_block *block,
         const struct vtn_successors *next)
{
   struct vtn_node *node = append(s, at, VTN_NODE_IF, block);
   bool then_goes_on = build_arm(s, inside(at, node, 0), block, next->if_true);
   bool else_goes_on =
      build_arm(s, inside(at, node, 1), block, next->otherwise);

   node->test = VTN_TEST_BRANCH;
   simplify_if(node, then_goes_on, else_goes_on);
}

/* A target of a switch. Its body is built first, and placed once it is known
 * which cases fall into which.
 */
struct switch_arm {
   struct vtn_block *target;
   struct vtn_label *label; /* NULL if the target is beyond the switch. */
   struct vtn_node *body;
   bool goes_on, is_placed;
   struct switch_arm *falls_into;
};

struct switch_arms {
   struct vtn_block *header;
   struct switch_arm *arms; /* The default is the last. */
   uint32_t count;
   bool is_flat; /* Too long for a chain of else-ifs, or it falls through. */
};

static void
add_switch_arm(struct structurizer *s, struct switch_arms *all,
               struct vtn_block *target)
{
   if (target->listed_by == all->header)
      return;
   target->listed_by = all->header;

   struct switch_arm *arm = &all->arms[all->count];
   *arm = (struct switch_arm){.target = target};
   if (!target->open_label) {
      arm->label = new_label(s, target);
      arm->label->is_case = true;
      arm->label->case_index = all->count;
   }
   all->count++;
}

static void
build_switch_arm(struct structurizer *s, struct switch_arms *all,
                 struct switch_arm *arm, uint32_t depth)
{
   struct cursor at = {&arm->body, depth};
   uint32_t pending = s->pending;

   s->fallen_into = NULL;
   if (arm->label) {
      arm->target->open_label = NULL;
      build_sequence(s, &at, arm->target);
      arm->target->open_label = arm->label;
   } else {
      jump(s, &at, arm->target->open_label);
   }
   arm->goes_on = s->pending != pending;

   const struct vtn_label *next = s->fallen_into;
   if (next && next->case_index < all->count &&
       all->arms[next->case_index].label == next) {
      arm->falls_into = &all->arms[next->case_index];
      all->is_flat = true;
   }
}

static struct vtn_node *
append_case(struct structurizer *s, struct cursor *at,
            const struct switch_arms *all, const struct switch_arm *arm)
{
   struct vtn_node *node = append(s, at, VTN_NODE_IF, all->header);
   struct cursor body = inside(at, node, 0);

   node->test = VTN_TEST_CASE;
   node->target = arm->target;
   append(s, &body, VTN_NODE_EDGE, all->header)->target = arm->target;
   return node;
}

static void
place_chain(struct structurizer *s, struct cursor at,
            const struct switch_arms *all, uint32_t index)
{
   const struct switch_arm *arm = &all->arms[index];

   if (index == all->count - 1) {
      append(s, &at, VTN_NODE_EDGE, all->header)->target = arm->target;
      *at.link = arm->body;
      return;
   }

   bool rest_goes_on = false;
   for (uint32_t i = index + 1; i < all->count; i++)
      rest_goes_on |= all->arms[i].goes_on;

   struct vtn_node *node = append_case(s, &at, all, arm);
   node->arms[0].first->next = arm->body;
   place_chain(s, inside(&at, node, 1), all, index + 1);
   simplify_if(node, arm->goes_on, rest_goes_on);
}

static bool
is_fallen_into(const struct switch_arm *arm)
{
   return arm->label && arm->label->jumps;
}

static void
place_flat(struct structurizer *s, struct cursor *at,
           const struct switch_arms *all, struct switch_arm *arm)
{
   struct vtn_node *node = append_case(s, at, all, arm);

   if (is_fallen_into(arm)) {
      struct cursor chosen = inside(at, node, 0);
      append(s, &chosen, VTN_NODE_JUMP, NULL)->label = arm->label;
      node = append_flag_test(s, at, arm->label);
      node->arms[0].first = arm->body;
   } else {
      node->arms[0].first->next = arm->body;
   }
   arm->is_placed = true;
}

static void
place_all_flat(struct structurizer *s, struct cursor *at,
               const struct switch_arms *all)
{
   for (uint32_t i = 0; i < all->count; i++) {
      if (is_fallen_into(&all->arms[i]))
         continue;
      for (struct switch_arm *arm = &all->arms[i]; arm && !arm->is_placed;
           arm = arm->falls_into)
         place_flat(s, at, all, arm);
   }

   vtn_seek(s->b, all->header->terminator);
   for (uint32_t i = 0; i < all->count; i++) {
      vtn_require(s->b, all->arms[i].is_placed,
                  "its cases fall through in no single order");
   }
}

static void
build_switch(struct structurizer *s, struct cursor *at, struct vtn_block *block,
             const struct vtn_successors *next)
{
   struct switch_arms all = {
      .header = block,
      .arms =
         arena_alloc(s->b->scratch, struct switch_arm, next->num_cases + 1),
   };
   for (uint32_t i = 0; i < next->num_cases; i++)
      add_switch_arm(s, &all, next->cases[i].target);
   add_switch_arm(s, &all, next->otherwise);

   struct vtn_label *outer_case = s->fallen_into;
   all.is_flat = at->depth + all.count > DEEP / 2;
   for (uint32_t i = 0; i < all.count; i++)
      build_switch_arm(s, &all, &all.arms[i],
                       at->depth + 1 + (all.is_flat ? 0 : i));
   s->fallen_into = outer_case;

   for (uint32_t i = 0; i < all.count; i++) {
      if (all.arms[i].label) {
         s->pending -= all.arms[i].label->jumps;
         all.arms[i].target->open_label = NULL;
      }
   }
   if (all.is_flat)
      place_all_flat(s, at, &all);
   else
      place_chain(s, *at, &all, 0);
}

static void
build_exit(struct structurizer *s, struct cursor *at, struct vtn_block *block)
{
   SpvOp op = spirv_opcode(block->terminator);

   if (op == SpvOpReturn || op == SpvOpReturnValue) {
      append(s, at, VTN_NODE_RETURN, block);
      jump(s, at, s->end);
   } else if (op != SpvOpUnreachable) {
      append(s, at, VTN_NODE_KILL, block);
   }
}

static struct vtn_block *
merge_operand(const struct structurizer *s, const struct vtn_block *header,
              uint32_t word)
{
   vtn_seek(s->b, header->merge);
   return vtn_block_operand(s->b, s->function, word);
}

/* A conditional jump needs no merge instruction: the other lanes go on. */
static struct vtn_block *
selection_merge(const struct structurizer *s, const struct vtn_block *block,
                const struct vtn_successors *next)
{
   if (block->merge && spirv_opcode(block->merge) == SpvOpSelectionMerge)
      return merge_operand(s, block, 1);
   if (!next->if_true || is_new_join(next->if_true) ||
       is_new_join(next->otherwise))
      return NULL;
   if (next->if_true->open_label)
      return next->otherwise;
   return next->otherwise->open_label ? next->if_true : NULL;
}

/* Joins go one after the other behind their branching, so each follows all the
 * jumps to it. Building one can complete others.
 */
static void
build_joins(struct structurizer *s, struct scope scope)
{
   while (s->branching->complete_joins.count) {
      struct cursor at = scope.start;

      scope.label = vec_pop(&s->branching->complete_joins);
      require_structure(s, scope.label->block, scope.label->loop == s->loop);
      move_to_end(&scope.start);
      build_sequence(s, &at, close_scope(s, &scope, &at, &scope.start));
   }
}

/* Returns the block that comes next, if there is one. */
static struct vtn_block *
build_block(struct structurizer *s, struct cursor *at, struct cursor *shallow,
            struct vtn_block *block)
{
   struct vtn_successors next = block->next;

   append(s, at, VTN_NODE_BLOCK, block);
   if (!next.otherwise) {
      build_exit(s, at, block);
      return NULL;
   }

   struct scope scope = open_scope(s, at, selection_merge(s, block, &next));
   if (!next.if_true && !next.num_cases && !scope.label)
      return take_edge(s, at, block, next.otherwise);

   struct branching branching = {.outer = s->branching,
                                 .earlier_joins = s->joins.count};
   s->branching = &branching;
   if (next.if_true)
      build_if(s, at, block, &next);
   else if (next.num_cases)
      build_switch(s, at, block, &next);
   else
      build_arm(s, *at, block, next.otherwise);
   build_joins(s, scope);
   s->branching = branching.outer;
   return close_scope(s, &scope, at, shallow);
}

static void
build_loop_body(struct structurizer *s, struct cursor at,
                struct vtn_block *header)
{
   struct vtn_block *target = merge_operand(s, header, 2);
   struct scope scope = open_scope(s, &at, target == header ? NULL : target);
   struct cursor shallow = at;

   build_sequence(s, &at, build_block(s, &at, &shallow, header));
   build_sequence(s, &at, close_scope(s, &scope, &at, &shallow));
}

static void
build_repeating_loop(struct structurizer *s, struct cursor *at,
                     struct vtn_block *header)
{
   struct vtn_loop *loop = arena_zalloc(s->b->scratch, struct vtn_loop, 1);
   struct vtn_node *node = append(s, at, VTN_NODE_LOOP, header);

   loop->outer = s->loop;
   s->loop = loop;
   struct vtn_label *back_edge = new_label(s, header);
   build_loop_body(s, inside(at, node, 0), header);
   header->open_label = NULL;
   s->pending -= back_edge->jumps;
   s->loop = loop->outer;

   vec_foreach(&loop->exits, exit) {
      struct cursor from = *at;
      if ((*exit)->loop != s->loop) {
         struct vtn_node *test = append_flag_test(s, at, *exit);
         test->is_dead_end = true;
         from = inside(at, test, 0);
      }
      depart(s, &from, *exit, NULL);
   }
}

static struct vtn_block *
build_loop(struct structurizer *s, struct cursor *at, struct cursor *shallow,
           struct vtn_block *header)
{
   struct scope scope = open_scope(s, at, merge_operand(s, header, 1));

   vtn_require(s->b, !header->open_label, "the loop has no header of its own");
   if (header->repeats)
      build_repeating_loop(s, at, header);
   else
      build_loop_body(s, *at, header);
   return close_scope(s, &scope, at, shallow);
}

/* Builds from a block, if there is one, until every path has jumped or died. */
static void
build_sequence(struct structurizer *s, struct cursor *at,
               struct vtn_block *block)
{
   struct cursor shallow = *at;

   if (++s->recursion > VTN_MAX_NESTING)
      vtn_over_limit(s->b, "control flow nests over %u deep", VTN_MAX_NESTING);

   while (block) {
      require_structure(s, block, !block->is_placed);
      block->is_placed = true;

      if (block->merge && spirv_opcode(block->merge) == SpvOpLoopMerge)
         block = build_loop(s, at, &shallow, block);
      else
         block = build_block(s, at, &shallow, block);
   }
   s->recursion--;
}

void
vtn_structurize(struct vtn_builder *b, struct vtn_function *function,
                uint32_t callee_depth)
{
   struct structurizer s = {.b = b, .function = function};
   /* Inlining adds depths up, so the callers of deep code stay flat. */
   struct cursor at = {&function->body.first, callee_depth > DEEP ? DEEP : 0};

   s.end = new_label(&s, NULL);
   build_sequence(&s, &at, function->blocks);
   vec_foreach(&s.joins, join)
      require_structure(&s, (*join)->block, (*join)->block->is_placed);
}
