#version 460
#extension GL_EXT_multiview : require
#extension GL_ARB_shader_viewport_layer_array : require

// Each vertex is a point in the viewport of its own number.
layout(location = 0) flat out uvec4 ids;

void main() {
    ids = uvec4(gl_DrawID, gl_BaseVertex, gl_BaseInstance, gl_ViewIndex);
    gl_ViewportIndex = gl_VertexIndex % 4;
    gl_Position = vec4(0, 0, 0, 1);
    gl_PointSize = 1;
}
