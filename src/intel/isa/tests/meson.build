idep_random_inst = declare_dependency(
  link_with: static_library('random_inst', 'random_inst.c', dependencies: idep_isa),
  dependencies: idep_isa,
)

isa_tool = executable('isa_tool', 'isa_tool.c', dependencies: idep_random_inst)

benchmark('encode', executable('bench_encode', 'bench_encode.c', dependencies: idep_random_inst))

foreach name : ['encoding', 'inst_rules']
  test(
    name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: [idep_random_inst, dep_cmocka]),
    protocol: 'tap',
    suite: 'isa',
    timeout: 120,
  )
endforeach

foreach name : ['against_intel', 'kernel_rules']
  test(
    name,
    prog_python,
    args: ['-B', files('test_' + name + '.py')],
    env: {'ISA_TOOL': isa_tool.full_path()},
    depends: isa_tool,
    suite: 'isa',
    timeout: 120,
  )
endforeach
