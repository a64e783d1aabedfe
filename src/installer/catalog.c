#include "installer/catalog.h"

#include "base/parallel.h"
#include "installer/bmad/bmad.h"
#include "installer/packages/packages.h"
#include "installer/plugins/executable.h"
#include "installer/setup/setup.h"

#define DETECTS_AT_ONCE 16

static const struct {
    const Installer *installer;
    const char *command;
} built_ins[] = {
    {&PACKAGE_INSTALLER, "install"},
    {&SETUP_INSTALLER, "setup"},
    {&BMAD_INSTALLER, "install"},
};

typedef struct {
    const GPtrArray *catalog;
    const Workspace *workspace;
} Survey;

static void
listing_free(gpointer data)
{
    Listing *listing = data;

    g_free(listing->id);
    g_free(listing->program);
    plugin_free(listing->plugin);
    node_free(listing->detected);
    g_clear_error(&listing->error);
    g_free(listing);
}

static Listing *
add_listing(GPtrArray *catalog, const char *id)
{
    Listing *listing = g_new0(Listing, 1);

    listing->id = g_strdup(id);
    g_ptr_array_add(catalog, listing);
    return listing;
}

static gboolean
add_plugin(gpointer id, gpointer program, gpointer catalog)
{
    add_listing(catalog, id)->program = g_strdup(program);
    return FALSE;
}

GPtrArray *
catalog_list(const Workspace *workspace)
{
    GPtrArray *catalog = g_ptr_array_new_with_free_func(listing_free);
    g_autoptr(GTree) programs = executables_find(workspace);

    for (gsize i = 0; i < G_N_ELEMENTS(built_ins); i++) {
        Listing *listing = add_listing(catalog, built_ins[i].installer->id);

        listing->installer = built_ins[i].installer;
        listing->command = built_ins[i].command;
        g_tree_remove(programs, listing->id);
    }
    g_tree_foreach(programs, add_plugin, catalog);
    return catalog;
}

static bool
listing_load(Listing *listing, const Workspace *workspace, GError **error)
{
    if (listing->installer == NULL) {
        listing->plugin = executable_load(workspace, listing->id, listing->program, error);
        listing->installer = listing->plugin;
    }
    return listing->installer != NULL;
}

Listing *
catalog_find(const GPtrArray *catalog, const Workspace *workspace, const char *id, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();

    for (guint i = 0; i < catalog->len; i++) {
        Listing *listing = catalog->pdata[i];

        if (g_str_equal(listing->id, id))
            return listing_load(listing, workspace, error) ? listing : NULL;
        g_ptr_array_add(ids, listing->id);
    }
    const char *meant = text_suggest(id, ids);
    fail(error, E_NOT_FOUND, "there is no installer \"%s\"", id);
    if (meant != NULL)
        error_advise(error, "Did you mean \"%s\"?", meant);
    error_advise(
        error, "A plugin is an executable " PROGRAM_PREFIX "%s on PATH, outside the project.", id);
    return NULL;
}

static bool
detect_one(guint index, void *data, GError **error G_GNUC_UNUSED)
{
    const Survey *survey = data;
    Listing *listing = survey->catalog->pdata[index];

    if (listing_load(listing, survey->workspace, &listing->error))
        listing->detected =
            lifecycle_detect(listing->installer, survey->workspace, &listing->error);
    return true;
}

void
catalog_detect(const GPtrArray *catalog, const Workspace *workspace)
{
    Survey survey = {catalog, workspace};

    parallel_wait(catalog->len, DETECTS_AT_ONCE, detect_one, &survey, NULL);
}
