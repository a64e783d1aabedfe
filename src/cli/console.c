#include "cli/console.h"

#include "cli/picker.h"
#include "cli/print.h"

#include <stdlib.h>
#include <unistd.h>

/* The cursor goes back to the start, so that whatever comes next can clear the line. */
static void
show_progress(const char *status)
{
    g_autofree char *line = text_fit(status == NULL ? "" : status, terminal_width(stderr));

    fprintf(stderr, "\033[K%s\r", line);
}

static void
say(const char *line)
{
    print_to(stderr, STYLE_PLAIN, "%s\n", line);
}

static void
say_over_progress(const char *line)
{
    show_progress(NULL);
    say(line);
}

static bool
choose(const char *question, Choice *choices, guint count, bool many, GError **error)
{
    show_progress(NULL);
    return picker_choose(question, choices, count, many, error);
}

static char *
read_answer(GError **error)
{
    char *line = NULL;
    size_t size = 0;

    if (getline(&line, &size, stdin) >= 0)
        return g_strstrip(line);
    free(line);
    fputc('\n', stderr);
    fail(error, E_CANCELLED, "cancelled; nothing was changed");
    return NULL;
}

static bool
confirm(const char *question, bool *answer, GError **error)
{
    show_progress(NULL);
    print_to(stderr, STYLE_BOLD, "%s [y/N] ", question);
    g_autofree char *line = read_answer(error);
    *answer = line != NULL &&
              (g_ascii_strcasecmp(line, "y") == 0 || g_ascii_strcasecmp(line, "yes") == 0);
    return line != NULL;
}

static char *
input(const char *question, const char *preset, GError **error)
{
    show_progress(NULL);
    print_to(stderr, STYLE_BOLD, "%s ", question);
    if (!text_is_empty(preset))
        print_to(stderr, STYLE_DIM, "[%s] ", preset);
    g_autofree char *line = read_answer(error);
    return g_strdup(line != NULL && *line == '\0' && preset != NULL ? preset : line);
}

static bool
runs_in_ci(void)
{
    const char *value = g_getenv("CI");

    return value != NULL && (g_str_equal(value, "1") || g_ascii_strcasecmp(value, "true") == 0);
}

Console
console_for(const Invocation *call)
{
    Console console = {.say = say};
    bool watched = isatty(STDERR_FILENO) && !call->json && !runs_in_ci() &&
                   g_strcmp0(g_getenv("TERM"), "dumb") != 0;

    if (watched && !call->quiet) {
        console.say = say_over_progress;
        console.progress = show_progress;
    }
    if (watched && isatty(STDIN_FILENO) && !option_given(call, "yes")) {
        console.confirm = confirm;
        console.choose = choose;
        console.input = input;
    }
    return console;
}
