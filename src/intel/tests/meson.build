prog_glslang = find_program('glslangValidator')
find_program('spirv-as')

default_vert = custom_target(
  'default_vert.h',
  input: 'harness/default.vert',
  output: 'default_vert.h',
  command: [prog_glslang, '--quiet', '-V', '--vn', 'default_vert', '-o', '@OUTPUT@', '@INPUT@'],
)

harness_deps = [idep_gen_compiler, idep_nir_interp, idep_sim, dependency('vulkan')]

libharness = static_library(
  'harness',
  default_vert,
  files(
    'harness/case_file.c',
    'harness/case_header.c',
    'harness/driver.c',
    'harness/driver_bind.c',
    'harness/driver_draw.c',
    'harness/interpret.c',
    'harness/raster.c',
    'harness/scene.c',
    'harness/vulkan.c',
    'harness/vulkan_device.c',
    'harness/vulkan_pipeline.c',
    'harness/vulkan_resources.c',
  ),
  dependencies: harness_deps,
)

idep_harness = declare_dependency(link_with: libharness, dependencies: harness_deps)

run_case = executable('run-case', 'run_case.c', dependencies: idep_harness)

librandom = static_library(
  'random',
  files(
    'random/alu.c',
    'random/flow.c',
    'random/memory.c',
    'random/program.c',
    'random/seeds.c',
    'random/spirv_writer.c',
    'random/subgroup.c',
    'random/values.c',
    'random/whole_numbers.c',
  ),
  dependencies: [idep_harness, dep_spirv_headers],
)

idep_random = declare_dependency(link_with: librandom, dependencies: [idep_harness, dep_spirv_headers])

random_programs = executable('random-programs', 'random_programs.c', dependencies: idep_random)

mutants = executable(
  'mutants',
  files('mutate/draft.c', 'mutate/flow.c', 'mutate/values.c', 'mutants.c'),
  dependencies: [idep_random, dependency('SPIRV-Tools'), cc.find_library('stdc++')],
)

cases = meson.current_source_dir() / 'cases'
feature_folders = ['demote', 'masks', 'nonsemantic', 'nonuniform', 'pointers', 'types']
stage_folders = ['arithmetic', 'flow', 'fragment', 'images', 'memory', 'textures', 'vertex']

foreach folder : feature_folders + stage_folders
  test('cases-' + folder, run_case, args: cases / folder, suite: 'execution', timeout: 600)
endforeach

# The validation layer keeps memory until the process ends.
foreach name, folders : {'features': feature_folders, 'stages': stage_folders + ['stages']}
  places = []
  foreach folder : folders
    places += cases / folder
  endforeach
  test(
    'driver-cases-' + name,
    prog_tarn,
    args: ['run', '--', run_case, '--driver', places],
    depends: libvulkan_tarn,
    env: {
      'ASAN_OPTIONS': 'detect_leaks=0',
      'MESA_SHADER_CACHE_DISABLE': 'true',
      'TARN_DEBUG': 'validate',
      'TARN_SIM': 'cautious,scatter_quads',
    },
    suite: 'execution',
    timeout: 600,
  )
endforeach

# ANV's code for it reads past the end of a patch.
test(
  'anv-distances',
  prog_tarn,
  args: ['run', '--driver', 'anv', '--', run_case, '--vulkan', cases / 'stages/indexed-distances.case'],
  depends: libtarn_preload,
  env: {'ASAN_OPTIONS': 'verify_asan_link_order=0:detect_leaks=0', 'MESA_SHADER_CACHE_DISABLE': 'true'},
  suite: 'execution',
)

test(
  'misuse',
  prog_python,
  args: ['-B', files('test_misuse.py'), prog_tarn, run_case],
  depends: libvulkan_tarn,
  env: {
    'MESA_SHADER_CACHE_DISABLE': 'true',
    'NODEVICE_SELECT': '1',
    'PYTHONPATH': meson.project_source_root() / 'src/intel/tools/tests',
  },
  suite: 'execution',
  timeout: 600,
)

foreach sabotage : ['terminate', 'stores']
  test(
    'sabotage-' + sabotage,
    run_case,
    args: ['--sabotage', sabotage, cases / 'demote'],
    suite: 'execution',
    timeout: 600,
  )
endforeach

test('random', random_programs, args: ['--seeds', '0..200'], suite: 'execution', timeout: 600)

test('mutants', mutants, args: ['--seeds', '0..20'], suite: 'execution', timeout: 600)

# Lavapipe and LLVM keep memory until the process ends.
lavapipe_env = {'ASAN_OPTIONS': 'detect_leaks=0', 'MESA_SHADER_CACHE_DISABLE': 'true'}
lavapipe_cases = []
foreach folder : stage_folders + ['stages']
  lavapipe_cases += cases / folder
endforeach

foreach name, command : {
  'cases-lavapipe': [run_case, lavapipe_cases],
  'random-lavapipe': [random_programs, ['--seeds', '0..8']],
}
  test(
    name,
    command[0],
    args: ['--lavapipe', command[1]],
    env: lavapipe_env,
    suite: 'execution',
    timeout: 600,
  )
endforeach

test(
  'test-tools',
  prog_python,
  args: [files('test_tools.py'), run_case, random_programs, mutants],
  suite: 'execution',
  timeout: 600,
)
