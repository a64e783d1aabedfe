library_sources += files(
  'confine.c',
  'disk.c',
  'guard.c',
  'journal.c',
  'os-posix.c',
  'rollback.c',
  'stage.c',
  'store.c',
  'swap.c',
  'transaction.c',
  'undo.c',
)
