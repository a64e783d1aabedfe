library_sources += files(
  'bundle.c',
  'exclude.c',
  'local.c',
  'plugin.c',
  'preview.c',
  'profile.c',
  'remote.c',
  'search.c',
  'write.c',
)
