/* What installers ask of the planner that no package does. tests/e2e has the rest. */
#include "plan/drift.h"

#include <string.h>
#include <unistd.h>

#define OWNER "tool"

typedef struct {
    char *folder;
    Workspace *workspace;
    Wish *wish;
} Run;

static void
wish_anew(Run *run, bool stays)
{
    wish_free(run->wish);
    run->wish = wish_new();
    if (stays)
        wish_own(run->wish, &(Owner){.name = OWNER});
    else
        g_ptr_array_add(run->wish->departed, g_strdup(OWNER));
}

static void
enter_project(Run *run, gconstpointer data G_GNUC_UNUSED)
{
    run->folder = g_dir_make_tmp("outfit-plan-XXXXXX", NULL);
    g_assert_true(chdir(run->folder) == 0 && mkdir(".git", 0777) == 0);
    run->workspace = workspace_open(NULL, SCOPE_PROJECT, NULL);
    wish_anew(run, true);
}

static void
leave_project(Run *run, gconstpointer data G_GNUC_UNUSED)
{
    wish_free(run->wish);
    workspace_free(run->workspace);
    g_assert_true(chdir("/") == 0 && fs_remove_tree(run->folder, NULL));
    g_free(run->folder);
}

static Output *
want(Run *run, Output *output)
{
    return outputs_add(run->wish->outputs, output, &(Provenance){.owner = OWNER});
}

static Output *
want_file(Run *run, const char *path, const char *text)
{
    g_autoptr(Content) content = content_new_take(g_string_new(text));

    return want(run, output_new_file(path, content, false));
}

/* The error's code, or NULL. */
static const char *
carry_out(Run *run)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Ledger) ledger = ledger_open(run->workspace, true, NULL);
    g_autoptr(Plan) plan = plan_make(ledger, run->wish, &error);

    return plan != NULL && plan_commit(plan, "test", &error) ? NULL : error_code(error);
}

static void
uninstall(Run *run)
{
    wish_anew(run, false);
    g_assert_null(carry_out(run));
}

static void
save(const char *path, const char *text)
{
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

static void
assert_holds(const char *path, const char *expected)
{
    g_autofree char *text = NULL;

    g_file_get_contents(path, &text, NULL, NULL);
    g_assert_cmpstr(text, ==, expected);
}

static void
take(Run *run, const char *path, const char *as_written)
{
    Claim claim = {.kind = OUTPUT_FILE, .path = path, .from.owner = OWNER};

    if (as_written != NULL)
        claim.digest = digest_of_string(as_written);
    wish_take(run->wish, &claim);
}

static void
test_taken_files_become_outfits(Run *run, gconstpointer data G_GNUC_UNUSED)
{
    save("same", "a\n");
    save("older", "old\r\n");
    save("edited", "mine\n");
    save("dropped", "x\n");
    take(run, "same", NULL);
    take(run, "older", "old\r\n");
    take(run, "edited", "a\n");
    take(run, "dropped", NULL);
    want_file(run, "same", "a\n");
    want_file(run, "older", "a\n");
    want_file(run, "edited", "a\n");
    g_assert_null(carry_out(run));
    assert_holds("older", "a\n");
    assert_holds("dropped", NULL);

    uninstall(run);
    assert_holds("same", NULL);
    assert_holds("older", NULL);
    assert_holds("edited", "mine\n");
}

static void
test_a_taken_file_gives_way_to_a_section(Run *run, gconstpointer data G_GNUC_UNUSED)
{
    save("AGENTS.md", "Text.\n");
    take(run, "AGENTS.md", NULL);
    want(run, output_new_section("AGENTS.md", OWNER, "Text."));
    g_assert_null(carry_out(run));
    assert_holds("AGENTS.md", "<!-- package: " OWNER " -->\nText.\n<!-- -->\n");
    uninstall(run);
    assert_holds("AGENTS.md", NULL);
}

static void
test_outputs_land_on_a_write(Run *run, gconstpointer data G_GNUC_UNUSED)
{
    g_autoptr(GBytes) before = g_bytes_new_static("Old.\n", 5);
    g_autoptr(Content) after = content_new_take(g_string_new("Mine.\n"));

    save("AGENTS.md", "Changed meanwhile.\n");
    wish_write(run->wish, "AGENTS.md", before, after, 0);
    want(run, output_new_section("AGENTS.md", OWNER, "Text."));
    g_assert_cmpstr(carry_out(run), ==, E_CHANGED);

    save("AGENTS.md", "Old.\n");
    g_assert_null(carry_out(run));
    uninstall(run);
    assert_holds("AGENTS.md", "Mine.\n");
}

static void
test_a_seed_is_the_users(Run *run, gconstpointer data G_GNUC_UNUSED)
{
    save("there", "mine\n");
    want_file(run, "there", "seed\n")->seed = true;
    want_file(run, "new/seed", "seed\n")->seed = true;
    g_assert_null(carry_out(run));
    uninstall(run);
    assert_holds("there", "mine\n");
    assert_holds("new/seed", "seed\n");
}

static void
test_only_its_own_folders_go(Run *run, gconstpointer data G_GNUC_UNUSED)
{
    g_assert_cmpint(mkdir("mine", 0777), ==, 0);
    want(run, output_new_folder("mine"));
    want(run, output_new_folder("out/empty"));
    g_assert_null(carry_out(run));
    g_assert_cmpint(fs_stamp(AT_FDCWD, "out/empty").type, ==, FS_FOLDER);
    uninstall(run);
    g_assert_cmpint(fs_stamp(AT_FDCWD, "out").type, ==, FS_ABSENT);
    g_assert_cmpint(fs_stamp(AT_FDCWD, "mine").type, ==, FS_FOLDER);
}

static void
test_untracked_files_are_always_ignored(Run *run, gconstpointer data G_GNUC_UNUSED)
{
    want_file(run, "a:b*", "x\n")->untracked = true;
    want_file(run, "plain", "x\n");
    g_assert_null(carry_out(run));
    assert_holds(".gitignore", "# outfit: generated files\n/a:b\\*\n# outfit: end\n");
    g_assert_true(unlink("a:b*") == 0 && unlink("plain") == 0);

    Ledger *ledger = ledger_open(run->workspace, false, NULL);
    g_autoptr(GPtrArray) drifts = drift_find(ledger, NULL);
    g_assert_cmpuint(drifts->len, ==, 1);
    g_assert_cmpstr(((Drift *)drifts->pdata[0])->claim->path, ==, "plain");
    ledger_close(ledger);

    uninstall(run);
    assert_holds(".gitignore", NULL);
    assert_holds(RECEIPT_PATH, NULL);
}

static void
test_refused_outputs(Run *run, gconstpointer data G_GNUC_UNUSED)
{
    static const char *const paths[] = {"../x",          "/x", "~/x", ".git/x", ".openpackage/x",
                                        ".OPENPACKAGE/x"};

    for (guint i = 0; i < G_N_ELEMENTS(paths); i++) {
        wish_anew(run, true);
        want_file(run, paths[i], "x\n");
        g_assert_cmpstr(carry_out(run), ==, E_UNSAFE);
    }
    wish_anew(run, true);
    want_file(run, "a", "x\n");
    want_file(run, "a/b/c", "x\n");
    g_assert_cmpstr(carry_out(run), ==, E_CONFLICT);
}

static char *
random_text(GRand *random)
{
    static const char letters[] = "a/~01\\tn\t\n\r ,=";
    GString *text = g_string_new(NULL);

    for (int i = g_rand_int_range(random, 1, 8); i > 0; i--)
        g_string_append_c(text, letters[g_rand_int_range(random, 0, sizeof letters - 1)]);
    return g_string_free(text, FALSE);
}

static void
test_any_key_survives_its_line(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (guint round = 0; round < 1000; round++) {
        g_autofree char *outer = random_text(random);
        g_autofree char *inner = random_text(random);
        const char *key[] = {outer, inner, NULL};
        g_autofree char *address = address_of_key(key);
        g_autoptr(GString) line = g_string_new(NULL);
        Claim claim = {OUTPUT_ENTRY, "x.json", address, .from = {OWNER, .source = inner}};

        claim_write(&claim, line);
        g_assert_cmpuint(strcspn(line->str, "\r\n"), ==, line->len - 1);
        g_assert_true(claim_read(g_string_truncate(line, line->len - 1)->str, &claim));
        g_assert_cmpstr(claim.from.source, ==, inner);

        g_auto(GStrv) read_back = address_to_key(claim.address);
        g_assert_cmpstrv(read_back, key);
    }
}

int
main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*test)(Run *, gconstpointer);
    } tests[] = {
        {"/plan/take/files", test_taken_files_become_outfits},
        {"/plan/take/root-file", test_a_taken_file_gives_way_to_a_section},
        {"/plan/write", test_outputs_land_on_a_write},
        {"/plan/seed", test_a_seed_is_the_users},
        {"/plan/folders", test_only_its_own_folders_go},
        {"/plan/untracked", test_untracked_files_are_always_ignored},
        {"/plan/refused", test_refused_outputs},
    };

    g_test_init(&argc, &argv, NULL);
    for (guint i = 0; i < G_N_ELEMENTS(tests); i++)
        g_test_add(tests[i].name, Run, NULL, enter_project, tests[i].test, leave_project);
    g_test_add_func("/receipt/keys", test_any_key_survives_its_line);
    return g_test_run();
}
