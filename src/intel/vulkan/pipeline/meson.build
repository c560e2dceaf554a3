tvk_sources += files(
  'binary.c',
  'compiler.c',
  'disk_cache.c',
  'executables.c',
  'pass_instance.c',
  'pipeline.c',
  'pipeline_cache.c',
  'render_pass.c',
  'shader_module.c',
)

tvk_deps += [
  dependency('libxxhash').partial_dependency(compile_args: true),
  dependency('zlib'),
]
