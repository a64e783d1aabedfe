#include "base/text.h"
#include "package/lock.h"
#include "package/package.h"

#include <glib/gstdio.h>
#include <string.h>

#define ROUNDS 200

static char *
random_text(GRand *random)
{
    static const char *const PIECES[] = {"a", " ",  "\n", "\"",      "[",  "{",
                                         "#", "\\", "é",  "=======", "1.0"};
    GString *text = g_string_new(NULL);

    for (gint count = g_rand_int_range(random, 0, 5); count > 0; count--)
        g_string_append(text, PIECES[g_rand_int_range(random, 0, G_N_ELEMENTS(PIECES))]);
    return g_string_free(text, FALSE);
}

static void
test_lock_keeps_any_text(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (guint round = 0; round < ROUNDS; round++) {
        g_autoptr(Lock) lock = lock_new();
        LockEntry *entry = lock_entry_new("kit");

        entry->source = random_text(random);
        entry->version = random_text(random);
        g_hash_table_insert(entry->renames, random_text(random), g_strdup("kit-x"));
        lock_put(lock, entry);

        g_autoptr(GBytes) text = lock_serialize(lock);
        g_autoptr(Lock) read = lock_parse(text, NULL);
        g_assert_nonnull(read);
        g_assert_false(read->healed);
        g_assert_cmpstr(lock_find(read, "kit")->source, ==, entry->source);
        g_assert_cmpstr(lock_find(read, "kit")->version, ==, entry->version);
        g_autoptr(GBytes) again = lock_serialize(read);
        g_assert_true(g_bytes_equal(text, again));
    }
}

static void
test_healing_takes_the_higher_version(void)
{
    const char *conflict = "outfit-lock 1\n<<<<<<< ours\nkit version 1.9.0\n||||||| base\n"
                           "gone source ./gone\n=======\nkit version 1.10.0\n>>>>>>> theirs\n"
                           "kit source ./kit\n";
    g_autoptr(GBytes) text = g_bytes_new_static(conflict, strlen(conflict));
    g_autoptr(Lock) lock = lock_parse(text, NULL);

    g_assert_true(lock->healed);
    g_assert_cmpuint(lock->entries->len, ==, 1);
    g_assert_cmpstr(lock_find(lock, "kit")->version, ==, "1.10.0");
}

static void
test_every_source_survives_the_manifest(void)
{
    static const char *const SPECS[] = {
        "./a b",
        "~/kit",
        "../kit.tgz",
        "kit@^1.2",
        "other/child",
        "gh@o/r@v1/sub/folder",
        "npm:@scope/kit@1",
        "git@host.invalid:o/r.git#main",
        "https://host.invalid/a.zip#path=sub",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(SPECS); i++) {
        g_autoptr(Manifest) manifest = manifest_parse(NULL, "manifest", NULL);
        g_autoptr(GPtrArray) put = dependencies_new();
        Dependency *dependency = dependency_new("kit", source_parse(SPECS[i], NULL));

        g_ptr_array_add(put, dependency);
        g_assert_true(manifest_put(manifest, put, NULL));
        const Source *read = manifest_find(manifest, "KIT")->source;
        g_assert_cmpint(read->kind, ==, dependency->source->kind);
        g_assert_cmpstr(read->location, ==, dependency->source->location);
        g_assert_cmpstr(read->ref, ==, dependency->source->ref);
        g_assert_cmpstr(read->subpath, ==, dependency->source->subpath);
    }
}

static void
test_a_token_is_not_stored(void)
{
    g_autoptr(Dependency) dependency =
        dependency_new("kit", source_parse("https://me:secret@host.invalid/r.git", NULL));
    g_autoptr(Node) node = dependency_to_node(dependency);

    g_assert_null(strstr(node_get_text(node, "url"), "secret"));
}

/* Were they observed, the own content would have to be rendered again after every run. */
static void
test_outfits_files_are_not_observed(void)
{
    g_autofree char *root = g_dir_make_tmp(NULL, NULL);
    g_autofree char *rules = g_build_filename(root, OWN_FOLDER, "rules", NULL);
    g_autofree char *lock = g_build_filename(root, LOCK_PATH, NULL);
    const Workspace workspace = {.root = root, .home = root, .cwd = root};

    g_assert_cmpint(g_mkdir_with_parents(rules, 0700), ==, 0);
    g_assert_true(g_file_set_contents(lock, "", 0, NULL));
    g_autoptr(Package) package = package_open_own_content(&workspace, NULL, NULL);
    g_assert_true(package_load_items(package, NULL, NULL, NULL, NULL));

    g_autoptr(GPtrArray) observations = package_observations(package);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (guint i = 0; i < observations->len; i++)
        g_ptr_array_add(paths, ((Observation *)observations->pdata[i])->path);
    g_assert_true(strings_contain(paths, rules));
    g_assert_false(strings_contain(paths, lock));
    g_assert_false(strings_contain(paths, package->label));
    g_assert_true(fs_remove_tree(root, NULL));
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/lock/keeps-any-text", test_lock_keeps_any_text);
    g_test_add_func("/lock/healing", test_healing_takes_the_higher_version);
    g_test_add_func("/manifest/sources", test_every_source_survives_the_manifest);
    g_test_add_func("/manifest/token", test_a_token_is_not_stored);
    g_test_add_func("/own-content/observations", test_outfits_files_are_not_observed);
    return g_test_run();
}
