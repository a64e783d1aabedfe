/* An audit's packages as a bill of materials. It holds no time, so equal locks give equal bills. */
#include "audit/audit.h"

#include "base/path.h"
#include "base/text.h"
#include "source/url.h"

#include <string.h>

#define GITHUB_SPEC "gh@"
#define WORKSPACE_REF "outfit:workspace"

static Node *
add_pair(Node *list, const char *key, const char *text, const char *other_key, const char *other)
{
    Node *pair = node_append(list, node_new_map());

    node_set_string(pair, key, text);
    node_set_string(pair, other_key, other);
    return pair;
}

static char *
package_url(const Source *source, const LockEntry *entry)
{
    g_autofree char *spec = source_describe(&(Source){source->kind, source->location, NULL, NULL});
    bool on_github = g_str_has_prefix(spec, GITHUB_SPEC);
    g_autofree char *plain = on_github ? g_ascii_strdown(spec + strlen(GITHUB_SPEC), -1)
                             : source->kind == SOURCE_NPM ? g_strdup(source->location)
                                                          : g_strdup(path_name(entry->name));
    GString *url = g_string_new(on_github                    ? "pkg:github/"
                                : source->kind == SOURCE_NPM ? "pkg:npm/"
                                                             : "pkg:generic/");

    g_string_append_uri_escaped(url, plain, "/", FALSE);
    g_string_append_uri_escaped(g_string_append_c(url, '@'), entry->revision, NULL, FALSE);
    if (source->subpath != NULL)
        g_string_append_uri_escaped(g_string_append_c(url, '#'), source->subpath, "/", FALSE);
    return g_string_free(url, FALSE);
}

static void
describe_pin(Node *component, const Resolved *resolved)
{
    const LockEntry *entry = resolved->entry;
    g_autoptr(Source) origin = entry->origin == NULL ? NULL : source_parse(entry->origin, NULL);
    const Source *source = origin != NULL ? origin : resolved->source;
    g_autofree char *purl = package_url(source, entry);
    g_autofree char *location = url_without_secrets(source->location);
    g_autofree char *url = g_uri_escape_string(location, ":/?@!$&'()*+,;=%", FALSE);

    node_set_string(component, "purl", purl);
    add_pair(node_set(component, "hashes", node_new_list()), "alg", "SHA-256", "content",
             digest_hex(&entry->digest).text);
    if (strstr(url, "://") != NULL)
        add_pair(node_set(component, "externalReferences", node_new_list()), "type",
                 source->kind == SOURCE_GIT ? "vcs" : "distribution", "url", url);
}

static Node *
describe_package(const Resolved *resolved)
{
    const LockEntry *entry = resolved->entry;
    const Package *package = resolved->package;
    Node *component = node_new_map();

    node_set_string(component, "type", "library");
    node_set_string(component, "bom-ref", entry->name);
    node_set_string(component, "name", entry->name);
    node_set_string(component, "version",
                    entry->version != NULL ? entry->version : entry->revision);
    node_set_string(component, "description", package == NULL ? NULL : package->description);
    if (resolved->remote)
        describe_pin(component, resolved);
    Node *properties = node_set(component, "properties", node_new_list());
    add_pair(properties, "name", "outfit:source", "value", entry->source);
    for (guint i = 0; package != NULL && i < length_of(package->items); i++) {
        g_autofree char *id = item_id(package->items->pdata[i]);

        add_pair(properties, "name", "outfit:item", "value", id);
    }
    return component;
}

static void
add_dependencies(Node *graph, const char *ref, const GPtrArray *dependencies)
{
    Node *entry = node_append(graph, node_new_map());
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

    node_set_string(entry, "ref", ref);
    Node *needs = node_set(entry, "dependsOn", node_new_list());
    for (guint i = 0; i < dependencies->len; i++) {
        char *name = ((const Dependency *)dependencies->pdata[i])->name;

        if (g_hash_table_add(seen, name))
            node_append(needs, node_new_string(name));
    }
}

static Node *
describe_metadata(const Audit *audit)
{
    const char *name = audit->manifest->name;
    Node *metadata = node_new_map();
    Node *tools =
        node_set(node_set(metadata, "tools", node_new_map()), "components", node_new_list());
    Node *component = node_set(metadata, "component", node_new_map());

    node_set_string(add_pair(tools, "type", "application", "name", "outfit"), "version",
                    OUTFIT_VERSION);
    node_set_string(component, "type", "application");
    node_set_string(component, "bom-ref", WORKSPACE_REF);
    node_set_string(component, "name", name != NULL ? name : path_name(audit->workspace->root));
    return metadata;
}

Node *
audit_to_cyclonedx(const Audit *audit)
{
    const GPtrArray *packages = audit->resolution->packages;
    Node *bill = node_new_map();

    node_set_string(bill, "$schema", "http://cyclonedx.org/schema/bom-1.6.schema.json");
    node_set_string(bill, "bomFormat", "CycloneDX");
    node_set_string(bill, "specVersion", "1.6");
    node_set(bill, "version", node_new_int(1));
    node_set(bill, "metadata", describe_metadata(audit));
    Node *components = node_set(bill, "components", node_new_list());
    Node *graph = node_set(bill, "dependencies", node_new_list());
    add_dependencies(graph, WORKSPACE_REF, audit->manifest->dependencies);
    for (guint i = 0; i < packages->len; i++) {
        const Resolved *resolved = packages->pdata[i];

        if (resolved->dependency == audit->resolution->own)
            continue;
        node_append(components, describe_package(resolved));
        add_dependencies(graph, resolved->entry->name, resolved->entry->requires);
    }
    return bill;
}
