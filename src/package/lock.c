/* Every line is "NAME KEY VALUE", so that none depends on its neighbours in a merge. */
#include "package/lock.h"

#include "base/conflict.h"
#include "base/limits.h"
#include "base/path.h"
#include "doc/document.h"
#include "source/semver.h"

#include <string.h>

#define FORMAT_KEY "outfit-lock "
#define FORMAT_LINE FORMAT_KEY "1"
#define DIGEST_PREFIX "sha256:"

static const struct {
    const char *key;
    glong offset;
} TEXT_FIELDS[] = {
    {"version", G_STRUCT_OFFSET(LockEntry, version)},
    {"source", G_STRUCT_OFFSET(LockEntry, source)},
    {"plugin", G_STRUCT_OFFSET(LockEntry, plugin)},
    {"origin", G_STRUCT_OFFSET(LockEntry, origin)},
    {"root", G_STRUCT_OFFSET(LockEntry, root)},
    {"revision", G_STRUCT_OFFSET(LockEntry, revision)},
    {"approved", G_STRUCT_OFFSET(LockEntry, approved)},
    {"reviewed", G_STRUCT_OFFSET(LockEntry, reviewed)},
};

#define TEXT_FIELD(entry, index) G_STRUCT_MEMBER(char *, entry, TEXT_FIELDS[index].offset)

LockEntry *
lock_entry_new(const char *name)
{
    LockEntry *entry = g_new0(LockEntry, 1);

    entry->name = g_strdup(name);
    entry->paths = strings_new();
    entry->requires = dependencies_new();
    entry->renames = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return entry;
}

LockEntry *
lock_entry_copy(const LockEntry *entry)
{
    LockEntry *copy = lock_entry_new(entry->name);
    GHashTableIter renames;

    for (size_t i = 0; i < G_N_ELEMENTS(TEXT_FIELDS); i++)
        TEXT_FIELD(copy, i) = g_strdup(TEXT_FIELD(entry, i));
    copy->listing = node_copy(entry->listing);
    copy->digest = entry->digest;
    g_ptr_array_extend_and_steal(copy->paths, strings_copy(entry->paths));
    for (guint i = 0; i < entry->requires->len; i++)
        g_ptr_array_add(copy->requires, dependency_copy(entry->requires->pdata[i]));
    g_hash_table_iter_init(&renames, entry->renames);
    for (void *id = NULL, *name = NULL; g_hash_table_iter_next(&renames, &id, &name);)
        g_hash_table_insert(copy->renames, g_strdup(id), g_strdup(name));
    return copy;
}

void
lock_entry_free(LockEntry *entry)
{
    if (entry == NULL)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(TEXT_FIELDS); i++)
        g_free(TEXT_FIELD(entry, i));
    g_clear_pointer(&entry->listing, node_free);
    g_ptr_array_unref(entry->paths);
    g_ptr_array_unref(entry->requires);
    g_hash_table_unref(entry->renames);
    g_free(entry->name);
    g_free(entry);
}

Lock *
lock_new(void)
{
    Lock *lock = g_new0(Lock, 1);

    lock->entries = g_ptr_array_new_with_free_func((GDestroyNotify)lock_entry_free);
    return lock;
}

void
lock_free(Lock *lock)
{
    if (lock == NULL)
        return;
    g_ptr_array_unref(lock->entries);
    g_clear_pointer(&lock->text, g_bytes_unref);
    g_free(lock);
}

/* The entry of that name, or NULL; `*index` is where it stands or would stand. */
static LockEntry *
search(const Lock *lock, const char *name, guint *index)
{
    guint high = lock->entries->len;

    for (*index = 0; *index < high;) {
        guint middle = *index + ((high - *index) / 2);
        LockEntry *entry = lock->entries->pdata[middle];
        int order = strcmp(name, entry->name);

        if (order == 0) {
            *index = middle;
            return entry;
        }
        if (order < 0)
            high = middle;
        else
            *index = middle + 1;
    }
    return NULL;
}

LockEntry *
lock_find(const Lock *lock, const char *name)
{
    guint index = 0;

    return search(lock, name, &index);
}

void
lock_put(Lock *lock, LockEntry *entry)
{
    guint index = 0;

    if (search(lock, entry->name, &index) != NULL)
        g_ptr_array_remove_index(lock->entries, index);
    g_ptr_array_insert(lock->entries, (gint)index, entry);
}

/* Plain text stands as it is, and anything else as JSON. */
static void
write_value(GString *out, const LockEntry *entry, const char *key, const Node *value)
{
    bool plain = node_is(value, NODE_STRING) && strchr("\"[{ ", *value->text) == NULL &&
                 !g_str_has_suffix(value->text, " ");

    for (const char *c = value->text; plain && *c != '\0'; c++)
        plain = !g_ascii_iscntrl(*c);
    g_string_append(g_string_append_c(g_string_append(out, entry->name), ' '), key);
    g_string_append_c(out, ' ');
    if (plain)
        g_string_append(out, value->text);
    else
        json_write_compact(value, out);
    g_string_append_c(out, '\n');
}

static void
write_text(GString *out, const LockEntry *entry, const char *key, const char *text)
{
    g_autoptr(Node) value = node_new_string(text);

    if (text != NULL)
        write_value(out, entry, key, value);
}

static void
write_renames(GString *out, const LockEntry *entry)
{
    g_autoptr(GPtrArray) ids = sorted_keys(entry->renames);

    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(Node) pair = node_new_list();

        node_append(pair, node_new_string(ids->pdata[i]));
        node_append(pair, node_new_string(g_hash_table_lookup(entry->renames, ids->pdata[i])));
        write_value(out, entry, "rename", pair);
    }
}

static void
write_entry(GString *out, const LockEntry *entry)
{
    for (size_t i = 0; i < G_N_ELEMENTS(TEXT_FIELDS); i++)
        write_text(out, entry, TEXT_FIELDS[i].key, TEXT_FIELD(entry, i));
    if (entry->revision != NULL) {
        g_autofree char *digest = g_strconcat(DIGEST_PREFIX, digest_hex(&entry->digest).text, NULL);
        g_autoptr(Node) paths = node_new_strings(entry->paths);

        write_text(out, entry, "digest", digest);
        write_value(out, entry, "paths", paths);
    }
    if (entry->listing != NULL)
        write_value(out, entry, "listing", entry->listing);
    for (guint i = 0; i < entry->requires->len; i++) {
        g_autoptr(Node) dependency = dependency_to_node(entry->requires->pdata[i]);

        write_value(out, entry, "requires", dependency);
    }
    write_renames(out, entry);
}

GBytes *
lock_serialize(const Lock *lock)
{
    GString *out = g_string_new("# Written by outfit. Commit this file.\n" FORMAT_LINE "\n");

    for (guint i = 0; i < lock->entries->len; i++) {
        const LockEntry *entry = lock->entries->pdata[i];

        if (!g_str_equal(entry->name, OWN_CONTENT) || g_hash_table_size(entry->renames) > 0 ||
            entry->reviewed != NULL)
            write_entry(g_string_append_c(out, '\n'), entry);
    }
    return g_string_free_to_bytes(out);
}

static bool
read_paths(LockEntry *entry, const Node *value)
{
    for (guint i = 0; i < node_length(value); i++) {
        const char *path = node_text(node_at(value, i));

        if (path == NULL || (*path != '\0' && !path_is_safe(path)))
            return false;
        g_ptr_array_add(entry->paths, g_strdup(path));
    }
    return node_is(value, NODE_LIST);
}

static bool
read_rename(LockEntry *entry, const Node *value)
{
    const char *id = node_text(node_at(value, 0));
    const char *name = node_text(node_at(value, 1));

    if (id == NULL || name == NULL || !path_is_safe(name))
        return false;
    g_hash_table_insert(entry->renames, g_strdup(id), g_strdup(name));
    return true;
}

static bool
read_digest(LockEntry *entry, const char *text)
{
    return text != NULL && g_str_has_prefix(text, DIGEST_PREFIX) &&
           strlen(text) == strlen(DIGEST_PREFIX) + DIGEST_HEX_LENGTH &&
           digest_parse(text + strlen(DIGEST_PREFIX), &entry->digest);
}

static bool
read_field(LockEntry *entry, const char *key, const Node *value)
{
    for (size_t i = 0; i < G_N_ELEMENTS(TEXT_FIELDS); i++) {
        if (g_str_equal(key, TEXT_FIELDS[i].key)) {
            text_set(&TEXT_FIELD(entry, i), node_text(value));
            return TEXT_FIELD(entry, i) != NULL;
        }
    }
    if (g_str_equal(key, "requires")) {
        Dependency *dependency = dependency_from_node(value, LOCK_PATH, NULL);

        if (dependency != NULL)
            g_ptr_array_add(entry->requires, dependency);
        return dependency != NULL;
    }
    if (g_str_equal(key, "listing") && entry->listing == NULL) {
        entry->listing = node_copy(value);
        return node_is(value, NODE_MAP);
    }
    return (g_str_equal(key, "digest") && read_digest(entry, node_text(value))) ||
           (g_str_equal(key, "paths") && read_paths(entry, value)) ||
           (g_str_equal(key, "rename") && read_rename(entry, value));
}

static bool
read_line(Lock *lock, Slice line)
{
    g_autofree char *text = slice_dup(line);
    g_auto(GStrv) parts = g_strsplit(text, " ", 3);

    if (!slice_is_text(line) || g_strv_length(parts) < 3 ||
        !(package_name_is_valid(parts[0]) || g_str_equal(parts[0], OWN_CONTENT)))
        return false;
    g_autoptr(Node) value = strchr("\"[{", *parts[2]) == NULL
                                ? node_new_string(parts[2])
                                : document_parse(FORMAT_JSON, slice_of(parts[2]), LOCK_PATH, NULL);
    if (lock_find(lock, parts[0]) == NULL)
        lock_put(lock, lock_entry_new(parts[0]));
    return value != NULL && read_field(lock_find(lock, parts[0]), parts[1], value);
}

static bool
fail_damaged(GError **error, guint line, const char *what)
{
    return fail_at(error, E_PARSE, LOCK_PATH, line,
                   "%s\nRestore the file from git, or delete it to resolve every package anew.",
                   what);
}

/* The lock as it would be with every conflict settled for `wanted`. */
static Lock *
read_side(Slice text, ConflictSide wanted, GError **error)
{
    g_autoptr(Lock) lock = lock_new();
    ConflictSide side = SIDE_BOTH;
    guint number = 0;

    for (Slice line; slice_next_line(&text, &line);) {
        line = slice_trim(line);
        number++;
        if (conflict_step(line, &side)) {
            lock->healed = true;
        } else if ((side != SIDE_BOTH && side != wanted) || line.size == 0 || *line.data == '#' ||
                   slice_equal(line, slice_of(FORMAT_LINE))) {
            continue;
        } else if (slice_has_prefix(line, FORMAT_KEY) && line.size <= strlen(FORMAT_LINE) + 2) {
            fail_at(error, E_INVALID, LOCK_PATH, number,
                    "this lock is in a newer format\nUpgrade outfit.");
            return NULL;
        } else if (!read_line(lock, line)) {
            fail_damaged(error, number, "this line is damaged");
            return NULL;
        }
    }
    return g_steal_pointer(&lock);
}

static bool
is_whole(const LockEntry *entry)
{
    static const Digest NONE;

    if (g_str_equal(entry->name, OWN_CONTENT))
        return true;
    return entry->source != NULL &&
           (entry->revision == NULL) == digest_equal(&entry->digest, &NONE) &&
           (entry->root == NULL || path_is_safe(entry->root));
}

static bool
is_newer(const LockEntry *a, const LockEntry *b)
{
    return a->version != NULL && b->version != NULL && semver_is_version(a->version) &&
           semver_is_version(b->version) && semver_compare(a->version, b->version) > 0;
}

/* Keeps the packages of both sides, and the newer one where both have it. */
static void
merge_sides(Lock *ours, const Lock *theirs)
{
    for (guint i = 0; i < theirs->entries->len; i++) {
        const LockEntry *entry = theirs->entries->pdata[i];
        const LockEntry *own = lock_find(ours, entry->name);

        if (is_whole(entry) && (own == NULL || !is_whole(own) || is_newer(entry, own)))
            lock_put(ours, lock_entry_copy(entry));
    }
}

Lock *
lock_parse(GBytes *text, GError **error)
{
    Slice all = slice_without_bom(slice_of_bytes(text));
    g_autoptr(Lock) lock = read_side(all, SIDE_OURS, error);

    if (lock == NULL)
        return NULL;
    if (lock->healed) {
        g_autoptr(Lock) theirs = read_side(all, SIDE_THEIRS, error);

        if (theirs == NULL)
            return NULL;
        merge_sides(lock, theirs);
    }
    for (guint i = lock->entries->len; i-- > 0;) {
        const LockEntry *entry = lock->entries->pdata[i];

        if (is_whole(entry))
            continue;
        if (!lock->healed) {
            g_autofree char *what = g_strdup_printf("the entry for %s is damaged", entry->name);

            fail_damaged(error, 0, what);
            return NULL;
        }
        g_ptr_array_remove_index(lock->entries, i);
    }
    lock->text = text == NULL ? NULL : g_bytes_ref(text);
    return g_steal_pointer(&lock);
}

Lock *
lock_load(const Workspace *workspace, GError **error)
{
    g_autofree char *path = workspace_path(workspace, LOCK_PATH);
    g_autoptr(GBytes) text = NULL;

    return fs_read_optional(path, LIMIT_CONFIG_BYTES, &text, error) ? lock_parse(text, error)
                                                                    : NULL;
}
