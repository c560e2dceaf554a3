sample_shaders = []
foreach file : ['samples.frag', 'samples.vert']
  sample_shaders += custom_target(
    input: 'shaders' / file,
    output: file.underscorify() + '.h',
    command: [glsl_to_header, file.underscorify()],
  )
endforeach

foreach name : ['query', 'resolve', 'transfer']
  program = executable(
    name + '_test',
    [name + '_test.c', 'model_image.c', sample_shaders],
    dependencies: vulkan_rig,
  )
  rig_programs += {name: program}
endforeach
