library_sources += files(
  'kind.c',
)
