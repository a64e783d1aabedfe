#include "render/output.h"

#include "base/path.h"
#include "base/text.h"

#define LABEL_BLOCK_BYTES 65536

static Output *
output_new(OutputKind kind, const char *path)
{
    Output *output = g_new0(Output, 1);

    output->kind = kind;
    output->path = g_strdup(path);
    return output;
}

Output *
output_new_file(const char *path, Content *content, bool executable)
{
    Output *output = output_new(OUTPUT_FILE, path);

    output->content = content_ref(content);
    output->executable = executable;
    return output;
}

Output *
output_new_section(const char *path, const char *section, const char *text)
{
    Output *output = output_new(OUTPUT_SECTION, path);

    output->section = g_strdup(section);
    output->text = g_strdup(text);
    return output;
}

Output *
output_new_entry(const char *path, const char *const *key, Node *value)
{
    Output *output = output_new(OUTPUT_ENTRY, path);

    output->key = g_strdupv((char **)key);
    output->value = value;
    return output;
}

Output *
output_new_element(const char *path, const char *const *key, Node *value)
{
    Output *output = output_new_entry(path, key, value);

    output->kind = OUTPUT_ELEMENT;
    return output;
}

Output *
output_new_folder(const char *path)
{
    return output_new(OUTPUT_FOLDER, path);
}

void
output_free(Output *output)
{
    if (output == NULL)
        return;
    content_unref(output->content);
    node_free(output->value);
    g_strfreev(output->key);
    g_free(output->section);
    g_free(output->text);
    g_free(output->grant);
    g_free(output->path);
    g_free(output);
}

char *
output_address(const Output *output)
{
    g_autofree char *path = path_fold(output->path);

    if (output->kind == OUTPUT_FILE || output->kind == OUTPUT_FOLDER)
        return g_steal_pointer(&path);
    g_autofree char *part = output->kind == OUTPUT_SECTION ? g_ascii_strdown(output->section, -1)
                                                           : g_strjoinv("\n", output->key);
    Digest element = output->kind == OUTPUT_ELEMENT ? node_digest(output->value) : (Digest){0};

    return g_strjoin("\n", path, digest_hex(&element).text, part, NULL);
}

/* Not g_intern_string, whose table is copied and abandoned at every 2,048th string: with a label
 * for each source file, that takes quadratic memory. */
static const char *
intern_label(const char *text)
{
    static GMutex mutex;
    static GStringChunk *labels;

    if (text == NULL)
        return NULL;
    g_mutex_lock(&mutex);
    if (labels == NULL)
        labels = g_string_chunk_new(LABEL_BLOCK_BYTES);
    const char *label = g_string_chunk_insert_const(labels, text);
    g_mutex_unlock(&mutex);
    return label;
}

void
output_add_platform(Output *output, const char *id)
{
    if (id == NULL || comma_list_contains(output->platforms, id))
        return;
    g_autofree char *joined =
        output->platforms == NULL ? g_strdup(id) : g_strconcat(output->platforms, ",", id, NULL);
    output->platforms = intern_label(joined);
}

GPtrArray *
outputs_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)output_free);
}

Output *
outputs_add(GPtrArray *outputs, Output *output, const Provenance *provenance)
{
    output->owner = intern_label(provenance->owner);
    output->item = intern_label(provenance->item);
    output->source = intern_label(provenance->source);
    output->conversion = intern_label(provenance->conversion);
    output->platforms = intern_label(provenance->platforms);
    g_ptr_array_add(outputs, output);
    return output;
}
