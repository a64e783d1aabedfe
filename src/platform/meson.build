library_sources += files(
  'check.c',
  'detect.c',
  'finding.c',
  'flow.c',
  'kind.c',
  'layers.c',
  'pattern.c',
  'place.c',
  'probe.c',
  'table.c',
  'target.c',
  'variables.c',
)
