#version 450
// What a geometry shader's emits cost, and what is past a limit.
layout(points) in;

// --- straight code needs no branch, and its last strip no cut
// ARGS: compile -S
// NEVER: if send.urb
// CHECK-COUNT-4: send.urb
layout(line_strip, max_vertices = 2) out;
void main() {
    gl_Position = gl_in[0].gl_Position;
    EmitVertex();
    EmitVertex();
    EndPrimitive();
}

// --- a vertex past the declared number is not written
// ARGS: compile -S
// NEVER: send.urb
// CHECK-COUNT-2: send.urb
layout(points, max_vertices = 1) out;
void main() { gl_Position = vec4(1); EmitVertex(); EmitVertex(); }

// --- nor is one in a stream that nothing captures
// ARGS: compile -S
// NEVER: send.urb
// CHECK: send.urb {{.*}}EOT
layout(points, max_vertices = 1) out;
void main() { gl_Position = vec4(1); EmitStreamVertex(1); }

// --- vertices that do not fit an entry
// ARGS: compile --json
// REFUSED: past the limit of 32768
layout(points, max_vertices = 256) out;
layout(location = 0) out mat4 a;
layout(location = 4) out mat4 b;
void main() { a = b = mat4(1); EmitVertex(); }

// --- captured outputs, which may be read at run-time indices
// ARGS: compile --json
// CHECK: "stage": "geom"
layout(points, max_vertices = 40) out;
layout(location = 0) in vec3 rows[][4];
layout(location = 0, xfb_buffer = 0, xfb_offset = 4) out vec3 row;
layout(location = 1, xfb_buffer = 1, stream = 2) out Block { layout(xfb_offset = 0) float x; } blocks[2];
void main() {
    for (int i = 0; i < gl_PrimitiveIDIn; i++) {
        row = rows[0][i];
        blocks[1].x = row[i];
        EmitStreamVertex(2);
    }
}
