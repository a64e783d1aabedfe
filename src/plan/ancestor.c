#include "plan/ancestor.h"

#include "base/limits.h"
#include "base/process.h"
#include "doc/section.h"
#include "plan/survey.h"

#include <string.h>

#define RECENT_REVISIONS "--max-count=20"

struct Ancestors {
    Ledger *ledger;
    const Wish *wish;
    Bases *bases;
    GHashTable *rendered_owners;
    GHashTable *rendered; /* Digest to Content*. */
    GPtrArray *contents;
};

Ancestors *
ancestors_new(Ledger *ledger, const Wish *wish)
{
    Ancestors *ancestors = g_new0(Ancestors, 1);

    ancestors->ledger = ledger;
    ancestors->wish = wish;
    ancestors->bases = bases_open(ledger->guard);
    ancestors->rendered_owners = g_hash_table_new(g_str_hash, g_str_equal);
    ancestors->rendered = digest_table_new();
    ancestors->contents = g_ptr_array_new_with_free_func((GDestroyNotify)content_unref);
    return ancestors;
}

void
ancestors_free(Ancestors *ancestors)
{
    if (ancestors == NULL)
        return;
    bases_free(ancestors->bases);
    g_hash_table_unref(ancestors->rendered_owners);
    g_hash_table_unref(ancestors->rendered);
    g_ptr_array_unref(ancestors->contents);
    g_free(ancestors);
}

Bases *
ancestors_bases(Ancestors *ancestors)
{
    return ancestors->bases;
}

GBytes *
part_text(const Claim *claim, const Found *found)
{
    if (claim->kind == OUTPUT_SECTION) {
        char *body = section_normalize(markers_of_path(claim->path), found->text);

        return g_bytes_new_take(body, strlen(body));
    }
    GString *json = g_string_new(NULL);
    json_write_compact(found->node, json);
    return g_string_free_to_bytes(json);
}

static bool
has_digest(const Claim *claim, GBytes *text)
{
    if (claim->kind == OUTPUT_FILE || claim->kind == OUTPUT_SECTION) {
        Found found = found_in_file(text);

        return found_is(&found, &claim->digest);
    }
    g_autoptr(Node) value = document_parse(FORMAT_JSON, slice_of_bytes(text), claim->path, NULL);
    if (value == NULL)
        return false;
    Digest digest = node_digest(value);
    return digest_equal(&digest, &claim->digest);
}

static GBytes *
find_stored(Ancestors *ancestors, const Claim *claim)
{
    g_autoptr(GBytes) text = bases_find(ancestors->bases, &claim->digest);

    return text != NULL && has_digest(claim, text) ? g_steal_pointer(&text) : NULL;
}

static GBytes *
find_rendered(Ancestors *ancestors, const Claim *claim)
{
    const Wish *wish = ancestors->wish;

    if (wish == NULL || wish->render_base == NULL)
        return NULL;
    if (g_hash_table_add(ancestors->rendered_owners, (char *)claim->from.owner)) {
        g_autoptr(GPtrArray) outputs = wish->render_base(claim->from.owner, wish->data);

        for (guint i = 0; i < length_of(outputs); i++) {
            const Output *output = outputs->pdata[i];
            g_autoptr(Want) want = want_new(output, output->path);

            if (want->content == NULL || want_digest(want, NULL) == NULL)
                continue;
            digest_table_set(ancestors->rendered, &want->claim.digest, want->content);
            g_ptr_array_add(ancestors->contents, content_ref(want->content));
        }
    }
    Content *content = g_hash_table_lookup(ancestors->rendered, &claim->digest);
    return content == NULL ? NULL : content_read(content, NULL);
}

static GBytes *
ask_git(const Workspace *workspace, const char *const *argv)
{
    g_auto(ProcessResult) result = {0};
    ProcessSpec spec = {
        .argv = argv,
        .env = (const char *[]){"GIT_LITERAL_PATHSPECS=1", "GIT_NO_LAZY_FETCH=1", NULL},
        .cwd = workspace->root,
        .output_limit = LIMIT_CONFIG_BYTES,
    };

    if (!process_run(&spec, &result, NULL) || result.status != 0)
        return NULL;
    return g_string_free_to_bytes(g_steal_pointer(&result.out));
}

static GBytes *
find_in_version(const Claim *claim, GBytes *version)
{
    if (claim->kind == OUTPUT_FILE)
        return has_digest(claim, version) ? g_bytes_ref(version) : NULL;

    g_autoptr(SharedFile) file = shared_file_new(claim->path, version);
    Found found;
    if (!shared_file_find(file, claim, false, &found, NULL) || !found_is(&found, &claim->digest))
        return NULL;
    return part_text(claim, &found);
}

/* A local folder's old version is gone, but a team that commits its outputs still has those. */
static GBytes *
find_committed(const Workspace *workspace, const Claim *claim)
{
    const char *list[] = {"git", "rev-list", RECENT_REVISIONS, "HEAD", "--", claim->path, NULL};
    g_autoptr(GBytes) revisions =
        workspace->scope == SCOPE_PROJECT ? ask_git(workspace, list) : NULL;
    Slice rest = slice_of_bytes(revisions);
    GBytes *text = NULL;

    for (Slice revision; text == NULL && slice_next_line(&rest, &revision);) {
        g_autofree char *object =
            g_strdup_printf("%.*s:./%s", (int)revision.size, revision.data, claim->path);
        g_autoptr(GBytes) version =
            ask_git(workspace, (const char *[]){"git", "cat-file", "blob", object, NULL});

        text = version == NULL ? NULL : find_in_version(claim, version);
    }
    return text;
}

GBytes *
ancestors_find(Ancestors *ancestors, const Claim *claim)
{
    GBytes *text = find_stored(ancestors, claim);

    if (text == NULL)
        text = find_rendered(ancestors, claim);
    return text != NULL ? text : find_committed(ancestors->ledger->workspace, claim);
}
