# It calls nothing of libdrm's, and so adds no library to the programs it joins.
libtarn_preload = shared_module(
  'tarn-preload',
  files('preload.c'),
  dependencies: idep_sim,
  install: true,
  install_dir: tvk_folder,
)

subdir('options')

tvk_folder_from_command = run_command(
  prog_python,
  ['-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))'],
  [tvk_folder, get_option('prefix') / get_option('bindir')],
  check: true,
).stdout().strip()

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
  syntax_h,
  c_args: [
    '-DTARN_LIBRARY_FOLDER="@0@"'.format(tvk_folder),
    '-DTARN_LIBRARY_FOLDER_FROM_COMMAND="@0@"'.format(tvk_folder_from_command),
  ],
  link_with: libtarn_static,
  dependencies: [idep_gen_compiler, dependency('jansson'), dependency('libpng'), dependency('threads')],
  install: true,
)

if with_tests
  subdir('tests')
endif
