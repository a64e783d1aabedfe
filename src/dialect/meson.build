library_sources += files(
  'item.c',
)
