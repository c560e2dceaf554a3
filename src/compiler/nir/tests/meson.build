tarn_opt = executable('tarn-opt', 'tarn_opt.c', dependencies: idep_nir)

# Each is NAME.nir, in the form that run_filecheck.py describes.
nir_text_tests = [
  '../opt/tests/bits',
  '../opt/tests/divergence',
  '../opt/tests/flatten',
  '../opt/tests/hoist',
  '../opt/tests/join_narrow_loads',
  '../opt/tests/join_narrow_stores',
  '../opt/tests/load_store',
  '../opt/tests/robust_load_store',
  '../opt/tests/lower_alu',
  '../opt/tests/lower_int64',
  '../opt/tests/lower_system_values',
  '../opt/tests/one_trip',
  '../opt/tests/sink',
  '../opt/tests/split_vars',
  '../opt/tests/unroll',
  '../opt/tests/vars',
  'control_flow',
  'dce',
  'late',
  'rewrite',
  'text',
  'validate',
  'value_numbering',
]

foreach name : nir_text_tests
  test(
    name.split('/')[-1],
    prog_python,
    args: [files('run_filecheck.py'), tarn_opt, prog_filecheck.full_path(), files(name + '.nir')],
    suite: 'nir',
  )
endforeach

nir_rule_env = {'PYTHONPATH': meson.current_source_dir() / '..', 'PYTHONDONTWRITEBYTECODE': '1'}

test(
  'rule_proofs',
  prog_python,
  args: files('prove_rules.py'),
  env: nir_rule_env,
  suite: 'nir',
  timeout: 120,
)

rule_cases_h = custom_target(
  'rule_cases.h',
  input: 'list_rules.py',
  output: 'rule_cases.h',
  command: [prog_python, '@INPUT@', '@OUTPUT@'],
  env: nir_rule_env,
  depend_files: nir_rule_tables,
)

foreach name, sources : {'builder': [], 'copy': [], 'rules': rule_cases_h}
  test(
    name,
    executable('test_nir_' + name, 'test_' + name + '.c', sources, dependencies: [idep_nir_interp, dep_cmocka]),
    protocol: 'tap',
    suite: 'nir',
    timeout: 120,
  )
endforeach
