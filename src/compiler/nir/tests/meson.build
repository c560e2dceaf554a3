tarn_opt = executable('tarn-opt', 'tarn_opt.c', dependencies: idep_nir)

# Each is NAME.nir, in the form that run_filecheck.py describes.
nir_text_tests = [
  'control_flow',
]

foreach name : nir_text_tests
  test(
    name,
    prog_python,
    args: [files('run_filecheck.py'), tarn_opt, prog_filecheck.full_path(), files(name + '.nir')],
    suite: 'nir',
  )
endforeach
