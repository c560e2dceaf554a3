#version 450

layout(location = 0) in vec4 smooth_color;
layout(location = 1) flat in float flat_blue;
layout(location = 0) out vec4 color;
layout(constant_id = 1) const bool kills = false;

void main()
{
   if (kills && (int(gl_FragCoord.x) + int(gl_FragCoord.y)) % 3 == 0)
      discard;
   color = smooth_color;
   color.b = gl_FrontFacing ? flat_blue : gl_FragCoord.z;
}
