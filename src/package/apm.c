#include "package/apm.h"

#include "base/path.h"
#include "base/text.h"
#include "package/layout.h"

#include <string.h>

/* "[host/]owner/repo[/path][#ref]", a git URL or a path. */
static Source *
parse_address(const char *address, GError **error)
{
    if (strchr("./~", *address) != NULL || strstr(address, "://") != NULL ||
        g_str_has_prefix(address, "git@"))
        return source_parse(address, error);

    g_auto(GStrv) halves = g_strsplit(address, "#", 2);
    bool has_host = halves[0][strcspn(halves[0], "./")] == '.';
    g_autofree char *full = g_strconcat(has_host ? "" : "github.com/", halves[0], NULL);
    g_auto(GStrv) parts = g_strsplit(full, "/", 4);
    if (g_strv_length(parts) < 3) {
        fail(error, E_INVALID, "\"%s\" is not OWNER/REPO, a git URL or a path", address);
        return NULL;
    }
    g_autofree char *url = g_strdup_printf("https://%s/%s/%s%s", parts[0], parts[1], parts[2],
                                           g_str_has_suffix(parts[2], ".git") ? "" : ".git");
    return source_new(SOURCE_GIT, url, halves[1], parts[3]);
}

static Source *
read_source(const Node *entry, const char *root, GError **error)
{
    const char *git = node_is(entry, NODE_MAP) ? node_get_text(entry, "git") : node_text(entry);
    const char *path = node_get_text(entry, "path");
    const char *ref = node_get_text(entry, "ref");

    if (path != NULL && (git == NULL || g_str_equal(git, "parent"))) {
        g_autofree char *way = git == NULL ? g_strdup(path) : path_relative(root, path);

        return source_new(SOURCE_PATH, way, NULL, NULL);
    }
    if (git == NULL) {
        fail(error, E_INVALID, "only git and path dependencies of an APM package can be followed");
        return NULL;
    }
    g_autoptr(Source) source = parse_address(git, error);
    return source == NULL
               ? NULL
               : source_new(source->kind, source->location, ref != NULL ? ref : source->ref,
                            path != NULL ? path : source->subpath);
}

bool
apm_read_dependencies(const Node *manifest, const char *file, const char *root,
                      GPtrArray *dependencies, GError **error)
{
    const Node *list = node_get(node_get(manifest, "dependencies"), "apm");

    for (guint i = 0; i < node_length(list); i++) {
        const Node *entry = node_at(list, i);
        const char *alias = node_get_text(entry, "alias");
        Source *source = read_source(entry, root, error);

        if (source == NULL) {
            g_prefix_error(error, "%s:%u: ", file, entry->line);
            return false;
        }
        g_autofree char *label = layout_label(source);
        g_autofree char *name = layout_name_of_label(alias != NULL ? alias : label);
        g_autoptr(GPtrArray) skills = node_strings(node_get(entry, "skills"));
        Dependency *dependency = dependency_new(name, source);
        for (guint k = 0; k < skills->len; k++)
            g_ptr_array_add(dependency->only, path_join(kind_key(KIND_SKILL), skills->pdata[k]));
        g_ptr_array_add(dependencies, dependency);
    }
    return true;
}

void
apm_restate_servers(Node *manifest)
{
    const Node *list = node_get(node_get(manifest, "dependencies"), "mcp");
    g_autoptr(Node) servers = node_new_map();

    for (guint i = 0; i < node_length(list); i++) {
        const Node *entry = node_at(list, i);
        const char *name = node_is(entry, NODE_MAP) ? node_get_text(entry, "name") : entry->text;

        if (name == NULL)
            continue;
        /* One that is only a name in a registry stays, to be reported as unusable. */
        Node *server = node_set(servers, path_name(name),
                                node_is(entry, NODE_MAP) ? node_copy(entry) : node_new_map());
        node_set_string(server, "type", node_get_text(entry, "transport"));
        node_unset(server, "name");
        node_unset(server, "registry");
        node_unset(server, "transport");
    }
    if (node_length(servers) > 0)
        node_set(manifest, "mcpServers", g_steal_pointer(&servers));
}
