/* Tries every rewrite rule on edge values, both as it is written and as the
 * builder applies it.
 */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include "compiler/nir/nir_passes.h"

#include <cmocka.h>

#define MAX_NAMES 5
#define MAX_INSTRS 64
#define TRIALS 2000
#define TOLERANCE 1e-5f

struct term {
   enum {
      OPERATION,
      VARIABLE,
      CONSTANT,
      LITERAL
   } kind;
   unsigned size;
   uint64_t value; /* An opcode, the number of a name, or bits. */
   const struct term *srcs[NIR_INLINE_SRCS];
};

static const struct rule {
   const char *text;
   const struct term *pattern, *replacement, *condition;
   bool inexact, late;
} rules[] = {
#include "compiler/nir/tests/rule_cases.h"
};

static const uint64_t edge_values[] = {
   /* clang-format off */
   /* Integers, which are also denormals and NaNs. */
   0, 1, 2, 3, 8, 16, 24, 31, 32, 33, 0xff, 0xffff, 0xffff0000, 0x7fffffff, -1, -2,
   -16, 0x100000000, 0x8000000000000001,
   /* -0, the ends of the denormals and normals, infinities and a NaN. */
   0x80000000, 0x80000001, 0x007fffff, 0x00800000, 0x80800000, 0x7f7fffff,
   0xff7fffff, 0x7f800000, 0xff800000, 0x7fc00000,
   /* 1 and its neighbours, -1, halves, 2, 3, -1e-10, and 2 to the 23, 31, 32. */
   0x3f7fffff, 0x3f800000, 0x3f800001, 0xbf800000, 0x3f000000, 0xbf000000,
   0x3fc00000, 0xc0200000, 0x40000000, 0x40400000, 0xaedbe6ff, 0x4b000000,
   0x4f000000, 0xcf000000, 0x4f800000,
   /* clang-format on */
};

/* On these, even inexact rules must be nearly right. */
static const float tame_values[] = {0, 1, -1, 0.5f, -0.3f, 2, 2.7f, -3.25f, 7};

struct trial {
   const struct rule *rule;
   uint64_t names[MAX_NAMES];
   bool finite; /* Every float that was computed. */
   arena arena, scratch;
};

static void
choose_values(struct trial *t, unsigned number, bool tame)
{
   /* The first two names go through all pairs. */
   unsigned count = tame ? ARRAY_SIZE(tame_values) : ARRAY_SIZE(edge_values);
   unsigned seed = number;
   for (unsigned i = 0; i < MAX_NAMES; i++, number /= count) {
      unsigned pick = (i < 2 ? number : (unsigned)rand_r(&seed)) % count;
      t->names[i] = tame ? float_to_bits(tame_values[pick]) : edge_values[pick];
   }
   t->finite = true;
}

static uint64_t
evaluate(struct trial *t, const struct term *term)
{
   if (term->kind == LITERAL)
      return term->value;
   if (term->kind != OPERATION) {
      uint64_t bits = t->names[term->value];
      return term->size == 1 ? bit_count(bits) & 1
                             : bits & bit_mask(term->size);
   }

   const struct nir_op_info *info = &nir_op_infos[term->value];
   uint64_t srcs[NIR_INLINE_SRCS];
   for (unsigned i = 0; i < info->num_srcs; i++)
      srcs[i] = evaluate(t, term->srcs[i]);

   uint64_t result = nir_eval_alu(0, term->value, term->size,
                                  term->srcs[info->sized_src]->size, srcs);
   if (info->result_type == NIR_TYPE_FLOAT)
      t->finite &= isfinite(bits_to_float(result)) != 0;
   return result;
}

static nir_ref
build(struct trial *t, nir_builder *b, const struct term *term)
{
   if (term->kind == VARIABLE)
      return nir_load_push_constant(b, 1, term->size,
                                    nir_imm_int(b, term->value));
   if (term->kind != OPERATION)
      return nir_imm(b, term->size, evaluate(t, term));

   unsigned count = nir_op_infos[term->value].num_srcs;
   nir_ref srcs[NIR_INLINE_SRCS];
   for (unsigned i = 0; i < count; i++)
      srcs[i] = build(t, b, term->srcs[i]);
   return nir_build(b, term->value, 1, term->size, srcs, count, 0);
}

/* Runs a shader as far as its store, and returns what that stores. */
static uint64_t
run(struct trial *t, const nir_shader *s)
{
   uint64_t values[MAX_INSTRS] = {0};
   assert_in_range(s->instrs.count, 0, MAX_INSTRS);
   for (nir_ref ref = 1;; ref++) {
      const nir_instr *instr = nir_instr_at(s, ref);
      uint64_t srcs[] = {values[instr->src[0]], values[instr->src[1]],
                         values[instr->src[2]]};
      if (instr->op == nir_op_store_shared)
         return srcs[1];

      if (instr->op == nir_op_const) {
         values[ref] = instr->value;
      } else if (instr->op == nir_op_load_push_constant) {
         values[ref] = evaluate(
            t, &(struct term){VARIABLE, instr->bit_size, srcs[0], {0}});
      } else {
         nir_ref sized = instr->src[nir_op_infos[instr->op].sized_src];
         values[ref] = nir_eval_alu(0, instr->op, instr->bit_size,
                                    nir_instr_at(s, sized)->bit_size, srcs);
      }
   }
}

static const nir_shader *
compile(struct trial *t, const struct term *term, uint16_t flags, bool late)
{
   nir_builder b;
   nir_builder_init(&b, &t->arena, &t->scratch);
   b.flags = flags;
   nir_ref value = build(t, &b, term);
   nir_store_shared(&b, nir_imm_int(&b, 0), &value, 1);

   struct nir_pass_runner r = {
      .shader = b.shader, .arena = &t->arena, .scratch = &t->scratch};
   if (late)
      NIR_PASS(&r, nir_opt_late);
   return r.shader;
}

static bool
is_float(const struct term *term)
{
   if (term->kind != OPERATION)
      return false;
   if (term->value == nir_op_bcsel)
      return is_float(term->srcs[1]) || is_float(term->srcs[2]);
   return nir_op_infos[term->value].result_type == NIR_TYPE_FLOAT;
}

static void
expect(const struct trial *t, const char *what, uint64_t want, uint64_t got,
       bool roughly)
{
   float a = bits_to_float(want), b = bits_to_float(got);
   bool close = roughly ? fabsf(a - b) <= TOLERANCE * fmaxf(1, fabsf(a))
                        : isnan(a) && isnan(b);
   if (want == got || (close && is_float(t->rule->pattern)))
      return;

   fail_msg("%s, %s: %#llx for %#llx from %#llx, %#llx, %#llx", t->rule->text,
            what, (unsigned long long)got, (unsigned long long)want,
            (unsigned long long)t->names[0], (unsigned long long)t->names[1],
            (unsigned long long)t->names[2]);
}

/* A trial returns whether it has shown what it is meant to. */
static void
try_all_rules(bool (*trial)(struct trial *t), bool tame, unsigned count,
              bool once_is_enough)
{
   struct error error;
   struct error_exit exit = {.error = &error};
   struct trial t;
   arena_init(&t.arena, &exit);
   arena_init(&t.scratch, &exit);
   if (setjmp(exit.jump))
      fail_msg("%s", error.message);

   for (t.rule = rules; t.rule < rules + ARRAY_SIZE(rules); t.rule++) {
      bool shown = false;
      for (unsigned number = 0; number < count && !(shown && once_is_enough);
           number++) {
         choose_values(&t, number, tame);
         shown |= trial(&t);
         arena_reset(&t.arena);
         arena_reset(&t.scratch);
      }
      if (!shown)
         fail_msg("%s: no trial applies", t.rule->text);
   }
   arena_finish(&t.arena);
   arena_finish(&t.scratch);
}

static bool
keeps_every_bit(struct trial *t)
{
   if (t->rule->inexact)
      return true;
   if (!evaluate(t, t->rule->condition))
      return false;

   expect(t, "as written", evaluate(t, t->rule->pattern),
          evaluate(t, t->rule->replacement), false);
   return true;
}

static void
exact_rules_keep_every_bit(UNUSED void **state)
{
   try_all_rules(keeps_every_bit, false, 10 * TRIALS, false);
}

static bool
is_nearly_right(struct trial *t)
{
   const struct rule *rule = t->rule;
   if (!rule->inexact)
      return true;

   uint64_t want = evaluate(t, rule->pattern);
   if (!t->finite || !evaluate(t, rule->condition))
      return false;

   expect(t, "as written", want, evaluate(t, rule->replacement), true);
   expect(t, "as built", want, run(t, compile(t, rule->pattern, 0, rule->late)),
          true);
   return true;
}

static void
inexact_rules_are_nearly_right(UNUSED void **state)
{
   try_all_rules(is_nearly_right, true, TRIALS / 4, false);
}

static bool
is_built_exactly(struct trial *t)
{
   const nir_shader *s = compile(t, t->rule->pattern, NIR_EXACT, t->rule->late);
   expect(t, "as built", evaluate(t, t->rule->pattern), run(t, s), false);
   return true;
}

static void
exact_code_keeps_every_bit(UNUSED void **state)
{
   try_all_rules(is_built_exactly, false, TRIALS, false);
}

/* Whether the pattern ends as the same operations as the replacement. */
static bool
is_applied(struct trial *t)
{
   if (!evaluate(t, t->rule->condition))
      return false;

   int balance[nir_op_count] = {0};
   const nir_shader *s = compile(t, t->rule->pattern, 0, true);
   nir_foreach_ref(s, ref)
      balance[nir_op_at(s, ref)]++;
   s = compile(t, t->rule->replacement, 0, true);
   nir_foreach_ref(s, ref)
      balance[nir_op_at(s, ref)]--;
   return !memcmp(balance, (int[nir_op_count]){0}, sizeof(balance));
}

static void
every_rule_is_applied(UNUSED void **state)
{
   try_all_rules(is_applied, false, TRIALS, true);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(exact_rules_keep_every_bit),
      cmocka_unit_test(inexact_rules_are_nearly_right),
      cmocka_unit_test(exact_code_keeps_every_bit),
      cmocka_unit_test(every_rule_is_applied),
   };
   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
