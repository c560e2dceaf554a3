#version 450
// A bumpy surface under four lights.
layout(location = 0) in vec3 place;
layout(location = 0) out vec4 colour;

void main()
{
   vec3 normal = normalize(vec3(fract(place.xy * 8) - 0.5, 1)), sum = vec3(0);

   for (int i = 0; i < 4; i++) {
      vec3 light = normalize(vec3(i - 1.5, (i & 1) - 0.5, 2 + place.z) - vec3(place.xy, 0));
      float shine = max(dot(normal, normalize(light + vec3(0, 0, 1))), 0);
      sum += max(dot(normal, light), 0) * vec3(0.2, 0.15, 0.1) + 0.1 * pow(shine, 24);
   }
   colour = vec4(sum, 1);
}
