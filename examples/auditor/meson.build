auditor = declare_dependency(
  sources: files('auditor.c'),
  include_directories: '.',
  dependencies: liboutfit_dependency,
)
executable('outfit-installer-auditor', 'main.c', dependencies: auditor)
