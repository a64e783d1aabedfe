#include "installer/bmad/distribution.h"

#include "base/limits.h"
#include "base/path.h"

#include <string.h>

static void
module_free(gpointer data)
{
    Module *module = data;

    g_free(module->code);
    g_free(module->folder);
    node_free(module->definition);
    node_free(module->config);
    g_free(module);
}

void
distribution_free(Distribution *distribution)
{
    if (distribution == NULL)
        return;
    g_ptr_array_unref(distribution->modules);
    g_free(distribution);
}

bool
bmad_check_name(const char *name, const char *file, GError **error)
{
    if (*name != '\0' && *name != '.' && strpbrk(name, "/:") == NULL &&
        strstr(name, "..") == NULL && path_is_safe(name))
        return true;
    return fail_at(error, E_UNSAFE, file, 0,
                   "\"%s\" cannot be part of a file name\n"
                   "Use a name without slashes, colons and \"..\".",
                   name);
}

static const TreeEntry *
find_below(const Distribution *distribution, const char *path)
{
    g_autofree char *whole = path_join(distribution->package->root, path);

    return tree_find(distribution->package->tree, whole);
}

char *
distribution_text(const Distribution *distribution, const char *path)
{
    const TreeEntry *file = find_below(distribution, path);
    g_autoptr(GBytes) bytes =
        file == NULL ? NULL
                     : tree_read(distribution->package->tree, file->path, LIMIT_CONFIG_BYTES, NULL);

    return bytes == NULL ? NULL : slice_dup(slice_without_bom(slice_of_bytes(bytes)));
}

Node *
distribution_parse(const Distribution *distribution, const char *path, GError **error)
{
    g_autoptr(GBytes) text =
        tree_read(distribution->package->tree, path, LIMIT_CONFIG_BYTES, error);

    return text == NULL ? NULL
                        : document_parse(format_of_path(path), slice_of_bytes(text), path, error);
}

Module *
module_find(const GPtrArray *modules, const char *code)
{
    for (guint i = 0; i < modules->len; i++) {
        Module *module = modules->pdata[i];

        if (g_str_equal(module->code, code))
            return module;
    }
    return NULL;
}

GPtrArray *
module_codes(const GPtrArray *modules)
{
    GPtrArray *codes = g_ptr_array_new();

    for (guint i = 0; i < modules->len; i++)
        g_ptr_array_add(codes, ((Module *)modules->pdata[i])->code);
    return codes;
}

static Module *
add_module(Distribution *distribution, const char *code, const char *folder)
{
    Module *module = g_new0(Module, 1);

    module->code = g_strdup(code);
    module->folder = g_strdup(folder);
    g_ptr_array_insert(distribution->modules, g_str_equal(code, CORE_MODULE) ? 0 : -1, module);
    return module;
}

/* Does nothing where `folder` is no module. */
static bool
read_module(Distribution *distribution, const char *folder, GError **error)
{
    g_autofree char *file = path_join(folder, BMAD_MODULE_FILE);

    if (tree_find(distribution->package->tree, file) == NULL)
        return true;
    g_autoptr(Node) definition = distribution_parse(distribution, file, error);
    const char *code = node_get_text(definition, "code");
    if (definition == NULL)
        return false;
    if (code == NULL)
        return fail_at(error, E_INVALID, file, 0, "a module needs a `code`");
    if (!bmad_check_name(code, file, error))
        return false;
    if (*code == '_' || module_find(distribution->modules, code) != NULL)
        return fail_at(error, E_CONFLICT, file, 0, "the code \"%s\" is taken", code);
    Module *module = add_module(distribution, code, folder);
    module->definition = g_steal_pointer(&definition);
    return true;
}

static bool
read_modules_in(Distribution *distribution, const char *path, GError **error)
{
    g_autofree char *folder = path_join(distribution->package->root, path);
    const GPtrArray *entries = tree_list(distribution->package->tree, folder);

    for (guint i = 0; i < entries->len; i++) {
        const TreeEntry *entry = entries->pdata[i];

        if (entry->is_folder && !read_module(distribution, entry->path, error))
            return false;
    }
    return true;
}

static bool
read_method(Distribution *distribution, GError **error)
{
    const char *version = distribution->package->version;

    if (find_below(distribution, "src/core-skills") != NULL)
        distribution->generation = GENERATION_SKILLS;
    else if (find_below(distribution, "src/modules") != NULL ||
             (version != NULL && strstr(version, "alpha") != NULL))
        distribution->generation = GENERATION_ALPHA;
    if (!read_modules_in(distribution, "src", error) ||
        !read_modules_in(distribution, "src/modules", error))
        return false;
    return module_find(distribution->modules, CORE_MODULE) != NULL ||
           fail(error, E_INVALID, "%s has no module with the code \"" CORE_MODULE "\"",
                distribution->package->name);
}

static bool
read_installed(Distribution *distribution, GError **error)
{
    const Package *package = distribution->package;
    const GPtrArray *entries = tree_list(package->tree, package->root);
    g_autofree char *file = path_join(package->root, BMAD_INSTALLED_FILE);
    g_autoptr(Node) manifest = distribution_parse(distribution, file, error);

    if (find_below(distribution, "_config/skill-manifest.csv") != NULL)
        distribution->generation = GENERATION_SKILLS;
    else if (node_is(node_at(node_get(manifest, "modules"), 0), NODE_STRING))
        distribution->generation = GENERATION_ALPHA;
    for (guint i = 0; i < entries->len; i++) {
        const TreeEntry *entry = entries->pdata[i];

        if (entry->is_folder && *entry->name != '_' && bmad_check_name(entry->name, "", NULL))
            add_module(distribution, entry->name, entry->path);
    }
    return manifest != NULL;
}

static bool
read_shape(Distribution *distribution, GError **error)
{
    const Package *package = distribution->package;
    g_autofree char *inner = path_join(package->root, "src");

    switch (package->bmad) {
    case BMAD_METHOD:
        return read_method(distribution, error);
    case BMAD_INSTALLED:
        return read_installed(distribution, error);
    case BMAD_MODULE:
        return read_module(
            distribution,
            find_below(distribution, BMAD_MODULE_FILE) != NULL ? package->root : inner, error);
    default:
        add_module(distribution, CUSTOM_MODULE, package->root);
        return true;
    }
}

Distribution *
distribution_open(const Package *package, GError **error)
{
    g_autoptr(Distribution) distribution = g_new(Distribution, 1);

    *distribution =
        (Distribution){package, GENERATION_STABLE, g_ptr_array_new_with_free_func(module_free)};
    return read_shape(distribution, error) ? g_steal_pointer(&distribution) : NULL;
}

static bool
check_codes(const Distribution *distribution, const GPtrArray *codes, GError **error)
{
    g_autoptr(GPtrArray) offered = module_codes(distribution->modules);
    g_autofree char *listed = strings_join(offered, ", ");

    for (guint i = 0; i < codes->len; i++) {
        if (!strings_contain(offered, codes->pdata[i]))
            return fail(error, E_NOT_FOUND,
                        "%s has no module \"%s\"\nChoose with --modules among: %s",
                        distribution->package->name, (const char *)codes->pdata[i], listed);
    }
    return true;
}

GPtrArray *
distribution_choose(const Distribution *distribution, const Node *codes, GError **error)
{
    g_autoptr(GPtrArray) asked = node_strings(codes);

    if (!check_codes(distribution, asked, error))
        return NULL;
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < distribution->modules->len; i++) {
        Module *module = distribution->modules->pdata[i];
        bool by_default = distribution->package->bmad != BMAD_METHOD ||
                          node_get_bool(module->definition, "default_selected", false);

        if (g_str_equal(module->code, CORE_MODULE) ||
            (codes == NULL ? by_default : strings_contain(asked, module->code)))
            g_ptr_array_add(chosen, module);
    }
    return chosen;
}
