data_sources = [
  custom_target(
    'builtin.c',
    output: 'builtin.c',
    depfile: 'builtin.c.d',
    command: [find_program('../tools/embed-platforms.py'), meson.current_source_dir(), '@OUTPUT@'],
  ),
]
