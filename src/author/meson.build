library_sources += files(
  'changeset.c',
  'studio.c',
)
