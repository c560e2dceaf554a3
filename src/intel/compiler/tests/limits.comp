#version 450
// The widths that a workgroup allows, and what is past a limit.
layout(binding = 0) buffer Words { uint words[]; };

// --- Skylake has too few threads for 1024 invocations at SIMD16
// ARGS: compile --json -p skl
// CHECK: "simd": 32
layout(local_size_x = 1024) in;
void main() { words[gl_LocalInvocationIndex] = 1; }

// --- a width that the workgroup rules out
// ARGS: compile --json -p tgl --simd 8
// REFUSED: cannot be SIMD8 because its workgroup would need too many threads
layout(local_size_x = 1024) in;
void main() { words[gl_LocalInvocationIndex] = 1; }

// --- too many invocations
// ARGS: compile --json
// REFUSED: 64 x 32 x 1 is outside the limit of 1 to 1024 invocations
layout(local_size_x = 64, local_size_y = 32) in;
void main() { words[0] = 1; }

// --- too much workgroup memory
// ARGS: compile --json
// REFUSED: past the limit of 65536
shared uint s[20000];
void main() { s[words[0]] = 1; words[1] = s[words[2]]; }

// --- too much scratch
// ARGS: compile --json --simd 32
// REFUSED: past the limit of 2097152 bytes for a thread
void main() { uint big[20000]; big[words[0]] = 1; words[1] = big[words[2]]; }

// --- scratch that fits only a narrow thread
// ARGS: compile --json
// CHECK: "simd": 8
layout(local_size_x = 64) in;
void main() { uint big[40000]; big[words[0]] = 1; words[1] = big[words[2]]; }

// --- an endless loop whose whole body is dead
// ARGS: compile -S -p skl
// CHECK: {{^ +}}nop
// CHECK: {{^ +}}while
layout(binding = 1) volatile buffer Flag { uint flag; };
void main() { while (true) { uint seen = flag; } }
