project(
  'outfit',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c17', 'warning_level=2', 'werror=true'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_DARWIN_C_SOURCE',
  '-DOUTFIT_VERSION="@0@"'.format(meson.project_version()),
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72',
  cc.get_supported_arguments(
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wvla',
    '-Wwrite-strings',
  ),
  language: 'c',
)

libraries = [
  dependency('glib-2.0', version: '>= 2.72', include_type: 'system'),
  dependency('yaml-0.1'),
  dependency('jansson'),
  dependency('nettle'),
  dependency('libarchive'),
  dependency('libxxhash'),
  dependency('threads'),
]
includes = include_directories('include', 'src')

subdir('data')
subdir('src')
subdir('src/cli')
subdir('tests/unit')
subdir('tests/fuzz')
