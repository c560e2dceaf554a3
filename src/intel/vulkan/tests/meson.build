# No run may read or fill the user's cache, and no implicit layer may join in.
driver_env = {'MESA_SHADER_CACHE_DISABLE': 'true', 'NODEVICE_SELECT': '1'}

libfixture = static_library('fixture', 'fixture.c', dependencies: vulkan_dependencies)

foreach name : ['device', 'memory', 'queue']
  test(
    'driver-' + name,
    prog_tarn,
    args: [
      ['run', '--'],
      executable(
        name + '_test',
        name + '_test.c',
        link_with: libfixture,
        dependencies: [vulkan_dependencies, dependency('threads')],
      ),
    ],
    depends: libvulkan_tarn,
    env: driver_env,
    protocol: 'tap',
    suite: 'driver',
  )
endforeach

# The program that checks ANV, in this process and through a render node, which
# the preload library plays. One of its tests knows how ANV copies, and it
# leaves its objects to the device.
foreach platform : ['skl', 'tgl']
  run = ['run', '-p', platform, '--']
  foreach way, start : {
    'simulator': run,
    'node': ['run', '--driver', 'anv', '--', prog_tarn, run, 'env', 'TARN_RENDER_NODE=/dev/zero'],
  }
    test(
      'driver-@0@-@1@'.format(way, platform),
      prog_tarn,
      args: [start, vulkan_test, platform, 'notices_a_missing_barrier'],
      depends: [libvulkan_tarn, libtarn_preload],
      env: driver_env + {'ASAN_OPTIONS': 'verify_asan_link_order=0:detect_leaks=0'},
      protocol: 'tap',
      suite: 'driver',
    )
  endforeach
endforeach

rig_programs = {}
subdir('cmd')
subdir('meta')

# The rig leaves its objects to go with the device.
foreach name, program : rig_programs
  foreach platform : ['skl', 'tgl']
    test(
      'driver-@0@-@1@'.format(name, platform),
      prog_tarn,
      args: ['run', '-p', platform, '--', program],
      depends: libvulkan_tarn,
      env: driver_env + {'ASAN_OPTIONS': 'detect_leaks=0'},
      protocol: 'tap',
      suite: 'driver',
      timeout: 120,
    )
  endforeach
endforeach

subdir('resources')
subdir('pipelines')
subdir('faults')
