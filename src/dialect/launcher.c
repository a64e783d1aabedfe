#include "dialect/launcher.h"

#include "base/path.h"
#include "dialect/reference.h"

/* Tools refuse or replace ${CLAUDE_PLUGIN_ROOT} in their config, so commands use this twin. */
#define ROOT_VARIABLE "OUTFIT_PLUGIN"

void
shell_append_word(GString *command, const char *word)
{
    bool plain = *word != '\0';

    for (const char *c = word; *c != '\0' && plain; c++)
        plain = g_ascii_isalnum(*c) || strchr("-_./:=@+,", *c) != NULL;

    g_autofree char *quoted = plain ? g_strdup(word) : g_shell_quote(word);
    if (command->len > 0)
        g_string_append_c(command, ' ');
    g_string_append(command, quoted);
}

/* Outside all quotes, the shell reads as it does inside "$(". */
static char
innermost(const GString *open)
{
    return *(open->len == 0 ? "(" : open->str + open->len - 1);
}

/* Follows `text` through the shell's quoting. `open` is the stack of quotes and of "$(". */
static void
track_quotes(GString *open, Slice text)
{
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        char inside = innermost(open);
        bool closes = open->len > 0 && c == (inside == '(' ? ')' : inside);
        bool substitutes = c == '(' && i > 0 && text.data[i - 1] == '$';

        if (closes)
            g_string_truncate(open, open->len - 1);
        else if (inside != '\'' && c == '\\')
            i++;
        else if (inside == '(' ? strchr("'\"(", c) != NULL : inside == '"' && substitutes)
            g_string_append_c(open, c);
    }
}

/* Tools replace these references as text, so they have to work inside any quotes, and none. */
static char *
resolve_folders(const char *command)
{
    GString *out = g_string_new(NULL);
    g_autoptr(GString) open = g_string_new(NULL);
    Slice rest = slice_of(command);
    Reference reference;

    while (reference_next(&rest, false, &reference)) {
        string_append_slice(out, reference.before);
        track_quotes(open, reference.before);
        if (reference.kind != REFERENCE_PLUGIN_ROOT && reference.kind != REFERENCE_PROJECT) {
            string_append_slice(out, reference.whole);
            continue;
        }

        char inside = innermost(open);
        const char *name =
            reference.kind == REFERENCE_PROJECT ? "CLAUDE_PROJECT_DIR" : ROOT_VARIABLE;
        if (inside == '"')
            g_string_append_printf(out, "${%s}", name);
        else
            g_string_append_printf(out, inside == '\'' ? "'\"${%s}\"'" : "\"${%s}\"", name);
    }
    g_string_append(out, rest.data);
    if (strstr(out->str, "${/}") != NULL)
        string_replace_all(out, "${/}", "/");
    return g_string_free(out, FALSE);
}

static void
add_words(GPtrArray *arguments, const char *first, const char *second)
{
    if (second == NULL)
        return;
    g_ptr_array_add(arguments, g_strdup(first));
    g_ptr_array_add(arguments, g_strdup(second));
}

/* Climbs from the working folder to the one that holds the launcher, which is $0. */
static char *
finder_script(const Launch *launch)
{
    g_autofree char *start = launch->variable == NULL
                                 ? g_strdup("")
                                 : g_strdup_printf("cd \"${%s:-.}\"; ", launch->variable);

    return g_strdup_printf(
        "%suntil [ -f \"$0\" ]; do [ . -ef .. ] && echo \"no $0\" >&2 && exit %d; "
        "cd ..; done; exec sh \"$0\" \"$@\"",
        start, launch->guard ? 2 : 1);
}

static void
add_start(GPtrArray *arguments, const Launcher *launcher, const Launch *launch)
{
    g_ptr_array_add(arguments, g_strdup("sh"));
    if (g_path_is_absolute(launcher->path)) {
        add_words(arguments, launcher->path, "-g");
    } else if (launch->project != NULL) {
        g_ptr_array_add(arguments, path_join(launch->project, launcher->path));
    } else {
        g_autofree char *finder = finder_script(launch);

        add_words(arguments, "-c", finder);
        g_ptr_array_add(arguments, g_strdup(launcher->path));
    }
}

GPtrArray *
launch_to_arguments(Launcher *launcher, const Launch *launch)
{
    GPtrArray *arguments = strings_new();
    g_autofree char *command = launch->command == NULL ? NULL : resolve_folders(launch->command);

    add_start(arguments, launcher, launch);
    add_words(arguments, "-t", launch->form);
    add_words(arguments, "-e", launch->event);
    add_words(arguments, "-m", launch->filter);
    add_words(arguments, "-C", launch->cwd);
    for (guint i = 0; i < node_length(launch->env); i++) {
        const Node *variable = node_at(launch->env, i);
        g_autofree char *assignment = g_strconcat(variable->key, "=", variable->text, NULL);

        add_words(arguments, "-v", assignment);
    }
    add_words(arguments, "-x", command);
    if (launch->program != NULL) {
        g_ptr_array_add(arguments, g_strdup("--"));
        g_ptr_array_extend_and_steal(arguments, strings_copy(launch->program));
    }

    launcher->used = true;
    for (guint i = 0; i < arguments->len; i++)
        launcher->reaches_root |= references_include(arguments->pdata[i], REFERENCE_PLUGIN_ROOT);
    return arguments;
}

char *
launch_to_command(Launcher *launcher, const Launch *launch, bool defuse)
{
    g_autoptr(GPtrArray) arguments = launch_to_arguments(launcher, launch);
    g_autoptr(GString) line = g_string_new(NULL);
    GString *command = g_string_new(NULL);

    for (guint i = 0; i < arguments->len; i++)
        shell_append_word(line, arguments->pdata[i]);
    /* Every $ is inside single quotes by now, where an empty pair more changes nothing. */
    for (const char *c = line->str; *c != '\0'; c++) {
        g_string_append_c(command, *c);
        if (defuse && *c == '$' && (g_ascii_isalpha(c[1]) || c[1] == '_' || c[1] == '{'))
            g_string_append(command, "''");
    }
    return g_string_free(command, FALSE);
}

char *
command_with_root(const char *command, const char *folder)
{
    g_autofree char *resolved = resolve_folders(command);

    return g_strdup_printf("export CLAUDE_PROJECT_DIR=\"$(until [ -d %s ] || [ . -ef .. ]; "
                           "do cd ..; done; pwd)\"; " ROOT_VARIABLE "=\"$CLAUDE_PROJECT_DIR/%s\"; "
                           "export CLAUDE_PLUGIN_ROOT=\"$" ROOT_VARIABLE "\"; %s",
                           folder, folder, resolved);
}

static void
parse_option(Node *launch, const char *option, const char *value)
{
    static const char *const names[][2] = {
        {"-t", "form"}, {"-e", "event"}, {"-m", "filter"}, {"-C", "cwd"}, {"-x", "command"},
    };
    const char *equals = strchr(value, '=');

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_str_equal(option, names[i][0]))
            node_set_string(launch, names[i][1], value);
    }
    if (g_str_equal(option, "-v") && equals != NULL) {
        g_autofree char *name = g_strndup(value, (gsize)(equals - value));

        node_set_string(node_ensure(launch, "env", NODE_MAP), name, equals + 1);
    }
}

Node *
launch_parse(const char *const *arguments)
{
    guint count = g_strv_length((char **)arguments);
    guint at = count > 3 && g_str_equal(arguments[1], "-c") ? 3 : 1;

    if (count <= at || !g_str_equal(arguments[0], "sh") ||
        !g_str_has_suffix(arguments[at], "/" LAUNCHER_PATH))
        return NULL;
    Node *launch = node_new_map();

    node_set_string(launch, "launcher", arguments[at]);
    at += g_strcmp0(arguments[at + 1], "-g") == 0 ? 2 : 1;
    for (; at + 1 < count && !g_str_equal(arguments[at], "--"); at += 2)
        parse_option(launch, arguments[at], arguments[at + 1]);
    if (at + 1 < count) {
        Node *program = node_set(launch, "program", node_new_list());

        while (++at < count)
            node_append(program, node_new_string(arguments[at]));
    }
    return launch;
}

char *
launcher_anchor_word(Launcher *launcher, const char *word, bool runs)
{
    g_autofree char *file =
        launcher->find_file == NULL ? NULL : launcher->find_file(launcher, word);
    char *anchored = file == NULL ? g_strdup(word) : path_join(PLUGIN_ROOT_REFERENCE, file);
    g_autofree char *universal = references_normalize(anchored, false);
    const char *program = path_below(universal, PLUGIN_ROOT_REFERENCE);

    if (runs && program != NULL && launcher->programs != NULL)
        g_hash_table_add(launcher->programs, g_strdup(program));
    return anchored;
}

char *
launcher_anchor_command(Launcher *launcher, const char *command)
{
    GString *out = g_string_new(NULL);
    const char *rest = command;

    for (guint position = 0; position < 2; position++) {
        size_t space = strspn(rest, " \t");
        g_autofree char *quoted = g_strndup(rest + space, strcspn(rest + space, " \t\n;&|"));
        g_autofree char *word = g_shell_unquote(quoted, NULL);

        if (word == NULL)
            break;

        g_autofree char *anchored = launcher_anchor_word(launcher, word, position == 0);
        g_string_append_len(out, rest, (gssize)space);
        if (g_str_equal(anchored, word)) {
            g_string_append(out, quoted);
        } else {
            g_autoptr(GString) path = g_string_new(NULL);

            shell_append_word(path, anchored + strlen(PLUGIN_ROOT_REFERENCE));
            g_string_append_printf(out, "\"" PLUGIN_ROOT_REFERENCE "\"%s", path->str);
        }
        rest += space + strlen(quoted);
    }
    g_string_append(out, rest);
    return g_string_free(out, FALSE);
}
