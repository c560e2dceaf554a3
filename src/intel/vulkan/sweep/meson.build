tvk_sources += files(
  'compare.c',
  'forms.c',
  'marks.c',
  'outputs.c',
  'picture.c',
  'precision.c',
  'reflect.c',
  'registry.c',
  'sweep.c',
  'trace.c',
)
