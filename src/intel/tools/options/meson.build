fill_in_options = [prog_python, '-B', files('options_generate.py'), meson.project_version(), '@INPUT@', '@OUTPUT@']

syntax_h = custom_target(
  input: 'templates/syntax.h.mako',
  output: 'syntax.h',
  command: fill_in_options,
  depend_files: 'options_table.py',
)

option_pages = []
foreach name, folder : {
  'tarn.1': get_option('mandir') / 'man1',
  'tarn.bash': get_option('datadir') / 'bash-completion/completions',
  '_tarn': get_option('datadir') / 'zsh' / (get_option('prefix') == '/usr' ? 'vendor-completions' : 'site-functions'),
}
  option_pages += custom_target(
    input: 'templates' / name + '.mako',
    output: name,
    command: fill_in_options,
    depend_files: 'options_table.py',
    install: true,
    install_dir: folder,
  )
endforeach
