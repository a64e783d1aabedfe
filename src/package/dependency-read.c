/* A manifest's entry to a Dependency. */
#include "package/dependency.h"

#include "base/path.h"
#include "base/text.h"
#include "package/fields.h"

#include <string.h>

static const char *const KEYS[] = {
    "name",     "version",      "url",          "base",    "path",      "npm",    "archive",
    "registry", "plugin",       "only",         "exclude", "platforms", "naming", "namespace",
    "no-exec",  "settings",     "rules",        "agents",  "commands",  "skills", "mcp",
    "hooks",    "permissions",  "instructions", "ignore",  "files",     "git",    "ref",
    "include",  "subdirectory", NULL,
};

static const char *const EXCLUSION_KEYS[] = {"item", "platforms", NULL};

/* The keys that say where a package comes from. At most one of the first five is allowed. */
typedef struct {
    const char *url;
    const char *git;
    const char *npm;
    const char *archive;
    const char *registry;
    const char *version;
    const char *ref;
    const char *base;
    const char *resource; /* `path`, where it does not stand for `base`. */
} Address;

static bool
starts_with_kind(const char *path)
{
    g_autofree char *first = g_strndup(path, strcspn(path, "/"));
    Kind kind = KIND_FILE;

    return kind_from_key(first, &kind) || g_str_equal(first, "mcps");
}

static guint
count_remotes(const Address *address)
{
    return (guint)((address->url != NULL) + (address->git != NULL) + (address->npm != NULL) +
                   (address->archive != NULL) + (address->registry != NULL));
}

static Address
read_address(Fields *fields)
{
    Address address = {
        .url = fields_text(fields, "url"),
        .git = fields_text(fields, "git"),
        .npm = fields_text(fields, "npm"),
        .archive = fields_text(fields, "archive"),
        .registry = fields_text(fields, "registry"),
        .version = fields_text(fields, "version"),
        .ref = fields_text(fields, "ref"),
        .base = fields_text(fields, fields_node(fields, "base") != NULL ? "base" : "subdirectory"),
        .resource = fields_text(fields, "path"),
    };
    bool from_git = address.url != NULL || address.git != NULL;
    bool named = address.npm != NULL || address.registry != NULL;

    if (address.base == NULL && address.resource != NULL &&
        (count_remotes(&address) > 0 ? !starts_with_kind(address.resource)
                                     : address.version == NULL))
        address.base = g_steal_pointer(&address.resource);
    if (count_remotes(&address) > 1)
        fields_refuse(fields, "name", "give only one of `url`, `npm`, `archive` and `registry`");
    if (address.version != NULL && from_git)
        fields_refuse(fields, "version",
                      "`version` does not go with `url`\nPut it after the address: URL#%s",
                      address.version);
    if (address.version != NULL && !named && (address.base != NULL || address.archive != NULL))
        fields_refuse(fields, "version", "`version` does not go with a folder or an archive");
    if (address.ref != NULL && !from_git)
        fields_refuse(fields, "ref", "`ref` needs `url`");
    return address;
}

static Source *
parse_spec(Fields *fields, const char *key, const char *spec)
{
    g_autoptr(GError) error = NULL;
    Source *source = source_parse(spec, &error);

    if (source == NULL)
        fields_refuse(fields, key, "%s", error->message);
    return source;
}

static Source *
read_git_source(Fields *fields, const char *url)
{
    g_autofree char *prefixed = g_strconcat("git:", url, NULL);
    Source *source = source_parse(url, NULL);

    if (source != NULL && (source->kind == SOURCE_GIT || source->kind == SOURCE_ARCHIVE))
        return source;
    g_clear_pointer(&source, source_free);
    return parse_spec(fields, "url", prefixed);
}

static Source *
read_local_source(const char *path)
{
    g_autoptr(Source) parsed = source_parse(path, NULL);
    bool packed = parsed != NULL && parsed->kind == SOURCE_ARCHIVE;

    return source_new(packed ? SOURCE_ARCHIVE : SOURCE_PATH, path, NULL, NULL);
}

static void
descend(Fields *fields, Source *source, const char *base)
{
    g_autofree char *joined = path_join(source->subpath == NULL ? "" : source->subpath, base);
    g_autofree char *normal = path_normalize(joined);

    if (normal == NULL) {
        fields_refuse(fields, "base", "\"%s\" leads out of the source", base);
        return;
    }
    g_free(source->subpath);
    source->subpath = *normal == '\0' ? NULL : g_steal_pointer(&normal);
}

static Source *
read_source(Fields *fields, const Address *address, const char *name)
{
    const char *ref = address->ref != NULL ? address->ref : address->version;
    Source *source = NULL;

    if (address->url != NULL || address->git != NULL)
        source = read_git_source(fields, address->url != NULL ? address->url : address->git);
    else if (address->npm != NULL)
        source = source_new(SOURCE_NPM, address->npm, NULL, NULL);
    else if (address->archive != NULL)
        source = source_new(SOURCE_ARCHIVE, address->archive, NULL, NULL);
    else if (address->registry != NULL)
        source = source_new(SOURCE_REGISTRY, address->registry, NULL, NULL);
    else if (address->base != NULL)
        return read_local_source(address->base);
    else
        source = parse_spec(fields, "name", name);
    if (source != NULL && ref != NULL) {
        text_set(&source->ref, ref);
    }
    if (source != NULL && address->base != NULL)
        descend(fields, source, address->base);
    return source;
}

/* OpenPackage writes `path` from the top of the repository, or from `base`. */
static void
read_resource(Fields *fields, const Address *address, Dependency *dependency)
{
    g_autofree char *path = path_normalize(address->resource);
    const char *subpath = dependency->source->subpath;
    const char *below = path == NULL || subpath == NULL ? NULL : path_below(path, subpath);

    if (path == NULL)
        fields_refuse(fields, "path", "\"%s\" leads out of the package", address->resource);
    else if (*(below != NULL ? below : path) != '\0')
        g_ptr_array_add(dependency->only, g_strdup(below != NULL ? below : path));
}

static void
read_selections(Fields *fields, Dependency *dependency)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        g_autoptr(GPtrArray) names = strings_new();

        fields_strings(fields, kind_key(kind), names);
        for (guint i = 0; i < names->len; i++)
            g_ptr_array_add(dependency->only, path_join(kind_key(kind), names->pdata[i]));
    }
    fields_strings(fields, "only", dependency->only);
}

static void
read_exclusion(Fields *fields, const Node *node, Dependency *dependency)
{
    Fields inner = {node, fields->file, g_steal_pointer(&fields->error)};
    g_autoptr(GPtrArray) platforms = strings_new();
    const char *item = node_text(node);

    if (node_is(node, NODE_MAP)) {
        fields_check_keys(&inner, EXCLUSION_KEYS, true);
        item = fields_text(&inner, "item");
        fields_strings(&inner, "platforms", platforms);
    }
    if (item == NULL || !(starts_with_kind(item) || strchr("*{", *item) != NULL))
        fields_refuse(&inner, "item",
                      "an exclusion must name an item with its kind, such as skills/lint");
    else
        dependency_exclude(dependency, item, platforms);
    fields->error = inner.error;
}

static void
read_exclusions(Fields *fields, Dependency *dependency)
{
    const Node *value = fields_node(fields, "exclude");
    g_autoptr(Node) split = NULL;

    if (node_is(value, NODE_MAP)) {
        read_exclusion(fields, value, dependency);
        return;
    }
    if (node_text(value) != NULL) {
        g_autoptr(GPtrArray) items = strings_new();

        fields_strings(fields, "exclude", items);
        split = node_new_strings(items);
        for (guint i = 0; i < items->len; i++)
            node_at(split, i)->line = value->line;
        value = split;
    }
    for (guint i = 0; i < node_length(value); i++)
        read_exclusion(fields, node_at(value, i), dependency);
}

static void
read_options(Fields *fields, Dependency *dependency)
{
    const char *naming = fields_text(fields, "naming");
    const Node *settings = fields_node(fields, "settings");

    dependency->plugin = g_strdup(fields_text(fields, "plugin"));
    dependency->prefix = g_strdup(fields_text(fields, "namespace"));
    dependency->naming = naming == NULL ? NULL : g_ascii_strdown(naming, -1);
    dependency->no_exec = fields_bool(fields, "no-exec");
    dependency->settings = node_copy(settings);
    fields_strings(fields, "platforms", dependency->platforms);
    if (dependency->prefix != NULL && !package_name_is_valid(dependency->prefix))
        fields_refuse(fields, "namespace", "`namespace` may hold letters, digits and hyphens");
    if (naming != NULL && !g_str_equal(dependency->naming, "colon") &&
        !g_str_equal(dependency->naming, "dash"))
        fields_refuse(fields, "naming", "`naming` must be colon or dash, not \"%s\"", naming);
    if (settings != NULL && !node_is(settings, NODE_MAP))
        fields_refuse(fields, "settings", "`settings` must hold keys and values");
}

static Dependency *
read_entry(Fields *fields)
{
    fields_check_keys(fields, KEYS, true);
    const char *name = fields_text(fields, "name");
    Address address = read_address(fields);

    if (name == NULL)
        fields_refuse(fields, "name", "this dependency has no `name`");
    else if (!package_name_is_valid(name))
        fields_refuse(fields, "name",
                      "\"%s\" cannot be a package's name\nUse letters, digits and single hyphens.",
                      name);
    Source *source = fields->error != NULL ? NULL : read_source(fields, &address, name);
    if (source == NULL)
        return NULL;

    g_autofree char *lower = g_ascii_strdown(name, -1);
    Dependency *dependency = dependency_new(lower, source);
    if (address.resource != NULL)
        read_resource(fields, &address, dependency);
    read_selections(fields, dependency);
    read_exclusions(fields, dependency);
    read_options(fields, dependency);
    return dependency;
}

/* "- kit@^1.2" is short for a name and a version. */
static Dependency *
read_shorthand(Fields *fields)
{
    const char *spec = node_text(fields->map);
    g_autoptr(Source) source = spec == NULL ? NULL : source_parse(spec, NULL);

    if (source == NULL || source->kind != SOURCE_REGISTRY ||
        !package_name_is_valid(source->location)) {
        fields_refuse(fields, "name",
                      "a dependency needs keys\nWrite `- name: NAME`, with `url`, `base` or "
                      "`version` below it.");
        return NULL;
    }
    g_autofree char *name = g_ascii_strdown(source->location, -1);
    return dependency_new(name, g_steal_pointer(&source));
}

Dependency *
dependency_from_node(const Node *node, const char *file, GError **error)
{
    Fields fields = {node, file, NULL};
    g_autoptr(Dependency) dependency =
        node_is(node, NODE_MAP) ? read_entry(&fields) : read_shorthand(&fields);

    if (!fields_finish(&fields, error))
        return NULL;
    dependency->line = node->line;
    return g_steal_pointer(&dependency);
}
