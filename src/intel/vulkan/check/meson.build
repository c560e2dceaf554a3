# The tarn command uses these too.
check_rule_files = files('rules.c')

tvk_deps += dep_unistring
tvk_sources += check_rule_files + files(
  'barriers.c',
  'buffers.c',
  'checker.c',
  'descriptors.c',
  'findings.c',
  'memory.c',
  'names.c',
  'print.c',
  'program.c',
  'quads.c',
  'races.c',
  'record.c',
  'report.c',
  'shadow.c',
  'undefined.c',
)
