#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 4) in;
layout(binding = 0, scalar) buffer Data {
   u8vec3 bytes;
   int8_t small;
   f16vec2 halves;
   layout(row_major) f16mat2 matrix;
   dvec2 doubles;
   int64_t wide;
   float single;
   int16_t shorts[];
};

// --- constants are specialised and folded at their own size
// ARGS: --spec 0=-3 --spec 1=0.1 --spec 2=0.1
layout(constant_id = 0) const int8_t step = int8_t(1);
layout(constant_id = 1) const float16_t rough = 1.0hf;
layout(constant_id = 2) const double fine = 1.0lf;
void main() { small = step * int8_t(100); halves.x = rough; doubles.x = fine; }
// CHECK: store_ssbo %{{.*}}, 3, -44:8
// CHECK: store_ssbo %{{.*}}, 4, 11878:16
// CHECK: store_ssbo %{{.*}}, 16, 0x3fb999999999999a:64

// --- a value that is too large for a half
// ARGS: --spec 1=70000
layout(constant_id = 1) const float16_t rough = 1.0hf;
void main() { halves.x = rough; }
// REFUSED: specialisation constant 1 takes a float

// --- an array that is specialised away
// ARGS: --spec 0=0
layout(constant_id = 0) const uint count = 4;
shared float spare[count];
void main() { if (small > 0) spare[small] = single; }
// CHECK: shared_bytes 4

// --- workgroup memory is packed
struct Record { uint8_t tag; float16_t value; uint8_t flag; };
shared Record records[5];
void main() { records[2].flag = bytes.z; }
// CHECK: shared_bytes 32
// CHECK: store_shared 16,

// --- a row of halves
void main() { halves = matrix[1]; }
// CHECK: load_ssbo.16 %{{.*}}, 10
// CHECK: load_ssbo.16 %{{.*}}, 14

// --- only doubles are divided, and functions of halves have 32 bits
void main() {
   ivec2 exponent;
   doubles = frexp(doubles / doubles.yx, exponent) + ldexp(doubles, ivec2(small));
   halves = normalize(atan(halves / halves.yx)) * inverse(matrix);
   shorts[bytes.x] = int16_t(pack32(u8vec4(bytes, exponent.x)) + bitfieldExtract(int(small), 1, 3));
}
// CHECK: fdiv.64
// CHECK: f2f.32
// CHECK: frcp.32

// --- subgroup operations and variables keep their sizes
void main() {
   f16vec2 local[3] = {halves, -halves, subgroupAdd(halves)};
   bytes = subgroupExclusiveMin(bytes);
   halves = local[small];
}
// CHECK: reduce.16
// CHECK: exclusive_scan.8

// --- atomics
void main() { atomicMax(single, 1.0); atomicAdd(wide, 1l); atomicAdd(halves.y, 1.0hf); }
// CHECK: ssbo_atomic.32 {{.*}} atomic=fmax
// CHECK: ssbo_wide_atomic.2x32 {{.*}} atomic=iadd
// CHECK: loop
// CHECK: ssbo_atomic.32 %{{.*}}, 4, {{.*}} atomic=compare_exchange

// --- a 64-bit atomic in workgroup memory
shared int64_t total;
void main() { atomicAdd(total, wide); }
// REFUSED: OpAtomicIAdd: 64-bit atomics on workgroup memory are not supported
