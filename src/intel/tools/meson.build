# It calls nothing of libdrm's, and so adds no library to the programs it joins.
libtarn_preload = shared_module(
  'tarn-preload',
  files('preload.c'),
  dependencies: idep_sim,
  install: true,
  install_dir: tvk_folder,
)

libtarn_static = static_library(
  'tarn_static',
  files('../compiler/tarn.c'),
  dependencies: [idep_gen_compiler, idep_isa],
)

libtarn = shared_library(
  'tarn',
  link_whole: libtarn_static,
  soversion: 0,
  install: true,
)

install_headers('../compiler/tarn.h')
import('pkgconfig').generate(
  name: 'tarn',
  description: 'A shader compiler for Intel GPUs',
  libraries: ['-L${libdir}', '-ltarn'],
)

libcli = static_library(
  'cli',
  files('cli.c', 'files.c'),
  dependencies: idep_util,
)

idep_cli = declare_dependency(
  link_with: [libcli, libtarn_static],
  dependencies: idep_gen_compiler,
)

prog_tarn = executable(
  'tarn',
  files(
    'compile_command.c',
    'compile_options.c',
    'disasm_command.c',
    'main.c',
    'report.c',
    'run_command.c',
    'source.c',
    'subprocess.c',
  ),
  c_args: '-DTARN_LIBRARY_FOLDER="@0@"'.format(tvk_folder),
  dependencies: [idep_cli, dependency('jansson')],
  install: true,
)

prog_tarn_benchmark = executable(
  'tarn-benchmark',
  files('benchmark.c'),
  dependencies: idep_cli,
)

if with_tests
  subdir('tests')
endif
