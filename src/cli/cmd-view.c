#include "base/path.h"
#include "cli/account-options.h"
#include "cli/print.h"
#include "dialect/prose.h"
#include "publish/preview.h"

#include <string.h>

static Node *
describe_item(const Item *item)
{
    g_autofree char *folder = path_parent(item->path);
    Node *entry = node_new_map();

    node_set_string(entry, "kind", kind_key(item->kind));
    node_set_string(entry, "name", item->name);
    node_set_string(entry, "description", item->prose == NULL ? NULL : item->prose->description);
    node_set_string(entry, "platform", item->only_for);
    Node *files = node_set(entry, "files", node_new_list());
    node_append(files, node_new_string(item->path));
    for (guint i = 0; i < length_of(item->assets); i++) {
        g_autofree char *path = path_join(folder, ((const Asset *)item->assets->pdata[i])->path);

        node_append(files, node_new_string(path));
    }
    return entry;
}

static Node *
describe_package(const Preview *preview, guint index)
{
    const Package *package = preview->packages->pdata[index];
    const Dependency *dependency = preview->dependencies->pdata[index];
    const LockEntry *locked = lock_find(preview->lock, dependency->name);
    g_autofree char *source = source_describe(dependency->source);
    Node *entry = node_new_map();

    node_set_string(entry, "name", package->name);
    node_set_string(entry, "version", package->version);
    node_set_string(entry, "description", package->description);
    node_set_string(entry, "source", source);
    node_set_string(entry, "revision", locked == NULL ? NULL : locked->revision);
    Node *dependencies = node_set(entry, "dependencies", node_new_list());
    for (guint i = 0; i < length_of(package->dependencies); i++) {
        g_autofree char *spec =
            source_describe(((Dependency *)package->dependencies->pdata[i])->source);

        node_append(dependencies, node_new_string(spec));
    }
    Node *items = node_set(entry, "items", node_new_list());
    for (guint i = 0; i < package->items->len; i++)
        node_append(items, describe_item(package->items->pdata[i]));
    return entry;
}

static void
print_items(const Invocation *call, const Node *items)
{
    g_autoptr(Table) table = table_new();

    for (guint i = 0; i < node_length(items); i++) {
        const Node *item = node_at(items, i);
        const Node *files = option_given(call, "files") ? node_get(item, "files") : NULL;
        const char *description = node_get_text(item, "description");
        g_autofree char *id = path_join(node_get_text(item, "kind"), node_get_text(item, "name"));
        g_autofree char *line =
            description == NULL ? NULL : g_strndup(description, strcspn(description, "\n"));

        if (files == NULL)
            table_add(table, STYLE_PLAIN, id, line, NULL);
        for (guint j = 0; j < node_length(files); j++)
            table_add(table, STYLE_PLAIN, j == 0 ? id : "", node_text(node_at(files, j)), NULL);
    }
    table_print(call, table, 2);
}

static void
print_package(const Invocation *call, const Node *package)
{
    const char *version = node_get_text(package, "version");
    const char *revision = node_get_text(package, "revision");
    g_autoptr(GPtrArray) dependencies = node_strings(node_get(package, "dependencies"));
    g_autofree char *needs = strings_join(dependencies, ", ");

    print_part(call, STYLE_BOLD, "%s", node_get_text(package, "name"));
    print_line(call, "%s%s", version == NULL ? "" : " ", version == NULL ? "" : version);
    if (node_get_text(package, "description") != NULL)
        print_line(call, "%s", node_get_text(package, "description"));
    print_part(call, STYLE_PLAIN, "Source: %s", node_get_text(package, "source"));
    if (revision != NULL && g_strcmp0(revision, version) != 0)
        print_part(call, STYLE_DIM, " (%.12s)", revision);
    print_gap(call);
    if (dependencies->len > 0)
        print_line(call, "Needs: %s", needs);
    print_gap(call);
    print_items(call, node_get(package, "items"));
}

static bool
run(Invocation *call, GError **error)
{
    const char *spec = argument_at(call, 0) == NULL ? "." : argument_at(call, 0);
    g_autoptr(Preview) preview =
        preview_open(call->workspace, spec, option_values(call, "plugins"), error);

    if (preview == NULL)
        return false;
    Node *packages = node_set(call->data, "packages", node_new_list());
    for (guint i = 0; i < preview->packages->len; i++) {
        if (i > 0)
            print_gap(call);
        print_package(call, node_append(packages, describe_package(preview, i)));
    }
    return true;
}

static const Option options[] = {
    {"files", 'f', OPTION_FLAG, NULL, "Show each item's files", NULL},
    {"plugins", 0, OPTION_LIST, "NAME", "Show these plugins of a marketplace", NULL},
    {"project", 0, OPTION_FLAG, NULL, "Look in the project first, as is the default", NULL},
    REGISTRY_OPTIONS,
    {0},
};

const Command cmd_view = {
    .name = "view",
    .aliases = "show",
    .group = GROUP_SEE,
    .arguments = "[PACKAGE]",
    .most_arguments = 1,
    .summary = "Show what a package holds, without installing it",
    .description = "Takes any source that install takes, or the name of an installed package, "
                   "which it shows as it is locked. With neither, it shows the current folder.",
    .examples = "outfit view gh@obra/superpowers\noutfit view @team/kit --remote\n"
                "outfit view ./kit --files",
    .options = options,
    .run = run,
};
