cover_shaders = []
foreach stage : ['vert', 'tesc', 'tese', 'geom', 'frag']
  cover_shaders += custom_target(
    input: 'cover.' + stage,
    output: 'cover_@0@.h'.format(stage),
    command: [glsl_to_header, 'cover_' + stage],
  )
endforeach

idep_canvas = declare_dependency(
  link_with: static_library('canvas', ['canvas.c', cover_shaders], dependencies: vulkan_dependencies),
  dependencies: idep_heap,
)

mistakes_shader = custom_target(
  input: 'mistakes.comp',
  output: 'mistakes_comp.h',
  command: [glsl_to_header, 'mistakes_comp'],
)

foreach name, parts : {
  'disk': {},
  'findings': {'needs': [idep_heap, declare_dependency(sources: mistakes_shader)]},
  'growth': {'needs': idep_canvas},
  'host_memory': {'needs': idep_canvas, 'args': libvulkan_tarn},
}
  test(
    'faults-' + name,
    executable(
      name + '_test',
      name + '_test.c',
      link_with: librig,
      dependencies: [vulkan_dependencies, parts.get('needs', [])],
      export_dynamic: true,
    ),
    args: parts.get('args', []),
    depends: libvulkan_tarn,
    env: rig_env,
    protocol: 'tap',
    suite: 'driver',
    timeout: 120,
  )
endforeach

# Valgrind cannot run a sanitized program. It also sees what goes to the disk cache,
# whose keys change with each build of the driver.
prog_valgrind = find_program('valgrind', required: false)
if prog_valgrind.found() and get_option('b_sanitize') == 'none'
  test(
    'valgrind',
    prog_valgrind,
    args: [
      ['-q', '--error-exitcode=1', run_case, '--not-robust'],
      [cases / 'demote/is-helper.case', cases / 'textures/channels.case'],
    ],
    depends: libvulkan_tarn,
    env: rig_env + {
      'MESA_SHADER_CACHE_DISABLE': 'false',
      'TARN_CACHE': meson.current_build_dir() / 'cache',
    },
    suite: 'driver',
    timeout: 120,
  )
endif
