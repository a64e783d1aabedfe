library_sources += files(
  'semver.c',
  'source.c',
  'spec.c',
  'tree-folder.c',
  'tree-walk.c',
  'tree.c',
  'url.c',
)
