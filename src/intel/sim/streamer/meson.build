streamer_files = files(
  'common.c',
  'kernels.c',
  'math.c',
  'mi.c',

  'registers.c',
  'rules.c',
  'streamer.c',
  'walker.c',
)
