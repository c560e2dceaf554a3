test(
  'allocation',
  executable('allocation_test', 'allocation_test.c', dependencies: [idep_gen_compiler, dep_cmocka]),
  env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'},
  protocol: 'tap',
  suite: 'back-end',
)

mapped_modules = []
foreach name, flags : {'lines': '-g', 'debug_info': '-gVS', 'neither': '-g0'}
  mapped_modules += custom_target(
    input: ['mapped.comp', 'mapped.glsl'],
    output: 'mapped_@0@.spv'.format(name),
    command: [find_program('glslangValidator'), '--quiet', '-V', flags, '-o', '@OUTPUT@', '@INPUT0@'],
  )
endforeach

test(
  'source_map',
  executable(
    'source_map_test',
    ['source_map_test.c', spirv_harness],
    dependencies: [idep_gen_compiler, dep_cmocka],
  ),
  args: mapped_modules,
  env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'},
  protocol: 'tap',
  suite: 'back-end',
)

shaders = ['demote.frag', 'descriptors.frag', 'emits.geom', 'limits.comp', 'selection.comp']

foreach name : shaders
  test(
    name,
    prog_python,
    args: ['-B', run_filecheck, prog_tarn, prog_filecheck.full_path(), files(name)],
    env: {'TARN_DEBUG': 'validate'},
    suite: 'back-end',
    timeout: 120,
  )
endforeach

compiler_mutations = executable(
  'test_mutations',
  [mutation_files, 'compile_damaged.c'],
  dependencies: idep_gen_compiler,
)

test(
  'mutations',
  prog_python,
  args: ['-B', run_mutations, compiler_mutations, '1', '200', spirv_shaders, files(shaders)],
  suite: 'back-end',
  timeout: 180,
)
