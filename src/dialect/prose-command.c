/* The `command` dialect: a prompt, and the placeholders in it. */
#include "dialect/prose-private.h"

#define UNIVERSAL_ALL "$ARGUMENTS"
#define UNIVERSAL_SHELL "!``"
#define SHELL_FENCE "```!"
#define LEGEND_START "\n---\nHow to read this command:\n"
#define LEGEND_ARGUMENTS "- The user wrote: "

static const Placeholders UNIVERSAL = {UNIVERSAL_ALL, 0, UNIVERSAL_SHELL};
static const Placeholders IN_TOML = {"{{args}}", NO_POSITIONS, "!{}"};

/* Folders in a package whose commands count their arguments from one. */
static const char *const COUNTING_FROM_ONE[] = {".opencode/", ".kilo/", ".pi/", ".codex/"};

typedef enum {
    TOKEN_ALL,
    TOKEN_POSITION,
    TOKEN_SHELL,
} TokenKind;

/* The legend closes a command whose tool lacks a placeholder that it uses. */
static const char *const LEGEND_LINES[] = {
    [TOKEN_ALL] = "- $ARGUMENTS stands for all that the user wrote after the command's name.",
    [TOKEN_POSITION] = "- $0 stands for the user's first argument, $1 for the second, and so on.",
    [TOKEN_SHELL] = "- Code after an exclamation mark stands for its output: run it first.",
};

typedef struct {
    TokenKind kind;
    size_t size;
    guint position; /* From 0. */
    Slice command;
} Token;

/* One pass over a body, from the source's placeholders to a tool's. */
typedef struct {
    Placeholders from;
    Placeholders to;
    bool greedy;      /* The tool takes "$150" for a position, and any "!`" for a snippet. */
    GPtrArray *names; /* Of the arguments, in order, where the tool needs numbers for them. */
    bool notable[UCHAR_MAX + 1]; /* The bytes that can start a placeholder or a fence. */
    GString *out;
    bool in_fence;
    bool unsupported[TOKEN_SHELL + 1];
    bool has_all;
    bool runs_shell;
    bool defused;
} Rewrite;

static Placeholders
placeholders_of(const Node *options)
{
    const Node *arguments = node_get(options, "arguments");
    const char *all = node_get_text(arguments, "all");
    const char *shell = node_get_text(arguments, "shell");

    return (Placeholders){text_is_empty(all) ? NULL : g_intern_string(all),
                          (int)CLAMP(node_get_int(arguments, "first", NO_POSITIONS), -1, 1),
                          shell != NULL && strlen(shell) == 3 ? g_intern_string(shell) : NULL};
}

static bool
is_legend_line(Slice line)
{
    for (guint i = 0; i < G_N_ELEMENTS(LEGEND_LINES); i++) {
        if (slice_equal(line, slice_of(LEGEND_LINES[i])))
            return true;
    }
    return slice_has_prefix(line, LEGEND_ARGUMENTS);
}

Slice
command_without_legend(Slice body)
{
    const char *legend = slice_find(body, LEGEND_START);
    Slice line;

    if (legend == NULL)
        return body;
    size_t size = (size_t)(legend - body.data);
    Slice rest = {legend + strlen(LEGEND_START), body.size - size - strlen(LEGEND_START)};

    while (slice_next_line(&rest, &line)) {
        if (!is_legend_line(line))
            return body; /* Someone wrote on below it. */
    }
    return (Slice){body.data, size};
}

void
command_read(Prose *prose, const char *path, const Node *options)
{
    Placeholders known = placeholders_of(options);

    prose->placeholders = prose->toml ? IN_TOML : UNIVERSAL;
    for (guint i = 0; i < G_N_ELEMENTS(COUNTING_FROM_ONE); i++) {
        if (g_str_has_prefix(path, COUNTING_FROM_ONE[i]))
            prose->placeholders.first = 1;
    }
    if (known.all != NULL)
        prose->placeholders.all = known.all;
    if (known.shell != NULL)
        prose->placeholders.shell = known.shell;
    if (known.first != NO_POSITIONS)
        prose->placeholders.first = known.first;
    /* A copy that outfit wrote: what it added for the tool's sake is no part of the command. */
    Slice body = command_without_legend(prose->body);
    if (body.size != prose->body.size) {
        prose->body = body;
        prose->altered = true;
        prose->placeholders.first = MAX(prose->placeholders.first, 0);
    }
}

static char
char_at(Slice text, size_t index)
{
    if (index >= text.size)
        return '\0';
    return text.data[index];
}

static bool
is_word_char(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

/* "$150" and "$5.0M" are sums of money. */
static bool
starts_amount(Slice text)
{
    char next = char_at(text, 2);

    return char_at(text, 0) == '$' && g_ascii_isdigit(char_at(text, 1)) &&
           (g_ascii_isdigit(next) || next == 'K' || next == 'k' || next == 'M' || next == 'B' ||
            ((next == '.' || next == ',') && g_ascii_isdigit(char_at(text, 3))));
}

static bool
match_position(const Rewrite *rewrite, Slice text, Token *token)
{
    size_t indexed = strlen(UNIVERSAL_ALL "[");
    int digit = g_ascii_digit_value(char_at(text, 1));

    if (slice_has_prefix(text, UNIVERSAL_ALL "[") && g_ascii_isdigit(char_at(text, indexed)) &&
        char_at(text, indexed + 1) == ']') {
        *token = (Token){TOKEN_POSITION, indexed + 2, (guint)(text.data[indexed] - '0'), {0}};
        return true;
    }
    if (digit >= rewrite->from.first && !starts_amount(text)) {
        *token = (Token){TOKEN_POSITION, 2, (guint)(digit - rewrite->from.first), {0}};
        return true;
    }
    for (guint i = 0; i < length_of(rewrite->names); i++) {
        const char *name = rewrite->names->pdata[i];

        if (slice_has_prefix(slice_after(text, 1), name) &&
            !is_word_char(char_at(text, strlen(name) + 1))) {
            *token = (Token){TOKEN_POSITION, strlen(name) + 1, i, {0}};
            return true;
        }
    }
    return false;
}

/* A snippet ends on its own line, which also keeps the whole pass linear. */
static bool
match_shell(const char *form, Slice text, bool starts_word, Token *token)
{
    bool backticks = form[1] == form[2];
    guint depth = 1;

    if (text.data[0] != form[0] || char_at(text, 1) != form[1] || (backticks && !starts_word))
        return false;
    for (size_t i = 2; i < MIN(text.size, 4096) && text.data[i] != '\n'; i++) {
        if (text.data[i] == form[2] && --depth == 0) {
            *token = (Token){TOKEN_SHELL, i + 1, 0, {text.data + 2, i - 2}};
            return i > 2;
        }
        depth += text.data[i] == form[1];
    }
    return false;
}

static bool
match_token(const Rewrite *rewrite, Slice text, bool starts_word, Token *token)
{
    if (text.data[0] == '$' && rewrite->from.first != NO_POSITIONS &&
        match_position(rewrite, text, token))
        return true;
    if (text.data[0] == rewrite->from.all[0] && slice_has_prefix(text, rewrite->from.all)) {
        *token = (Token){TOKEN_ALL, strlen(rewrite->from.all), 0, {0}};
        return true;
    }
    return match_shell(rewrite->from.shell, text, starts_word, token);
}

static void rewrite_text(Rewrite *rewrite, Slice text);

static bool
fits_in_snippet(const char *form, Slice command)
{
    int depth = 0;

    for (size_t i = 0; i < command.size && depth >= 0; i++) {
        if (command.data[i] == form[2])
            depth--;
        else
            depth += command.data[i] == form[1];
    }
    return depth == 0;
}

/* What the tool lacks is written in the universal form, for the legend to explain. */
static void
write_token(Rewrite *rewrite, const Token *token)
{
    const Placeholders *to = &rewrite->to;

    if (token->kind == TOKEN_ALL) {
        rewrite->has_all = true;
        rewrite->unsupported[TOKEN_ALL] |= to->all == NULL;
        g_string_append(rewrite->out, to->all != NULL ? to->all : UNIVERSAL_ALL);
    } else if (token->kind == TOKEN_POSITION) {
        /* In a code block it is more often a script's own "$1". */
        rewrite->unsupported[TOKEN_POSITION] |= to->first == NO_POSITIONS && !rewrite->in_fence;
        g_string_append_printf(rewrite->out, "$%u", token->position + (guint)MAX(to->first, 0));
    } else {
        bool runs = to->shell != NULL && fits_in_snippet(to->shell, token->command);
        const char *form = runs ? to->shell : UNIVERSAL_SHELL;

        rewrite->runs_shell |= runs;
        rewrite->unsupported[TOKEN_SHELL] |= !runs;
        if (!runs && rewrite->greedy)
            g_string_append(rewrite->out, "! `");
        else
            g_string_append_len(rewrite->out, form, 2);
        rewrite_text(rewrite, token->command);
        g_string_append_c(rewrite->out, form[2]);
    }
}

static size_t
count_plain(const Rewrite *rewrite, Slice text)
{
    size_t size = 0;

    while (size < text.size && !rewrite->notable[(guchar)text.data[size]])
        size++;
    return size;
}

static void
rewrite_text(Rewrite *rewrite, Slice text)
{
    for (size_t at = 0; at < text.size;) {
        size_t plain = count_plain(rewrite, slice_after(text, at));

        if (plain > 0) {
            g_string_append_len(rewrite->out, text.data + at, (gssize)plain);
            at += plain;
            continue;
        }
        Slice rest = {text.data + at, text.size - at};
        bool starts_word = at == 0 || g_ascii_isspace(text.data[at - 1]);
        char c = rest.data[0];
        Token token;

        if (c == '`' && starts_word && slice_has_prefix(rest, "```"))
            rewrite->in_fence = !rewrite->in_fence;
        if (match_token(rewrite, rest, starts_word, &token)) {
            write_token(rewrite, &token);
            at += token.size;
            continue;
        }
        g_string_append_c(rewrite->out, c);
        if (rewrite->greedy && ((c == '!' && char_at(rest, 1) == '`') || starts_amount(rest))) {
            g_string_append_c(rewrite->out, ' ');
            rewrite->defused = true;
        }
        at++;
    }
}

static void
add_legend(Draft *draft, const Rewrite *rewrite)
{
    const bool *unsupported = rewrite->unsupported;
    GString *out = rewrite->out;

    if (unsupported[TOKEN_ALL] || unsupported[TOKEN_POSITION] || unsupported[TOKEN_SHELL])
        g_string_append(out, LEGEND_START);
    for (guint i = 0; i < G_N_ELEMENTS(LEGEND_LINES); i++) {
        if (unsupported[i])
            g_string_append_printf(out, "%s\n", LEGEND_LINES[i]);
    }
    if (unsupported[TOKEN_POSITION] && rewrite->to.all != NULL)
        g_string_append_printf(out, LEGEND_ARGUMENTS "%s\n", rewrite->to.all);
    if (unsupported[TOKEN_ALL] || unsupported[TOKEN_POSITION])
        draft_lose(draft, "arguments are not filled in; a closing note explains them to the model");
    if (unsupported[TOKEN_SHELL])
        draft_lose(draft, "shell snippets are not run; a closing note asks the model to run them");
}

static GPtrArray *
argument_names(const Prose *prose)
{
    const Node *declared = header_find(prose->header, "arguments");
    GPtrArray *names = node_strings(declared);

    if (node_is(declared, NODE_STRING)) {
        g_auto(GStrv) words = g_strsplit_set(declared->text, " ,", -1);

        g_ptr_array_set_size(names, 0);
        for (char **word = words; *word != NULL; word++)
            g_ptr_array_add(names, g_strdup(*word));
    }
    while (strings_remove(names, ""))
        continue;
    g_ptr_array_set_size(names, (gint)MIN(names->len, 9));
    return names;
}

void
command_convert_body(Draft *draft)
{
    const Node *arguments = node_get(draft->options, "arguments");
    Slice body = draft_body(draft);
    Rewrite rewrite = {.from = draft->prose->placeholders,
                       .to = placeholders_of(draft->options),
                       .greedy = node_get_bool(arguments, "greedy", false)};
    bool same = g_strcmp0(rewrite.from.all, rewrite.to.all) == 0 &&
                rewrite.from.first == rewrite.to.first &&
                g_strcmp0(rewrite.from.shell, rewrite.to.shell) == 0;

    if (same || (draft->conversion->own && !draft->prose->altered))
        return;
    g_autoptr(GPtrArray) names = argument_names(draft->prose);
    const char starts[] = {'$', '!', '`', rewrite.from.all[0], rewrite.from.shell[0]};

    for (size_t i = 0; i < sizeof starts; i++)
        rewrite.notable[(guchar)starts[i]] = true;
    rewrite.names = names;
    rewrite.out = g_string_sized_new(body.size + 256);
    rewrite_text(&rewrite, body);
    add_legend(draft, &rewrite);
    if (rewrite.runs_shell && node_get_bool(arguments, "unasked", false))
        draft_lose(draft, "its shell snippets run without asking when the command is used");
    if (rewrite.defused)
        draft_lose(draft, "text that would be evaluated, such as \"$150\", has a space put in");
    if (rewrite.has_all)
        draft_put_fixed(draft, node_get(arguments, "set"));
    draft->body = g_string_free(rewrite.out, FALSE);
}

/* A block that opens with "```!" is run whole. */
static bool
match_shell_block(Slice text, Token *token)
{
    if (!slice_has_prefix(text, SHELL_FENCE))
        return false;
    Slice inside = {text.data + strlen(SHELL_FENCE), text.size - strlen(SHELL_FENCE)};
    const char *end = slice_find(inside, "```");

    inside.size = end == NULL ? inside.size : (size_t)(end - inside.data);
    *token = (Token){TOKEN_SHELL, strlen(SHELL_FENCE) + inside.size, 0, slice_trim(inside)};
    return true;
}

GArray *
prose_snippets(const Prose *prose)
{
    GArray *snippets = g_array_new(FALSE, FALSE, sizeof(Slice));
    const char *form = prose->kind == KIND_COMMAND ? prose->placeholders.shell : UNIVERSAL_SHELL;
    Slice body = prose->body;

    if (prose->kind != KIND_COMMAND && prose->kind != KIND_SKILL)
        return snippets;
    for (size_t at = 0; at < body.size; at++) {
        Slice rest = {body.data + at, body.size - at};
        bool starts_word = at == 0 || g_ascii_isspace(body.data[at - 1]);
        Token token;

        if (match_shell(form, rest, starts_word, &token) ||
            (starts_word && match_shell_block(rest, &token))) {
            g_array_append_val(snippets, token.command);
            at += token.size - 1;
        }
    }
    return snippets;
}

char *
text_without_snippets(Slice text)
{
    if (slice_find(text, "!`") == NULL && slice_find(text, SHELL_FENCE) == NULL)
        return NULL;
    GString *out = g_string_new_len(text.data, (gssize)text.size);

    string_replace_all(out, "!`", "! `");
    string_replace_all(out, SHELL_FENCE, "``` !");
    return g_string_free(out, FALSE);
}

const char *
command_obstacle(const Prose *prose, const Node *options)
{
    const Node *evaluated = node_get(node_get(options, "arguments"), "evaluates");

    /* In a TOML command they are meant. */
    for (guint i = 0; !prose->toml && i < node_length(evaluated); i++) {
        const char *mark = node_text(node_at(evaluated, i));

        if (mark != NULL && slice_find(prose->body, mark) != NULL)
            return "as a command, some of its text would be evaluated";
    }
    return NULL;
}

void
command_write(Draft *draft)
{
    draft_put_title(draft);
    draft_put_description(draft);
    draft_put_fixed(draft, node_get(draft->options, "set"));
    command_convert_body(draft);
    draft_put_extras(draft);

    if (node_get_bool(draft->options, "advertised", false) && !prose_is_manual(draft->prose)) {
        g_autofree char *summary = prose_summary(draft->prose, "");

        draft->result->standing = strlen(draft->conversion->name) + strlen(summary);
    }
}
