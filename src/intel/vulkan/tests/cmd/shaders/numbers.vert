#version 450

layout(location = 0, xfb_buffer = 1, xfb_offset = 0) out uint number;

void main() {
    number = 100 * gl_InstanceIndex + gl_VertexIndex;
    gl_PointSize = 1;
}
