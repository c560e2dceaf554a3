#version 460
#extension GL_GOOGLE_include_directive : require

#include "texel.glsl"

layout(constant_id = 1) const bool LINEAR = false;

/* The surface state says what the coordinates mean, so this is an array too. */
layout(binding = META_BINDING_TEXTURE) uniform utexture3D source;
layout(binding = META_BINDING_SAMPLER) uniform sampler linear;

void main()
{
   if (LINEAR)
      write(textureLod(usampler3D(source, linear), source_position(), 0));
   else
      write(texelFetch(source, ivec3(source_position()), 0));
}
