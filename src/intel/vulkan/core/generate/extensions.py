"""The extensions that the driver implements.

core/features.c withdraws those that a GPU or the compiler cannot honour.
"""

CORE_VERSIONS = ("VK_VERSION_1_0", "VK_VERSION_1_1", "VK_VERSION_1_2", "VK_VERSION_1_3")

# All others that became part of those versions are implemented.
PROMOTED_BUT_LACKING = """
    EXT_texture_compression_astc_hdr
    EXT_ycbcr_2plane_444_formats
    KHR_sampler_ycbcr_conversion
""".split()

NOT_PROMOTED = """
    EXT_border_color_swizzle
    EXT_calibrated_timestamps
    EXT_color_write_enable
    EXT_conditional_rendering
    EXT_custom_border_color
    EXT_debug_report
    EXT_debug_utils
    EXT_depth_clamp_zero_one
    EXT_depth_clip_control
    EXT_depth_clip_enable
    EXT_extended_dynamic_state3
    EXT_fragment_shader_interlock
    EXT_headless_surface
    EXT_image_2d_view_of_3d
    EXT_image_view_min_lod
    EXT_index_type_uint8
    EXT_line_rasterization
    EXT_load_store_op_none
    EXT_multi_draw
    EXT_mutable_descriptor_type
    EXT_non_seamless_cube_map
    EXT_post_depth_coverage
    EXT_primitive_topology_list_restart
    EXT_primitives_generated_query
    EXT_provoking_vertex
    EXT_robustness2
    EXT_sample_locations
    EXT_shader_atomic_float
    EXT_shader_atomic_float2
    EXT_shader_stencil_export
    EXT_shader_subgroup_ballot
    EXT_shader_subgroup_vote
    EXT_transform_feedback
    EXT_vertex_attribute_divisor
    EXT_vertex_input_dynamic_state
    GOOGLE_decorate_string
    GOOGLE_hlsl_functionality1
    GOOGLE_user_type
    KHR_get_surface_capabilities2
    KHR_pipeline_executable_properties
    KHR_push_descriptor
    KHR_shader_clock
    KHR_shader_relaxed_extended_instruction
    KHR_shader_subgroup_uniform_control_flow
    KHR_surface
    KHR_swapchain
    KHR_swapchain_mutable_format
    KHR_workgroup_memory_explicit_layout
    KHR_xcb_surface
    KHR_xlib_surface
    NV_compute_shader_derivatives
    VALVE_mutable_descriptor_type
""".split()

# Commands that must exist, though their features are false.
REFUSED = """
    vkCmdSetAlphaToCoverageEnableEXT
    vkCmdSetColorBlendAdvancedEXT
    vkCmdSetConservativeRasterizationModeEXT
    vkCmdSetCoverageModulationModeNV
    vkCmdSetCoverageModulationTableEnableNV
    vkCmdSetCoverageModulationTableNV
    vkCmdSetCoverageReductionModeNV
    vkCmdSetCoverageToColorEnableNV
    vkCmdSetCoverageToColorLocationNV
    vkCmdSetExtraPrimitiveOverestimationSizeEXT
    vkCmdSetRasterizationSamplesEXT
    vkCmdSetRasterizationStreamEXT
    vkCmdSetRepresentativeFragmentTestEnableNV
    vkCmdSetShadingRateImageEnableNV
    vkCmdSetViewportSwizzleNV
    vkCmdSetViewportWScalingEnableNV
""".split()

# Extensions that Debian 12's vk.xml lacks, and that add only one feature:
# the type of its structure, and its name.
LATER = {
    "KHR_shader_relaxed_extended_instruction": (1000558000, "shaderRelaxedExtendedInstruction"),
}
