/* From the user's text in AGENTS.md and its kin to the own AGENTS.md, which comes back to those
 * files as a section. So whatever is imported has to be cut out of them. */
#include "migrate/import-private.h"

#include "base/path.h"
#include "doc/frontmatter.h"
#include "doc/section.h"
#include "package/layout.h"
#include "state/found.h"

#define OWN_INSTRUCTIONS OWN_FOLDER "/" UNIVERSAL_ROOT_FILE

/* A root file with a line of the user's keeps its rank, so each tool reads the file that it did. */
#define SIGNPOST "<!-- To change the text below, edit " OWN_FOLDER "/ and run: outfit install -->"

/* Stands where the first text was cut. No text file has it. */
#define GAP "\x01"

/* What the markers of a section add to a file, and a margin. */
#define SECTION_BYTES 512

typedef struct {
    const char *path; /* With links resolved. */
    GBytes *before;
    GString *text;     /* The user's, as plain_text gives it. */
    GString *sections; /* Those of outfit. */
    const char *tool;  /* The first whose root file it is. May be NULL. */
    bool universal;    /* It is an AGENTS.md. */
    bool linked;
    bool outranks; /* Its tool reads AGENTS.md only without it, or through it. */
    bool imports;  /* It imports AGENTS.md. */
    bool has_own_section;
    bool changed;
    bool is_variant;
} RootText;

static void
root_text_free(RootText *file)
{
    g_bytes_unref(file->before);
    g_string_free(file->text, TRUE);
    g_string_free(file->sections, TRUE);
    g_free(file);
}

/* The first place where `piece` stands in `text` as whole lines, or NULL. */
static const char *
find_lines(const char *text, const char *piece)
{
    size_t size = strlen(piece);

    for (const char *at = text; size > 0 && (at = strstr(at, piece)) != NULL; at++) {
        const char *end = at + size + strspn(at + size, " \t");

        if ((at == text || at[-1] == '\n') && (*end == '\0' || *end == '\n'))
            return at;
    }
    return NULL;
}

static bool
cut(GString *text, const char *piece)
{
    const char *at = find_lines(text->str, piece);

    if (at == NULL)
        return false;
    gssize start = at - text->str;
    bool is_first = strstr(text->str, GAP) == NULL;
    size_t size = strlen(piece);

    g_string_erase(text, start, (gssize)(size + (is_first ? 0 : strspn(at + size, "\n"))));
    if (is_first)
        g_string_insert(text, start, GAP);
    return true;
}

static bool
cut_all(GString *text, const GPtrArray *pieces)
{
    bool any = false;

    for (guint i = 0; i < pieces->len; i++)
        any |= cut(text, pieces->pdata[i]);
    return any;
}

/* What is left of the user's text. */
static char *
remainder_of(const GString *text)
{
    g_autoptr(GString) rest = g_string_new(text->str);

    g_string_replace(rest, GAP, "", 0);
    g_string_replace(rest, SIGNPOST, "", 0);
    return plain_text(slice_of(rest->str));
}

static bool
is_spent(const GString *text)
{
    g_autofree char *rest = remainder_of(text);

    return *rest == '\0';
}

bool
is_root_text(const Import *import, Slice text)
{
    g_autofree char *plain = plain_text(text);
    g_autoptr(GString) rest = g_string_new(plain);

    cut_all(rest, import->generated_texts);
    return cut_all(rest, import->shared_texts) && is_spent(rest);
}

static bool
take_apart(RootText *file, GError **error)
{
    Slice text = slice_of_bytes(file->before);
    g_autoptr(GPtrArray) sections = sections_parse(MARKERS_HTML, text, file->path, error);
    g_autoptr(GString) outside = g_string_new(NULL);
    const char *from = text.data;

    for (guint i = 0; i < length_of(sections); i++) {
        const Section *section = sections->pdata[i];
        g_autofree char *whole = plain_text(section->whole);

        g_string_append_len(outside, from, section->whole.data - from);
        g_string_append_printf(file->sections, "\n%s\n", whole);
        file->has_own_section |= g_str_equal(section->name, OWN_FOLDER);
        from = section->whole.data + section->whole.size;
    }
    g_string_append_len(outside, from, text.data + text.size - from);
    g_autofree char *plain = plain_text(slice_of(outside->str));
    g_string_assign(file->text, plain);
    file->imports = strstr(plain, "@" UNIVERSAL_ROOT_FILE) != NULL ||
                    strstr(plain, "@./" UNIVERSAL_ROOT_FILE) != NULL;
    return sections != NULL;
}

/* A section can hold neither a header nor bytes that are no text. */
static bool
can_be_a_section(GBytes *bytes)
{
    g_auto(Frontmatter) header = {0};
    Slice text = slice_of_bytes(bytes);

    return slice_is_text(text) && slice_find(text, GAP) == NULL &&
           frontmatter_parse(text, "", &header, NULL) && !header.present;
}

static RootText *
find_file(const GPtrArray *files, const char *path)
{
    for (guint i = 0; i < files->len; i++) {
        if (g_str_equal(((RootText *)files->pdata[i])->path, path))
            return files->pdata[i];
    }
    return NULL;
}

/* Sets `*file`, unless the one at `path` is not to be imported. One that is absent has no text. */
static bool
load_file(const Import *import, const char *path, GPtrArray *files, RootText **file, GError **error)
{
    g_autoptr(GBytes) bytes = NULL;
    Place place;

    if (!import_find(import, path, &place) ||
        !path_is_claimable(import->workspace->scope, place.path))
        return true;
    *file = find_file(files, place.path);
    if (*file == NULL && !import_read(import, path, &bytes, error))
        return false;
    if (bytes != NULL && !can_be_a_section(bytes)) {
        import_note(import, NOTE_WARNING, path, "not imported: it is not plain Markdown in UTF-8");
        return true;
    }
    if (*file == NULL) {
        *file = g_new(RootText, 1);
        **file = (RootText){place.path, g_steal_pointer(&bytes), .text = g_string_new(""),
                            .sections = g_string_new("")};
        g_ptr_array_add(files, *file);
        if ((*file)->before != NULL && !take_apart(*file, error))
            return false;
    }
    (*file)->linked |= !g_str_equal(path, place.path);
    (*file)->universal |= g_str_equal(path_name(path), UNIVERSAL_ROOT_FILE);
    return true;
}

static bool
load_files(const Import *import, const Target *target, GPtrArray *files, GError **error)
{
    for (guint i = 0; i < target->imports->len; i++) {
        const Route *route = target->imports->pdata[i];
        g_autoptr(GPtrArray) ranks = node_strings(node_get(route->options, "first_of"));

        for (guint k = 0; route->kind == KIND_INSTRUCTIONS && k < route->from->len; k++) {
            RootText *file = NULL;

            if (!load_file(import, route->from->pdata[k], files, &file, error))
                return false;
            if (file == NULL)
                continue;
            if (file->tool == NULL && target->platform != NULL)
                file->tool = target->platform->id;
            file->outranks |= node_get(route->options, "import") != NULL && !file->universal &&
                              strings_contain(ranks, file->path);
        }
    }
    return true;
}

static const Original *
find_own(const Import *import, const char *tool)
{
    for (guint i = 0; i < import->originals->len; i++) {
        const Original *own = import->originals->pdata[i];

        if (own->role == ROLE_OWN && own->item->kind == KIND_INSTRUCTIONS &&
            g_strcmp0(own->item->only_for, tool) == 0)
            return own;
    }
    return NULL;
}

/* The file whose text all tools get: AGENTS.md, or else the one that most others contain. */
static RootText *
choose_lead(const GPtrArray *files, bool only_universal)
{
    RootText *lead = NULL;
    guint best = 0;

    for (guint i = 0; i < files->len; i++) {
        RootText *file = files->pdata[i];
        g_autofree char *text = remainder_of(file->text);
        guint score = file->universal ? files->len : 0;

        if (*text == '\0' || (!file->universal && (only_universal || file->imports)))
            continue;
        for (guint k = 0; k < files->len; k++)
            score += k == i || find_lines(((RootText *)files->pdata[k])->text->str, text) != NULL;
        if (score > best) {
            lead = file;
            best = score;
        }
    }
    return lead;
}

/* Fills in the shared texts, and cuts them out of each file. The first is `own`, if there is one.
 */
static void
share(Import *import, const GPtrArray *files, GBytes *own)
{
    GPtrArray *shared = import->shared_texts;

    if (own != NULL)
        g_ptr_array_add(shared, plain_text(slice_of_bytes(own)));
    for (guint i = 0; i < import->main_texts->len; i++) {
        const char *text = import->main_texts->pdata[i];
        bool is_wanted = own == NULL;

        /* With own content, a predecessor's text counts only while a tool still loads it. */
        for (guint k = 0; k < files->len; k++)
            is_wanted |= find_lines(((RootText *)files->pdata[k])->text->str, text) != NULL;
        if (is_wanted && *text != '\0')
            strings_add_once(shared, text);
    }
    for (guint i = 0; i < files->len; i++) {
        RootText *file = files->pdata[i];

        file->changed = cut_all(file->text, shared);
        file->changed |= cut_all(file->text, import->generated_texts);
    }
    RootText *lead = choose_lead(files, shared->len > 0);
    if (lead == NULL)
        return;

    char *text = remainder_of(lead->text);
    g_ptr_array_add(shared, text);
    for (guint i = 0; i < files->len; i++)
        ((RootText *)files->pdata[i])->changed |= cut(((RootText *)files->pdata[i])->text, text);
    g_string_assign(lead->text, GAP);
    lead->changed = true;
}

/* Past a tool's cap the section would become a skill, which the tool need not load. */
static bool
fits(const Import *import, const GPtrArray *files)
{
    const Target *target = NULL;

    for (guint i = 1; (target = import_target(import, i)) != NULL; i++) {
        const Route *route = target_route(target, KIND_INSTRUCTIONS);
        gint64 limit = route == NULL ? 0 : node_get_int(route->options, "limit", 0);

        for (guint k = 0; k < files->len && limit > 0; k++) {
            const RootText *file = files->pdata[k];

            if ((gint64)file->text->len + SECTION_BYTES <= limit)
                continue;
            notes_add(import->workspace->notes, NOTE_WARNING, target->platform->id, file->path,
                      "the root files are not imported, as the tool reads only %" G_GINT64_FORMAT
                      " bytes of this text",
                      limit);
            return false;
        }
    }
    return true;
}

/* Keeps a file that differs as its tool's variant, if own content has a name for that. */
static void
keep_apart(Import *import, RootText *file, bool tell)
{
    const KnownFile *known = layout_known_file(path_name(file->path));
    const char *tool = known == NULL ? NULL : known->only_for;
    g_autofree char *text = remainder_of(file->text);

    if (*text == '\0' || file->imports || file->has_own_section)
        return;
    if (tool == NULL || g_strcmp0(tool, file->tool) != 0 || find_own(import, tool) != NULL) {
        if (tell)
            import_note_copy(import, (ImportedCopy){INSTRUCTIONS_ID, file->path, .differs = true});
        return;
    }
    g_autofree char *path = path_join(OWN_FOLDER, known->name);
    import_write(import, path, NULL, g_string_append_c(g_string_new(text), '\n'));
    import_note_copy(import, (ImportedCopy){INSTRUCTIONS_ID, file->path, path, .differs = true});
    g_string_assign(file->text, GAP);
    file->changed = file->is_variant = true;
}

/* Whether some tool reads the file as well as AGENTS.md, and so would get a section twice. */
static bool
is_read_beside(const Import *import, const RootText *file)
{
    const Target *target = NULL;

    for (guint i = 1; (target = import_target(import, i)) != NULL; i++) {
        if (strings_contain(target->also_reads[KIND_INSTRUCTIONS], file->path))
            return true;
    }
    return false;
}

static bool
keeps_its_rank(const Import *import, const RootText *file)
{
    if (!file->outranks || file->before == NULL)
        return false;
    if (!is_spent(file->text))
        return true;
    return file->changed ? file->is_variant || !is_read_beside(import, file) : file->text->len > 0;
}

static void
write_file(Import *import, RootText *file, bool needs_signpost)
{
    if (is_spent(file->text)) {
        g_string_assign(file->text, needs_signpost ? SIGNPOST "\n\n" GAP : GAP);
        if (!needs_signpost && !file->linked && file->sections->len == 0) {
            strings_add_once(import->emptied, file->path);
            import_write(import, file->path, file->before, NULL);
            return;
        }
    }
    /* An empty section holds the text's place, until the plan fills or removes it. */
    SectionEdit edit = {OWN_FOLDER, ""};
    g_autoptr(GBytes) empty = sections_apply(MARKERS_HTML, slice_of(""), "", &edit, 1, NULL, NULL);
    g_autofree char *holder = plain_text(slice_of_bytes(empty));
    g_string_replace(file->text, GAP, file->has_own_section ? "" : holder, 1);

    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s\n%s", g_strstrip(file->text->str), file->sections->str);
    if (slice_find(slice_of_bytes(file->before), "\r\n") != NULL)
        g_string_replace(text, "\n", "\r\n", 0);
    if (!file->has_own_section)
        strings_add_once(import->sections, file->path);
    import_write(import, file->path, file->before, text);
}

static void
write_files(Import *import, const GPtrArray *files)
{
    bool is_outranked = false;
    bool any_changed = false;

    for (guint i = 0; i < files->len; i++) {
        is_outranked |= keeps_its_rank(import, files->pdata[i]);
        any_changed |= ((const RootText *)files->pdata[i])->changed;
    }
    for (guint i = 0; i < files->len && any_changed; i++) {
        RootText *file = files->pdata[i];
        bool needs_signpost = file->universal ? is_outranked : keeps_its_rank(import, file);

        if (file->changed || (file->universal && is_outranked && file->text->len == 0))
            write_file(import, file, needs_signpost);
    }
}

static void
write_own(Import *import, const char *path, GBytes *before)
{
    GString *text = g_string_new(NULL);
    const GPtrArray *shared = import->shared_texts;

    for (guint i = 0; i < shared->len; i++) {
        if (i == 0 || before == NULL || find_lines(shared->pdata[0], shared->pdata[i]) == NULL)
            g_string_append_printf(text, "%s%s\n", i == 0 ? "" : "\n", (char *)shared->pdata[i]);
    }
    import_write(import, path, before, text);
}

bool
merge_root_files(Import *import, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)root_text_free);
    const Original *own = find_own(import, NULL);
    const char *own_path = own != NULL ? own->path : OWN_INSTRUCTIONS;
    g_autoptr(GBytes) before = NULL;

    for (guint i = 0; import_target(import, i) != NULL; i++) {
        if (!load_files(import, import_target(import, i), files, error))
            return false;
    }
    if (!import_read(import, own_path, &before, error))
        return false;
    if (!fits(import, files))
        return true;

    share(import, files, before);
    bool grew = import->shared_texts->len > (before != NULL);
    bool merged = !grew;
    if (grew)
        write_own(import, own_path, before);
    for (guint i = 0; i < files->len && import->shared_texts->len > 0; i++) {
        RootText *file = files->pdata[i];

        if (!file->changed) {
            keep_apart(import, file, grew);
            continue;
        }
        import_note_copy(import,
                         (ImportedCopy){INSTRUCTIONS_ID, file->path, own_path, .merged = merged});
        merged = true;
    }
    write_files(import, files);
    return true;
}
