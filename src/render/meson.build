library_sources += files(
  'output.c',
  'selection.c',
)
