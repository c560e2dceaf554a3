#version 450
#extension GL_GOOGLE_include_directive : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uint total; float values[]; };
#include "mapped.glsl"
/* This renumbers nothing:
#line 1
*/
#line 100 "generated.comp"
void main() {
   float x = values[gl_LocalInvocationIndex];
   for (uint i = 0; i < total; i++)
      x = wave(x);
#line 3 "other.comp"
   if (x > 0.5) atomicAdd(total, uint(x));
}
