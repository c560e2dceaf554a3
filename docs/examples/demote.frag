// Alpha-tested foliage with a bump map. Transparent texels are demoted and not
// discarded, so they go on as helper invocations and their neighbours'
// derivatives stay defined at the edge of a leaf.
#version 450
#extension GL_EXT_demote_to_helper_invocation : require

layout(set = 0, binding = 0) uniform sampler2D albedo_map;
layout(set = 0, binding = 1) uniform sampler2D height_map;

layout(push_constant) uniform Material {
   vec3 light_direction;
   float alpha_cutoff;
};

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main()
{
   vec4 albedo = texture(albedo_map, uv);
   if (albedo.a < alpha_cutoff)
      demote;

   float height = texture(height_map, uv).r;
   vec3 normal = normalize(vec3(-dFdx(height), -dFdy(height), 1.0));
   color = vec4(albedo.rgb * max(dot(normal, light_direction), 0.0), 1.0);
}
