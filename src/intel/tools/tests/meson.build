library_test_spv = custom_target(
  input: 'two_stages.spvasm',
  output: 'two_stages.spv',
  command: [find_program('spirv-as'), '--target-env', 'spv1.0', '-o', '@OUTPUT@', '@INPUT@'],
)

# These two see only what an installed Tarn offers.
test(
  'library',
  executable(
    'library_test',
    files('library_test.c'),
    dependencies: [tarn_dep, dep_cmocka, dependency('threads')],
  ),
  args: library_test_spv,
  depends: german_locale,
  env: german_env + {'CMOCKA_MESSAGE_OUTPUT': 'TAP'},
  protocol: 'tap',
  suite: 'tools',
)

test(
  'faults-library',
  executable(
    'library_memory_test',
    files('library_memory_test.c'),
    dependencies: [tarn_dep, idep_heap],
    export_dynamic: true,
  ),
  args: library_test_spv,
  env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'},
  protocol: 'tap',
  suite: 'tools',
)

library_example = executable(
  'library_example',
  files('../../../../docs/examples/library.c'),
  dependencies: tarn_dep,
)

vulkan_shaders = []
foreach file : [
  'bodies.comp',
  'grid.frag',
  'grid.vert',
  'patch.tesc',
  'patch.tese',
  'quarters.geom',
  'scene.frag',
  'scene.vert',
  'stray.comp',
  'sums.comp',
  'triangle.frag',
  'triangle.vert',
]
  vulkan_shaders += custom_target(
    input: 'shaders' / file,
    output: file.underscorify() + '.h',
    command: [glsl_to_header, file.underscorify()],
  )
endforeach

vulkan_dependencies = [idep_util, dep_cmocka, dependency('vulkan')]
vulkan_rig = declare_dependency(
  link_with: static_library(
    'vulkan_rig',
    files('vulkan_rig.c', 'vulkan_work.c'),
    dependencies: vulkan_dependencies,
  ),
  sources: vulkan_shaders,
  dependencies: vulkan_dependencies,
)
vulkan_test = executable('vulkan_test', 'vulkan_test.c', dependencies: vulkan_rig)
vulkan_scenes = executable(
  'vulkan-scenes',
  ['vulkan_scene.c', 'vulkan_scenes.c'],
  dependencies: vulkan_rig,
)
executable('vulkan-benchmark', 'vulkan_benchmark.c', dependencies: vulkan_rig)

# AddressSanitizer expects to be loaded before any other library. The driver's leaks are not ours.
foreach platform : ['skl', 'tgl']
  test(
    'anv_' + platform,
    prog_tarn,
    args: ['run', '-p', platform, '--driver', 'anv', '--', vulkan_test, platform],
    depends: libtarn_preload,
    env: {
      'ASAN_OPTIONS': 'verify_asan_link_order=0:detect_leaks=0',
      'MESA_SHADER_CACHE_DISABLE': 'true',
    },
    protocol: 'tap',
    suite: 'sim',
  )
endforeach

tools_env = {
  'TARN': prog_tarn.full_path(),
  'LIBRARY_EXAMPLE': library_example.full_path(),
  'SANITIZERS': get_option('b_sanitize'),
  'VULKAN_SCENES': vulkan_scenes.full_path(),
  'PYTHONPATH': meson.project_source_root() / 'src/intel/isa/tests',
}

tools_tests = ['benchmark', 'cases', 'command', 'corpus', 'deqp', 'languages', 'output', 'run']
tools_tests += ['diff', 'folders', 'limits', 'reading']
foreach name : tools_tests + ['instruments', 'scenes', 'scripts', 'zink']
  test(
    name,
    prog_python,
    args: files(name + '_test.py'),
    depends: [prog_tarn, libtarn_preload, libvulkan_tarn, library_example, vulkan_scenes],
    env: tools_env,
    suite: 'tools',
    timeout: 120,
  )
endforeach

foreach name : ['install', 'options']
  test(
    name,
    prog_python,
    args: files(name + '_test.py'),
    depends: [prog_tarn, libtarn, tarn_h, libtarn_preload, libvulkan_tarn, option_pages],
    env: tools_env + {
      'BUILD': meson.global_build_root(),
      'COMPILER': ' '.join(cc.cmd_array()),
      'PREFIX': get_option('prefix'),
    },
    suite: 'tools',
    timeout: 120,
  )
endforeach
