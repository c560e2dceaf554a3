#version 450
// The pull of many bodies on each of many points, a tile of bodies at a time.
layout(local_size_x = 64) in;
layout(binding = 0) buffer Result { uint sum; };
layout(push_constant) uniform Constants { uint bodies; };

shared vec3 tile[64];

vec3 place(uint n)
{
   return vec3(uvec3(2654435761u, 2246822519u, 3266489917u) * n >> 16) / 65536;
}

void main()
{
   vec3 point = place(gl_GlobalInvocationID.x + bodies), pull = vec3(0);

   for (uint first = 0; first < bodies; first += 64) {
      tile[gl_LocalInvocationIndex] = place(first + gl_LocalInvocationIndex);
      barrier();
      for (uint i = 0; i < 64; i++) {
         vec3 way = tile[i] - point;
         float nearness = inversesqrt(dot(way, way) + 0.01);
         pull += way * (nearness * nearness * nearness);
      }
      barrier();
   }
   atomicAdd(sum, uint(length(pull)));
}
