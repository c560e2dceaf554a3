/* Arithmetic statements. Each operand is first brought into the range in which
 * the operation is defined, and float operations are NoContraction.
 */
#include <math.h>

#include "intel/tests/random/generator.h"

/* A signature has a letter for the result and one for each operand.
 *
 *    b, u      boolean, 32-bit integer
 *    i, f      integer, float: each of one size in the whole row
 *    j, g      integer, float of another size
 *    t         any type, the same in the whole row
 *    s         shift count
 *    d, D      unsigned and signed divisor
 *    m, M      integer that is not negative, and one that is positive
 *    o, c      a bit field's offset and count
 *    p         positive float
 *    n, N      float in the range of the unsigned, or signed, result
 *    0, 1      that constant, of the result's type
 */
struct row {
   const char *signature;
   SpvOp op;
   enum GLSLstd450 ext;
   bool unportable;
};

#define CORE(signature, op)                                                    \
   {                                                                           \
      signature, SpvOp##op, 0, false                                           \
   }
#define GLSL(signature, op)                                                    \
   {                                                                           \
      signature, SpvOpExtInst, GLSLstd450##op, false                           \
   }
#define OUR_CORE(signature, op)                                                \
   {                                                                           \
      signature, SpvOp##op, 0, true                                            \
   }
#define OUR_GLSL(signature, op)                                                \
   {                                                                           \
      signature, SpvOpExtInst, GLSLstd450##op, true                            \
   }

/* clang-format off */
static const struct row rows[] = {
   CORE("iii", IAdd), CORE("iii", IAdd), CORE("iii", IAdd), CORE("iii", ISub),
   CORE("iii", ISub), CORE("iii", IMul), CORE("iii", IMul), CORE("ii", SNegate),
   CORE("iid", UDiv), CORE("iid", UMod), CORE("iiD", SDiv), OUR_CORE("iiD", SRem),
   OUR_CORE("iiD", SMod), CORE("imM", SRem), CORE("imM", SMod),
   CORE("ii", Not), CORE("iii", BitwiseAnd),
   CORE("iii", BitwiseOr), CORE("iii", BitwiseXor), CORE("iii", BitwiseXor),
   CORE("iis", ShiftLeftLogical), CORE("iis", ShiftRightLogical),
   CORE("iis", ShiftRightArithmetic), CORE("ij", UConvert),
   CORE("ij", SConvert), GLSL("ii", SAbs), GLSL("ii", SSign), GLSL("iii", SMin),
   GLSL("iii", SMax), GLSL("iii", UMin), GLSL("iii", UMax),

   CORE("uu", BitCount), CORE("uu", BitReverse), GLSL("uu", FindILsb),
   GLSL("uu", FindSMsb), GLSL("uu", FindUMsb), CORE("uuoc", BitFieldUExtract),
   CORE("uuoc", BitFieldSExtract), CORE("uuuoc", BitFieldInsert),

   CORE("bii", IEqual), CORE("bii", INotEqual), CORE("bii", ULessThan),
   CORE("bii", ULessThanEqual), CORE("bii", UGreaterThan),
   CORE("bii", UGreaterThanEqual), CORE("bii", SLessThan),
   CORE("bii", SLessThanEqual), CORE("bii", SGreaterThan),
   CORE("bii", SGreaterThanEqual),

   CORE("bb", LogicalNot), CORE("bbb", LogicalAnd), CORE("bbb", LogicalOr),
   CORE("bbb", LogicalEqual), CORE("bbb", LogicalNotEqual),
   CORE("tbtt", Select), CORE("tbtt", Select), CORE("tbtt", Select),
   CORE("ib10", Select), CORE("fb10", Select), CORE("tbt0", Select),

   CORE("fff", FAdd), CORE("fff", FAdd), CORE("fff", FSub), CORE("fff", FMul),
   CORE("fff", FMul), CORE("ff", FNegate), CORE("ff", FNegate),
   GLSL("ff", FAbs), GLSL("ff", FSign), GLSL("ff", Floor), GLSL("ff", Ceil),
   GLSL("ff", Trunc), GLSL("ff", RoundEven), GLSL("fff", NMin),
   GLSL("fff", NMax), GLSL("ff01", NClamp), GLSL("fff", Step),
   CORE("fi", ConvertSToF), CORE("fi", ConvertUToF), CORE("in", ConvertFToU),
   CORE("iN", ConvertFToS), OUR_CORE("fg", FConvert), OUR_CORE("fg", FConvert),

   OUR_GLSL("ff", Fract), OUR_GLSL("ffff", Fma), OUR_GLSL("ffff", FMix),
   OUR_CORE("ffp", FDiv), OUR_CORE("f1p", FDiv), OUR_CORE("ffp", FMod),
   OUR_GLSL("fp", Sqrt), OUR_GLSL("fp", InverseSqrt), OUR_GLSL("ff", Exp2),
   OUR_GLSL("fp", Log2), OUR_GLSL("ff", Sin), OUR_GLSL("ff", Cos),
   OUR_GLSL("fpf", Pow), OUR_CORE("bf", IsNan), OUR_CORE("bf", IsInf),
   OUR_CORE("ff", QuantizeToF16),

   CORE("bff", FOrdEqual), CORE("bff", FUnordEqual), CORE("bff", FOrdNotEqual),
   CORE("bff", FUnordNotEqual), CORE("bff", FOrdLessThan),
   CORE("bff", FUnordLessThan), CORE("bff", FOrdGreaterThan),
   CORE("bff", FUnordGreaterThan), CORE("bff", FOrdLessThanEqual),
   CORE("bff", FUnordLessThanEqual), CORE("bff", FOrdGreaterThanEqual),
   CORE("bff", FUnordGreaterThanEqual),
};
/* clang-format on */

/* What a row's letters stand for this time. */
struct instance {
   enum type integer, other_integer, real, other_real, any, result;
   spv_id offset;
   int known_offset; /* -1 if it is no constant. */
};

static enum type
letter_type(const struct instance *in, char letter)
{
   switch (letter) {
   case 'b': return TYPE_BOOL;
   case 'f': return in->real;
   case 'g': return in->other_real;
   case 'i': return in->integer;
   case 'j': return in->other_integer;
   case 't': return in->any;
   default: return TYPE_U32;
   }
}

/* Never 0, and if it is signed never -1, which may overflow. */
static spv_id
divisor(struct generator *g, enum type type, bool is_signed)
{
   if (chance(g, 50)) {
      uint64_t bits = sign_extend(random_word(g), 32);
      bool is_bad = ((bits + 1) & bit_mask(type_bits(type))) <= 1;
      return constant(g, type, is_bad ? 3 : bits);
   }
   spv_id t = g->types[type], value = pick(g, type);
   if (chance(g, 50))
      value = OP(g, ShiftRightArithmetic, t, value,
                 u32(g, below(g, MIN2(type_bits(type), 32))));
   spv_id is_bad = is_signed ? OP(g, ULessThan, BOOL,
                                  OP(g, IAdd, t, value, constant(g, type, 1)),
                                  constant(g, type, 2))
                             : OP(g, IEqual, BOOL, value, constant(g, type, 0));
   return OP(g, Select, t, is_bad, constant(g, type, 7), value);
}

static spv_id
natural(struct generator *g, enum type type, bool is_positive)
{
   spv_id t = g->types[type], value = pick(g, type);
   value = OP(g, ShiftRightLogical, t, value,
              u32(g, 1 + below(g, MIN2(type_bits(type), 32) * 3 / 4)));
   return OP(g, BitwiseOr, t, value, constant(g, type, is_positive));
}

static spv_id
field_offset(struct generator *g, struct instance *in)
{
   in->known_offset = chance(g, 50) ? (int)below(g, 4) * 8 : -1;
   in->offset =
      in->known_offset < 0 ? pick_below(g, 32) : u32(g, in->known_offset);
   return in->offset;
}

static spv_id
field_count(struct generator *g, const struct instance *in)
{
   if (in->known_offset >= 0 && chance(g, 70)) {
      uint32_t count = chance(g, 50) ? 8u << below(g, 3) : below(g, 33);
      return u32(g, MIN2(count, 32u - in->known_offset));
   }
   spv_id room = OP(g, ISub, U32, u32(g, 32), in->offset);
   return EXT(g, UMin, U32, pick_below(g, 64), room);
}

static spv_id
clamped_float(struct generator *g, enum type type, double least, double most)
{
   return EXT(g, NClamp, g->types[type], pick(g, type), real(g, type, least),
              real(g, type, most));
}

static spv_id
operand(struct generator *g, struct instance *in, char letter)
{
   unsigned bits = type_bits(in->integer);
   spv_id t = g->types[in->real];
   double largest_signed = in->real == TYPE_HALF
                              ? ldexp(0x1.ffcp0, MIN2((int)bits, 16) - 2)
                              : ldexp(0x1.fffffep0, (int)bits - 2);

   switch (letter) {
   case 's': return pick_below(g, bits);
   case 'd':
   case 'D': return divisor(g, in->integer, letter == 'D');
   case 'm':
   case 'M': return natural(g, in->integer, letter == 'M');
   case 'o': return field_offset(g, in);
   case 'c': return field_count(g, in);
   case 'p':
      return EXT(g, NMax, t, EXT(g, FAbs, t, pick(g, in->real)),
                 real(g, in->real, 0x1p-20));
   case 'n': return clamped_float(g, in->real, 0, 2 * largest_signed);
   case 'N': return clamped_float(g, in->real, -largest_signed, largest_signed);
   case '0': return constant(g, in->result, 0);
   case '1':
      return is_float_type(in->result) ? real(g, in->result, 1)
                                       : constant(g, in->result, 1);
   default: return pick(g, letter_type(in, letter));
   }
}

static bool
takes_floats_of(const struct row *row, enum type type)
{
   if (row->op == SpvOpQuantizeToF16)
      return type == TYPE_FLOAT;
   return type != TYPE_DOUBLE || row->ext < GLSLstd450Sin ||
          row->ext > GLSLstd450Log2;
}

static struct instance
choose_types(struct generator *g, const struct row *row)
{
   struct instance in = {.integer = random_integer_type(g)};

   in.other_integer = random_integer_type(g);
   if (in.other_integer == in.integer)
      in.other_integer = in.integer == TYPE_U32 ? TYPE_U64 : TYPE_U32;
   in.real = random_float_type(g);
   if (!takes_floats_of(row, in.real))
      in.real = TYPE_FLOAT;
   in.other_real = random_float_type(g);
   if (in.other_real == in.real)
      in.other_real = in.real == TYPE_FLOAT ? TYPE_HALF : TYPE_FLOAT;
   in.any = random_type(g);
   in.result = letter_type(&in, row->signature[0]);
   return in;
}

bool
write_alu(struct generator *g)
{
   const struct row *row = &ONE_OF(g, rows);
   if ((row->unportable && g->options->portable) ||
       (strchr(row->signature, 'j') && !g->has_int64) ||
       (strchr(row->signature, 'g') && !g->has_all_sizes))
      return false;

   struct instance in = choose_types(g, row);
   uint32_t ids[4];
   struct operands operands = {ids, 0};
   for (const char *letter = row->signature + 1; *letter; letter++)
      ids[operands.count++] = operand(g, &in, *letter);

   spv_id type = g->types[in.result];
   add_value(g, in.result,
             row->ext ? emit_ext(g, row->ext, type, operands)
                      : emit_op(g, row->op, type, operands));
   return true;
}

static void
add_components(struct generator *g, enum type type, spv_id composite,
               unsigned count)
{
   for (unsigned i = 0; i < count; i++)
      add_value(g, type, OP(g, CompositeExtract, g->types[type], composite, i));
}

static spv_id
pick_vector(struct generator *g, enum type type, unsigned count)
{
   uint32_t ids[4];
   for (unsigned i = 0; i < count; i++)
      ids[i] = pick(g, type);
   return emit_op(g, SpvOpCompositeConstruct,
                  vector_type(g, g->types[type], count),
                  (struct operands){ids, count});
}

static void
write_two_results(struct generator *g)
{
   static const SpvOp ops[] = {SpvOpIAddCarry, SpvOpISubBorrow,
                               SpvOpUMulExtended, SpvOpSMulExtended};
   enum type type = g->options->portable ? TYPE_U32 : random_integer_type(g);
   spv_id t = g->types[type], a = pick(g, type), b = pick(g, type);
   spv_id pair = spv_declare(&g->w, SpvOpTypeStruct, 0, OPERANDS(t, t));
   add_components(g, type, emit_op(g, ONE_OF(g, ops), pair, OPERANDS(a, b)), 2);
}

static void
write_dynamic_component(struct generator *g)
{
   enum type type = random_type(g);
   unsigned count = 2 + below(g, 3);
   spv_id t = g->types[type], vector = pick_vector(g, type, count);
   spv_id value = pick(g, type);
   vector = OP(g, VectorInsertDynamic, vector_type(g, t, count), vector, value,
               pick_below(g, count));
   add_value(g, type,
             OP(g, VectorExtractDynamic, t, vector, pick_below(g, count)));
}

/* How halves round is open, and so is what becomes of their denormals. */
static void
write_halves(struct generator *g)
{
   spv_id pair = vector_type(g, FLOAT, 2);
   if (chance(g, 50) && !g->options->portable) {
      spv_id x = clamped_float(g, TYPE_FLOAT, -70000, 70000);
      spv_id y = clamped_float(g, TYPE_FLOAT, -70000, 70000);
      add_value(
         g, TYPE_U32,
         EXT(g, PackHalf2x16, U32, OP(g, CompositeConstruct, pair, x, y)));
      return;
   }

   /* Lavapipe 22 folds the high half of a constant wrongly. */
   spv_id word = pick(g, TYPE_U32);
   if (g->options->portable) {
      word =
         OP(g, IAdd, U32, word,
            OP(g, IMul, U32, OP(g, Load, U32, g->index), u32(g, 0x1234567)));
      g->spread = SPREAD_VARYING;
   }
   word = OP(g, BitwiseAnd, U32, word, u32(g, 0xf7fff7ff));
   word = OP(g, BitwiseOr, U32, word, u32(g, 0x04000400));
   add_components(g, TYPE_FLOAT, EXT(g, UnpackHalf2x16, pair, word), 2);
}

static void
write_bitcast(struct generator *g)
{
   if (!g->has_int64 || chance(g, 30)) {
      spv_id word =
         OP(g, BitwiseAnd, U32, pick(g, TYPE_U32), u32(g, 0x83ffffff));
      word = OP(g, IAdd, U32, word, u32(g, 0x3e000000));
      add_value(g, TYPE_FLOAT, OP(g, Bitcast, FLOAT, word));
   } else if (chance(g, 50)) {
      add_value(g, TYPE_U64, OP(g, Bitcast, U64, pick_vector(g, TYPE_U32, 2)));
   } else {
      add_components(g, TYPE_U32,
                     OP(g, Bitcast, vector_type(g, U32, 2), pick(g, TYPE_U64)),
                     2);
   }
}

static void
write_vector_logic(struct generator *g)
{
   unsigned count = 2 + below(g, 3);
   spv_id a = pick_vector(g, TYPE_U32, count);
   spv_id b = pick_vector(g, TYPE_U32, count);
   spv_id less = OP(g, SLessThan, vector_type(g, BOOL, count), a, b);
   spv_id chosen = OP(g, Select, vector_type(g, U32, count), less, a, b);
   add_value(
      g, TYPE_BOOL,
      emit_op(g, chance(g, 50) ? SpvOpAny : SpvOpAll, BOOL, OPERANDS(less)));
   add_components(g, TYPE_U32,
                  OP(g, VectorShuffle, vector_type(g, U32, 2), chosen, b, 1,
                     below(g, 2 * count)),
                  2);
}

bool
write_composite_alu(struct generator *g)
{
   static void (*const writers[])(struct generator *) = {
      write_two_results, write_two_results, write_dynamic_component,
      write_halves,      write_bitcast,     write_vector_logic,
   };
   ONE_OF(g, writers)(g);
   return true;
}

bool
write_dot_product(struct generator *g)
{
   if (!g->has_all_sizes)
      return false;

   SpvOp op = SpvOpSDot + below(g, SpvOpSUDotAccSat - SpvOpSDot + 1);
   bool is_packed = chance(g, 50);
   enum type type = is_packed ? TYPE_U32 : random_integer_type(g);
   enum type result = chance(g, 70) ? type : TYPE_U64;
   unsigned length = 2 + below(g, 3), count = 0;
   uint32_t ids[4];

   while (count < 2)
      ids[count++] = is_packed ? pick(g, type) : pick_vector(g, type, length);
   if (op >= SpvOpSDotAccSat)
      ids[count++] = pick(g, result);
   if (is_packed)
      ids[count++] = SpvPackedVectorFormatPackedVectorFormat4x8Bit;
   add_value(g, result,
             emit_op(g, op, g->types[result], (struct operands){ids, count}));
   return true;
}

static spv_id
float_between(struct generator *g, float least, float most)
{
   spv_id step = OP(g, ConvertUToF, FLOAT, pick_below(g, 1024));
   step = OP(g, FMul, FLOAT, step, f32(g, (most - least) / 1024));
   return OP(g, FAdd, FLOAT, step, f32(g, least));
}

/* Functions whose precision Vulkan only bounds, where it does. */
bool
write_approximation(struct generator *g)
{
   static const struct function_range {
      enum GLSLstd450 op;
      unsigned operands;
      float least, most;
   } functions[] = {
      {GLSLstd450Sin, 1, -3, 3},       {GLSLstd450Cos, 1, -3, 3},
      {GLSLstd450Tan, 1, -1, 1},       {GLSLstd450Asin, 1, -1, 1},
      {GLSLstd450Acos, 1, -1, 1},      {GLSLstd450Atan, 1, -8, 8},
      {GLSLstd450Atan2, 2, -3.3f, 4},  {GLSLstd450Sinh, 1, -4, 4},
      {GLSLstd450Cosh, 1, -4, 4},      {GLSLstd450Tanh, 1, -8, 8},
      {GLSLstd450Asinh, 1, -8, 8},     {GLSLstd450Acosh, 1, 1, 9},
      {GLSLstd450Atanh, 1, -.9f, .9f}, {GLSLstd450Exp, 1, -8, 8},
      {GLSLstd450Exp2, 1, -8, 8},      {GLSLstd450Log, 1, .1f, 99},
      {GLSLstd450Log2, 1, .1f, 99},    {GLSLstd450Pow, 2, .1f, 4},
      {GLSLstd450Sqrt, 1, .1f, 99},    {GLSLstd450InverseSqrt, 1, .1f, 99},
      {GLSLstd450Radians, 1, -99, 99}, {GLSLstd450Degrees, 1, -9, 9},
      {GLSLstd450FMix, 3, -2, 2},      {GLSLstd450Distance, 2, -9, 9},
   };
   const struct function_range *f = &ONE_OF(g, functions);
   uint32_t ids[3];
   for (unsigned i = 0; i < f->operands; i++)
      ids[i] = float_between(g, f->least, f->most);
   spv_id result =
      emit_ext(g, f->op, FLOAT, (struct operands){ids, f->operands});

   if (g->options->portable)
      store_result(g, BINDING_APPROXIMATE, g->approximate_rows++,
                   OP(g, Bitcast, U32, result));
   else
      add_value(g, TYPE_FLOAT, result);
   return true;
}
