#version 450
#extension GL_EXT_debug_printf : require
// Prints a line, reads past an array, and races.
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { uint word; };

const uint pair[2] = {2, 3};

void main()
{
   uint i = gl_LocalInvocationIndex;
   if (i == 0)
      debugPrintfEXT("%u", i);
   word = pair[2 * i] + 100 * i;
}
