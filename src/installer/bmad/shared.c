#include "installer/bmad/shared.h"

#include "base/limits.h"
#include "base/path.h"

#include <string.h>

#define DECLINED_CACHE "bmad-prompts-declined"

/* The register is {launchers: {PATH: {written: DIGEST, owners: {PROJECT: TEXT}}}, folders: [...]},
 * where `folders` are those that outfit made. */
typedef struct {
    const Workspace *workspace;
    char *path;
    GBytes *text;
    Node *document;
    Node *launchers;
} Register;

static void
register_clear(Register *known)
{
    g_free(known->path);
    g_clear_pointer(&known->text, g_bytes_unref);
    node_free(known->document);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Register, register_clear)

static bool
register_read(Register *known, const Workspace *workspace, GError **error)
{
    g_autofree char *path = path_join(g_get_user_state_dir(), "outfit/bmad-launchers.json");

    known->workspace = workspace;
    known->path = fs_real_path_to_be(path);
    if (!fs_read_optional(known->path, LIMIT_CONFIG_BYTES, &known->text, error))
        return false;
    known->document = document_parse(FORMAT_JSON, slice_of_bytes(known->text), known->path, error);
    if (known->document == NULL)
        return false;
    if (!node_is(known->document, NODE_MAP))
        return fail_at(error, E_INVALID, known->path, 0, "this is damaged\nDelete it.");
    known->launchers = node_ensure(known->document, "launchers", NODE_MAP);
    return true;
}

static bool
owns_any(const Register *known)
{
    for (guint i = 0; i < node_length(known->launchers); i++) {
        if (node_get(node_get(node_at(known->launchers, i), "owners"), known->workspace->root))
            return true;
    }
    return false;
}

void
shared_observe(Installation *installation)
{
    g_auto(Register) known = {0};

    if (node_length(installation->prompts) == 0)
        return;
    g_autofree char *folder = path_parent(node_at(installation->prompts, 0)->key);
    bool has_consent =
        register_read(&known, installation->project->workspace, NULL) && owns_any(&known);
    installation_observe(installation, folder);
    installation_observe(installation, known.path);
    /* Until then no run is settled, so that a later -y is heard. */
    Observation *last = installation->observed->pdata[installation->observed->len - 1];
    if (!has_consent)
        last->stamp = (Stamp){.type = FS_OTHER, .racy = true};
}

static bool
obtain_consent(const Installation *installation, bool may_ask, bool *given, GError **error)
{
    const Workspace *workspace = installation->project->workspace;
    g_autofree char *folder = path_parent(node_at(installation->prompts, 0)->key);
    g_autofree char *question =
        g_strdup_printf("Write %u BMAD launchers to %s, outside the project?",
                        node_length(installation->prompts), folder);
    Guard *guard = ledger_guard(installation->project->ledger);
    g_autoptr(GBytes) declined = guard_load_cache(guard, DECLINED_CACHE);
    g_autoptr(GBytes) mark = g_bytes_new_static("no", 2);

    *given = workspace->yes || (workspace->dry_run && declined == NULL);
    if (!*given && (declined != NULL || !may_ask))
        return true;
    if (!*given && workspace->console.confirm != NULL) {
        if (!workspace->console.confirm(question, given, error))
            return false;
        guard_save_cache(guard, DECLINED_CACHE, *given ? NULL : mark);
    }
    notes_add(workspace->notes, NOTE_INFO, NULL, folder,
              *given ? "gets launchers too, outside the project"
                     : "gets launchers only after a yes (outfit install -y); the skills work "
                       "without them");
    return true;
}

/* Drops this project from what it no longer wants, and any project that has been deleted. */
static void
update_owners(Register *known, const Node *wanted)
{
    const char *root = known->workspace->root;

    for (guint i = 0; i < node_length(wanted); i++) {
        Node *launcher = node_ensure(known->launchers, node_at(wanted, i)->key, NODE_MAP);

        node_set_string(node_ensure(launcher, "owners", NODE_MAP), root, node_at(wanted, i)->text);
    }
    for (guint i = 0; i < node_length(known->launchers); i++) {
        const Node *launcher = node_at(known->launchers, i);
        Node *owners = node_get(launcher, "owners");

        for (guint j = node_is(owners, NODE_MAP) ? node_length(owners) : 0; j-- > 0;) {
            g_autofree char *owner = g_strdup(node_at(owners, j)->key);

            if (g_str_equal(owner, root) ? node_get(wanted, launcher->key) == NULL
                                         : fs_stamp_target(AT_FDCWD, owner).type == FS_ABSENT)
                node_unset(owners, owner);
        }
    }
}

static void
write_text(Wish *wish, const char *path, GBytes *before, const char *text)
{
    g_autoptr(Content) content = text == NULL ? NULL : content_new_take(g_string_new(text));

    wish_write(wish, path, before, content, 0);
}

/* The first owner decides what stands there. `replaceable` are files of older layouts. */
static void
settle_launcher(const Register *known, Node *launcher, GPtrArray *replaceable, Wish *wish)
{
    const Workspace *workspace = known->workspace;
    const char *path = launcher->key;
    const Node *owners = node_get(launcher, "owners");
    const char *text = node_text(node_at(owners, 0));
    const char *own_text = node_get_text(owners, workspace->root);
    g_autoptr(GBytes) found = bmad_read_file(workspace, path);
    Digest digest = found == NULL ? (Digest){0} : digest_of_bytes(found);
    bool is_old = strings_remove(replaceable, path);
    bool is_outfits = g_strcmp0(node_get_text(launcher, "written"), digest_hex(&digest).text) == 0;
    bool is_right = text != NULL && slice_equal(slice_of_bytes(found), slice_of(text));

    if (!is_old && !is_outfits && !is_right && fs_stamp(AT_FDCWD, path).type != FS_ABSENT) {
        notes_add(workspace->notes, NOTE_INFO, NULL, path, "kept, as it is yours");
        return;
    }
    if (own_text != NULL && g_strcmp0(own_text, text) != 0)
        notes_add(workspace->notes, NOTE_INFO, NULL, path_name(path),
                  "the shared launcher stays as another project's BMAD has it");
    if (!is_right && (text != NULL || found != NULL))
        write_text(wish, path, found, text);
    if (text != NULL) {
        digest = digest_of_string(text);
        node_set_string(launcher, "written", digest_hex(&digest).text);
    }
}

/* Remembers the folders that the launchers bring about, and gives them up with the last one. */
static void
settle_folders(Register *known, Wish *wish)
{
    g_autoptr(GPtrArray) made = node_strings(node_get(known->document, "folders"));

    if (node_length(known->launchers) == 0) {
        g_ptr_array_extend_and_steal(wish->emptied, g_steal_pointer(&made));
        return;
    }
    g_autofree char *folder =
        path_parent(node_at(known->launchers, node_length(known->launchers) - 1)->key);
    for (; *folder == '/' && fs_stamp(AT_FDCWD, folder).type == FS_ABSENT;
         *strrchr(folder, '/') = '\0')
        strings_add_once(made, folder);
    node_set(known->document, "folders", node_new_strings(made));
}

static void
register_write(Register *known, Wish *wish)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = node_length(known->launchers); i-- > 0;) {
        g_autofree char *path = g_strdup(node_at(known->launchers, i)->key);

        if (node_length(node_get(node_at(known->launchers, i), "owners")) == 0)
            node_unset(known->launchers, path);
    }
    settle_folders(known, wish);
    document_write(FORMAT_JSON, known->document, text);
    write_text(wish, known->path, known->text,
               node_length(known->launchers) == 0 ? NULL : text->str);
}

static GPtrArray *
find_replaceable(const GPtrArray *ides, const Legacy *legacy)
{
    GPtrArray *paths = strings_new();

    for (guint i = 0; i < ides->len; i++) {
        const Ide *ide = ides->pdata[i];

        if (ide->shared != NULL)
            g_ptr_array_extend_and_steal(paths,
                                         legacy_find_launchers(legacy, ide, ide->shared, NULL));
    }
    return paths;
}

bool
shared_reconcile(Installation *installation, const GPtrArray *ides, const Legacy *legacy,
                 bool may_ask, Wish *wish, GError **error)
{
    const Workspace *workspace = installation->project->workspace;
    bool wants_any = node_length(installation->prompts) > 0;
    g_auto(Register) known = {0};

    if (!register_read(&known, workspace, wants_any ? error : NULL))
        return !wants_any;
    bool has_consent = owns_any(&known);
    if (!has_consent && wants_any && !obtain_consent(installation, may_ask, &has_consent, error))
        return false;
    if (!has_consent)
        return true;

    g_autoptr(GPtrArray) replaceable = wants_any ? find_replaceable(ides, legacy) : strings_new();
    update_owners(&known, installation->prompts);
    for (guint i = 0; i < node_length(known.launchers); i++) {
        if (node_is(node_at(known.launchers, i), NODE_MAP))
            settle_launcher(&known, node_at(known.launchers, i), replaceable, wish);
    }
    for (guint i = 0; i < replaceable->len; i++) {
        g_autoptr(GBytes) found = bmad_read_file(workspace, replaceable->pdata[i]);

        write_text(wish, replaceable->pdata[i], found, NULL);
    }
    register_write(&known, wish);
    return true;
}
