#version 450
#extension GL_EXT_debug_printf : require
// Prints an element of an array that has only two.

void main()
{
   float prices[2] = {0.25, 1.5};
   debugPrintfEXT("%.2f", prices[gl_VertexIndex]);
   gl_Position = vec4(0);
   gl_PointSize = 1;
}
