/* The faults for which a tool drops a file or an entry. outfit's own readers forgive all of them,
 * and each platform's `rejects` says which the tool does not. */
#include "environment/checkup-private.h"

#include "base/glob.h"
#include "base/limits.h"
#include "dialect/prose.h"
#include "dialect/setting.h"

#include <jansson.h>

#define LONGEST_NAME 64
#define LONGEST_DESCRIPTION 1024

typedef struct {
    const ToolFile *file;
    const Prose *prose; /* One of these two is set. */
    const Node *document;
    const char *key; /* What follows the colon in a fault's name, or "". */
} Specimen;

static void reject(const Specimen *specimen, const Node *at, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* `at` may be NULL, for the whole file. */
static void
reject(const Specimen *specimen, const Node *at, const char *format, ...)
{
    const ToolFile *file = specimen->file;
    g_autofree char *place =
        at == NULL ? g_strdup(file->shown) : g_strdup_printf("%s:%u", file->shown, at->line);
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    problem_add(&(Patient){file->checkup, "config", file->target->platform, place}, "%s", text);
}

static bool
is_longer(const char *text, glong characters)
{
    return text != NULL && g_utf8_strlen(text, -1) > characters;
}

static void
find_no_name(const Specimen *specimen)
{
    if (specimen->prose->title == NULL)
        reject(specimen, NULL, "has no name\nGive it a `name` key.");
}

static void
find_no_description(const Specimen *specimen)
{
    if (specimen->prose->description == NULL)
        reject(specimen, NULL, "has no description\nGive it a `description` key.");
}

static void
find_long_name(const Specimen *specimen)
{
    if (is_longer(specimen->prose->title, LONGEST_NAME))
        reject(specimen, NULL, "its name is too long\nCut it to %d characters.", LONGEST_NAME);
}

static void
find_long_description(const Specimen *specimen)
{
    if (is_longer(specimen->prose->description, LONGEST_DESCRIPTION))
        reject(specimen, NULL, "its description is too long\nCut it to %d characters.",
               LONGEST_DESCRIPTION);
}

static void
find_colon_name(const Specimen *specimen)
{
    if (specimen->prose->title != NULL && strchr(specimen->prose->title, ':') != NULL)
        reject(specimen, NULL, "its name has a colon\nUse hyphens instead.");
}

static bool
has_bom(const Prose *prose)
{
    Slice text = slice_of_bytes(prose->text);

    return slice_without_bom(text).size < text.size;
}

static void
find_bom(const Specimen *specimen)
{
    if (has_bom(specimen->prose))
        reject(specimen, NULL, "starts with a byte order mark\nSave it as UTF-8 without one.");
}

static void
find_loose_yaml(const Specimen *specimen)
{
    if (!specimen->prose->strict && !has_bom(specimen->prose))
        reject(specimen, NULL,
               "its header is not valid YAML\nPut quotes around values with \": \" or brackets.");
}

static void
find_link(const Specimen *specimen)
{
    if (fs_stamp(AT_FDCWD, specimen->file->path).type == FS_LINK)
        reject(specimen, NULL, "is a symbolic link\nCopy the file, or link its folder instead.");
}

static void
find_key(const Specimen *specimen)
{
    const Node *value = node_get(specimen->prose->header, specimen->key);

    if (value != NULL)
        reject(specimen, value, "`%s` is a key of another tool\nRemove it.", specimen->key);
}

static void
find_shape(const Specimen *specimen, NodeKind kind, const char *shape)
{
    const Node *value = node_get(specimen->prose->header, specimen->key);

    if (node_is(value, kind))
        reject(specimen, value,
               "`%s` cannot be %s here\nKeep the file in " OWN_FOLDER
               "/, and outfit writes it in each tool's form.",
               specimen->key, shape);
}

static void
find_string(const Specimen *specimen)
{
    find_shape(specimen, NODE_STRING, "a string");
}

static void
find_list(const Specimen *specimen)
{
    find_shape(specimen, NODE_LIST, "a list");
}

static void
find_value(const Specimen *specimen)
{
    const char *const keys[] = {"keys", specimen->key, "accepts", NULL};
    const Node *value = node_get(specimen->prose->header, specimen->key);
    g_autoptr(GPtrArray) accepted = node_strings(node_find(specimen->file->route->options, keys));

    if (node_text(value) == NULL || accepted->len == 0)
        return;
    for (guint i = 0; i < accepted->len; i++) {
        if (glob_match(accepted->pdata[i], value->text))
            return;
    }
    reject(specimen, value,
           "the tool does not know the %s \"%s\"\nRemove the key, or use one of its own.",
           specimen->key, value->text);
}

static void
find_comments(const Specimen *specimen)
{
    g_autoptr(GBytes) bytes = fs_read(specimen->file->path, LIMIT_CONFIG_BYTES, NULL);
    Slice text = slice_without_bom(slice_of_bytes(bytes));
    json_error_t failure;
    json_t *strict =
        json_loadb(text.data, text.size, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &failure);

    if (strict == NULL && json_error_code(&failure) == json_error_invalid_syntax)
        reject(specimen, &(Node){.line = (guint)failure.line},
               "is not strict JSON, so the whole file is ignored\n"
               "Remove comments and trailing commas.");
    json_decref(strict);
}

/* What the config holds under the route's `key`, or else under `usual`. */
static const Node *
entries_of(const Specimen *specimen, const char *usual)
{
    g_autoptr(GPtrArray) key = node_strings(node_get(specimen->file->route->options, "key"));

    if (key->len == 0)
        return node_get(specimen->document, usual);
    g_ptr_array_add(key, NULL);
    return node_find(specimen->document, (const char *const *)key->pdata);
}

static void
find_untyped(const Specimen *specimen)
{
    const Node *servers = entries_of(specimen, "mcpServers");
    const Node *types = node_get(specimen->file->route->options, "types");

    for (guint i = 0; node_is(servers, NODE_MAP) && i < node_length(servers); i++) {
        const Node *server = node_at(servers, i);
        bool is_local = node_get(server, "command") != NULL;
        const Node *type =
            node_get(types, transport_key(is_local ? TRANSPORT_STDIO : TRANSPORT_HTTP));

        if ((is_local || node_get(server, "url") != NULL) && node_get(server, "type") == NULL &&
            node_is(type, NODE_STRING))
            reject(specimen, server, "the MCP server %s has no type\nAdd \"type\": \"%s\"%s.",
                   server->key, type->text,
                   is_local && node_get_bool(specimen->file->route->options, "commandList", false)
                       ? ", and make \"command\" a list with the arguments"
                       : "");
    }
}

static void
find_ungrouped(const Specimen *specimen)
{
    const Node *events = entries_of(specimen, "hooks");

    for (guint i = 0; node_is(events, NODE_MAP) && i < node_length(events); i++) {
        for (guint j = 0; j < node_length(node_at(events, i)); j++) {
            const Node *entry = node_at(node_at(events, i), j);

            if (node_get(entry, "command") != NULL && node_get(entry, "hooks") == NULL)
                reject(specimen, entry,
                       "this hook stands straight under its event, and is skipped\n"
                       "Wrap it in {\"hooks\": [...]}.");
        }
    }
}

/* Only a name that another tool has is certain to be wrong: the data lists no event that has no
 * counterpart. */
static void
find_foreign_event(const Specimen *specimen)
{
    const Node *events = entries_of(specimen, "hooks");
    const Node *renames = node_get(specimen->file->route->options, "renames");

    for (guint i = 0; node_is(events, NODE_MAP) && i < node_length(events); i++) {
        const Node *event = node_at(events, i);
        const char *own = node_get_text(renames, event->key);

        if (own != NULL)
            reject(specimen, event, "the tool has no event %s\nIt calls that %s.", event->key, own);
    }
}

static void
find_other_keys(const Specimen *specimen)
{
    for (guint i = 0; i < node_length(specimen->document); i++) {
        const Node *entry = node_at(specimen->document, i);

        if (!g_str_equal(entry->key, "hooks") && !g_str_equal(entry->key, "description"))
            reject(specimen, entry, "the key \"%s\" makes the whole file void\nRemove it.",
                   entry->key);
    }
}

typedef struct {
    const char *name; /* With a final colon, it takes a key. */
    void (*find)(const Specimen *specimen);
} Rejection;

static const Rejection OF_PROSE[] = {
    {"no-name", find_no_name},
    {"no-description", find_no_description},
    {"long-name", find_long_name},
    {"long-description", find_long_description},
    {"colon-name", find_colon_name},
    {"bom", find_bom},
    {"loose-yaml", find_loose_yaml},
    {"link", find_link},
    {"key:", find_key},
    {"string:", find_string},
    {"list:", find_list},
    {"value:", find_value},
    {0},
};

static const Rejection OF_CONFIGS[] = {
    {"comments", find_comments},     {"untyped", find_untyped},
    {"ungrouped", find_ungrouped},   {"foreign-event", find_foreign_event},
    {"other-keys", find_other_keys}, {0},
};

static void
look_for(const Rejection *rejections, Specimen specimen)
{
    const ToolFile *file = specimen.file;
    const Node *faults =
        node_get(node_get(file->target->definition, "rejects"), kind_key(file->route->kind));

    for (guint i = 0; i < node_length(faults); i++) {
        const char *fault = node_text(node_at(faults, i));

        for (const Rejection *rejection = rejections; rejection->name != NULL; rejection++) {
            if (!g_str_has_prefix(fault, rejection->name))
                continue;
            specimen.key = fault + strlen(rejection->name);
            rejection->find(&specimen);
        }
    }
}

void
rejections_check_prose(const ToolFile *file, const Item *item)
{
    look_for(OF_PROSE, (Specimen){.file = file, .prose = item->prose});
}

void
rejections_check_config(const ToolFile *file, const Node *document)
{
    look_for(OF_CONFIGS, (Specimen){.file = file, .document = document});
}
