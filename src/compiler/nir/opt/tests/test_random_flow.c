/* Seeded programs that are dense in what the passes reshape, and in shapes that
 * no front end need make: breaks at any depth, arrays, and accesses that alias
 * through other buffers and offsets. Each must compute the same after every
 * stage. The first argument, if any, is how many to try.
 */
#include "compiler/nir/opt/tests/harness.h"

#define LANES 8
#define LANE_WORDS 32
#define LIVE 4 /* Values that statements read and replace. */

static const uint32_t variable_cells[] = {2, 4, 8, 32};

struct values {
   nir_ref v[LIVE];
};

struct loop {
   nir_ref counter;
   VEC(struct values) exits;
};

struct generator {
   struct harness *h;
   nir_builder b;
   struct values live;
   nir_ref bases[2]; /* Of the lane's own words; they overlap. */
   nir_ref uniform;
   struct loop *loop;
   int statements;
};

static unsigned
roll(struct generator *g, unsigned sides)
{
   return (harness_random(g->h) >> 8) % sides;
}

static nir_ref
operand(struct generator *g)
{
   switch (roll(g, 7)) {
   case 0: return nir_imm_int(&g->b, roll(g, 5));
   case 1: return g->loop ? g->loop->counter : g->uniform;
   case 2: return g->uniform;
   default: return g->live.v[roll(g, LIVE)];
   }
}

static void
assign(struct generator *g, nir_ref value)
{
   g->live.v[roll(g, LIVE)] = value;
}

static nir_ref
condition(struct generator *g)
{
   nir_ref x = operand(g);
   nir_ref bit = nir_with_imm(iand, &g->b, x, 1 << roll(g, 3));
   return nir_with_imm(ieq, &g->b, bit, 0);
}

static void
arithmetic(struct generator *g)
{
   static const nir_op ops[] = {nir_op_iadd, nir_op_ixor, nir_op_imul};
   nir_ref srcs[2];
   srcs[0] = operand(g);
   srcs[1] = operand(g);
   assign(g, nir_build(&g->b, ops[roll(g, 3)], 1, 32, srcs, 2, 0));
}

static void
variable_access(struct generator *g)
{
   nir_builder *b = &g->b;
   unsigned variable = roll(g, ARRAY_SIZE(variable_cells));
   unsigned stride = 1 + roll(g, 2), base = roll(g, stride);
   nir_ref index =
      nir_with_imm(iand, b, operand(g), variable_cells[variable] / stride - 1);
   if (roll(g, 2))
      assign(g, nir_load_var(b, index, variable, base, stride));
   else
      nir_store_var(b, index, operand(g), variable, base, stride);
}

/* Writes the sources of an address in one of three views of the same words. */
static bool
random_address(struct generator *g, nir_ref srcs[2])
{
   nir_builder *b = &g->b;
   nir_ref base = g->bases[roll(g, 6) == 0];
   unsigned offset = 4 * roll(g, 8), view = roll(g, 8);
   if (view >= 2) {
      srcs[0] = nir_resource_index(b, nir_imm_int(b, 0), view == 2);
      srcs[1] = nir_with_imm(iadd, b, base, offset);
      return false;
   }

   nir_ref low = nir_with_imm(iadd, b, base, (uint32_t)HARNESS_ADDRESS);
   nir_ref high =
      nir_add_carry(b, nir_imm_int(b, HARNESS_ADDRESS >> 32), low, base);
   nir_ref at = nir_iadd(b, nir_pack_64(b, low, high), nir_imm(b, 64, offset));
   srcs[0] = nir_unpack_64_low(b, at);
   srcs[1] = nir_unpack_64_high(b, at);
   return true;
}

static void
memory_access(struct generator *g)
{
   nir_ref srcs[6];
   bool global = random_address(g, srcs);
   unsigned count = roll(g, 2) ? 1 : 1 + roll(g, 4);

   if (roll(g, 2)) {
      nir_op op = global ? nir_op_load_global : nir_op_load_ssbo;
      nir_ref load = nir_build(&g->b, op, count, 32, srcs, 2, 0);
      for (unsigned i = 0; i < MIN2(count, 2); i++)
         assign(g, nir_extract(&g->b, load, roll(g, count)));
   } else {
      for (unsigned i = 0; i < count; i++)
         srcs[2 + i] = operand(g);
      nir_op op = global ? nir_op_store_global : nir_op_store_ssbo;
      nir_build(&g->b, op, 0, 0, srcs, 2 + count, 0);
   }
}

static void
leave_if(struct generator *g, nir_ref when)
{
   vec_push(g->b.scratch, &g->loop->exits, g->live);
   nir_break_if(&g->b, when);
}

static void statements(struct generator *g, unsigned count);

static void
arm(struct generator *g)
{
   statements(g, roll(g, 4));
   if (g->loop && roll(g, 4) == 0)
      leave_if(g, nir_imm_bool(&g->b, true));
}

static void
branch(struct generator *g)
{
   struct values before = g->live;
   nir_push_if(&g->b, condition(g));
   arm(g);
   struct values after_then = g->live;
   g->live = before;
   nir_push_else(&g->b);
   arm(g);
   nir_pop_if(&g->b);
   for (unsigned i = 0; i < LIVE; i++)
      g->live.v[i] = nir_if_phi(&g->b, after_then.v[i], g->live.v[i]);
}

static void
loop_body(struct generator *g)
{
   nir_builder *b = &g->b;
   statements(g, roll(g, 3));
   nir_ref limit = nir_with_imm(iand, b, operand(g), 3);
   limit = roll(g, 2) ? limit : nir_imm_int(b, roll(g, 5));
   nir_ref done = nir_uge(b, g->loop->counter, limit);
   if (roll(g, 4) == 0)
      done = nir_ior(b, done, condition(g));

   leave_if(g, done);
   statements(g, roll(g, 5));
   if (roll(g, 3) == 0)
      leave_if(g, nir_imm_bool(b, true));
}

static void
loop(struct generator *g)
{
   nir_builder *b = &g->b;
   struct loop own = {0}, *outer = g->loop;
   nir_ref zero = nir_imm_int(b, 0);

   nir_push_loop(b);
   own.counter = nir_loop_phi(b, zero);
   for (unsigned i = 0; i < LIVE; i++)
      g->live.v[i] = nir_loop_phi(b, g->live.v[i]);
   struct values phis = g->live;

   g->loop = &own;
   loop_body(g);
   g->loop = outer;

   nir_set_back_edge(b, own.counter, nir_with_imm(iadd, b, own.counter, 1));
   for (unsigned i = 0; i < LIVE; i++)
      nir_set_back_edge(b, phis.v[i], g->live.v[i]);
   nir_pop_loop(b);

   nir_ref *sources = arena_alloc(b->scratch, nir_ref, own.exits.count);
   for (unsigned i = 0; i < LIVE; i++) {
      for (unsigned exit = 0; exit < own.exits.count; exit++)
         sources[exit] = own.exits.data[exit].v[i];
      g->live.v[i] = nir_exit_phi(b, sources, own.exits.count);
   }
}

static void
statements(struct generator *g, unsigned count)
{
   while (count-- > 0 && g->statements-- > 0) {
      unsigned kind = roll(g, 20);
      if (kind < 3) {
         branch(g);
      } else if (kind < 5) {
         loop(g);
      } else if (kind < 8) {
         variable_access(g);
      } else if (kind < 11) {
         for (unsigned i = roll(g, 6); i < 6; i++)
            memory_access(g);
      } else if (kind == 11) {
         assign(g, nir_ballot(&g->b, condition(g)));
      } else if (kind == 12 && g->loop) {
         leave_if(g, condition(g));
      } else {
         arithmetic(g);
      }
   }
}

static void
declare_variables(struct generator *g)
{
   nir_builder *b = &g->b;
   for (unsigned i = 0; i < ARRAY_SIZE(variable_cells); i++) {
      vec_push(b->arena, &b->shader->variables,
               (struct nir_variable){variable_cells[i]});
      for (unsigned cell = 0; cell < variable_cells[i]; cell++) {
         nir_ref value = nir_imm_int(b, roll(g, 100));
         nir_store_var(b, nir_imm_int(b, 0), value, i, cell, 0);
      }
   }
}

static nir_shader *
generate(struct harness *h)
{
   struct generator g = {.h = h, .statements = 40};
   nir_builder *b = &g.b;
   harness_begin(h, b, LANES);
   declare_variables(&g);

   nir_ref lane = nir_load_subgroup_invocation(b);
   nir_ref buffer = nir_resource_index(b, nir_imm_int(b, 0), 0);
   g.uniform = nir_load_ssbo(b, 1, 32, buffer, nir_imm_int(b, 124));
   g.bases[0] = nir_with_imm(imul, b, lane, LANE_WORDS * 4);
   g.bases[1] = nir_iadd(b, g.bases[0], nir_with_imm(iand, b, g.uniform, 12));
   nir_ref start = nir_load_ssbo(b, LIVE, 32, buffer, g.bases[0]);
   for (unsigned i = 0; i < LIVE; i++)
      g.live.v[i] = nir_extract(b, start, i);

   statements(&g, 12);
   nir_store_ssbo(b, buffer, nir_with_imm(iadd, b, g.bases[0], 80), g.live.v,
                  LIVE);
   return b->shader;
}

/* Where the analysis says that one lane may speak for all, makes it so. */
static void
trust_divergence(nir_builder *b)
{
   const bool *divergent = nir_analyze_divergence(b->from, b->scratch);
   nir_ref next = 1;
   nir_foreach_ref(b->from, ref) {
      nir_copy(b, ref);
      if (ref + 1 < b->from->instrs.count &&
          nir_op_at(b->from, ref + 1) == nir_op_phi)
         continue;

      for (; next <= ref; next++) {
         const nir_instr *instr = nir_instr_at(b->from, next);
         if (instr->op == nir_op_phi && instr->bit_size == 32 &&
             !divergent[next])
            b->map[next] = nir_read_first_invocation(b, b->map[next]);
      }
   }
}

struct memory {
   uint32_t words[LANES * LANE_WORDS];
};

static struct memory
run(const nir_shader *s, struct memory memory)
{
   harness_run((struct nir_interp_options){s, LANES, .undefined = 0xdeadbeef},
               1, &memory, sizeof(memory));
   return memory;
}

static void
check_program(struct harness *h, unsigned seed)
{
   memcpy(h->seed, (unsigned short[]){1, seed, seed >> 16}, sizeof(h->seed));
   struct memory input;
   for (unsigned i = 0; i < ARRAY_SIZE(input.words); i++)
      input.words[i] = harness_random(h);

   struct nir_pass_runner r = harness_runner(h, generate(h));
   struct memory want = run(r.shader, input);

   for (unsigned stage = 0; stage < 5; stage++) {
      switch (stage) {
      case 0: nir_optimize(&r); break;
      case 1: NIR_PASS(&r, nir_lower_int64); break;
      case 2: NIR_PASS(&r, nir_opt_load_store); break;
      case 3: nir_move_values(&r); break;
      default: NIR_PASS(&r, trust_divergence); break;
      }

      struct memory got = run(r.shader, input);
      if (memcmp(&want, &got, sizeof(want)) != 0)
         fail_msg("seed %u goes wrong at stage %u", seed, stage);
   }

   nir_foreach_ref(r.shader, ref) {
      assert_int_not_equal(nir_op_at(r.shader, ref), nir_op_load_var);
      assert_int_not_equal(nir_op_at(r.shader, ref), nir_op_store_var);
   }
}

static unsigned num_programs = 1500;

static void
test_programs_keep_their_meaning(void **state)
{
   HARNESS(h, state);
   for (unsigned seed = 0; seed < num_programs; seed++)
      check_program(h, seed);
}

int
main(int argc, char **argv)
{
   if (argc > 1)
      num_programs = strtoul(argv[1], NULL, 10);

   const struct CMUnitTest tests[] = {
      harness_test(test_programs_keep_their_meaning),
   };
   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
