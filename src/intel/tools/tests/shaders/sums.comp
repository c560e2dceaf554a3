#version 450
// Each group of 100 sums its values through shared memory and a barrier.
layout(local_size_x = 100) in;
layout(push_constant) uniform Push { uint factor; };
layout(binding = 0) buffer Data { uint total; uint sums[]; };

shared uint values[100];

void main()
{
   values[gl_LocalInvocationIndex] = gl_GlobalInvocationID.x * factor;
   barrier();
   atomicAdd(total, 1);
   if (gl_LocalInvocationIndex == 0) {
      uint sum = 0;
      for (uint i = 0; i < 100; i++)
         sum += values[i];
      sums[gl_WorkGroupID.x] = sum;
   }
}
