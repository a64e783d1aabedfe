#include "cli/inspect.h"
#include "cli/print.h"
#include "installer/packages/health.h"

#define FAULTS_SHOWN 20

static void
show_platform(const Invocation *call, const Platform *platform)
{
    bool in_use = platform->detected && platform->enabled;

    print_part(call, in_use ? STYLE_GOOD : STYLE_DIM, "  %s", in_use ? "✓" : "✗");
    print_part(call, in_use ? STYLE_PLAIN : STYLE_DIM, " %s", platform->name);
    if (platform->detected)
        print_part(call, STYLE_PLAIN, " (%s)", platform->signal);
    print_line(call, "%s", platform->enabled ? "" : " [disabled]");
}

static void
show_platforms(Invocation *call, const GPtrArray *platforms)
{
    Node *list = node_set(call->data, "platforms", node_new_list());
    bool all = option_given(call, "all");

    print_line(call, "Detected platforms:");
    for (guint i = 0; i < platforms->len; i++) {
        const Platform *platform = platforms->pdata[i];

        if (platform->detected)
            show_platform(call, platform);
        if (!call->json)
            continue;
        Node *node = node_append(list, node_new_map());
        node_set_string(node, "id", platform->id);
        node_set_string(node, "name", platform->name);
        node_set(node, "detected", node_new_bool(platform->detected));
        node_set(node, "enabled", node_new_bool(platform->enabled));
        node_set(node, "signal", node_new_string(platform->signal));
    }
    for (guint i = 0; i < platforms->len; i++) {
        const Platform *platform = platforms->pdata[i];

        if (!platform->detected && (all || platform->well_known || !platform->enabled))
            show_platform(call, platform);
    }
}

static void
show_packages(Invocation *call, const Project *project, const Health *health)
{
    Node *list = node_set(call->data, "packages", node_new_list());
    g_autoptr(Table) table = table_new();

    for (guint i = 0; i < health->owners->len; i++) {
        const char *name = health->owners->pdata[i];
        const LockEntry *entry = lock_find(project->lock, name);
        g_autofree char *title = project_title_of(project, name);
        State state = health_state(health, name);
        Node *node = node_append(list, node_new_map());

        node_set_string(node, "name", name);
        node_set_string(node, "version", entry == NULL ? NULL : entry->version);
        node_set_string(node, "status", state_name(state));
        table_add(table, state == STATE_IN_SYNC ? STYLE_PLAIN : STYLE_WARN, title,
                  state_name(state), NULL);
    }
    node_set(call->data, "tokens", node_copy(health->tokens));
    print_gap(call);
    if (health->owners->len == 0) {
        print_line(call, "No package is installed.");
        print_line(call, "  outfit install SOURCE   adds one, such as gh@obra/superpowers");
        print_line(call,
                   "  outfit import           shares what one tool already has with the others");
        return;
    }
    print_line(call, "Packages:");
    table_print(call, table, 2);
}

static void
show_faults(Invocation *call, const GPtrArray *faults)
{
    Node *list = node_set(call->data, "findings", node_new_list());
    guint shown = call->verbose ? faults->len : MIN(faults->len, FAULTS_SHOWN);

    if (faults->len > 0)
        print_gap(call);
    for (guint i = 0; i < faults->len; i++) {
        const Fault *fault = faults->pdata[i];
        const Fault *next = i + 1 < shown ? faults->pdata[i + 1] : NULL;
        Node *node = node_append(list, node_new_map());

        node_set_string(node, "package", fault->owner);
        node_set_string(node, "status", state_name(fault->state));
        node_set_string(node, "path", fault->path);
        node_set_string(node, "problem", fault->problem);
        node_set_string(node, "fix", fault->fix);
        if (i >= shown)
            continue;
        if (fault->path != NULL)
            print_part(call, STYLE_BOLD, "%s ", fault->path);
        print_line(call, "%s", fault->problem);
        if (next == NULL || !g_str_equal(next->fix, fault->fix))
            print_line(call, "  To fix: %s", fault->fix);
    }
    if (shown < faults->len)
        print_line(call, "And %u more; -v shows all.", faults->len - shown);
}

static bool
run(Invocation *call, GError **error)
{
    g_auto(Inspection) inspection = {0};

    if (!inspection_open(&inspection, call, error))
        return false;
    g_autoptr(Health) health = health_check(inspection.project);
    show_platforms(call, platforms_all(inspection.project->platforms));
    show_packages(call, inspection.project, health);
    show_faults(call, health->faults);
    if (call->called == NULL)
        print_part(call, STYLE_DIM, "\n\"outfit help\" lists the commands.\n");
    if (!option_given(call, "check") || health->faults->len == 0)
        return true;
    const Fault *first = health->faults->pdata[0];
    fail(error, E_FINDINGS, "the check found %u problem%s", health->faults->len,
         plural(health->faults->len));
    if (call->quiet)
        error_advise(error, "%s%s%s. To fix: %s", first->path == NULL ? "" : first->path,
                     first->path == NULL ? "" : " ", first->problem, first->fix);
    return false;
}

static const Option OPTIONS[] = {
    {"check", 0, OPTION_FLAG, NULL,
     "Exit with 1 if anything has drifted or is over the context budget", NULL},
    {"all", 'a', OPTION_FLAG, NULL, "List every platform, not only the best known", NULL},
    {0},
};

const Command cmd_status = {
    .name = "status",
    .group = GROUP_SEE,
    .summary = "Show the detected tools and the state of each package",
    .description =
        "Shows which tools are detected, and each package as in sync, modified (you edited "
        "a file), missing (a file is gone) or outdated (its source, the manifest or the "
        "lock moved on). It never uses the network.",
    .examples = "outfit status\n"
                "outfit status --check",
    .options = OPTIONS,
    .run = run,
};
