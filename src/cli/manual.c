/* Man pages, from the same descriptions as help. */
#include "cli/help.h"

#include <stdio.h>

/* Prints `text` so that roff reads none of it as a request or an escape. */
static void
put_text(const char *text)
{
    for (const char *at = text; *at != '\0'; at++) {
        if ((at == text || at[-1] == '\n') && (*at == '.' || *at == '\''))
            fputs("\\&", stdout);
        if (*at == '\\' || *at == '-' || *at == '\'')
            fputs(*at == '\\' ? "\\e" : *at == '-' ? "\\-" : "\\(aq", stdout);
        else if (*at == '\n' && at[1] == '\n')
            fputs("\n.PP", stdout);
        else
            putchar(*at);
    }
    putchar('\n');
}

static void
put_entry(const char *label, const char *text)
{
    fputs(".TP\n.B\n", stdout);
    put_text(label);
    put_text(text);
}

static void
put_options(const GPtrArray *options)
{
    for (guint i = 0; i < options->len; i++) {
        g_autofree char *label = option_label(options->pdata[i]);

        put_entry(g_strchug(label), ((const Option *)options->pdata[i])->help);
    }
}

static void
put_head(const char *page, const char *summary, const char *usage, const char *description)
{
    g_autofree char *title = g_ascii_strup(page, -1);
    g_autofree char *name = g_strdup_printf("%s - %s", page, summary);

    printf(".TH %s 1 \"\" \"outfit %s\" \"outfit manual\"\n.SH NAME\n", title, OUTFIT_VERSION);
    put_text(name);
    puts(".SH SYNOPSIS");
    put_text(usage);
    puts(".SH DESCRIPTION");
    put_text(description);
}

static void
put_overview(void)
{
    g_autoptr(GPtrArray) common = command_options(NULL);

    put_head("outfit", "package manager for the configuration of AI coding tools", OVERVIEW_USAGE,
             OVERVIEW);
    puts(".SH COMMANDS");
    for (Group group = 0; group < GROUP_COUNT; group++) {
        printf(".SS %s\n", GROUP_TITLES[group]);
        for (const Command *const *command = COMMANDS; *command != NULL; command++) {
            g_autofree char *page = g_strdup_printf("outfit-%s(1)", (*command)->name);

            if ((*command)->group == group)
                put_entry(page, (*command)->summary);
        }
    }
    puts(".SH OPTIONS");
    put_options(common);
    puts(".SH EXIT STATUS");
    put_entry("0", "Done.");
    put_entry("1", "Failed or refused, with nothing changed; or a check found something.");
    put_entry("2", "Bad usage.");
}

void
manual_print(const Command *command)
{
    if (command == NULL) {
        put_overview();
        return;
    }
    g_autofree char *page = g_strconcat("outfit-", command->name, NULL);
    g_autofree char *usage = command_usage(command);
    g_autoptr(GPtrArray) options = command_options(command);

    put_head(page, command->summary, usage, command->description);
    if (command->aliases != NULL)
        printf(".SH ALIASES\n%s\n", command->aliases);
    if (options->len > 0)
        puts(".SH OPTIONS");
    put_options(options);
    puts(".SH EXAMPLES\n.nf");
    put_text(command->examples);
    puts(".fi\n.SH SEE ALSO\n.BR outfit (1),\nfor the options of every command.");
}
