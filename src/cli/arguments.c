/* The command line. GOptionContext cannot do OpenPackage's "--platforms A B". */
#include "cli/command.h"

#include <string.h>

typedef struct {
    Invocation *call;
    char **rest;
} Parser;

static const Option *
find_in(const Option *options, const char *name, char letter, GPtrArray *others)
{
    for (const Option *option = options; option != NULL && option->name != NULL; option++) {
        if (name == NULL ? option->letter == letter
                         : g_str_equal(option->name, name) || g_strcmp0(option->alias, name) == 0)
            return option;
        g_ptr_array_add(others, (gpointer)option->name);
    }
    return NULL;
}

const Option *
option_find(const Command *command, const char *name, char letter, GError **error)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    const Option *option = find_in(command == NULL ? NULL : command->options, name, letter, others);

    if (option == NULL)
        option = find_in(COMMON_OPTIONS, name, letter, others);
    if (option != NULL)
        return option;

    const char *meant = name == NULL ? NULL : text_suggest(name, others);
    if (name == NULL)
        fail(error, E_USAGE, "there is no option -%c", letter);
    else
        fail(error, E_USAGE, "there is no option --%s", name);
    if (meant != NULL)
        error_advise(error, "Did you mean --%s?", meant);
    else
        error_advise(error, "\"outfit help%s%s\" lists the options.", command == NULL ? "" : " ",
                     command == NULL ? "" : command->name);
    return NULL;
}

static bool
is_value(const char *word)
{
    return word != NULL && (word[0] != '-' || word[1] == '\0');
}

/* Ends a list, so that "--platforms a b ./package" means what it looks like. */
static bool
looks_like_a_source(const char *word)
{
    return strchr("./~", word[0]) != NULL || strpbrk(word, "@") != NULL ||
           strstr(word, "://") != NULL || g_str_has_prefix(word, "npm:");
}

static void
add_value(GPtrArray *values, const Option *option, const char *text)
{
    if (option->kind != OPTION_LIST) {
        g_ptr_array_add(values, g_strdup(text));
        return;
    }
    g_ptr_array_extend_and_steal(values, strings_split(text));
}

/* `attached` is the value after "=" or after a letter, if any. */
static bool
take_option(Parser *parser, const Option *option, const char *attached, bool one_word,
            GError **error)
{
    GPtrArray *values = g_hash_table_lookup(parser->call->options, option->name);

    if (values == NULL) {
        values = strings_new();
        g_hash_table_insert(parser->call->options, (gpointer)option->name, values);
    }
    if (option->kind == OPTION_FLAG)
        return attached == NULL || fail(error, E_USAGE, "--%s takes no value", option->name);

    bool optional = option->kind == OPTION_OPTIONAL;
    if (attached != NULL) {
        add_value(values, option, attached);
    } else if (is_value(*parser->rest) && !(optional && looks_like_a_source(*parser->rest))) {
        do
            add_value(values, option, *parser->rest++);
        while (option->kind == OPTION_LIST && !one_word && is_value(*parser->rest) &&
               !looks_like_a_source(*parser->rest));
    } else if (optional) {
        add_value(values, option, "");
    }
    return values->len > 0 ||
           fail(error, E_USAGE, "--%s needs a value: %s", option->name, option->value);
}

static bool
take_long(Parser *parser, const char *word, GError **error)
{
    const char *equals = strchr(word, '=');
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    const Option *option = option_find(parser->call->command, name, 0, error);

    return option != NULL && take_option(parser, option, equals == NULL ? NULL : equals + 1,
                                         !g_str_equal(name, option->name), error);
}

static bool
take_letters(Parser *parser, const char *letters, GError **error)
{
    for (; *letters != '\0'; letters++) {
        const Option *option = option_find(parser->call->command, NULL, *letters, error);

        if (option == NULL)
            return false;
        if (option->kind != OPTION_FLAG && letters[1] != '\0')
            return take_option(parser, option, letters + 1, false, error);
        if (!take_option(parser, option, NULL, false, error))
            return false;
    }
    return true;
}

static bool
take_word(Invocation *call, const char *word, GError **error)
{
    if (call->command != NULL) {
        g_ptr_array_add(call->arguments, g_strdup(word));
        return true;
    }
    call->called = word;
    call->command = command_find(word, error);
    return call->command != NULL;
}

static bool
check_count(const Invocation *call, GError **error)
{
    const Command *command = call->command;

    if (command == NULL || option_given(call, "help"))
        return true;
    if (call->arguments->len > command->most_arguments)
        fail(error, E_USAGE, "\"%s\" is one argument too many",
             argument_at(call, command->most_arguments));
    else if (call->arguments->len < command->least_arguments)
        fail(error, E_USAGE, "outfit %s needs an argument", command->name);
    else
        return true;
    g_autofree char *usage = command_usage(command);
    return error_advise(error, "Usage: %s", usage);
}

bool
invocation_parse(Invocation *call, int argc, char **argv, GError **error)
{
    Parser parser = {call, argv + MIN(argc, 1)};
    bool options_ended = false;
    bool good = true;

    while (good && *parser.rest != NULL) {
        const char *word = *parser.rest++;

        if (options_ended || is_value(word))
            good = take_word(call, word, error);
        else if (g_str_equal(word, "--"))
            options_ended = true;
        else if (word[1] == '-')
            good = take_long(&parser, word + 2, error);
        else
            good = take_letters(&parser, word + 1, error);
    }
    /* A usage error must come as JSON too, wherever --json stood. */
    call->json = option_given(call, "json") ||
                 (!good && g_strv_contains((const char *const *)parser.rest, "--json"));
    call->quiet = option_given(call, "quiet");
    call->verbose = option_given(call, "verbose");
    return good && check_count(call, error);
}
