library_sources += files(
  'content.c',
  'error.c',
  'fs-posix.c',
  'glob.c',
  'hash.c',
  'limits.c',
  'notes.c',
  'parallel.c',
  'path.c',
  'process.c',
  'text.c',
  'workspace.c',
)
