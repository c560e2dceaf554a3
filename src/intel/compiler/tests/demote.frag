#version 450
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_terminate_invocation : require
// How demote and helper invocations use the live mask. The cases in
// src/intel/tests execute them.
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
layout(binding = 0) buffer Words { uint words[]; };

// --- a demote clears bits of f1, halts dead quads and predicates the write
// ARGS: compile -S -p tgl --simd 16
// CHECK: (W) mov (1|M0) f1.0<1>:uw r1.14<0;1,0>:uw
// CHECK: (f1.0) {{.*}} (16|M0) (eq)f1.0 null
// CHECK: (~f1.0.any4h) halt (16|M0)
// CHECK: add (16|M0) {{.*}}<4;4,0>:f
// CHECK: {{^ +}}halt (16|M0)
// CHECK: (f1.0) sendc.rc {{.*}}EOT
void main() { if (uv.x > 0.5) demote; colour = vec4(dFdxCoarse(uv.y)); }

// --- SIMD32 has a word of the mask and a write for each half, but one halt
// ARGS: compile -S -p skl --simd 32
// CHECK-DAG: f1.0<1>:uw r1.14
// CHECK-DAG: f1.1<1>:uw r2.14
// CHECK-DAG: (f1.0) {{.*}} (16|M0) (eq)f1.0
// CHECK-DAG: (f1.0) {{.*}} (16|M16) (eq)f1.0
// CHECK: (~f1.0.any4h) halt (32|M0)
// CHECK: (f1.0) sendsc (16|M0) {{.*}} 0x10031000
// CHECK: (f1.0) sendsc (16|M16) {{.*}} 0x10031800 {EOT}
void main() { if (uv.x > 0.5) demote; colour = uv.xyxy; }

// --- a terminate halts on its condition, which spares existing helpers
// ARGS: compile -S -p tgl --simd 8
// NEVER: any4h
// CHECK: (f1.0) {{.*}}f1.0 null
// CHECK: (f0.{{.}}) halt (8|M0)
void main() { if (uv.x > 0.5) terminateInvocation; colour = uv.xyxy; }

// --- stores and atomics are predicated even if nothing demotes; loads are not
// ARGS: compile -S -p tgl --simd 16
// NEVER: halt
// CHECK: f1.0<1>:uw r1.14
// CHECK: {{^ +}}send.dc1
// CHECK: (f1.0) send.dc1
// CHECK: (f1.0) send.dc1
// CHECK: {{^ +}}sendc.rc
void main() { words[0] = words[int(uv.x)]; atomicAdd(words[1], 3); colour = vec4(1); }

// --- a shader that needs no live mask does not load it
// ARGS: compile -S -p tgl
// NEVER: r1.14 halt
// CHECK: {{^ +}}sendc.rc {{.*}}EOT
void main() { colour = uv.xyxy; }

// --- without colours the write goes to a null target
// ARGS: compile -S -p tgl
// CHECK: sendc.rc {{.*}} 0x100000 0x
void main() { if (uv.x > 0.5) demote; }

// --- but not if it carries a sample mask, which a null target would ignore
// ARGS: compile -S -p tgl
// CHECK: sendc.rc {{.*}} 0x200 0x
void main() { gl_SampleMask[0] = int(uv.x); }
