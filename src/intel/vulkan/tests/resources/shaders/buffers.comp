#version 450
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 10) buffer First { uint first[]; };
layout(binding = 12) buffer Others { uint words[]; } others[2];
layout(binding = 20) uniform Block { uvec4 block; };

void main()
{
   results[0] = first[0];
   results[1] = others[0].words[0];
   results[2] = others[1].words[0];
   results[3] = others[1].words.length();
   results[4] = block.x;
   results[5] = block.z;
}
