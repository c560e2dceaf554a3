genxml_headers = []
foreach name : ['gen_3d', 'gen_streamer', 'gen_surface']
  genxml_headers += custom_target(
    input: ['generate.py', name + '.py'],
    output: name + '.h',
    command: [prog_python, '-B', '@INPUT@'],
    depend_files: files('layout.py'),
    capture: true,
  )
endforeach

idep_genxml = declare_dependency(sources: genxml_headers, dependencies: idep_dev)
