library_sources += files(
  'bridges.c',
  'caps.c',
  'links.c',
  'naming.c',
  'output.c',
  'piece.c',
  'placement.c',
  'render.c',
  'root-files.c',
  'selection.c',
)
