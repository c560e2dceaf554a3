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
    'cli.c',
    'disasm_command.c',
    'files.c',
    'json_text.c',
    'main.c',
    'compile/compile_command.c',
    'compile/compile_options.c',
    'compile/folders.c',
    'compile/jobs.c',
    'compile/listing.c',
    'compile/report.c',
    'compile/source.c',
    'compile/source_text.c',
    'compile/subprocess.c',
    'diff/diff_command.c',
    'diff/diff_input.c',
    'diff/pairing.c',
    'page/page.c',
    'run/check_log.c',
    'run/check_run.c',
    'run/run_command.c',
    'run/sarif.c',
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
  dependencies: [
    idep_gen_compiler,
    dep_unistring,
    dependency('jansson'),
    dependency('libpng'),
    dependency('threads'),
  ],
  install: true,
)

if with_tests
  subdir('tests')
endif
