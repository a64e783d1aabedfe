/* skills-lock.json. It pins a hash of each skill's files and no commit, so the commit is looked for
 * in the source's history. */
#include "migrate/import-private.h"

#include "base/path.h"
#include "package/layout.h"

#define COMMITS_SEARCHED 50

/* JavaScript's localeCompare, for ASCII: punctuation, digits, then letters in either case. */
static int
weight_of(char c)
{
    static const char order[] = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    const char *at = c == '\0' ? NULL : strchr(order, c);

    if (at != NULL)
        return (int)(at - order) + 1;
    return c == '\0' ? 0 : (int)sizeof order + (guchar)g_ascii_tolower(c);
}

static int
collate(gconstpointer left, gconstpointer right)
{
    const char *a = (*(const Asset *const *)left)->path;
    const char *b = (*(const Asset *const *)right)->path;
    size_t i = 0;

    while (a[i] != '\0' && weight_of(a[i]) == weight_of(b[i]))
        i++;
    return weight_of(a[i]) != weight_of(b[i]) ? weight_of(a[i]) - weight_of(b[i]) : strcmp(b, a);
}

static char *
hash_files(GPtrArray *files, GError **error)
{
    Hasher hasher;

    hasher_init(&hasher);
    g_ptr_array_sort(files, collate);
    for (guint i = 0; i < files->len; i++) {
        const Asset *file = files->pdata[i];
        g_autofree char *padded = g_strconcat("/", file->path, NULL);

        if (strstr(padded, "/node_modules/") != NULL)
            continue;
        g_autoptr(GBytes) bytes = content_read(file->content, error);
        if (bytes == NULL)
            return NULL;
        hasher_add(&hasher, file->path, strlen(file->path));
        hasher_add(&hasher, slice_of_bytes(bytes).data, g_bytes_get_size(bytes));
    }
    Digest digest = hasher_finish(&hasher);
    return g_strdup(digest_hex(&digest).text);
}

static char *
hash_copy(const Item *skill, GError **error)
{
    Asset entry = {.path = (char *)SKILL_FILE, .content = skill->content};
    g_autoptr(GPtrArray) files = g_ptr_array_new();

    g_ptr_array_extend(files, skill->assets, NULL, NULL);
    g_ptr_array_add(files, &entry);
    return hash_files(files, error);
}

/* `*revision` is as for source_open. */
static char *
hash_source(const Workspace *workspace, const Source *source, char **revision, GError **error)
{
    const char *folder = source->subpath == NULL ? "" : source->subpath;
    g_autoptr(Tree) tree = source_open(workspace, source, revision, error);
    g_autoptr(GPtrArray) entries = tree == NULL ? NULL : tree_walk(tree, folder, NULL, error);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)asset_free);
    g_autoptr(GPtrArray) wanted = strings_new();

    strings_add_once(wanted, folder);
    if (entries == NULL || !tree_prefetch(tree, wanted, error))
        return NULL;
    for (guint i = 0; i < entries->len; i++) {
        const TreeEntry *entry = entries->pdata[i];
        g_autoptr(Content) content = tree_content(tree, entry, error);

        if (content == NULL)
            return NULL;
        g_ptr_array_add(files, asset_new(path_below(entry->path, folder), content, false));
    }
    return hash_files(files, error);
}

/* Sets `*revision` to the newest commit at which the skill has the hash `wanted`, if one has. */
static bool
find_commit(const Workspace *workspace, const Source *source, const char *wanted, char **revision,
            GError **error)
{
    g_autofree char *latest = hash_source(workspace, source, revision, error);

    if (latest == NULL || g_str_equal(latest, wanted))
        return latest != NULL;
    g_clear_pointer(revision, g_free);
    g_autoptr(GPtrArray) commits = source_history(workspace, source, COMMITS_SEARCHED, error);
    for (guint i = 0; i < length_of(commits) && *revision == NULL; i++) {
        g_autofree char *hash = hash_source(workspace, source, (char **)&commits->pdata[i], error);

        if (hash == NULL)
            return false;
        if (g_str_equal(hash, wanted))
            *revision = g_strdup(commits->pdata[i]);
    }
    return commits != NULL;
}

/* NULL where outfit has no such source, or the lock does not say where in it the skill is. */
static Source *
source_of(const Node *entry)
{
    const char *type = node_get_text(entry, "sourceType");
    const char *name = node_get_text(entry, "source");
    const char *url = node_get_text(entry, "sourceUrl");
    const char *file = node_get_text(entry, "skillPath");
    bool is_github = g_strcmp0(type, "github") == 0;

    if (name == NULL || file == NULL ||
        !(is_github || g_strcmp0(type, "git") == 0 || g_strcmp0(type, "gitlab") == 0))
        return NULL;
    g_autofree char *folder = path_parent(file);
    g_autofree char *location = url == NULL && is_github
                                    ? g_strdup_printf("https://github.com/%s.git", name)
                                    : g_strdup(url != NULL ? url : name);
    return source_new(SOURCE_GIT, location, node_get_text(entry, "ref"),
                      *folder == '\0' ? NULL : folder);
}

static GPtrArray *
find_copies(const Import *import, const char *id)
{
    GPtrArray *copies = g_ptr_array_new();

    for (guint i = 0; i < import->originals->len; i++) {
        Original *copy = import->originals->pdata[i];

        if (copy->role == ROLE_TOOL && strcmp(copy->id, id) == 0)
            g_ptr_array_add(copies, copy);
    }
    return copies;
}

/* `pinned` is the hash of what will be installed, or NULL. */
static bool
hand_to_dependency(const GPtrArray *copies, const char *pinned, GError **error)
{
    for (guint i = 0; i < copies->len; i++) {
        Original *copy = copies->pdata[i];
        g_autofree char *hash = hash_copy(copy->item, error);

        if (hash == NULL)
            return false;
        copy->fetched = copy->handed_over = true;
        copy->fixed |= g_strcmp0(hash, pinned) != 0;
    }
    return true;
}

static bool
take_skill(Import *import, const Node *entry, GError **error)
{
    g_autofree char *name = text_slug(entry->key);
    g_autofree char *id = path_join(kind_key(KIND_SKILL), name);
    g_autoptr(GPtrArray) copies = find_copies(import, id);
    g_autoptr(Source) source = *name == '\0' ? NULL : source_of(entry);
    g_autofree char *wanted = g_strdup(node_get_text(entry, "computedHash"));
    g_autofree char *revision = NULL;

    if (source == NULL) {
        if (copies->len > 0)
            import_note(import, NOTE_INFO, id, "now own content, as its lock names no git source");
        return true;
    }
    if (import_depends_on(import, source))
        return hand_to_dependency(copies, NULL, error);
    if (wanted == NULL && copies->len > 0)
        wanted = hash_copy(((Original *)copies->pdata[0])->item, NULL);
    if (wanted != NULL && !find_commit(import->workspace, source, wanted, &revision, error))
        return error_advise(error, "To take %s as it is, without its source: outfit import --copy",
                            id);
    if (revision == NULL && copies->len > 0) {
        import_note(import, NOTE_WARNING, id,
                    "now own content, as its source no longer has the version that is locked");
        return true;
    }
    if (revision == NULL)
        import_note(
            import, NOTE_WARNING, id,
            "installed at its latest, as its source no longer has the version that is locked");
    g_autoptr(Dependency) dependency = dependency_new(name, g_steal_pointer(&source));
    return import_depend(import, dependency, revision, error) &&
           hand_to_dependency(copies, wanted, error);
}

static bool
is_own_content(const Import *import, const char *name)
{
    g_autofree char *slug = text_slug(name);
    g_autofree char *folder = path_join(OWN_FOLDER "/skills", slug);

    return import_type(import, folder) == FS_FOLDER;
}

static bool
take_over(Import *import, const Node *lock, GError **error)
{
    const Node *skills = node_get(lock, "skills");

    for (guint i = 0; node_is(skills, NODE_MAP) && i < node_length(skills); i++) {
        if (!import->options.copy && !is_own_content(import, node_at(skills, i)->key) &&
            !take_skill(import, node_at(skills, i), error))
            return false;
    }
    return true;
}

const Predecessor FROM_SKILLS = {
    .name = "skills",
    .config = "skills-lock.json",
    .user_config = ".agents/.skill-lock.json",
    .take_over = take_over,
};
