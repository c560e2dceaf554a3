library_test_spv = custom_target(
  input: 'two_stages.spvasm',
  output: 'two_stages.spv',
  command: [find_program('spirv-as'), '--target-env', 'spv1.0', '-o', '@OUTPUT@', '@INPUT@'],
)

# These two see only what an installed Tarn offers.
public_library = declare_dependency(
  link_with: libtarn,
  include_directories: include_directories('../../compiler'),
)

test(
  'library',
  executable(
    'library_test',
    files('library_test.c'),
    dependencies: [public_library, dep_cmocka, dependency('threads')],
  ),
  args: library_test_spv,
  env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'},
  protocol: 'tap',
  suite: 'tools',
)

library_example = executable(
  'library_example',
  files('../../../../docs/examples/library.c'),
  dependencies: public_library,
)

tools_env = {
  'TARN': prog_tarn.full_path(),
  'TARN_BENCHMARK': prog_tarn_benchmark.full_path(),
  'LIBRARY_EXAMPLE': library_example.full_path(),
  'PYTHONPATH': meson.project_source_root() / 'src/intel/isa/tests',
}

foreach name : ['benchmark', 'cases', 'command', 'corpus', 'languages', 'output', 'scripts']
  test(
    name,
    prog_python,
    args: files(name + '_test.py'),
    depends: [prog_tarn, prog_tarn_benchmark, library_example],
    env: tools_env,
    suite: 'tools',
    timeout: 120,
  )
endforeach
