#include "base/fs.h"
#include "base/path.h"
#include "base/text.h"
#include "platform/target.h"
#include "platform/transform.h"

#include <glib/gstdio.h>

typedef struct {
    Workspace workspace;
    Platforms *platforms;
} Fixture;

/* `overrides` is the text of the workspace's platforms.jsonc. */
static void
set_up(Fixture *fixture, const void *overrides)
{
    Workspace *workspace = &fixture->workspace;

    workspace->root = g_dir_make_tmp("outfit-XXXXXX", NULL);
    workspace->home = path_join(workspace->root, "home");
    g_autofree char *folder = workspace_path(workspace, OWN_FOLDER);
    g_autofree char *file = workspace_path(workspace, PLATFORMS_PATH);

    g_assert_cmpint(g_mkdir(folder, 0700), ==, 0);
    g_assert_true(g_file_set_contents(file, overrides, -1, NULL));
    fixture->platforms = platforms_load(workspace, NULL);
    g_assert_nonnull(fixture->platforms);
}

static void
tear_down(Fixture *fixture, G_GNUC_UNUSED const void *overrides)
{
    platforms_free(fixture->platforms);
    g_assert_true(fs_remove_tree(fixture->workspace.root, NULL));
    g_free(fixture->workspace.root);
    g_free(fixture->workspace.home);
}

static const Target *
target_of(Fixture *fixture, const char *id)
{
    g_autoptr(GPtrArray) ids = strings_new();
    g_autoptr(GError) error = NULL;

    strings_add_once(ids, id);
    const Targets *targets =
        platforms_targets(fixture->platforms, &fixture->workspace, ids, &error);

    g_assert_no_error(error);
    return targets->list->pdata[1];
}

static char *
imported_as(const Target *target, const char *path)
{
    char *universal = NULL;

    for (guint i = 0; i < target->imports->len && universal == NULL; i++)
        universal = route_map(target->imports->pdata[i], path);
    return universal;
}

static void
test_imports_invert_every_export(Fixture *fixture, G_GNUC_UNUSED const void *overrides)
{
    static const char *const samples[] = {
        [KIND_RULE] = "rules/a.b.md",      [KIND_COMMAND] = "commands/c.md",
        [KIND_AGENT] = "agents/d.md",      [KIND_SKILL] = "skills/e/scripts/.f",
        [KIND_INSTRUCTIONS] = "AGENTS.md",
    };
    const GPtrArray *all = platforms_all(fixture->platforms);

    for (guint i = 0; i < all->len; i++) {
        const Target *target = target_of(fixture, ((const Platform *)all->pdata[i])->id);

        for (Kind kind = 0; kind < G_N_ELEMENTS(samples); kind++) {
            const Route *route = target_route(target, kind);

            /* Some tools keep all their agents in one file. */
            if (route == NULL || (kind == KIND_AGENT && strchr(route->to, '*') == NULL))
                continue;
            g_autofree char *written = route_map(route, samples[kind]);
            g_autofree char *back = imported_as(target, written);

            g_assert_cmpstr(back, ==, samples[kind]);
        }
    }
}

static void
test_imports_know_older_places(Fixture *fixture, G_GNUC_UNUSED const void *overrides)
{
    const Target *windsurf = target_of(fixture, "windsurf");
    g_autofree char *rule = imported_as(windsurf, ".windsurf/rules/a/b.md");
    g_autofree char *workflow = imported_as(windsurf, ".windsurf/workflows/c.md");

    g_assert_cmpstr(rule, ==, "rules/a/b.md");
    g_assert_cmpstr(workflow, ==, "commands/c.md");
    g_assert_null(target_route(windsurf, KIND_COMMAND));
}

static void
test_a_flat_folder_keeps_names_apart(Fixture *fixture, G_GNUC_UNUSED const void *overrides)
{
    const Route *route = target_route(target_of(fixture, "gemini"), KIND_AGENT);
    g_autofree char *path = route_map(route, "agents/a/b/c.md");

    g_assert_cmpstr(path, ==, ".gemini/agents/a-b-c.md");
}

static const char OWN_IMPORT[] =
    "{\"cursor\": {\"import\": [{\"from\": \"{rootDir}/c.toml\", \"to\": \"mcp.jsonc\","
    "\"map\": [{\"$rename\": {\"servers\": \"mcpServers\"}}]}]}}";

static void
test_an_import_flow_transforms(Fixture *fixture, G_GNUC_UNUSED const void *overrides)
{
    const Target *cursor = target_of(fixture, "cursor");

    g_assert_cmpuint(cursor->imports->len, ==, 1);
    const Route *route = cursor->imports->pdata[0];
    g_autofree char *universal = route_map(route, ".cursor/c.toml");
    const Transform transform = {.flow = route->flow, .from = ".cursor/c.toml", .to = universal};
    g_autoptr(Content) given = content_new_take(g_string_new("servers = 1\n"));
    g_autoptr(Content) result = transform_apply(&transform, given, NULL);
    g_autoptr(GBytes) bytes = content_read(result, NULL);
    g_autofree char *text = slice_dup(slice_of_bytes(bytes));

    g_assert_cmpint(route->kind, ==, KIND_MCP);
    g_assert_cmpstr(text, ==, "{\n  \"mcpServers\": 1\n}\n");
}

int
main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/imports/invert", Fixture, "{}", set_up, test_imports_invert_every_export,
               tear_down);
    g_test_add("/imports/older", Fixture, "{}", set_up, test_imports_know_older_places, tear_down);
    g_test_add("/imports/own", Fixture, OWN_IMPORT, set_up, test_an_import_flow_transforms,
               tear_down);
    g_test_add("/routes/flat", Fixture, "{}", set_up, test_a_flat_folder_keeps_names_apart,
               tear_down);
    return g_test_run();
}
