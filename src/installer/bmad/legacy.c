#include "installer/bmad/legacy.h"

#include "base/glob.h"
#include "base/path.h"
#include "installer/bmad/csv.h"
#include "installer/bmad/launchers.h"
#include "installer/bmad/manifests.h"
#include "installer/bmad/modules.h"

#include <string.h>

#define OLD_PREFIX "bmad"
#define CURSOR_INDEX OLD_PREFIX "/index"

struct Legacy {
    const Workspace *workspace;
    GHashTable *claimed;
    GPtrArray *triples; /* GStrv of module, type and name. */
    GPtrArray *skills;
    Node *files; /* The rows of the old files-manifest.csv, unless that is outfit's. */
};

static bool
is_claimed(const Legacy *legacy, const char *path)
{
    return legacy->claimed != NULL && g_hash_table_contains(legacy->claimed, path);
}

static Node *
read_rows(const Legacy *legacy, const char *path)
{
    g_autoptr(GBytes) text = bmad_read_file(legacy->workspace, path);

    return csv_parse(slice_of_bytes(text), NULL);
}

static void
learn(Legacy *legacy, const char *module, ArtifactType type, const char *name)
{
    const char *triple[] = {module, artifact_type_name(type), name, NULL};

    if (module != NULL && name != NULL)
        g_ptr_array_add(legacy->triples, g_strdupv((char **)triple));
}

static bool
is_among(const GPtrArray *codes, const Node *row)
{
    const char *module = node_get_text(row, "module");

    return codes == NULL || (module != NULL && strings_contain(codes, module));
}

Legacy *
legacy_new(const Workspace *workspace, GHashTable *claimed)
{
    Legacy *legacy = g_new0(Legacy, 1);

    legacy->workspace = workspace;
    legacy->claimed = claimed;
    legacy->skills = strings_new();
    legacy->triples = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    if (!is_claimed(legacy, FILES_MANIFEST))
        legacy->files = read_rows(legacy, FILES_MANIFEST);
    return legacy;
}

void
legacy_learn_listed(Legacy *legacy, const GPtrArray *codes, bool with_skills)
{
    g_autoptr(Node) skills = read_rows(legacy, SKILL_MANIFEST);

    for (guint i = 0; i < node_length(skills) && with_skills; i++) {
        const char *name = node_get_text(node_at(skills, i), "canonicalId");

        if (name != NULL && is_among(codes, node_at(skills, i)))
            g_ptr_array_add(legacy->skills, g_strdup(name));
    }
    for (ArtifactType type = 0; type < ARTIFACT_TYPES; type++) {
        g_autofree char *path = bmad_manifest_path(type);
        g_autoptr(Node) rows = read_rows(legacy, path);

        for (guint i = 0; i < node_length(rows); i++) {
            const Node *row = node_at(rows, i);

            if (is_among(codes, row))
                learn(legacy, node_get_text(row, "module"), type, node_get_text(row, "name"));
        }
    }
}

void
legacy_free(Legacy *legacy)
{
    if (legacy == NULL)
        return;
    g_ptr_array_unref(legacy->triples);
    g_ptr_array_unref(legacy->skills);
    node_free(legacy->files);
    g_free(legacy);
}

void
legacy_learn(Legacy *legacy, const Artifact *artifact)
{
    learn(legacy, artifact->module, artifact->type, artifact->name);
}

static GHashTable *
set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* Without any of the endings that launchers have had: ".md", ".agent.md", ".toml". */
static char *
stem_of(const char *path)
{
    return g_strndup(path, (gsize)(path_name(path) - path) + strcspn(path_name(path), "."));
}

static void
add_old_names(GHashTable *names, const Ide *ide, char **triple)
{
    const char *module = triple[0];
    const char *name = triple[2];
    g_autofree char *path = g_strjoinv("/", triple);
    g_autofree char *dashed = naming_flatten(NAMING_DASH, OLD_PREFIX, path);
    g_autofree char *present = naming_flatten(ide->naming, ide->prefix, path);

    g_hash_table_add(names, path_join(OLD_PREFIX, path));
    g_hash_table_add(names, path_join(OLD_PREFIX, dashed));
    g_hash_table_add(names, g_strdup(dashed));
    g_hash_table_add(names, g_strjoin(":", OLD_PREFIX, module, name, NULL));
    g_hash_table_add(names, g_strjoin("_", OLD_PREFIX, module, name, NULL));
    g_hash_table_add(names, g_strjoin("-", OLD_PREFIX, module, name, NULL));
    g_hash_table_add(names, g_strjoin("-", OLD_PREFIX, "agent", module, name, NULL));
    g_hash_table_add(names, g_strjoin("-", OLD_PREFIX, module, "agent", name, NULL));
    g_hash_table_add(names, g_strjoin("-", OLD_PREFIX, module, "workflows-README", NULL));
    g_hash_table_add(names, g_strjoin("/", OLD_PREFIX, module, "workflows/README", NULL));
    if (g_str_equal(module, CORE_MODULE) || ide->naming == NAMING_AGENT) {
        g_hash_table_add(names, g_strjoin("-", OLD_PREFIX, name, NULL));
        g_hash_table_add(names, g_strjoin("-", OLD_PREFIX, "agent", name, NULL));
    }
    /* All forms but the one with colons were once written by BMAD's own installer. */
    if (present != NULL && ide->naming != NAMING_COLON)
        g_hash_table_add(names, stem_of(present));
}

/* Adds the regular files at and below `path` that no package has written. */
static void
add_unclaimed(const Legacy *legacy, const char *path, GPtrArray *files)
{
    g_autofree char *absolute = workspace_path(legacy->workspace, path);

    if (is_claimed(legacy, path))
        return;
    FsType type = fs_stamp(AT_FDCWD, absolute).type;
    g_autoptr(GPtrArray) names = type == FS_FOLDER ? fs_list(absolute, NULL) : NULL;
    if (type == FS_FILE)
        g_ptr_array_add(files, g_strdup(path));
    for (guint i = 0; i < length_of(names); i++) {
        g_autofree char *child = path_join(path, names->pdata[i]);

        add_unclaimed(legacy, child, files);
    }
}

static bool
points_into_bmad(GBytes *text)
{
    return slice_find(slice_of_bytes(text), BMAD_FOLDER "/") != NULL &&
           slice_find(slice_of_bytes(text), LAUNCHER_SIGN) == NULL;
}

GPtrArray *
legacy_find_launchers(const Legacy *legacy, const Ide *ide, const char *folder, GPtrArray *kept)
{
    g_autofree char *absolute = workspace_path(legacy->workspace, folder);
    g_autoptr(GPtrArray) entries = fs_list(absolute, NULL);
    g_autoptr(GPtrArray) suspects = strings_new();
    g_autoptr(GHashTable) names = set_new();
    GPtrArray *found = strings_new();

    for (guint i = 0; i < length_of(entries); i++) {
        g_autofree char *path = path_join(folder, entries->pdata[i]);

        if (g_str_has_prefix(entries->pdata[i], OLD_PREFIX) ||
            g_str_has_prefix(entries->pdata[i], ide->prefix))
            add_unclaimed(legacy, path, suspects);
    }
    for (guint i = 0; i < legacy->triples->len && suspects->len > 0; i++)
        add_old_names(names, ide, legacy->triples->pdata[i]);
    for (guint i = 0; i < suspects->len; i++) {
        const char *path = suspects->pdata[i];
        g_autofree char *stem = stem_of(path_below(path, folder));
        bool is_known = g_hash_table_contains(names, stem) || g_str_equal(stem, CURSOR_INDEX);
        g_autoptr(GBytes) text = is_known ? bmad_read_file(legacy->workspace, path) : NULL;

        if (text != NULL && points_into_bmad(text))
            g_ptr_array_add(found, g_strdup(path));
        else if (kept != NULL)
            g_ptr_array_add(kept, g_strdup(path));
    }
    return found;
}

/* The folders between `path` and `top` go too, once they are empty. */
static void
take(Wish *wish, const char *owner, const char *path, const Digest *digest, const char *top)
{
    g_autofree char *folder = path_parent(path);

    wish_take(wish,
              &(Claim){.kind = OUTPUT_FILE, .path = path, .digest = *digest, .from.owner = owner});
    for (; strlen(folder) > strlen(top); *strrchr(folder, '/') = '\0')
        strings_add_once(wish->emptied, folder);
}

static GHashTable *
recorded_digests(const Legacy *legacy)
{
    GHashTable *digests = digest_table_new();

    for (guint i = 0; i < node_length(legacy->files); i++) {
        const char *hash = node_get_text(node_at(legacy->files, i), "hash");
        Digest digest;

        if (hash != NULL && digest_parse(hash, &digest))
            digest_table_set(digests, &digest, NULL);
    }
    return digests;
}

/* Skill name to whether BMAD has withdrawn it. The others are those of the old manifest. */
static GHashTable *
old_skills(const Legacy *legacy, const char *removals)
{
    GHashTable *skills = set_new();
    Slice rest = slice_of(removals == NULL ? "" : removals);

    for (guint i = 0; i < legacy->skills->len; i++)
        g_hash_table_insert(skills, g_strdup(legacy->skills->pdata[i]), GINT_TO_POINTER(false));
    for (Slice line; slice_next_line(&rest, &line);)
        g_hash_table_insert(skills, slice_dup(slice_trim(line)), GINT_TO_POINTER(true));
    return skills;
}

static GPtrArray *
find_skill_files(const Legacy *legacy, const char *folder, GHashTable *skills, GPtrArray *kept)
{
    g_autofree char *absolute = workspace_path(legacy->workspace, folder);
    g_autoptr(GPtrArray) entries = fs_list(absolute, NULL);
    g_autoptr(GHashTable) recorded = recorded_digests(legacy);
    GPtrArray *found = strings_new();

    for (guint i = 0; i < length_of(entries); i++) {
        g_autofree char *path = path_join(folder, entries->pdata[i]);
        g_autoptr(GPtrArray) files = strings_new();
        gpointer is_withdrawn = NULL;

        if (g_hash_table_lookup_extended(skills, entries->pdata[i], NULL, &is_withdrawn))
            add_unclaimed(legacy, path, files);
        for (guint j = 0; j < files->len; j++) {
            g_autoptr(GBytes) text = bmad_read_file(legacy->workspace, files->pdata[j]);
            Digest digest = text == NULL ? (Digest){0} : digest_of_bytes(text);
            bool is_old = text != NULL && (g_hash_table_contains(recorded, &digest) ||
                                           (is_withdrawn != NULL && points_into_bmad(text)));

            g_ptr_array_add(is_old ? found : kept, g_strdup(files->pdata[j]));
        }
    }
    return found;
}

static void
take_all(const GPtrArray *paths, const char *top, const char *owner, GHashTable *taken, Wish *wish)
{
    for (guint i = 0; i < paths->len; i++) {
        if (g_hash_table_add(taken, g_strdup(paths->pdata[i])))
            take(wish, owner, paths->pdata[i], &(Digest){0}, top);
    }
}

void
legacy_clear(const Legacy *legacy, const GPtrArray *ides, const char *removals, const char *owner,
             Wish *wish)
{
    g_autoptr(GHashTable) skills = old_skills(legacy, removals);
    g_autoptr(GHashTable) taken = set_new();
    g_autoptr(GPtrArray) kept = strings_new();
    Notes *notes = legacy->workspace->notes;

    for (guint i = 0; i < ides->len; i++) {
        const Ide *ide = ides->pdata[i];

        for (guint j = 0; j < ide->formerly->len; j++) {
            const char *folder = ide->formerly->pdata[j];
            g_autoptr(GPtrArray) launchers = legacy_find_launchers(legacy, ide, folder, kept);

            take_all(launchers, folder, owner, taken, wish);
        }
        if (ide->skills != NULL && g_hash_table_size(skills) > 0) {
            g_autoptr(GPtrArray) files = find_skill_files(legacy, ide->skills, skills, kept);

            take_all(files, ide->skills, owner, taken, wish);
        }
    }
    guint count = g_hash_table_size(taken);
    if (count == 0)
        return;
    notes_add(
        notes, NOTE_INFO, NULL, NULL,
        "%u file%s of an earlier BMAD install: replaced or removed (outfit undo restores all)",
        count, plural(count));
    for (guint i = 0; i < kept->len; i++)
        notes_add(notes, NOTE_INFO, NULL, kept->pdata[i], "kept, as it may be yours");
}

static bool
is_takeable(const Legacy *legacy, const char *path)
{
    g_autofree char *absolute = workspace_path(legacy->workspace, path);
    g_autofree char *real = is_claimed(legacy, path) ? NULL : fs_real_path(absolute);

    return g_strcmp0(real, absolute) == 0 && path_is_safe(path) && !bmad_is_users(path) &&
           fs_stamp(AT_FDCWD, absolute).type == FS_FILE;
}

/* Such a file is made from the answers, or lists the other files. */
static bool
is_derived(const Output *output)
{
    return output != NULL && output->kind == OUTPUT_FILE && output->source == NULL &&
           !output->seed && path_below(output->path, BMAD_FOLDER) != NULL;
}

static void
take_listed_files(const Legacy *legacy, const Part *part, Wish *wish)
{
    bool is_method = part == part->installation->method;

    for (guint i = 0; i < node_length(legacy->files); i++) {
        const char *listed = node_get_text(node_at(legacy->files, i), "path");
        const char *hash = node_get_text(node_at(legacy->files, i), "hash");
        Digest digest;

        if (listed == NULL || hash == NULL || !digest_parse(hash, &digest))
            continue;
        g_autofree char *path = path_join(BMAD_FOLDER, listed);
        g_autofree char *top = g_strndup(listed, strcspn(listed, "/"));
        bool is_parts = module_find(part->modules, top) != NULL ||
                        (is_method && (g_str_equal(top, "_config") || g_str_equal(top, "scripts")));
        if (is_parts && !is_derived(installation_find(part->installation, path)) &&
            is_takeable(legacy, path))
            take(wish, part->job->owner, path, &digest, BMAD_FOLDER);
    }
}

/* BMAD's installer records no digest of these, as it compiles them anew on every run. */
static void
take_compiled_agents(const Legacy *legacy, const Part *part, Wish *wish)
{
    g_autofree char *manifest = bmad_manifest_path(ARTIFACT_AGENT);
    g_autoptr(Node) rows = legacy->files == NULL ? NULL : read_rows(legacy, manifest);
    g_autoptr(GPtrArray) codes = module_codes(part->modules);
    g_autoptr(GHashTable) taken = set_new();

    for (guint i = 0; i < wish->taken->len; i++)
        g_hash_table_add(taken, g_strdup(((const Claim *)wish->taken->pdata[i])->path));
    for (guint i = 0; i < node_length(rows); i++) {
        const char *path = node_get_text(node_at(rows, i), "path");

        if (path != NULL && is_among(codes, node_at(rows, i)) &&
            glob_match(BMAD_FOLDER "/*/agents/**/*.md", path) && is_takeable(legacy, path) &&
            g_hash_table_add(taken, g_strdup(path)))
            take(wish, part->job->owner, path, &(Digest){0}, BMAD_FOLDER);
    }
}

void
legacy_take_over(const Legacy *legacy, const Part *part, bool has_answers, Wish *wish)
{
    take_listed_files(legacy, part, wish);
    take_compiled_agents(legacy, part, wish);
    for (guint i = 0; i < part->job->outputs->len; i++) {
        const Output *output = part->job->outputs->pdata[i];

        if (is_derived(output) && (has_answers || path_below(output->path, BMAD_RECORDS) != NULL) &&
            is_takeable(legacy, output->path))
            take(wish, part->job->owner, output->path, &(Digest){0}, BMAD_FOLDER);
    }
}
