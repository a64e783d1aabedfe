#include "cli/print.h"
#include "installer/opkg/takeover.h"
#include "installer/packages/project.h"
#include "package/resolve.h"

#define SHORT_REVISION 7

/* "1.2.0", "44c9b2d" or "1.2.0 (44c9b2d)". */
static char *
describe_pin(const LockEntry *entry)
{
    if (entry->version == NULL && entry->revision != NULL)
        return g_strndup(entry->revision, SHORT_REVISION);
    return entry_release(entry);
}

static Node *
pin_to_node(const LockEntry *entry)
{
    Node *node = node_new_map();

    node_set(node, "version", node_new_string(entry->version));
    node_set(node, "revision", node_new_string(entry->revision));
    return node;
}

/* A commit that touches none of the package's files is no news. */
static bool
has_moved(const Resolved *resolved)
{
    return !digest_equal(&resolved->before->digest, &resolved->entry->digest) ||
           g_strcmp0(resolved->before->version, resolved->entry->version) != 0;
}

static void
add_row(Node *list, Table *table, const Resolved *resolved, const char *newest)
{
    Node *row = node_append(list, node_new_map());
    g_autofree char *locked = describe_pin(resolved->before);
    g_autofree char *available = has_moved(resolved) ? describe_pin(resolved->entry) : NULL;

    node_set_string(row, "name", resolved->entry->name);
    node_set(row, "locked", pin_to_node(resolved->before));
    node_set(row, "available", available != NULL ? pin_to_node(resolved->entry) : node_new_null());
    node_set(row, "outOfRange", node_new_string(newest));
    table_add(table, STYLE_BOLD, resolved->entry->name, locked, available != NULL ? available : "-",
              newest != NULL ? newest : "-", NULL);
}

static bool
report(Invocation *call, Resolver *resolver, const Resolution *resolution, GError **error)
{
    Node *list = node_set(call->data, "packages", node_new_list());
    g_autoptr(Table) table = table_new();
    guint moved = 0;

    table_add(table, STYLE_DIM, "Package", "Locked", "Available", "Out of range", NULL);
    for (guint i = 0; i < resolution->packages->len; i++) {
        const Resolved *resolved = resolution->packages->pdata[i];
        g_autofree char *newest = NULL;

        if (!resolved->remote || resolved->before == NULL ||
            (call->arguments->len > 0 && !strings_contain(call->arguments, resolved->entry->name)))
            continue;
        if (!resolver_newest_version(resolver, resolved, &newest, error))
            return false;
        moved += has_moved(resolved);
        if (has_moved(resolved) || newest != NULL)
            add_row(list, table, resolved, newest);
    }
    if (node_length(list) == 0) {
        print_line(call, "Everything is up to date.");
        return true;
    }
    table_print(call, table, 0);
    print_gap(call);
    print_line(call, moved > 0 ? "To take what is available: outfit update"
                               : "To take a newer version, widen its range in " MANIFEST_PATH);
    return true;
}

static bool
run(Invocation *call, GError **error)
{
    const ResolveOptions options = {.update_all = call->arguments->len == 0,
                                    .update = call->arguments};
    g_autoptr(Manifest) manifest = manifest_load(call->workspace, error);
    g_autoptr(Lock) lock = manifest == NULL ? NULL : lock_load(call->workspace, error);

    if (lock == NULL || !takeover_check_done(call->workspace, error))
        return false;
    g_autoptr(Resolver) resolver = resolver_new(call->workspace, lock);
    g_autoptr(Resolution) resolution = resolver_resolve(resolver, manifest, &options, error);
    if (call->workspace->offline)
        notes_add(call->workspace->notes, NOTE_INFO, NULL, NULL,
                  "Offline: this is what the sources said when they were last asked.");
    return resolution != NULL && report(call, resolver, resolution, error);
}

const Command cmd_outdated = {
    .name = "outdated",
    .group = GROUP_USE,
    .arguments = "[PACKAGE...]",
    .most_arguments = ANY_NUMBER,
    .summary = "Show which packages have changed upstream",
    .description = "Asks each remote source what `outfit update` would install, and lists the "
                   "packages whose files or version would change. A newer release that the "
                   "manifest's range rules out is shown as out of range.\n\n"
                   "It changes nothing in the workspace.",
    .examples = "outfit outdated\noutfit outdated superpowers --json",
    .run = run,
};
