/* Float arithmetic without NoContraction. It works on small whole numbers, so
 * it stays exact however it is fused or regrouped, and it ends in an integer or
 * a comparison, so the sign of a zero does not show.
 */
#include "intel/tests/random/generator.h"

#define MAX_TERMS 12
#define EXACT_LIMIT 0x1p22

struct term {
   spv_id id;
   double bound; /* On its size. */
};

struct terms {
   struct term at[MAX_TERMS];
   unsigned count;
};

static struct term
new_term(struct generator *g)
{
   static const float constants[] = {0, 1, 1, -1, 2, -2, 3, 4, 7};
   switch (below(g, 8)) {
   case 0:
   case 1: return (struct term){f32(g, ONE_OF(g, constants)), 7};
   case 2:
      return (struct term){
         OP(g, Select, FLOAT, pick(g, TYPE_BOOL), f32(g, 1), f32(g, 0)), 1};
   case 3:
      return (struct term){OP(g, ConvertUToF, FLOAT, pick_below(g, 16)), 16};
   default: {
      spv_id field =
         OP(g, BitFieldSExtract, U32, pick(g, TYPE_U32), u32(g, 0), u32(g, 4));
      return (struct term){OP(g, ConvertSToF, FLOAT, field), 8};
   }
   }
}

static struct term
term_within(struct generator *g, const struct terms *terms, double bound)
{
   if (terms->count && chance(g, 75)) {
      unsigned back = chance(g, 60) ? 0 : below(g, terms->count);
      struct term term = terms->at[terms->count - 1 - back];
      if (term.bound <= bound)
         return term;
   }
   return new_term(g);
}

/* Rounds or clamps a number of quarters, and counts quarters again. */
static spv_id
in_quarters(struct generator *g, spv_id x)
{
   static const enum GLSLstd450 ops[] = {
      GLSLstd450Floor, GLSLstd450Ceil,   GLSLstd450Trunc, GLSLstd450RoundEven,
      GLSLstd450Fract, GLSLstd450FClamp, GLSLstd450FClamp};
   enum GLSLstd450 op = ONE_OF(g, ops);
   x = OP(g, FMul, FLOAT, x, f32(g, 0.25f));
   x = op == GLSLstd450FClamp ? EXT(g, FClamp, FLOAT, x, f32(g, 0), f32(g, 1))
                              : emit_ext(g, op, FLOAT, OPERANDS(x));
   return OP(g, FMul, FLOAT, x, f32(g, 4));
}

static struct term
product_of_vectors(struct generator *g, const struct terms *terms)
{
   const double bound = 32;
   spv_id vec3 = vector_type(g, FLOAT, 3), v[3];
   spv_id mat3 = spv_declare(&g->w, SpvOpTypeMatrix, 0, OPERANDS(vec3, 3));
   spv_id ids[5];
   for (unsigned i = 0; i < ARRAY_SIZE(ids); i++)
      ids[i] = term_within(g, terms, bound).id;
   for (unsigned i = 0; i < ARRAY_SIZE(v); i++)
      v[i] = OP(g, CompositeConstruct, vec3, ids[i], ids[i + 2],
                ids[(2 * i + 4) % 5]);
   spv_id m = OP(g, CompositeConstruct, mat3, v[0], v[1], v[2]), r;

   switch (below(g, 6)) {
   case 0: r = EXT(g, Cross, vec3, v[0], v[1]); break;
   case 1: r = OP(g, MatrixTimesVector, vec3, m, v[1]); break;
   case 2: r = OP(g, VectorTimesMatrix, vec3, v[2], m); break;
   case 3:
      m = OP(g, MatrixTimesMatrix, mat3, OP(g, Transpose, mat3, m), m);
      r = OP(g, CompositeExtract, vec3, m, below(g, 3));
      break;
   case 4: r = EXT(g, FaceForward, vec3, v[0], v[1], v[2]); break;
   default:
      return (struct term){EXT(g, Determinant, FLOAT, m),
                           6 * bound * bound * bound};
   }
   return (struct term){OP(g, Dot, FLOAT, r, v[2]), 9 * bound * bound * bound};
}

static spv_id
comparison(struct generator *g, spv_id a, spv_id b)
{
   SpvOp op = SpvOpFOrdEqual +
              below(g, SpvOpFUnordGreaterThanEqual - SpvOpFOrdEqual + 1);
   return emit_op(g, op, BOOL, OPERANDS(a, b));
}

static struct term
combine(struct generator *g, const struct terms *terms)
{
   struct term a = term_within(g, terms, EXACT_LIMIT / 64);
   struct term b = term_within(g, terms, 32);
   struct term c = term_within(g, terms, 32);
   double sum = a.bound + b.bound, product = a.bound * b.bound;

   switch (below(g, 18)) {
   case 0:
   case 1:
   case 2: return (struct term){OP(g, FAdd, FLOAT, a.id, b.id), sum};
   case 3: return (struct term){OP(g, FSub, FLOAT, b.id, a.id), sum};
   case 4:
   case 5:
   case 6: return (struct term){OP(g, FMul, FLOAT, a.id, b.id), product};
   case 7: return (struct term){OP(g, FNegate, FLOAT, a.id), a.bound};
   case 8: return (struct term){EXT(g, FAbs, FLOAT, a.id), a.bound};
   case 9: return (struct term){EXT(g, FSign, FLOAT, a.id), 1};
   case 10: return (struct term){EXT(g, FMin, FLOAT, a.id, b.id), sum};
   case 11: return (struct term){EXT(g, FMax, FLOAT, a.id, b.id), sum};
   case 12:
      return (struct term){EXT(g, Fma, FLOAT, a.id, b.id, c.id),
                           product + c.bound};
   case 13:
      return (struct term){EXT(g, FMix, FLOAT, a.id, b.id, c.id),
                           sum * (c.bound + 1)};
   case 14:
      return (struct term){
         OP(g, Select, FLOAT, comparison(g, a.id, c.id), a.id, b.id), sum};
   case 15: return product_of_vectors(g, terms);
   default: return (struct term){in_quarters(g, a.id), a.bound + 4};
   }
}

bool
write_whole_numbers(struct generator *g)
{
   struct terms terms = {0};
   g->inexact = true;
   for (unsigned count = 2 + below(g, 5); terms.count < count;) {
      struct term term = combine(g, &terms);
      terms.at[terms.count++] = term;
   }

   spv_id last = terms.at[terms.count - 1].id;
   if (chance(g, 30)) {
      spv_id other = chance(g, 50) ? f32(g, 0) : new_term(g).id;
      add_value(g, TYPE_BOOL, comparison(g, last, other));
   } else {
      add_value(g, TYPE_U32, OP(g, ConvertFToS, U32, last));
   }
   g->inexact = false;
   return true;
}
