#include "author/manifests.h"
#include "cli/authoring.h"

static const struct {
    const char *option;
    const char *key;
} TEXTS[] = {
    {"name", "name"},     {"ver", "version"},     {"description", "description"},
    {"author", "author"}, {"license", "license"}, {"homepage", "homepage"},
};

static Node *
read_keywords(const GPtrArray *values)
{
    g_autofree char *joined = strings_join(values, ",");
    g_autoptr(GPtrArray) words = strings_split(g_strdelimit(joined, " ", ','));
    g_autoptr(GPtrArray) keywords = strings_new();

    strings_add_missing(keywords, words);
    return keywords->len == 0 ? node_new_null() : node_new_strings(keywords);
}

static bool
read_fields(const Invocation *call, Node *fields, GError **error)
{
    const char *hidden = option_value(call, "private");
    int truth = hidden == NULL ? 0 : choice_index(hidden, "false|true", "--private", error);

    if (truth < 0)
        return false;
    if (option_given(call, "platforms") && option_given(call, "no-platforms"))
        return fail(error, E_USAGE, "--platforms and --no-platforms exclude each other");
    for (size_t i = 0; i < G_N_ELEMENTS(TEXTS); i++)
        node_set_string(fields, TEXTS[i].key, option_value(call, TEXTS[i].option));
    if (option_given(call, "keywords"))
        node_set(fields, "keywords", read_keywords(option_values(call, "keywords")));
    if (hidden != NULL)
        node_set(fields, "private", node_new_bool(truth == 1));
    if (option_given(call, "platforms"))
        node_set(fields, "platforms", node_new_strings(option_values(call, "platforms")));
    if (option_given(call, "no-platforms"))
        node_set(fields, "platforms", node_new_null());
    return true;
}

static bool
ask_fields(const Invocation *call, const Changeset *changes, const Editable *package, Node *fields,
           GError **error)
{
    const Console *console = &call->workspace->console;

    if (console->input == NULL || option_given(call, "non-interactive"))
        return fail(error, E_USAGE, "there is nothing to set\nName a field, such as --ver 1.0.0.");
    g_autoptr(Manifest) manifest = changeset_manifest(changes, package, error);
    for (size_t i = 0; manifest != NULL && i < G_N_ELEMENTS(TEXTS); i++) {
        const char *now = node_get_text(manifest->document, TEXTS[i].key);
        g_autofree char *answer = console->input(TEXTS[i].key, now == NULL ? "" : now, error);

        if (answer == NULL)
            return false;
        if (!g_str_equal(answer, now == NULL ? "" : now))
            node_set_string(fields, TEXTS[i].key, answer);
    }
    return manifest != NULL;
}

static bool
author(Invocation *call, Studio *studio, Changeset *changes, GError **error)
{
    const char *spec = argument_at(call, 0);
    Editable *package = spec == NULL && !option_given(call, "global") ? studio_here(studio) : NULL;
    g_autoptr(Node) fields = node_new_map();

    if (package == NULL)
        package = studio_find(studio, spec, error);
    return package != NULL && read_fields(call, fields, error) &&
           (node_length(fields) > 0 || ask_fields(call, changes, package, fields, error)) &&
           manifests_set(changes, studio, package, fields, error);
}

static bool
run(Invocation *call, GError **error)
{
    return authoring_run(call, author, error);
}

static const Option OPTIONS[] = {
    {"ver", 0, OPTION_VALUE, "VERSION", "Its version, such as 1.2.0", NULL},
    {"name", 0, OPTION_VALUE, "NAME", "Its name", NULL},
    {"description", 0, OPTION_VALUE, "TEXT", "What it is for", NULL},
    {"keywords", 0, OPTION_REPEATED, "WORDS", "Words to find it by, with spaces or commas", NULL},
    {"author", 0, OPTION_VALUE, "NAME", "Who made it", NULL},
    {"license", 0, OPTION_VALUE, "ID", "Its licence, such as MIT", NULL},
    {"homepage", 0, OPTION_VALUE, "URL", "Its page", NULL},
    {"private", 0, OPTION_VALUE, "true|false", "Whether it is private", NULL},
    {"platforms", 0, OPTION_LIST, "PLATFORM", "The tools to install for", "platform"},
    {"no-platforms", 0, OPTION_FLAG, NULL, "Install for the tools that are detected", NULL},
    {"non-interactive", 0, OPTION_FLAG, NULL, "Fail without a field, and do not ask", NULL},
    {"force", 'f', OPTION_FLAG, NULL, "Has no effect: there is nothing to confirm", NULL},
    {0},
};

const Command cmd_set = {
    .name = "set",
    .group = GROUP_AUTHOR,
    .arguments = "[PACKAGE]",
    .most_arguments = 1,
    .summary = "Set fields of a manifest",
    .description = "Changes the openpackage.yml of PACKAGE, else that of the current folder, else "
                   "the workspace's, and keeps its comments. An empty value removes a field. With "
                   "no field it asks for each.",
    .examples =
        "outfit set house-style --ver 1.1.0 --license MIT\noutfit set --platforms claude codex",
    .options = OPTIONS,
    .run = run,
};
