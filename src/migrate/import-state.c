/* What the steps of an import share. */
#include "migrate/import-private.h"

#include "base/limits.h"
#include "base/path.h"
#include "package/address.h"
#include "state/found.h"

static void
part_clear(gpointer data)
{
    g_free((char *)((Claim *)data)->path);
    g_free((char *)((Claim *)data)->address);
}

static void
original_free(Original *original)
{
    item_free(original->item);
    g_free(original->id);
    g_free(original->path);
    g_ptr_array_unref(original->tools);
    g_array_unref(original->parts);
    g_free(original);
}

static void
copy_free(ImportedCopy *copy)
{
    g_free((char *)copy->item);
    g_free((char *)copy->from);
    g_free((char *)copy->to);
    g_free(copy);
}

static void
secret_free(ImportedSecret *secret)
{
    g_free(secret->item);
    g_free(secret->variable);
    g_free(secret->file);
    g_free(secret);
}

Import *
import_new(ImportOptions options)
{
    Import *import = g_new(Import, 1);

    *import = (Import){
        .options = options,
        .report.predecessors = strings_new(),
        .report.packages = strings_new(),
        .report.copies = g_ptr_array_new_with_free_func((GDestroyNotify)copy_free),
        .report.secrets = g_ptr_array_new_with_free_func((GDestroyNotify)secret_free),
        .platform_ids = strings_new(),
        .renewed = strings_new(),
        .originals = g_ptr_array_new_with_free_func((GDestroyNotify)original_free),
        .by_place = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .claimed = g_hash_table_new(g_str_hash, g_str_equal),
        .fetched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .main_texts = strings_new(),
        .generated_texts = strings_new(),
        .shared_texts = strings_new(),
        .sections = strings_new(),
        .emptied = strings_new(),
    };
    return import;
}

void
import_free(Import *import)
{
    GPtrArray *lists[] = {
        import->report.predecessors, import->report.packages, import->report.copies,
        import->report.secrets,      import->platform_ids,    import->renewed,
        import->originals,           import->main_texts,      import->generated_texts,
        import->shared_texts,        import->sections,        import->emptied,
    };

    for (guint i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    g_hash_table_unref(import->by_place);
    g_hash_table_unref(import->claimed);
    g_hash_table_unref(import->fetched);
    places_free(import->places);
    g_free(import);
}

Original *
import_add(Import *import, Role role, Item *item, const char *path)
{
    Original *original = g_new(Original, 1);

    *original = (Original){
        .role = role,
        .item = item,
        .id = item == NULL ? NULL : item_id(item),
        .path = g_strdup(path),
        .tools = strings_new(),
        .parts = g_array_new(FALSE, FALSE, sizeof(Claim)),
    };
    g_array_set_clear_func(original->parts, part_clear);
    g_ptr_array_add(import->originals, original);
    return original;
}

char *
part_identity(const Claim *part)
{
    bool by_value = part->kind == OUTPUT_ELEMENT;

    return g_strjoin("\n", part->path, by_value ? digest_hex(&part->digest).text : "",
                     part->address, NULL);
}

void
original_add_part(Original *original, OutputKind kind, const char *path, const char *address,
                  const Digest *digest)
{
    Claim part = {
        .kind = kind, .path = g_strdup(path), .address = g_strdup(address), .digest = *digest};

    g_array_append_val(original->parts, part);
}

void
import_add_leftover(Import *import, const char *id, const char *tool, const Claim *part)
{
    Original *leftover = import_add(import, ROLE_TOOL, NULL, part->path);

    leftover->id = g_strdup(id);
    leftover->handed_over = leftover->generated = true;
    strings_add_once(leftover->tools, tool);
    original_add_part(leftover, part->kind, part->path, part->address, &part->digest);
}

const Target *
import_target(const Import *import, guint index)
{
    return index < import->targets->list->len ? import->targets->list->pdata[index] : NULL;
}

void
import_note(const Import *import, NoteLevel level, const char *subject, const char *text)
{
    notes_add(import->workspace->notes, level, NULL, subject, "%s", text);
}

bool
import_find(const Import *import, const char *path, Place *place)
{
    if (places_find(import->places, path, place, NULL))
        return true;
    import_note(import, NOTE_WARNING, path, "not imported: a link leads out of the project");
    return false;
}

FsType
import_type(const Import *import, const char *path)
{
    Place place;

    return places_find(import->places, path, &place, NULL) ? place.stamp.type : FS_ABSENT;
}

bool
import_read(const Import *import, const char *path, GBytes **bytes, GError **error)
{
    Place place;

    *bytes = NULL;
    if (!import_find(import, path, &place) || place.stamp.type != FS_FILE)
        return true;
    g_autofree char *absolute = workspace_path(import->workspace, place.path);
    *bytes = fs_read(absolute, LIMIT_CONFIG_BYTES, error);
    return *bytes != NULL;
}

bool
import_parse(const Import *import, const char *path, Node **document, GError **error)
{
    g_autoptr(GBytes) text = NULL;

    *document = NULL;
    if (!import_read(import, path, &text, error))
        return false;
    if (text != NULL)
        *document = document_parse(config_format(path), slice_of_bytes(text), path, error);
    return text == NULL || *document != NULL;
}

/* `entered` holds the real paths of the folders on the way here. */
static bool
list_below(const Import *import, const char *path, GPtrArray *entered, GPtrArray *paths)
{
    Place place;

    if (!import_find(import, path, &place))
        return false;
    if (place.stamp.type == FS_FILE)
        g_ptr_array_add(paths, g_strdup(path));
    if (place.stamp.type != FS_FOLDER)
        return place.stamp.type == FS_FILE;
    for (guint i = 0; i < entered->len; i++) {
        if (path_below(entered->pdata[i], place.path) != NULL)
            return false;
    }
    g_autofree char *absolute = workspace_path(import->workspace, place.path);
    g_autoptr(GPtrArray) names = fs_list(absolute, NULL);
    bool complete = names != NULL && paths->len <= LIMIT_PACKAGE_FILES;

    g_ptr_array_add(entered, g_strdup(place.path));
    for (guint i = 0; i < length_of(names) && paths->len <= LIMIT_PACKAGE_FILES; i++) {
        g_autofree char *child = path_join(path, names->pdata[i]);

        complete &= path_is_safe(names->pdata[i]) && list_below(import, child, entered, paths);
    }
    g_ptr_array_remove_index(entered, entered->len - 1);
    return complete;
}

bool
import_list(const Import *import, const char *folder, GPtrArray *paths)
{
    g_autoptr(GPtrArray) entered = strings_new();

    g_ptr_array_add(entered, path_parent(folder));
    return list_below(import, folder, entered, paths);
}

void
import_write(const Import *import, const char *path, GBytes *before, GString *text)
{
    g_autoptr(Content) content = text == NULL ? NULL : content_new_take(text);

    pending_put(import->project->pending, path, before, content, false);
}

void
import_note_copy(Import *import, ImportedCopy copy)
{
    copy.item = g_strdup(copy.item);
    copy.from = g_strdup(copy.from);
    copy.to = g_strdup(copy.to);
    g_ptr_array_add(import->report.copies, g_memdup2(&copy, sizeof copy));
}

bool
import_depends_on(const Import *import, const Source *source)
{
    const GPtrArray *listed = import->project->manifest->dependencies;

    for (guint i = 0; i < listed->len; i++) {
        if (address_same(import->workspace, ((const Dependency *)listed->pdata[i])->source, source))
            return true;
    }
    return false;
}

bool
import_depend(Import *import, const Dependency *dependency, const char *revision, GError **error)
{
    Manifest *manifest = import->project->manifest;
    g_autoptr(GPtrArray) added = dependencies_new();

    if (!source_check(dependency->source, error))
        return false;
    if (import_depends_on(import, dependency->source))
        return true;
    Dependency *copy = dependency_copy(dependency);
    g_ptr_array_add(added, copy);
    for (guint number = 2; manifest_find(manifest, copy->name) != NULL; number++) {
        g_free(copy->name);
        copy->name = g_strdup_printf("%s-%u", dependency->name, number);
    }
    if (revision != NULL)
        resolver_start_from(import->project->resolver, copy->source, revision);
    strings_add_once(import->report.packages, copy->name);
    return manifest_put(manifest, added, error);
}

char *
plain_text(Slice text)
{
    g_autoptr(GBytes) lines = text_with_line_ends(slice_trim(slice_without_bom(text)), "\n");

    return slice_dup(slice_of_bytes(lines));
}
