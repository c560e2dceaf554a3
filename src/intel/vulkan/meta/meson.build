foreach file : ['blit.frag', 'bytes.comp', 'clear.frag', 'rectangle.vert', 'resolve.frag']
  tvk_sources += custom_target(
    input: 'shaders' / file,
    output: file.underscorify() + '.h',
    command: [glsl_to_header, file.underscorify()],
    depend_files: files('shaders/constants.h', 'shaders/texel.glsl'),
  )
endforeach

tvk_sources += files(
  'blit.c',
  'bytes.c',
  'clear_attachments.c',
  'clear_image.c',
  'copy.c',
  'programs.c',
  'query_commands.c',
  'query_pool.c',
)
