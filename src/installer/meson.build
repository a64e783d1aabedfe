library_sources += files(
  'lifecycle.c',
)
