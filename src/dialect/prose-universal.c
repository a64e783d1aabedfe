/* The form in which a package holds prose, and the way back to it from a tool's copy. */
#include "dialect/prose-private.h"

#include "doc/document.h"
#include "doc/frontmatter.h"

/* The universal form is one more set of options. They suit all three dialects. */
static const char UNIVERSAL_OPTIONS[] =
    "{\"keys\": {\"*\": true},"
    " \"globs\": {\"key\": \"globs\", \"style\": \"list\"},"
    " \"when\": {\"always\": {}, \"globs\": {}, \"request\": {\"alwaysApply\": false},"
    "          \"manual\": {\"trigger\": \"manual\"}},"
    " \"arguments\": {\"all\": \"$ARGUMENTS\", \"first\": 0, \"shell\": \"!``\"},"
    " \"tools\": {\"key\": \"tools\", \"style\": [\"list\", \"joined\"], \"empty\": true,"
    "           \"foreign\": true,"
    "           \"deny\": {\"key\": \"disallowedTools\", \"style\": [\"list\", \"joined\"]}}}";

Content *
prose_write_universal(const Item *item)
{
    const Prose *prose = item->prose;

    if (item->kind == KIND_SKILL || item->kind == KIND_INSTRUCTIONS)
        return content_ref(item->content);
    g_autoptr(Node) options = document_parse(FORMAT_JSON, slice_of(UNIVERSAL_OPTIONS), "", NULL);
    Conversion conversion = {
        .prose = prose, .body = prose->body, .name = item->name, .options = options};

    if (prose->overrides != NULL)
        node_set(node_set(options, "set", node_new_map()), OVERRIDES_KEY,
                 node_copy(prose->overrides));
    g_autoptr(Converted) converted = prose_write(&conversion);
    return content_ref(converted->content != NULL ? converted->content : item->content);
}

/* The item as it reads once it is in the universal form. */
static Item *
universal_twin(const Item *item)
{
    g_autoptr(Content) content = prose_write_universal(item);
    Item *twin = item_new(item->kind, item->name, "item.md", content);

    if (!prose_read(twin, NULL, NULL, NULL))
        twin->prose = prose_overridden(item, NULL);
    return twin;
}

/* Gives `header` each change from `before` to `after`. Returns whether there was one. */
static bool
apply_changes(Node *header, const Node *before, const Node *after)
{
    bool changed = false;

    for (guint i = 0; i < node_length(before); i++) {
        const char *key = node_at(before, i)->key;

        if (node_get(after, key) == NULL)
            changed |= node_unset(header, key);
    }
    for (guint i = 0; i < node_length(after); i++) {
        const Node *value = node_at(after, i);
        const Node *old = node_get(before, value->key);

        if (old == NULL || !node_equal(old, value)) {
            node_set(header, value->key, node_copy(value));
            changed = true;
        }
    }
    return changed;
}

static Content *
with_body(const Prose *prose, Slice body)
{
    Slice text = slice_of_bytes(prose->text);
    GString *out = g_string_new_len(text.data, prose->body.data - text.data);

    string_append_slice(out, body);
    return content_new_take(out);
}

/* The next run of text that could be a path, which `rest` is moved past. */
static bool
next_word(Slice *rest, Slice *word)
{
    static const char GAPS[] = " \t()`\"'";
    const char *end = rest->data + rest->size;
    const char *at = rest->data;

    while (at < end && strchr(GAPS, *at) != NULL)
        at++;
    word->data = at;
    while (at < end && strchr(GAPS, *at) == NULL)
        at++;
    word->size = (size_t)(at - word->data);
    *rest = slice_between(at, end);
    return word->size > 0;
}

static guint
count_words(Slice line)
{
    guint count = 0;

    for (Slice word; next_word(&line, &word);)
        count++;
    return count;
}

static void
remember_paths(GHashTable *originals, Slice original, Slice rendered)
{
    if (count_words(original) != count_words(rendered))
        return;
    for (Slice was, is; next_word(&original, &was) && next_word(&rendered, &is);) {
        if (slice_find(is, "/") != NULL && !slice_equal(was, is))
            g_hash_table_insert(originals, slice_dup(is), slice_dup(was));
    }
}

/* A line that was edited gets at least its paths back. */
static void
append_with_paths(GString *out, GHashTable *originals, Slice line)
{
    const char *copied = line.data;

    for (Slice word; next_word(&line, &word);) {
        g_autofree char *text = slice_dup(word);
        const char *restored = g_hash_table_lookup(originals, text);

        g_string_append_len(out, copied, word.data - copied);
        g_string_append(out, restored != NULL ? restored : text);
        copied = line.data;
    }
    g_string_append_len(out, copied, line.data - copied);
}

/* `text` without the last place at which it has `part`. */
static GString *
without_last(Slice text, Slice part)
{
    GString *out = g_string_new_len(text.data, (gssize)text.size);
    g_autofree char *needle = slice_dup(part);
    const char *found = g_strrstr(out->str, needle);

    return found == NULL ? out : g_string_erase(out, found - out->str, (gssize)part.size);
}

/* Rendering changes text within lines, such as links, and may add lines at the end. So each line
 * that `edited` still has from `rendered` goes back to what `source` has in its place. */
static char *
restore_lines(Slice source, Slice rendered, Slice edited)
{
    g_autoptr(GHashTable) originals =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    GString *out = g_string_sized_new(edited.size);
    Slice original;
    Slice line;

    while (slice_next_line(&source, &original) && slice_next_line(&rendered, &line)) {
        if (line.size == 0 || slice_equal(original, line))
            continue;
        g_hash_table_insert(originals, slice_dup(line), slice_dup(original));
        remember_paths(originals, original, line);
    }
    g_autoptr(GString) kept = without_last(edited, rendered);
    edited = slice_of_string(kept);
    while (slice_next_line(&edited, &line)) {
        g_autofree char *text = slice_dup(line);
        const char *restored = g_hash_table_lookup(originals, text);
        const char *end = line.data + line.size;

        if (restored != NULL)
            g_string_append(out, restored);
        else
            append_with_paths(out, originals, line);
        g_string_append_len(out, end, edited.data - end);
    }
    return g_string_free(out, FALSE);
}

/* What reading left off the end of a copy: a command's legend. */
static Slice
unread_tail(const Prose *prose)
{
    Slice text = slice_of_bytes(prose->text);
    const char *end = prose->body.data + prose->body.size;

    return slice_between(end, text.data + text.size);
}

Content *
prose_carry_back(const Item *source, const Item *before, const Item *after)
{
    g_autoptr(Item) base = universal_twin(source);
    g_autoptr(Item) old = universal_twin(before);
    g_autoptr(Item) new = universal_twin(after);
    g_autoptr(Node) header = node_copy(base->prose->header);
    bool keys_changed = apply_changes(header, old->prose->header, new->prose->header);
    bool body_changed = !slice_equal(old->prose->body, new->prose->body);
    g_autoptr(GString) edited = without_last(new->prose->body, unread_tail(before->prose));
    g_autofree char *restored =
        restore_lines(base->prose->body, old->prose->body, slice_of(edited->str));
    Slice body = body_changed ? command_without_legend(slice_of(restored)) : base->prose->body;

    if (!keys_changed && !body_changed)
        return content_ref(source->content);
    if (!keys_changed && !source->prose->toml && source->prose->body.size > 0)
        return with_body(source->prose, body);

    GString *out = g_string_new(NULL);
    if (source->prose->overrides != NULL)
        node_set(header, OVERRIDES_KEY, node_copy(source->prose->overrides));
    frontmatter_write(header, body, out);
    return content_new_take(out);
}
