i915_files = files(
  'context.c',
  'engine.c',
  'execbuffer.c',
  'i915.c',
  'object.c',
  'options.c',
  'query.c',
  'syncobj.c',
)

idep_i915 = declare_dependency(
  dependencies: [
    dependency('libdrm').partial_dependency(compile_args: true),
    dependency('threads'),
  ],
)
