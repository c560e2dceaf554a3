#version 450
// Cuts a triangle in four. Each invocation emits two of them.
layout(triangles, invocations = 2) in;
layout(triangle_strip, max_vertices = 6) out;
layout(location = 0) in vec2 corner[];
layout(location = 0) out vec2 place;

void emit_between(int a, int b)
{
   place = (corner[a % 3] + corner[b % 3]) / 2;
   gl_Position = vec4(2 * place - 1, 0, 1);
   EmitVertex();
}

void main()
{
   for (int i = gl_InvocationID; i < 4; i += 2) {
      emit_between(i, i + 1);
      emit_between(i, i + 2);
      emit_between(i + i / 3, i + 2 * (i / 3));
      EndPrimitive();
   }
}
