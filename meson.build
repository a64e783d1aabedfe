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

library_names = ['glib-2.0', 'yaml-0.1', 'jansson', 'nettle', 'libarchive', 'libxxhash']
# Without this, libarchive's static tar writer brings along every other format, libxml2 and ICU.
add_project_link_arguments(cc.get_supported_link_arguments('-Wl,--gc-sections'), language: 'c')

libraries = [dependency('threads')]
foreach name : library_names
  version = name == 'glib-2.0' ? '>= 2.72' : '>= 0'
  libraries += dependency(name, version: version, include_type: 'system')
endforeach
includes = include_directories('include', 'src')

subdir('data')
subdir('src')
subdir('tests/tsan')
subdir('src/api')
subdir('src/cli')
subdir('examples/auditor')
subdir('tools/bench')
subdir('tests/unit')
subdir('tests/fuzz')
