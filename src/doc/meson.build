library_sources += files(
  'document.c',
  'frontmatter.c',
  'json-read.c',
  'json-write.c',
  'lines.c',
  'node.c',
  'number.c',
  'section.c',
  'syntax.c',
  'yaml-read.c',
  'yaml-repair.c',
  'yaml-write.c',
)
