#version 450
// What selection folds into one instruction, and what it keeps scalar.
layout(local_size_x = 64) in;
layout(push_constant) uniform Push { float a, b; uint count; };
layout(binding = 0) buffer Floats { vec4 v[]; };
#define V v[gl_LocalInvocationIndex]

// --- source modifiers and saturation cost nothing
// ARGS: compile -S -p tgl
// CHECK: send.dc1
// CHECK-NOT: mov
// CHECK: add (16|M0) (sat)r{{.*}} -(abs)r
// CHECK-NOT: mov
// CHECK: send.dc1
void main() { vec2 p = V.xy; V.z = clamp(p.x - abs(p.y), 0, 1); }

// --- a test against zero rides on the arithmetic
// ARGS: compile -S -p skl
// NEVER: cmp
// CHECK: mul (16|M0) (lt)f[[FLAG:[01].[01]]] null
// CHECK: (f[[FLAG]]) sel
void main() { vec4 p = V; precise float t = p.x * p.y; V.x = t < 0 ? p.z : p.w; }

// --- uniform arithmetic runs once
// ARGS: compile -S -p tgl
// CHECK: (W) math.sqt (1|M0)
// CHECK: mul (16|M0) {{.*}}<0;1,0>:f
void main() { V.x *= sqrt(a + b); }

// --- a uniform counter is scalar, and nothing is copied round the loop
// ARGS: compile -S -p skl
// CHECK: break
// CHECK-NOT: mov
// CHECK: (W) add (1|M0) [[I:r[0-9.]+]]<1>:d [[I]]<0;1,0>:d 1:d
// CHECK-NOT: mov
// CHECK: while
void main() { float x = V.x; for (uint i = 0; i < count; i++) x = sin(x); V.x = x; }

// --- Gen12 has neither pow nor a 32 x 32 multiply
// ARGS: compile -S -p tgl
// NEVER: math.pow
// CHECK-DAG: math.log
// CHECK-DAG: mul (16|M0) {{.*}}.1<16;8,2>:uw
void main() { V.x = pow(V.x, V.y) + float(int(V.z) * int(V.w)); }

// --- a barrier fences shared memory, signals the gateway and waits
// ARGS: compile -S -p tgl --simd 16
// CHECK: send.dc0 {{.*}} 0x0219E0FE
// CHECK: send.gtwy {{.*}} 0x02000004
// CHECK: sync.bar
shared float s[64];
void main() { s[gl_LocalInvocationIndex] = a; barrier(); V.x = s[63 - gl_LocalInvocationIndex]; }

// --- a fused thread that only follows its partner neither signals nor waits
// ARGS: compile -S -p tgl --simd 16
// CHECK: (W&f1.1.any16h) send.gtwy
// CHECK: sync.bar {{.*}}(W&f1.1.any16h)
void main() { if (gl_WorkGroupID.x > count) barrier(); V.x = a; }

// --- replies arrive in the registers of their phis
// ARGS: compile -S -p skl
// CHECK: if (16|M0)
// CHECK-NOT: mov
// CHECK: endif
void main() { vec4 p = V; uint i = gl_LocalInvocationIndex; if (p.x > a) p = v[i + count]; V = p * p.yzwx; }

// --- a vector goes through two matrices, which are never multiplied together
// ARGS: compile -S -p skl
// NEVER: mad (4|M0)
// CHECK-COUNT-24: mad (16|M0)
// CHECK-NOT: mad
layout(binding = 1) uniform Matrices { mat4 first, second; };
void main() { V = second * first * V; }
