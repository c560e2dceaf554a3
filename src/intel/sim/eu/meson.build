eu_files = files(
  'alu.c',
  'alu_float.c',
  'alu_integer.c',
  'convert.c',
  'flow.c',
  'fusion.c',
  'kernel.c',
  'native.c',
  'native_operand.c',
  'native_row.c',
  'operand.c',
  'plan.c',
  'poison.c',
  'product.c',
  'proof.c',
  'scoreboard.c',
  'send.c',
  'thread.c',
)

# No vector is passed between files, so its calling convention does not matter.
eu_variants = {'portable': ['-Wno-psabi']}
if host_machine.cpu_family() == 'x86_64'
  eu_variants += {'avx2': ['-mavx2', '-mfma']}
endif

eu_vector_libraries = []
foreach name, flags : eu_variants
  eu_vector_libraries += static_library(
    'eu_' + name,
    'vector.c',
    c_args: flags + ['-DEU_ROUTINES=eu_@0@_routines'.format(name)],
    dependencies: idep_isa,
  )
endforeach
