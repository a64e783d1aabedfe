#include "base/glob.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"

static void
assert_text(char *actual, const char *expected)
{
    g_assert_cmpstr(actual, ==, expected);
    g_free(actual);
}

static void
test_normalize(void)
{
    assert_text(path_normalize("./a//b/../c/"), "a/c");
    assert_text(path_normalize("a/.."), "");
    assert_text(path_normalize("a/../.."), NULL);
    assert_text(path_normalize("/etc"), NULL);
}

static void
test_relative(void)
{
    assert_text(path_relative("a/b", "a/c/d"), "../c/d");
    assert_text(path_relative("a/b", "a"), "..");
    assert_text(path_relative("a", "a"), ".");
    assert_text(path_relative("/x/y", "/z"), "../../z");
}

static void
test_safe_paths(void)
{
    const char *unsafe[] = {"",     "/a",         "a/../b",  "a//b", "a/",  ".GIT/x",
                            "a\nb", "a/.git. /x", "git~1/x", "a\\b", "./a", ".g\u200cit/config"};

    for (size_t i = 0; i < G_N_ELEMENTS(unsafe); i++)
        g_assert_false(path_is_safe(unsafe[i]));
    g_assert_true(path_is_safe(".github/é d/.gitignore"));
    g_assert_true(path_is_safe("bmad:core:agents:dev.md"));
}

static void
test_text(void)
{
    g_autoptr(GPtrArray) names = strings_new();

    strings_add_once(names, "claude");
    strings_add_once(names, "cursor");
    g_assert_cmpstr(text_suggest("cusror", names), ==, "cursor");
    g_assert_null(text_suggest("emacs", names));
    assert_text(text_slug(" Café: C++ Expert "), "cafe-c-expert");
    assert_text(text_printable("a\x1b[2Jb"), "a\\u001b[2Jb");
}

static void
test_comma_lists(void)
{
    g_autoptr(GPtrArray) words = strings_split(" b,, a ,b,");
    g_autoptr(GPtrArray) distinct = strings_split(NULL);

    assert_text(strings_join(words, "|"), "b|a|b");
    strings_add_missing(distinct, words);
    assert_text(strings_join(distinct, "|"), "b|a");
    g_assert_true(comma_list_contains("claude,copilot-cli", "copilot-cli"));
    g_assert_false(comma_list_contains("claude,copilot-cli", "copilot"));
    g_assert_false(comma_list_contains(NULL, "claude"));
}

static void
test_digest(void)
{
    const char *abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    Digest digest = digest_of("abc", 3);
    DigestHex hex = digest_hex(&digest);
    Digest parsed;

    g_assert_cmpstr(hex.text, ==, abc);
    g_assert_true(digest_parse(abc, &parsed) && digest_equal(&digest, &parsed));
    g_assert_false(digest_parse("ba78", &parsed));
}

static bool
fail_from_500(guint index, G_GNUC_UNUSED void *data, GError **error)
{
    return index < 500 || fail(error, E_INVALID, "%u", index);
}

static void
test_lowest_error_wins(void)
{
    g_autoptr(GError) error = NULL;

    g_assert_false(parallel_wait(2000, 4, fail_from_500, NULL, &error));
    g_assert_cmpstr(error->message, ==, "500");
}

static void
test_glob(void)
{
    g_autoptr(GPtrArray) split = glob_split(" a/**, *.{c,h} ,");

    g_assert_true(glob_match("rules/**/*.md", "rules/a.md"));
    g_assert_true(glob_match("rules/**/*.{md,mdc}", "rules/x/.y/a.mdc"));
    g_assert_true(glob_match("[!a-c]?", "dé"));
    g_assert_false(glob_match("rules/*.md", "rules/x/a.md"));
    g_assert_false(glob_match("*a*a*a*a*a*a*a*a*b", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"));
    assert_text(strings_join(split, "|"), "a/**|*.{c,h}");
}

static void
test_process_streams(void)
{
    g_autoptr(GBytes) input = g_bytes_new_take(g_strnfill(1000000, 'x'), 1000000);
    const char *argv[] = {"sh", "-c", "cat; echo $WORD >&2; exit 3", NULL};
    const char *env[] = {"WORD=a=b", NULL};
    g_auto(ProcessResult) result = {0};

    g_assert_true(
        process_run(&(ProcessSpec){.argv = argv, .env = env, .input = input}, &result, NULL));
    g_assert_cmpuint(result.out->len, ==, 1000000);
    g_assert_cmpstr(result.err->str, ==, "a=b\n");
    g_assert_cmpint(result.status, ==, 3);
}

static void
test_process_time_limit(void)
{
    const char *hangs[] = {"sh", "-c", "trap '' TERM; sleep 600", NULL};
    const char *leaves_a_child[] = {"sh", "-c", "sleep 600 & echo done", NULL};
    g_auto(ProcessResult) hung = {0};
    g_auto(ProcessResult) left = {0};

    g_assert_true(process_run(&(ProcessSpec){.argv = hangs, .timeout_ms = 50}, &hung, NULL));
    g_assert_true(hung.timed_out);
    process_run(&(ProcessSpec){.argv = leaves_a_child, .timeout_ms = 500000}, &left, NULL);
    g_assert_false(left.timed_out);
    g_assert_cmpstr(left.out->str, ==, "done\n");
}

/* Each odd sequence, at each place around the end of a block. */
static void
test_is_text(void)
{
    static const Slice oddities[] = {{"\xc3\xa9", 2},     {"\xf0\x9f\x98\x80", 4},
                                     {"\xf0\x9f\x98", 3}, {"\x80", 1},
                                     {"\xff", 1},         {"", 1}};

    for (size_t k = 0; k < G_N_ELEMENTS(oddities); k++) {
        for (size_t at = 0; at < 196; at++) {
            g_autofree char *text = g_strnfill(200, 'a');

            memcpy(text + at, oddities[k].data, oddities[k].size);
            g_assert_cmpint(slice_is_text((Slice){text, 200}), ==, k < 2);
        }
    }
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/text/is-text", test_is_text);
    g_test_add_func("/path/normalize", test_normalize);
    g_test_add_func("/path/relative", test_relative);
    g_test_add_func("/path/safe", test_safe_paths);
    g_test_add_func("/text", test_text);
    g_test_add_func("/text/comma-lists", test_comma_lists);
    g_test_add_func("/digest", test_digest);
    g_test_add_func("/parallel/lowest-error-wins", test_lowest_error_wins);
    g_test_add_func("/glob", test_glob);
    g_test_add_func("/process/streams", test_process_streams);
    g_test_add_func("/process/time-limit", test_process_time_limit);
    return g_test_run();
}
