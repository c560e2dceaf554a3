vk_xml = dep_vulkan.get_variable(pkgconfig: 'prefix') / 'share/vulkan/registry/vk.xml'

foreach name : ['entrypoints.h', 'tables.h', 'tables.c']
  tvk_sources += custom_target(
    'tvk_' + name,
    input: ['generate/registry.py', 'generate' / name + '.mako'],
    output: name,
    command: [
      prog_python, '-B', '@INPUT0@', vk_xml, '@INPUT1@', '@OUTPUT@',
    ],
    depend_files: files('generate/extensions.py'),
  )
endforeach

tvk_sources += files(
  'build_id.c',
  'clock.c',
  'debug.c',
  'device.c',
  'dispatch.c',
  'features.c',
  'instance.c',
  'kernel.c',
  'memory.c',
  'object.c',
  'physical_device.c',
  'properties.c',
  'queue.c',
  'space.c',
  'state.c',
  'sync.c',
)
