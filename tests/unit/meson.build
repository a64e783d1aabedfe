unit_tests = [
  'base',
  'secrets',
  'platform',
  'package',
  'source',
  'settings',
  'prose',
  'doc',
  'edit',
  'txn',
  'plan',
]

foreach name : unit_tests
  test_program = executable('test-' + name, 'test-' + name + '.c', dependencies: core_dependency)
  test(name, test_program, protocol: 'tap', timeout: 300)
endforeach

executable('doc-driver', 'doc-driver.c', dependencies: core_dependency)

# Through the public header and the library that is installed.
test_program = executable(
  'test-library',
  'test-library.c',
  dependencies: [auditor, host_libraries],
)
test('library', test_program, protocol: 'tap')
