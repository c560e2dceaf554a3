foreach name : ['known_bits', 'link_varyings', 'lowerings', 'random_flow']
  test(
    name,
    executable(
      'test_' + name,
      ['test_' + name + '.c', 'harness.c'],
      dependencies: [idep_nir_interp, dep_cmocka, dep_m],
    ),
    protocol: 'tap',
    suite: 'nir',
    timeout: 180,
  )
endforeach
