libscene = static_library('scene', 'scene.c', dependencies: [idep_sim, dep_cmocka])
foreach name : ['draw', 'geometry', 'hazards', 'output', 'stages', 'tessellator']
  program = executable(
    name + '_test',
    name + '_test.c',
    link_with: [libscene, libbatch_rig, librig],
    dependencies: [idep_sim, dep_cmocka],
  )
  test('raster_' + name, program, protocol: 'tap', suite: 'sim')
  batch_tests += program
endforeach
