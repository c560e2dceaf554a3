#version 460

// Reads the uniform buffer only when it is told to.
layout(binding = 0) buffer Result { uint result; };
layout(set = 1, binding = 0) uniform Optional { uint value; };
layout(push_constant) uniform Push { uint reads; };

void main() {
    if (reads != 0)
        atomicAdd(result, value);
    else
        atomicOr(result, 1);
}
