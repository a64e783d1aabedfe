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

static void
print_options(const char *title, const Option *options)
{
    if (options == NULL)
        return;
    print_to(stdout, STYLE_BOLD, "\n%s:\n", title);
    for (const Option *option = options; option->name != NULL; option++) {
        g_autoptr(GString) label = g_string_new(option->letter == 0 ? "    " : "");

        if (option->letter != 0)
            g_string_append_printf(label, "-%c, ", option->letter);
        g_string_append_printf(label, "--%s", option->name);
        if (option->kind == OPTION_OPTIONAL)
            g_string_append_printf(label, " [%s]", option->value);
        else if (option->kind != OPTION_FLAG)
            g_string_append_printf(label, " %s%s", option->value,
                                   option->kind == OPTION_LIST ? "..." : "");
        print_entry(label->str, OPTION_WIDTH, option->help);
    }
}

static void
print_overview(void)
{
    print_to(stdout, STYLE_PLAIN,
             "outfit installs rules, commands, agents, skills, MCP servers and hooks into every\n"
             "AI coding tool of a workspace.\n\nUsage: outfit COMMAND [OPTIONS]\n");
    for (Group group = 0; group < GROUP_COUNT; group++) {
        print_to(stdout, STYLE_BOLD, "\n%s:\n", GROUP_TITLES[group]);
        for (const Command *const *command = COMMANDS; *command != NULL; command++) {
            if ((*command)->group == group)
                print_entry((*command)->name, NAME_WIDTH, (*command)->summary);
        }
    }
    print_options("Options of every command", COMMON_OPTIONS);
    print_to(stdout, STYLE_PLAIN, "\n\"outfit help COMMAND\" has the details, with examples.\n");
}

void
help_print(const Command *command)
{
    if (command == NULL) {
        print_overview();
        return;
    }
    print_to(stdout, STYLE_PLAIN, "Usage: outfit %s%s%s [OPTIONS]\n", command->name,
             command->arguments == NULL ? "" : " ",
             command->arguments == NULL ? "" : command->arguments);
    if (command->aliases != NULL)
        print_to(stdout, STYLE_PLAIN, "Also:  %s\n", command->aliases);
    print_to(stdout, STYLE_PLAIN, "\n");
    print_wrapped(stdout, command->description, 0, 0);
    print_options("Options", command->options);
    print_options("Options of every command", COMMON_OPTIONS);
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
    help_print(command);
    return true;
}

const Command cmd_help = {
    .name = "help",
    .group = GROUP_ENVIRONMENT,
    .arguments = "[COMMAND]",
    .most_arguments = 1,
    .summary = "Explain a command",
    .description = "Lists the commands, or explains one of them.",
    .examples = "outfit help install",
    .run = run,
};
