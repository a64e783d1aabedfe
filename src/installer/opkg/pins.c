#include "installer/opkg/pins.h"

#include "base/limits.h"
#include "doc/document.h"
#include "package/address.h"
#include "source/semver.h"

#include <string.h>

typedef struct {
    Pins *pins;
    const Project *project;
    const GPtrArray *estates;
    Node *hints;         /* The packages of OpenPackage's lock. May be NULL. */
    GHashTable *commits; /* A repository and a commit's first digits to all of them. */
    GHashTable *pinned;  /* Estate*. */
} Pinning;

void
pins_clear(Pins *pins)
{
    g_clear_pointer(&pins->resolution, resolution_free);
    g_clear_pointer(&pins->resolver, resolver_free);
    g_clear_pointer(&pins->manifest, manifest_free);
}

static Node *
load_lock(const Workspace *workspace)
{
    g_autofree char *path = workspace_path(workspace, OPKG_LOCK_PATH);
    g_autoptr(GBytes) text = fs_read(path, LIMIT_CONFIG_BYTES, NULL);

    return document_parse(FORMAT_YAML, slice_of_bytes(text), path, NULL);
}

/* False where the manifest has been given another branch or tag since. */
static bool
asks_for_the_same(const Pinning *pinning, const Estate *estate, const Source *source)
{
    const Node *hint = node_get(pinning->hints, estate->listed->name);
    const char *url = node_get_text(hint, "url");
    const char *in_url = url == NULL ? NULL : strchr(url, '#');
    const char *ref = in_url != NULL ? in_url + 1 : node_get_text(hint, "ref");
    bool names_one_commit =
        source->ref != NULL && (semver_is_version(source->ref) || text_is_hex(source->ref));

    return !names_one_commit && (ref == NULL || g_strcmp0(ref, source->ref) == 0);
}

static bool
pin_commit(Pinning *pinning, const Estate *estate, const Source *source, GError **error)
{
    const Workspace *workspace = pinning->project->workspace;
    const char *digits = estate->listed->commit;
    g_autofree char *key = g_strconcat(source->location, "\n", digits, NULL);
    g_autoptr(GError) problem = NULL;

    if (!g_hash_table_contains(pinning->commits, key)) {
        g_autoptr(Source) exact = source_new(SOURCE_GIT, source->location, digits, NULL);

        g_hash_table_insert(pinning->commits, g_strdup(key),
                            source_latest(workspace, exact, &problem));
    }
    if (problem != NULL && !error_is(problem, E_NOT_FOUND)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    const char *commit = g_hash_table_lookup(pinning->commits, key);
    if (commit != NULL)
        resolver_start_from(pinning->pins->resolver, source, commit);
    else
        notes_add(workspace->notes, NOTE_WARNING, NULL, estate->name,
                  "commit %s is no longer in its repository, so the newest is taken", digits);
    return true;
}

static bool
pin(Pinning *pinning, const Estate *estate, const Source *source, GError **error)
{
    const IndexPackage *listed = estate->listed;

    g_hash_table_add(pinning->pinned, (Estate *)estate);
    if (source->kind == SOURCE_GIT && listed->commit != NULL &&
        asks_for_the_same(pinning, estate, source))
        return pin_commit(pinning, estate, source, error);
    if (source->kind == SOURCE_REGISTRY && listed->version != NULL &&
        semver_is_version(listed->version) &&
        (source->ref == NULL || semver_satisfies(listed->version, source->ref, true)))
        resolver_start_from(pinning->pins->resolver, source, listed->version);
    return true;
}

static Resolved *
find_resolved(const Resolution *resolution, const char *name)
{
    for (guint i = 0; resolution != NULL && i < resolution->packages->len; i++) {
        Resolved *resolved = resolution->packages->pdata[i];

        if (g_str_equal(resolved->entry->name, name))
            return resolved;
    }
    return NULL;
}

static bool
pin_known_sources(Pinning *pinning, GError **error)
{
    const Pins *pins = pinning->pins;

    for (guint i = 0; i < pinning->estates->len; i++) {
        const Estate *estate = pinning->estates->pdata[i];
        const Dependency *direct = manifest_find(pins->manifest, estate->name);
        const Resolved *resolved = find_resolved(pins->resolution, estate->name);

        if (g_hash_table_contains(pinning->pinned, estate) || (direct == NULL && resolved == NULL))
            continue;
        g_autoptr(Source) source = direct == NULL ? source_copy(resolved->source)
                                                  : address_look_up(pinning->project->workspace,
                                                                    pins->manifest, direct->source);
        if (!pin(pinning, estate, source, error))
            return false;
    }
    return true;
}

/* Where a package's own dependencies come from shows only once it is open, so this takes rounds. */
static bool
resolve_at_pins(Pinning *pinning, GError **error)
{
    Pins *pins = pinning->pins;

    g_hash_table_remove_all(pinning->pinned);
    g_clear_pointer(&pins->resolution, resolution_free);
    for (;;) {
        guint before = g_hash_table_size(pinning->pinned);

        if (!pin_known_sources(pinning, error))
            return false;
        if (pins->resolution != NULL && g_hash_table_size(pinning->pinned) == before)
            return true;
        g_clear_pointer(&pins->resolution, resolution_free);
        pins->resolution =
            resolver_resolve(pins->resolver, pins->manifest, &(ResolveOptions){0}, error);
        if (pins->resolution == NULL)
            return false;
    }
}

static bool
resolve_what_stays(Pinning *pinning, const Request *request, GError **error)
{
    Manifest *manifest = pinning->pins->manifest;
    g_autoptr(GPtrArray) names = strings_copy(request->names);

    if (request->verb == VERB_INSTALL)
        return resolve_at_pins(pinning, error);
    if (resolve_at_pins(pinning, NULL))
        return true;
    g_clear_pointer(&pinning->pins->resolution, resolution_free);
    for (guint i = 0; length_of(request->names) == 0 && i < manifest->dependencies->len; i++)
        strings_add_once(names, ((const Dependency *)manifest->dependencies->pdata[i])->name);
    return manifest_remove(manifest, names, error) && resolve_at_pins(pinning, error);
}

static bool
open_estate(const Pins *pins, Estate *estate, GError **error)
{
    const IndexPackage *listed = estate->listed;

    estate->resolved = find_resolved(pins->resolution, estate->name);
    if (estate->resolved == NULL)
        return true;
    const char *revision = estate->resolved->entry->revision;
    estate->is_same_revision =
        revision != NULL && (listed->commit != NULL ? g_str_has_prefix(revision, listed->commit)
                                                    : g_strcmp0(revision, listed->version) == 0);
    return resolver_open(pins->resolver, estate->resolved, error);
}

bool
pins_resolve(Pins *pins, const Project *project, const Request *request, const GPtrArray *estates,
             GError **error)
{
    g_autoptr(Node) lock = load_lock(project->workspace);
    g_autoptr(GHashTable) commits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) pinned = g_hash_table_new(NULL, NULL);
    Pinning pinning = {pins, project, estates, node_get(lock, "packages"), commits, pinned};

    pins->resolver = resolver_new(project->workspace, project->lock);
    pins->manifest = manifest_parse(project->manifest->text, MANIFEST_PATH, error);
    if (pins->manifest == NULL || !resolve_what_stays(&pinning, request, error))
        return false;
    for (guint i = 0; i < estates->len; i++) {
        if (!open_estate(pins, estates->pdata[i], error))
            return false;
    }
    return true;
}
