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

# A locale with a decimal comma, in which some bytes of UTF-8 are control characters.
german_locale = custom_target(
  output: 'de_DE',
  command: [find_program('localedef'), '-i', 'de_DE', '-f', 'ISO-8859-1', '@OUTPUT@'],
  build_by_default: true,
)
german_env = {'LOCPATH': meson.current_build_dir()}
