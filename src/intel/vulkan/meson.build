dep_vulkan = dependency('vulkan')
dep_unistring = cc.find_library('unistring', has_headers: 'unistr.h')

# Takes one more argument: the name of the array.
glsl_to_header = [
  find_program('glslangValidator'),
  ['--quiet', '--target-env', 'vulkan1.2', '-o', '@OUTPUT@', '@INPUT@', '--vn'],
]

tvk_sources = []
tvk_deps = [
  idep_gen_compiler,
  idep_sim,
  dep_vulkan.partial_dependency(compile_args: true),
]

subdir('core')
subdir('resources')
subdir('pipeline')
subdir('cmd')
subdir('check')
subdir('meta')
subdir('sweep')
subdir('wsi')

# The loader does not search this folder, so a program gets the simulated GPU
# only when it is asked for. The manifest finds the library beside itself.
tvk_folder = get_option('prefix') / get_option('libdir') / 'tarn'

libvulkan_tarn = shared_library(
  'vulkan_tarn',
  tvk_sources,
  dependencies: tvk_deps,
  link_args: ['-Wl,--build-id=sha1', '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
  link_depends: 'exports.map',
  install: true,
  install_dir: tvk_folder,
)

tvk_manifest = configure_file(
  input: 'manifest.json.in',
  output: 'tarn_icd.json',
  configuration: {'API_VERSION': dep_vulkan.version()},
  install_dir: tvk_folder,
)
