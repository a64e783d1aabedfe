library_sources += files(
  'output.c',
)
