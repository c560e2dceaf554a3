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

foreach name : ['commands', 'feedback']
  program = executable(name + '_test', [name + '_test.c', command_shaders], dependencies: vulkan_rig)
  rig_programs += {name: program}
endforeach
