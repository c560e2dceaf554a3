stamp_shader = custom_target(
  input: 'stamp.comp',
  output: 'stamp_comp.h',
  command: [glsl_to_header, 'stamp_comp'],
)

librig = static_library(
  'rig',
  ['cache_folder.c', 'rig.c', 'stamp.c', stamp_shader],
  link_with: libfixture,
  dependencies: vulkan_dependencies,
)

# They set the driver's variables themselves, and so need no `tarn run`.
foreach name : ['check', 'disk_cache', 'host_memory', 'pipeline', 'pipeline_cache', 'swapchain', 'threads']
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
