/* Mutations inside a block: of operands, opcodes and the order of statements.
 */
#include "compiler/nir/nir.h"
#include "intel/tests/mutate/draft.h"
#include "intel/tests/random/random_program.h"

#define EXT_NUMBER_WORD 4

/* Operations of one family take the same types. Each list ends in 0. */
/* clang-format off */
static const uint16_t integer_ops[] = {
   SpvOpIAdd, SpvOpISub, SpvOpIMul, SpvOpSDiv, SpvOpSRem, SpvOpSMod,
   SpvOpBitwiseAnd, SpvOpBitwiseOr, SpvOpBitwiseXor, SpvOpShiftLeftLogical,
   SpvOpShiftRightLogical, SpvOpShiftRightArithmetic, SpvOpUDiv, SpvOpUMod, 0};
static const uint16_t float_ops[] = {
   SpvOpFAdd, SpvOpFSub, SpvOpFMul, SpvOpFDiv, SpvOpFRem, SpvOpFMod, 0};
static const uint16_t bool_ops[] = {
   SpvOpLogicalAnd, SpvOpLogicalOr, SpvOpLogicalEqual, SpvOpLogicalNotEqual, 0};

#define FAMILY(...) (const uint16_t[]){__VA_ARGS__, 0}
#define GLSL(name) GLSLstd450##name
#define GROUP(name) SpvOpGroupNonUniform##name

static const uint16_t *const core_families[] = {
   integer_ops, float_ops, bool_ops,
   FAMILY(SpvOpIEqual, SpvOpINotEqual, SpvOpULessThan, SpvOpSLessThan,
          SpvOpUGreaterThan, SpvOpSGreaterThan, SpvOpULessThanEqual,
          SpvOpSLessThanEqual, SpvOpUGreaterThanEqual, SpvOpSGreaterThanEqual),
   FAMILY(SpvOpFOrdEqual, SpvOpFUnordEqual, SpvOpFOrdNotEqual,
          SpvOpFUnordNotEqual, SpvOpFOrdLessThan, SpvOpFUnordLessThan,
          SpvOpFOrdGreaterThan, SpvOpFUnordGreaterThan, SpvOpFOrdLessThanEqual,
          SpvOpFUnordLessThanEqual, SpvOpFOrdGreaterThanEqual),
   FAMILY(SpvOpNot, SpvOpSNegate),
   FAMILY(SpvOpBitCount, SpvOpBitReverse),
   FAMILY(SpvOpUConvert, SpvOpSConvert),
   FAMILY(SpvOpConvertSToF, SpvOpConvertUToF),
   FAMILY(SpvOpConvertFToS, SpvOpConvertFToU),
   FAMILY(SpvOpBitFieldSExtract, SpvOpBitFieldUExtract),
   FAMILY(SpvOpIAddCarry, SpvOpISubBorrow, SpvOpUMulExtended, SpvOpSMulExtended),
   FAMILY(SpvOpAny, SpvOpAll),
   FAMILY(SpvOpIsNan, SpvOpIsInf),
   FAMILY(SpvOpAccessChain, SpvOpInBoundsAccessChain),
   FAMILY(SpvOpKill, SpvOpTerminateInvocation),
   FAMILY(SpvOpAtomicIAdd, SpvOpAtomicISub, SpvOpAtomicSMin, SpvOpAtomicUMin,
          SpvOpAtomicSMax, SpvOpAtomicUMax, SpvOpAtomicAnd, SpvOpAtomicOr,
          SpvOpAtomicXor, SpvOpAtomicExchange),
   FAMILY(SpvOpDPdx, SpvOpDPdy, SpvOpFwidth),
   FAMILY(GROUP(Any), GROUP(All)),
   FAMILY(GROUP(Shuffle), GROUP(ShuffleXor), GROUP(ShuffleUp), GROUP(ShuffleDown)),
   FAMILY(GROUP(IAdd), GROUP(IMul), GROUP(SMin), GROUP(UMin), GROUP(SMax),
          GROUP(UMax), GROUP(BitwiseAnd), GROUP(BitwiseOr), GROUP(BitwiseXor)),
   NULL,
};

static const uint16_t *const glsl_families[] = {
   FAMILY(GLSL(SMin), GLSL(SMax), GLSL(UMin), GLSL(UMax)),
   FAMILY(GLSL(SAbs), GLSL(SSign)),
   FAMILY(GLSL(FindILsb), GLSL(FindSMsb), GLSL(FindUMsb)),
   FAMILY(GLSL(FAbs), GLSL(FSign), GLSL(Floor), GLSL(Ceil), GLSL(Trunc),
          GLSL(Round), GLSL(RoundEven), GLSL(Fract), GLSL(Sqrt),
          GLSL(InverseSqrt), GLSL(Normalize)),
   FAMILY(GLSL(Sin), GLSL(Cos), GLSL(Tan), GLSL(Atan), GLSL(Tanh), GLSL(Exp),
          GLSL(Exp2), GLSL(Log), GLSL(Log2)),
   FAMILY(GLSL(FMin), GLSL(FMax), GLSL(NMin), GLSL(NMax), GLSL(Step), GLSL(Reflect)),
   FAMILY(GLSL(FClamp), GLSL(NClamp), GLSL(FMix), GLSL(Fma), GLSL(SmoothStep)),
   FAMILY(GLSL(PackHalf2x16), GLSL(PackSnorm2x16), GLSL(PackUnorm2x16)),
   FAMILY(GLSL(UnpackHalf2x16), GLSL(UnpackSnorm2x16), GLSL(UnpackUnorm2x16)),
   NULL,
};
/* clang-format on */

static uint32_t
choose_member(struct draft *d, const uint16_t *family)
{
   unsigned count = 1;
   while (family[count])
      count++;
   return family[draft_below(d, count)];
}

static uint32_t
choose_relative(struct draft *d, const uint16_t *const *families, uint32_t op)
{
   for (; *families; families++) {
      for (const uint16_t *member = *families; *member; member++) {
         if (*member == op)
            return choose_member(d, *families);
      }
   }
   return op;
}

static spv_id
scalar_constant(struct draft *d, const uint32_t *type, uint64_t bits)
{
   if (spirv_opcode(type) == SpvOpTypeBool)
      return declare(d, bits & 1 ? SpvOpConstantTrue : SpvOpConstantFalse,
                     type[1], NO_OPERANDS);

   bool is_signed = spirv_opcode(type) == SpvOpTypeInt && type[3];
   bits = is_signed ? (uint64_t)sign_extend(bits, type[2])
                    : bits & bit_mask(type[2]);
   const uint32_t words[] = {bits, bits >> 32};
   return declare(d, SpvOpConstant, type[1],
                  (struct operands){words, type[2] == 64 ? 2 : 1});
}

static uint64_t
choose_bits(struct draft *d, const uint32_t *type)
{
   static const double numbers[] = {0,  -0.0, 1,     -1,      0.5,   2,
                                    -3, 255,  65504, 0x1p-14, 1e-40, 1e30};
   unsigned size = spirv_opcode(type) == SpvOpTypeBool ? 1 : type[2];

   if (spirv_opcode(type) == SpvOpTypeFloat)
      return nir_float_bits(DRAFT_ONE_OF(d, numbers), size);

   uint64_t power = (uint64_t)1 << draft_below(d, size);
   switch (draft_below(d, 6)) {
   case 0: return power;
   case 1: return power - 1;
   case 2: return -power;
   case 3: return next_random(d->random);
   default: return (uint64_t)draft_below(d, 10) - 1;
   }
}

spv_id
choose_constant(struct draft *d, spv_id type)
{
   const uint32_t *scalar = scalar_of(d, type);
   uint32_t ids[4];

   if (!scalar)
      return 0;
   if (scalar[1] == type)
      return scalar_constant(d, scalar, choose_bits(d, scalar));

   unsigned count = d->defs.data[type][3];
   for (unsigned i = 0; i < count; i++)
      ids[i] = choose_constant(d, scalar[1]);
   return declare(d, SpvOpConstantComposite, type,
                  (struct operands){ids, count});
}

/* Visible for sure are what the block defines or reads before `at`, and what
 * its function's first block defines. Near ones are likelier.
 */
spv_id
choose_value(struct draft *d, uint32_t at, spv_id type)
{
   uint32_t start = block_start(d, at), function = function_start(d, at);
   uint32_t first_end = block_end(d, function);
   unsigned skip = draft_below(d, 2u << draft_below(d, 5));
   spv_id found = 0;

   for (uint32_t i = at - 1; i > function; i--) {
      const uint32_t *w = d->code.data[i];
      const struct spirv_op_info *info = spirv_op_info(spirv_opcode(w));
      if (i < start && i > first_end)
         continue;
      for (unsigned word = 1; word < spirv_length(w); word++) {
         bool is_visible =
            word == info->result_word ||
            (spirv_word_is_id(info, word) && spirv_opcode(w) != SpvOpPhi);
         if (!is_visible || type_of(d, w[word]) != type)
            continue;
         found = w[word];
         if (!skip--)
            return found;
      }
   }
   return found ? found : choose_constant(d, type);
}

/* Returns NULL if the chosen word is no value, or one that must be a
 * particular constant, which the validator does not always check.
 */
static uint32_t *
choose_operand(struct draft *d, uint32_t at)
{
   uint32_t *w = d->code.data[at];
   const struct spirv_op_info *info = spirv_op_info(spirv_opcode(w));
   unsigned word = draft_below(d, spirv_length(w));
   bool is_setting =
      info->op_class == SPIRV_CLASS_BARRIER ||
      (info->op_class == SPIRV_CLASS_SUBGROUP && word == 3) ||
      (spirv_opcode(w) == SpvOpGroupNonUniformQuadSwap && word == 5) ||
      (spirv_opcode(w) >= SpvOpGroupNonUniformIAdd &&
       spirv_opcode(w) <= SpvOpGroupNonUniformLogicalXor && word == 6) ||
      (info->op_class == SPIRV_CLASS_ATOMIC && word + 1 < spirv_length(w));

   return spirv_word_is_id(info, word) && type_of(d, w[word]) && !is_setting
             ? &w[word]
             : NULL;
}

static bool
replace(uint32_t *word, uint32_t with)
{
   if (!with || with == *word)
      return false;
   *word = with;
   return true;
}

bool
change_operand(struct draft *d, uint32_t at)
{
   uint32_t *operand = choose_operand(d, at);
   if (!operand)
      return false;

   spv_id type = type_of(d, *operand);
   if (scalar_of(d, type) && op_at(d, at) != SpvOpVariable &&
       !draft_below(d, 8))
      return replace(
         operand, declare(d, draft_below(d, 3) ? SpvOpUndef : SpvOpConstantNull,
                          type, NO_OPERANDS));
   return replace(operand, op_at(d, at) == SpvOpPhi ||
                                 op_at(d, at) == SpvOpVariable ||
                                 !draft_below(d, 4)
                              ? choose_constant(d, type)
                              : choose_value(d, at, type));
}

bool
nudge_constant(struct draft *d, uint32_t at)
{
   uint32_t *operand = choose_operand(d, at);
   const uint32_t *old = operand ? d->defs.data[*operand] : NULL;
   if (!old || spirv_opcode(old) != SpvOpConstant)
      return false;

   uint64_t bits =
      old[3] | (spirv_length(old) > 4 ? (uint64_t)old[4] << 32 : 0);
   const uint64_t near[] = {bits + 1, bits - 1, bits * 2, bits / 2, -bits};
   return replace(
      operand, scalar_constant(d, d->defs.data[old[1]], DRAFT_ONE_OF(d, near)));
}

bool
change_opcode(struct draft *d, uint32_t at)
{
   uint32_t *w = d->code.data[at];

   if (spirv_opcode(w) == SpvOpExtInst)
      return replace(&w[EXT_NUMBER_WORD],
                     choose_relative(d, glsl_families, w[EXT_NUMBER_WORD]));
   return replace(w, spirv_length(w) << SpvWordCountShift |
                        choose_relative(d, core_families, spirv_opcode(w)));
}

bool
change_literal(struct draft *d, uint32_t at)
{
   uint32_t *w = d->code.data[at], last = spirv_length(w) - 1;
   uint32_t *word = &w[last], old = *word;

   switch (spirv_opcode(w)) {
   case SpvOpCompositeExtract:
   case SpvOpCompositeInsert:
   case SpvOpVectorShuffle: *word = old ? draft_below(d, old) : 1; return true;
   case SpvOpSelectionMerge:
   case SpvOpLoopMerge: *word = (old + 1 + draft_below(d, 2)) % 3; return true;
   case SpvOpSwitch:
      return last > 2 &&
             replace(&w[last - 1], (uint32_t)next_random(d->random) >>
                                      draft_below(d, 2) * 28);
   default: return false;
   }
}

/* Moves members and elements in memory, or reshapes the workgroup. */
bool
change_declaration(struct draft *d, UNUSED uint32_t at)
{
   uint32_t *w = d->code.data[draft_below(d, d->first_global)];
   uint32_t *last = &w[spirv_length(w) - 1];

   switch (spirv_opcode(w)) {
   case SpvOpDecorate:
      return w[2] == SpvDecorationArrayStride && replace(last, *last + 4);
   case SpvOpMemberDecorate:
      return w[3] == SpvDecorationOffset &&
             replace(last, *last + (4u << draft_below(d, 3)));
   case SpvOpExecutionMode:
      return w[2] == SpvExecutionModeLocalSize && w[3] > 4 &&
             replace(&w[3], w[3] - 4);
   default: return false;
   }
}

static void
decorate(struct draft *d, spv_id id, SpvDecoration decoration)
{
   vec_push(d->arena, &d->decorations, MAKE(d, Decorate, id, decoration));
}

/* Puts an operation between an operand and its use. */
bool
insert_operation(struct draft *d, uint32_t at)
{
   uint32_t *operand = is_gap(d, at) ? choose_operand(d, at) : NULL;
   if (!operand)
      return false;

   spv_id type = type_of(d, *operand), other = choose_value(d, at, type);
   const uint32_t *scalar = scalar_of(d, type);
   if (!scalar)
      return false;

   SpvOp kind = spirv_opcode(scalar);
   spv_id id = new_id(d), pair[] = {*operand, other};
   unsigned first = draft_below(d, 2);
   if (!draft_below(d, 3))
      pair[1] = choose_constant(d, type);

   if (scalar[1] == type && !draft_below(d, 5)) {
      spv_id condition = choose_value(d, at, bool_type(d));
      insert(d, at,
             MAKE(d, Select, type, id, condition, pair[first], pair[!first]));
   } else {
      SpvOp op = choose_member(d, kind == SpvOpTypeInt     ? integer_ops
                                  : kind == SpvOpTypeFloat ? float_ops
                                                           : bool_ops);
      insert(d, at, make(d, op, OPERANDS(type, id, pair[first], pair[!first])));
      if (kind == SpvOpTypeFloat)
         decorate(d, id, SpvDecorationNoContraction);
   }
   *operand = id;
   return true;
}

/* Makes an access volatile, or arithmetic exact. */
bool
add_decoration(struct draft *d, uint32_t at)
{
   const uint32_t *w = d->code.data[at];
   const uint32_t access = SpvMemoryAccessVolatileMask;

   if (spirv_opcode(w) == SpvOpLoad && spirv_length(w) == 4)
      d->code.data[at] = MAKE(d, Load, w[1], w[2], w[3], access);
   else if (spirv_opcode(w) == SpvOpStore && spirv_length(w) == 3)
      d->code.data[at] = MAKE(d, Store, w[1], w[2], access);
   else if (spirv_opcode(w) >= SpvOpFNegate && spirv_opcode(w) <= SpvOpDot)
      decorate(d, w[2], SpvDecorationNoContraction);
   else
      return false;
   d->keeps_meaning = true;
   return true;
}

static bool
is_statement(const struct draft *d, uint32_t at)
{
   SpvOp op = op_at(d, at);
   return is_gap(d, at) && !ends_block(op) && op != SpvOpLoopMerge &&
          op != SpvOpSelectionMerge;
}

bool
drop_statement(struct draft *d, uint32_t at)
{
   return is_statement(d, at) && !result_of(d->code.data[at]) &&
          take_out(d, at);
}

/* The copy of a store, an atomic or a call comes later in the block. */
bool
repeat_statement(struct draft *d, uint32_t at)
{
   const uint32_t *w = d->code.data[at];
   const struct spirv_op_info *info = spirv_op_info(spirv_opcode(w));
   if (!is_statement(d, at) ||
       (info->result_word && info->op_class != SPIRV_CLASS_ATOMIC &&
        spirv_opcode(w) != SpvOpFunctionCall))
      return false;

   uint32_t to = at + 1 + draft_below(d, block_end(d, at) - at);
   if (!is_gap(d, to))
      return false;

   uint32_t *copy = arena_copy(d->arena, w, spirv_length(w) * sizeof(*w));
   if (info->result_word)
      copy[info->result_word] = new_id(d);
   insert(d, to, copy);
   return true;
}

static bool
mentions(const uint32_t *w, spv_id id)
{
   for (unsigned word = 1; id && word < spirv_length(w); word++) {
      if (w[word] == id)
         return true;
   }
   return false;
}

bool
move_up(struct draft *d, uint32_t at)
{
   uint32_t to = at;
   if (!is_statement(d, at) ||
       spirv_op_info(op_at(d, at))->op_class == SPIRV_CLASS_ALU)
      return false;

   while (is_gap(d, to - 1) && draft_below(d, 30) &&
          !mentions(d->code.data[at], result_of(d->code.data[to - 1])))
      to--;
   insert(d, to, take_out(d, at));
   return to != at;
}
