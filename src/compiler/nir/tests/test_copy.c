/* Seeded random shaders, dense in the control flow that copying simplifies,
 * must do the same in the interpreter before and after each pass.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include "compiler/nir/interp/nir_interp.h"
#include "compiler/nir/nir_passes.h"
#include "compiler/nir/nir_text.h"

#include <cmocka.h>

#define SEEDS 4000
#define LANES 8
#define CELLS 4 /* Of memory for each lane. */
#define VALUES 3
#define MAX_DEPTH 4

/* The values that statements read and replace. */
struct values {
   nir_ref at[VALUES];
};

typedef VEC(struct values) exit_list;

struct generator {
   nir_builder b;
   unsigned seed, depth;
   nir_ref buffer, lane_offset, conditions[VALUES];
   struct values now;
   exit_list *exits; /* Of the innermost loop. */
};

static unsigned
pick(struct generator *g, unsigned count)
{
   return (unsigned)rand_r(&g->seed) % count;
}

static nir_ref
any_value(struct generator *g)
{
   return pick(g, 4) ? g->now.at[pick(g, VALUES)]
                     : nir_imm_int(&g->b, pick(g, 9));
}

static nir_ref
any_condition(struct generator *g)
{
   nir_builder *b = &g->b;
   switch (pick(g, 4)) {
   case 0: return nir_imm_bool(b, pick(g, 3) != 0);
   case 1: return g->conditions[pick(g, VALUES)];
   default: {
      nir_ref value = any_value(g);
      nir_ref bit = nir_iand(b, value, nir_imm_int(b, 1u << pick(g, 3)));
      return nir_ine(b, bit, nir_imm_int(b, 0));
   }
   }
}

static void
add_break(struct generator *g, nir_ref condition)
{
   vec_push(g->b.arena, g->exits, g->now);
   nir_break_if(&g->b, condition);
}

static void add_statements(struct generator *g, unsigned count);

static void
add_if(struct generator *g)
{
   struct values before = g->now;
   nir_push_if(&g->b, any_condition(g));
   add_statements(g, pick(g, 3));
   struct values then = g->now;
   g->now = before;
   nir_push_else(&g->b);
   add_statements(g, pick(g, 3));
   nir_pop_if(&g->b);
   for (unsigned i = 0; i < VALUES; i++)
      g->now.at[i] = nir_if_phi(&g->b, then.at[i], g->now.at[i]);
}

static void
join_exits(struct generator *g, const exit_list *exits)
{
   nir_ref *column = arena_alloc(g->b.arena, nir_ref, exits->count);
   for (unsigned i = 0; i < VALUES; i++) {
      for (unsigned exit = 0; exit < exits->count; exit++)
         column[exit] = exits->data[exit].at[i];
      g->now.at[i] = nir_exit_phi(&g->b, column, exits->count);
   }
}

static void
add_loop(struct generator *g)
{
   nir_builder *b = &g->b;
   exit_list exits = {0}, *outer = g->exits;
   g->exits = &exits;

   nir_ref zero = nir_imm_int(b, 0);
   nir_push_loop(b);
   nir_ref count = nir_loop_phi(b, zero);
   for (unsigned i = 0; i < VALUES; i++)
      g->now.at[i] = nir_loop_phi(b, g->now.at[i]);
   struct values phis = g->now;

   nir_set_back_edge(b, count, nir_iadd(b, count, nir_imm_int(b, 1)));
   add_statements(g, pick(g, 4));
   add_break(g, pick(g, 2) ? nir_imm_bool(b, true)
                           : nir_uge(b, count, nir_imm_int(b, 2)));
   add_statements(g, pick(g, 2));
   for (unsigned i = 0; i < VALUES; i++)
      nir_set_back_edge(b, phis.at[i], g->now.at[i]);
   nir_pop_loop(b);

   join_exits(g, &exits);
   g->exits = outer;
}

static void
add_statement(struct generator *g)
{
   static const nir_op ops[] = {nir_op_iadd, nir_op_imul, nir_op_ixor,
                                nir_op_ishl};
   nir_builder *b = &g->b;
   nir_ref *target = &g->now.at[pick(g, VALUES)];
   nir_ref srcs[] = {any_value(g), g->now.at[0]};
   unsigned kind = pick(g, 24);

   if (kind < 6 && g->depth < MAX_DEPTH) {
      add_if(g);
   } else if (kind < 9 && g->depth < MAX_DEPTH) {
      add_loop(g);
   } else if (kind < 14 && g->exits) {
      add_break(g, any_condition(g));
   } else if (kind == 14) {
      nir_build(b, pick(g, 2) ? nir_op_demote_if : nir_op_terminate_if, 0, 0,
                &g->conditions[pick(g, VALUES)], 1, 0);
   } else if (kind == 15) {
      *target = nir_ballot(b, any_condition(g));
   } else if (kind == 16) {
      nir_store_var(b, nir_imm_int(b, 0), srcs[0], pick(g, 2), 0, 1);
   } else if (kind == 17) {
      *target = nir_load_var(b, nir_imm_int(b, 0), pick(g, 2), 0, 1);
   } else if (kind < 20) {
      nir_ref offset =
         nir_iadd(b, g->lane_offset, nir_imm_int(b, 4 * pick(g, CELLS)));
      nir_store_ssbo(b, g->buffer, offset, srcs, 1);
   } else {
      *target = nir_build(b, ops[pick(g, ARRAY_SIZE(ops))], 1, 32, srcs, 2, 0);
   }
}

static void
add_statements(struct generator *g, unsigned count)
{
   g->depth++;
   for (unsigned i = 0; i < count; i++)
      add_statement(g);
   g->depth--;
}

static nir_shader *
generate(unsigned seed, arena *a, arena *scratch)
{
   struct generator g = {.seed = seed};
   nir_builder *b = &g.b;
   nir_builder_init(b, a, scratch);
   b->shader->info.stage = SHADER_FRAGMENT;
   vec_push(a, &b->shader->resources,
            (struct nir_resource){0, 0, 1, NIR_RESOURCE_STORAGE_BUFFER});

   nir_ref lane = nir_load_subgroup_invocation(b);
   g.buffer = nir_resource_index(b, nir_imm_int(b, 0), 0);
   g.lane_offset = nir_imul(b, lane, nir_imm_int(b, 4 * CELLS));
   for (unsigned i = 0; i < VALUES; i++) {
      g.now.at[i] = nir_iadd(b, lane, nir_imm_int(b, i));
      g.conditions[i] = nir_ult(b, lane, nir_imm_int(b, i + 1));
      vec_push(a, &b->shader->variables, (struct nir_variable){1});
      nir_store_var(b, nir_imm_int(b, 0), lane, i, 0, 1);
   }

   add_statements(&g, 6);
   nir_store_output(b, g.now.at[0], 0, 0);
   return b->shader;
}

struct outcome {
   uint32_t memory[LANES][CELLS];
   uint32_t live[LANES], colour[LANES];
};

static struct outcome
run(const nir_shader *s)
{
   struct outcome outcome = {0};
   struct nir_interp_buffer buffer = {.data = outcome.memory,
                                      .size = sizeof(outcome.memory)};
   struct nir_interp_options options = {
      .shader = s,
      .width = LANES,
      .buffers = &buffer,
      .num_buffers = 1,
      .undefined = 0xbad,
   };
   struct nir_interp_pixel pixels[LANES];
   for (unsigned i = 0; i < LANES; i++)
      pixels[i] = (struct nir_interp_pixel){.live = true};

   struct error error;
   if (!nir_interp_shade(&options, pixels, LANES, &error))
      fail_msg("%s", error.message);
   for (unsigned i = 0; i < LANES; i++) {
      outcome.live[i] = pixels[i].live;
      outcome.colour[i] = pixels[i].live ? pixels[i].outputs[0][0] : 0;
   }
   return outcome;
}

static void
copy(nir_builder *b)
{
   nir_lower(b, NULL, 0);
}

static void
check_seed(unsigned seed, arena *a, arena *scratch)
{
   void (*const passes[])(nir_builder *) = {copy, nir_opt_dce, nir_opt_late};
   nir_shader *original = generate(seed, a, scratch);
   struct outcome expected = run(original);

   struct nir_pass_runner r = {
      .shader = original, .arena = a, .scratch = scratch, .validate = true};
   for (unsigned i = 0; i < ARRAY_SIZE(passes); i++) {
      NIR_PASS(&r, passes[(seed + i) % ARRAY_SIZE(passes)]);
      struct outcome outcome = run(r.shader);
      if (memcmp(&outcome, &expected, sizeof(outcome)) != 0) {
         nir_print(original, stderr, scratch);
         nir_print(r.shader, stderr, scratch);
         fail_msg("seed %u differs after pass %u", seed, i);
      }
   }
}

static void
passes_keep_the_meaning(UNUSED void **state)
{
   struct error error;
   struct error_exit exit = {.error = &error};
   arena a, scratch;
   arena_init(&a, &exit);
   arena_init(&scratch, &exit);
   if (setjmp(exit.jump))
      fail_msg("%s", error.message);

   for (unsigned seed = 0; seed < SEEDS; seed++) {
      check_seed(seed, &a, &scratch);
      arena_reset(&a);
   }
   arena_finish(&a);
   arena_finish(&scratch);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(passes_keep_the_meaning)};
   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
