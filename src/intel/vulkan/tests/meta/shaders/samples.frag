/* Gives each sample the value that resolve_test.c expects of it. */
#version 460
#extension GL_ARB_shader_stencil_export : require
#extension GL_EXT_multiview : require

layout(location = 0) out vec4 color;

void main()
{
   uvec2 at = uvec2(gl_FragCoord.xy);
   uint mixed = (at.x * 31 + at.y * 57 + gl_ViewIndex * 11 + 1) *
                (gl_SampleID * 73 + 19);
   uint value = mixed >> 3 & 0xf0;

   color = vec4(value / 255.0);
   gl_FragDepth = value / 65535.0;
   gl_FragStencilRefARB = int(value);
}
