#version 450
layout(location = 0) in vec4 p;

// --- only written components are stored, once
out float gl_ClipDistance[3], gl_CullDistance[2];
layout(location = 3) out Block { mat2 m; layout(location = 1) float f; };
void main() { m[1].y = p.x; f = p.y; f = p.z; gl_CullDistance[1] = p.w; gl_ClipDistance[0] = p.x; }
// NEVER: store_output
// CHECK: clip_distances 3
// CHECK: cull_distances 2
// CHECK: [[Z:%[0-9]+]] = load_input.32 component=2
// CHECK: store_output [[Z]] component=0 slot=1
// CHECK: store_output {{.*}} component=1 slot=4
// CHECK: store_output {{.*}} component=0 slot=36
// CHECK: store_output {{.*}} component=0 slot=37

// --- what feeds an invariant output is exact
invariant gl_Position;
void main() { gl_Position.x = p.x * p.y + p.z; }
// CHECK: fmul{{.*}} exact
// CHECK: fadd{{.*}} exact

// --- NoContraction is for one instruction
void main() { precise float a = p.x * p.y; gl_Position.x = a + p.z; }
// NEVER: exact
// CHECK: fmul{{.*}} exact
// CHECK: fadd
