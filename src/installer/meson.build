library_sources += files(
  'lifecycle.c',
  'otlp.c',
  'plugins/executable.c',
  'plugins/operations.c',
  'plugins/plugin.c',
  'plugins/sandbox.c',
  'prompts.c',
  'trace.c',
)
