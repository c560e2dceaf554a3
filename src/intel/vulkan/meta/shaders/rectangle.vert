/* One triangle that covers the viewport. Each instance is a layer. */
#version 460
#extension GL_ARB_shader_viewport_layer_array : require

layout(constant_id = 3) const bool MULTIVIEW = false;

void main()
{
   gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1,
                      gl_VertexIndex == 2 ? 3 : -1, 0, 1);
   if (!MULTIVIEW)
      gl_Layer = gl_InstanceIndex;
}
