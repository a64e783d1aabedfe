program_sources = files(
  'arguments.c',
  'cmd-help.c',
  'cmd-outdated.c',
  'cmd-platforms.c',
  'cmd-install.c',
  'cmd-list.c',
  'cmd-status.c',
  'cmd-uninstall.c',
  'cmd-update.c',
  'inspect.c',
  'reconcile.c',
  'summary.c',
  'cmd-installers.c',
  'cmd-undo.c',
  'cmd-validate.c',
  'command.c',
  'console.c',
  'main.c',
  'print.c',
  'report.c',
)

program = executable('outfit', program_sources, dependencies: core_dependency, install: true)
