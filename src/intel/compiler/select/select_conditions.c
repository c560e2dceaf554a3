/* Booleans are all ones or zero in a register, and predicates need them in a
 * flag. A comparison writes both; if its flag is still intact at the use, or it
 * is cheaply repeated there, the register turns out dead and is dropped later.
 */
#include "intel/compiler/select/select.h"

struct comparison {
   uint8_t cmod, type;
};

static const struct comparison comparisons[nir_op_count] = {
   [nir_op_flt] = {GEN_CMOD_LT, GEN_TYPE_F},
   [nir_op_fge] = {GEN_CMOD_GE, GEN_TYPE_F},
   [nir_op_feq] = {GEN_CMOD_EQ, GEN_TYPE_F},
   [nir_op_fneu] = {GEN_CMOD_NE, GEN_TYPE_F},
   [nir_op_ilt] = {GEN_CMOD_LT, GEN_TYPE_D},
   [nir_op_ige] = {GEN_CMOD_GE, GEN_TYPE_D},
   [nir_op_ult] = {GEN_CMOD_LT, GEN_TYPE_UD},
   [nir_op_uge] = {GEN_CMOD_GE, GEN_TYPE_UD},
   [nir_op_ieq] = {GEN_CMOD_EQ, GEN_TYPE_D},
   [nir_op_ine] = {GEN_CMOD_NE, GEN_TYPE_D},
};

static const uint8_t with_sources_swapped[] = {
   [GEN_CMOD_EQ] = GEN_CMOD_EQ,
   [GEN_CMOD_NE] = GEN_CMOD_NE,
   [GEN_CMOD_LT] = GEN_CMOD_GT,
   [GEN_CMOD_GE] = GEN_CMOD_LE,
};

static const uint8_t opposite[] = {
   [GEN_CMOD_EQ] = GEN_CMOD_NE,
   [GEN_CMOD_NE] = GEN_CMOD_EQ,
   [GEN_CMOD_LT] = GEN_CMOD_GE,
   [GEN_CMOD_GE] = GEN_CMOD_LT,
};

void
select_forget_flags(struct selector *sel)
{
   memset(sel->flags, 0, sizeof(sel->flags));
}

/* Taking turns lets the scheduler overlap neighbouring conditions. */
static unsigned
take_flag(struct selector *sel, mir_builder b, nir_ref condition)
{
   unsigned count = sel->s->simd == 32 ? 1 : sel->s->uses_live_mask ? 2 : 3;
   unsigned flag = sel->next_flag;

   sel->next_flag = (flag + 1) % count;
   sel->flags[flag].condition = condition;
   sel->flags[flag].is_scalar = b.ctl.no_mask;
   return flag;
}

/* An integer's modifier would be applied at more than 32 bits. */
static mir_reg
compared(struct selector *sel, nir_ref src, enum gen_type type)
{
   return type == GEN_TYPE_F ? select_modified_src(sel, src, type)
                             : select_src(sel, src, type);
}

static void
emit_compare(struct selector *sel, mir_builder b, nir_ref ref, bool negated,
             bool keeps_result)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);
   struct comparison c = comparisons[instr->op];
   mir_reg x = compared(sel, instr->src[0], c.type);
   mir_reg y = compared(sel, instr->src[1], c.type);

   b.ctl.cmod = negated ? opposite[c.cmod] : c.cmod;
   if (x.file == MIR_IMM) {
      mir_reg constant = x;
      x = select_in_register(sel, y);
      y = constant;
      b.ctl.cmod = with_sources_swapped[b.ctl.cmod];
   }
   mir_op2(b, GEN_OP_CMP,
           keeps_result ? select_dst(sel, ref, c.type) : mir_null(c.type), x,
           y);
}

void
select_compare(struct selector *sel, nir_ref ref)
{
   mir_builder b = select_builder(sel, ref);
   b.ctl.flag = take_flag(sel, b, ref);
   emit_compare(sel, b, ref, false, true);
}

static nir_ref
strip_not(const struct selector *sel, nir_ref condition, bool *negated)
{
   while (nir_op_at(sel->nir, condition) == nir_op_inot &&
          select_can_look_through(sel, condition)) {
      condition = nir_instr_at(sel->nir, condition)->src[0];
      *negated = !*negated;
   }
   return condition;
}

/* With NaN, "not less" is not "greater or equal". */
static bool
should_repeat(const struct selector *sel, nir_ref condition, bool negated)
{
   nir_op op = nir_op_at(sel->nir, condition);
   const struct value_plan *plan = &sel->plan[condition];

   if (!comparisons[op].cmod)
      return false;

   /* One source kept alive costs no more than the result would. */
   bool is_cheap =
      plan->num_uses <= 2 || plan->is_scalar ||
      nir_is_const(sel->nir, nir_instr_at(sel->nir, condition)->src[1]);
   return is_cheap && !(negated && (op == nir_op_flt || op == nir_op_fge)) &&
          select_can_look_through(sel, condition);
}

void
select_test(struct selector *sel, mir_builder b, nir_ref condition,
            bool negated)
{
   condition = strip_not(sel, condition, &negated);
   if (should_repeat(sel, condition, negated)) {
      emit_compare(sel, b, condition, negated, false);
      return;
   }

   b.ctl.cmod = negated ? GEN_CMOD_EQ : GEN_CMOD_NE;
   mir_mov(b, mir_null(GEN_TYPE_D), select_src(sel, condition, GEN_TYPE_D));
}

struct mir_predicate
select_condition(struct selector *sel, mir_builder b, nir_ref condition)
{
   struct mir_predicate predicate = {GEN_PRED_NORMAL, 0, false};
   condition = strip_not(sel, condition, &predicate.inverse);

   for (; predicate.flag < SELECT_NUM_FLAGS; predicate.flag++) {
      if (sel->flags[predicate.flag].condition == condition &&
          sel->flags[predicate.flag].is_scalar == b.ctl.no_mask)
         return predicate;
   }

   predicate.flag = b.ctl.flag = take_flag(sel, b, condition);
   select_test(sel, b, condition, false);
   return predicate;
}
