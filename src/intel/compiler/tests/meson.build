test(
  'allocation',
  executable('allocation_test', 'allocation_test.c', dependencies: [idep_gen_compiler, dep_cmocka]),
  env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'},
  protocol: 'tap',
  suite: 'back-end',
)

foreach name : ['demote.frag', 'descriptors.frag', 'limits.comp', 'selection.comp']
  test(
    name,
    prog_python,
    args: ['-B', run_filecheck, prog_tarn, prog_filecheck.full_path(), files(name)],
    env: {'TARN_DEBUG': 'validate'},
    suite: 'back-end',
    timeout: 120,
  )
endforeach
