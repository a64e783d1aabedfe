library_sources += files(
  'audit.c',
  'cyclonedx.c',
  'examine.c',
  'policy.c',
  'sarif.c',
  'screen.c',
)
