#version 450
// What raster_default_triangle() describes, for a Vulkan driver to draw.
void main() {
    gl_Position = vec4(gl_VertexIndex == 1 ? 1 : -1, gl_VertexIndex == 2 ? 1 : -1, 0.5, 1);
}
