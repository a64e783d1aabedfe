#include "audit/screen.h"

#include "base/hidden.h"
#include "base/parallel.h"
#include "base/path.h"
#include "dialect/prose.h"

#include <string.h>

#define OUTPUTS_PER_THREAD 256

typedef struct {
    const GPtrArray *outputs;
    GHashTable *headers; /* An item's path to the text in its header that hides something. */
    bool *hides;
} Screening;

static bool
hides(const char *text)
{
    return text != NULL && text_hides_instructions(slice_of(text));
}

const char *
screen_node(const Node *node)
{
    if (node == NULL)
        return NULL;
    const char *found = hides(node->key) ? node->key : hides(node->text) ? node->text : NULL;

    for (guint i = 0; i < node_length(node) && found == NULL; i++)
        found = screen_node(node_at(node, i));
    return found;
}

static GHashTable *
screen_headers(const Package *package)
{
    GHashTable *headers = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < package->items->len; i++) {
        const Item *item = package->items->pdata[i];
        const char *text = item->prose == NULL ? NULL : screen_node(item->prose->header);

        if (text != NULL)
            g_hash_table_insert(headers, item->path, (char *)text);
    }
    return headers;
}

/* Of all that an output holds besides a file's bytes. */
static const char *
hiding_text(const Screening *screening, const Output *output)
{
    if (output->source != NULL && g_hash_table_contains(screening->headers, output->source))
        return g_hash_table_lookup(screening->headers, output->source);
    for (char **key = output->key; key != NULL && *key != NULL; key++) {
        if (hides(*key))
            return *key;
    }
    if (hides(output->path))
        return output->path;
    return hides(output->text) ? output->text : screen_node(output->value);
}

static bool
screen_output(guint index, void *data, GError **error)
{
    const Screening *screening = data;
    const Output *output = screening->outputs->pdata[index];

    screening->hides[index] = hiding_text(screening, output) != NULL;
    return screening->hides[index] || output->content == NULL ||
           content_hides_instructions(output->content, &screening->hides[index], error);
}

static const char *
source_name(const Output *output)
{
    return output->source != NULL ? output->source : output->path;
}

static GBytes *
read_source(const Package *package, const Output *output)
{
    g_autofree char *path =
        output->source == NULL ? NULL : path_join(package->root, output->source);

    return path == NULL ? NULL : tree_read(package->tree, path, G_MAXUINT64, NULL);
}

static bool
find_first(Slice text, Hidden *hidden)
{
    HiddenScan scan = hidden_scan(text);

    return hidden_next_instruction(&scan, hidden);
}

/* `text` is what hides something, or NULL if the file's own bytes do. */
static Concealment *
concealment_new(const Package *package, const Output *output, const char *text, GError **error)
{
    const char *name = source_name(output);
    g_autoptr(GBytes) written =
        text != NULL ? g_bytes_new(text, strlen(text)) : content_read(output->content, error);
    g_autoptr(GBytes) source = read_source(package, output);
    Hidden hidden = {0};

    if (written == NULL)
        return NULL;
    Concealment *found = g_new(Concealment, 1);
    if (find_first(slice_of_bytes(source), &hidden)) {
        found->place = g_strdup_printf("%s:%u:%u", name, hidden.line, hidden.column);
    } else {
        find_first(slice_of_bytes(written), &hidden);
        found->place = g_strdup(name);
    }
    found->what = hidden_describe(&hidden);
    found->digest = screen_digest(source != NULL ? source : written);
    return found;
}

static void
concealment_free(gpointer data)
{
    Concealment *found = data;

    g_free(found->place);
    g_free(found->what);
    g_free(found);
}

GPtrArray *
screen_outputs(const RenderJob *job, GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(concealment_free);
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree bool *flags = g_new(bool, job->outputs->len);
    g_autoptr(GHashTable) headers = screen_headers(job->package);
    Screening screening = {job->outputs, headers, flags};

    if (!parallel_for(job->outputs->len, OUTPUTS_PER_THREAD, screen_output, &screening, error))
        return NULL;
    for (guint i = 0; i < job->outputs->len; i++) {
        const Output *output = job->outputs->pdata[i];

        if (!flags[i] || !g_hash_table_add(named, (char *)source_name(output)))
            continue;
        Concealment *found =
            concealment_new(job->package, output, hiding_text(&screening, output), error);
        if (found == NULL)
            return NULL;
        g_ptr_array_add(all, found);
    }
    return g_steal_pointer(&all);
}

DigestHex
screen_digest(GBytes *file)
{
    Digest raw = digest_of_bytes(file);
    Digest digest = digest_of_text(file, &raw);

    return digest_hex(&digest);
}

bool
screen_is_reviewed(const LockEntry *entry, DigestHex digest)
{
    return entry->reviewed != NULL && strstr(entry->reviewed, digest.text) != NULL;
}
