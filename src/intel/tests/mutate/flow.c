/* Mutations of control flow. They keep phis in step with the edges, and leave
 * it to the validator whether the result is still structured.
 */
#include "intel/tests/mutate/draft.h"

#define MAX_WRAPPED 40

static spv_id
label_at(const struct draft *d, uint32_t at)
{
   return d->code.data[block_start(d, at)][1];
}

static bool
branches_to(const uint32_t *w, spv_id label)
{
   bool is_switch = spirv_opcode(w) == SpvOpSwitch;
   for (unsigned i = 1; i < spirv_length(w); i++) {
      if (w[i] == label && (!is_switch || i % 2 == 0))
         return true;
   }
   return false;
}

static spv_id
incoming_value(struct draft *d, const uint32_t *phi, uint32_t branch)
{
   for (unsigned i = 3; i < spirv_length(phi); i += 2) {
      if (phi[i + 1] == label_at(d, branch))
         return phi[i];
   }
   return choose_value(d, branch, phi[1]);
}

/* Gives each phi of a function one value for each edge to its block. */
static void
repair_phis(struct draft *d, uint32_t inside)
{
   uint32_t first = function_start(d, inside);

   for (uint32_t at = first; op_at(d, at) != SpvOpFunctionEnd; at++) {
      const uint32_t *phi = d->code.data[at];
      VEC(uint32_t) words = {0};
      if (spirv_opcode(phi) != SpvOpPhi)
         continue;

      vec_push(d->arena, &words, phi[1]);
      vec_push(d->arena, &words, phi[2]);
      for (uint32_t i = first; op_at(d, i) != SpvOpFunctionEnd; i++) {
         if (ends_block(op_at(d, i)) &&
             branches_to(d->code.data[i], label_at(d, at))) {
            vec_push(d->arena, &words, incoming_value(d, phi, i));
            vec_push(d->arena, &words, label_at(d, i));
         }
      }
      d->code.data[at] =
         make(d, SpvOpPhi, (struct operands){words.data, words.count});
   }
}

/* A loop's header must keep its label and its merge instruction together. */
static bool
may_split(const struct draft *d, uint32_t at)
{
   return is_gap(d, at) && op_at(d, block_end(d, at) - 1) != SpvOpLoopMerge;
}

/* Starts a block at `at`, and leaves the one before for the caller to end. */
static spv_id
split(struct draft *d, uint32_t at)
{
   spv_id old = label_at(d, at), label = new_id(d);

   for (uint32_t i = function_start(d, at); op_at(d, i) != SpvOpFunctionEnd;
        i++) {
      uint32_t *w = d->code.data[i];
      for (unsigned word = 4;
           spirv_opcode(w) == SpvOpPhi && word < spirv_length(w); word += 2)
         w[word] = w[word] == old ? label : w[word];
   }
   insert(d, at, MAKE(d, Label, label));
   return label;
}

static void
insert_all(struct draft *d, uint32_t at, uint32_t *const *code)
{
   for (; *code; code++)
      insert(d, at++, *code);
}

#define INSERT(d, at, ...) insert_all(d, at, (uint32_t *[]){__VA_ARGS__, NULL})

static spv_id
word_constant(struct draft *d, uint32_t value)
{
   return declare(d, SpvOpConstant, word_type(d), OPERANDS(value));
}

/* Few blocks have a boolean at hand, so this tests a bit of an integer. */
static spv_id
insert_condition(struct draft *d, uint32_t *at)
{
   spv_id word = choose_value(d, *at, word_type(d));
   spv_id bit = word_constant(d, 1u << draft_below(d, 3));
   spv_id masked = new_id(d), condition = new_id(d);

   insert(d, (*at)++, MAKE(d, BitwiseAnd, word_type(d), masked, word, bit));
   insert(d, (*at)++, MAKE(d, IEqual, bool_type(d), condition, masked, bit));
   return condition;
}

bool
invert_branch(struct draft *d, uint32_t at)
{
   uint32_t *w = d->code.data[at];
   if (spirv_opcode(w) != SpvOpBranchConditional)
      return false;

   spv_id condition = w[1];
   d->keeps_meaning = draft_below(d, 2);
   if (d->keeps_meaning)
      condition = new_id(d);
   d->code.data[at] = MAKE(d, BranchConditional, condition, w[3], w[2]);
   if (d->keeps_meaning)
      insert(d, is_gap(d, at) ? at : at - 1,
             MAKE(d, LogicalNot, bool_type(d), condition, w[1]));
   return true;
}

static bool
is_label_after(const struct draft *d, uint32_t at, spv_id label)
{
   while (op_at(d, at) != SpvOpFunctionEnd &&
          d->code.data[at] != d->defs.data[label])
      at++;
   return op_at(d, at) == SpvOpLabel;
}

/* The merge block or continue target of a construct around `at`, or 0. */
static spv_id
choose_exit(struct draft *d, uint32_t at)
{
   for (uint32_t i = block_start(d, at); op_at(d, i) != SpvOpFunction; i--) {
      const uint32_t *w = d->code.data[i];
      bool is_loop = spirv_opcode(w) == SpvOpLoopMerge;
      if (!is_loop && spirv_opcode(w) != SpvOpSelectionMerge)
         continue;
      if (!is_label_after(d, at, w[1]))
         continue;
      if (is_loop)
         return is_label_after(d, at, w[2]) ? w[1 + draft_below(d, 2)] : 0;
      if (op_at(d, i + 1) == SpvOpSwitch && draft_below(d, 2))
         return w[1];
   }
   return 0;
}

bool
redirect_branch(struct draft *d, uint32_t at)
{
   uint32_t *w = d->code.data[at];
   if (spirv_opcode(w) != SpvOpBranch &&
       spirv_opcode(w) != SpvOpBranchConditional)
      return false;

   spv_id target = choose_exit(d, at);
   if (!target || branches_to(w, target))
      return false;
   w[spirv_opcode(w) == SpvOpBranch ? 1 : 2 + draft_below(d, 2)] = target;
   repair_phis(d, at);
   return true;
}

/* A break, a continue, a return or a dead end; NULL if none is possible. */
static uint32_t *
choose_jump(struct draft *d, uint32_t at)
{
   spv_id target = choose_exit(d, at);
   spv_id type = d->code.data[function_start(d, at)][1];

   if (target && draft_below(d, 5))
      return MAKE(d, Branch, target);
   if (draft_below(d, 4))
      return NULL;
   if (!draft_below(d, 3))
      return make(
         d, d->is_fragment && draft_below(d, 4) ? SpvOpKill : SpvOpUnreachable,
         NO_OPERANDS);
   if (spirv_opcode(d->defs.data[type]) == SpvOpTypeVoid)
      return make(d, SpvOpReturn, NO_OPERANDS);

   spv_id value = choose_value(d, at, type);
   return value ? MAKE(d, ReturnValue, value) : NULL;
}

/* Makes the statements from `at` up to `end` conditional. */
static void
guard(struct draft *d, uint32_t at, uint32_t end, uint32_t *jump)
{
   spv_id body = new_id(d), merge = split(d, end);

   insert(d, end, jump ? jump : MAKE(d, Branch, merge));
   spv_id condition = insert_condition(d, &at);
   INSERT(d, at, MAKE(d, SelectionMerge, merge, SpvSelectionControlMaskNone),
          MAKE(d, BranchConditional, condition, body, merge),
          MAKE(d, Label, body));
}

bool
add_jump(struct draft *d, uint32_t at)
{
   uint32_t *jump = may_split(d, at) ? choose_jump(d, at) : NULL;
   if (!jump)
      return false;

   guard(d, at, at, jump);
   repair_phis(d, at);
   return true;
}

bool
wrap_in_if(struct draft *d, uint32_t at)
{
   if (!may_split(d, at) || result_of(d->code.data[at]) ||
       ends_block(op_at(d, at)) || !is_gap(d, at + 1))
      return false;

   guard(d, at, at + 1, NULL);
   return true;
}

/* The loop tests at its end, so its values stay visible after it. */
bool
wrap_in_loop(struct draft *d, uint32_t at)
{
   if (!may_split(d, at))
      return false;
   uint32_t end =
      at + draft_below(d, 1 + MIN2(block_end(d, at) - at, MAX_WRAPPED));
   if (end == at || !is_gap(d, end))
      return false;

   spv_id word = word_type(d), one = word_constant(d, 1);
   unsigned repeats = draft_below(d, 4);
   spv_id mask = word_constant(d, repeats);
   spv_id source = draft_below(d, 2) ? mask : choose_value(d, at, word);
   spv_id before = label_at(d, at), merge = split(d, end);
   spv_id header = new_id(d), body = new_id(d), latch = new_id(d);
   spv_id last = new_id(d), counter = new_id(d), next = new_id(d),
          again = new_id(d);

   INSERT(d, end, MAKE(d, Branch, latch), MAKE(d, Label, latch),
          MAKE(d, IAdd, word, next, counter, one),
          MAKE(d, ULessThan, bool_type(d), again, counter, last),
          MAKE(d, BranchConditional, again, header, merge));
   spv_id zero = word_constant(d, 0);
   INSERT(d, at, MAKE(d, BitwiseAnd, word, last, source, mask),
          MAKE(d, Branch, header), MAKE(d, Label, header),
          MAKE(d, Phi, word, counter, zero, before, next, latch),
          MAKE(d, LoopMerge, merge, latch, draft_below(d, 3)),
          MAKE(d, Branch, body), MAKE(d, Label, body));
   d->keeps_meaning = !repeats;
   return true;
}
