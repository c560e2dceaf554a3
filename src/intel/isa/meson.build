gen_opcodes_h = custom_target(
  input: 'gen_opcodes.py',
  output: 'gen_opcodes.h',
  command: [prog_python, '@INPUT@'],
  capture: true,
)

idep_isa = declare_dependency(
  sources: gen_opcodes_h,
  dependencies: [idep_dev, idep_util],
)
