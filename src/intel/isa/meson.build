isa_tables = files('bit_ranges.py', 'compaction_patterns.py', 'gen_opcodes.py')

isa_headers = {}
foreach name : ['gen_opcodes', 'gen_fields', 'gen_compaction']
  isa_headers += {
    name: custom_target(
      input: name + '.py',
      output: name + '.h',
      command: [prog_python, '-B', '@INPUT@'],
      depend_files: isa_tables,
      capture: true,
    ),
  }
endforeach

libisa = static_library(
  'isa',
  files(
    'gen_compact.c',
    'gen_cycles.c',
    'gen_decode.c',
    'gen_encode.c',
    'gen_format.c',
    'gen_listing.c',
    'gen_rules_errata.c',
    'gen_rules_flow.c',
    'gen_rules_regions.c',
    'gen_rules_sends.c',
    'gen_rules_types.c',
    'gen_validate.c',
  ),
  isa_headers['gen_opcodes'],
  isa_headers['gen_fields'],
  isa_headers['gen_compaction'],
  dependencies: idep_dev,
)

idep_isa = declare_dependency(
  sources: isa_headers['gen_opcodes'],
  link_with: libisa,
  dependencies: idep_dev,
)

if with_tests
  subdir('tests')
endif
