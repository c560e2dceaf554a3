dispatch_seeds = executable(
  'dispatch-seeds',
  ['dispatch_seeds.c', spirv_harness],
  link_with: libbatch_rig,
  dependencies: [tvk_deps, dep_cmocka],
)

fuzzers = {
  'batch': {'sources': ['batch.c'], 'needs': batch_tests + [dispatch_seeds, random_programs]},
  'cache': {'sources': ['cache.c'], 'needs': [libvulkan_tarn]},
  'decoder': {'sources': ['decoder.c'], 'needs': []},
  'ir': {'sources': ['ir.c', 'ir_mutator.c'], 'needs': []},
  'spirv': {'sources': ['spirv.c', 'spirv_mutator.c'], 'needs': [random_programs]},
}

idep_fuzz = declare_dependency(
  compile_args: '-DDRIVER_MANIFEST="@0@"'.format(meson.current_build_dir() / '../../vulkan/tarn_icd.json'),
  link_with: [static_library('fuzz', 'fuzz.c', dependencies: idep_util), librig],
  dependencies: [tvk_deps, idep_random_inst, vulkan_dependencies],
)
libreplay = static_library('replay', 'replay.c', spirv_harness, dependencies: idep_spirv)

foreach name, fuzzer : fuzzers
  parts = declare_dependency(
    link_whole: static_library('fuzz_' + name, fuzzer['sources'], dependencies: idep_fuzz),
    dependencies: idep_fuzz,
  )
  replay = executable('replay-' + name, link_whole: libreplay, dependencies: parts)

  test(
    'fuzz-' + name,
    prog_python,
    args: ['-B', files('seeds.py'), name, meson.project_build_root(), replay, '--replay'],
    depends: fuzzer['needs'],
    suite: 'fuzz',
    timeout: 120,
  )

  # For bin/fuzz.
  if cc.get_id() == 'clang'
    program = executable(
      'fuzz-' + name,
      dependencies: parts,
      link_args: '-fsanitize=fuzzer',
      build_by_default: false,
    )
    alias_target('fuzzer-' + name, program, replay, fuzzer['needs'])
  endif
endforeach
