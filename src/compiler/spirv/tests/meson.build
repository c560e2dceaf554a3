spirv2nir = executable('spirv2nir', 'spirv2nir.c', 'harness.c', dependencies: idep_spirv)
