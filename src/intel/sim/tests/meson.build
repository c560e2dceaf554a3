prog_ocloc = find_program('ocloc')
prog_objcopy = find_program('objcopy')

foreign_kernels = []
foreach device : ['skl', 'tgllp']
  foreign_kernels += custom_target(
    input: ['compile_kernels.py', 'calibration.cl'],
    output: 'kernels_@0@.c'.format(device),
    command: [prog_python, '@INPUT0@', prog_ocloc, prog_objcopy, device, '@INPUT1@', '@OUTPUT@'],
  )
endforeach

calibration_test = executable(
  'calibration_test',
  ['calibration_test.c', 'calibration_expected.c', foreign_kernels],
  dependencies: [idep_sim, dep_cmocka],
)
foreach platform : ['skl', 'tgl']
  test('calibration_' + platform, calibration_test, args: platform, protocol: 'tap', suite: 'sim')
endforeach

librig = static_library(
  'rig',
  'rig.c',
  c_args: '-DIGA64="@0@"'.format(find_program('iga64').full_path()),
  dependencies: [idep_sim, dep_cmocka],
)
foreach name : ['alu', 'graphics', 'message', 'pool', 'sampler', 'state', 'strict', 'surface', 'vector']
  program = executable(
    name + '_test',
    name + '_test.c',
    link_with: librig,
    dependencies: [idep_sim, dep_cmocka],
  )
  test('sim_' + name, program, protocol: 'tap', suite: 'sim')
endforeach

libbatch_rig = static_library('batch_rig', 'batch_rig.c', dependencies: [idep_sim, dep_cmocka])
batch_tests = []
foreach name : ['damage', 'flushes', 'i915', 'streamer', 'walker']
  program = executable(
    name + '_test',
    name + '_test.c',
    link_with: [libbatch_rig, librig],
    dependencies: [idep_sim, dep_cmocka],
  )
  test('sim_' + name, program, protocol: 'tap', suite: 'sim')
  batch_tests += program
endforeach
