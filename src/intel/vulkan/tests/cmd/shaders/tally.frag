#version 460

// Sums what each draw's points were told, in a row of eight words.
layout(binding = 0) buffer Rows { uint rows[][8]; };
layout(push_constant) uniform Push { uint first_row; };
layout(location = 0) flat in uvec4 ids;

void main() {
    uint row = first_row + ids.x;
    atomicAdd(rows[row][0], 1);
    for (uint i = 1; i < 4; i++)
        atomicAdd(rows[row][i], ids[i]);
    atomicAdd(rows[row][4], gl_ViewportIndex);
    atomicAdd(rows[row][5], uint(gl_FragCoord.x));
}
