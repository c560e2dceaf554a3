#version 460

layout(local_size_x = 2, local_size_y = 3) in;
layout(binding = 0) buffer Row { uint row[]; };

void main() {
    for (uint i = 0; i < 3; i++) {
        atomicMax(row[i], gl_WorkGroupID[i]);
        atomicMax(row[3 + i], gl_GlobalInvocationID[i]);
    }
}
