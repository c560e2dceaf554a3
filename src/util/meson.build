libutil = static_library(
  'util',
  files('arena.c', 'error.c', 'text_stream.c'),
  include_directories: inc_src,
)

idep_util = declare_dependency(
  link_with: libutil,
  include_directories: inc_src,
  dependencies: dep_m,
)

if with_tests
  subdir('tests')
endif
