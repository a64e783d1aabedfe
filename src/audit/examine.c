#include "audit/examine.h"

#include "audit/screen.h"
#include "base/hidden.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/secrets.h"
#include "dialect/prose.h"
#include "dialect/reference.h"
#include "dialect/setting.h"
#include "doc/document.h"
#include "source/url.h"

#include <string.h>

#define MOST_REMARKS_ON_A_FILE 50

typedef struct {
    Audit *audit;
    const Resolved *resolved;
    char *folder;     /* What stands in front of a path within the package. */
    GHashTable *seen; /* The paths of the files that were examined. */
} Examination;

/* Programs that download what they run, at its latest version unless one is named. */
static const char *const LAUNCHERS[] = {"npx", "bunx", "pnpx", "uvx", NULL};

static void
examine_hidden(Audit *audit, Whereabouts where, GBytes *bytes, const Node *decoded)
{
    const LockEntry *entry = where.package == NULL ? NULL : lock_find(audit->lock, where.package);
    HiddenScan scan = hidden_scan(slice_of_bytes(bytes));
    const char *escaped = text_hides_instructions(scan.whole) ? NULL : screen_node(decoded);
    bool accepted =
        entry != NULL && entry->reviewed != NULL && screen_is_reviewed(entry, screen_digest(bytes));
    guint shown[2] = {0};

    if (escaped != NULL)
        scan = hidden_scan(slice_of(escaped));
    for (Hidden hidden; hidden_next(&scan, &hidden);) {
        bool stray = hidden.kind == HIDDEN_STRAY;

        if (shown[stray]++ >= MOST_REMARKS_ON_A_FILE)
            continue;
        g_autofree char *what = hidden_describe(&hidden);
        bool reviewed = !stray && accepted;
        where.line = escaped == NULL ? hidden.line : 0;
        where.column = escaped == NULL ? hidden.column : 0;
        audit_add(audit, CHECK_HIDDEN_TEXT, stray || reviewed ? SEVERITY_WARNING : SEVERITY_ERROR,
                  where, "%s%s", what,
                  reviewed          ? ", which the lock records as reviewed"
                  : escaped != NULL ? ", written as escapes"
                                    : "");
    }
}

void
audit_installed_file(Audit *audit, const char *owner, const char *path)
{
    g_autofree char *absolute = workspace_path(audit->workspace, path);
    g_autofree char *real = fs_real_path(absolute);
    bool inside = real != NULL && (audit->workspace->scope == SCOPE_USER ||
                                   path_below(real, audit->workspace->root) != NULL);
    g_autoptr(GBytes) bytes = inside ? fs_read(real, LIMIT_FILE_BYTES, NULL) : NULL;

    if (bytes != NULL)
        examine_hidden(audit, (Whereabouts){owner, path, 0, 0}, bytes, NULL);
}

static void
add_secret(const Examination *exam, Whereabouts where, const Secret *secret)
{
    g_autofree char *mask = secret_mask(secret->text);

    audit_add(exam->audit, CHECK_SECRET, secret->guessed ? SEVERITY_WARNING : SEVERITY_ERROR, where,
              "%s%s (%s)", secret->guessed ? "what looks like " : "", secret->kind, mask);
}

static void
examine_secrets(const Examination *exam, Whereabouts where, Slice text)
{
    Slice rest = text;
    Secret secret;

    for (guint i = 0; i < MOST_REMARKS_ON_A_FILE && secret_next(&rest, &secret); i++) {
        where.line = slice_line_at(text, (size_t)(secret.text.data - text.data));
        add_secret(exam, where, &secret);
    }
}

/* In a config, a value's key says whether it is a secret, however plain it looks. */
static void
examine_values(const Examination *exam, Whereabouts where, const Node *node)
{
    Secret secret;

    where.line = node->line;
    if (node_is(node, NODE_STRING) && secret_in_value(node->key, slice_of(node->text), &secret))
        add_secret(exam, where, &secret);
    for (guint i = 0; i < node_length(node); i++)
        examine_values(exam, where, node_at(node, i));
}

/* `item` is the one that the file defines, or NULL. */
static bool
examine_file(const Examination *exam, const char *path, Content *content, const Item *item,
             GError **error)
{
    char *shown = path_join(exam->folder, path);
    Whereabouts where = {exam->resolved->entry->name, shown, 0, 0};

    if (!g_hash_table_add(exam->seen, shown))
        return true;
    g_autoptr(GBytes) bytes = content != NULL ? content_read(content, error) : NULL;
    if (bytes == NULL)
        return false;
    Slice text = slice_of_bytes(bytes);
    bool is_config = item != NULL && item->setting != NULL && format_of_path(path) != FORMAT_NONE;
    g_autoptr(Node) config =
        is_config ? document_parse(format_of_path(path), text, path, NULL) : NULL;
    g_autoptr(Node) name = node_new_string(path);
    const Node *decoded = item != NULL && item->prose != NULL ? item->prose->header : config;

    exam->audit->file_count++;
    examine_hidden(exam->audit, where, bytes, screen_node(name) != NULL ? name : decoded);
    if (config != NULL)
        examine_values(exam, where, config);
    else if (!slice_is_binary(text))
        examine_secrets(exam, where, text);
    return true;
}

static bool
examine_assets(const Examination *exam, const char *folder, const GPtrArray *assets, GError **error)
{
    for (guint i = 0; i < length_of(assets); i++) {
        const Asset *asset = assets->pdata[i];
        g_autofree char *path = path_join(folder, asset->path);

        if (!examine_file(exam, path, asset->content, NULL, error))
            return false;
    }
    return true;
}

/* The package that a launcher would fetch with no exact version, or NULL. */
static const char *
floating_package(const Server *server)
{
    if (server->command == NULL || !g_strv_contains(LAUNCHERS, path_name(server->command)))
        return NULL;
    for (guint i = 0; i < length_of(server->args); i++) {
        const char *word = server->args->pdata[i];

        if (*word != '-')
            return g_regex_match_simple("^[./$]|.(@|==)v?\\d+\\.\\d+\\.\\d+|[@#][0-9a-f]{40}", word,
                                        0, 0)
                       ? NULL
                       : word;
    }
    return NULL;
}

/* A command is shown with its variables, of which some are secret by their name alone. */
static void
mask_variables(Grant *grant, const Node *env)
{
    GString *command = g_string_new(grant->command);
    Secret secret;

    for (guint i = 0; i < MIN(node_length(env), MOST_REMARKS_ON_A_FILE); i++) {
        const Node *variable = node_at(env, i);

        if (!secret_in_value(variable->key, slice_of(variable->text), &secret))
            continue;
        g_autofree char *plain = slice_dup(secret.text);
        g_autofree char *mask = secret_mask(secret.text);
        string_replace_all(command, plain, mask);
    }
    g_free(grant->command);
    grant->command = g_string_free(command, FALSE);
}

static void
examine_grants(const Examination *exam, Whereabouts where, const Item *item)
{
    g_autoptr(GPtrArray) grants = item_grants(item);
    const char *floating = item->kind == KIND_MCP ? floating_package(&item->setting->server) : NULL;

    for (guint i = 0; i < grants->len; i++) {
        Grant *grant = grants->pdata[i];
        g_autoptr(GError) breach = NULL;

        if (item->kind == KIND_MCP)
            mask_variables(grant, item->setting->server.env);
        audit_add(exam->audit, grant->kinds == GRANT_RIGHT ? CHECK_PERMISSION : CHECK_COMMAND,
                  SEVERITY_NOTE, where, "%s: %s", grant->when, grant->command);
        if (!policy_admits_grant(exam->audit->policy, grant, &breach))
            audit_add(exam->audit, CHECK_POLICY, SEVERITY_ERROR, where, "%s", breach->message);
    }
    if (floating != NULL)
        audit_add(exam->audit, CHECK_UNPINNED, SEVERITY_WARNING, where,
                  "the MCP server %s downloads and runs %s, with no exact version", item->name,
                  floating);
}

/* A remote server needs no consent, though it is sent whatever variables it names. */
static void
examine_connection(const Examination *exam, Whereabouts where, const Item *item)
{
    const Server *server = &item->setting->server;
    g_autoptr(GString) sent = g_string_new(server->url);
    g_autoptr(GString) names = g_string_new(NULL);
    g_autofree char *url = url_without_secrets(server->url);
    Reference reference;

    for (guint i = 0; i < node_length(server->headers); i++)
        g_string_append_printf(sent, " %s", node_at(server->headers, i)->text);
    for (Slice rest = slice_of(sent->str); reference_next(&rest, false, &reference);)
        g_string_append_printf(names, "%s%.*s", names->len == 0 ? ", and sends it " : ", ",
                               (int)reference.name.size, reference.name.data);
    audit_add(exam->audit, CHECK_PERMISSION, SEVERITY_NOTE, where,
              "as the MCP server %s: connects to %s%s", item->name, url, names->str);
}

/* These need no consent, as the tool asks or the user calls the item. */
static void
examine_prose(const Examination *exam, Whereabouts where, const Item *item)
{
    const Prose *prose = item->prose;
    g_autofree char *id = item_id(item);
    const Node *tools = node_get(prose->header, "allowed-tools");
    g_autoptr(GPtrArray) names = node_strings(tools);
    g_autofree char *allowed = strings_join(names, ", ");
    g_autoptr(GArray) snippets = prose_snippets(prose);
    Slice text = slice_of_bytes(prose->text);

    where.line = tools == NULL ? 0 : tools->line;
    if (*allowed != '\0')
        audit_add(exam->audit, CHECK_PERMISSION, SEVERITY_NOTE, where,
                  "without asking, while %s is in use: %s", id, allowed);
    where.line = !prose->toml;
    for (guint i = 0; i < snippets->len; i++) {
        Slice command = g_array_index(snippets, Slice, i);

        if (i > 0 && slice_equal(command, g_array_index(snippets, Slice, i - 1)))
            continue;
        if (!prose->toml) {
            size_t passed = (size_t)(command.data - text.data);

            where.line += slice_line_at(text, passed) - 1;
            text = (Slice){command.data, text.size - passed};
        }
        audit_add(exam->audit, CHECK_COMMAND, SEVERITY_NOTE, where, "when %s is used: %.*s", id,
                  (int)command.size, command.data);
    }
}

static bool
is_excluded(const Dependency *dependency, const Item *item)
{
    for (guint i = 0; i < length_of(dependency->exclude); i++) {
        const Exclusion *exclusion = dependency->exclude->pdata[i];

        if (length_of(exclusion->platforms) == 0 && item_matches(exclusion->item, item))
            return true;
    }
    return false;
}

static bool
examine_item(const Examination *exam, const Item *item, GError **error)
{
    const Package *package = exam->resolved->package;
    g_autofree char *folder = path_parent(item->path);
    g_autofree char *shown = path_join(exam->folder, item->path);
    g_autofree char *in_tree = path_join(package->root, item->path);
    const TreeEntry *file = item->content == NULL ? tree_find(package->tree, in_tree) : NULL;
    g_autoptr(Content) manifest = file == NULL ? NULL : tree_content(package->tree, file, NULL);
    Content *content = item->content != NULL ? item->content : manifest;
    Whereabouts where = {exam->resolved->entry->name, shown, 0, 0};

    if (!resolved_runs_nothing(exam->resolved))
        examine_grants(exam, where, item);
    if (item->kind == KIND_MCP && item->setting->server.url != NULL)
        examine_connection(exam, where, item);
    if (item->prose != NULL)
        examine_prose(exam, where, item);
    return (content == NULL || examine_file(exam, item->path, content, item, error)) &&
           examine_assets(exam, folder, item->assets, error);
}

/* For a package that an installer of its own turns into files, and that has no items. */
static bool
examine_tree(const Examination *exam, GError **error)
{
    const Package *package = exam->resolved->package;
    g_autoptr(GPtrArray) paths = package_paths(package);
    g_autoptr(GPtrArray) files = tree_walk_all(package->tree, paths, error);

    for (guint i = 0; i < length_of(files); i++) {
        const TreeEntry *file = files->pdata[i];
        g_autoptr(Content) content = tree_content(package->tree, file, error);

        if (!examine_file(exam, path_below(file->path, package->root), content, NULL, error))
            return false;
    }
    return files != NULL;
}

static char *
shown_folder(const Workspace *workspace, const Package *package)
{
    const char *top = tree_folder(package->tree);
    g_autofree char *folder = path_join(top == NULL ? "" : top, package->root);
    const char *within = top == NULL ? NULL : path_below(folder, workspace->root);

    return g_strdup(within != NULL ? within : folder);
}

bool
examine_package(Audit *audit, const Resolved *resolved, GError **error)
{
    const Package *package = resolved->package;
    g_autofree char *folder = shown_folder(audit->workspace, package);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Examination exam = {audit, resolved, folder, seen};
    bool whole =
        length_of(resolved->dependency->only) + length_of(resolved->dependency->exclude) == 0;

    if (package->layout == LAYOUT_BMAD)
        return examine_tree(&exam, error);
    for (guint i = 0; i < package->items->len; i++) {
        const Item *item = package->items->pdata[i];

        if (is_excluded(resolved->dependency, item))
            continue;
        whole |= item->kind == KIND_HOOK || item->kind == KIND_MCP;
        if (!examine_item(&exam, item, error))
            return false;
    }
    if (!whole)
        return true;
    g_autoptr(GPtrArray) support = package_support_files(package, NULL, error);
    return support != NULL && examine_assets(&exam, "", support, error);
}
