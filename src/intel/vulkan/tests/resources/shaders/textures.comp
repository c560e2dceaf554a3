#version 450
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 2) uniform sampler1DArray image;

void main()
{
   results[0] = packUnorm4x8(textureLod(image, vec2(0.9, 2), 1));
   results[1] = packUnorm4x8(textureLod(image, vec2(-1, 0), 0));
}
