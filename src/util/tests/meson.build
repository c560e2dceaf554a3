idep_heap = declare_dependency(
  link_whole: static_library(
    'heap',
    'heap.c',
    c_args: [
      '-fno-builtin',
      '-fno-sanitize=all',
      '-DSANITIZED=@0@'.format(get_option('b_sanitize').contains('address').to_int()),
    ],
    dependencies: [idep_util, dep_cmocka],
  ),
  dependencies: [idep_util, dep_cmocka, dependency('threads')],
)
