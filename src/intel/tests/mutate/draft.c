/* Reads, edits and writes a draft, and chooses its mutations. */
#include "intel/tests/mutate/draft.h"

#include "intel/tests/mutate/mutate.h"
#include "intel/tests/random/random_program.h"

#define BOUND_WORD 3
#define MAX_MUTATIONS 3
#define MAX_PLACES_TRIED 50

uint32_t
draft_below(struct draft *d, uint32_t limit)
{
   assert(limit);
   return next_random(d->random) % limit;
}

spv_id
result_of(const uint32_t *w)
{
   unsigned word = spirv_op_info(spirv_opcode(w))->result_word;
   return word ? w[word] : 0;
}

spv_id
type_of(const struct draft *d, spv_id id)
{
   const uint32_t *w = id < d->defs.count ? d->defs.data[id] : NULL;
   return w && spirv_op_info(spirv_opcode(w))->result_word == 2 &&
                spirv_opcode(w) != SpvOpFunction
             ? w[1]
             : 0;
}

const uint32_t *
scalar_of(const struct draft *d, spv_id type)
{
   const uint32_t *w = d->defs.data[type];
   if (w && spirv_opcode(w) == SpvOpTypeVector)
      return d->defs.data[w[2]];
   return w && spirv_opcode(w) >= SpvOpTypeBool &&
                spirv_opcode(w) <= SpvOpTypeFloat
             ? w
             : NULL;
}

spv_id
new_id(struct draft *d)
{
   vec_push(d->arena, &d->defs, NULL);
   return d->defs.count - 1;
}

static uint32_t *
note_result(struct draft *d, uint32_t *w)
{
   if (result_of(w))
      d->defs.data[result_of(w)] = w;
   return w;
}

uint32_t *
make(struct draft *d, SpvOp op, struct operands operands)
{
   uint32_t *w = arena_alloc(d->arena, uint32_t, operands.count + 1);
   w[0] = (operands.count + 1) << SpvWordCountShift | op;
   for (unsigned i = 0; i < operands.count; i++)
      w[i + 1] = operands.words[i];
   return note_result(d, w);
}

void
insert(struct draft *d, uint32_t at, uint32_t *w)
{
   vec_push(d->arena, &d->code, NULL);
   memmove(&d->code.data[at + 1], &d->code.data[at],
           (d->code.count - 1 - at) * sizeof(w));
   d->code.data[at] = w;
}

uint32_t *
take_out(struct draft *d, uint32_t at)
{
   uint32_t *w = d->code.data[at];
   memmove(&d->code.data[at], &d->code.data[at + 1],
           (--d->code.count - at) * sizeof(w));
   return w;
}

spv_id
declare(struct draft *d, SpvOp op, spv_id type, struct operands operands)
{
   uint32_t words[2 + 4] = {type}, count = type ? 2 : 1;
   size_t bytes = operands.count * sizeof(uint32_t);

   assert(count + operands.count <= ARRAY_SIZE(words));
   for (unsigned i = 0; i < operands.count; i++)
      words[count + i] = operands.words[i];
   for (spv_id id = 1; id < d->defs.count; id++) {
      const uint32_t *w = d->defs.data[id];
      if (w && spirv_opcode(w) == op && type_of(d, id) == type &&
          spirv_length(w) == 1 + count + operands.count &&
          !memcmp(&w[1 + count], &words[count], bytes))
         return id;
   }
   words[count - 1] = new_id(d);
   vec_push(d->arena, &d->globals,
            make(d, op, (struct operands){words, count + operands.count}));
   return words[count - 1];
}

spv_id
bool_type(struct draft *d)
{
   return declare(d, SpvOpTypeBool, 0, NO_OPERANDS);
}

spv_id
word_type(struct draft *d)
{
   return declare(d, SpvOpTypeInt, 0, OPERANDS(32, 0));
}

bool
ends_block(SpvOp op)
{
   return (op >= SpvOpBranch && op <= SpvOpUnreachable) ||
          op == SpvOpTerminateInvocation;
}

uint32_t
block_start(const struct draft *d, uint32_t at)
{
   while (op_at(d, at) != SpvOpLabel)
      at--;
   return at;
}

uint32_t
block_end(const struct draft *d, uint32_t at)
{
   while (!ends_block(op_at(d, at)))
      at++;
   return at;
}

uint32_t
function_start(const struct draft *d, uint32_t at)
{
   while (op_at(d, at) != SpvOpFunction)
      at--;
   return at;
}

bool
is_gap(const struct draft *d, uint32_t at)
{
   SpvOp op = op_at(d, at), before = op_at(d, at - 1);
   return op != SpvOpLabel && op != SpvOpPhi && op != SpvOpVariable &&
          (op < SpvOpFunction || op > SpvOpFunctionEnd) &&
          before != SpvOpLoopMerge && before != SpvOpSelectionMerge &&
          before != SpvOpFunctionEnd && !ends_block(before);
}

static void
read_module(struct draft *d, struct module module)
{
   uint32_t *w = arena_copy(d->arena, module.words, module.size);
   const uint32_t *end = w + module.size / sizeof(*w);

   d->header = w;
   d->defs.count = d->defs.capacity = d->header[BOUND_WORD];
   d->defs.data = arena_zalloc(d->arena, uint32_t *, d->defs.count);
   for (w += SPIRV_HEADER_WORDS; w < end; w += spirv_length(w)) {
      if (!d->first_global &&
          spirv_op_info(spirv_opcode(w))->op_class == SPIRV_CLASS_TYPE)
         d->first_global = d->code.count;
      if (!d->first_function && spirv_opcode(w) == SpvOpFunction)
         d->first_function = d->code.count;
      if (spirv_opcode(w) == SpvOpEntryPoint)
         d->is_fragment = w[1] == SpvExecutionModelFragment;
      /* The front end's choices for these may differ after any change. */
      d->keeps_meaning &= spirv_opcode(w) != SpvOpUndef &&
                          spirv_opcode(w) != SpvOpKill &&
                          spirv_opcode(w) != SpvOpUnreachable;
      vec_push(d->arena, &d->code, note_result(d, w));
   }
}

static struct module
write_module(struct draft *d)
{
   VEC(uint32_t) words = {0};

   while (d->globals.count)
      insert(d, d->first_function, vec_pop(&d->globals));
   while (d->decorations.count)
      insert(d, d->first_global, vec_pop(&d->decorations));

   d->header[BOUND_WORD] = d->defs.count;
   for (unsigned i = 0; i < SPIRV_HEADER_WORDS; i++)
      vec_push(d->arena, &words, d->header[i]);
   vec_foreach(&d->code, w) {
      for (uint32_t i = 0; i < spirv_length(*w); i++)
         vec_push(d->arena, &words, (*w)[i]);
   }
   return (struct module){words.data, words.count * sizeof(uint32_t)};
}

/* Returns whether the chosen mutation found a place. */
static bool
apply_mutation(struct draft *d)
{
   static bool (*const mutations[])(struct draft *, uint32_t) = {
      change_operand, change_operand,   change_operand,   nudge_constant,
      nudge_constant, change_opcode,    change_opcode,    change_opcode,
      change_literal, insert_operation, insert_operation, insert_operation,
      add_decoration, drop_statement,   repeat_statement, move_up,
      invert_branch,  redirect_branch,  add_jump,         add_jump,
      wrap_in_loop,   wrap_in_loop,     wrap_in_if,       change_declaration,
   };
   bool (*mutation)(struct draft *, uint32_t) = DRAFT_ONE_OF(d, mutations);
   bool kept_meaning = d->keeps_meaning;

   for (unsigned i = 0; i < MAX_PLACES_TRIED; i++) {
      uint32_t at = draft_below(d, d->code.count - d->first_function);
      d->keeps_meaning = false;
      if (mutation(d, d->first_function + at)) {
         d->keeps_meaning &= kept_meaning;
         return true;
      }
   }
   d->keeps_meaning = kept_meaning;
   return false;
}

struct mutant
mutate(struct module parent, uint64_t *random, arena *a)
{
   struct draft d = {.arena = a, .random = random, .keeps_meaning = true};

   read_module(&d, parent);
   for (unsigned left = 1 + next_random(random) % MAX_MUTATIONS; left > 0;)
      left -= apply_mutation(&d);
   return (struct mutant){write_module(&d), d.keeps_meaning};
}
