program_sources = files(
  'arguments.c',
  'cmd-help.c',
  'cmd-platforms.c',
  'cmd-undo.c',
  'cmd-validate.c',
  'command.c',
  'console.c',
  'main.c',
  'print.c',
  'report.c',
)

program = executable('outfit', program_sources, dependencies: core_dependency, install: true)
