/* Makes ocloc use encodings that shaders seldom need. It is never run. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

__attribute__((noinline)) int
callee(int a, global int *p)
{
   return a > 3 ? p[a] * a : p[0] / a;
}

kernel void
rare(global int *p, global char *c, global half *h, global long *q, int n)
{
   const int i = get_global_id(0);
   int table[16];
   for (int j = 0; j < 16; j++)
      table[j] = p[i + j];
   table[p[i] & 15] = rotate(n, i);

   for (int j = 0; j < p[i]; j++) {
      if (p[j] > n)
         break;
      c[j] = c[j] * c[j + 1] >> n;
   }
   h[i] = sqrt(h[i]) * h[i + 1] + (half)c[i];
   q[i] = q[i] * q[0] - 0x123456789abc;
   p[i] = callee(table[n & 15], p) + sub_group_reduce_max(table[i & 15]);

#ifdef cl_khr_fp64
   q[i + 1] = sqrt((double)q[i]) / fma((double)n, 1.1, (double)p[1]);
#endif
}
