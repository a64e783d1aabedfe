#include "base/hash.h"
#include "base/parallel.h"
#include "base/path.h"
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

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/path/normalize", test_normalize);
    g_test_add_func("/path/relative", test_relative);
    g_test_add_func("/path/safe", test_safe_paths);
    g_test_add_func("/text", test_text);
    g_test_add_func("/digest", test_digest);
    g_test_add_func("/parallel/lowest-error-wins", test_lowest_error_wins);
    return g_test_run();
}
