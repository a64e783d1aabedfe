#include "cli/console.h"

#include "cli/print.h"

#include <stdlib.h>
#include <unistd.h>

static void
show_progress(const char *status)
{
    g_autofree char *printable = text_printable(status == NULL ? "" : status);
    guint width = terminal_width(stderr);

    fprintf(stderr, "\r\033[K%.*s", width == 0 ? -1 : (int)width - 1, printable);
}

static void
say(const char *line)
{
    print_to(stderr, STYLE_PLAIN, "%s\n", line);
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
    print_to(stderr, STYLE_BOLD, "%s [y/N] ", question);
    g_autofree char *line = read_answer(error);
    *answer = line != NULL &&
              (g_ascii_strcasecmp(line, "y") == 0 || g_ascii_strcasecmp(line, "yes") == 0);
    return line != NULL;
}

static char *
input(const char *question, const char *preset, GError **error)
{
    print_to(stderr, STYLE_BOLD, "%s ", question);
    if (preset != NULL && *preset != '\0')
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
    bool watched = isatty(STDERR_FILENO) && !call->json && !runs_in_ci();

    if (watched && !call->quiet)
        console.progress = show_progress;
    if (watched && isatty(STDIN_FILENO) && !option_given(call, "yes")) {
        console.confirm = confirm;
        console.input = input;
    }
    return console;
}
