#include "cli/help.h"
#include "cli/print.h"

#include <string.h>

#define NAME_WIDTH 13
#define OPTION_WIDTH 28

static void
print_entry(const char *label, guint width, const char *text)
{
    print_to(stdout, STYLE_PLAIN, "  %-*s", (int)width, label);
    if (strlen(label) + 2 > width)
        print_to(stdout, STYLE_PLAIN, "\n  %*s", (int)width, "");
    print_wrapped(stdout, text, width + 2, width + 2);
}

char *
option_label(const Option *option)
{
    GString *label = g_string_new(option->letter == 0 ? "    " : "");

    if (option->letter != 0)
        g_string_append_printf(label, "-%c, ", option->letter);
    g_string_append_printf(label, "--%s", option->name);
    if (option->kind == OPTION_OPTIONAL)
        g_string_append_printf(label, " [%s]", option->value);
    else if (option->kind != OPTION_FLAG)
        g_string_append_printf(label, " %s%s", option->value,
                               option->kind == OPTION_LIST ? "..." : "");
    return g_string_free(label, FALSE);
}

static void
print_options(const Command *command)
{
    g_autoptr(GPtrArray) options = command_options(command);

    if (options->len > 0)
        print_to(stdout, STYLE_BOLD, "\nOptions%s:\n", command == NULL ? " of every command" : "");
    for (guint i = 0; i < options->len; i++) {
        const Option *option = options->pdata[i];
        g_autofree char *label = option_label(option);

        print_entry(label, OPTION_WIDTH, option->help);
    }
}

static void
print_overview(void)
{
    print_wrapped(stdout, OVERVIEW "\n\nUsage: " OVERVIEW_USAGE, 0, 0);
    for (Group group = 0; group < GROUP_COUNT; group++) {
        print_to(stdout, STYLE_BOLD, "\n%s:\n", GROUP_TITLES[group]);
        for (const Command *const *command = COMMANDS; *command != NULL; command++) {
            if ((*command)->group == group)
                print_entry((*command)->name, NAME_WIDTH, (*command)->summary);
        }
    }
    print_options(NULL);
    print_to(stdout, STYLE_PLAIN, "\n\"outfit help COMMAND\" has the details, with examples.\n");
}

void
help_print(const Command *command)
{
    if (command == NULL) {
        print_overview();
        return;
    }
    g_autofree char *usage = command_usage(command);
    print_to(stdout, STYLE_PLAIN, "Usage: %s\n", usage);
    if (command->aliases != NULL)
        print_to(stdout, STYLE_PLAIN, "Also:  %s\n", command->aliases);
    print_to(stdout, STYLE_PLAIN, "\n");
    print_wrapped(stdout, command->description, 0, 0);
    print_options(command);
    print_options(NULL);
    print_to(stdout, STYLE_BOLD, "\nExamples:\n");
    for (Slice rest = slice_of(command->examples), line; slice_next_line(&rest, &line);)
        print_to(stdout, STYLE_PLAIN, "  %.*s\n", (int)line.size, line.data);
}

static bool
run(Invocation *call, GError **error)
{
    const char *name = argument_at(call, 0);
    const Command *command = name == NULL ? NULL : command_find(name, error);

    if (name != NULL && command == NULL)
        return false;
    if (option_given(call, "man"))
        manual_print(command);
    else
        help_print(command);
    return true;
}

static const Option OPTIONS[] = {
    {"man", 0, OPTION_FLAG, NULL, "Print the man page's source", NULL},
    {0},
};

const Command cmd_help = {
    .name = "help",
    .group = GROUP_ENVIRONMENT,
    .arguments = "[COMMAND]",
    .most_arguments = 1,
    .summary = "Explain a command",
    .description = "Lists the commands, or explains one of them.",
    .examples = "outfit help install",
    .options = OPTIONS,
    .run = run,
};
