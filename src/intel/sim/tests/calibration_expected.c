/* The results of calibration.cl's kernels, from OpenCL C's definitions. */
#include <fp16.h>
#include <math.h>

#include "intel/sim/tests/calibration.h"

#define ITEM(name) static void name(struct workload *w, uint32_t id)
#define NEXT ((id + 1) % ITEMS)

static int64_t
as_signed(uint32_t x)
{
   return (int32_t)x;
}

static int64_t
clamp(int64_t x, int64_t low, int64_t high)
{
   return MIN2(MAX2(x, low), high);
}

ITEM(integer_arithmetic)
{
   uint32_t x = w->a[id], y = w->a[NEXT];
   w->out[id] = (x + y) * (x - w->n) ^ (uint64_t)x * y >> 32 ^
                as_signed(x) * as_signed(y) >> 32;
}

ITEM(division)
{
   uint32_t x = w->a[id], y = (w->a[NEXT] >> (id % 30 + 1)) | 2;
   w->out[id] = x / y + 3 * (x % y) + 5 * (as_signed(x) / as_signed(y)) +
                as_signed(x) % -as_signed(y);
}

ITEM(bit_counts)
{
   uint32_t x = w->a[id] >> (id % 32);
   w->out[id] = __builtin_popcount(x) | (x ? __builtin_clz(x) : 32) << 8 |
                (x ? __builtin_ctz(x) : 32) << 16;
}

ITEM(shifts)
{
   uint32_t x = w->a[id], y = w->a[NEXT], s = y % 32;
   w->out[id] = (x << s) + (x >> s) * 3 + (as_signed(x) >> s) * 5 +
                (x << s | x >> (32 - s) % 32) + ((x & ~w->n) | (y & w->n));
}

ITEM(saturation)
{
   uint64_t x = w->a[id], y = w->a[NEXT];
   int64_t sx = as_signed(x), sy = as_signed(y);
   w->out[id] = MIN2(x + y, UINT32_MAX) ^ clamp(sx - sy, INT32_MIN, INT32_MAX) ^
                MAX2(sx, -sx) ^ (x + y + 1) / 2 ^ MIN2(x, y) ^ MAX2(sx, sy) * 3;
}

ITEM(long_arithmetic)
{
   uint64_t x = (uint64_t)w->a[id] << 32 | w->a[NEXT];
   uint64_t y = (uint64_t)w->a[NEXT] << 32 | w->n;
   uint64_t z = x * y + (x >> (id % 64)) - (x < y ? y : x << 7);
   w->out[id] = z ^ z >> 32;
}

ITEM(narrow_types)
{
   int64_t x = sign_extend(((const uint8_t *)w->a)[(size_t)id * 3], 8);
   uint16_t product = x * (uint16_t)(w->a[id / 2] >> (16 * (id % 2)));
   w->out[id / 2] |= (uint32_t)product << (16 * (id % 2));
   ((uint8_t *)w->out)[2 * ITEMS + id] = clamp(x * 3, 0, 255);
}

ITEM(vectors)
{
   const uint32_t *x = &w->a[(size_t)(id % 64) * 4];
   for (unsigned i = 0; i < 4; i++)
      w->out[4 * id + i] = x[3 - i] + x[i < 2] * w->n;
}

ITEM(float_arithmetic)
{
   float x = w->b[id], y = w->b[NEXT];
   w->out[id] =
      float_to_bits(fminf(fmaf(x, y, -1.5f), fabsf(x - y)) * fmaxf(x, 2));
}

ITEM(rounding)
{
   float x = (w->b[id] - 2) * 16;
   w->out[id] = (int)floorf(x) + 100 * (int)ceilf(x) + 10000 * (int)rintf(x) +
                1000000 * (int)truncf(x);
}

/* The float next to `exact`, on the side of `towards`. */
static uint32_t
round_towards(double exact, float towards)
{
   float nearest = (float)exact;
   bool wrong_side = towards > exact ? nearest < exact : nearest > exact;
   return float_to_bits(wrong_side ? nextafterf(nearest, towards) : nearest);
}

ITEM(conversions)
{
   uint32_t x = w->a[id];
   w->out[id] = float_to_bits((float)x);
   w->out[ITEMS + id] = round_towards((int32_t)x, 0);
   w->out[2 * ITEMS + id] = round_towards(x, INFINITY);
   w->out[3 * ITEMS + id] = clamp((int64_t)(w->b[id] * 1e9f), 0, INT32_MAX);
}

static float
to_half(float x)
{
   return fp16_ieee_to_fp32_value(fp16_ieee_from_fp32_value(x));
}

ITEM(half_floats)
{
   uint32_t product =
      fp16_ieee_from_fp32_value(to_half(w->b[id]) * to_half(w->b[NEXT]));
   w->out[id / 2] |= product << (16 * (id % 2));
}

ITEM(native_math)
{
   double x = w->b[id], y = w->b[NEXT];
   w->out[id] = float_to_bits((float)(sqrt(x) + 1 / sqrt(x) + 1 / x + exp2(x) +
                                      log2(x) + sin(x) + cos(x) + pow(x, y)));
}

ITEM(library_math)
{
   double x = w->b[id];
   w->out[id] = float_to_bits(
      (float)(exp(x) + log(x) + atan(x) + x / w->b[NEXT] + sin(x)));
}

ITEM(branches)
{
   uint32_t x = w->a[id];
   if (x % 4 == 3)
      w->out[id] = w->a[x % ITEMS];
   if (x % 4 == 1)
      w->out[ITEMS + id] = x / 7;
   if ((x & 5) != 4)
      w->out[2 * ITEMS + id] = x + w->n;
}

ITEM(collatz)
{
   for (uint32_t x = id + 1; x != 1; x = x % 2 ? 3 * x + 1 : x / 2)
      w->out[id]++;
}

ITEM(nested_loops)
{
   uint32_t *sum = &w->out[id];
   for (uint32_t i = 0; i < w->a[id] % 9; i++) {
      if (w->a[i + id % 64] % 2)
         continue;
      uint32_t j = 0;
      do
         *sum += w->a[(*sum + j) % ITEMS];
      while (*sum % 5 && ++j < w->n);
      if (*sum % 7 == 0)
         return;
   }
}

ITEM(uniform_loop)
{
   w->out[id] = id;
   for (uint32_t i = 0; i < w->n; i++)
      w->out[id] = w->out[id] * 3 + w->a[i + id / GROUP];
}

ITEM(switch_cases)
{
   uint32_t choice = w->a[id] % 5, x = w->a[id] + (choice ? 0 : w->a[NEXT]);
   w->out[id] = choice < 2 ? x ^ w->a[x % ITEMS] : choice == 3 ? x : ~x;
   w->out[ITEMS + id] = choice == 3 ? w->n : 0;
}

ITEM(shared_reverse)
{
   w->out[id] = w->a[id ^ (GROUP - 1)];
}

ITEM(shared_scan)
{
   w->out[id] = w->a[id] + (id % GROUP ? w->out[id - 1] : 0);
}

ITEM(shared_histogram)
{
   w->out[id - id % GROUP + w->a[id] % GROUP] += id % GROUP;
}

ITEM(global_atomics)
{
   uint32_t x = w->a[id], *bin = &w->out[id % 8];
   bin[0] += x;
   bin[8] -= x;
   bin[16] = MAX2(bin[16], x);
   bin[24] = MIN2(as_signed(bin[24]), as_signed(x));
   bin[32] ^= x;
   bin[40] |= 1u << (x % 32);
   w->out[48 + x % 8]++;
   w->out[56 + x % 8]--;
}

ITEM(atomic_results)
{
   uint32_t x = w->a[id], exchanged = x % 2 ? x : w->n;
   w->out[id] = exchanged & 0xffff;
   w->out[ITEMS + id] = x + exchanged;
}

ITEM(subgroups)
{
   const uint32_t *lanes = &w->a[id - id % 16];
   uint32_t sum = 0, largest = 0, any = 0;

   for (uint32_t i = 0; i < 16; i++) {
      sum += lanes[i];
      largest = i <= id % 16 ? MAX2(largest, lanes[i]) : largest;
      any |= lanes[i] % 16 == 0;
   }
   w->out[id] =
      sum ^ largest ^ lanes[w->a[id] % 16] * 3 ^ lanes[w->n] * 5 ^ any;
}

ITEM(private_array)
{
   uint32_t index = w->a[NEXT] % 8;
   w->out[id] = w->a[(id + index) % ITEMS] + (index == w->a[id] % 8 ? w->n : 0);
}

ITEM(spills)
{
   uint32_t v[72];
   for (uint32_t i = 0; i < 72; i++)
      v[i] = w->a[id] + i;
   for (uint32_t i = 0; i < 72 * w->n; i++)
      v[i % 72] += v[(i + 7) % 72] >> 3;
   for (uint32_t i = 0; i < 72; i++)
      w->out[id] ^= v[i];
}

#define KERNEL(function) .name = #function, .compute = function
#define COOPERATES (USES_BARRIER | USES_SHARED_MEMORY)

static const struct expectation expectations[] = {
   {KERNEL(integer_arithmetic)},
   {KERNEL(division)},
   {KERNEL(bit_counts)},
   {KERNEL(shifts)},
   {KERNEL(saturation)},
   {KERNEL(long_arithmetic)},
   {KERNEL(narrow_types)},
   {KERNEL(vectors)},
   {KERNEL(float_arithmetic)},
   {KERNEL(rounding)},
   {KERNEL(conversions)},
   {KERNEL(half_floats)},
   {KERNEL(native_math), .tolerance = 1e-6f},
   {KERNEL(library_math), .tolerance = 1e-6f},
   {KERNEL(branches), .features = DIVERGES},
   {KERNEL(collatz), .features = DIVERGES},
   {KERNEL(nested_loops), .features = DIVERGES},
   {KERNEL(uniform_loop)},
   {KERNEL(switch_cases), .features = DIVERGES},
   {KERNEL(shared_reverse), .features = COOPERATES},
   {KERNEL(shared_scan), .features = COOPERATES},
   {KERNEL(shared_histogram), .features = COOPERATES | USES_ATOMICS},
   {KERNEL(global_atomics), .features = USES_ATOMICS},
   {KERNEL(atomic_results), .features = USES_ATOMICS},
   {KERNEL(subgroups)},
   {KERNEL(private_array)},
   {KERNEL(spills), .features = SPILLS},
};

const struct expectation *
find_expectation(const char *name)
{
   for (size_t i = 0; i < ARRAY_SIZE(expectations); i++) {
      if (!strcmp(expectations[i].name, name))
         return &expectations[i];
   }
   return NULL;
}
