unit_tests = [
  'base',
]

foreach name : unit_tests
  program = executable('test-' + name, 'test-' + name + '.c', dependencies: core_dependency)
  test(name, program, protocol: 'tap', timeout: 300)
endforeach
