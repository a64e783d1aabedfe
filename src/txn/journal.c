#include "txn/journal.h"

#include "base/path.h"

#define FIRST_LINE "outfit-journal 1"
#define LAST_LINE "end"

static const char *const kind_names[] = {
    [STEP_REMOVE] = "remove", [STEP_REMOVE_FOLDER] = "rmdir", [STEP_MAKE_FOLDER] = "mkdir",
    [STEP_CREATE] = "create", [STEP_REPLACE] = "replace",
};

static void
step_clear(gpointer step)
{
    g_free(((Step *)step)->path);
}

Journal *
journal_new(const char *label, const char *boot_id, gint64 mtime_ns)
{
    Journal *journal = g_new(Journal, 1);

    *journal = (Journal){g_strdup(label), g_strdup(boot_id), mtime_ns,
                         g_array_new(FALSE, FALSE, sizeof(Step))};
    g_array_set_clear_func(journal->steps, step_clear);
    return journal;
}

void
journal_free(Journal *journal)
{
    if (journal == NULL)
        return;
    g_free(journal->label);
    g_free(journal->boot_id);
    g_array_unref(journal->steps);
    g_free(journal);
}

static bool
has_digest(StepKind kind)
{
    return kind == STEP_CREATE || kind == STEP_REPLACE;
}

GString *
journal_serialize(const Journal *journal)
{
    GString *text = g_string_sized_new(128 * (gsize)(journal->steps->len + 1));
    g_autofree char *label = g_strescape(journal->label, NULL);

    g_string_printf(text, FIRST_LINE "\n%" G_GINT64_FORMAT " %s %s\n", journal->mtime_ns,
                    journal->boot_id, label);
    for (guint i = 0; i < journal->steps->len; i++) {
        const Step *step = journal_step(journal, i);
        char fields[160];

        g_snprintf(fields, sizeof fields, "%s %u %" G_GUINT64_FORMAT " %u %s ",
                   kind_names[step->kind], step->slot, step->inode, step->mode,
                   has_digest(step->kind) ? digest_hex(&step->digest).text : "-");
        g_string_append_c(g_string_append(g_string_append(text, fields), step->path), '\n');
    }
    return g_string_append(text, LAST_LINE "\n");
}

static bool
parse_number(const char *text, guint64 most, guint64 *number)
{
    return g_ascii_string_to_unsigned(text, 10, 0, most, number, NULL);
}

static Journal *
parse_heading(Slice line)
{
    g_autofree char *text = slice_dup(line);
    g_auto(GStrv) fields = g_strsplit(text, " ", 3);
    guint64 mtime_ns = 0;

    if (g_strv_length(fields) != 3 || !parse_number(fields[0], G_MAXINT64, &mtime_ns))
        return NULL;
    /* The added space gives a trailing backslash something to escape. */
    g_autofree char *escaped = g_strconcat(fields[2], " ", NULL);
    g_autofree char *label = g_strcompress(escaped);
    return journal_new(g_strchomp(label), fields[1], (gint64)mtime_ns);
}

static bool
parse_step(Slice line, Journal *journal)
{
    g_autofree char *text = slice_dup(line);
    g_auto(GStrv) fields = g_strsplit(text, " ", 6);
    Step step = {0};
    guint64 slot = 0;
    guint64 mode = 0;

    if (g_strv_length(fields) != 6 || *fields[5] == '\0' || g_str_has_suffix(text, "\r"))
        return false;
    while (!g_str_equal(fields[0], kind_names[step.kind])) {
        if (++step.kind == G_N_ELEMENTS(kind_names))
            return false;
    }
    if (!parse_number(fields[1], G_MAXUINT, &slot) ||
        !parse_number(fields[2], G_MAXUINT64, &step.inode) ||
        !parse_number(fields[3], 07777, &mode) ||
        (has_digest(step.kind) && !digest_parse(fields[4], &step.digest)))
        return false;
    step.slot = (guint)slot;
    step.mode = (guint)mode;
    step.path = g_strdup(fields[5]);
    g_array_append_val(journal->steps, step);
    return true;
}

Journal *
journal_parse(Slice text, const char *file, GError **error)
{
    g_autoptr(Journal) journal = NULL;
    Slice line;

    if (!slice_next_line(&text, &line) || !slice_equal(line, slice_of(FIRST_LINE))) {
        fail_at(error, E_PARSE, file, 1, "this is no journal that this outfit can read");
        return NULL;
    }
    if (slice_next_line(&text, &line))
        journal = parse_heading(line);
    while (journal != NULL && slice_next_line(&text, &line)) {
        if (slice_equal(line, slice_of(LAST_LINE)))
            return g_steal_pointer(&journal);
        if (!parse_step(line, journal))
            break;
    }
    fail_at(error, E_PARSE, file, journal == NULL ? 2 : journal->steps->len + 3,
            "the journal is damaged");
    return NULL;
}

Journal *
journal_load(const char *run_folder, GError **error)
{
    g_autofree char *path = path_join(run_folder, JOURNAL_NAME);
    g_autoptr(GBytes) bytes = fs_read(path, G_MAXUINT64, error);

    return bytes == NULL ? NULL : journal_parse(slice_of_bytes(bytes), path, error);
}

static SlotName
slot_name(guint slot, const char *suffix)
{
    SlotName name;

    g_snprintf(name.text, sizeof name.text, "%u%s", slot, suffix);
    return name;
}

SlotName
slot_staged(guint slot)
{
    return slot_name(slot, "");
}

SlotName
slot_old(guint slot)
{
    return slot_name(slot, ".old");
}

SlotName
slot_copied(guint slot)
{
    return slot_name(slot, ".new");
}

SlotName
journal_via(const Journal *journal)
{
    SlotName name;

    g_snprintf(name.text, sizeof name.text, ".outfit-%" G_GINT64_MODIFIER "x", journal->mtime_ns);
    return name;
}
