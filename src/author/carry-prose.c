#include "author/carry.h"

#include "author/header.h"
#include "dialect/prose.h"
#include "state/found.h"

#include <string.h>

#define DESCRIPTION_KEY "description"

/* The two sides of an edit, as items. */
typedef struct {
    Item *before;
    Item *after;
} Sides;

static void
sides_clear(Sides *sides)
{
    g_clear_pointer(&sides->before, item_free);
    g_clear_pointer(&sides->after, item_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sides, sides_clear)

/* Whether the copy is a skill in place of a kind that its tool lacks. */
static bool
is_stand_in(const CopyEdit *edit)
{
    return g_strcmp0(edit->claim->from.conversion, "skill") == 0 &&
           edit->source->kind != KIND_SKILL;
}

static Item *
read_copy(const CopyEdit *edit, GBytes *text, GError **error)
{
    bool is_file = edit->claim->kind == OUTPUT_FILE;
    g_autoptr(Content) content = content_new(text);
    g_autoptr(Item) item =
        item_new(is_stand_in(edit) ? KIND_SKILL : edit->source->kind, edit->source->name,
                 is_file ? edit->claim->path : "section.md", content);

    return prose_read(item, is_file ? edit->options : NULL, NULL, error) ? g_steal_pointer(&item)
                                                                         : NULL;
}

static Slice
first_paragraph(Slice text)
{
    const char *end = slice_find(text, "\n\n");

    return (Slice){text.data, end == NULL ? text.size : (size_t)(end - text.data)};
}

/* A section is the trimmed body, below the description unless the body has that in it. This gives
 * it the shape of its source again. */
static GBytes *
section_as_file(const Prose *source, GBytes *section)
{
    g_autoptr(GBytes) plain = text_with_line_ends(slice_of_bytes(section), "\n");
    Slice text = slice_trim(slice_of_bytes(plain));
    Slice body = slice_trim(source->body);
    Slice lead = first_paragraph(text);
    g_autoptr(Node) fields = node_new_map();
    GString *out = g_string_new(NULL);

    node_set_string(fields, "name", "section");
    node_set_string(fields, DESCRIPTION_KEY, source->description);
    if (source->description != NULL && slice_find(body, source->description) == NULL) {
        Slice described = slice_trim(slice_of(source->description));

        if (text.size >= described.size &&
            slice_equal((Slice){text.data, described.size}, described))
            lead.size = MAX(lead.size, described.size);
        if (lead.size < text.size && !slice_equal(lead, first_paragraph(body))) {
            node_set(fields, DESCRIPTION_KEY, node_new_take(NODE_STRING, slice_dup(lead)));
            text = slice_trim((Slice){lead.data + lead.size, text.size - lead.size});
        }
    }
    frontmatter_write(fields, slice_between(source->body.data, body.data), out);
    g_string_append_c(string_append_slice(out, text), '\n');
    return g_string_free_to_bytes(out);
}

static bool
read_sides(const CopyEdit *edit, Sides *sides, GError **error)
{
    bool is_section = edit->claim->kind == OUTPUT_SECTION;
    const Prose *source = edit->source->prose;
    g_autoptr(GBytes) before =
        is_section ? section_as_file(source, edit->before) : g_bytes_ref(edit->before);
    g_autoptr(GBytes) after = is_section ? section_as_file(source, edit->after)
                                         : text_with_line_ends(slice_of_bytes(edit->after), "\n");

    sides->before = read_copy(edit, before, error);
    sides->after = sides->before == NULL ? NULL : read_copy(edit, after, error);
    return sides->after != NULL;
}

/* A skill that stands in for a rule ends its description with a sentence on when to load it. */
static bool
drop_occasion(const CopyEdit *edit, const Sides *sides, Node *fields, GError **error)
{
    const char *before = sides->before->prose->description;
    const char *after = sides->after->prose->description;

    if (!is_stand_in(edit) || edit->source->kind == KIND_COMMAND || before == NULL ||
        edit->source->prose->activation == APPLIES_ON_REQUEST || g_strcmp0(before, after) == 0)
        return true;
    const char *occasion = before + strlen(before);
    while (occasion > before && !(*occasion == ' ' && strchr(".!?", occasion[-1]) != NULL))
        occasion--;
    if (after == NULL || !g_str_has_suffix(after, occasion))
        return fail(error, E_INVALID,
                    "the last sentence of its description comes from the rule's own keys");
    char *kept = g_strndup(after, strlen(after) - strlen(occasion));
    const char *own = edit->source->prose->description;
    if (g_str_has_suffix(kept, ".") && own != NULL && !g_str_has_suffix(own, "."))
        kept[strlen(kept) - 1] = '\0';
    node_set(fields, DESCRIPTION_KEY, node_new_take(NODE_STRING, kept));
    return true;
}

static Node *
find_override(const Node *fields, const Platform *platform)
{
    return platform_entry_in(platform, node_get(fields, OVERRIDES_KEY));
}

/* A key that the author set for this tool alone is changed there, and not for every tool. */
static void
keep_overrides(const CopyEdit *edit, const Sides *sides, const Node *plain, Node *fields)
{
    Node *override = find_override(fields, edit->platform);

    for (guint i = node_is(override, NODE_MAP) ? node_length(override) : 0; i-- > 0;) {
        g_autofree char *key = g_strdup(node_at(override, i)->key);
        const Node *old = node_get(sides->before->prose->header, key);
        const Node *new = node_get(sides->after->prose->header, key);

        if (old == NULL || (new != NULL &&node_equal(old, new)))
            continue;
        if (new == NULL) {
            node_unset(override, key);
            continue;
        }
        node_set(override, key, node_copy(new));
        if (node_get(plain, key) == NULL)
            node_unset(fields, key);
        else
            node_set(fields, key, node_copy(node_get(plain, key)));
    }
}

static GBytes *
carry_converted(const CopyEdit *edit, Slice text, bool *universal, GError **error)
{
    const Item *source = edit->source;
    g_auto(Sides) sides = {0};
    g_auto(Frontmatter) old = {0};
    g_auto(Frontmatter) new = {0};

    if (!read_sides(edit, &sides, error))
        return NULL;
    g_autoptr(Content) content = prose_carry_back(source, sides.before, sides.after);
    g_autoptr(GBytes) carried = content_read(content, error);
    if (carried == NULL || slice_equal(slice_of_bytes(carried), text))
        return g_steal_pointer(&carried);
    if (!frontmatter_parse(slice_of_bytes(carried), source->path, &new, error) ||
        (!source->prose->toml && !frontmatter_parse(text, source->path, &old, error)) ||
        !drop_occasion(edit, &sides, new.fields, error))
        return NULL;
    keep_overrides(edit, &sides, source->prose->header, new.fields);
    *universal = source->prose->toml || !node_equal(old.fields, new.fields);
    return header_rewrite(text, &old, new.fields, new.body);
}

GBytes *
carry_prose(const CopyEdit *edit, bool *universal, GError **error)
{
    g_autoptr(GBytes) bytes = content_read(edit->source->content, error);

    *universal = false;
    if (bytes == NULL)
        return NULL;
    Slice text = slice_of_bytes(bytes);
    g_autoptr(GBytes) carried = NULL;
    if (edit->claim->kind == OUTPUT_FILE && g_bytes_equal(bytes, edit->before) &&
        !is_stand_in(edit)) {
        /* Nothing was converted on the way out, so comments and layout come back too. */
        g_autoptr(Item) readable = read_copy(edit, edit->after, error);

        carried = readable == NULL ? NULL : g_bytes_ref(edit->after);
    } else {
        carried = carry_converted(edit, text, universal, error);
    }
    if (carried == NULL || g_bytes_equal(carried, bytes))
        return g_steal_pointer(&carried);
    return text_with_line_ends(slice_of_bytes(carried),
                               slice_find(text, "\r\n") != NULL ? "\r\n" : "\n");
}
