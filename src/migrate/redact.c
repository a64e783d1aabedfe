/* Keeps literal secrets out of own content, which is committed. */
#include "migrate/import-private.h"

#include "base/secrets.h"
#include "dialect/reference.h"
#include "dialect/setting.h"

typedef struct {
    Import *import;
    const Original *original;
    GHashTable *taken;
    GPtrArray *used; /* The variables that this copy has been given. */
} Redaction;

static char *
variable_from(const char *server, const char *hint)
{
    g_autofree char *words =
        g_strconcat(g_ascii_isalpha(*server) ? "" : "mcp ", server, " ", hint, NULL);
    g_autofree char *slug = text_slug(words);

    return g_strdelimit(g_ascii_strup(slug, -1), "-", '_');
}

/* A variable of the server's environment keeps its name, unless another server has taken that. */
static const char *
choose_variable(Redaction *redaction, const char *hint, bool is_variable)
{
    const char *server = redaction->original->item->name;
    g_autofree char *prefixed = variable_from(server, hint);
    char *name = g_strdup(is_variable ? hint : prefixed);

    for (guint attempt = is_variable ? 1 : 2;; attempt++) {
        const char *user = g_hash_table_lookup(redaction->taken, name);

        if ((user == NULL || g_str_equal(user, server)) && !strings_contain(redaction->used, name))
            break;
        g_free(name);
        name = attempt == 1 ? g_strdup(prefixed) : g_strdup_printf("%s_%u", prefixed, attempt);
    }
    g_ptr_array_add(redaction->used, name);
    if (g_hash_table_insert(redaction->taken, g_strdup(name), (char *)server)) {
        ImportedSecret secret = {g_strdup(redaction->original->id), g_strdup(name),
                                 g_strdup(redaction->original->path)};

        g_ptr_array_add(redaction->import->report.secrets, g_memdup2(&secret, sizeof secret));
    }
    return name;
}

/* `name` is what the value is given to, or NULL. */
static void
redact_value(Redaction *redaction, const char *name, bool in_environment, char **value)
{
    Secret secret;

    while (*value != NULL && secret_suspected(name, slice_of(*value), &secret)) {
        bool is_whole = secret.text.size == strlen(*value);
        bool is_named = name != NULL && (in_environment || secret_is_named(slice_of(name)));
        const char *hint =
            !is_named || g_ascii_strcasecmp(name, "Authorization") == 0 ? "token" : name;
        g_autofree char *before = g_strndup(*value, (size_t)(secret.text.data - *value));
        const char *variable = choose_variable(
            redaction, g_str_has_prefix(secret.kind, "a password") ? "password" : hint,
            is_whole && in_environment && is_variable_name(name) &&
                !g_str_has_prefix(secret.kind, "a password"));
        char *redacted =
            g_strdup_printf("%s${%s}%s", before, variable, secret.text.data + secret.text.size);

        g_free(*value);
        *value = redacted;
    }
}

/* Each "NAME=VALUE" or "NAME: VALUE" between `separators`: a flag, a header, a URL's parameter. */
static void
redact_pairs(Redaction *redaction, const char *separators, char **text)
{
    GString *result = g_string_new(NULL);

    for (const char *at = *text; *at != '\0';) {
        size_t size = strcspn(at, separators);
        size_t name_size = MIN(strcspn(at, "=:"), size);
        size_t lead = MIN(name_size + 1, size);
        g_autofree char *name = g_strndup(at, name_size);
        g_autofree char *value = g_strndup(at + lead, size - lead);

        if (!g_str_has_prefix(value, "//"))
            redact_value(redaction, name, false, &value);
        g_string_append(g_string_append_len(result, at, (gssize)lead), value);
        at += size;
        if (*at != '\0')
            g_string_append_c(result, *at++);
    }
    g_free(*text);
    *text = g_string_free(result, FALSE);
    redact_value(redaction, NULL, false, text);
}

static void
redact_word(Redaction *redaction, char **word)
{
    if (*word != NULL)
        redact_pairs(redaction, strstr(*word, "://") != NULL ? "?&#" : "", word);
}

static void
redact_node(Redaction *redaction, Node *node, bool in_environment)
{
    for (guint i = 0; i < node_length(node); i++)
        redact_node(redaction, node_at(node, i), in_environment);
    if (!node_is(node, NODE_STRING))
        return;
    redact_value(redaction, node->key, in_environment && node->key != NULL, &node->text);
    redact_word(redaction, &node->text);
}

bool
redact_server(Import *import, const Original *original, GHashTable *taken)
{
    Server *server = &original->item->setting->server;
    g_autoptr(GPtrArray) used = strings_new();
    Redaction redaction = {import, original, taken, used};

    redact_node(&redaction, server->env, true);
    redact_node(&redaction, server->headers, false);
    redact_node(&redaction, server->extras, false);
    redact_word(&redaction, &server->command);
    redact_word(&redaction, &server->url);
    for (guint i = 0; i < length_of(server->args); i++) {
        char **word = (char **)&server->args->pdata[i];
        const char *flag = i == 0 ? "" : server->args->pdata[i - 1];

        if (*flag == '-' && strchr(flag, '=') == NULL && **word != '-' &&
            secret_is_named(slice_of(flag)))
            redact_value(&redaction, flag, false, word);
        redact_word(&redaction, word);
    }
    return used->len > 0;
}

static bool
node_holds_secret(const Node *node)
{
    Secret secret;

    for (guint i = 0; i < node_length(node); i++) {
        if (node_holds_secret(node_at(node, i)))
            return true;
    }
    return node_is(node, NODE_STRING) && secret_suspected(node->key, slice_of(node->text), &secret);
}

bool
hook_holds_secret(const Item *item)
{
    const GPtrArray *handlers = item->setting->hook.handlers;
    Secret secret;

    for (guint i = 0; i < handlers->len; i++) {
        const Handler *handler = handlers->pdata[i];

        if (node_holds_secret(handler->env) || node_holds_secret(handler->extras) ||
            (handler->command != NULL &&
             secret_suspected(NULL, slice_of(handler->command), &secret)))
            return true;
    }
    return false;
}
