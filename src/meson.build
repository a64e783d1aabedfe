# The layers, lowest first. A layer includes only those before it; tools/check-layers.py reads this.
layers = [
  'base',
  'doc',
  'platform',
  'dialect',
  'source',
  'package',
  'render',
  'txn',
  'state',
  'plan',
  'audit',
  'environment',
  'installer',
  'migrate',
  'publish',
  'author',
]

library_sources = data_sources
foreach layer : layers
  subdir(layer)
endforeach

core = static_library(
  'outfit-core',
  library_sources,
  include_directories: includes,
  dependencies: libraries,
  gnu_symbol_visibility: 'hidden',
)
core_dependency = declare_dependency(
  link_with: core,
  include_directories: includes,
  dependencies: libraries,
)
