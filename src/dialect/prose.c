#include "dialect/prose-private.h"

#include "doc/document.h"
#include "doc/frontmatter.h"

static const char *const TOML_BODY_KEYS[] = {"prompt", "developer_instructions", "instructions"};

void
prose_free(Prose *prose)
{
    if (prose == NULL)
        return;
    g_bytes_unref(prose->text);
    node_free(prose->header);
    node_free(prose->overrides);
    g_free(prose->title);
    g_free(prose->description);
    g_clear_pointer(&prose->extras, g_ptr_array_unref);
    g_clear_pointer(&prose->globs, g_ptr_array_unref);
    g_clear_pointer(&prose->rights.allowed, g_ptr_array_unref);
    g_clear_pointer(&prose->rights.denied, g_ptr_array_unref);
    g_free(prose);
}

/* Fills in the model from the header. */
static void
interpret(Prose *prose, const char *path, const Node *options)
{
    prose->globs = strings_new();
    prose->extras = g_ptr_array_new();
    for (guint i = 0; i < node_length(prose->header); i++)
        g_ptr_array_add(prose->extras, node_at(prose->header, i));
    prose->title = field_as_text(prose_take(prose, "name"));
    prose->description = field_as_text(prose_take(prose, "description"));

    if (prose->kind == KIND_RULE)
        rule_read(prose, path, options);
    else if (prose->kind == KIND_COMMAND)
        command_read(prose, path, options);
    else if (prose->kind == KIND_AGENT)
        agent_read(prose, options);
}

static bool
parse_toml(Prose *prose, const char *path, GError **error)
{
    Slice text = slice_of_bytes(prose->text);

    prose->header = document_parse(FORMAT_TOML, text, path, error);
    if (prose->header == NULL)
        return false;
    prose->toml = prose->strict = true;
    for (guint i = 0; i < G_N_ELEMENTS(TOML_BODY_KEYS); i++) {
        const char *body = node_get_text(prose->header, TOML_BODY_KEYS[i]);

        if (body == NULL)
            continue;
        g_bytes_unref(prose->text);
        prose->text = g_bytes_new(body, strlen(body));
        prose->body = slice_of_bytes(prose->text);
        node_unset(prose->header, TOML_BODY_KEYS[i]);
        return true;
    }
    return fail_at(error, E_INVALID, path, 0, "has no text\nGive it a `%s` key.",
                   TOML_BODY_KEYS[prose->kind == KIND_AGENT]);
}

static bool
parse_markdown(Prose *prose, const char *path, GError **error)
{
    g_auto(Frontmatter) frontmatter = {0};

    if (!frontmatter_parse(slice_of_bytes(prose->text), path, &frontmatter, error))
        return false;
    prose->header = g_steal_pointer(&frontmatter.fields);
    prose->body = frontmatter.body;
    prose->strict = frontmatter.strict || !frontmatter.present;
    return true;
}

/* The item's bytes as UTF-8. The item keeps them, so that installing it reads nothing twice. */
static GBytes *
load_text(Item *item, Notes *notes, GError **error)
{
    g_autoptr(GBytes) bytes = content_read(item->content, error);
    Slice text = slice_of_bytes(bytes);

    if (bytes == NULL)
        return NULL;
    if (!slice_is_text(text)) {
        if (memchr(text.data, '\0', text.size) != NULL) {
            fail_at(error, E_PARSE, item->path, 0, "is not UTF-8 text\nSave it as UTF-8.");
            return NULL;
        }
        char *valid = g_utf8_make_valid(text.data, (gssize)text.size);

        notes_add(notes, NOTE_LOSS, NULL, item->path,
                  "bytes that are not UTF-8 were replaced; save the file as UTF-8");
        g_bytes_unref(bytes);
        bytes = g_bytes_new_take(valid, strlen(valid));
    }
    content_unref(item->content);
    item->content = content_new(bytes);
    return g_steal_pointer(&bytes);
}

/* Tools know an agent by its `name`, unless that is a label such as "C# Expert". */
static void
take_agent_name(Item *item)
{
    const char *title = item->prose->title;
    g_autofree char *slug = title == NULL ? NULL : text_slug(title);

    if (slug != NULL && g_str_equal(slug, title)) {
        g_free(item->name);
        item->name = g_steal_pointer(&slug);
    }
}

bool
prose_read(Item *item, const Node *options, Notes *notes, GError **error)
{
    g_autoptr(Prose) prose = g_new0(Prose, 1);
    bool toml = format_of_path(item->path) == FORMAT_TOML;

    prose->kind = item->kind;
    prose->text = load_text(item, notes, error);
    if (prose->text == NULL)
        return false;
    Slice text = slice_of_bytes(prose->text);
    if (item->kind != KIND_INSTRUCTIONS && slice_trim(slice_without_bom(text)).size == 0)
        return fail_at(error, E_INVALID, item->path, 0, "is empty");
    prose->altered = slice_without_bom(text).size != text.size;
    if (!(toml ? parse_toml : parse_markdown)(prose, item->path, error))
        return false;

    const Node *overrides = header_find(prose->header, OVERRIDES_KEY);
    if (overrides != NULL) {
        g_autofree char *key = g_strdup(overrides->key);

        prose->overrides = node_copy(overrides);
        prose->altered = true;
        node_unset(prose->header, key);
    }
    interpret(prose, item->path, options);
    prose_free(item->prose);
    item->prose = g_steal_pointer(&prose);
    if (item->kind == KIND_AGENT)
        take_agent_name(item);
    return true;
}

Prose *
prose_overridden(const Item *item, const Node *override)
{
    const Prose *plain = item->prose;
    Prose *prose = g_new0(Prose, 1);

    prose->kind = plain->kind;
    prose->text = g_bytes_ref(plain->text);
    prose->body = plain->body;
    prose->toml = plain->toml;
    prose->altered = true;
    prose->header = node_copy(plain->header);
    node_merge(prose->header, override);
    interpret(prose, item->path, NULL);
    prose->placeholders = plain->placeholders;
    return prose;
}

bool
prose_is_manual(const Prose *prose)
{
    return prose->activation == APPLIES_MANUALLY ||
           field_is_true(header_find(prose->header, "disable-model-invocation"));
}

const char *
prose_obstacle(const Prose *prose, const Node *options, bool own)
{
    if (own)
        return NULL;
    if (prose->kind == KIND_RULE || prose->kind == KIND_INSTRUCTIONS)
        return rule_obstacle(prose, options);
    return (prose->kind == KIND_AGENT ? agent_obstacle : command_obstacle)(prose, options);
}

Converted *
prose_write(const Conversion *conversion)
{
    Draft draft = draft_begin(conversion);

    if (draft.prose->kind == KIND_RULE || draft.prose->kind == KIND_INSTRUCTIONS)
        rule_write(&draft);
    else if (draft.prose->kind == KIND_COMMAND)
        command_write(&draft);
    else
        agent_write(&draft);
    return draft_finish(&draft);
}

guint
item_tokens(const Item *item)
{
    const Prose *prose = item->prose;

    if (prose == NULL)
        return 0;
    bool in_full = item->kind == KIND_INSTRUCTIONS ||
                   (item->kind == KIND_RULE && prose->activation == APPLIES_ALWAYS);
    size_t listed =
        strlen(item->name) + (prose->description == NULL ? 0 : strlen(prose->description));
    return (guint)((in_full ? prose->body.size : listed) / BYTES_PER_TOKEN);
}
