isl_formats_h = custom_target(
  input: 'isl_formats.py',
  output: 'isl_formats.h',
  command: [prog_python, '-B', '@INPUT@'],
  capture: true,
)

isl_formats_c = custom_target(
  input: 'isl_formats.py',
  output: 'isl_formats.c',
  command: [prog_python, '-B', '@INPUT@', 'table'],
  capture: true,
)

libisl = static_library(
  'isl',
  files(
    'isl_astc.c',
    'isl_block.c',
    'isl_bptc.c',
    'isl_choose.c',
    'isl_etc.c',
    'isl_layout.c',
    'isl_quad.c',
    'isl_support.c',
    'isl_texel.c',
  ),
  isl_formats_c,
  isl_formats_h,
  dependencies: [idep_util, dep_m],
)

idep_isl = declare_dependency(
  sources: isl_formats_h,
  link_with: libisl,
  dependencies: [idep_util, dep_m],
)

if with_tests
  foreach name : ['choose', 'layout', 'texel']
    program = executable(
      'isl_@0@_test'.format(name),
      'tests/@0@_test.c'.format(name),
      dependencies: [idep_isl, dep_cmocka],
    )
    test('isl_' + name, program, protocol: 'tap', suite: 'isl')
  endforeach
endif
