inc_src = include_directories('.')

subdir('util')
subdir('compiler/nir')
subdir('compiler/spirv')
subdir('intel/dev')
subdir('intel/isa')
subdir('intel/compiler')
subdir('intel/compiler/library')

if with_tools
  subdir('intel/isl')
  subdir('intel/genxml')
  subdir('intel/sim')
  subdir('intel/vulkan')
  subdir('intel/tools')
endif

if with_tests
  subdir('intel/compiler/tests')
  subdir('intel/tests')
  subdir('intel/vulkan/tests')
  subdir('intel/tests/fuzz')
  test('layout', prog_python, args: files('tests/layout_test.py'))
  test('links', prog_python, args: files('tests/links_test.py'))
endif
