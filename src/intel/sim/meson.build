subdir('eu')
subdir('i915')
subdir('raster')
subdir('streamer')

libsim = static_library(
  'sim',
  files(
    'bell.c',
    'check/observe.c',
    'compute.c',
    'flushes.c',
    'fragment.c',
    'pool.c',
    'sampler/cube.c',
    'sampler/filter.c',
    'sampler/filter_quad.c',
    'sampler/sampler.c',
    'sampler/state.c',
    'shadow.c',
    'sim.c',
    'units/atomic.c',
    'units/data_port.c',
    'units/data_port_block.c',
    'units/data_port_space.c',
    'units/data_port_typed.c',
    'units/fences.c',
    'units/open_surface.c',
    'units/render_target.c',
    'units/surface.c',
    'units/urb.c',
    'vertex.c',
  ),
  eu_files,
  i915_files,
  raster_files,
  streamer_files,
  link_whole: eu_vector_libraries,
  # Kernels can change the rounding mode. Without the tuning, GCC clears small structs
  # with string instructions, which take longer to start than a whole message takes.
  c_args: ['-frounding-math'] + cc.get_supported_arguments('-mtune=skylake'),
  dependencies: [idep_isa, idep_isl, idep_genxml, idep_i915, dependency('threads')],
)

idep_sim = declare_dependency(link_with: libsim, dependencies: [idep_isa, idep_isl, idep_genxml, idep_i915])

if with_tests
  subdir('tests')
  subdir('raster/tests')
endif
