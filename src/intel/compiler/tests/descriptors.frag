#version 450
#extension GL_EXT_nonuniform_qualifier : require
// Where descriptors and constants come from.
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int per_primitive;
layout(location = 0) out vec4 colour;
layout(push_constant) uniform Push { int chosen; vec4 tints[4]; };
layout(binding = 0) uniform sampler2D few[4];
layout(binding = 1) uniform sampler2D many[1000];
layout(binding = 2) uniform Block { vec4 scale, table[64]; };
layout(binding = 3) buffer Buffers { vec4 first; } buffers[3];
layout(binding = 4) buffer ManyBuffers { vec4 first; } many_buffers[1000];

// --- a divergent index gets a loop, whose payload is filled before it
// ARGS: compile -S -p tgl --simd 16
// CHECK: mad
// CHECK: fbl
// CHECK-NOT: mad
// CHECK: (f0.0) send.smpl {{.*}} a0.0 {Serialize
// CHECK: (~f0.0) while
void main() { colour = texture(few[nonuniformEXT(int(uv.x))], uv); }

// --- so does a buffer's
// ARGS: compile -S -p skl --simd 16
// CHECK: (f0.0) sends {{.*}} a0.0
// CHECK: (~f0.0) while
void main() { colour = buffers[nonuniformEXT(int(uv.x))].first; }

// --- an index that is proven uniform gets none, whatever its decoration
// ARGS: compile -S -p tgl --simd 16
// NEVER: while fbl
// CHECK: send.smpl {{.*}} a0.0 {Serialize
void main() { colour = texture(few[nonuniformEXT(chosen + per_primitive)], uv); }

// --- an undecorated index is taken from the first lane
// ARGS: compile -S -p tgl --simd 16
// NEVER: while
// CHECK: fbl
// CHECK: send.smpl
void main() { colour = texture(few[int(uv.x)], uv); }

// --- an array too long for the table is reached by handle
// ARGS: compile -S -p tgl --simd 16
// CHECK: send.dcro
// CHECK: send.smpl {{.*}} a0.1 0x{{......}}FC
void main() { colour = texture(many[chosen], uv); }

// --- buffers that do not fit are reached by a checked address, with no loop
// ARGS: compile -S -p tgl --simd 16
// NEVER: while
// CHECK: if (16|M0)
// CHECK: send.dc1 {{.*}} 0x088450FD
void main() { colour = many_buffers[nonuniformEXT(int(uv.x))].first; }

// --- constants at known offsets are pushed
// ARGS: compile -S -p tgl
// NEVER: send.dc
// CHECK-COUNT-4: mul (16|M0) {{.*}}<0;1,0>:f {{.*}}<0;1,0>:f
void main() { colour = scale * tints[2]; }

// --- a uniform offset is one block load
// ARGS: compile -S -p tgl
// NEVER: send.dc1
// CHECK: (W) send.dcro
void main() { colour = table[chosen]; }

// --- a runtime array reaches as far as its constant indices
// ARGS: compile -S -p tgl --simd 16
// CHECK: send.smpl {{.*}} 0x{{......}}FC
layout(binding = 5) uniform texture2D unsized[];
layout(binding = 6) uniform sampler filtering;
void main() { colour = texture(sampler2D(unsized[300], filtering), uv) + texture(sampler2D(unsized[chosen], filtering), uv); }
