#version 450
layout(triangles, equal_spacing) in;
layout(location = 0) in vec2 scaled[];
layout(location = 1) in vec2 corner[];
layout(location = 0) out vec2 place;

void main()
{
   place = mat3x2(corner[0], corner[1], corner[2]) * gl_TessCoord;
}
