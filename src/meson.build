inc_src = include_directories('.')

subdir('util')
subdir('compiler/nir')
subdir('compiler/spirv')
subdir('intel/dev')
subdir('intel/isa')
subdir('intel/isl')
subdir('intel/genxml')
subdir('intel/sim')
subdir('intel/compiler')
subdir('intel/vulkan')
subdir('intel/tools')

if with_tests
  subdir('intel/compiler/tests')
  subdir('intel/tests')
  subdir('intel/vulkan/tests')
endif
