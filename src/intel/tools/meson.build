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

page_template = custom_target(
  input: ['embed.py', 'page/page.html', 'page/page.css', 'page/page.js'],
  output: 'page_template.h',
  command: [prog_python, '@INPUT@'],
  capture: true,
)

prog_tarn = executable(
  'tarn',
  check_rule_files,
  files(
    'check_log.c',
    'check_run.c',
    'cli.c',
    'compile_command.c',
    'compile_options.c',
    'diff_command.c',
    'diff_input.c',
    'disasm_command.c',
    'files.c',
    'folders.c',
    'jobs.c',
    'json_text.c',
    'listing.c',
    'main.c',
    'page.c',
    'report.c',
    'run_command.c',
    'sarif.c',
    'source.c',
    'source_text.c',
    'subprocess.c',
    'sweep/findings.c',
    'sweep/runs.c',
    'sweep/sweep_command.c',
  ),
  page_template,
  c_args: '-DTARN_LIBRARY_FOLDER="@0@"'.format(tvk_folder),
  link_with: libtarn_static,
  dependencies: [idep_gen_compiler, dependency('jansson'), dependency('libpng'), dependency('threads')],
  install: true,
)

if with_tests
  subdir('tests')
endif
