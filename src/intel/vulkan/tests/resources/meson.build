resource_shaders = []
foreach file : ['buffers.comp', 'sampler.comp', 'textures.comp']
  resource_shaders += custom_target(
    input: 'shaders' / file,
    output: file.underscorify() + '.h',
    command: [glsl_to_header, file.underscorify()],
  )
endforeach

resources_test = executable(
  'resources_test',
  ['resources_test.c', resource_shaders],
  link_with: libfixture,
  dependencies: vulkan_dependencies,
)

foreach platform : ['skl', 'tgl']
  test(
    'driver-resources-' + platform,
    prog_tarn,
    args: ['run', '-p', platform, '--', resources_test],
    depends: libvulkan_tarn,
    env: driver_env,
    protocol: 'tap',
    suite: 'driver',
  )
endforeach
