#version 450
// The corners reach the first invocations from the last, which are in other threads.
layout(vertices = 12) out;
layout(location = 0) in vec2 place[];
layout(location = 0) out vec2 scaled[];
layout(location = 1) out vec2 corner[];

void main()
{
   scaled[gl_InvocationID] = place[gl_InvocationID % 3] * (gl_InvocationID / 3 + 1);
   barrier();
   corner[gl_InvocationID] = scaled[9 + gl_InvocationID % 3] / 4;

   // The first edge is the diagonal, whose points must be exact.
   gl_TessLevelOuter = float[](4, 2, 3, 0);
   gl_TessLevelInner[0] = 3;
}
