stamp_shader = custom_target(
  input: 'stamp.comp',
  output: 'stamp_comp.h',
  command: [glsl_to_header, 'stamp_comp'],
)

tell_shader = custom_target(
  input: 'tell.vert',
  output: 'tell_vert.h',
  command: [glsl_to_header, 'tell_vert'],
)

librig = static_library(
  'rig',
  ['cache_folder.c', 'rig.c', 'stamp.c', stamp_shader],
  link_with: libfixture,
  dependencies: vulkan_dependencies,
)

# They set the driver's variables themselves, and so need no `tarn run`.
rig_env = driver_env + {
  'CMOCKA_MESSAGE_OUTPUT': 'TAP',
  'VK_DRIVER_FILES': meson.current_build_dir() / '../../tarn_icd.json',
}

foreach name : ['check', 'disk_cache', 'pipeline', 'pipeline_cache', 'swapchain', 'threads']
  test(
    'driver-' + name,
    executable(
      name + '_test',
      [name + '_test.c', tell_shader],
      link_with: librig,
      dependencies: [vulkan_dependencies, idep_nir, dependency('threads'), dependency('xcb')],
    ),
    depends: [german_locale, libvulkan_tarn],
    env: rig_env + german_env,
    protocol: 'tap',
    suite: 'driver',
  )
endforeach

swept = executable('swept', 'swept.c', link_with: librig, dependencies: vulkan_dependencies)

test(
  'sweep',
  prog_python,
  args: ['-B', files('sweep_test.py')],
  depends: [prog_tarn, libvulkan_tarn, run_case, swept],
  env: {
    'ASAN_OPTIONS': 'verify_asan_link_order=0:detect_leaks=0:exitcode=99',
    'PYTHONPATH': meson.project_source_root() / 'src/intel/tools/tests',
    'RUN_CASE': run_case.full_path(),
    'SWEPT': swept.full_path(),
    'TARN': prog_tarn.full_path(),
    'TARN_CACHE': 'off',
  },
  suite: 'driver',
  timeout: 300,
)
