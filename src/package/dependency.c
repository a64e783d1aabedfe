#include "package/dependency.h"

#include "base/path.h"
#include "base/text.h"
#include "source/url.h"

#include <string.h>

#define LONGEST_NAME 214

static void
exclusion_free(Exclusion *exclusion)
{
    g_free(exclusion->item);
    g_ptr_array_unref(exclusion->platforms);
    g_free(exclusion);
}

Dependency *
dependency_new(const char *name, Source *source)
{
    Dependency *dependency = g_new0(Dependency, 1);

    dependency->name = g_strdup(name);
    dependency->source = source;
    dependency->only = strings_new();
    dependency->exclude = g_ptr_array_new_with_free_func((GDestroyNotify)exclusion_free);
    dependency->platforms = strings_new();
    return dependency;
}

Dependency *
dependency_copy(const Dependency *dependency)
{
    Dependency *copy = dependency_new(dependency->name, source_copy(dependency->source));

    g_ptr_array_extend_and_steal(copy->only, strings_copy(dependency->only));
    g_ptr_array_extend_and_steal(copy->platforms, strings_copy(dependency->platforms));
    for (guint i = 0; i < dependency->exclude->len; i++) {
        const Exclusion *exclusion = dependency->exclude->pdata[i];

        dependency_exclude(copy, exclusion->item, exclusion->platforms);
    }
    copy->plugin = g_strdup(dependency->plugin);
    copy->prefix = g_strdup(dependency->prefix);
    copy->naming = g_strdup(dependency->naming);
    copy->no_exec = dependency->no_exec;
    copy->dev = dependency->dev;
    copy->settings = node_copy(dependency->settings);
    copy->line = dependency->line;
    return copy;
}

void
dependency_free(Dependency *dependency)
{
    if (dependency == NULL)
        return;
    g_clear_pointer(&dependency->source, source_free);
    g_clear_pointer(&dependency->settings, node_free);
    g_ptr_array_unref(dependency->only);
    g_ptr_array_unref(dependency->exclude);
    g_ptr_array_unref(dependency->platforms);
    g_free(dependency->name);
    g_free(dependency->plugin);
    g_free(dependency->prefix);
    g_free(dependency->naming);
    g_free(dependency);
}

GPtrArray *
dependencies_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)dependency_free);
}

void
dependency_exclude(Dependency *dependency, const char *item, const GPtrArray *platforms)
{
    Exclusion *exclusion = g_new0(Exclusion, 1);

    exclusion->item = g_strdup(item);
    exclusion->platforms = strings_copy(platforms);
    g_ptr_array_add(dependency->exclude, exclusion);
}

bool
package_name_is_valid(const char *name)
{
    for (const char *c = name; *c != '\0'; c++) {
        if (!g_ascii_isalnum(*c) && strchr("._-@/", *c) == NULL)
            return false;
    }
    return strlen(name) <= LONGEST_NAME && strchr(".-/", *name) == NULL && path_is_safe(name) &&
           strstr(name, "--") == NULL;
}

char *
package_name_from(const char *text)
{
    if (package_name_is_valid(text))
        return g_ascii_strdown(text, -1);
    g_autofree char *slug = text_slug(text);
    return *slug == '\0' ? g_strdup("package") : g_strndup(slug, LONGEST_NAME);
}

static void
write_source(const Dependency *dependency, Node *node)
{
    const Source *source = dependency->source;
    g_autofree char *location = url_without_secrets(source->location);

    if (source->kind == SOURCE_PATH) {
        g_autofree char *path = path_join(location, source->subpath == NULL ? "" : source->subpath);

        node_set_string(node, "base", path);
        return;
    }
    if (source->kind == SOURCE_GIT) {
        g_autofree char *url = g_strjoin("#", location, source->ref, NULL);

        node_set_string(node, "url", url);
    } else if (source->kind == SOURCE_ARCHIVE) {
        node_set_string(node, "archive", location);
    } else {
        if (source->kind == SOURCE_NPM)
            node_set_string(node, "npm", location);
        else if (source->subpath != NULL || !g_str_equal(location, dependency->name))
            node_set_string(node, "registry", location);
        node_set_string(node, "version", source->ref);
    }
    node_set_string(node, "base", source->subpath);
}

/* "skills/lint" goes under `skills`; what names no kind, under `only`. */
static void
write_selection(const char *id, Node *node)
{
    const char *key = "only";

    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        const char *name = path_below(id, kind_key(kind));

        if (!text_is_empty(name)) {
            key = kind_key(kind);
            id = name;
            break;
        }
    }
    node_append(node_ensure(node, key, NODE_LIST), node_new_string(id));
}

static Node *
exclusion_to_node(const Exclusion *exclusion)
{
    if (exclusion->platforms->len == 0)
        return node_new_string(exclusion->item);
    Node *node = node_new_map();
    node_set_string(node, "item", exclusion->item);
    node_set(node, "platforms", node_new_strings(exclusion->platforms));
    return node;
}

Node *
dependency_to_node(const Dependency *dependency)
{
    Node *node = node_new_map();

    node_set_string(node, "name", dependency->name);
    write_source(dependency, node);
    node_set_string(node, "plugin", dependency->plugin);
    for (guint i = 0; i < dependency->only->len; i++)
        write_selection(dependency->only->pdata[i], node);
    if (dependency->exclude->len > 0) {
        Node *list = node_set(node, "exclude", node_new_list());

        for (guint i = 0; i < dependency->exclude->len; i++)
            node_append(list, exclusion_to_node(dependency->exclude->pdata[i]));
    }
    if (dependency->platforms->len > 0)
        node_set(node, "platforms", node_new_strings(dependency->platforms));
    node_set_string(node, "namespace", dependency->prefix);
    node_set_string(node, "naming", dependency->naming);
    if (dependency->no_exec)
        node_set(node, "no-exec", node_new_bool(true));
    if (dependency->settings != NULL)
        node_set(node, "settings", node_copy(dependency->settings));
    return node;
}
