/* Control flow, and the choice of what statement comes next. Every loop counts
 * to a small bound, so every program ends.
 */
#include "intel/tests/random/generator.h"

#define MAX_DEPTH 5
#define MAX_LOOP_DEPTH 3
#define MAX_CASES 4
#define MAX_PHIS 3

typedef bool (*statement_fn)(struct generator *g);

void
start_block(struct generator *g, spv_id label)
{
   EMIT(g, Label, label);
   g->block = label;
}

bool
is_converged(const struct generator *g)
{
   return !g->flow.divergent && !g->lanes_ended;
}

/* A loop or a function may run again after a demote that is yet to come. */
bool
may_be_helper(const struct generator *g)
{
   return g->has_helpers ||
          (g->may_demote && (g->flow.loop_depth || g->function));
}

spv_id
zero_in_helpers(struct generator *g, enum type type, spv_id id)
{
   spv_id is_helper = emit_op(g, SpvOpIsHelperInvocationEXT, BOOL, NO_OPERANDS);
   g->spread = SPREAD_VARYING;
   return OP(g, Select, g->types[type], is_helper, constant(g, type, 0), id);
}

/* A dropped statement is written and then erased, so that it draws the same
 * random numbers. Constants stand in for its results.
 */
static bool
write_statement(struct generator *g, statement_fn write)
{
   struct section code = g->w.code, decorations = g->w.decorations;
   uint32_t first_value = g->pool.count, number = g->program.statements++;
   spv_id block = g->block;

   g->limit = chance(g, 25) ? below(g, 2) : SPREAD_VARYING;
   g->spread = SPREAD_UNIFORM;
   if (!write(g))
      return false;

   if (g->options->dropped && g->options->dropped[number]) {
      g->w.code.words.count = code.words.count;
      g->w.code.instructions = code.instructions;
      g->w.decorations.words.count = decorations.words.count;
      g->block = block;
      for (uint32_t i = first_value; i < g->pool.count; i++) {
         struct value *v = &g->pool.data[i];
         v->id = is_float_type(v->type) ? real(g, v->type, 3)
                                        : constant(g, v->type, 3);
      }
   }
   return true;
}

static bool
observe_newest(struct generator *g)
{
   struct value *v = g->pool.count ? vec_top(&g->pool) : NULL;
   if (!v || v->used)
      return false;

   v->used = true;
   spv_id word = fingerprint(g, v->type, v->id);
   if (g->result_rows < RESULT_ROWS && !g->flow.loop_depth && !g->function &&
       chance(g, 30))
      store_result(g, BINDING_RESULTS, g->result_rows++, word);
   else
      fold_into_hash(g, word);
   return true;
}

void
close_scope(struct generator *g, uint32_t first)
{
   for (; g->pool.count > first; g->pool.count--)
      write_statement(g, observe_newest);
}

static bool
may_nest(const struct generator *g)
{
   return !g->flow.straight && g->flow.depth < MAX_DEPTH;
}

/* Returns the flow outside, to put back. Call it with the condition picked. */
static struct flow
enter_construct(struct generator *g)
{
   struct flow outer = g->flow;
   g->flow.depth++;
   g->flow.divergent |= g->spread != SPREAD_UNIFORM;
   return outer;
}

static void
choose_branch_spread(struct generator *g)
{
   g->limit = chance(g, 35) ? below(g, 2) : SPREAD_VARYING;
}

static void
write_scope(struct generator *g, unsigned most)
{
   uint32_t first = g->pool.count;
   write_statements(g, below(g, most + 1));
   close_scope(g, first);
}

struct phis {
   unsigned count;
   struct phi {
      enum type type;
      enum spread limit;
      uint32_t operands[4];
   } at[MAX_PHIS];
};

static struct phis
choose_phis(struct generator *g)
{
   struct phis phis = {.count = below(g, MAX_PHIS + 1)};
   for (unsigned i = 0; i < phis.count; i++) {
      phis.at[i].type = random_type(g);
      phis.at[i].limit = chance(g, 35) ? SPREAD_SCALAR : SPREAD_VARYING;
   }
   return phis;
}

static void
pick_phi_sources(struct generator *g, struct phis *phis, size_t edge)
{
   for (struct phi *phi = phis->at; phi < phis->at + phis->count; phi++) {
      g->limit = phi->limit;
      phi->operands[2 * edge] = pick(g, phi->type);
      phi->operands[2 * edge + 1] = g->block;
   }
}

/* Their sources are in range already, so they go into the pool as they are. */
static void
emit_phis(struct generator *g, const struct phis *phis)
{
   for (const struct phi *phi = phis->at; phi < phis->at + phis->count; phi++) {
      spv_id id = emit_op(g, SpvOpPhi, g->types[phi->type],
                          (struct operands){phi->operands, 4});
      vec_push(g->w.arena, &g->pool, {id, phi->type, phi->limit, false});
   }
}

static bool
write_if(struct generator *g)
{
   if (!may_nest(g))
      return false;

   choose_branch_spread(g);
   spv_id condition = pick_condition(g), merge = spv_new_id(&g->w);
   struct flow outer = enter_construct(g);
   struct phis phis = choose_phis(g);
   spv_id arms[2] = {spv_new_id(&g->w), merge};
   if (chance(g, 55))
      arms[1] = spv_new_id(&g->w);
   else
      pick_phi_sources(g, &phis, 1);

   EMIT(g, SelectionMerge, merge, chance(g, 25) ? below(g, 3) : 0);
   EMIT(g, BranchConditional, condition, arms[0], arms[1]);
   for (unsigned i = 0; i < 2 && arms[i] != merge; i++) {
      uint32_t first = g->pool.count;
      start_block(g, arms[i]);
      write_statements(g, below(g, 6));
      pick_phi_sources(g, &phis, i);
      close_scope(g, first);
      EMIT(g, Branch, merge);
   }

   g->flow = outer;
   start_block(g, merge);
   emit_phis(g, &phis);
   return true;
}

static void
write_straight(struct generator *g, unsigned count)
{
   g->flow.straight = true;
   write_statements(g, count);
   g->flow.straight = false;
}

/* The phis were promised these ids before the values were known. */
static void
write_latch(struct generator *g, const struct phis *phis)
{
   uint32_t first = g->pool.count;
   write_straight(g, below(g, 3));
   for (const struct phi *phi = phis->at; phi < phis->at + phis->count; phi++) {
      g->limit = phi->limit;
      EMIT(g, CopyObject, g->types[phi->type], phi->operands[2],
           pick(g, phi->type));
   }
   close_scope(g, first);
}

static struct flow
enter_loop(struct generator *g)
{
   bool is_divergent = chance(g, 50) || g->spread != SPREAD_UNIFORM;
   struct flow outer = enter_construct(g);
   g->flow.divergent |= is_divergent;
   g->flow.may_reconverge_late |= g->flow.divergent;
   g->flow.in_uniform_loop |= !g->flow.divergent;
   g->flow.loop_is_divergent = g->flow.divergent;
   g->flow.loop_depth++;
   g->flow.loop_merge = spv_new_id(&g->w);
   g->flow.loop_continue = spv_new_id(&g->w);
   g->flow.switch_merge = 0;
   return outer;
}

/* What the loop's head computes stays in scope after the loop. Lavapipe 22
 * loses such values in lanes that leave early, so portable programs drop them.
 */
static bool
write_loop(struct generator *g)
{
   if (!may_nest(g) || g->flow.loop_depth == MAX_LOOP_DEPTH)
      return false;

   choose_branch_spread(g);
   spv_id bound = pick_below(g, g->flow.loop_depth ? 4 : 6);
   if (chance(g, 60))
      bound = OP(g, IAdd, U32, bound, u32(g, 1));
   struct flow outer = enter_loop(g);
   spv_id merge = g->flow.loop_merge, latch = g->flow.loop_continue;
   spv_id header = spv_new_id(&g->w), head = spv_new_id(&g->w);
   spv_id body = spv_new_id(&g->w), next = spv_new_id(&g->w);
   bool tests_last = chance(g, 25);

   uint32_t first = g->pool.count;
   struct phis phis = choose_phis(g);
   pick_phi_sources(g, &phis, 0);
   for (unsigned i = 0; i < phis.count; i++) {
      phis.at[i].operands[2] = spv_new_id(&g->w);
      phis.at[i].operands[3] = latch;
   }
   spv_id before = g->block;
   EMIT(g, Branch, header);

   start_block(g, header);
   spv_id counter = OP(g, Phi, U32, u32(g, 0), before, next, latch);
   g->spread = g->flow.divergent ? SPREAD_SCALAR : SPREAD_UNIFORM;
   add_value(g, TYPE_U32, counter);
   emit_phis(g, &phis);
   EMIT(g, LoopMerge, merge, latch, chance(g, 25) ? below(g, 3) : 0);
   EMIT(g, Branch, head);

   start_block(g, head);
   write_straight(g, below(g, 4));
   spv_id goes_on = OP(g, ULessThan, BOOL, counter, bound);
   if (tests_last)
      EMIT(g, Branch, body);
   else
      EMIT(g, BranchConditional, goes_on, body, merge);

   start_block(g, body);
   write_scope(g, 8);
   EMIT(g, Branch, latch);

   start_block(g, latch);
   write_latch(g, &phis);
   if (g->options->portable && g->flow.divergent)
      close_scope(g, first);
   EMIT(g, IAdd, U32, next, counter, u32(g, 1));
   if (tests_last)
      EMIT(g, BranchConditional, goes_on, header, merge);
   else
      EMIT(g, Branch, header);

   g->flow = outer;
   start_block(g, merge);
   return true;
}

/* The default is one of the cases, or the merge block. */
static bool
write_switch(struct generator *g)
{
   if (!may_nest(g))
      return false;

   choose_branch_spread(g);
   spv_id selector = pick_below(g, 8), merge = spv_new_id(&g->w);
   struct flow outer = enter_construct(g);
   g->flow.switch_merge = merge;
   g->flow.switch_is_divergent = g->flow.divergent;
   g->flow.may_reconverge_late |= g->flow.divergent;

   unsigned count = 2 + below(g, MAX_CASES - 1);
   unsigned default_case = below(g, count + 1);
   spv_id labels[MAX_CASES + 1] = {0};
   for (unsigned i = 0; i <= count; i++)
      labels[i] = i < count ? spv_new_id(&g->w) : merge;

   EMIT(g, SelectionMerge, merge, SpvSelectionControlMaskNone);
   uint32_t start = g->w.code.words.count, literal = below(g, 8);
   EMIT(g, Switch, selector, labels[default_case]);
   for (unsigned i = 0; i < count; i++) {
      for (unsigned n = 1 + chance(g, 30); n > 0; n--, literal += 3)
         spv_append(&g->w, &g->w.code, start, OPERANDS(literal % 8, labels[i]));
   }

   for (unsigned i = 0; i < count; i++) {
      start_block(g, labels[i]);
      write_scope(g, 3);
      EMIT(g, Branch, chance(g, 40) ? labels[i + 1] : merge);
   }
   g->flow = outer;
   start_block(g, merge);
   return true;
}

/* Starts `if (condition) {`, and returns the block that follows it. */
static spv_id
begin_guard(struct generator *g, spv_id condition)
{
   spv_id body = spv_new_id(&g->w), merge = spv_new_id(&g->w);
   struct flow outer = enter_construct(g);
   EMIT(g, SelectionMerge, merge, SpvSelectionControlMaskNone);
   EMIT(g, BranchConditional, condition, body, merge);
   start_block(g, body);
   write_scope(g, 2);
   g->flow = outer;
   return merge;
}

static bool
write_jump(struct generator *g)
{
   bool leaves_switch = g->flow.switch_merge && chance(g, 50);
   spv_id target = leaves_switch   ? g->flow.switch_merge
                   : chance(g, 55) ? g->flow.loop_merge
                                   : g->flow.loop_continue;
   bool may_diverge =
      leaves_switch ? g->flow.switch_is_divergent : g->flow.loop_is_divergent;
   if (!target || !may_nest(g) || (g->flow.divergent && !may_diverge))
      return false;

   if (!may_diverge)
      g->limit = SPREAD_UNIFORM;
   spv_id condition = pick_condition(g), after;
   if (chance(g, 30)) {
      after = spv_new_id(&g->w);
      EMIT(g, BranchConditional, condition, target, after);
   } else {
      after = begin_guard(g, condition);
      EMIT(g, Branch, target);
   }
   start_block(g, after);
   return true;
}

static spv_id
pick_rare_condition(struct generator *g)
{
   uint32_t mask = chance(g, 80) ? 7 : 1;
   spv_id word = OP(g, BitwiseAnd, U32, pick_lively(g), u32(g, mask));
   return OP(g, IEqual, BOOL, word, u32(g, 1));
}

static bool
write_return(struct generator *g)
{
   if (!may_nest(g) || !g->function)
      return false;
   spv_id after = begin_guard(g, pick_condition(g));
   EMIT(g, ReturnValue, pick(g, g->function->type));
   start_block(g, after);
   return true;
}

/* OpKill is left to the cases: it may be either a demote or a terminate. */
static bool
write_end_of_lanes(struct generator *g)
{
   if (!may_nest(g) || !g->may_end_lanes || g->flow.in_uniform_loop ||
       (g->function && !g->is_fragment))
      return false;

   bool terminates = g->is_fragment && (g->function || chance(g, 70));
   spv_id after = begin_guard(g, pick_rare_condition(g));
   store_result(g, BINDING_RESULTS, 0, OP(g, Load, U32, g->hash));
   spv_emit(&g->w, &g->w.code,
            terminates ? SpvOpTerminateInvocation : SpvOpReturn, NO_OPERANDS);
   start_block(g, after);
   g->lanes_ended = true;
   return true;
}

static bool
write_demote(struct generator *g)
{
   if (!may_nest(g) || !g->may_demote)
      return false;

   spv_id after = begin_guard(g, pick_rare_condition(g));
   spv_emit(&g->w, &g->w.code, SpvOpDemoteToHelperInvocation, NO_OPERANDS);
   EMIT(g, Branch, after);
   start_block(g, after);
   if (g->function)
      g->function->demotes = true;
   else
      g->has_helpers = true;
   return true;
}

static bool
write_call(struct generator *g)
{
   if (!g->functions.count || g->flow.straight)
      return false;
   const struct function *f = &g->functions.data[below(g, g->functions.count)];
   if (f->ends_lanes && g->flow.in_uniform_loop)
      return false;

   spv_id first = pick(g, f->type), second = pick(g, TYPE_U32);
   spv_id result = OP(g, FunctionCall, g->types[f->type], f->id, first, second,
                      g->variables.data[0].id);
   g->spread = SPREAD_VARYING;
   add_value(g, f->type, result);

   g->lanes_ended |= f->ends_lanes;
   if (g->function)
      g->function->demotes |= f->demotes;
   else
      g->has_helpers |= f->demotes;
   return true;
}

/* Values that must all stay live while other statements run. */
static bool
write_pressure(struct generator *g)
{
   if (!may_nest(g) || g->function || g->flow.depth > 1)
      return false;

   uint32_t first = g->pool.count;
   for (unsigned i = 10 + below(g, 50); i > 0; i--)
      write_statement(g, chance(g, 50) ? write_input_load : write_alu);
   g->flow.depth += 2;
   write_statement(g, write_loop);
   write_statements(g, 3);
   g->flow.depth -= 2;
   close_scope(g, first);
   return true;
}

static const struct {
   statement_fn write;
   uint8_t weight;
} kinds[] = {
   {write_alu, 80},          {write_composite_alu, 8},
   {write_approximation, 3}, {write_whole_numbers, 8},
   {write_input_load, 14},   {write_own_access, 8},
   {write_atomic, 5},        {write_variable_access, 24},
   {write_exchange, 6},      {write_subgroup_op, 12},
   {write_quad_op, 10},      {write_system_value, 4},
   {write_if, 22},           {write_loop, 15},
   {write_switch, 6},        {write_jump, 35},
   {write_return, 10},       {write_end_of_lanes, 3},
   {write_demote, 10},       {write_call, 7},
   {write_pressure, 1},      {write_non_uniform, 4},
   {observe_newest, 14},     {write_dot_product, 4},
};

/* Each program leaves some kinds out and favours others, as rare combinations
 * would otherwise drown in common ones.
 */
void
choose_weights(struct generator *g)
{
   static const uint8_t factors[] = {0, 1, 1, 1, 1, 3};
   g->weights = arena_alloc(g->w.arena, uint8_t, ARRAY_SIZE(kinds));
   for (unsigned i = 0; i < ARRAY_SIZE(kinds); i++)
      g->weights[i] = kinds[i].weight * (i ? ONE_OF(g, factors) : 1);
}

static statement_fn
choose_statement(struct generator *g)
{
   unsigned total = 0, kind = 0;
   for (unsigned i = 0; i < ARRAY_SIZE(kinds); i++)
      total += g->weights[i];
   for (unsigned at = below(g, total); at >= g->weights[kind]; kind++)
      at -= g->weights[kind];
   return kinds[kind].write;
}

void
write_statements(struct generator *g, unsigned count)
{
   while (count > 0 && g->budget > 0) {
      if (write_statement(g, choose_statement(g))) {
         count--;
         g->budget--;
      }
   }
}
