/* Changes SPIR-V by operands and instructions. Changes to bytes would seldom
 * get past the parser, and hardly ever past the checks of types.
 */
#include "intel/tests/fuzz/fuzz.h"
#include "intel/tests/fuzz/spirv_input.h"

#define MAX_INSTRUCTIONS 8192
#define MAX_COPIED_WORDS 32
#define TRIES 400

struct mutant {
   struct dice dice;
   uint32_t *words;
   size_t count, room;

   /* The module that is being changed. */
   uint32_t *header;
   uint32_t *instructions[MAX_INSTRUCTIONS];
   uint32_t num_instructions;
};

static const struct spirv_op_info *
info_of(const uint32_t *w)
{
   return spirv_op_info(spirv_opcode(w));
}

/* Its id, or 0. */
static uint32_t
result_of(const uint32_t *w)
{
   uint32_t word = info_of(w)->result_word;
   return word && word < spirv_length(w) ? w[word] : 0;
}

static bool
choose_module(struct mutant *m)
{
   size_t start = 0, end = 0;

   for (size_t at = 0, seen = 0, next; at < m->count; at = next) {
      next = module_end(m->words, at, m->count);
      if (!roll(&m->dice, ++seen)) {
         start = at;
         end = next;
      }
   }

   m->header = m->words + start;
   m->num_instructions = 0;
   for (size_t at = start + SPIRV_HEADER_WORDS, length;
        at < end && (length = spirv_length(m->words + at)) &&
        length <= end - at && m->num_instructions < MAX_INSTRUCTIONS;
        at += length)
      m->instructions[m->num_instructions++] = m->words + at;
   return m->num_instructions;
}

static uint32_t *
any_instruction(struct mutant *m)
{
   return m->instructions[roll(&m->dice, m->num_instructions)];
}

static uint32_t
count_like(const struct mutant *m, const uint32_t *w)
{
   uint32_t count = 0;
   for (uint32_t i = 0; i < m->num_instructions; i++)
      count += spirv_opcode(m->instructions[i]) == spirv_opcode(w);
   return count;
}

/* Favours rare opcodes, or most changes would be to names, loads and stores. */
static uint32_t *
choose_instruction(struct mutant *m)
{
   for (;;) {
      uint32_t *w = any_instruction(m);
      bool is_text =
         spirv_opcode(w) > SpvOpUndef && spirv_opcode(w) < SpvOpExtInst;
      if (roll(&m->dice, count_like(m, w) + (is_text ? 30 : 0)) < 3)
         return w;
   }
}

static const uint32_t *
definition(const struct mutant *m, uint32_t id)
{
   for (uint32_t i = 0; id && i < m->num_instructions; i++) {
      if (result_of(m->instructions[i]) == id)
         return m->instructions[i];
   }
   return NULL;
}

/* Values of one type, or two types, or two labels and the like. */
static bool
are_alike(const uint32_t *a, const uint32_t *b)
{
   if (info_of(a)->result_word != info_of(b)->result_word)
      return false;
   if (info_of(a)->result_word == 2)
      return a[1] == b[1];
   return info_of(a)->op_class == info_of(b)->op_class;
}

/* Mostly an id that is like this one, and is defined before its user. */
static uint32_t
other_id(struct mutant *m, uint32_t id, const uint32_t *user)
{
   const uint32_t *old = roll(&m->dice, 4) ? definition(m, id) : NULL;
   bool may_follow = (old && old > user) || !roll(&m->dice, 8);

   for (unsigned i = 0; i < TRIES; i++) {
      const uint32_t *w = any_instruction(m);
      if (result_of(w) && w != old && (may_follow || w < user) &&
          (!old || are_alike(old, w)))
         return result_of(w);
   }
   return roll(&m->dice, m->header[BOUND_WORD] + 1);
}

/* Replaces `removed` words at `at` by `added` others, if there is room. */
static bool
splice(struct mutant *m, uint32_t *at, size_t removed, const uint32_t *words,
       size_t added)
{
   if (m->count - removed + added > m->room)
      return false;

   memmove(at + added, at + removed, 4 * (m->words + m->count - at - removed));
   memcpy(at, words, 4 * added);
   m->count += added - removed;
   return true;
}

static void
change_operand(struct mutant *m, uint32_t *w)
{
   const struct spirv_op_info *info = info_of(w);
   uint32_t word = 1 + roll(&m->dice, spirv_length(w) - 1);

   if (word == info->result_word)
      word = spirv_length(w) - 1;
   if (word >= spirv_length(w))
      return;

   /* What follows an operand mask is not marked as an id. */
   if (spirv_word_is_id(info, word) || (word == 1 && info->result_word == 2) ||
       (word > info->min_words && roll(&m->dice, 2)))
      w[word] = other_id(m, w[word], w);
   else
      w[word] = fuzz_change_word(&m->dice, w[word]);
}

static void
change_opcode(struct mutant *m, uint32_t *w)
{
   const struct spirv_op_info *old = info_of(w);
   uint32_t length = spirv_length(w);
   bool keeps_class = roll(&m->dice, 4);

   if (spirv_opcode(w) == SpvOpExtInst && length >= SPIRV_FIRST_EXT_OPERAND) {
      w[SPIRV_FIRST_EXT_OPERAND - 1] = roll(&m->dice, SPIRV_GLSL_END);
      return;
   }
   for (unsigned i = 0; i < TRIES; i++) {
      uint32_t near = (spirv_opcode(w) + roll(&m->dice, 17) - 8) & 0xffff;
      uint32_t op = i == 0  ? near
                    : i % 2 ? roll(&m->dice, SpvOpPtrDiff + 1)
                            : roll(&m->dice, SPIRV_OPCODE_END);
      const struct spirv_op_info *info = spirv_op_info(op);
      if (info->name && info->result_word == old->result_word &&
          info->min_words <= length && length <= (info->max_words ?: length) &&
          (!keeps_class || info->op_class == old->op_class)) {
         w[0] = length << SpvWordCountShift | op;
         return;
      }
   }
}

static void
change_length(struct mutant *m, uint32_t *w)
{
   uint32_t length = spirv_length(w), last = w[length - 1];
   uint32_t word =
      roll(&m->dice, 2) ? other_id(m, last, w) : 1u << roll(&m->dice, 8) >> 1;

   if (length > 1 && roll(&m->dice, 2)) {
      splice(m, w + length - 1, 1, &word, 0);
      w[0] -= 1u << SpvWordCountShift;
   } else if (splice(m, w + length, 0, &word, 1)) {
      w[0] += 1u << SpvWordCountShift;
   }
}

static void
redirect_uses(struct mutant *m, const uint32_t *after, uint32_t from,
              uint32_t to)
{
   for (uint32_t i = 0; from && i < m->num_instructions; i++) {
      uint32_t *w = m->instructions[i];
      for (uint32_t word = 1; w > after && word < spirv_length(w); word++) {
         if (w[word] == from && (spirv_word_is_id(info_of(w), word) ||
                                 (word == 1 && info_of(w)->result_word == 2)))
            w[word] = to;
      }
   }
}

static void
replace_result(struct mutant *m, uint32_t *w)
{
   redirect_uses(m, w, result_of(w), other_id(m, result_of(w), w));
}

static void
remove_instruction(struct mutant *m, uint32_t *w)
{
   replace_result(m, w);
   splice(m, w, spirv_length(w), m->words, 0);
}

/* The copy takes over the later uses of the original, or of a value like it. */
static void
copy_instruction(struct mutant *m, uint32_t *w)
{
   uint32_t copy[MAX_COPIED_WORDS], length = spirv_length(w);
   uint32_t *before = MAX2(w, any_instruction(m));

   if (length > ARRAY_SIZE(copy))
      return;
   memcpy(copy, w, 4 * (size_t)length);
   if (result_of(w)) {
      uint32_t id = copy[info_of(w)->result_word] = m->header[BOUND_WORD]++;
      redirect_uses(m, before, other_id(m, result_of(w), before), id);
   }
   splice(m, before + spirv_length(before), 0, copy, length);
}

static void
move_instruction(struct mutant *m, uint32_t *w)
{
   uint32_t copy[MAX_COPIED_WORDS], length = spirv_length(w);
   uint32_t *to = any_instruction(m);

   if (length > ARRAY_SIZE(copy))
      return;
   memcpy(copy, w, 4 * (size_t)length);
   splice(m, w, length, copy, 0);
   splice(m, to > w ? to - length : to, 0, copy, length);
}

/* Adds a decoration or an execution mode, beside another. */
static void
annotate(struct mutant *m, uint32_t *w)
{
   for (unsigned i = 0; i < TRIES; i++) {
      uint32_t *other = any_instruction(m);
      SpvOp op = spirv_opcode(other);
      if (spirv_length(other) < 3 ||
          (op != SpvOpDecorate && op != SpvOpExecutionMode))
         continue;

      uint32_t length = 3 + roll(&m->dice, 2);
      const uint32_t added[] = {
         length << SpvWordCountShift | op,
         op == SpvOpDecorate && roll(&m->dice, 2) ? result_of(w) : other[1],
         roll(&m->dice, SpvDecorationAlignment + 1),
         fuzz_change_word(&m->dice, 0),
      };
      splice(m, other, 0, added, length);
      return;
   }
}

static void
change_options(struct mutant *m, UNUSED uint32_t *w)
{
   m->words[OPTIONS_WORD] = jrand48(m->dice.state);
}

static void
damage(struct mutant *m, UNUSED uint32_t *w)
{
   uint32_t at = roll(&m->dice, m->count);

   if (!roll(&m->dice, 8))
      m->count = at;
   else if (m->count)
      m->words[at] = fuzz_change_word(&m->dice, m->words[at]);
}

size_t
LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
   /* The more often one is listed, the more often it is chosen. */
   static void (*const changes[])(struct mutant *, uint32_t *) = {
      change_operand,   change_operand, change_operand,     change_operand,
      change_operand,   change_operand, change_opcode,      change_opcode,
      change_length,    replace_result, remove_instruction, copy_instruction,
      move_instruction, annotate,       change_options,     damage,
   };
   static struct mutant m;

   m.dice = dice_from(seed);
   m.words = (uint32_t *)data;
   m.count = size / 4;
   m.room = room / 4;
   if (choose_module(&m))
      changes[roll(&m.dice, ARRAY_SIZE(changes))](&m, choose_instruction(&m));
   else
      damage(&m, NULL);
   return MAX2(4 * m.count, 1);
}

/* Where a module starts, or the end. */
static size_t
choose_boundary(struct dice *dice, const uint8_t *data, size_t size)
{
   size_t at = 0;
   while (at < size / 4 && roll(dice, 2))
      at = module_end((const uint32_t *)data, at, size / 4);
   return 4 * at;
}

/* Links stages that were not written for each other. */
size_t
LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size,
                          const uint8_t *second, size_t second_size,
                          uint8_t *out, size_t room, unsigned seed)
{
   struct dice dice = dice_from(seed);
   size_t kept = choose_boundary(&dice, first, first_size);
   size_t skipped = choose_boundary(&dice, second, second_size);

   if (!kept || skipped == second_size || kept + second_size - skipped > room)
      return 0;
   memcpy(mempcpy(out, first, kept), second + skipped, second_size - skipped);
   return kept + second_size - skipped;
}
