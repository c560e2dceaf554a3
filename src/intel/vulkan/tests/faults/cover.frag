#version 450
// Writes a specialisation constant, by way of an array that needs scratch space.
layout(constant_id = 0) const uint stamp = 0;
layout(location = 0) out uvec4 colour;

void main()
{
   uint words[200];
   words[uint(gl_FragCoord.x)] = stamp;
   colour = uvec4(words[uint(gl_FragCoord.x + 0.25)]);
}
