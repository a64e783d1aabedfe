#include "cli/report.h"

#include "cli/print.h"
#include "doc/document.h"

#include <string.h>

/* Past these, a summary gives counts and -v the rest. */
#define SUBJECTS_SHOWN 2
#define PLATFORMS_SHOWN 6
#define GROUPS_SHOWN 8

enum {
    STATUS_DONE,
    STATUS_FAILED,
    STATUS_USAGE
};

typedef struct {
    const char *text;
    GPtrArray *platforms;
    GPtrArray *subjects;
    GHashTable *seen;
} NoteGroup;

static void
note_group_free(gpointer data)
{
    NoteGroup *group = data;

    g_ptr_array_unref(group->platforms);
    g_ptr_array_unref(group->subjects);
    g_hash_table_unref(group->seen);
    g_free(group);
}

/* A summary leaves out the package where it can, as the lines above it name the packages. */
static char *
subject_of(const Note *note, bool in_full)
{
    bool own = note->package == NULL || g_str_equal(note->package, OWN_CONTENT);
    bool about_a_tool = note->platform != NULL;

    if (own || (about_a_tool && !in_full))
        return g_strdup(note->subject);
    if (note->subject == NULL)
        return g_strdup(note->package);
    return g_strdup_printf("%s: %s", note->package, note->subject);
}

static void
join_group(NoteGroup *group, const Note *note, bool in_full)
{
    g_autofree char *subject = subject_of(note, in_full);

    /* A step to take in a tool names the tool itself. */
    if (note->platform != NULL && (note->level != NOTE_INFO || note->subject != NULL))
        strings_add_once(group->platforms, note->platform);
    if (subject != NULL && !g_hash_table_contains(group->seen, subject)) {
        g_hash_table_add(group->seen, subject);
        g_ptr_array_add(group->subjects, g_steal_pointer(&subject));
    }
}

static GPtrArray *
group_notes(const GPtrArray *notes, guint first, NoteLevel level, bool in_full)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(note_group_free);
    g_autoptr(GHashTable) by_text = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = first; i < notes->len; i++) {
        const Note *note = notes->pdata[i];

        if (note->level != level)
            continue;
        NoteGroup *group = g_hash_table_lookup(by_text, note->text);
        if (group == NULL) {
            group = g_new(NoteGroup, 1);
            *group = (NoteGroup){note->text, strings_new(), strings_new(),
                                 g_hash_table_new(g_str_hash, g_str_equal)};
            g_hash_table_insert(by_text, note->text, group);
            g_ptr_array_add(groups, group);
        }
        join_group(group, note, in_full);
    }
    return groups;
}

static void
append_some(GString *line, const GPtrArray *names, guint most)
{
    for (guint i = 0; i < MIN(names->len, most); i++)
        g_string_append_printf(line, "%s%s", i == 0 ? "" : ", ", (const char *)names->pdata[i]);
    if (names->len > most)
        g_string_append_printf(line, " and %u more", names->len - most);
}

static char *
describe_group(const NoteGroup *group, bool in_full)
{
    GString *line = g_string_new(NULL);

    append_some(line, group->subjects, in_full ? G_MAXUINT : SUBJECTS_SHOWN);
    if (group->subjects->len > 0)
        g_string_append(line, ": ");
    g_string_append(line, group->text);
    if (group->platforms->len > 0) {
        g_string_append(line, " [");
        append_some(line, group->platforms, in_full ? G_MAXUINT : PLATFORMS_SHOWN);
        g_string_append_c(line, ']');
    }
    return g_string_free(line, FALSE);
}

static void
print_level(const Invocation *call, NoteLevel level, FILE *stream, const char *prefix)
{
    g_autoptr(GPtrArray) groups =
        group_notes(notes_list(call->workspace->notes), call->notes_shown, level, call->verbose);
    guint shown =
        call->verbose || level == NOTE_INFO ? groups->len : MIN(groups->len, GROUPS_SHOWN);

    if (level == NOTE_LOSS && groups->len > 0)
        print_to(stream, STYLE_WARN, "Not carried over:\n");
    for (guint i = 0; i < shown; i++) {
        g_autofree char *line = describe_group(groups->pdata[i], call->verbose);

        print_to(stream, STYLE_WARN, "%s", prefix);
        if (terminal_width(stream) > 0)
            print_wrapped(stream, line, (guint)strlen(prefix), 4);
        else
            print_to(stream, STYLE_PLAIN, "%s\n", line);
    }
    if (shown < groups->len)
        print_to(stream, STYLE_DIM, "%s%u more; -v shows all\n", prefix, groups->len - shown);
}

static void
print_notes(Invocation *call, bool with_news)
{
    if (call->json || call->workspace == NULL)
        return;
    print_level(call, NOTE_WARNING, stderr, "warning: ");
    print_level(call, NOTE_LOSS, stderr, "  ");
    if (with_news && !call->quiet)
        print_level(call, NOTE_INFO, stdout, "");
    call->notes_shown = notes_list(call->workspace->notes)->len;
}

void
report_notes(Invocation *call)
{
    print_notes(call, true);
}

static void
print_error(const GError *error)
{
    const char *indent = "";

    print_to(stderr, STYLE_BAD, "error: ");
    for (Slice rest = slice_of(error->message), line; slice_next_line(&rest, &line); indent = "  ")
        print_to(stderr, STYLE_PLAIN, "%s%.*s\n", indent, (int)line.size, line.data);
}

static Node *
note_to_node(const Note *note)
{
    Node *node = node_new_map();

    node_set_string(node, "package", note->package);
    node_set_string(node, "platform", note->platform);
    node_set_string(node, "subject", note->subject);
    node_set_string(node, "message", note->text);
    return node;
}

/* Warnings are sentences. Losses and other notes are records, under `data`. */
static Node *
file_notes(const Invocation *call)
{
    Node *warnings = node_new_list();
    const GPtrArray *notes = call->workspace == NULL ? NULL : notes_list(call->workspace->notes);

    for (guint i = 0; i < length_of(notes); i++) {
        const Note *note = notes->pdata[i];
        const char *key = note->level == NOTE_LOSS ? "losses" : "notices";

        if (note->level != NOTE_INFO) {
            g_autoptr(GPtrArray) alone = g_ptr_array_new();

            g_ptr_array_add(alone, (gpointer)note);
            g_autoptr(GPtrArray) groups = group_notes(alone, 0, note->level, true);
            g_autofree char *sentence = describe_group(groups->pdata[0], true);
            node_append(warnings, node_new_string(sentence));
        }
        if (note->level == NOTE_WARNING || !node_is(call->data, NODE_MAP))
            continue;
        node_append(node_ensure(call->data, key, NODE_LIST), note_to_node(note));
    }
    return warnings;
}

static Node *
error_to_node(const GError *error)
{
    if (error == NULL)
        return node_new_null();
    Node *node = node_new_map();
    node_set_string(node, "code", error_code(error));
    node_set_string(node, "message", error->message);
    if (error_cause(error) != NULL) {
        Node *cause = node_set(node, "cause", node_new_map());

        node_set_string(cause, "code", error_cause(error));
        node_set_string(cause, "message", error->message);
    }
    return node;
}

static void
print_json(Invocation *call, const GError *error)
{
    g_autoptr(Node) result = node_new_map();
    g_autoptr(GString) text = g_string_new(NULL);
    Node *warnings = file_notes(call);

    node_set(result, "success", node_new_bool(error == NULL));
    node_set(result, "data", g_steal_pointer(&call->data));
    node_set(result, "warnings", warnings);
    node_set(result, "error", error_to_node(error));
    document_write(FORMAT_JSON, result, text);
    /* Within a JSON string, text_printable's escapes are JSON's own. */
    print_to(stdout, STYLE_PLAIN, "%s", text->str);
}

int
report_outcome(Invocation *call, const GError *error)
{
    if (call->json) {
        print_json(call, error);
    } else {
        /* News of what a failed run would have done is not true. */
        print_notes(call, error == NULL);
        if (error != NULL)
            print_error(error);
    }
    if (fflush(stdout) != 0)
        return STATUS_FAILED;
    if (error == NULL)
        return STATUS_DONE;
    return error_is(error, E_USAGE) ? STATUS_USAGE : STATUS_FAILED;
}
