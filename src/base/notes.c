#include "base/notes.h"

struct Notes {
    GMutex mutex;
    GPtrArray *list;
};

static void
note_free(gpointer data)
{
    Note *note = data;

    g_free(note->package);
    g_free(note->platform);
    g_free(note->subject);
    g_free(note->text);
    g_free(note);
}

Notes *
notes_new(void)
{
    Notes *notes = g_new0(Notes, 1);

    g_mutex_init(&notes->mutex);
    notes->list = g_ptr_array_new_with_free_func(note_free);
    return notes;
}

void
notes_free(Notes *notes)
{
    if (notes == NULL)
        return;
    g_mutex_clear(&notes->mutex);
    g_ptr_array_unref(notes->list);
    g_free(notes);
}

void
notes_add(Notes *notes, NoteLevel level, const char *platform, const char *subject,
          const char *format, ...)
{
    va_list args;

    if (notes == NULL)
        return;
    Note *note = g_new0(Note, 1);
    note->level = level;
    note->platform = g_strdup(platform);
    note->subject = g_strdup(subject);
    va_start(args, format);
    note->text = g_strdup_vprintf(format, args);
    va_end(args);

    g_mutex_lock(&notes->mutex);
    g_ptr_array_add(notes->list, note);
    g_mutex_unlock(&notes->mutex);
}

void
notes_take(Notes *notes, Notes *from, const char *package)
{
    gsize count = 0;

    if (notes == NULL)
        return;
    g_autofree Note **moved = (Note **)g_ptr_array_steal(from->list, &count);
    g_mutex_lock(&notes->mutex);
    for (gsize i = 0; i < count; i++) {
        if (moved[i]->package == NULL)
            moved[i]->package = g_strdup(package);
        g_ptr_array_add(notes->list, moved[i]);
    }
    g_mutex_unlock(&notes->mutex);
}

void
notes_drop_about_tools(Notes *notes, GHashTable *packages)
{
    gsize count = 0;
    g_autofree Note **all = (Note **)g_ptr_array_steal(notes->list, &count);

    for (gsize i = 0; i < count; i++) {
        if (all[i]->platform == NULL || all[i]->package == NULL ||
            !g_hash_table_contains(packages, all[i]->package))
            g_ptr_array_add(notes->list, all[i]);
        else
            note_free(all[i]);
    }
}

const GPtrArray *
notes_list(const Notes *notes)
{
    return notes->list;
}

guint
notes_count(const Notes *notes, NoteLevel level)
{
    guint count = 0;

    for (guint i = 0; i < notes->list->len; i++)
        count += ((const Note *)notes->list->pdata[i])->level == level;
    return count;
}
