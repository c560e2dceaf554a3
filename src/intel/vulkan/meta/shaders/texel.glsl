/* What blits and resolves share. The sampler gives a texel's bits and the
 * target takes them as their formats say, so one type serves for all.
 */
#extension GL_ARB_shader_stencil_export : require
#extension GL_EXT_samplerless_texture_functions : require

#include "constants.h"

layout(constant_id = 0) const uint ASPECT = META_COLOR;

layout(push_constant) uniform Mapping {
   vec2 scale;
   vec2 offset;
   float slice;
};

layout(location = 0) out uvec4 color;

vec3 source_position()
{
   return vec3(gl_FragCoord.xy * scale + offset, slice);
}

void write(uvec4 texel)
{
   if (ASPECT == META_COLOR)
      color = texel;
   else if (ASPECT == META_DEPTH)
      gl_FragDepth = uintBitsToFloat(texel.x);
   else
      gl_FragStencilRefARB = int(texel.x);
}
