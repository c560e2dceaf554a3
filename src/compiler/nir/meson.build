cc.has_header('fp16.h', required: true)

nir_tables = files('nir_generate.py', 'nir_intrinsics.py', 'nir_opcodes.py')

nir_generated = {}
foreach name : ['nir_ops.h', 'nir_builder_ops.h', 'nir_ops.c']
  nir_generated += {
    name: custom_target(
      name,
      input: ['nir_generate.py', 'templates' / name + '.mako'],
      output: name,
      command: [prog_python, '-B', '@INPUT@', '@OUTPUT@'],
      depend_files: nir_tables,
    ),
  }
endforeach
nir_headers = [nir_generated['nir_ops.h'], nir_generated['nir_builder_ops.h']]

nir_rule_tables = nir_tables + files('nir_rule_language.py', 'nir_rules.py')
nir_rules_c = custom_target(
  'nir_rules.c',
  input: ['nir_matcher.py', 'templates/nir_rules.c.mako'],
  output: 'nir_rules.c',
  command: [prog_python, '-B', '@INPUT@', '@OUTPUT@'],
  depend_files: nir_rule_tables,
)

nir_files = files(
  'builder/nir_builder.c',
  'builder/nir_control_flow.c',
  'builder/nir_copy.c',
  'builder/nir_pass_runner.c',
  'check/nir_insert_probes.c',
  'check/nir_probe_builder.c',
  'check/nir_probe_memory.c',
  'check/nir_probe_trails.c',
  'check/nir_taint.c',
  'nir_eval.c',
  'nir_fuse.c',
  'nir_liveness.c',
  'nir_opt_dce.c',
  'nir_opt_late.c',
  'nir_validate.c',
  'text/nir_parse.c',
  'text/nir_print.c',
  'text/nir_syntax.c',
)

nir_opt_files = []
subdir('opt')

libnir = static_library(
  'nir',
  [nir_files, nir_opt_files, nir_headers, nir_generated['nir_ops.c'], nir_rules_c],
  dependencies: idep_util,
)

idep_nir = declare_dependency(
  link_with: libnir,
  sources: nir_headers,
  dependencies: idep_util,
)

subdir('interp')

if with_tests
  subdir('tests')
  subdir('opt/tests')
endif
