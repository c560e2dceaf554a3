tally_shaders = []
foreach file : ['tally.comp', 'tally.frag', 'tally.vert']
  tally_shaders += custom_target(
    input: 'shaders' / file,
    output: file.underscorify() + '.h',
    command: [
      find_program('glslangValidator'),
      ['--quiet', '--target-env', 'vulkan1.2', '--vn', file.underscorify()],
      ['-o', '@OUTPUT@', '@INPUT@'],
    ],
  )
endforeach

commands_test = executable('commands_test', ['commands_test.c', tally_shaders], dependencies: vulkan_rig)

# The rig leaves its objects to go with the device.
foreach platform : ['skl', 'tgl']
  test(
    'driver-commands-' + platform,
    prog_tarn,
    args: ['run', '-p', platform, '--', commands_test],
    depends: libvulkan_tarn,
    env: driver_env + {'ASAN_OPTIONS': 'detect_leaks=0'},
    protocol: 'tap',
    suite: 'driver',
    timeout: 120,
  )
endforeach
