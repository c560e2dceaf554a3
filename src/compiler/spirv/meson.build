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
    'vtn_check.c',
    'vtn_composite.c',
    'vtn_constants.c',
    'vtn_debug.c',
    'vtn_modes.c',
    'vtn_subgroup.c',
    'vtn_types.c',
    'vtn_values.c',
    'arithmetic/vtn_alu.c',
    'arithmetic/vtn_bit_field.c',
    'arithmetic/vtn_convert.c',
    'arithmetic/vtn_float_controls.c',
    'arithmetic/vtn_glsl450.c',
    'arithmetic/vtn_integer_dot.c',
    'arithmetic/vtn_math.c',
    'arithmetic/vtn_matrix.c',
    'flow/vtn_analyze.c',
    'flow/vtn_blocks.c',
    'flow/vtn_cells.c',
    'flow/vtn_flow.c',
    'flow/vtn_function.c',
    'flow/vtn_structurize.c',
    'io/vtn_entries.c',
    'io/vtn_feedback.c',
    'io/vtn_io.c',
    'memory/vtn_atomics.c',
    'memory/vtn_image.c',
    'memory/vtn_memory.c',
    'memory/vtn_pointers.c',
    'memory/vtn_resources.c',
    'memory/vtn_variables.c',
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
