/* Float operations. The hardware's math unit is less exact than the C library
 * that stands in for it, and in ways that are not published.
 */
#include <math.h>

#include "intel/sim/eu/alu.h"

/* Computes `expression` of the sources a, B and C for each channel i. */
#define EACH(expression)                                                       \
   for (unsigned i = 0, count = alu->count; i < count; i++) {                  \
      UNUSED double a = alu->src[0].f[i];                                      \
      alu->result.f[i] = (expression);                                         \
   }                                                                           \
   return true
#define B (alu->src[1].f[i])
#define C (alu->src[2].f[i])

static double
multiply_add(const struct eu_alu *alu, double x, double y, double addend)
{
   if (alu->op->exec_type == GEN_TYPE_F)
      return fmaf((float)x, (float)y, (float)addend);
   return fma(x, y, addend);
}

/* The sources are the origin, then each slope with its coordinate. */
static double
plane(const struct eu_alu *alu, unsigned i)
{
   const struct eu_lanes *src = alu->src;
   double partial = multiply_add(alu, src[3].f[i], src[4].f[i], src[0].f[i]);
   return multiply_add(alu, src[1].f[i], src[2].f[i], partial);
}

/* Every channel of a group of four gets the group's sum. */
static double
dot_product(const struct eu_alu *alu, unsigned channel, unsigned terms,
            bool homogeneous)
{
   unsigned first = channel & ~3u;
   double sum = homogeneous ? alu->src[1].f[first + 3] : -0.0;

   for (unsigned i = first; i < first + terms; i++)
      sum = multiply_add(alu, alu->src[0].f[i], B, sum);
   return sum;
}

static bool
compute_dot_product(struct eu_alu *alu)
{
   if (alu->count < 4)
      return false;

   switch (alu->op->inst.opcode) {
   case GEN_OP_DP2: EACH(dot_product(alu, i, 2, false));
   case GEN_OP_DP3: EACH(dot_product(alu, i, 3, false));
   case GEN_OP_DP4: EACH(dot_product(alu, i, 4, false));
   case GEN_OP_DPH: EACH(dot_product(alu, i, 3, true));
   default: return false;
   }
}

static float
math_function(enum gen_math function, float x, float y)
{
   switch (function) {
   case GEN_MATH_INV: return 1 / x;
   case GEN_MATH_LOG: return log2f(x);
   case GEN_MATH_EXP: return exp2f(x);
   case GEN_MATH_SQRT: return sqrtf(x);
   case GEN_MATH_RSQRT: return 1 / sqrtf(x);
   case GEN_MATH_SIN: return sinf(x);
   case GEN_MATH_COS: return cosf(x);
   case GEN_MATH_FDIV: return x / y;
   default: return exp2f(log2f(x) * y);
   }
}

/* An error that Vulkan allows: one unit in the last place, or for a sine or
 * cosine half of its absolute limit. A hash of the result picks the direction.
 */
static float
perturb(enum gen_math function, float exact)
{
   float direction = __builtin_parity(float_to_bits(exact)) ? 1 : -1;

   if (function == GEN_MATH_SIN || function == GEN_MATH_COS)
      return exact + direction * 0x1p-12f;
   float moved = nextafterf(exact, direction * INFINITY);
   return isnormal(exact) && isnormal(moved) ? moved : exact;
}

static bool
compute_math(struct eu_alu *alu)
{
   enum gen_math function = alu->op->inst.function;
   const double *second = alu->src[alu->op->num_srcs - 1].f;

   if (alu->op->exec_type == GEN_TYPE_DF || function > GEN_MATH_POW)
      return false;
   if (alu->thread->sim->options.perturb_math) {
      EACH(perturb(function,
                   math_function(function, (float)a, (float)second[i])));
   }
   EACH(math_function(function, (float)a, (float)second[i]));
}

bool
eu_compute_floats(struct eu_alu *alu)
{
   switch (alu->op->inst.opcode) {
   case GEN_OP_MOV:
   case GEN_OP_MOVI:
   case GEN_OP_SMOV: EACH(a);
   case GEN_OP_ADD: EACH(a + B);
   case GEN_OP_MUL: EACH(a * B);
   case GEN_OP_MAD:
   case GEN_OP_LINE: EACH(multiply_add(alu, B, C, a));
   case GEN_OP_MAC: EACH(multiply_add(alu, a, B, alu->acc.f[i]));
   case GEN_OP_LRP: EACH(multiply_add(alu, a, B, (1 - a) * C));
   case GEN_OP_PLN: EACH(plane(alu, i));
   case GEN_OP_FRC: EACH(a - floor(a));
   case GEN_OP_RNDD: EACH(floor(a));
   case GEN_OP_RNDU: EACH(ceil(a));
   case GEN_OP_RNDZ: EACH(trunc(a));
   case GEN_OP_RNDE: EACH(roundeven(a));
   case GEN_OP_MATH: return compute_math(alu);
   default: return compute_dot_product(alu);
   }
}
