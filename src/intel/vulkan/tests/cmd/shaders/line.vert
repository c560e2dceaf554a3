#version 460

// An upright line, a quarter of the way across the viewport.
layout(location = 0) flat out uvec4 ids;

void main() {
    ids = uvec4(0);
    gl_Position = vec4(-0.5, gl_VertexIndex * 6 - 3, 0, 1);
}
