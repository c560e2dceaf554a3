/* Kernels for Intel's compiler, whose code is known to work on silicon.
 * calibration_expected.c computes the same results on the host.
 *
 * All take the same arguments. `a` holds random words and `b` floats between
 * 0.5 and 4; `out` starts as zeros. There are 256 work items in groups of 64.
 */
#define ITEMS 256
#define GROUP 64

#define KERNEL(name, simd)                                                     \
   __attribute__((intel_reqd_sub_group_size(simd))) kernel void name(          \
      global uint *out, global const uint *a, global const float *b, uint n)

#define ID ((uint)get_global_id(0))
#define LOCAL_ID ((uint)get_local_id(0))
#define NEXT ((ID + 1) % ITEMS)

KERNEL(integer_arithmetic, 32)
{
   uint x = a[ID], y = a[NEXT];
   out[ID] = (x + y) * (x - n) ^ mul_hi(x, y) ^ mul_hi((int)x, (int)y);
}

KERNEL(division, 16)
{
   uint x = a[ID], y = (a[NEXT] >> (ID % 30 + 1)) | 2;
   out[ID] = x / y + 3 * (x % y) + 5 * ((int)x / (int)y) + (int)x % -(int)y;
}

KERNEL(bit_counts, 16)
{
   uint x = a[ID] >> (ID % 32);
   out[ID] = popcount(x) | clz(x) << 8 | ctz(x) << 16;
}

KERNEL(shifts, 8)
{
   uint x = a[ID], y = a[NEXT];
   out[ID] = (x << y) + (x >> y) * 3 + ((int)x >> y) * 5 + rotate(x, y) +
             bitselect(x, y, n);
}

KERNEL(saturation, 16)
{
   uint x = a[ID], y = a[NEXT];
   out[ID] = add_sat(x, y) ^ sub_sat((int)x, (int)y) ^ abs((int)x) ^
             rhadd(x, y) ^ min(x, y) ^ max((int)x, (int)y) * 3;
}

KERNEL(long_arithmetic, 8)
{
   ulong x = upsample(a[ID], a[NEXT]), y = upsample(a[NEXT], n);
   ulong z = x * y + (x >> (ID % 64)) - (x < y ? y : x << 7);
   out[ID] = (uint)z ^ (uint)(z >> 32);
}

KERNEL(narrow_types, 16)
{
   char x = ((global const char *)a)[ID * 3];
   ushort y = ((global const ushort *)a)[ID];
   ((global short *)out)[ID] = x * y;
   ((global uchar *)out)[2 * ITEMS + ID] = convert_uchar_sat(x * 3);
}

KERNEL(vectors, 16)
{
   uint4 x = vload4(ID % 64, a);
   vstore4(x.wzyx + x.yyxx * n, ID, out);
}

KERNEL(float_arithmetic, 32)
{
   float x = b[ID], y = b[NEXT];
   out[ID] = as_uint(fmin(fma(x, y, -1.5f), fabs(x - y)) * fmax(x, 2.0f));
}

KERNEL(rounding, 16)
{
   float x = (b[ID] - 2.0f) * 16.0f;
   out[ID] = (int)floor(x) + 100 * (int)ceil(x) + 10000 * (int)rint(x) +
             1000000 * (int)trunc(x);
}

KERNEL(conversions, 16)
{
   uint x = a[ID];
   out[ID] = as_uint((float)x);
   out[ITEMS + ID] = as_uint(convert_float_rtz((int)x));
   out[2 * ITEMS + ID] = as_uint(convert_float_rtp(x));
   out[3 * ITEMS + ID] = convert_int_sat(b[ID] * 1e9f);
}

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

KERNEL(half_floats, 16)
{
   half x = b[ID], y = b[NEXT];
   ((global half *)out)[ID] = x * y;
}

KERNEL(native_math, 16)
{
   float x = b[ID];
   out[ID] = as_uint(native_sqrt(x) + native_rsqrt(x) + native_recip(x) +
                     native_exp2(x) + native_log2(x) + native_sin(x) +
                     native_cos(x) + native_powr(x, b[NEXT]));
}

KERNEL(library_math, 8)
{
   float x = b[ID];
   out[ID] = as_uint(exp(x) + log(x) + atan(x) + x / b[NEXT] + sin(x));
}

KERNEL(branches, 32)
{
   uint x = a[ID];
   if (x & 1) {
      if (x & 2)
         out[ID] = a[x % ITEMS];
      else
         out[ITEMS + ID] = x / 7;
   } else if (x & 4) {
      return;
   }
   out[2 * ITEMS + ID] = x + n;
}

KERNEL(collatz, 16)
{
   uint steps = 0;
   for (uint x = ID + 1; x != 1; steps++)
      x = x & 1 ? 3 * x + 1 : x / 2;
   out[ID] = steps;
}

KERNEL(nested_loops, 32)
{
   uint sum = 0;
   for (uint i = 0; i < a[ID] % 9; i++) {
      if (a[i + ID % 64] & 1)
         continue;
      for (uint j = 0; j < n; j++) {
         sum += a[(sum + j) % ITEMS];
         if (sum % 5 == 0)
            break;
      }
      if (sum % 7 == 0)
         break;
   }
   out[ID] = sum;
}

KERNEL(uniform_loop, 8)
{
   uint sum = ID;
   for (uint i = 0; i < n; i++)
      sum = sum * 3 + a[i + get_group_id(0)];
   out[ID] = sum;
}

KERNEL(switch_cases, 16)
{
   uint x = a[ID];
   switch (x % 5) {
   case 0: x += a[NEXT]; /* Falls through. */
   case 1: x ^= a[x % ITEMS]; break;
   case 3: out[ITEMS + ID] = n; break;
   default: x = ~x;
   }
   out[ID] = x;
}

KERNEL(shared_reverse, 8)
{
   local uint tile[GROUP];
   tile[LOCAL_ID] = a[ID];
   barrier(CLK_LOCAL_MEM_FENCE);
   out[ID] = tile[GROUP - 1 - LOCAL_ID];
}

KERNEL(shared_scan, 16)
{
   local uint tile[GROUP];
   uint sum = a[ID];
   for (uint step = 1; step < GROUP; step *= 2) {
      tile[LOCAL_ID] = sum;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (LOCAL_ID >= step)
         sum += tile[LOCAL_ID - step];
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
   }
   out[ID] = sum;
}

KERNEL(shared_histogram, 16)
{
   local uint bins[GROUP];
   bins[LOCAL_ID] = 0;
   barrier(CLK_LOCAL_MEM_FENCE);
   atomic_add(&bins[a[ID] % GROUP], LOCAL_ID);
   barrier(CLK_LOCAL_MEM_FENCE);
   out[ID] = bins[LOCAL_ID];
}

KERNEL(global_atomics, 16)
{
   uint x = a[ID], bin = ID % 8;
   atomic_add(&out[bin], x);
   atomic_sub(&out[8 + bin], x);
   atomic_max(&out[16 + bin], x);
   atomic_min((global int *)&out[24 + bin], (int)x);
   atomic_xor(&out[32 + bin], x);
   atomic_or(&out[40 + bin], 1u << (x % 32));
   atomic_inc(&out[48 + x % 8]);
   atomic_dec(&out[56 + x % 8]);
}

KERNEL(atomic_results, 8)
{
   global uint *mine = &out[ID];
   uint first = atomic_xchg(mine, a[ID]);
   uint second = atomic_cmpxchg(mine, a[ID] & ~1u, n);
   out[ITEMS + ID] = first + second + atomic_and(mine, 0xffff);
}

KERNEL(subgroups, 16)
{
   uint x = a[ID];
   out[ID] = sub_group_reduce_add(x) ^ sub_group_scan_inclusive_max(x) ^
             intel_sub_group_shuffle(x, x % 16) * 3 ^
             sub_group_broadcast(x, n) * 5 ^ (sub_group_any(x % 16 == 0) != 0);
}

KERNEL(private_array, 8)
{
   uint table[8];
   for (uint i = 0; i < 8; i++)
      table[i] = a[(ID + i) % ITEMS];
   table[a[ID] % 8] += n;
   out[ID] = table[a[NEXT] % 8];
}

/* Two registers for each of 72 values: more than a thread has. */
KERNEL(spills, 16)
{
   uint v[72];
#pragma unroll
   for (uint i = 0; i < 72; i++)
      v[i] = a[ID] + i;
   for (uint round = 0; round < n; round++) {
#pragma unroll
      for (uint i = 0; i < 72; i++)
         v[i] += v[(i + 7) % 72] >> 3;
   }
   uint sum = 0;
#pragma unroll
   for (uint i = 0; i < 72; i++)
      sum ^= v[i];
   out[ID] = sum;
}
