/* The generator's random numbers, its constants and its pool of values. */
#include <math.h>

#include "compiler/nir/nir.h"
#include "intel/tests/random/generator.h"

/* Portable floats are kept within this, so that no operation overflows. */
#define PORTABLE_LIMIT 0x1p20f

/* SplitMix64. */
uint64_t
next_random(uint64_t *state)
{
   uint64_t z = *state += 0x9e3779b97f4a7c15;
   z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
   z = (z ^ z >> 27) * 0x94d049bb133111eb;
   return z ^ z >> 31;
}

uint32_t
below(struct generator *g, uint32_t limit)
{
   return next_random(&g->random) % limit;
}

bool
chance(struct generator *g, unsigned percent)
{
   return below(g, 100) < percent;
}

uint32_t
random_word(struct generator *g)
{
   static const uint32_t edges[] = {
      0,      0,      1,      1,          2,          31,         32,
      0xff,   0x7fff, 0x8000, 0xffff,     0xffff0000, 0x7fffffff, 0x80000000,
      0xff00, -1u,    -1u,    0x80000001, 0xffff8000, -2u,
   };
   switch (below(g, 6)) {
   case 0: return ONE_OF(g, edges);
   case 1: return below(g, 24) - 6;
   case 2: return 1u << below(g, 32);
   case 3: return below(g, 70000);
   default: return next_random(&g->random);
   }
}

uint32_t
random_float_bits(struct generator *g)
{
   static const float plain[] = {0, 0, 1, 1, -1, 0.5f, 2, -2, 2.5f, -0.5f, 255};
   static const float special[] = {-0.0f,   INFINITY,  -INFINITY, NAN,
                                   0x1p31f, 0x1p-126f, 0x1p127f,  65520};
   if (chance(g, 35))
      return float_to_bits(ONE_OF(g, plain));
   if (chance(g, 8) && !g->options->portable)
      return float_to_bits(ONE_OF(g, special));

   uint32_t exponent = 121 + below(g, 16);
   return (next_random(&g->random) & 0x807fffff) | exponent << 23;
}

enum type
random_integer_type(struct generator *g)
{
   if (g->has_all_sizes && chance(g, 45))
      return chance(g, 50) ? TYPE_U8 : TYPE_U16;
   return g->has_int64 && chance(g, 30) ? TYPE_U64 : TYPE_U32;
}

enum type
random_float_type(struct generator *g)
{
   if (g->has_all_sizes && chance(g, 70))
      return chance(g, 65) ? TYPE_HALF : TYPE_DOUBLE;
   return TYPE_FLOAT;
}

enum type
random_type(struct generator *g)
{
   if (chance(g, 60))
      return random_integer_type(g);
   return chance(g, 65) ? random_float_type(g) : TYPE_BOOL;
}

static bool
computes_with_floats(const struct generator *g, SpvOp op, spv_id type)
{
   if (op == SpvOpExtInst || op == SpvOpIsNan || op == SpvOpIsInf ||
       op == SpvOpConvertFToU || op == SpvOpConvertFToS ||
       (op >= SpvOpFOrdEqual && op <= SpvOpFwidthCoarse && type == BOOL))
      return true;
   bool gives_float = type == FLOAT || type == g->types[TYPE_HALF] ||
                      type == g->types[TYPE_DOUBLE];
   return gives_float && op >= SpvOpConvertFToU && op <= SpvOpFwidthCoarse;
}

spv_id
emit_op(struct generator *g, SpvOp op, spv_id type, struct operands operands)
{
   spv_id id = spv_define(&g->w, &g->w.code, op, type, operands);
   if (!g->inexact && computes_with_floats(g, op, type))
      spv_emit(&g->w, &g->w.decorations, SpvOpDecorate,
               OPERANDS(id, SpvDecorationNoContraction));
   return id;
}

spv_id
emit_ext(struct generator *g, enum GLSLstd450 op, spv_id type,
         struct operands operands)
{
   uint32_t start = g->w.code.words.count;
   g->has_pow |= op == GLSLstd450Pow;
   spv_id id = OP(g, ExtInst, type, g->glsl, op);
   spv_append(&g->w, &g->w.code, start, operands);
   return id;
}

spv_id
vector_type(struct generator *g, spv_id element, unsigned count)
{
   return count == 1
             ? element
             : spv_declare(&g->w, SpvOpTypeVector, 0, OPERANDS(element, count));
}

spv_id
pointer_type(struct generator *g, SpvStorageClass class, spv_id to)
{
   return spv_declare(&g->w, SpvOpTypePointer, 0, OPERANDS(class, to));
}

/* A new type each time, as it may get a stride. */
spv_id
array_type(struct generator *g, spv_id element, uint32_t length)
{
   return spv_define(&g->w, &g->w.globals, SpvOpTypeArray, 0,
                     OPERANDS(element, u32(g, length)));
}

spv_id
constant(struct generator *g, enum type type, uint64_t bits)
{
   if (type == TYPE_BOOL)
      return spv_declare(&g->w, bits ? SpvOpConstantTrue : SpvOpConstantFalse,
                         BOOL, NO_OPERANDS);
   const uint32_t words[] = {bits & bit_mask(type_bits(type)), bits >> 32};
   return spv_declare(&g->w, SpvOpConstant, g->types[type],
                      (struct operands){words, type_bits(type) == 64 ? 2 : 1});
}

spv_id
u32(struct generator *g, uint32_t value)
{
   return constant(g, TYPE_U32, value);
}

spv_id
f32(struct generator *g, float value)
{
   return constant(g, TYPE_FLOAT, float_to_bits(value));
}

spv_id
real(struct generator *g, enum type type, double value)
{
   return constant(g, type, nir_float_bits(value, type_bits(type)));
}

spv_id
random_constant(struct generator *g, enum type type)
{
   if (type == TYPE_BOOL)
      return constant(g, type, chance(g, 50));
   if (type == TYPE_FLOAT)
      return constant(g, type, random_float_bits(g));

   if (is_float_type(type)) {
      double value = bits_to_float(random_float_bits(g));
      return real(g, type,
                  chance(g, 70) ? value : value * 0x1.23456789abcdp-13);
   }

   uint64_t bits = sign_extend(random_word(g), 32);
   if (type == TYPE_U64 && chance(g, 50))
      bits = bits << 32 | random_word(g);
   return constant(g, type, bits);
}

static spv_id
convert_word(struct generator *g, enum type type, spv_id word)
{
   spv_id t = g->types[type];
   switch (type) {
   case TYPE_BOOL:
      return OP(g, ULessThan, BOOL, OP(g, BitwiseAnd, U32, word, u32(g, 6)),
                u32(g, 3));
   case TYPE_U64:
      return OP(g, IMul, U64, OP(g, SConvert, U64, word),
                constant(g, type, 0x100000193));
   case TYPE_U8:
   case TYPE_U16: return OP(g, UConvert, t, word);
   case TYPE_HALF:
   case TYPE_DOUBLE:
   case TYPE_FLOAT:
      word = OP(g, BitFieldSExtract, U32, word, u32(g, 0), u32(g, 12));
      return OP(g, FMul, t, OP(g, ConvertSToF, t, word), real(g, type, 0.03));
   default: return word;
   }
}

/* Favours recent values, so that chains of operations form. */
static struct value *
find_value(struct generator *g, enum type type, enum spread least)
{
   uint32_t count = g->pool.count;
   uint32_t back = count ? below(g, chance(g, 60) ? MIN2(count, 3) : count) : 0;
   for (uint32_t i = 0; i < count; i++) {
      struct value *value = &g->pool.data[(2 * count - 1 - back - i) % count];
      if (value->type == type && value->spread >= least &&
          value->spread <= g->limit)
         return value;
   }
   return NULL;
}

spv_id
pick(struct generator *g, enum type type)
{
   if (chance(g, type == TYPE_BOOL ? 2 : 14))
      return random_constant(g, type);

   /* Left to chance, most values would come from uniform ones. */
   enum spread least = chance(g, 65) ? g->limit : SPREAD_UNIFORM;
   struct value *value = find_value(g, type, least);
   if (!value)
      value = find_value(g, TYPE_U32, least);
   if (!value && !(value = find_value(g, TYPE_U32, SPREAD_UNIFORM)))
      return random_constant(g, type);

   /* An operation may lose most of a value, so some are observed as well. */
   value->used |= chance(g, 70);
   g->spread = MAX2(g->spread, value->spread);
   return value->type == type ? value->id : convert_word(g, type, value->id);
}

spv_id
pick_below(struct generator *g, uint32_t limit)
{
   if (chance(g, 30))
      return u32(g, below(g, limit));
   spv_id word = chance(g, 40) ? pick_lively(g) : pick(g, TYPE_U32);
   return is_power_of_two(limit)
             ? OP(g, BitwiseAnd, U32, word, u32(g, limit - 1))
             : OP(g, UMod, U32, word, u32(g, limit));
}

spv_id
pick_lively(struct generator *g)
{
   spv_id word = pick(g, TYPE_U32);
   if (g->limit != SPREAD_VARYING || chance(g, 35))
      return word;
   g->spread = SPREAD_VARYING;
   spv_id index = OP(g, Load, U32, g->index);
   return OP(g, IAdd, U32, word,
             OP(g, ShiftRightLogical, U32, index, u32(g, below(g, 3))));
}

/* One that is likely to go both ways. */
spv_id
pick_condition(struct generator *g)
{
   if (chance(g, 30))
      return pick(g, TYPE_BOOL);

   static const SpvOp relations[] = {SpvOpIEqual, SpvOpINotEqual,
                                     SpvOpULessThan, SpvOpSGreaterThanEqual};
   SpvOp relation = ONE_OF(g, relations);
   spv_id word = OP(g, BitwiseAnd, U32, pick_lively(g), u32(g, 3));
   return emit_op(g, relation, BOOL, OPERANDS(word, u32(g, 1 + below(g, 3))));
}

void
add_value(struct generator *g, enum type type, spv_id id)
{
   if (type == TYPE_FLOAT && g->options->portable)
      id = EXT(g, FClamp, FLOAT, id, f32(g, -PORTABLE_LIMIT),
               f32(g, PORTABLE_LIMIT));
   vec_push(g->w.arena, &g->pool, {id, type, g->spread, false});
}

spv_id
fingerprint(struct generator *g, enum type type, spv_id id)
{
   switch (type) {
   case TYPE_BOOL: return OP(g, Select, U32, id, u32(g, 1), u32(g, 0));
   case TYPE_U64: {
      spv_id high = OP(g, ShiftRightLogical, U64, id, u32(g, 32));
      high = OP(g, IMul, U32, OP(g, UConvert, U32, high), u32(g, 3));
      return OP(g, IAdd, U32, OP(g, UConvert, U32, id), high);
   }
   case TYPE_U8:
   case TYPE_U16: return OP(g, UConvert, U32, id);
   case TYPE_HALF:
   case TYPE_DOUBLE: {
      enum type bits = type == TYPE_HALF ? TYPE_U16 : TYPE_U64;
      spv_id word = fingerprint(g, bits, OP(g, Bitcast, g->types[bits], id));
      return OP(g, Select, U32, OP(g, IsNan, BOOL, id), u32(g, 1), word);
   }
   case TYPE_FLOAT: {
      spv_id is_vague =
         g->options->portable
            ? OP(g, FOrdLessThan, BOOL, EXT(g, FAbs, FLOAT, id), f32(g, 1e-20f))
            : OP(g, IsNan, BOOL, id);
      return OP(g, Select, U32, is_vague, u32(g, 1), OP(g, Bitcast, U32, id));
   }
   default: return id;
   }
}

/* The shift brings high bits down, as a product alone never would. */
void
fold_into_hash(struct generator *g, spv_id word)
{
   spv_id hash = OP(g, Load, U32, g->hash);
   spv_id mixed = chance(g, 70)
                     ? OP(g, IMul, U32, hash, u32(g, 33))
                     : OP(g, BitwiseXor, U32, hash,
                          OP(g, ShiftRightLogical, U32, hash, u32(g, 7)));
   EMIT(g, Store, g->hash, OP(g, IAdd, U32, mixed, word));
}
