# Every build compiles the targets, so that they keep up with the headers. tools/fuzz.sh runs them.
fuzz_targets = static_library(
  'fuzz-targets',
  'fuzz-documents.c',
  'fuzz-records.c',
  'fuzz.c',
  dependencies: core_dependency,
)

if get_option('fuzz')
  executable(
    'fuzz',
    link_whole: fuzz_targets,
    dependencies: core_dependency,
    link_args: '-fsanitize=fuzzer',
  )
endif
