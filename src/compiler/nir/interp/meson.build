libnir_interp = static_library(
  'nir_interp',
  files('interp_flow.c', 'interp_launch.c', 'interp_memory.c', 'interp_subgroup.c'),
  dependencies: idep_nir,
  build_by_default: false,
)

idep_nir_interp = declare_dependency(link_with: libnir_interp, dependencies: idep_nir)
