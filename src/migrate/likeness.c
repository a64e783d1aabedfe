/* Compares the copies of a rule, command, agent or skill across the forms of their tools. */
#include "migrate/import-private.h"

#include "base/path.h"
#include "dialect/prose.h"
#include "package/layout.h"

#define UNIVERSAL_NAME "item.md"

/* An item like `like`, read from `content`. NULL if that does not read. */
static Item *
reread(const Item *like, const char *path, Content *content, const Node *options)
{
    g_autoptr(Item) item = item_new(like->kind, like->name, path, content);

    return prose_read(item, options, NULL, NULL) ? g_steal_pointer(&item) : NULL;
}

static Item *
as_universal(const Item *item)
{
    g_autoptr(Content) content = item == NULL ? NULL : prose_write_universal(item);

    return content == NULL ? NULL : reread(item, UNIVERSAL_NAME, content, NULL);
}

/* What the tool of `copy` would be given for `item`. NULL if it has no such form for it. */
static Content *
render_like(const Item *item, const Original *copy)
{
    const Route *route = copy->route;

    if (item == NULL || item->kind == KIND_SKILL || route == NULL || route->dialect == NULL ||
        prose_obstacle(item->prose, route->options, false) != NULL)
        return NULL;
    Conversion conversion = {.prose = item->prose,
                             .body = item->prose->body,
                             .name = item->name,
                             .options = route->options};
    g_autoptr(Converted) converted = prose_write(&conversion);
    return content_ref(converted->content != NULL ? converted->content : item->content);
}

static bool
same_content(Content *a, Content *b)
{
    Digest of_a;
    Digest of_b;

    return a != NULL && content_text_digest(a, &of_a, NULL) &&
           content_text_digest(b, &of_b, NULL) && digest_equal(&of_a, &of_b);
}

static bool
same_body(const Item *a, const Item *b)
{
    g_autofree char *text_a = plain_text(a->prose->body);
    g_autofree char *text_b = plain_text(b->prose->body);

    return g_str_equal(text_a, text_b);
}

static bool
same_assets(const Item *a, const Item *b)
{
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);

    if (length_of(a->assets) != length_of(b->assets))
        return false;
    for (guint i = 0; i < length_of(a->assets); i++) {
        const Asset *asset = a->assets->pdata[i];

        g_hash_table_insert(by_path, asset->path, asset->content);
    }
    for (guint i = 0; i < length_of(b->assets); i++) {
        const Asset *asset = b->assets->pdata[i];

        if (!same_content(g_hash_table_lookup(by_path, asset->path), asset->content))
            return false;
    }
    return true;
}

static bool
same_strings(const GPtrArray *a, const GPtrArray *b)
{
    for (guint i = 0; i < length_of(a); i++) {
        if (!strings_contain(b, a->pdata[i]))
            return false;
    }
    return length_of(a) == length_of(b) && (a == NULL) == (b == NULL);
}

/* Both are in the universal form. A key that `copy` lacks is no difference, unless that changes
 * when it applies or what it may do. */
static bool
is_within(const Item *copy, const Item *base)
{
    if (copy == NULL || base == NULL || !same_body(copy, base) ||
        copy->prose->activation != base->prose->activation ||
        !same_strings(copy->prose->globs, base->prose->globs) ||
        !same_strings(copy->prose->rights.allowed, base->prose->rights.allowed) ||
        prose_is_manual(copy->prose) != prose_is_manual(base->prose) ||
        (copy->kind == KIND_AGENT &&
         prose_is_read_only(copy->prose) != prose_is_read_only(base->prose)))
        return false;
    for (guint i = 0; i < node_length(copy->prose->header); i++) {
        const Node *value = node_at(copy->prose->header, i);
        const Node *other = node_get(base->prose->header, value->key);
        bool is_empty = value->kind == NODE_NULL || g_strcmp0(value->text, "") == 0;

        if (!is_empty && (other == NULL || !node_equal(value, other)))
            return false;
    }
    return true;
}

bool
prose_says_the_same(const Original *base, const Original *copy)
{
    if (copy->item->prose == NULL)
        return same_content(base->item->content, copy->item->content);
    if (!same_assets(base->item, copy->item))
        return false;
    g_autoptr(Item) wanted = as_universal(copy->item);
    g_autoptr(Item) whole = as_universal(base->item);
    if (is_within(wanted, whole))
        return true;

    g_autoptr(Content) rendered = render_like(whole, copy);
    g_autoptr(Item) given =
        rendered == NULL ? NULL : reread(copy->item, copy->path, rendered, copy->route->options);
    g_autoptr(Item) narrowed = as_universal(given);
    return is_within(wanted, narrowed);
}

bool
prose_has_same_text(const Original *base, const Original *copy)
{
    g_autoptr(Item) one = as_universal(base->item);
    g_autoptr(Item) other = as_universal(copy->item);

    return one != NULL && other != NULL && same_assets(base->item, copy->item) &&
           (same_body(one, other) || same_body(base->item, copy->item));
}

Content *
prose_to_keep(const Original *original, const char **suffix)
{
    const Item *item = original->item;
    g_autoptr(Item) universal = as_universal(item);
    g_autoptr(Content) rendered = render_like(universal, original);

    *suffix = ".md";
    if (original->role != ROLE_TOOL || same_content(rendered, item->content))
        return prose_write_universal(item);

    /* A package's file is read with no options, which must not change its meaning. */
    const char *ending = layout_suffix_of(item->path);
    g_autoptr(Item) bare = reread(item, item->path, item->content, NULL);
    g_autoptr(Item) meant = as_universal(bare);
    if (!is_within(meant, universal) || !is_within(universal, meant) ||
        !(g_str_has_suffix(ending, ".md") || g_str_equal(ending, ".mdc") ||
          g_str_equal(ending, ".toml")))
        return prose_write_universal(item);
    *suffix = ending;
    return content_ref(item->content);
}
