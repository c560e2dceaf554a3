#version 450
// The half of the target above its diagonal from bottom left to top right.
layout(location = 0) out vec2 place;

void main()
{
   place = vec2(gl_VertexIndex == 1, gl_VertexIndex == 2);
   gl_Position = vec4(2 * place - 1, 0, 1);
}
