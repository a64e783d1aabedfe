/* The transaction through its own interface. tests/e2e/test_crash.py interrupts it. */
#include "base/path.h"
#include "txn/undo.h"

#include <stdio.h>
#include <unistd.h>

typedef struct {
    char *folder;
    Workspace *workspace;
    Guard *guard;
    Transaction *txn;
} Fixture;

static void
set_up(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    f->folder = g_dir_make_tmp("outfit-txn-XXXXXX", NULL);
    g_assert_cmpint(chdir(f->folder), ==, 0);
    g_assert_cmpint(g_mkdir_with_parents("project/.git", 0777), ==, 0);
    g_assert_cmpint(chdir("project"), ==, 0);
    f->workspace = workspace_open(NULL, SCOPE_PROJECT, NULL);
    f->guard = guard_acquire(f->workspace, true, NULL);
    f->txn = transaction_begin(f->guard, "test");
}

static void
tear_down(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    transaction_free(f->txn);
    guard_release(f->guard);
    workspace_free(f->workspace);
    g_assert_cmpint(chdir("/"), ==, 0);
    g_assert_true(fs_remove_tree(f->folder, NULL));
    g_free(f->folder);
}

static void
restart(Fixture *f)
{
    transaction_free(f->txn);
    f->txn = transaction_begin(f->guard, "test");
}

/* In place, as an editor that keeps the inode would. */
static void
write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");

    g_assert_nonnull(file);
    fputs(text, file);
    g_assert_cmpint(fclose(file), ==, 0);
}

static void
assert_holds(const char *path, const char *text)
{
    g_autoptr(GBytes) bytes = fs_read(path, G_MAXUINT64, NULL);

    g_assert_cmpstr(bytes == NULL ? NULL : g_bytes_get_data(bytes, NULL), ==, text);
}

static void
put(Fixture *f, const char *path, const char *text, PutFlags flags)
{
    g_autoptr(Content) content = content_new_take(g_string_new(text));
    Stamp seen = fs_stamp(AT_FDCWD, path);

    transaction_put(f->txn, path, content, flags, &seen);
}

static void
drop(Fixture *f, const char *path)
{
    Stamp seen = fs_stamp(AT_FDCWD, path);

    transaction_remove(f->txn, path, &seen);
}

static void
commit(Fixture *f)
{
    g_autoptr(GError) error = NULL;

    transaction_commit(f->txn, &error);
    g_assert_no_error(error);
}

static void
assert_refused(Fixture *f, const char *code)
{
    g_autoptr(GError) error = NULL;

    g_assert_false(transaction_commit(f->txn, &error));
    g_assert_cmpstr(error_code(error), ==, code);
    g_assert_cmpint(fs_stamp(AT_FDCWD, OWN_FOLDER).type, ==, FS_ABSENT);
    restart(f);
}

static void
undo(Fixture *f)
{
    g_autoptr(GError) error = NULL;

    journal_free(undo_last(f->guard, false, &error));
    g_assert_no_error(error);
}

static void
test_empty(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    g_assert_cmpint(mkdir("present", 0777), ==, 0);
    transaction_make_folder(f->txn, "present");
    transaction_remove_folder(f->txn, "absent");
    drop(f, "absent.md");
    g_autoptr(GError) error = NULL;
    transaction_commit(f->txn, &error);
    g_assert_no_error(error);
    g_assert_cmpint(fs_stamp(AT_FDCWD, OWN_FOLDER).type, ==, FS_ABSENT);
}

static void
test_file_and_folder_trade_places(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    write_file("a", "file a");
    g_assert_cmpint(mkdir("b", 0750), ==, 0);
    write_file("b/x", "file x");
    put(f, "a/deep/y", "file y", 0);
    put(f, "b", "file b", 0);
    drop(f, "a");
    transaction_remove_folder(f->txn, "b");
    drop(f, "b/x");
    commit(f);
    assert_holds("a/deep/y", "file y");
    assert_holds("b", "file b");

    undo(f);
    assert_holds("a", "file a");
    assert_holds("b/x", "file x");
    g_assert_cmpint(fs_stamp(AT_FDCWD, "b").mode, ==, 0750);
    g_assert_cmpint(fs_stamp(AT_FDCWD, OWN_FOLDER).type, ==, FS_ABSENT);
}

static void
test_used_folder_stays(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    g_assert_cmpint(mkdir("theirs", 0777), ==, 0);
    g_assert_cmpint(mkdir("refilled", 0777), ==, 0);
    write_file("theirs/note", "mine");
    transaction_remove_folder(f->txn, "theirs");
    transaction_remove_folder(f->txn, "refilled");
    put(f, "refilled/new", "new", 0);
    commit(f);
    assert_holds("theirs/note", "mine");
    assert_holds("refilled/new", "new");
}

static void
test_modes(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    write_file("shared", "old");
    write_file("script", "old");
    g_assert_cmpint(chmod("shared", 0666) | chmod("script", 0640), ==, 0);
    put(f, "shared", "new", 0);
    put(f, "script", "new", PUT_EXECUTABLE);
    put(f, "token", "new", PUT_PRIVATE);
    commit(f);
    g_assert_cmpint(fs_stamp(AT_FDCWD, "shared").mode, ==, 0666);
    g_assert_cmpint(fs_stamp(AT_FDCWD, "script").mode, ==, 0750);
    g_assert_cmpint(fs_stamp(AT_FDCWD, "token").mode, ==, 0600);
}

static void
test_hard_linked_files(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    write_file("one", "old");
    g_assert_cmpint(link("one", "two"), ==, 0);
    put(f, "one", "new", 0);
    put(f, "two", "new", 0);
    commit(f);
    undo(f);
    assert_holds("one", "old");
    assert_holds("two", "old");
}

static void
test_changed_meanwhile(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    const char *const victims[] = {"replaced", "removed", "created"};

    for (gsize i = 0; i < G_N_ELEMENTS(victims); i++) {
        write_file("replaced", "old");
        write_file("removed", "old");
        put(f, "early/file", "new", 0);
        put(f, "replaced", "new", 0);
        put(f, "created", "new", 0);
        drop(f, "removed");
        write_file(victims[i], "theirs");
        assert_refused(f, E_CHANGED);
        assert_holds("early/file", NULL);
        assert_holds("replaced", i == 0 ? "theirs" : "old");
        assert_holds("removed", i == 1 ? "theirs" : "old");
        assert_holds("created", i == 2 ? "theirs" : NULL);
    }
}

static void
test_confined(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    g_autofree char *outside = path_join(f->folder, "out");
    const char *const paths[] = {
        "../out", outside, "up/out", ".git/hooks/x", "a/.GIT/x", ".openpackage/.State/x", "a\nb",
    };

    g_assert_cmpint(symlink("..", "up"), ==, 0);
    for (gsize i = 0; i < G_N_ELEMENTS(paths); i++) {
        put(f, paths[i], "x", 0);
        assert_refused(f, E_UNSAFE);
        assert_holds(paths[i], NULL);
    }
}

static void
test_stamps(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    const char *const paths[] = {"replaced", "created", "new/folder/file"};

    write_file("replaced", "old");
    for (gsize i = 0; i < G_N_ELEMENTS(paths); i++)
        put(f, paths[i], "new", 0);
    commit(f);
    for (gsize i = 0; i < G_N_ELEMENTS(paths); i++) {
        Stamp stamp = transaction_stamp(f->txn, paths[i]);
        Stamp found = fs_stamp(AT_FDCWD, paths[i]);

        g_assert_false(stamp.racy);
        g_assert_true(stamp_equal(&stamp, &found));
        write_file(paths[i], "NEW");
        found = fs_stamp(AT_FDCWD, paths[i]);
        g_assert_cmpint(stamp.mtime_ns, !=, found.mtime_ns);
        stamp = transaction_stamp(f->txn, paths[i]);
        g_assert_false(stamp_equal(&stamp, &found));
    }
}

static void
test_undo_restores_caches(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    g_autoptr(GBytes) first = g_bytes_new_static("1", 1);
    g_autoptr(GBytes) second = g_bytes_new_static("2", 1);

    put(f, "file", "1", 0);
    transaction_put_cache(f->txn, "kept", first);
    commit(f);
    restart(f);
    put(f, "file", "2", 0);
    transaction_put_cache(f->txn, "kept", second);
    transaction_put_cache(f->txn, "added", second);
    commit(f);
    g_autoptr(GBytes) after = guard_load_cache(f->guard, "kept");
    g_assert_true(g_bytes_equal(after, second));

    undo(f);
    g_autoptr(GBytes) restored = guard_load_cache(f->guard, "kept");
    g_assert_true(g_bytes_equal(restored, first));
    g_assert_null(guard_load_cache(f->guard, "added"));
}

static void
test_journal_round_trip(void)
{
    g_autoptr(Journal) journal = journal_new("install \"é\"\nend", "boot", 12);
    Step step = {STEP_REPLACE, g_strdup("a b/ç.md"), 7, 99, 0, digest_of("x", 1)};

    g_array_append_val(journal->steps, step);
    g_autoptr(GString) text = journal_serialize(journal);
    g_autoptr(Journal) parsed = journal_parse(slice_of(text->str), "journal", NULL);
    g_autoptr(GString) again = journal_serialize(parsed);
    g_assert_cmpstr(again->str, ==, text->str);
    for (gsize size = 0; size < text->len - 1; size++)
        g_assert_null(journal_parse((Slice){text->str, size}, "journal", NULL));
}

static void
add(const char *name, void (*test)(Fixture *f, gconstpointer data))
{
    g_test_add(name, Fixture, NULL, set_up, test, tear_down);
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add("/txn/empty", test_empty);
    add("/txn/file-and-folder-trade-places", test_file_and_folder_trade_places);
    add("/txn/used-folder-stays", test_used_folder_stays);
    add("/txn/modes", test_modes);
    add("/txn/hard-linked-files", test_hard_linked_files);
    add("/txn/changed-meanwhile", test_changed_meanwhile);
    add("/txn/confined", test_confined);
    add("/txn/stamps", test_stamps);
    add("/txn/undo-restores-caches", test_undo_restores_caches);
    g_test_add_func("/txn/journal-round-trip", test_journal_round_trip);
    return g_test_run();
}
