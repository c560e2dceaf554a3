/* Statements that look across lanes. None depends on an inactive lane, or on
 * whether helper invocations take part in operations beyond the quad.
 */
#include "intel/tests/random/generator.h"

#define GROUP(g, op, type, ...)                                                \
   OP(g, GroupNonUniform##op, type, u32(g, SpvScopeSubgroup), __VA_ARGS__)

/* Lavapipe 22 crashes on some operations across lanes that are not 32-bit. */
static enum type
lane_integer_type(struct generator *g)
{
   return g->options->portable ? TYPE_U32 : random_integer_type(g);
}

static enum type
lane_type(struct generator *g)
{
   enum type type = random_type(g);
   return g->options->portable && type != TYPE_FLOAT ? TYPE_U32 : type;
}

static spv_id
lane_number(struct generator *g)
{
   return load_builtin(g, SpvBuiltInSubgroupLocalInvocationId, U32);
}

static spv_id
active_lanes(struct generator *g)
{
   return GROUP(g, Ballot, g->uvec4, constant(g, TYPE_BOOL, true));
}

static spv_id
is_active(struct generator *g, spv_id lane)
{
   spv_id word = OP(g, CompositeExtract, U32, active_lanes(g), 0);
   word = OP(g, ShiftRightLogical, U32, word,
             OP(g, BitwiseAnd, U32, lane, u32(g, 31)));
   word = OP(g, BitwiseAnd, U32, word, u32(g, 1));
   spv_id exists = OP(g, ULessThan, BOOL, lane, u32(g, 32));
   return OP(g, LogicalAnd, BOOL, exists,
             OP(g, INotEqual, BOOL, word, u32(g, 0)));
}

static struct value
write_vote(struct generator *g)
{
   spv_id id;
   switch (below(g, 4)) {
   case 0: id = GROUP(g, Any, BOOL, pick_condition(g)); break;
   case 1: id = GROUP(g, All, BOOL, pick_condition(g)); break;
   case 2: id = GROUP(g, AllEqual, BOOL, pick(g, lane_integer_type(g))); break;
   default:
      id = OP(g, GroupNonUniformElect, BOOL, u32(g, SpvScopeSubgroup));
      return (struct value){id, TYPE_BOOL, SPREAD_VARYING, false};
   }
   return (struct value){id, TYPE_BOOL, SPREAD_SCALAR, false};
}

static struct value
write_ballot(struct generator *g)
{
   struct value v = {.type = TYPE_U32, .spread = SPREAD_SCALAR};
   spv_id ballot = GROUP(g, Ballot, g->uvec4, pick_condition(g));

   switch (below(g, 6)) {
   case 0: v.id = GROUP(g, BallotFindLSB, U32, active_lanes(g)); break;
   case 1: v.id = GROUP(g, BallotFindMSB, U32, active_lanes(g)); break;
   case 2:
      v.id = GROUP(g, BallotBitCount, U32, below(g, 3), ballot);
      v.spread = SPREAD_VARYING;
      break;
   case 3:
      v.id = chance(g, 50)
                ? GROUP(g, InverseBallot, BOOL, ballot)
                : GROUP(g, BallotBitExtract, BOOL, ballot, pick_below(g, 8));
      v.type = TYPE_BOOL;
      v.spread = SPREAD_VARYING;
      break;
   default: v.id = OP(g, CompositeExtract, U32, ballot, chance(g, 10)); break;
   }
   return v;
}

static struct value
write_broadcast(struct generator *g)
{
   struct value v = {.type = lane_type(g), .spread = SPREAD_SCALAR};
   spv_id t = g->types[v.type], value = pick(g, v.type);
   v.id = chance(g, 50) ? GROUP(g, BroadcastFirst, t, value)
                        : GROUP(g, Broadcast, t, value,
                                GROUP(g, BallotFindMSB, U32, active_lanes(g)));
   return v;
}

/* What comes from a lane that is not there is replaced afterwards. */
static struct value
write_shuffle(struct generator *g)
{
   static const struct relative {
      SpvOp shuffle, find_source;
   } kinds[] = {
      {SpvOpGroupNonUniformShuffleXor, SpvOpBitwiseXor},
      {SpvOpGroupNonUniformShuffleUp, SpvOpISub},
      {SpvOpGroupNonUniformShuffleDown, SpvOpIAdd},
   };
   struct value v = {.type = lane_type(g), .spread = SPREAD_VARYING};
   spv_id t = g->types[v.type], value = pick(g, v.type), source;

   if (chance(g, 50)) {
      source = pick_below(g, 8u << below(g, g->options->portable ? 1 : 3));
      v.id = GROUP(g, Shuffle, t, value, source);
   } else {
      const struct relative *kind = &ONE_OF(g, kinds);
      spv_id distance = u32(g, 1 + below(g, 7));
      source =
         emit_op(g, kind->find_source, U32, OPERANDS(lane_number(g), distance));
      v.id = emit_op(g, kind->shuffle, t,
                     OPERANDS(u32(g, SpvScopeSubgroup), value, distance));
   }
   v.id = OP(g, Select, t, is_active(g, source), v.id, value);
   return v;
}

/* Any sum or product of 32 of these is exact. */
static spv_id
exact_operand(struct generator *g, SpvOp op, enum type type)
{
   spv_id t = g->types[type];
   bool is_half = type == TYPE_HALF;
   if (op == SpvOpGroupNonUniformFMul)
      return OP(g, Select, t, pick_condition(g), real(g, type, -1),
                real(g, type, is_half ? 1 : 2));
   return OP(g, ConvertSToF, t,
             OP(g, ShiftRightArithmetic, U32, pick(g, TYPE_U32),
                u32(g, is_half ? 26 : 16)));
}

static struct value
write_reduction(struct generator *g)
{
   SpvOp op =
      SpvOpGroupNonUniformIAdd +
      below(g, SpvOpGroupNonUniformLogicalXor - SpvOpGroupNonUniformIAdd + 1);
   bool is_float =
      op == SpvOpGroupNonUniformFAdd || op == SpvOpGroupNonUniformFMul ||
      op == SpvOpGroupNonUniformFMin || op == SpvOpGroupNonUniformFMax;
   struct value v = {
      .type = is_float                               ? random_float_type(g)
              : op >= SpvOpGroupNonUniformLogicalAnd ? TYPE_BOOL
                                                     : lane_integer_type(g),
   };

   /* Lavapipe has no clusters. */
   SpvGroupOperation how = below(g, g->options->portable ? 3 : 4);
   uint32_t ids[4] = {u32(g, SpvScopeSubgroup), how};
   ids[2] = is_float ? exact_operand(g, op, v.type) : pick(g, v.type);
   ids[3] = u32(g, 1u << below(g, 4));
   v.id = emit_op(
      g, op, g->types[v.type],
      (struct operands){ids, how == SpvGroupOperationClusteredReduce ? 4 : 3});
   v.spread = how == SpvGroupOperationReduce ? SPREAD_SCALAR : SPREAD_VARYING;
   return v;
}

static struct value
write_any_operation(struct generator *g)
{
   static struct value (*const writers[])(struct generator *) = {
      write_vote,    write_ballot,    write_broadcast,
      write_shuffle, write_reduction, write_reduction,
   };
   return ONE_OF(g, writers)(g);
}

static struct value
write_without_helpers(struct generator *g)
{
   spv_id before = g->block, body = spv_new_id(&g->w),
          merge = spv_new_id(&g->w);
   spv_id is_helper = emit_op(g, SpvOpIsHelperInvocationEXT, BOOL, NO_OPERANDS);
   EMIT(g, SelectionMerge, merge, SpvSelectionControlMaskNone);
   EMIT(g, BranchConditional, is_helper, merge, body);

   start_block(g, body);
   struct value v = write_any_operation(g);
   EMIT(g, Branch, merge);

   start_block(g, merge);
   v.id =
      OP(g, Phi, g->types[v.type], v.id, body, constant(g, v.type, 0), before);
   v.spread = SPREAD_VARYING;
   return v;
}

/* Another driver packs pixels into subgroups in its own way. */
static bool
knows_subgroups(const struct generator *g)
{
   return !g->options->portable || !g->is_fragment;
}

bool
write_subgroup_op(struct generator *g)
{
   if (!knows_subgroups(g) || (may_be_helper(g) && g->flow.straight) ||
       (g->options->portable &&
        (g->flow.may_reconverge_late || g->lanes_ended)))
      return false;

   struct value v =
      may_be_helper(g) ? write_without_helpers(g) : write_any_operation(g);
   g->spread = v.spread;
   add_value(g, v.type, v.id);
   return true;
}

/* A coarse derivative may come from any pixels of the quad, and that of a
 * uniform value may be taken as zero, even if the value is not finite.
 */
static void
write_derivative(struct generator *g)
{
   static const SpvOp fine[] = {SpvOpDPdxFine, SpvOpDPdyFine, SpvOpFwidthFine};
   SpvOp op = g->options->portable
                 ? ONE_OF(g, fine)
                 : SpvOpDPdx + below(g, SpvOpFwidthCoarse - SpvOpDPdx + 1);
   spv_id finite = EXT(g, NClamp, FLOAT, pick(g, TYPE_FLOAT), f32(g, -0x1p100f),
                       f32(g, 0x1p100f));
   spv_id id = emit_op(g, op, FLOAT, OPERANDS(finite));
   g->spread = SPREAD_VARYING;
   add_value(g, TYPE_FLOAT, id);
}

bool
write_quad_op(struct generator *g)
{
   if (!is_converged(g) || g->workgroup_size % 4)
      return false;
   if (g->is_fragment && chance(g, 70)) {
      write_derivative(g);
      return true;
   }

   enum type type = lane_type(g);
   spv_id t = g->types[type], value = pick(g, type);
   spv_id id = chance(g, 50)
                  ? GROUP(g, QuadSwap, t, value, u32(g, below(g, 3)))
                  : GROUP(g, QuadBroadcast, t, value, u32(g, below(g, 4)));
   g->spread = SPREAD_VARYING;
   add_value(g, type, id);
   return true;
}

bool
write_system_value(struct generator *g)
{
   static const struct system_value {
      SpvBuiltIn which;
      unsigned components;
      enum spread spread;
      bool in_compute_only;
   } values[] = {
      {SpvBuiltInSubgroupLocalInvocationId, 1, SPREAD_VARYING, false},
      {SpvBuiltInSubgroupSize, 1, SPREAD_SCALAR, false},
      {SpvBuiltInSubgroupEqMask, 4, SPREAD_VARYING, false},
      {SpvBuiltInSubgroupGeMask, 4, SPREAD_VARYING, false},
      {SpvBuiltInSubgroupGtMask, 4, SPREAD_VARYING, false},
      {SpvBuiltInSubgroupLeMask, 4, SPREAD_VARYING, false},
      {SpvBuiltInSubgroupLtMask, 4, SPREAD_VARYING, false},
      {SpvBuiltInSubgroupId, 1, SPREAD_SCALAR, true},
      {SpvBuiltInNumSubgroups, 1, SPREAD_UNIFORM, true},
      {SpvBuiltInLocalInvocationId, 3, SPREAD_VARYING, true},
      {SpvBuiltInGlobalInvocationId, 3, SPREAD_VARYING, true},
      {SpvBuiltInWorkgroupId, 3, SPREAD_UNIFORM, true},
      {SpvBuiltInNumWorkgroups, 3, SPREAD_UNIFORM, true},
   };
   const struct system_value *v = &ONE_OF(g, values);

   if (g->is_fragment && (v->in_compute_only || !knows_subgroups(g))) {
      g->spread = SPREAD_VARYING;
      add_value(g, TYPE_BOOL,
                emit_op(g, SpvOpIsHelperInvocationEXT, BOOL, NO_OPERANDS));
      return true;
   }

   spv_id id = load_builtin(g, v->which, vector_type(g, U32, v->components));
   if (v->components > 1)
      id = OP(g, CompositeExtract, U32, id,
              chance(g, 60) ? 0 : below(g, v->components));
   g->spread = v->spread;
   add_value(g, TYPE_U32, id);
   return true;
}
