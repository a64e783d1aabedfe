#include "cli/command.h"

#include <string.h>

const Command *const COMMANDS[] = {
#define COMMAND(name) &cmd_##name,
#include "cli/commands.def"
#undef COMMAND
    NULL,
};

const char *const GROUP_TITLES[GROUP_COUNT] = {
    [GROUP_USE] = "Use packages",        [GROUP_SEE] = "See",
    [GROUP_PLATFORMS] = "Platforms",     [GROUP_AUTHOR] = "Author",
    [GROUP_ENVIRONMENT] = "Environment",
};

const Option COMMON_OPTIONS[] = {
    {"cwd", 0, OPTION_VALUE, "DIR", "Run as if started in DIR", NULL},
    {"global", 'g', OPTION_FLAG, NULL, "Work on your user-wide configuration", NULL},
    {"dry-run", 0, OPTION_FLAG, NULL, "Show what would happen, and change nothing", NULL},
    {"yes", 'y', OPTION_FLAG, NULL, "Ask nothing: take the defaults and give consent", NULL},
    {"offline", 0, OPTION_FLAG, NULL, "Use the cache, and never the network", NULL},
    {"json", 0, OPTION_FLAG, NULL, "Print one JSON object", NULL},
    {"quiet", 'q', OPTION_FLAG, NULL, "Print only warnings and errors", NULL},
    {"verbose", 'v', OPTION_FLAG, NULL, "Print every file and every loss", NULL},
    {"trace", 0, OPTION_VALUE, "FILE", "Write the installers' OpenTelemetry spans to FILE", NULL},
    {"help", 'h', OPTION_FLAG, NULL, "Show help", NULL},
    {"version", 'V', OPTION_FLAG, NULL, "Show outfit's version", NULL},
    {0},
};

static bool
answers_to(const Command *command, const char *name)
{
    g_auto(GStrv) aliases = g_strsplit(command->aliases == NULL ? "" : command->aliases, " ", -1);

    return g_str_equal(command->name, name) || g_strv_contains((const char *const *)aliases, name);
}

const Command *
command_find(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    for (const Command *const *command = COMMANDS; *command != NULL; command++) {
        if (answers_to(*command, name))
            return *command;
        g_ptr_array_add(names, (gpointer)(*command)->name);
    }
    const char *meant = text_suggest(name, names);
    fail(error, E_USAGE, "there is no command \"%s\"", name);
    if (meant != NULL)
        error_advise(error, "Did you mean \"outfit %s\"?", meant);
    else
        error_advise(error, "\"outfit help\" lists the commands.");
    return NULL;
}

GPtrArray *
command_options(const Command *command)
{
    const Option *option = command == NULL ? COMMON_OPTIONS : command->options;
    GPtrArray *options = g_ptr_array_new();

    for (; option != NULL && option->name != NULL; option++)
        g_ptr_array_add(options, (gpointer)option);
    return options;
}

char *
command_usage(const Command *command)
{
    if (command->arguments == NULL)
        return g_strdup_printf("outfit %s [OPTIONS]", command->name);
    return g_strdup_printf("outfit %s %s [OPTIONS]", command->name, command->arguments);
}

const GPtrArray *
option_values(const Invocation *call, const char *name)
{
    return g_hash_table_lookup(call->options, name);
}

bool
option_given(const Invocation *call, const char *name)
{
    return option_values(call, name) != NULL;
}

const char *
option_value(const Invocation *call, const char *name)
{
    const GPtrArray *values = option_values(call, name);

    return length_of(values) == 0 ? NULL : values->pdata[values->len - 1];
}

const char *
argument_at(const Invocation *call, guint index)
{
    return index < call->arguments->len ? call->arguments->pdata[index] : NULL;
}

int
choice_index(const char *word, const char *choices, const char *what, GError **error)
{
    g_auto(GStrv) names = g_strsplit(choices, "|", -1);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();

    for (int i = 0; names[i] != NULL; i++) {
        if (g_ascii_strcasecmp(names[i], word) == 0)
            return i;
        g_ptr_array_add(candidates, names[i]);
    }
    g_autofree char *listed = strings_join(candidates, ", ");
    const char *meant = text_suggest(word, candidates);
    fail(error, E_USAGE, "%s takes one of %s, not \"%s\"", what, listed, word);
    if (meant != NULL)
        error_advise(error, "Did you mean \"%s\"?", meant);
    return -1;
}
