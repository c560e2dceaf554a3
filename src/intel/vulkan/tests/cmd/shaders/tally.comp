#version 460

layout(binding = 0) buffer Rows { uint rows[][8]; };
layout(push_constant) uniform Push { uint row; };

void main() {
    atomicAdd(rows[row][0], 1);
    for (uint i = 0; i < 3; i++)
        rows[row][1 + i] = gl_NumWorkGroups[i];
}
