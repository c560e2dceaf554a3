stamp_shader = custom_target(
  input: 'stamp.comp',
  output: 'stamp_comp.h',
  command: [
    find_program('glslangValidator'),
    ['--quiet', '--target-env', 'vulkan1.2', '--vn', 'stamp_comp', '-o', '@OUTPUT@', '@INPUT@'],
  ],
)

librig = static_library(
  'rig',
  ['cache_folder.c', 'rig.c', 'stamp.c', stamp_shader],
  link_with: libfixture,
  dependencies: vulkan_dependencies,
)

# They set the driver's variables themselves, and so need no `tarn run`.
foreach name : ['disk_cache', 'pipeline', 'pipeline_cache', 'swapchain', 'threads']
  test(
    'driver-' + name,
    executable(
      name + '_test',
      name + '_test.c',
      link_with: librig,
      dependencies: [vulkan_dependencies, dependency('threads'), dependency('xcb')],
    ),
    depends: libvulkan_tarn,
    env: driver_env + {
      'CMOCKA_MESSAGE_OUTPUT': 'TAP',
      'VK_DRIVER_FILES': meson.current_build_dir() / '../../tarn_icd.json',
    },
    protocol: 'tap',
    suite: 'driver',
  )
endforeach
