/* Recognising BMAD Method in its four shapes. installer/bmad/ does the rest. */
#include "package/package.h"

#include "base/limits.h"
#include "base/path.h"
#include "doc/document.h"
#include "package/layout.h"
#include "package/plugin.h"

#include <string.h>

#define AGENT_SUFFIX ".agent.yaml"

static const TreeEntry *
find_below(Tree *tree, const char *folder, const char *path)
{
    g_autofree char *whole = path_join(folder, path);

    return tree_find(tree, whole);
}

/* Other programs have a module.yaml too, but none with a `code`. */
static char *
module_code(Tree *tree, const char *folder)
{
    const TreeEntry *file = find_below(tree, folder, BMAD_MODULE_FILE);

    if (file == NULL)
        file = find_below(tree, folder, "src/" BMAD_MODULE_FILE);
    g_autoptr(GBytes) text =
        file == NULL ? NULL : tree_read(tree, file->path, LIMIT_CONFIG_BYTES, NULL);
    Slice rest = slice_without_bom(slice_of_bytes(text));

    for (Slice line; slice_next_line(&rest, &line);) {
        g_autoptr(Node) field =
            slice_has_prefix(line, "code:") ? document_parse(FORMAT_YAML, line, "", NULL) : NULL;

        if (node_get_text(field, "code") != NULL)
            return g_strdup(node_get_text(field, "code"));
    }
    return NULL;
}

BmadShape
package_bmad_shape(Tree *tree, const char *folder)
{
    if (find_below(tree, folder, "src/core/" BMAD_MODULE_FILE) != NULL ||
        find_below(tree, folder, "src/core-skills/" BMAD_MODULE_FILE) != NULL)
        return BMAD_METHOD;
    if (find_below(tree, folder, BMAD_INSTALLED_FILE) != NULL)
        return BMAD_INSTALLED;
    g_autofree char *code = module_code(tree, folder);
    return code != NULL ? BMAD_MODULE : BMAD_NONE;
}

bool
package_is_agent_file(const char *path)
{
    return g_str_has_suffix(path, AGENT_SUFFIX) && strlen(path_name(path)) > strlen(AGENT_SUFFIX);
}

char *
package_agent_name(const char *path)
{
    return g_strndup(path_name(path), strlen(path_name(path)) - strlen(AGENT_SUFFIX));
}

static char *
default_name(const Package *package)
{
    if (package->bmad == BMAD_AGENT)
        return package_agent_name(package->file);
    g_autofree char *code =
        package->bmad == BMAD_MODULE ? module_code(package->tree, package->root) : NULL;
    return g_strjoin("-", "bmad", code, NULL);
}

bool
package_read_bmad(Package *package, BmadShape shape, GError **error)
{
    const TreeEntry *file =
        shape == BMAD_AGENT ? NULL : layout_find_file(package->tree, package->root, "package.json");
    g_autoptr(Node) fields =
        file == NULL ? node_new_map() : plugin_read_json(package->tree, file->path, error);

    package->layout = LAYOUT_BMAD;
    package->bmad = shape;
    g_autofree char *name = node_get_text(fields, "name") != NULL
                                ? g_strdup(node_get_text(fields, "name"))
                                : default_name(package);
    package->name = package_name_from(name);
    package->version = g_strdup(node_get_text(fields, "version"));
    package->description = g_strdup(node_get_text(fields, "description"));
    return fields != NULL;
}

static void
add_if_there(const Package *package, const char *path, GPtrArray *paths)
{
    const TreeEntry *entry = find_below(package->tree, package->root, path);

    if (entry != NULL)
        g_ptr_array_add(paths, g_strdup(entry->path));
}

void
package_add_bmad_paths(const Package *package, GPtrArray *paths)
{
    if (package->bmad == BMAD_AGENT) {
        g_autofree char *name = package_agent_name(package->file);
        g_autofree char *sidecar = g_strconcat(name, "-sidecar", NULL);

        g_ptr_array_add(paths, g_strdup(package->file));
        add_if_there(package, sidecar, paths);
    } else if (package->bmad == BMAD_INSTALLED ||
               find_below(package->tree, package->root, BMAD_MODULE_FILE) != NULL) {
        g_ptr_array_add(paths, g_strdup(package->root));
    } else {
        add_if_there(package, "src", paths);
        add_if_there(package, "package.json", paths);
        add_if_there(package, BMAD_REMOVALS_FILE, paths);
    }
}
