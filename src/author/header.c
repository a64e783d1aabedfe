#include "author/header.h"

#include "plan/merge.h"
#include "plan/patch.h"

static GBytes *
splice_header(const Frontmatter *old, const Node *fields)
{
    g_autoptr(GBytes) header = g_bytes_new(old->header.data, old->header.size);
    g_auto(Patch) patch = {.name = "header.yml"};

    if (node_equal(old->fields, fields))
        return g_steal_pointer(&header);
    if (!old->strict || node_length(fields) == 0)
        return NULL;
    patch_add_changes(&patch, (char *[]){NULL}, old->fields, fields);
    return patch_apply(&patch, header, NULL, NULL);
}

GBytes *
header_rewrite(Slice text, const Frontmatter *old, const Node *fields, Slice body)
{
    g_autoptr(GBytes) spliced = old->present ? splice_header(old, fields) : NULL;
    GString *out = g_string_new(NULL);

    if (spliced == NULL) {
        frontmatter_write(fields, body, out);
        return g_string_free_to_bytes(out);
    }
    Slice header = slice_of_bytes(spliced);
    const char *fence = old->header.data + old->header.size;
    g_string_append_len(out, text.data, old->header.data - text.data);
    string_append_slice(out, header);
    g_string_append_len(out, fence, old->body.data - fence);
    if (body.size > 0 && out->str[out->len - 1] != '\n')
        g_string_append_c(out, '\n');
    string_append_slice(out, body);
    return g_string_free_to_bytes(out);
}

static GBytes *
merge_whole(const char *name, GBytes *base, GBytes *favoured, GBytes *other, bool *conflict)
{
    *conflict = false;
    if (g_bytes_equal(favoured, other) || (base != NULL && g_bytes_equal(base, other)))
        return g_bytes_ref(favoured);
    if (base != NULL && g_bytes_equal(base, favoured))
        return g_bytes_ref(other);
    return merge_text(&(Versions){name, base, favoured, other}, false, conflict);
}

static GBytes *
body_of(const Frontmatter *file)
{
    return g_bytes_new(file->body.data, file->body.size);
}

GBytes *
header_merge(const char *name, GBytes *base, GBytes *favoured, GBytes *other, bool *conflict)
{
    g_autoptr(GBytes) whole = merge_whole(name, base, favoured, other, conflict);
    g_auto(Frontmatter) old = {0};
    g_auto(Frontmatter) ours = {0};
    g_auto(Frontmatter) theirs = {0};

    if (!*conflict || base == NULL || !frontmatter_parse(slice_of_bytes(base), name, &old, NULL) ||
        !frontmatter_parse(slice_of_bytes(favoured), name, &ours, NULL) ||
        !frontmatter_parse(slice_of_bytes(other), name, &theirs, NULL) ||
        !(ours.present || theirs.present))
        return g_steal_pointer(&whole);

    bool keys_conflict = false;
    g_autoptr(Node) fields = merge_nodes(old.fields, ours.fields, theirs.fields, &keys_conflict);
    g_autoptr(GBytes) old_body = body_of(&old);
    g_autoptr(GBytes) our_body = body_of(&ours);
    g_autoptr(GBytes) their_body = body_of(&theirs);
    g_autoptr(GBytes) body = merge_whole(name, old_body, our_body, their_body, conflict);
    *conflict |= keys_conflict;
    return header_rewrite(slice_of_bytes(favoured), &ours, fields, slice_of_bytes(body));
}
