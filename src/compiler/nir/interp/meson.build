libnir_interp = static_library(
  'nir_interp',
  files(
    'audit_memory.c',
    'audit_values.c',
    'interp_flow.c',
    'interp_launch.c',
    'interp_memory.c',
    'interp_subgroup.c',
  ),
  dependencies: idep_nir,
  build_by_default: false,
)

idep_nir_interp = declare_dependency(link_with: libnir_interp, dependencies: idep_nir)

if with_tests
  test(
    'interpreter',
    executable('test_nir_interp', 'tests/test_interp.c', dependencies: [idep_nir_interp, dep_cmocka]),
    protocol: 'tap',
    suite: 'nir',
  )
endif
