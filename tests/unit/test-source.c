#include "base/path.h"
#include "base/text.h"
#include "source/cache.h"
#include "source/semver.h"
#include "source/source.h"
#include "source/url.h"

#include <unistd.h>

#define HUB "https://github.com/o/r.git"

static void
assert_source(const char *spec, const Source *expected)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Source) source = source_parse(spec, &error);

    g_test_message("%s", spec);
    g_assert_no_error(error);
    g_assert_cmpint(source->kind, ==, expected->kind);
    g_assert_cmpstr(source->location, ==, expected->location);
    g_assert_cmpstr(source->ref, ==, expected->ref);
    g_assert_cmpstr(source->subpath, ==, expected->subpath);
}

static void
test_specs(void)
{
    static const struct {
        const char *spec;
        SourceKind kind;
        const char *location, *ref, *subpath;
    } cases[] = {
        {"gh@o/r", SOURCE_GIT, HUB, NULL, NULL},
        {" gh@o/r@v1/a/b/ ", SOURCE_GIT, HUB, "v1", "a/b"},
        {"gh@o/r/skills/x.zip", SOURCE_GIT, HUB, NULL, "skills/x.zip"},
        {"github:o/r#a/b&subdirectory=c", SOURCE_GIT, HUB, "a/b", "c"},
        {"https://github.com/o/r#v1", SOURCE_GIT, HUB, "v1", NULL},
        {"https://github.com/o/r/?tab=readme#readme", SOURCE_GIT, HUB, NULL, NULL},
        {"https://www.github.com/o/r/tree/a%2Fb/c%20d", SOURCE_GIT, HUB, "a/b", "c d"},
        {"https://github.com/o/r/blob/main/x.md#L1", SOURCE_GIT, HUB, "main", "x.md"},
        {"https://github.com/o/r/blob/main/x.zip", SOURCE_GIT, HUB, "main", "x.zip"},
        {"https://h/g/r/-/tree/main/x?ref_type=heads", SOURCE_GIT, "https://h/g/r", "main", "x"},
        {"git:https://h/r#path=p", SOURCE_GIT, "https://h/r", NULL, "p"},
        {"git+ssh://git@h/r#>=1 <2", SOURCE_GIT, "ssh://git@h/r", ">=1 <2", NULL},
        {"git://h/r", SOURCE_GIT, "git://h/r", NULL, NULL},
        {"git@h:o/r.git#v1", SOURCE_GIT, "git@h:o/r.git", "v1", NULL},
        {"file:///a/b", SOURCE_GIT, "file:///a/b", NULL, NULL},
        {"../r.git#v1", SOURCE_GIT, "../r.git", "v1", NULL},
        {"git:../r#v1", SOURCE_GIT, "../r", "v1", NULL},
        {"https://github.com/o/r/archive/v1.zip", SOURCE_ARCHIVE,
         "https://github.com/o/r/archive/v1.zip", NULL, NULL},
        {"kit.tar.gz#path=a", SOURCE_ARCHIVE, "kit.tar.gz", NULL, "a"},
        {"./c#/x", SOURCE_PATH, "./c#/x", NULL, NULL},
        {"~/a:b", SOURCE_PATH, "~/a:b", NULL, NULL},
        {"npm:@s/n@^1.2", SOURCE_NPM, "@s/n", "^1.2", NULL},
        {"npm:n/skills/x", SOURCE_NPM, "n", NULL, "skills/x"},
        {"@S/N@>=1 <2", SOURCE_REGISTRY, "@s/n", ">=1 <2", NULL},
        {"n/rules/a.md@1", SOURCE_REGISTRY, "n", "1", "rules/a.md"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        Source expected = {cases[i].kind, (char *)cases[i].location, (char *)cases[i].ref,
                           (char *)cases[i].subpath};
        g_autofree char *described = source_describe(&expected);

        assert_source(cases[i].spec, &expected);
        assert_source(described, &expected);
    }
}

static void
test_bad_specs(void)
{
    static const char *const specs[] = {
        "",
        "gh@o",
        "gh@/r",
        "gh@o/r/../..",
        "gh@o/r@-x",
        "npm:",
        "npm:@scope",
        "two words",
        "@a/..",
        "a::b",
        "-x",
        "x://h/r",
        "ssh://-h/r",
        "https://h/r\nx",
        "https://h/r#colour=red",
        "https://github.com/o/r/issues/1",
    };

    for (gsize i = 0; i < G_N_ELEMENTS(specs); i++) {
        g_autoptr(GError) error = NULL;

        g_test_message("%s", specs[i]);
        g_assert_null(source_parse(specs[i], &error));
        g_assert_nonnull(error);
    }
}

static void
test_secrets_in_urls(void)
{
    static const char *const cases[][2] = {
        {"https://token@h/r", "https://h/r"},
        {"https://me:p@ss@h:8/r@1?a=1&access_token=x&b", "https://h:8/r@1?a=1&b"},
        {"ssh://git:x@h/r", "ssh://git@h/r"},
        {"git@h:r", "git@h:r"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *public_url = url_without_secrets(cases[i][0]);

        g_assert_cmpstr(public_url, ==, cases[i][1]);
    }
    g_assert_true(url_same_origin("https://H/a", "https://h:443/b"));
    g_assert_false(url_same_origin("https://h/a", "http://h/a"));
    g_assert_false(url_same_origin("https://h/a", "https://h@other/a"));
    g_assert_false(url_same_origin("https://h/a", "https://h.other/a"));
}

static void
test_version_order(void)
{
    static const char *const rising[] = {"0.9.0",     "1.0.0-2",   "1.0.0-11", "1.0.0-a",
                                         "1.0.0-a.1", "1.0.0-a.b", "1.0.0-ab", "v1.0.0",
                                         "1.2.0+9",   "1.10.0"};

    for (int i = 0; i < (int)G_N_ELEMENTS(rising); i++) {
        for (int j = 0; j < (int)G_N_ELEMENTS(rising); j++)
            g_assert_cmpint(semver_compare(rising[i], rising[j]), ==, (i > j) - (i < j));
    }
    g_assert_false(semver_is_version("1.2") || semver_is_version("01.2.3") ||
                   semver_is_version("1.2.3-") || semver_is_version("1.2.3.4"));
    g_assert_cmpstr(semver_of_tag("kit-2--v1.2.3-rc.1"), ==, "1.2.3-rc.1");
    g_assert_null(semver_of_tag("dev1.2.3"));
}

static void
test_ranges(void)
{
    /* A range, a version at each of its edges, and one just past each. */
    static const char *const cases[][5] = {
        {"^1.2.3", "1.2.3", "1.99.0", "1.2.2", "2.0.0"},
        {"^0.2.3", "0.2.3", "0.2.9", "0.2.2", "0.3.0"},
        {"^0.0.3", "0.0.3", "0.0.3", "0.0.2", "0.0.4"},
        {"^0.x", "0.0.0", "0.9.9", "1.0.0", "0.5.0-a"},
        {"~1.2", "1.2.0", "1.2.9", "1.1.9", "1.3.0"},
        {"~ 1", "1.0.0", "1.9.0", "0.9.9", "2.0.0"},
        {"> 1.2 <=2", "1.3.0", "2.9.9", "1.2.9", "3.0.0"},
        {"1.2 - 2.3", "1.2.0", "2.3.9", "1.1.9", "2.4.0"},
        {"1.x||=v3.0.0", "1.0.0", "3.0.0", "2.0.0", "3.0.1"},
        {"^1.0.0-b", "1.0.0-c", "1.1.0", "1.0.0-a", "1.1.0-c"},
        {"latest", "0.0.0", "9.0.0", "1.0.0-a", "one"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s", cases[i][0]);
        for (int j = 1; j <= 4; j++)
            g_assert_cmpint(semver_satisfies(cases[i][j], cases[i][0], false), ==, j <= 2);
    }
    g_assert_true(semver_satisfies("1.5.0-a", "^1.2", true));
    g_assert_false(semver_satisfies("2.0.0-a", "^1.2", true));
    g_assert_false(semver_is_range("main") || semver_is_range("1 | 2") || semver_is_range(">=") ||
                   semver_is_range("1.2.3abc"));
}

static Scratch *
folder_with(const char *const *files)
{
    Scratch *root = g_dir_make_tmp(NULL, NULL);

    for (; *files != NULL; files++) {
        g_auto(GStrv) name_and_target = g_strsplit(*files, " -> ", 2);
        g_autofree char *path = path_join(root, name_and_target[0]);
        g_autofree char *parent = path_parent(path);

        g_assert_true(cache_make_folder(parent, NULL));
        g_assert_true(name_and_target[1] == NULL
                          ? g_file_set_contents_full(path, *files, -1, 0, 0644, NULL)
                          : symlink(name_and_target[1], path) == 0);
    }
    return root;
}

static void
test_observations(void)
{
    g_autoptr(Scratch) root =
        folder_with((const char *[]){"a/link -> ../b/c", "b/c", "b/d", "e/f", NULL});
    g_autoptr(Tree) tree = tree_open_folder(root, NULL);
    g_autoptr(Tree) view = tree_view(tree);
    g_autoptr(GPtrArray) everything = tree_walk(tree, "", NULL, NULL);
    g_autoptr(GBytes) bytes = tree_read(view, "a/link", 9, NULL);
    g_autoptr(GPtrArray) observations = tree_observations(view);
    const char *const expected[] = {"", "a", "b", "b/c"};

    g_assert_cmpuint(everything->len, ==, 4);
    g_assert_cmpstr(slice_of_bytes(bytes).data, ==, "b/c");
    g_assert_cmpuint(observations->len, ==, G_N_ELEMENTS(expected));
    for (guint i = 0; i < observations->len; i++) {
        const Observation *observation = observations->pdata[i];
        Stamp now = fs_stamp_target(AT_FDCWD, observation->path);

        g_assert_cmpstr(path_below(observation->path, root), ==, expected[i]);
        g_assert_true(stamp_equal(&observation->stamp, &now));
    }
}

/* Locks hold this digest, so its value may never change. */
static void
test_digest(void)
{
    g_autoptr(Scratch) root = folder_with((const char *[]){"a/b", "a.c", "left-out", NULL});
    g_autoptr(Tree) tree = tree_open_folder(root, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    Digest digest;

    for (const char *const *path = (const char *[]){"a", "a/b", "a.c", "absent", NULL}; *path;
         path++)
        g_ptr_array_add(paths, (char *)*path);
    g_assert_true(tree_digest(tree, paths, &digest, NULL));
    g_assert_cmpstr(digest_hex(&digest).text, ==,
                    "0f943c373d7e264456794aab0b604fbd03c325f2c7fc609bc0f42d413c79c9ea");
}

static void
test_links_that_multiply(void)
{
    g_autoptr(GPtrArray) files = strings_new();
    g_autoptr(GError) error = NULL;

    for (int level = 0; level < 2 * 30; level++)
        g_ptr_array_add(files,
                        g_strdup_printf("%d/%d -> ../%d", level / 2, level % 2, level / 2 + 1));
    g_ptr_array_add(files, NULL);
    g_autoptr(Scratch) root = folder_with((const char *const *)files->pdata);
    g_autoptr(Tree) tree = tree_open_folder(root, NULL);

    g_assert_null(tree_walk(tree, "", NULL, &error));
    g_assert_true(error_is(error, E_LIMIT));
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/spec/forms", test_specs);
    g_test_add_func("/spec/refused", test_bad_specs);
    g_test_add_func("/url/secrets", test_secrets_in_urls);
    g_test_add_func("/semver/order", test_version_order);
    g_test_add_func("/semver/ranges", test_ranges);
    g_test_add_func("/tree/observations", test_observations);
    g_test_add_func("/tree/digest", test_digest);
    g_test_add_func("/tree/links-that-multiply", test_links_that_multiply);
    return g_test_run();
}
