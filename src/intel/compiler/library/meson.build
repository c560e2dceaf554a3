# libtarn, as other projects see it.
libtarn_static = static_library(
  'tarn_static',
  files('../tarn.c'),
  dependencies: [idep_gen_compiler, idep_isa],
)

# Never static: the names inside it would clash with those of a program that has Mesa's.
libtarn = shared_library(
  'tarn',
  link_whole: libtarn_static,
  soversion: 0,
  install: true,
)

# A copy, so that a parent project's include path gains no private header.
tarn_h = import('fs').copyfile('../tarn.h', install: true, install_dir: get_option('includedir'))

tarn_dep = declare_dependency(link_with: libtarn, sources: tarn_h, include_directories: '.')
meson.override_dependency('tarn', tarn_dep)

import('pkgconfig').generate(
  name: 'tarn',
  description: 'A shader compiler for Intel GPUs',
  libraries: ['-L${libdir}', '-ltarn'],
)
