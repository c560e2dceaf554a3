spirv_grammar = dep_spirv_headers.get_variable(pkgconfig: 'includedir') / 'spirv' / 'unified1'

spirv_generated = {}
foreach name : ['spirv_additions.h', 'spirv_info.c']
  spirv_generated += {
    name: custom_target(
      name,
      input: ['spirv_info.py', 'templates' / name + '.mako'],
      output: name,
      command: [prog_python, '-B', '@INPUT0@', spirv_grammar, '@INPUT1@', '@OUTPUT@'],
    ),
  }
endforeach

libspirv = static_library(
  'spirv',
  files(
    'spirv_capabilities.c',
    'spirv_parse.c',
    'spirv_source.c',
    'spirv_subjects.c',
    'spirv_to_nir.c',
    'vtn_alu.c',
    'vtn_analyze.c',
    'vtn_atomics.c',
    'vtn_bit_field.c',
    'vtn_blocks.c',
    'vtn_cells.c',
    'vtn_check.c',
    'vtn_composite.c',
    'vtn_constants.c',
    'vtn_convert.c',
    'vtn_debug.c',
    'vtn_entries.c',
    'vtn_feedback.c',
    'vtn_float_controls.c',
    'vtn_flow.c',
    'vtn_function.c',
    'vtn_glsl450.c',
    'vtn_image.c',
    'vtn_integer_dot.c',
    'vtn_io.c',
    'vtn_math.c',
    'vtn_matrix.c',
    'vtn_memory.c',
    'vtn_modes.c',
    'vtn_pointers.c',
    'vtn_resources.c',
    'vtn_structurize.c',
    'vtn_subgroup.c',
    'vtn_types.c',
    'vtn_values.c',
    'vtn_variables.c',
  ),
  spirv_generated['spirv_additions.h'],
  spirv_generated['spirv_info.c'],
  dependencies: [idep_nir, dep_spirv_headers],
)

idep_spirv = declare_dependency(
  link_with: libspirv,
  dependencies: [idep_nir, dep_spirv_headers],
)

if with_tests
  subdir('tests')
endif
