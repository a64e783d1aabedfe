#include "installer/opkg/edition.h"

#include "base/path.h"
#include "dialect/prose.h"
#include "dialect/setting.h"
#include "doc/frontmatter.h"

void
edition_clear(Edition *edition)
{
    render_job_clear(&edition->job);
    node_free(edition->changed_keys);
}

static guint
count_complaints(const Notes *notes)
{
    return notes_count(notes, NOTE_LOSS) + notes_count(notes, NOTE_WARNING);
}

static bool
has_note(const Notes *notes, const Note *note)
{
    const GPtrArray *list = notes_list(notes);

    for (guint i = 0; i < list->len; i++) {
        const Note *each = list->pdata[i];

        if (g_str_equal(each->text, note->text) && g_strcmp0(each->subject, note->subject) == 0 &&
            g_strcmp0(each->platform, note->platform) == 0)
            return true;
    }
    return false;
}

static bool
has_new_loss(const Notes *before, const Notes *after, const char *platform)
{
    const GPtrArray *notes = notes_list(after);

    for (guint i = 0; i < notes->len; i++) {
        const Note *note = notes->pdata[i];
        bool concerns =
            platform == NULL || note->platform == NULL || g_str_equal(note->platform, platform);

        if (note->level != NOTE_INFO && concerns && !has_note(before, note))
            return true;
    }
    return false;
}

static bool
render_with(const Estate *estate, const Project *project, const Relic *relic, const Item *item,
            Item *stand_in, Edition *edition, GError **error)
{
    Package package = *estate->resolved->package;
    g_autoptr(GPtrArray) items = g_ptr_array_sized_new(package.items->len);

    for (guint i = 0; i < package.items->len; i++)
        g_ptr_array_add(items,
                        package.items->pdata[i] == item ? stand_in : package.items->pdata[i]);
    package.items = items;
    if (!estate_render(estate, project, &package, &edition->job, error))
        return false;
    edition->job.package = NULL;
    edition->is_lossy |=
        has_new_loss(estate->job.notes, edition->job.notes, relic->claim.from.platforms);
    return true;
}

static Prose *
read_prose(const Item *like, const char *path, Content *content, Notes *notes)
{
    g_autoptr(Item) item = item_new(like->kind, like->name, path, content);

    item->origin = g_strdup(like->origin);
    return prose_read(item, NULL, notes, NULL) ? g_steal_pointer(&item->prose) : NULL;
}

/* Where a body's first text begins: OpenPackage puts a blank line after every header. */
static Slice
from_first_text(Slice body)
{
    Slice line;

    for (Slice rest = body; slice_next_line(&rest, &line) && slice_trim(line).size == 0;)
        body = rest;
    return body;
}

/* The copy's header without what OpenPackage has done to it: it names an agent after its file,
 * keeps only some keys in TOML, and drops a header that is not strict YAML. */
static Node *
header_as_meant(const Prose *source, const Prose *copy, const char *path)
{
    bool is_partial = copy->toml || (!source->strict && node_length(copy->header) == 0);
    Node *header = node_copy(is_partial ? source->header : copy->header);
    const char *name = node_get_text(copy->header, "name");
    g_autofree char *file = g_strconcat(name == NULL ? "" : name, path_extension(path), NULL);

    if (copy->toml)
        node_overlay(header, copy->header);
    if (source->kind == KIND_AGENT && name != NULL && g_str_has_suffix(path, file)) {
        if (node_get(source->header, "name") == NULL)
            node_unset(header, "name");
        node_set_string(header, "name", node_get_text(source->header, "name"));
    }
    return header;
}

/* The source's own bytes as far as they still hold, so that a diff shows the edit alone. */
static Content *
restate(const Prose *source, const Node *header, Slice body)
{
    const char *start = slice_of_bytes(source->text).data;
    GString *text = g_string_new(NULL);

    if (source->toml || !node_equal(header, source->header)) {
        frontmatter_write(header, body, text);
    } else {
        g_string_append_len(text, start, from_first_text(source->body).data - start);
        string_append_slice(text, body);
    }
    return content_new_take(text);
}

/* OpenPackage writes no comments, so these are the user's, and a new header would lack them. */
static bool
has_comment(const Prose *copy)
{
    Slice text = slice_of_bytes(copy->text);
    Slice header = {text.data, copy->toml ? text.size : (size_t)(copy->body.data - text.data)};

    return slice_has_prefix(header, "#") || slice_find(header, "\n#") != NULL ||
           (!copy->toml && slice_find(header, " # ") != NULL);
}

static bool
lacks_a_value(const Node *node, Slice text)
{
    for (guint i = 0; i < node_length(node); i++) {
        if (lacks_a_value(node_at(node, i), text))
            return true;
    }
    return (node_is(node, NODE_STRING) || node_is(node, NODE_NUMBER)) &&
           slice_find(text, node->text) == NULL;
}

bool
edition_drops_a_change(const Edition *edition, GBytes *text)
{
    return lacks_a_value(edition->changed_keys, slice_of_bytes(text));
}

/* The name is outfit's to give. */
static Node *
find_changed_keys(const Node *source, const Node *copy)
{
    Node *changed = node_new_map();

    for (guint i = 0; i < node_length(copy); i++) {
        const Node *value = node_at(copy, i);
        const Node *given = node_get(source, value->key);

        if (!g_str_equal(value->key, "name") && (given == NULL || !node_equal(given, value)))
            node_set(changed, value->key, node_copy(value));
    }
    return changed;
}

bool
edition_of_prose(const Estate *estate, const Project *project, const Relic *relic, const Item *item,
                 GBytes *copy, Edition *edition, GError **error)
{
    g_autoptr(Notes) notes = notes_new();
    g_autoptr(Content) as_found = content_new(copy);
    g_autoptr(Prose) found = read_prose(item, relic->claim.path, as_found, notes);

    edition->is_lossy = found == NULL || has_comment(found);
    if (edition->is_lossy)
        return true;
    g_autoptr(Node) header = header_as_meant(item->prose, found, relic->claim.path);
    if (node_equal(header, item->prose->header) &&
        slice_equal(slice_trim(found->body), slice_trim(item->prose->body)))
        return true;

    g_autoptr(Content) content = restate(item->prose, header, from_first_text(found->body));
    g_autoptr(Prose) prose = read_prose(item, "", content, notes);
    edition->changed_keys = find_changed_keys(item->prose->header, header);
    Item stand_in = *item;
    stand_in.content = content;
    stand_in.prose = prose;
    edition->is_lossy = prose == NULL || count_complaints(notes) > 0;
    return edition->is_lossy ||
           render_with(estate, project, relic, item, &stand_in, edition, error);
}

static bool
is_same_server(const Item *item, const GPtrArray *read)
{
    g_autoptr(GPtrArray) given = g_ptr_array_new();

    g_ptr_array_add(given, (Item *)item);
    g_autoptr(GString) before = settings_write_universal(KIND_MCP, given);
    g_autoptr(GString) after = settings_write_universal(KIND_MCP, read);
    return g_string_equal(before, after);
}

bool
edition_of_server(const Estate *estate, const Project *project, const Relic *relic,
                  const Item *item, const Node *server, Edition *edition, GError **error)
{
    g_autoptr(Node) document = node_new_map();
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func((GDestroyNotify)item_free);
    g_autoptr(Notes) notes = notes_new();

    node_set(node_set(document, "mcpServers", node_new_map()), item->name, node_copy(server));
    edition->is_lossy = !settings_read(item, document, NULL, items, notes, NULL) ||
                        items->len != 1 || count_complaints(notes) > 0;
    return edition->is_lossy || is_same_server(item, items) ||
           render_with(estate, project, relic, item, items->pdata[0], edition, error);
}

static bool
has_run_at(const Node *list, guint start, const GPtrArray *run)
{
    for (guint i = 0; i < run->len; i++) {
        if (g_strcmp0(node_text(node_at(list, start + i)), run->pdata[i]) != 0)
            return false;
    }
    return true;
}

Node *
server_undoubled(const Node *server, const Item *item)
{
    const GPtrArray *given = item->setting->server.args;
    const Node *args = node_get(server, "args");
    Node *copy = node_copy(server);
    bool seen = false;

    if (length_of(given) == 0 || !node_is(args, NODE_LIST))
        return copy;
    Node *once = node_set(copy, "args", node_new_list());
    for (guint i = 0; i < node_length(args);) {
        bool is_run = has_run_at(args, i, given);
        guint end = i + (is_run ? given->len : 1);

        for (; i < end; i++) {
            if (!is_run || !seen)
                node_append(once, node_copy(node_at(args, i)));
        }
        seen |= is_run;
    }
    return copy;
}
