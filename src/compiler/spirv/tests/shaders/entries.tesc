#version 450
layout(vertices = 4) out;
layout(push_constant) uniform Push { int i; };

// --- a run-time index counts slots, and is clamped
struct Pair { float a; vec2 b[2]; };
layout(location = 3) patch out Pair pairs[5];
void main() { pairs[i].b[1].y = 1; }
// CHECK: output_vertices 4
// CHECK: [[INDEX:%[0-9]+]] = umin.32 {{.*}}, 4
// CHECK: [[OFFSET:%[0-9]+]] = imul.32 [[INDEX]], 3
// CHECK: store_entry_output 0, [[OFFSET]], {{.*}} component=1 slot=5 span=12 patch=1

// --- a component chosen at run time is written without reading the others
layout(location = 0) patch out vec2 both;
void main() { both[i] = 1; }
// NEVER: load_entry_output
// CHECK: store_entry_output {{.*}} component=0
// CHECK: store_entry_output {{.*}} component=1

// --- a barrier orders the outputs
layout(location = 0) out float own[];
void main() { own[gl_InvocationID] = 1; barrier(); gl_TessLevelInner[1] = own[3]; }
// CHECK: store_entry_output
// CHECK: barrier memory=4 workgroup=1
// CHECK: load_entry_output.32 3, 0

// --- cull distances do not depend on the number of clip distances
in gl_PerVertex { float gl_ClipDistance[3]; float gl_CullDistance[2]; } gl_in[];
void main() { gl_TessLevelOuter[0] = gl_in[i].gl_CullDistance[1]; }
// NEVER: clip_distances
// CHECK: load_entry_input.32 {{.*}} component=1 slot=44
