library_sources += files(
  'bundle.c',
  'claude-plugin.c',
  'exclude.c',
  'local.c',
  'preview.c',
  'profile.c',
  'remote.c',
  'search.c',
  'write.c',
)
