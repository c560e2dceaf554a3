/* The control-flow graph of a function, without the branches that constants
 * rule out.
 */
#include <stdlib.h>

#include "compiler/spirv/flow/vtn_flow.h"

/* A phi with more is not scanned for each edge, which takes quadratic time. */
#define FEW_PARENTS 16

struct vtn_block *
vtn_block_operand(const struct vtn_builder *b,
                  const struct vtn_function *function, uint32_t word)
{
   const struct spirv_def *def = spirv_def(b->module, vtn_word(b, word));
   uint32_t index = def->index - function->first_block;

   if (def->op != SpvOpLabel || index >= function->num_blocks)
      vtn_fail(b, "%%%u is no block of this function", b->in.w[word]);
   return &function->blocks[index];
}

/* The selector is not translated yet, but its definition names its type. */
static uint32_t
literal_bits(const struct vtn_builder *b)
{
   const struct spirv_def *def = spirv_def(b->module, b->in.w[1]);

   if (spirv_op_info(def->op)->result_word == 2) {
      const struct vtn_value *type =
         vtn_value(b, b->module->words[def->offset + 1]);
      if (type->kind == VTN_VALUE_TYPE && type->type->kind == VTN_INT)
         return type->type->bit_size;
   }
   vtn_fail(b, "the selector %%%u is no integer", b->in.w[1]);
}

static struct vtn_successors
switch_successors(struct vtn_builder *b, const struct vtn_function *function)
{
   const uint32_t *w = b->in.w;
   uint32_t bits = literal_bits(b), words = DIV_ROUND_UP(bits, 32);
   uint64_t selector;
   bool is_constant = vtn_constant_bits(b, w[1], &selector);

   vtn_spend(b, b->in.length);
   struct vtn_successors next = {
      .otherwise = vtn_block_operand(b, function, 2),
      .cases = arena_alloc(b->scratch, struct vtn_case, b->in.length / 2),
   };
   for (uint32_t i = 3; i < b->in.length; i += words + 1) {
      struct vtn_block *target = vtn_block_operand(b, function, i + words);
      uint64_t literal = w[i] | (words > 1 ? (uint64_t)w[i + 1] << 32 : 0);

      literal &= bit_mask(bits);
      if (is_constant && literal == selector)
         return (struct vtn_successors){.otherwise = target};
      if (!is_constant && target != next.otherwise)
         next.cases[next.num_cases++] = (struct vtn_case){literal, target};
   }
   return next;
}

static struct vtn_successors
branch_successors(const struct vtn_builder *b,
                  const struct vtn_function *function)
{
   struct vtn_block *if_true = vtn_block_operand(b, function, 2);
   struct vtn_block *if_false = vtn_block_operand(b, function, 3);
   uint64_t condition = true;

   if (if_true == if_false || vtn_constant_bits(b, b->in.w[1], &condition))
      return (struct vtn_successors){.otherwise =
                                        condition ? if_true : if_false};
   return (struct vtn_successors){.otherwise = if_false, .if_true = if_true};
}

static struct vtn_successors
find_successors(struct vtn_builder *b, const struct vtn_function *function,
                const struct vtn_block *block)
{
   struct vtn_successors next = {0};

   vtn_seek(b, block->terminator);
   if (b->in.op == SpvOpBranch)
      next.otherwise = vtn_block_operand(b, function, 1);
   else if (b->in.op == SpvOpBranchConditional)
      next = branch_successors(b, function);
   else if (b->in.op == SpvOpSwitch)
      next = switch_successors(b, function);
   return next;
}

/* A block on the path of the depth-first search. */
struct visit {
   struct vtn_block *block;
   uint32_t edges_followed;
};

/* NULL after the last. */
static struct vtn_block *
successor(const struct vtn_successors *next, uint32_t index)
{
   if (index < next->num_cases)
      return next->cases[index].target;
   if (index == next->num_cases)
      return next->otherwise;
   return index == next->num_cases + 1 ? next->if_true : NULL;
}

static struct visit
start_visit(struct vtn_builder *b, const struct vtn_function *function,
            struct vtn_block *block)
{
   block->is_reachable = block->is_on_path = true;
   block->next = find_successors(b, function, block);
   return (struct visit){block, 0};
}

/* Also tells real loops from the wrappers that compilers use to break out of.
 */
static void
follow_all_edges(struct vtn_builder *b, struct vtn_function *function)
{
   struct visit *path =
      arena_alloc(b->scratch, struct visit, function->num_blocks);
   uint32_t length = 0;

   path[length++] = start_visit(b, function, function->blocks);
   while (length) {
      struct visit *from = &path[length - 1];
      struct vtn_block *to =
         successor(&from->block->next, from->edges_followed++);

      if (!to) {
         from->block->is_on_path = false;
         length--;
      } else if (to->is_on_path) {
         to->repeats = true;
      } else {
         to->forward_edges++;
         if (!to->is_reachable)
            path[length++] = start_visit(b, function, to);
      }
   }
}

void
vtn_find_blocks(struct vtn_builder *b, struct vtn_function *function)
{
   const struct spirv_module *m = b->module;

   function->blocks =
      arena_alloc(b->scratch, struct vtn_block, function->num_blocks);
   for (uint32_t i = 0; i < function->num_blocks; i++) {
      const struct spirv_block *at = &m->blocks.data[function->first_block + i];
      function->blocks[i] = (struct vtn_block){
         .label = &m->words[at->label],
         .merge = at->merge ? &m->words[at->merge] : NULL,
         .terminator = &m->words[at->terminator],
      };
   }
   follow_all_edges(b, function);
}

const uint32_t *
vtn_next_phi(struct vtn_builder *b, const uint32_t *w)
{
   do {
      vtn_spend(b, 1);
      w += spirv_length(w);
   } while (spirv_is_remark(b->module, w));
   return spirv_opcode(w) == SpvOpPhi ? w : NULL;
}

static int
by_parent(const void *x, const void *y)
{
   uint32_t first = ((const struct vtn_phi_parent *)x)->id;
   uint32_t second = ((const struct vtn_phi_parent *)y)->id;
   return (first > second) - (first < second);
}

/* Those of the OpPhi at hand, which are sorted when they are first needed. */
static const struct vtn_phi_parent *
sorted_parents(struct vtn_builder *b, uint32_t count)
{
   struct vtn_flow *flow = b->flow;
   struct vtn_usage *phi = vtn_usage(b, b->in.w[2]);

   if (!phi->end_parent) {
      vtn_spend(b, count);
      for (uint32_t word = 3; word + 1 < b->in.length; word += 2)
         vec_push(b->scratch, &flow->parents, {b->in.w[word + 1], word});
      phi->end_parent = flow->parents.count;
      qsort(&flow->parents.data[phi->end_parent - count], count,
            sizeof(*flow->parents.data), by_parent);
   }
   return &flow->parents.data[phi->end_parent - count];
}

uint32_t
vtn_phi_source(struct vtn_builder *b, const struct vtn_block *from)
{
   uint32_t count = (b->in.length - 3) / 2;
   struct vtn_phi_parent wanted = {.id = from->label[1]};

   if (count > FEW_PARENTS) {
      const struct vtn_phi_parent *found = bsearch(
         &wanted, sorted_parents(b, count), count, sizeof(wanted), by_parent);
      if (found)
         return found->word;
   }
   for (uint32_t word = 3; word + 1 < b->in.length; word += 2) {
      if (b->in.w[word + 1] == wanted.id)
         return word;
   }
   vtn_fail(b, "it has no value for the edge from %%%u", wanted.id);
}
