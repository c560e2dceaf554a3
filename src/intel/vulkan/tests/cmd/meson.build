command_shaders = []
foreach file : [
  'cover.vert',
  'groups.comp',
  'line.vert',
  'numbers.vert',
  'optional.frag',
  'tally.comp',
  'tally.frag',
  'tally.vert',
]
  command_shaders += custom_target(
    input: 'shaders' / file,
    output: file.underscorify() + '.h',
    command: [glsl_to_header, file.underscorify()],
  )
endforeach

# The rig leaves its objects to go with the device.
foreach name : ['commands', 'feedback']
  program = executable(name + '_test', [name + '_test.c', command_shaders], dependencies: vulkan_rig)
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
