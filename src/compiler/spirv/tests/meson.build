spirv2nir = executable(
  'spirv2nir',
  files('harness.c', 'spirv2nir.c'),
  dependencies: [idep_spirv, idep_nir_interp],
)
spirv_harness = files('harness.c')
mutation_files = [spirv_harness, files('test_mutations.c')]
run_mutations = files('run_mutations.py')
spirv_mutations = executable(
  'test_mutations',
  [mutation_files, 'translate_damaged.c'],
  dependencies: idep_spirv,
)

spirv_tests = {
  'corpus': [files('test_corpus.py'), spirv2nir, meson.project_source_root() / '..' / 'shared' / 'corpus'],
  'limits': [files('test_limits.py'), spirv2nir],
  'random_flow': [files('test_random_flow.py'), spirv2nir],
  'random_graphs': [files('test_random_graphs.py'), spirv2nir],
  'values': [files('test_values.py'), spirv2nir],
}

run_filecheck = files('run_filecheck.py')
spirv_shaders = []
foreach name : ['entries.tesc', 'flow.frag', 'instructions.spvasm', 'modules.spvasm', 'outputs.vert', 'resources.frag', 'types.comp']
  shader = files('shaders' / name)
  spirv_shaders += shader
  spirv_tests += {name: [run_filecheck, spirv2nir, prog_filecheck.full_path(), shader]}
endforeach
spirv_tests += {'mutations': [run_mutations, spirv_mutations, '1', '600', spirv_shaders]}

foreach name, command : spirv_tests
  test(name, prog_python, args: ['-B', command], suite: 'spirv', timeout: 180)
endforeach
