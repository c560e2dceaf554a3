tvk_sources += files(
  'descriptor_bind.c',
  'descriptor_layout.c',
  'descriptor_pool.c',
  'descriptor_update.c',
  'format.c',
  'format_properties.c',
  'image.c',
  'sampler.c',
  'surface.c',
  'view.c',
)
