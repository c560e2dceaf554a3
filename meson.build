project(
  'tarn',
  'c',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: [
    'c_std=c11',
    'warning_level=2',
    'buildtype=release',
    'b_ndebug=if-release',
  ],
)

cc = meson.get_compiler('c')

# Folding must round as the GPU does, so the host may not fuse a * b + c.
add_project_arguments(
  '-D_GNU_SOURCE',
  '-ffp-contract=off',
  '-fvisibility=hidden',
  '-DTARN_VERSION="@0@"'.format(meson.project_version()),
  language: 'c',
)

# Unlike GCC, Clang warns of the fields left zero inside a designated initializer.
if cc.get_id() == 'clang'
  add_project_arguments('-Wno-missing-field-initializers', language: 'c')
endif

# A subproject's default c_std is ignored, and the parent's may be older. Spelled
# with one dash, the flag would draw Meson's advice to use c_std.
if meson.is_subproject()
  add_project_arguments('--std=c11', language: 'c')
endif

# The python3 first on PATH is often a private one without Debian's Mako.
prog_python = disabler()
foreach candidate : ['python3', '/usr/bin/python3']
  if not prog_python.found()
    python = find_program(candidate, required: false)
    if python.found() and run_command(python, '-c', 'import mako', check: false).returncode() == 0
      prog_python = python
    endif
  endif
endforeach
if not prog_python.found()
  error('no python3 with Mako was found; install python3-mako')
endif

dep_m = cc.find_library('m')
dep_spirv_headers = dependency('SPIRV-Headers')

with_tests = get_option('tests')
with_tools = get_option('tools').disable_auto_if(meson.is_subproject()).allowed()
if with_tests and not with_tools
  error('the tests need the tools; add -Dtools=enabled')
endif
if with_tests
  dep_cmocka = dependency('cmocka')
  prog_filecheck = find_program('FileCheck-14', 'FileCheck')
endif

subdir('src')

if with_tools
  install_subdir('docs', install_dir: get_option('datadir') / 'doc/tarn', strip_directory: true)
endif
