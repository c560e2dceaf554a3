#version 450
// Writes through a pointer to nothing.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
layout(buffer_reference) buffer Word { uint value; };

void main()
{
   uvec2 address = uvec2(0x1000, 0x1234);
   Word(address).value = 1;
}
