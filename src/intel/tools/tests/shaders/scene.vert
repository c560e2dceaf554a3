#version 450
#extension GL_EXT_multiview : require

layout(location = 0) in vec4 position;
layout(location = 1) in vec4 color;
layout(location = 0) out vec4 smooth_color;
layout(location = 1) flat out float flat_blue;
layout(constant_id = 0) const bool clips = false;

void main()
{
   gl_Position = position;
   gl_Position.x += position.w * float(gl_InstanceIndex + 2 * gl_ViewIndex) / 8;
   gl_PointSize = 3;
   gl_ClipDistance[0] = clips ? color.g - 0.3 : 1;
   smooth_color = color;
   flat_blue = color.b;
}
