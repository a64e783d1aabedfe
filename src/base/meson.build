library_sources += files(
  'content.c',
  'error.c',
  'fs-posix.c',
  'hash.c',
  'limits.c',
  'notes.c',
  'parallel.c',
  'path.c',
  'text.c',
  'workspace.c',
)
