#version 450
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1) uniform texture1DArray image;
layout(binding = 2) uniform sampler repeating;

void main()
{
   results[0] = packUnorm4x8(textureLod(sampler1DArray(image, repeating), vec2(-0.1, 2), 1));
}
