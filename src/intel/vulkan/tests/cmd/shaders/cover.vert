#version 460

// A triangle that reaches past every side of the viewport.
layout(location = 0) flat out uvec4 ids;

void main() {
    ids = uvec4(0);
    gl_Position = vec4(vec2(gl_VertexIndex % 2, gl_VertexIndex / 2) * 12 - 3, 0, 1);
}
