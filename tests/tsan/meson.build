# What a program needs to be linked with in a ThreadSanitizer build. Nothing in any other.
thread_sanitizer = []
if get_option('b_sanitize') != 'thread'
  subdir_done()
endif

wrapped = [
  'g_array_append_vals',
  'g_atomic_ref_count_dec',
  'g_cond_wait',
  'g_hash_table_add',
  'g_hash_table_contains',
  'g_hash_table_insert',
  'g_hash_table_lookup',
  'g_hash_table_lookup_extended',
  'g_hash_table_remove',
  'g_hash_table_replace',
  'g_mutex_lock',
  'g_mutex_unlock',
  'g_ptr_array_add',
  'g_string_append',
  'g_string_append_len',
  'g_string_chunk_insert',
  'g_string_insert_len',
]
thread_sanitizer = declare_dependency(
  sources: files('glib-wrappers.c'),
  link_args: '-Wl,--wrap=' + ',--wrap='.join(wrapped),
)

test_program = executable(
  'test-sanitizer',
  'test-sanitizer.c',
  dependencies: [core_dependency, thread_sanitizer],
)
test('sanitizer', test_program, protocol: 'tap')
