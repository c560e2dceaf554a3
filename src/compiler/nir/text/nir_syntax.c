/* The tables that nir_syntax.h declares. */
#include "compiler/nir/text/nir_syntax.h"

const char *const nir_flag_names[] = {
   "exact", "non_uniform", "volatile", "read_only", "flatten", "keep",
};

const char *const nir_resource_type_names[] = {
   "uniform_buffer", "storage_buffer", "texture",
   "sampler",        "combined",       "image",
};

const char *const nir_tex_src_names[NIR_TEX_SRC_COUNT] = {
   [NIR_TEX_TEXTURE] = "texture",
   [NIR_TEX_SAMPLER] = "sampler",
   [NIR_TEX_COORD] = "coord",
   [NIR_TEX_LOD] = "lod",
   [NIR_TEX_COMPARATOR] = "comparator",
   [NIR_TEX_MIN_LOD] = "min_lod",
   [NIR_TEX_OFFSET] = "offset",
   [NIR_TEX_DDX] = "ddx",
   [NIR_TEX_DDY] = "ddy",
};

#define INFO(field) #field, offsetof(nir_shader, info.field)

const struct nir_property nir_properties[] = {
   {INFO(spirv_version), 4, 1, UINT32_MAX},
   {INFO(float_mode), 1, 1, 2 * FLOAT_FLUSH_64 - 1},
   {INFO(workgroup_size), 4, 3, UINT32_MAX},
   {INFO(shared_bytes), 4, 1, UINT32_MAX},
   {INFO(push_bytes), 4, 1, UINT32_MAX},
   {INFO(clip_distances), 1, 1, UINT8_MAX},
   {INFO(cull_distances), 1, 1, UINT8_MAX},
   {INFO(depth_layout), 1, 1, DEPTH_LAYOUT_UNCHANGED},
   {INFO(early_fragment_tests), 1, 1, true},
   {INFO(sample_shading), 1, 1, true},
   {INFO(post_depth_coverage), 1, 1, true},
   {INFO(derivative_group), 1, 1, DERIVATIVES_QUADS},
   {INFO(input_vertices), 4, 1, SHADER_MAX_PATCH_VERTICES},
   {INFO(output_vertices), 4, 1, SHADER_MAX_EMITTED_VERTICES},
   {INFO(primitive), 1, 1, PRIMITIVE_QUADS},
   {INFO(spacing), 1, 1, SPACING_FRACTIONAL_EVEN},
   {INFO(winding), 1, 1, WINDING_COUNTER_CLOCKWISE},
   {INFO(point_mode), 1, 1, true},
   {INFO(invocations), 1, 1, SHADER_MAX_INVOCATIONS},
   {"scratch_bytes", offsetof(nir_shader, scratch_bytes), 4, 1, UINT32_MAX},
};
