#version 450
// Layers of 32 by 32 squares, each of which covers the target.
layout(location = 0) out vec3 place;

void main()
{
   int square = gl_VertexIndex / 6, corner = gl_VertexIndex % 6;
   ivec2 offset = ivec2(0x32 >> corner, 0x2c >> corner) & 1;

   place = vec3(vec2(ivec2(square, square >> 5) % 32 + offset) / 16 - 1, square >> 10);
   gl_Position = vec4(place.xy, 0, 1);
}
