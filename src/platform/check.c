#include "platform/check.h"

#include "base/text.h"
#include "platform/kind.h"
#include "platform/place.h"
#include "platform/transform.h"
#include "platform/variables.h"

#define TYPE_PLACE (TYPE_STRING | TYPE_LIST | TYPE_MAP | TYPE_BOOL)

static const Field PLATFORM_FIELDS[] = {
    {.name = "name", .types = TYPE_STRING},
    {.name = "description", .types = TYPE_STRING},
    {.name = "aliases", .types = TYPE_STRINGS},
    {.name = "program", .types = TYPE_STRING},
    {.name = "rejects", .types = TYPE_MAP},
    {.name = "enabled", .types = TYPE_BOOL},
    {.name = "wellKnown", .types = TYPE_BOOL},
    {.name = "known", .types = TYPE_STRING, .choices = "client, vendor, second-hand"},
    {.name = "rootDir", .types = TYPE_STRING},
    {.name = "rootFile", .types = TYPE_STRING | TYPE_NULL},
    {.name = "detection", .types = TYPE_STRINGS},
    {.name = "reads", .types = TYPE_MAP},
    {.name = "trust", .types = TYPE_MAP},
    {.name = "variables", .types = TYPE_MAP},
    {.name = "user", .types = TYPE_MAP | TYPE_BOOL},
    {.name = "bmad", .types = TYPE_MAP},
    {.name = "flows", .types = TYPE_LIST},
    {.name = "export", .types = TYPE_LIST},
    {.name = "import", .types = TYPE_LIST},
    {0},
};

static const Field USER_FIELDS[] = {
    {.name = "rootDir", .types = TYPE_STRING},
    {.name = "rootFile", .types = TYPE_STRING | TYPE_NULL},
    {.name = "detection", .types = TYPE_STRINGS},
    {.name = "reads", .types = TYPE_MAP},
    {.name = "trust", .types = TYPE_MAP},
    {.name = "env", .types = TYPE_MAP},
    {0},
};

static const Field BMAD_FIELDS[] = {
    {.name = "id", .types = TYPE_STRING},
    {.name = "launchers", .types = TYPE_STRING},
    {.name = "sharedLaunchers", .types = TYPE_STRING, .choices = "~/.codex/prompts"},
    {.name = "naming", .types = TYPE_STRING, .choices = "colon, dash, nested, singular, agent"},
    {.name = "prefix", .types = TYPE_STRING},
    {.name = "header", .types = TYPE_MAP | TYPE_BOOL},
    {.name = "skills", .types = TYPE_STRING},
    {.name = "formerly", .types = TYPE_STRINGS},
    {0},
};

static const Field GLOBAL_FIELDS[] = {
    {.name = "description", .types = TYPE_STRING},
    {.name = "flows", .types = TYPE_LIST},
    {.name = "export", .types = TYPE_LIST},
    {.name = "import", .types = TYPE_LIST},
    {0},
};

static const Field FLOW_FIELDS[] = {
    {.name = "from", .types = TYPE_PLACE & ~TYPE_BOOL},
    {.name = "to", .types = TYPE_PLACE},
    {.name = "userTo", .types = TYPE_PLACE},
    {.name = "formerly", .types = TYPE_STRING},
    {.name = "when", .types = TYPE_MAP},
    {.name = "dialect",
     .types = TYPE_STRING,
     .choices = "rule, command, agent, skill, instructions, mcp, hooks, permissions, ignore"},
    {.name = "options", .types = TYPE_MAP},
    {.name = "userOptions", .types = TYPE_MAP},
    {.name = "importOnly", .types = TYPE_BOOL},
    {.name = "path", .types = TYPE_STRING},
    {.name = "pick", .types = TYPE_STRINGS},
    {.name = "omit", .types = TYPE_STRINGS},
    {.name = "map", .types = TYPE_LIST},
    {.name = "pipe", .types = TYPE_STRINGS},
    {.name = "embed", .types = TYPE_STRING},
    {.name = "section", .types = TYPE_STRING},
    {.name = "merge", .types = TYPE_STRING, .choices = "replace, shallow, deep, composite"},
    {.name = "fallback", .types = TYPE_BOOL},
    {.name = "description", .types = TYPE_STRING},
    {.name = "comment", .types = TYPE_STRING},
    {0},
};

static const Field CONDITION_FIELDS[] = {
    {.name = "platform", .types = TYPE_STRING | TYPE_STRINGS},
    {.name = "exists", .types = TYPE_STRING},
    {.name = "and", .types = TYPE_LIST},
    {.name = "or", .types = TYPE_LIST},
    {.name = "not", .types = TYPE_MAP},
    {.name = "$eq", .types = TYPE_LIST},
    {.name = "$ne", .types = TYPE_LIST},
    {.name = "key", .types = TYPE_ANY},
    {.name = "equals", .types = TYPE_ANY},
    {0},
};

static const Field SWITCH_FIELDS[] = {
    {.name = "field", .types = TYPE_STRING, .required = true},
    {.name = "cases", .types = TYPE_LIST, .required = true},
    {.name = "default", .types = TYPE_PLACE},
    {0},
};

static const Field CASE_FIELDS[] = {
    {.name = "pattern", .types = TYPE_STRING, .required = true},
    {.name = "value", .types = TYPE_PLACE, .required = true},
    {0},
};

static const Field PATTERN_FIELDS[] = {
    {.name = "pattern", .types = TYPE_STRING, .required = true},
    {.name = "schema", .types = TYPE_STRING},
    {0},
};

bool
is_valid_id(const char *id)
{
    g_autofree char *slug = text_slug(id);

    return *id != '\0' && g_str_equal(slug, id);
}

static void
check_project_path(Report *report, const Node *node, const char *path)
{
    g_autofree char *place = place_in_project(path);

    if (place == NULL)
        report_unsafe(report, node, "'%s' " LEADS_OUTSIDE, path);
    else if (*place == '\0')
        report_error(report, node, "'%s' names no file or folder inside the project", path);
}

static void
check_condition(Report *report, const Node *condition)
{
    if (!report_check_strictly(report, condition, "a condition", CONDITION_FIELDS))
        return;
    for (guint i = 0; i < node_length(condition); i++) {
        const Node *test = node_at(condition, i);

        if (g_str_equal(test->key, "not")) {
            check_condition(report, test);
        } else if (g_str_equal(test->key, "and") || g_str_equal(test->key, "or")) {
            for (guint j = 0; j < node_length(test); j++)
                check_condition(report, node_at(test, j));
        } else if (g_str_equal(test->key, "$eq") || g_str_equal(test->key, "$ne")) {
            if (node_length(test) != 2)
                report_error(report, test, "'%s' compares two values", test->key);
        }
    }
}

static void check_side(Report *report, const Node *side);
static void check_flow_fields(Report *report, const Node *flow);

static void
check_switch(Report *report, const Node *choice)
{
    if (!report_check_fields(report, choice, "a $switch", SWITCH_FIELDS))
        return;
    const Node *cases = node_get(choice, "cases");

    if (variables_mentioned(node_get(choice, "field"), VARIABLES_OF_FILE))
        report_error(report, choice,
                     "a path cannot switch on %s; use one flow with 'when' for each",
                     node_get_text(choice, "field"));
    for (guint i = 0; i < node_length(cases); i++) {
        if (report_check_fields(report, node_at(cases, i), "a case", CASE_FIELDS))
            check_side(report, node_get(node_at(cases, i), "value"));
    }
    check_side(report, node_get(choice, "default"));
}

/* A `from` or a `to`, in any of its shapes. Where it leads is checked once a scope is known. */
static void
check_side(Report *report, const Node *side)
{
    if (side == NULL)
        return;
    if (node_get(side, "$switch") != NULL) {
        check_switch(report, node_get(side, "$switch"));
    } else if (node_get(side, "pattern") != NULL) {
        report_check_fields(report, side, "a pattern", PATTERN_FIELDS);
    } else if (node_length(side) > 0) {
        for (guint i = 0; i < node_length(side); i++)
            (side->kind == NODE_LIST ? check_side : check_flow_fields)(report, node_at(side, i));
    } else if (side->kind == NODE_STRING ? *side->text == '\0'
                                         : g_strcmp0(node_text(side), "false") != 0) {
        report_error(report, side, "a flow needs a path here");
    }
}

/* A flow, or the fields that one of its several targets overrides. */
static void
check_flow_fields(Report *report, const Node *flow)
{
    if (!report_check_fields(report, flow, "a flow", FLOW_FIELDS))
        return;
    check_side(report, node_get(flow, "from"));
    check_side(report, node_get(flow, "to"));
    check_side(report, node_get(flow, "userTo"));
    transform_check(report, flow);
    if (node_get(flow, "when") != NULL)
        check_condition(report, node_get(flow, "when"));
}

static void
check_flow(Report *report, const Node *flow, bool is_import)
{
    check_flow_fields(report, flow);
    if (flow->kind != NODE_MAP)
        return;
    const char *tool_side = is_import ? "from" : "to";
    const char *package_side = is_import ? "to" : "from";
    bool has_dialect = node_get(flow, "dialect") != NULL;

    if (node_get(flow, tool_side) == NULL)
        report_error(report, flow, "a flow needs '%s'", tool_side);
    if (node_get(flow, package_side) == NULL && !has_dialect)
        report_error(report, flow, "a flow needs '%s' or 'dialect'", package_side);
    if (has_dialect && variables_mentioned(node_get(flow, "when"), VARIABLES_OF_FILE))
        report_error(report, flow,
                     "only a flow without 'dialect' can test the package or the file");
}

static void
check_flows(Report *report, const Node *fields)
{
    static const char *const keys[] = {"flows", "export", "import"};

    if (node_get(fields, "flows") != NULL && node_get(fields, "export") != NULL)
        report_error(report, node_get(fields, "export"),
                     "'flows' and 'export' are two names for one list; keep one");
    for (guint i = 0; i < G_N_ELEMENTS(keys); i++) {
        const Node *flows = node_get(fields, keys[i]);

        for (guint j = 0; node_is(flows, NODE_LIST) && j < node_length(flows); j++)
            check_flow(report, node_at(flows, j), g_str_equal(keys[i], "import"));
    }
}

/* Each value of `map`. With `by_kind`, its keys name kinds. */
static void
check_values(Report *report, const Node *map, guint types, bool by_kind)
{
    for (guint i = 0; node_is(map, NODE_MAP) && i < node_length(map); i++) {
        const Node *value = node_at(map, i);
        Kind kind = KIND_FILE;

        report_check_value(report, value, &(Field){.name = value->key, .types = types});
        if (by_kind && !kind_from_key(value->key, &kind))
            report_warning(report, value, "'%s' is no kind of content, so it is ignored",
                           value->key);
    }
}

static void
check_layout(Report *report, const Node *layout)
{
    check_values(report, node_get(layout, "reads"), TYPE_STRINGS, true);
    check_values(report, node_get(layout, "trust"), TYPE_STRING, true);
    check_values(report, node_get(layout, "env"), TYPE_STRING | TYPE_STRINGS, false);
}

static void
check_signals(Report *report, const Node *fields)
{
    static const char *const roots[] = {"rootDir", "rootFile"};
    const Node *detection = node_get(fields, "detection");

    for (guint i = 0; i < G_N_ELEMENTS(roots); i++) {
        const Node *root = node_get(fields, roots[i]);

        if (node_is(root, NODE_STRING))
            check_project_path(report, root, root->text);
    }
    for (guint i = 0; i < node_length(detection); i++) {
        const Node *signal = node_at(detection, i);

        if (signal->kind != NODE_STRING)
            continue;
        check_project_path(report, signal, signal->text);
        if (g_str_equal(signal->text, UNIVERSAL_ROOT_FILE))
            report_warning(report, signal,
                           UNIVERSAL_ROOT_FILE " is universal, and detects nothing");
        else if (strpbrk(signal->text, "*?") != NULL)
            report_warning(report, signal, "a signal is one path, and '%s' is taken literally",
                           signal->text);
    }
}

static void
check_bmad(Report *report, const Node *bmad)
{
    static const char *const folders[] = {"launchers", "skills"};
    const char *prefix = node_get_text(bmad, "prefix");

    if (!node_is(bmad, NODE_MAP) || !report_check_fields(report, bmad, "'bmad'", BMAD_FIELDS))
        return;
    for (guint i = 0; i < G_N_ELEMENTS(folders); i++) {
        const Node *folder = node_get(bmad, folders[i]);

        if (folder != NULL)
            check_project_path(report, folder, folder->text);
    }
    if (prefix != NULL && !is_valid_id(prefix))
        report_error(report, node_get(bmad, "prefix"),
                     "'prefix' takes lower-case letters, digits and hyphens");
}

bool
check_platform(Report *report, const Node *fields)
{
    guint errors = report->errors;
    const Node *user = node_get(fields, "user");
    const Node *name = node_get(fields, "name");
    g_autoptr(GPtrArray) aliases = node_strings(node_get(fields, "aliases"));

    report_check_fields(report, fields, "a platform", PLATFORM_FIELDS);
    if (node_is(name, NODE_STRING) && slice_trim(slice_of(name->text)).size == 0)
        report_error(report, name, "'name' must not be empty");
    for (guint i = 0; i < aliases->len; i++) {
        const char *alias = aliases->pdata[i];

        if (*alias == '\0' || strpbrk(alias, ", \t") != NULL)
            report_error(report, node_get(fields, "aliases"), "the alias '%s' is not one word",
                         alias);
    }
    check_signals(report, fields);
    check_layout(report, fields);
    check_values(report, node_get(fields, "rejects"), TYPE_STRINGS, true);
    if (node_is(user, NODE_MAP))
        report_check_fields(report, user, "'user'", USER_FIELDS);
    else if (node_get_bool(fields, "user", false))
        report_error(report, user, "'user' must be an object, or false");
    check_layout(report, user);
    check_bmad(report, node_get(fields, "bmad"));
    check_flows(report, fields);
    return report->errors == errors;
}

bool
check_global(Report *report, const Node *fields)
{
    guint errors = report->errors;

    report_check_fields(report, fields, "'global'", GLOBAL_FIELDS);
    check_flows(report, fields);
    return report->errors == errors;
}

void
check_complete(Report *report, const PlatformEntry *entry, const Node *fields)
{
    const Platform *platform = &entry->platform;
    bool has_root_file =
        platform->root_file != NULL && !g_str_equal(platform->root_file, UNIVERSAL_ROOT_FILE);

    if (platform->root_dir == NULL && !has_root_file &&
        node_get(entry->definition, "detection") == NULL)
        report_error(report, fields, "nothing would detect '%s': give it 'rootDir' or 'detection'",
                     platform->id);
    else if (platform->root_file == NULL && node_get(entry->definition, "flows") == NULL)
        report_warning(report, fields, "'%s' has no flows, so nothing is installed for it",
                       platform->id);
}

static void
check_named_platforms(Report *report, const Platforms *platforms, const Node *node, bool in_when)
{
    bool names_platforms = in_when && g_strcmp0(node->key, "platform") == 0;
    g_autoptr(GPtrArray) names = node_strings(names_platforms ? node : NULL);

    for (guint i = 0; i < names->len; i++) {
        if (platforms_find_entry(platforms, names->pdata[i]) == NULL)
            report_warning(report, node, "there is no platform '%s', so this never holds",
                           (const char *)names->pdata[i]);
    }
    for (guint i = 0; i < node_length(node); i++)
        check_named_platforms(report, platforms, node_at(node, i),
                              in_when || g_strcmp0(node->key, "when") == 0);
}

void
check_names(Report *report, const Platforms *platforms, const PlatformEntry *entry)
{
    const GPtrArray *aliases = entry->platform.aliases;
    const Node *given = node_get(entry->definition, "aliases");
    const Node where = {.line = given != NULL && given->line > 1 ? given->line : entry->line};

    check_named_platforms(report, platforms, entry->definition, false);
    for (guint i = 0; i < length_of(aliases); i++) {
        const char *alias = aliases->pdata[i];

        for (guint j = 0; j < platforms->entries->len; j++) {
            const Platform *other = platforms->entries->pdata[j];
            bool is_id = g_str_equal(other->id, alias);

            if (other != &entry->platform && (is_id || strings_contain(other->aliases, alias)))
                report_error(report, &where, "the alias '%s' of '%s' is already %s of '%s'", alias,
                             entry->platform.id, is_id ? "the id" : "an alias", other->id);
        }
    }
}
