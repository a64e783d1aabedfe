library_sources += files(
  'checkup.c',
  'clashes.c',
  'clis.c',
  'conflicts.c',
  'environment.c',
  'plugins.c',
  'rejections.c',
  'runnable.c',
  'tool-files.c',
)

library_sources += custom_target(
  'environment-text.c',
  input: '../../data/environment.jsonc',
  output: 'environment-text.c',
  command: [find_program('../../tools/embed-text.py'), '@OUTPUT@', '@INPUT@'],
)
