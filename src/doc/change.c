#include "doc/change.h"

#include "doc/lines.h"
#include "doc/syntax.h"

#include <string.h>

/* How far an edit's key has led: to a parsed node, or into a value that is not in the text yet. */
typedef struct {
    Change *change;
    Node *fresh;
    char *path;
} Place;

static void
place_clear(Place *place)
{
    g_free(place->path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Place, place_clear)

void
change_free(Change *change)
{
    if (change == NULL)
        return;
    for (guint i = 0; change->below != NULL && i < node_length(change->node); i++)
        change_free(change->below[i]);
    node_free(change->replacement);
    node_free(change->added);
    g_free(change->below);
    g_free(change->spelling);
    g_free(change->path);
    g_free(change);
}

const Change *
change_below(const Change *change, guint position)
{
    return change == NULL || change->below == NULL ? NULL : change->below[position];
}

bool
change_removes(const Change *change, guint position)
{
    const Change *child = change_below(change, position);

    return child != NULL && child->removed;
}

static Node *
new_container(NodeKind kind)
{
    return kind == NODE_MAP ? node_new_map() : node_new_list();
}

static void
add_child(Node *parent, const char *key, Node *child)
{
    if (parent->kind == NODE_MAP)
        node_set(parent, key, child);
    else
        node_append(parent, child);
}

Node *
change_result(const Change *change)
{
    const Node *node = change->node;

    if (change->replacement != NULL || !node_is_container(node))
        return node_copy(change->replacement != NULL ? change->replacement : node);

    Node *result = new_container(node->kind);
    for (guint i = 0; i < node_length(node); i++) {
        const Change *below = change_below(change, i);
        if (!change_removes(change, i))
            add_child(result, node_at(node, i)->key,
                      below != NULL ? change_result(below) : node_copy(node_at(node, i)));
    }
    for (guint i = 0; i < node_length(change->added); i++)
        add_child(result, node_at(change->added, i)->key, node_copy(node_at(change->added, i)));
    return result;
}

size_t
change_value_start(const Change *change, Slice text)
{
    const Node *node = change->node;

    if (change->parent == NULL || change->parent->node->style != STYLE_BLOCK)
        return node->span.start;
    if (change->parent->node->kind == NODE_LIST)
        return node->key_span.end;
    return MIN(skip_spaces(text, node->key_span.end) + 1, node->span.start);
}

static Change *
touch(Change *parent, const Node *child)
{
    if (parent->below == NULL)
        parent->below = g_new0(Change *, node_length(parent->node));

    Change **slot = &parent->below[child->position];
    if (*slot == NULL) {
        *slot = g_new(Change, 1);
        **slot = (Change){child, parent, .path = trace_path(parent->path, child->key)};
    }
    return *slot;
}

static Node *
additions(Change *change)
{
    if (change->added == NULL)
        change->added = new_container(change->node->kind);
    return change->added;
}

static void
replace(Change *change, Node *value)
{
    node_free(change->replacement);
    change->replacement = value;
    change->removed = false;
}

static void set_value(const Subject *subject, Change *change, const Node *value);

static void
set_members(const Subject *subject, Change *change, const Node *map)
{
    const Node *old = change->node;

    for (guint i = 0; i < node_length(old); i++) {
        if (node_get(map, node_at(old, i)->key) == NULL)
            touch(change, node_at(old, i))->removed = true;
    }
    for (guint i = 0; i < node_length(map); i++) {
        const Node *member = node_at(map, i);
        const Node *before = node_get(old, member->key);
        if (before == NULL)
            node_set(additions(change), member->key, node_copy(member));
        else
            set_value(subject, touch(change, before), member);
    }
}

/* When the list shrinks, the elements that differ are the ones to go. */
static void
set_elements(const Subject *subject, Change *change, const Node *list)
{
    const Node *old = change->node;
    guint next = 0;

    for (guint i = 0; i < node_length(old); i++) {
        bool has_spare = node_length(old) - i > node_length(list) - next;
        if (has_spare && !node_equal(node_at(old, i), node_at(list, next)))
            touch(change, node_at(old, i))->removed = true;
        else
            set_value(subject, touch(change, node_at(old, i)), node_at(list, next++));
    }
    for (; next < node_length(list); next++)
        node_append(additions(change), node_copy(node_at(list, next)));
}

/* Whether `old` can become `value` through changes to its children. */
static bool
can_grow_into(const Node *old, const Node *value)
{
    if (old->kind != value->kind || old->style == STYLE_ALIAS)
        return false;
    if (old->style == STYLE_TABLE_LIST)
        return toml_takes_header(value);
    return node_length(old) > 0 || old->style == STYLE_TABLE;
}

/* Changes as little as it can, so that comments within the old value stay. */
static void
set_value(const Subject *subject, Change *change, const Node *value)
{
    const Node *old = change->node;
    bool untouched = change->replacement == NULL && change->added == NULL && change->below == NULL;
    bool comparable = untouched && can_grow_into(old, value);

    change->removed = false;
    traces_set(subject->traces, change->path, NULL);
    if (comparable && old->kind == NODE_MAP)
        set_members(subject, change, value);
    else if (comparable)
        set_elements(subject, change, value);
    else if (!untouched || !node_equal(old, value))
        replace(change, node_copy(value));
}

static const Node *
node_of(const Place *place)
{
    return place->fresh != NULL ? place->fresh : place->change->node;
}

/* A null or an empty container that is to get children is rewritten, and its spelling traced. */
static void
fill_blank(const Subject *subject, Change *change, NodeKind kind)
{
    const Node *node = change->node;

    if (node->style == STYLE_ABSENT) {
        traces_set(subject->traces, change->path, TRACE_MADE);
        replace(change, new_container(kind));
        return;
    }
    if (node->style != STYLE_INLINE || node_length(node) > 0 ||
        (node->kind != kind && node->kind != NODE_NULL))
        return;

    size_t start = change_value_start(change, subject->text);
    g_autofree char *spelling =
        slice_dup((Slice){subject->text.data + start, node->span.end - start});
    g_autoptr(Node) blank = blank_from_spelling(spelling);
    if (blank != NULL && traces_get(subject->traces, change->path) == NULL)
        traces_set(subject->traces, change->path, spelling);
    if (blank != NULL || node->kind == NODE_NULL)
        replace(change, new_container(kind));
}

/* Readies `place` to be used as a container of `kind`, and says whether it is one. */
static bool
open_place(const Subject *subject, Place *place, NodeKind kind, bool adding)
{
    if (place->fresh == NULL && place->change->replacement == NULL && adding)
        fill_blank(subject, place->change, kind);
    if (place->fresh == NULL)
        place->fresh = place->change->replacement;
    return node_of(place)->kind == kind &&
           (place->fresh != NULL || node_of(place)->style != STYLE_ALIAS);
}

/* Moves from a map to its member `key`. If that is missing, it is made as a container of `kind`
 * when `adding`; otherwise the result is false. */
static bool
step_into(const Subject *subject, Place *place, const char *key, NodeKind kind, bool adding)
{
    const Node *parsed = place->fresh == NULL ? node_get(place->change->node, key) : NULL;
    g_autofree char *parent_path = place->path;

    place->path = trace_path(parent_path, key);
    if (parsed != NULL) {
        place->change = touch(place->change, parsed);
        if (place->change->removed && adding)
            replace(place->change, new_container(kind));
        return !place->change->removed;
    }

    Node *map = place->fresh != NULL ? place->fresh : additions(place->change);
    place->fresh = node_get(map, key);
    if (adding && (place->fresh == NULL || place->fresh->kind == NODE_NULL)) {
        place->fresh = node_set(map, key, new_container(kind));
        traces_set(subject->traces, place->path, TRACE_MADE);
    }
    return place->fresh != NULL;
}

static void
edit_member(const Subject *subject, Place *place, const char *key, const Node *value)
{
    const Node *parsed = place->fresh == NULL ? node_get(place->change->node, key) : NULL;

    if (parsed != NULL && value != NULL) {
        set_value(subject, touch(place->change, parsed), value);
    } else if (parsed != NULL) {
        touch(place->change, parsed)->removed = true;
    } else {
        Node *map = place->fresh != NULL ? place->fresh : additions(place->change);
        if (value != NULL)
            node_set(map, key, node_copy(value));
        else
            node_unset(map, key);
    }
}

static bool
fail_no_element(const Subject *subject, const Edit *edit, GError **error)
{
    g_autofree char *key = g_strjoinv(".", (char **)edit->key);

    return fail_at(error, E_INVALID, subject->name, 0, "\"%s\" has no element %u", key,
                   edit->index);
}

static bool
edit_list(const Subject *subject, Place *place, const Edit *edit, const Node *value, GError **error)
{
    const Node *list = node_of(place);

    if (place->fresh == NULL && list->style == STYLE_TABLE_LIST && value != NULL &&
        value->kind != NODE_MAP)
        return fail_at(error, E_INVALID, subject->name, list->line,
                       "\"%s\" is a list of tables, and can take nothing else", list->key);
    if (edit->kind == EDIT_APPEND) {
        node_append(place->fresh != NULL ? place->fresh : additions(place->change),
                    node_copy(value));
        return true;
    }

    const Node *element = place->fresh == NULL ? node_at(list, edit->index) : NULL;
    if (element == NULL)
        return fail_no_element(subject, edit, error);
    if (value != NULL)
        set_value(subject, touch(place->change, element), value);
    else
        touch(place->change, element)->removed = true;
    return true;
}

static bool
fail_not_container(const Subject *subject, const Node *node, NodeKind kind, GError **error)
{
    g_autofree char *what =
        node->key != NULL ? g_strdup_printf("\"%s\"", node->key) : g_strdup("the document");

    if (node->kind == kind) {
        fail_at(error, E_INVALID, subject->name, node->line,
                "%s is an alias, which cannot be edited", what);
        return error_advise(error, "Write its value out in full.");
    }
    return fail_at(error, E_INVALID, subject->name, node->line, "%s must be a %s", what,
                   kind == NODE_MAP ? "map of keys and values" : "list");
}

/* `value` is NULL for the edits that remove. */
static bool
plan_edit(const Subject *subject, Change *root, const Edit *edit, const Node *value, GError **error)
{
    bool on_member = edit->kind == EDIT_SET || edit->kind == EDIT_REMOVE;
    bool adding = edit->kind == EDIT_SET || edit->kind == EDIT_APPEND;
    guint length = g_strv_length((char **)edit->key);
    g_auto(Place) place = {root, .path = g_strdup(root->path)};

    if (on_member && length == 0) {
        g_autoptr(Node) nothing = node_new_map();
        set_value(subject, root, value != NULL ? value : nothing);
        return true;
    }

    guint steps = on_member ? length - 1 : length;
    NodeKind last_kind = on_member ? NODE_MAP : NODE_LIST;
    for (guint i = 0; i <= steps; i++) {
        NodeKind kind = i == steps ? last_kind : NODE_MAP;
        if (i > 0 && !step_into(subject, &place, edit->key[i - 1], kind, adding))
            return on_member || fail_no_element(subject, edit, error);
        if (!open_place(subject, &place, kind, adding))
            return (edit->kind == EDIT_REMOVE && node_of(&place)->kind != kind) ||
                   fail_not_container(subject, node_of(&place), kind, error);
    }
    if (!on_member)
        return edit_list(subject, &place, edit, value, error);
    edit_member(subject, &place, edit->key[steps], value);
    return true;
}

static bool
ends_up_empty(const Change *change)
{
    for (guint i = 0; i < node_length(change->node); i++) {
        if (!change_removes(change, i))
            return false;
    }
    return node_is_container(change->node) && node_length(change->added) == 0;
}

static bool
has_comment_sign(Slice text, size_t start, size_t end)
{
    return start < end && (memchr(text.data + start, '#', end - start) != NULL ||
                           memchr(text.data + start, '/', end - start) != NULL);
}

/* Whether removing the node whole would take a comment from between its children. TOML's tables
 * are removed line by line, which leaves comments alone. */
static bool
holds_comment(const Change *change, Slice text)
{
    const Node *node = change->node;
    size_t done = change_value_start(change, text);

    if (node->style != STYLE_INLINE && node->style != STYLE_BLOCK)
        return false;
    for (guint i = 0; i < node_length(node); i++) {
        const Node *child = node_at(node, i);
        if (child->style == STYLE_DOTTED)
            return false;
        if (has_comment_sign(text, done, entry_start(child)))
            return true;
        done = child->span.end;
    }
    return has_comment_sign(text, done, node->span.end);
}

/* Gives a container that lost its last child the form that it had before it got its first. */
static void
restore_emptied(const Subject *subject, Change *change)
{
    const Node *node = change->node;
    const char *trace = traces_get(subject->traces, change->path);
    bool commented = holds_comment(change, subject->text);
    g_autoptr(Node) blank = trace != NULL ? blank_from_spelling(trace) : NULL;
    bool is_root = change->parent == NULL;

    if (g_strcmp0(trace, TRACE_MADE) == 0 && !commented) {
        change->removed = !is_root || node->style == STYLE_INLINE;
    } else if (node_length(node) == 0 || node->style == STYLE_TABLE ||
               (commented && (node->style == STYLE_INLINE || is_root))) {
        /* It is still there once its children are gone. */
    } else if (node_is(blank, node->kind) || (node_is(blank, NODE_NULL) && !is_root)) {
        replace(change, g_steal_pointer(&blank));
        change->spelling = g_strdup(trace);
    } else if (!is_root || node->style == STYLE_INLINE || node->kind == NODE_LIST) {
        replace(change, new_container(node->kind));
    }
    traces_set(subject->traces, change->path, NULL);
}

/* A TOML table may lie all over the file, so it is replaced by removing it and adding it anew. */
static void
move_replaced_table(Change *change)
{
    if (change->replacement == NULL || change->node->style == STYLE_INLINE ||
        change->node->key == NULL)
        return;
    node_set(additions(change->parent), change->node->key, g_steal_pointer(&change->replacement));
    change->removed = true;
}

static void
settle(const Subject *subject, Change *change)
{
    if (!change->removed && change->replacement == NULL) {
        for (guint i = 0; change->below != NULL && i < node_length(change->node); i++) {
            if (change->below[i] != NULL)
                settle(subject, change->below[i]);
        }
        if (ends_up_empty(change))
            restore_emptied(subject, change);
    }
    if (subject->format == FORMAT_TOML && !change->removed)
        move_replaced_table(change);
}

static Node *
copy_without_nulls(const Node *node)
{
    if (!node_is_container(node))
        return node_is(node, NODE_NULL) ? NULL : node_copy(node);

    Node *copy = new_container(node->kind);
    for (guint i = 0; i < node_length(node); i++) {
        Node *child = copy_without_nulls(node_at(node, i));
        if (child != NULL)
            add_child(copy, node_at(node, i)->key, child);
    }
    return copy;
}

Change *
changes_plan(const Subject *subject, const Node *root, const Edit *edits, guint count,
             GError **error)
{
    g_autoptr(Change) change = g_new(Change, 1);

    *change = (Change){root, .path = g_strdup(ROOT_PATH)};
    for (guint i = 0; i < count; i++) {
        bool removes = edits[i].kind == EDIT_REMOVE || edits[i].kind == EDIT_REMOVE_ELEMENT;
        const Node *value = removes ? NULL : edits[i].value;
        g_autoptr(Node) for_toml = NULL;
        if (subject->format == FORMAT_TOML)
            value = for_toml = copy_without_nulls(value);
        if (!removes && value == NULL) {
            fail_at(error, E_INVALID, subject->name, 0, "null cannot be written here");
            return NULL;
        }
        if (!plan_edit(subject, change, &edits[i], value, error))
            return NULL;
    }
    settle(subject, change);
    return g_steal_pointer(&change);
}
