# Whatever prefer_static does for the program, a library shares these with its host.
host_libraries = [dependency('threads')]
foreach name : library_names
  host_libraries += dependency(name, static: false, include_type: 'system')
endforeach

liboutfit = library(
  'outfit',
  files('context.c', 'outfit.c', 'serve.c'),
  objects: core.extract_all_objects(recursive: true),
  include_directories: includes,
  dependencies: host_libraries,
  gnu_symbol_visibility: 'hidden',
  soversion: 0,
  install: true,
)
liboutfit_dependency = declare_dependency(
  link_with: liboutfit,
  include_directories: include_directories('../../include'),
)

install_headers('../../include/outfit.h')
import('pkgconfig').generate(
  liboutfit,
  description: 'Detect AI coding tools, and write installer plugins for outfit',
)
