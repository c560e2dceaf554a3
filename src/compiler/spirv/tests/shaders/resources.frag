#version 450
#extension GL_EXT_nonuniform_qualifier : enable
layout(location = 0) flat in int n;
layout(location = 1) in vec4 p;
layout(location = 0) out vec4 color;

// --- rows are vectors, and constant offsets come last
layout(binding = 0, row_major) uniform U { float pad; mat2x3 m; vec4 a[8]; };
void main() { color = vec4(m * p.xy, a[n + 1].y); }
// CHECK: load_ubo.2x32 %{{[0-9]+}}, 16
// CHECK: load_ubo.2x32 %{{[0-9]+}}, 32
// CHECK: load_ubo.2x32 %{{[0-9]+}}, 48
// CHECK: [[SCALED:%[0-9]+]] = ishl.32 %{{[0-9]+}}, 4
// CHECK: [[AT:%[0-9]+]] = iadd.32 [[SCALED]], 84
// CHECK: load_ubo.32 %{{[0-9]+}}, [[AT]]

// --- a buffer that may be aliased is not read-only
layout(binding = 0) readonly buffer A { float a; };
layout(binding = 1) readonly restrict buffer B { float b; };
layout(binding = 2) coherent buffer C { float c; };
void main() { c = a + b; }
// CHECK: load_ssbo{{.*}}, 0{{$}}
// CHECK: load_ssbo{{.*}} read_only
// CHECK: store_ssbo{{.*}} volatile

// --- unless the shader writes nothing
layout(binding = 0) readonly buffer A { float a; };
void main() { color.y = a; }
// CHECK: load_ssbo{{.*}} read_only

// --- a parameter is coherent, and its image is not
#extension GL_EXT_shader_image_load_formatted : enable
layout(binding = 0) uniform image2D shared_image;
layout(binding = 1) uniform image2D other;
float peek(coherent image2D image) { return imageLoad(image, ivec2(n)).x; }
void main() { color.x = peek(shared_image) + peek(shared_image) + imageLoad(other, ivec2(n)).x; }
// CHECK-COUNT-2: image_load{{.*}} volatile
// CHECK: image_load
// CHECK-NOT: volatile

// --- NonUniform on the operand or on the index alone
layout(binding = 0) uniform texture2D t[];
layout(binding = 1) uniform sampler s;
layout(binding = 2) buffer B { uint count; uint rest[]; } b[4];
void main() {
   color.x = texture(sampler2D(t[n], s), p.xy).x;
   color.y = texture(nonuniformEXT(sampler2D(t[n + 1], s)), p.xy).x;
   atomicAdd(b[nonuniformEXT(n + 2)].count, b[nonuniformEXT(n + 2)].rest.length());
}
// NEVER: non_uniform
// CHECK: resource texture set=0 binding=0 array_size=0
// CHECK: tex.32
// CHECK: tex.32{{.*}} non_uniform
// CHECK: ssbo_size{{.*}} non_uniform
// CHECK: ssbo_atomic{{.*}} non_uniform

// --- four offsets are four gathers, and projection is divided out
layout(binding = 0) uniform sampler2D t;
layout(binding = 1) uniform sampler2DShadow shadow;
void main() {
   color = textureGatherOffsets(t, p.xy, ivec2[](ivec2(1, 2), ivec2(3, 4), ivec2(5, 6), ivec2(7, 0)), 2);
   color.x += textureProj(shadow, p);
}
// CHECK: offset=1, 2 component=2 dim=2d texop=gather
// CHECK-NEXT: extract{{.*}} component=3
// CHECK: offset=3, 4
// CHECK: offset=5, 6
// CHECK: offset=7, 0
// CHECK: [[Q:%[0-9]+]] = frcp
// CHECK-COUNT-2: fmul.32 %{{[0-9]+}}, [[Q]]
// CHECK: [[DEPTH:%[0-9]+]] = fmul.32 %{{[0-9]+}}, [[Q]]
// CHECK: comparator=[[DEPTH]]

// --- an attachment is fetched at the pixel and its layer
layout(binding = 0, input_attachment_index = 0) uniform subpassInputMS a;
void main() { color.x = subpassLoad(a, n).x; }
// CHECK: load_pixel_coord
// CHECK: [[LAYER:%[0-9]+]] = load_layer
// CHECK: [[LAYER]] lod={{.*}} dim=ms arrayed=1 texop=fetch_ms

// --- storage images
layout(binding = 0, r32i) uniform iimageCubeArray i;
void main() { imageStore(i, imageSize(i), ivec4(imageAtomicCompSwap(i, ivec3(1, 2, 3), 4, 5))); }
// CHECK: tex.3x32{{.*}} dim=cube arrayed=1 texop=size
// CHECK: image_atomic.32 %{{[0-9]+}}, 1, 2, 3, _, 5, 4 atomic=compare_exchange
// CHECK: image_store{{.*}} texel=int format=24

// --- inputs with a run-time index
layout(location = 2, component = 2) noperspective centroid in float a[2];
void main() { color.x = a[n]; color.z = interpolateAtSample(p[n], 3); }
// CHECK: load_barycentric.2x32 interp=linear at=centroid
// CHECK: component=2 slot=2
// CHECK: store_var
// CHECK: component=2 slot=3
// CHECK: store_var
// CHECK: load_var
// CHECK: load_barycentric_at_sample.2x32 3
// CHECK-COUNT-3: bcsel

// --- only a variable with a run-time index is in memory
void main() {
   float fixed_[2] = float[](p.x, p.y);
   bool indexed[2][3];
   indexed[1][2] = p.z > 0;
   color.x = indexed[n][2] ? fixed_[1] : 0;
}
// NEVER: _var
// CHECK: variable 6
// CHECK: [[WORD:%[0-9]+]] = b2i
// CHECK: store_var 0, [[WORD]] variable=0 base=5
// CHECK: load_var{{.*}} base=2 stride=3
// CHECK-NEXT: ine.1

// --- specialisation
// ARGS: --spec 1=2.5 --spec 2=-3
layout(constant_id = 1) const float f = 1;
layout(constant_id = 2) const int i = 1;
const int j = i * 2;
void main() { color.xy = vec2(f, j); }
// CHECK: store_output 2.5
// CHECK: store_output -6.0

// --- lines from DebugInfo.100
// BUILD: -gV
void main() {
#line 70
   color.x = sin(p.x);
}
// CHECK: line "stdin" 70
// CHECK: fsin{{.*}} line=1

// --- a specialisation of the wrong type
// ARGS: --spec 2=2147483648
layout(constant_id = 2) const int i = 1;
void main() { color.x = i; }
// REFUSED: OpSpecConstant: specialisation constant 2 takes a signed integer

// --- a location past the last
layout(location = 31) in mat2 m;
void main() { color.xy = m[0]; }
// REFUSED: OpVariable: it goes past location 31

// --- a set past the last
layout(set = 8, binding = 0) uniform U { vec4 u; };
void main() { color = u; }
// REFUSED: OpVariable: descriptor set 8 is past the last

// --- too many push constants
layout(push_constant) uniform P { vec4 a[16]; float one_more; };
void main() { color = a[0]; }
// REFUSED: OpVariable: push constants take over 256 bytes
