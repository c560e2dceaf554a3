#version 460
#extension GL_EXT_control_flow_attributes : require
#extension GL_GOOGLE_include_directive : require

#include "texel.glsl"

layout(constant_id = 1) const uint MODE = META_SAMPLE_ZERO;
layout(constant_id = 2) const int SAMPLES = 1;

layout(binding = META_BINDING_TEXTURE) uniform utexture2DMSArray source;

uvec4 combine(uvec4 a, uvec4 b)
{
   if (ASPECT == META_STENCIL)
      return MODE == META_MIN ? min(a, b) : max(a, b);

   vec4 x = uintBitsToFloat(a), y = uintBitsToFloat(b);
   return floatBitsToUint(MODE == META_MIN ? min(x, y) : max(x, y));
}

/* Sums of pairs are exact when the samples are equal. */
vec4 mean_of_2(ivec3 at, int first)
{
   return 0.5 * uintBitsToFloat(texelFetch(source, at, first)) +
          0.5 * uintBitsToFloat(texelFetch(source, at, first + 1));
}

#define MEAN(name, half_mean, half_count)                                      \
   vec4 name(ivec3 at, int first)                                              \
   {                                                                           \
      vec4 mean = half_mean(at, first);                                        \
      if (SAMPLES > half_count)                                                \
         mean = 0.5 * mean + 0.5 * half_mean(at, first + half_count);          \
      return mean;                                                             \
   }

MEAN(mean_of_4, mean_of_2, 2)
MEAN(mean_of_8, mean_of_4, 4)
MEAN(mean_of_16, mean_of_8, 8)

void main()
{
   ivec3 at = ivec3(source_position());

   if (MODE == META_AVERAGE) {
      write(floatBitsToUint(mean_of_16(at, 0)));
      return;
   }

   uvec4 texel = texelFetch(source, at, 0);
   if (MODE != META_SAMPLE_ZERO) {
      [[unroll]] for (int i = 1; i < SAMPLES; i++)
         texel = combine(texel, texelFetch(source, at, i));
   }
   write(texel);
}
